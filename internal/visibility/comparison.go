package visibility

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"qie-mcp/internal/analysis/compare"
	"qie-mcp/internal/catalog"
	"qie-mcp/internal/store"
)

// CompareQuery sets ID as it was at Since against WithID, or itself, as it was at Until. A zero time is now.
type CompareQuery struct {
	Type catalog.Type
	// ID and WithID are ids or names.
	ID, WithID   string
	Since, Until time.Time
	// From is the first subject whose differences are wanted. The counts cover those before it too.
	From *Position
}

// Comparison is what comparing found, beside the differences.
type Comparison struct {
	// Identical counts the objects without a difference, and Differences those of all the others.
	Identical, Differences int
	// IsComplete is false if the time ran out. Finished is then the last subject that was visited, if
	// there is one and others have yet to be.
	IsComplete bool
	Finished   *Subject
	BlindSpots BlindSpots
}

// OtherTypeError says that an id is not of the type asked for, but of another that the caller may read.
type OtherTypeError struct{ Type catalog.Type }

func (e *OtherTypeError) Error() string { return "the object is a " + string(e.Type) }

// Compare visits, in order, each object that differs. For a zone that is also all that is in it.
func (v *View) Compare(ctx context.Context, q CompareQuery, visit func(Subject, []compare.Difference)) (Comparison, error) {
	var c Comparison
	pairs, err := v.pairUp(ctx, q, &c.BlindSpots)
	if err != nil {
		return c, err
	}
	start := 0
	if q.From != nil {
		start, _ = slices.BinarySearchFunc(pairs, q.From, func(p *versionPair, from *Position) int { return p.position.Compare(from) })
	}
	d := v.newDiffer(ctx, false)
	done, wanted := 0, len(pairs)-start
	for batch := range slices.Chunk(slices.Concat(pairs[start:], pairs[:start]), pairsPerBatch) {
		if done > 0 && v.OutOfTime() {
			break
		}
		if err := d.compare(batch); err != nil {
			return c, err
		}
		for _, pair := range batch {
			c.count(pair, q.Type)
			if done++; done <= wanted {
				subject, err := d.subject(pair.shown())
				if err != nil {
					return c, err
				}
				if c.Finished = &subject; len(pair.result.Differences) > 0 {
					visit(subject, pair.differences())
				}
			}
			pair.result = compare.Result{}
		}
	}
	if c.IsComplete = done == len(pairs); done >= wanted {
		c.Finished = nil
	}
	return c, nil
}

func (c *Comparison) count(pair *versionPair, compared catalog.Type) {
	add := func(count *int, applies bool) {
		if applies {
			*count++
		}
	}
	c.Differences += len(pair.result.Differences)
	isContainer := compared == catalog.Zone && pair.shown().Type == catalog.Zone
	add(&c.Identical, len(pair.result.Differences) == 0 && !pair.isUnreadable && !isContainer)
	add(&c.BlindSpots.Unreadable, pair.isUnreadable)
	add(&c.BlindSpots.MaskedText, pair.result.SkippedText)
	add(&c.BlindSpots.WithheldScripts, pair.result.SkippedScript)
	add(&c.BlindSpots.WithheldFields, pair.result.SkippedField)
}

// pairUp finds both sides, and matches what is in them.
func (v *View) pairUp(ctx context.Context, q CompareQuery, blind *BlindSpots) ([]*versionPair, error) {
	times := [2]time.Time{q.Since, q.Until}
	wantsHistory := !q.Since.IsZero() || !q.Until.IsZero()
	var named [2]*version
	var within [2][]*version
	var key store.RecordKey
	for i, idOrName := range []string{q.ID, q.WithID} {
		var err error
		if earlier := key; i == 0 || idOrName != "" {
			if key, err = v.findEver(ctx, q.Type, idOrName); err != nil {
				return nil, v.explainOtherType(err, idOrName)
			}
			if key != earlier && q.Type == catalog.Zone {
				v.countWithheld(Scope{Types: catalog.ZoneTypes, ZoneID: key.ID}, wantsHistory, blind)
			} else if key != earlier && wantsHistory && v.withholdsHistory(key) {
				blind.WithheldHistory++
			}
		}
		if named[i], err = v.versionAt(ctx, key, times[i]); err == nil && q.Type == catalog.Zone {
			within[i], err = v.versionsIn(ctx, key.ID, times[i])
		}
		if err != nil {
			return nil, err
		}
	}
	if v.isLate {
		return nil, ErrOutOfTime // half a side would read as many objects added or removed
	}
	var pairs []*versionPair
	add := func(before, after *version) {
		if shown := cmp.Or(after, before); shown != nil {
			pairs = append(pairs, &versionPair{before: before, after: after, times: times, position: shown.position()})
		}
	}
	add(named[0], named[1])
	at := func(versions []*version, i int) *version {
		if i < 0 {
			return nil
		}
		return versions[i]
	}
	for _, pair := range compare.Match(identities(within[0]), identities(within[1])) {
		add(at(within[0], pair.Before), at(within[1], pair.After))
	}
	slices.SortFunc(pairs, func(a, b *versionPair) int { return a.position.Compare(&b.position) })
	return pairs, nil
}

func (v *View) explainOtherType(refusal error, id string) error {
	for _, t := range catalog.Types {
		if errors.Is(refusal, ErrNotFound) && v.currentVersion(store.RecordKey{Type: t, ID: id}) != nil {
			return &OtherTypeError{t}
		}
	}
	return refusal
}

// versionsIn lists by id what the caller may list and read of a zone at a time.
func (v *View) versionsIn(ctx context.Context, zoneID string, at time.Time) (versions []*version, err error) {
	if at.IsZero() {
		for object := range v.enumerate(Scope{Types: catalog.InZoneTypes, ZoneID: zoneID}) {
			versions = append(versions, object.version())
		}
	} else {
		var pasts []store.Past
		pasts, err = v.state.ZoneAt(ctx, zoneID, at)
		for i := 0; i < len(pasts) && !v.stepIsLate(); i++ {
			if s := v.pastVersion(&pasts[i].State, &pasts[i].Last); s != nil && v.mayList(s) {
				versions = append(versions, s)
			}
		}
	}
	slices.SortFunc(versions, func(a, b *version) int { return strings.Compare(a.ID, b.ID) })
	return versions, err
}

func identities(versions []*version) []compare.Identity {
	all := make([]compare.Identity, len(versions))
	for i, s := range versions {
		all[i] = compare.Identity{Type: s.Type, Key: s.lastID, ID: strings.TrimPrefix(s.ID, store.Qualify(s.Environment, "")), Name: s.shownName()}
	}
	return all
}
