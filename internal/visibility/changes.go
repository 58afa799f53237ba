package visibility

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
	"time"

	"qie-mcp/internal/analysis/compare"
	"qie-mcp/internal/catalog"
	"qie-mcp/internal/policy"
	"qie-mcp/internal/store"
	"qie-mcp/internal/text/doc"
)

// The ways in which a question about history is refused, beside a view's own.
var (
	ErrAmbiguousPast = errors.New("several deleted objects had that name")
	ErrNoSuchChange  = errors.New("the change that a listing was to continue from is gone")
)

// ChangeQuery picks changes. Each field that is not zero narrows it.
type ChangeQuery struct {
	Since, Until time.Time
	// Zone and ID are ids or names, and ID needs Type.
	Zone string
	// Without a Type, changes of users, roles and permissions are left out.
	Type catalog.Type
	ID   string
	// After continues a listing.
	After *ChangeMark
}

// Change is one change of one object, as far as the caller can see it.
type Change struct {
	Subject
	At time.Time
	// Differences is never empty. It starts with that of the whole object, if it came, went or moved.
	Differences []compare.Difference

	past *store.Past
}

// ChangeMark names a change by nothing but what the caller can see.
type ChangeMark struct {
	At   time.Time
	Type catalog.Type
	ID   string
	// Ordinal counts that object's earlier changes of the very same time.
	Ordinal int
}

// Changes are some changes, newest first.
type Changes struct {
	List []Change
	// IsComplete is false if the time ran out before there were as many as asked for.
	IsComplete bool
	BlindSpots BlindSpots
}

// Changes lists up to limit changes. One in which the caller can see no difference is none.
func (v *View) Changes(ctx context.Context, q ChangeQuery, limit int) (changes Changes, err error) {
	filter := store.ChangeFilter{Since: q.Since, Until: q.Until, Type: q.Type}
	if q.Zone != "" {
		zone, err := v.findEver(ctx, catalog.Zone, q.Zone)
		if err != nil {
			return changes, err
		}
		filter.ZoneID = zone.ID
	}
	if err := v.narrowToObject(ctx, q, &filter, &changes.BlindSpots); err != nil {
		return changes, err
	}
	d := v.newDiffer(ctx, true)
	if q.After != nil {
		twins, err := d.changesLike(*q.After)
		if err != nil || q.After.Ordinal >= len(twins) {
			return changes, cmp.Or(err, ErrNoSuchChange)
		}
		filter.After = &twins[q.After.Ordinal].past.State
	}
	if v.user.Policy().NamesHistory() {
		changes.List, err = d.listChanges(filter, limit)
	}
	changes.IsComplete, changes.BlindSpots.Unreadable = len(changes.List) == limit || !v.isLate, d.unreadable
	return changes, err
}

func (v *View) narrowToObject(ctx context.Context, q ChangeQuery, filter *store.ChangeFilter, blind *BlindSpots) error {
	if q.ID != "" {
		key, err := v.findEver(ctx, q.Type, q.ID)
		if filter.ID = key.ID; err == nil && v.withholdsHistory(key) {
			blind.WithheldHistory = 1
		}
		return err
	}
	scope := Scope{Types: catalog.Types, ZoneID: filter.ZoneID}
	if q.Type != "" {
		scope.Types = []catalog.Type{q.Type}
	} else if filter.ZoneID != "" {
		scope.Types = catalog.ZoneTypes
	}
	if q.Type != "" && !q.Type.InZone() {
		if _, err := v.RequireList(q.Type, ""); err != nil {
			return err
		}
	}
	v.countWithheld(scope, true, blind)
	filter.SkipZones = v.closedZones()
	return nil
}

// closedZones are zones in which the policy provably lets the caller read nothing. To have the database
// pass over them takes a user of one zone in twenty from about 9 ms to 1.
func (v *View) closedZones() (ids []string) {
	if v.user.Policy().ReadsIdentity() {
		return nil
	}
	for _, zones := range v.state.Table(catalog.Zone).Groups {
		for _, zone := range zones.Entries {
			isOpen := func(t catalog.Type) bool { return allows(v.decide(policy.Read, listing(v.state, t, zone.ID))) }
			if !v.stepIsLate() && !slices.ContainsFunc(catalog.InZoneTypes, isOpen) {
				ids = append(ids, zone.ID)
			}
		}
	}
	return ids
}

func (d *differ) listChanges(filter store.ChangeFilter, limit int) (changes []Change, err error) {
	err = d.eachPast(d.ctx, filter, func(pasts []store.Past) (bool, error) {
		for len(pasts) > 0 && len(changes) < limit && !d.OutOfTime() {
			var pairs []*versionPair
			for ; len(pasts) > 0 && len(pairs) < min(pairsPerBatch, limit-len(changes)) && !d.stepIsLate(); pasts = pasts[1:] {
				if pair := d.pairOf(&pasts[0], filter); pair != nil {
					pairs = append(pairs, pair)
				}
			}
			found, err := d.changesAmong(pairs, filter.Type != "")
			if changes = append(changes, found...); err != nil {
				return false, err
			}
		}
		return len(changes) < limit && !d.isLate, nil
	})
	return changes, err
}

// changesAmong compares pairs and keeps those that differ.
func (d *differ) changesAmong(pairs []*versionPair, withPermissions bool) (changes []Change, err error) {
	if err := d.compare(pairs); err != nil {
		return nil, err
	}
	for _, pair := range pairs {
		differences := pair.differences()
		if !withPermissions && pair.shown().Type == catalog.Zone {
			differences = slices.DeleteFunc(differences, isOfPermissions)
		}
		if len(differences) == 0 {
			continue
		}
		subject, err := d.subject(pair.shown())
		if err != nil {
			return nil, err
		}
		changes = append(changes, Change{subject, pair.past.At, differences, pair.past})
	}
	return changes, nil
}

func isOfPermissions(d compare.Difference) bool {
	return doc.IsWithin(d.Path, "/users") || doc.IsWithin(d.Path, "/roles")
}

// pairOf returns what the caller may see of a state and the one before it, or nil if that is nothing that the filter wants.
func (d *differ) pairOf(past *store.Past, filter store.ChangeFilter) *versionPair {
	visible := func(state *store.State) *version {
		s := d.pastVersion(state, &past.Last)
		if s == nil || filter.ID == "" && !d.mayList(s) || filter.ID != "" && s.lastID != filter.ID {
			return nil
		}
		return s
	}
	if filter.Type == "" && (past.Type == catalog.User || past.Type == catalog.Role) {
		return nil
	}
	pair := &versionPair{before: visible(past.Previous), after: visible(&past.State), times: [2]time.Time{past.At, past.At}, past: past}
	isWanted := func(s *version) bool {
		return s != nil && cmp.Or(filter.ZoneID, s.facts[0].ZoneID) == s.facts[0].ZoneID
	}
	if !isWanted(pair.before) && !isWanted(pair.after) {
		return nil
	}
	if pair.before != nil && pair.before.At.Before(past.At) {
		// Just before, a target that went in the same snapshot still had its name.
		pair.times[0] = past.At.Add(-time.Microsecond)
	}
	return pair
}

// changesLike lists, oldest first, the changes that a mark could name.
func (d *differ) changesLike(mark ChangeMark) ([]Change, error) {
	changes, err := d.listChanges(store.ChangeFilter{Since: mark.At, Until: mark.At, Type: mark.Type, ID: mark.ID}, math.MaxInt)
	slices.Reverse(changes)
	return changes, err
}

// Mark names the change, for a listing to continue from.
func (c *Change) Mark(ctx context.Context) (ChangeMark, error) {
	mark := ChangeMark{At: c.At, Type: c.version.Type, ID: c.version.lastID}
	if previous := c.past.Previous; previous == nil || previous.At.Before(c.At) {
		return mark, nil
	}
	// The listing may have used up the time, and is of no use without its cursor.
	defer func(deadline time.Time, isLate bool) { c.view.deadline, c.view.isLate = deadline, isLate }(c.view.deadline, c.view.isLate)
	c.view.SetDeadline(time.Time{})
	twins, err := c.view.newDiffer(ctx, true).changesLike(mark)
	mark.Ordinal = max(0, slices.IndexFunc(twins, func(twin Change) bool { return twin.past.Serial == c.past.Serial }))
	return mark, err
}
