package visibility

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"qie-mcp/internal/catalog"
	"qie-mcp/internal/policy"
	"qie-mcp/internal/redact/mask"
	"qie-mcp/internal/store"
	"qie-mcp/internal/visibility/internal/index"
)

// version is a state of an object that the caller may read: a past one, or the current one.
type version struct {
	store.State
	// entry is set for the current one.
	entry *index.Entry
	// lastID is the same for all versions of one object.
	lastID string
	// facts are all that the policy was asked about to allow it.
	facts []policy.Object
	omit  []string
}

func (s *version) shownName() string {
	if s.entry != nil {
		return s.entry.Name
	}
	return mask.Text(s.Name).Text
}

func (s *version) position() Position { return NewPosition(s.Type, "", s.shownName(), s.ID) }

func pastFacts(s *store.State) policy.Object {
	object := policy.Object{Type: string(s.Type), ID: s.ID, Name: s.Name, ZoneID: s.ZoneID, Environment: s.Environment, Exists: true}
	if s.Type == catalog.Zone {
		object.ZoneID = s.ID
	}
	return object
}

// pastVersion is the one guard of history. It returns nil for a state that is absent or that the
// caller may not read, as it was then or as the object was last.
func (v *View) pastVersion(state, last *store.State) *version {
	if state == nil || state.Deleted {
		return nil
	}
	asked := []policy.Object{pastFacts(state), pastFacts(last)}
	// Plain SQL may have moved the object since the last snapshot.
	if entry := v.state.Table(last.Type).ByID(last.ID); entry != nil {
		asked = append(asked, facts(v.state, entry))
	}
	asked = slices.Compact(asked)
	var omit []string
	for _, object := range asked {
		for _, action := range []policy.Action{policy.Read, policy.ReadHistory} {
			decision := v.decide(action, object)
			if !allows(decision) {
				return nil
			}
			omit = appendOmitted(omit, decision)
		}
	}
	return &version{State: *state, lastID: last.ID, facts: asked, omit: omit}
}

func appendOmitted(omit []string, decision *policy.Decision) []string {
	if len(decision.Omit) == 0 {
		return omit
	}
	return slices.AppendSeq(omit, maps.Keys(decision.Omit))
}

func (o Object) version() *version {
	if o.IsZero() {
		return nil
	}
	now := facts(o.view.state, o.entry)
	return &version{
		State: store.State{RecordKey: store.RecordKey{Type: o.entry.Type, ID: o.entry.ID}, ZoneID: o.entry.ZoneID, Environment: now.Environment},
		entry: o.entry, lastID: o.entry.ID, facts: []policy.Object{now}, omit: appendOmitted(nil, o.read),
	}
}

// currentVersion returns nil for an object that is missing or hidden.
func (v *View) currentVersion(key store.RecordKey) *version {
	object, _ := v.readable(v.state.Table(key.Type).ByID(key.ID))
	return object.version()
}

// mayList reports whether a version may be shown to a caller who did not name it.
func (v *View) mayList(s *version) bool {
	return !slices.ContainsFunc(s.facts, func(object policy.Object) bool {
		if object.ID, object.Name = "", ""; !s.Type.InZone() {
			object = listing(v.state, s.Type, "")
		}
		return !allows(v.decide(policy.List, object))
	})
}

// versionAt returns an object as it was at a time, or with the zero time as it is.
func (v *View) versionAt(ctx context.Context, key store.RecordKey, at time.Time) (*version, error) {
	if at.IsZero() {
		return v.currentVersion(key), nil
	}
	moment := store.Moment{RecordKey: key, At: at}
	found, err := v.state.StatesAt(ctx, moment)
	if past, exists := found[moment]; exists {
		return v.pastVersion(&past.State, &past.Last), err
	}
	return nil, err
}

// findEver is find that goes on to the past: to an id that an object had, and the name of one that is gone.
// It returns the object's last id.
func (v *View) findEver(ctx context.Context, t catalog.Type, idOrName string) (store.RecordKey, error) {
	object, refusal := v.find(t, idOrName)
	if refusal == nil {
		return store.RecordKey{Type: t, ID: object.entry.ID}, nil
	}
	if !errors.Is(refusal, ErrNotFound) || strings.ContainsRune(idOrName, 0) {
		return store.RecordKey{}, refusal
	}
	environment, bareName, _ := strings.Cut(idOrName, ":")
	isNamed := func(environment, name string) func(*version, *store.Past) bool {
		return func(s *version, past *store.Past) bool {
			return past.Last.Deleted && strings.EqualFold(s.shownName(), name) && strings.EqualFold(s.Environment, environment) && v.mayList(s)
		}
	}
	for _, attempt := range []struct {
		filter  store.ChangeFilter
		matches func(*version, *store.Past) bool
	}{
		{store.ChangeFilter{Type: t, ID: idOrName}, func(s *version, _ *store.Past) bool { return s.ID == idOrName }},
		{store.ChangeFilter{Type: t, Name: idOrName}, isNamed("", idOrName)},
		{store.ChangeFilter{Type: t, Name: bareName}, isNamed(environment, bareName)},
	} {
		if attempt.filter.ID+attempt.filter.Name == "" {
			continue
		}
		var ids []string
		err := v.eachPast(ctx, attempt.filter, func(pasts []store.Past) (bool, error) {
			for i := range pasts {
				if s := v.pastVersion(&pasts[i].State, &pasts[i].Last); s != nil && attempt.matches(s, &pasts[i]) && !slices.Contains(ids, s.lastID) {
					ids = append(ids, s.lastID)
				}
			}
			return true, nil
		})
		switch {
		case err != nil:
			return store.RecordKey{}, err
		case v.isLate:
			return store.RecordKey{}, ErrOutOfTime
		case len(ids) > 1 && attempt.filter.ID == "":
			return store.RecordKey{}, ErrAmbiguousPast
		case len(ids) > 0:
			v.reason = "history"
			return store.RecordKey{Type: t, ID: ids[0]}, nil
		}
	}
	return store.RecordKey{}, refusal
}

// The states of one query. The first is enough for most pages, and later ones pass over hidden states in fewer trips.
const firstStateBatch, mostStateBatch = 64, 2048

// eachPast visits states in batches, newest first, until visit has had enough or the time is up.
func (v *View) eachPast(ctx context.Context, filter store.ChangeFilter, visit func([]store.Past) (goOn bool, err error)) error {
	for limit := firstStateBatch; ; limit = min(4*limit, mostStateBatch) {
		pasts, err := v.state.Changes(ctx, filter, limit)
		if err != nil {
			return err
		}
		if goOn, err := visit(pasts); err != nil || !goOn || len(pasts) < limit || v.OutOfTime() {
			return err
		}
		filter.After = &pasts[len(pasts)-1].State
	}
}

// withholdsHistory reports whether an object can be read only as it is now.
func (v *View) withholdsHistory(key store.RecordKey) bool {
	current := v.currentVersion(key)
	return current != nil && !allows(v.decide(policy.ReadHistory, current.facts[0]))
}

// countWithheld counts the current objects of a scope whose listing or, if it is wanted, history is withheld.
func (v *View) countWithheld(scope Scope, wantsHistory bool, into *BlindSpots) {
	withholdsHistory := func(entry *index.Entry) bool {
		return wantsHistory && !allows(v.decide(policy.ReadHistory, facts(v.state, entry)))
	}
	for g := range v.groups(scope) {
		if g.all != nil && g.mayList && !withholdsHistory(g.Entries[0]) {
			continue
		}
		for i := 0; i < len(g.Entries) && !v.stepIsLate(); i++ {
			switch _, isReadable := v.objectIn(scope, g, i); {
			case !isReadable:
			case !g.mayList:
				into.WithheldListing++
			case withholdsHistory(g.Entries[i]):
				into.WithheldHistory++
			}
		}
	}
}
