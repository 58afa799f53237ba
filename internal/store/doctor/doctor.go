// Package doctor checks a database before it is served, and says what is missing, slow or unsafe.
package doctor

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"qie-mcp/internal/catalog"
	"qie-mcp/internal/store"
)

const (
	// slowCall is where asking for changes starts to be most of a call's time.
	slowCall = 5 * time.Millisecond
	// timedCalls is enough for the fastest to be past connecting and planning.
	timedCalls = 7
)

type checkup struct {
	database *store.Store
	catalog  *catalog.Catalog
	snapshot *store.Snapshot
	store.Findings
}

// Check reads all that a server would, and changes nothing. A private database has one role, whose
// rights are then no finding.
func Check(ctx context.Context, database *store.Store, fields *catalog.Catalog, isPrivate bool) store.Findings {
	c := checkup{database: database, catalog: fields}
	isReadable, err := database.Examine(ctx, &c.Findings, isPrivate)
	for _, step := range []func(context.Context) error{c.speed, c.rows, c.access, c.bodies, c.marker} {
		if isReadable && err == nil {
			err = step(ctx)
		}
	}
	if err != nil {
		c.Add(store.Problem, "the database cannot be read, so calls would be unavailable: %v", store.Explain(err))
	}
	return c.Findings
}

func (c *checkup) speed(ctx context.Context) (err error) {
	times := make([]time.Duration, 1+timedCalls)
	for i := range times {
		began := time.Now()
		if c.snapshot, _, err = c.database.Refresh(ctx, c.snapshot); err != nil {
			return err
		}
		times[i] = time.Since(began)
	}
	first, each := times[0].Round(time.Millisecond), slices.Min(times[1:]).Round(10*time.Microsecond)
	switch {
	case first > store.Deadline/2:
		c.Add(store.Warning, "reading every relation but for the bodies took %v, and calls fail at %v: "+
			"make id, name, zone_id and version cheap to select, with child tables only in subqueries of body", first, store.Deadline)
	case each > slowCall && len(c.snapshot.Unwatched) > 0:
		c.Add(store.Warning, "each call waits %v while %s are read again", each, store.SomeOf(c.snapshot.Unwatched))
	case each > slowCall:
		c.Add(store.Warning, "each call waits %v to learn of changes: bring the database nearer, or make any qie.change_marker one stored row", each)
	default:
		c.Add(store.Fine, "a first reading takes %v, and each call waits %v to learn of changes", first, each)
	}
	return nil
}

// tally groups examples under what is wrong with them.
type tally map[string][]string

func (t tally) add(what, example string) { t[what] = append(t[what], example) }

func (c *checkup) report(severity store.Severity, found tally) {
	for _, what := range slices.Sorted(maps.Keys(found)) {
		slices.Sort(found[what])
		c.Add(severity, "%s: %s", what, store.SomeOf(slices.Compact(found[what])))
	}
}

func (c *checkup) rows(context.Context) error {
	withheld := tally{}
	for _, row := range c.snapshot.Unreadable() {
		example := fmt.Sprintf("id %q", row.ID)
		if row.ZoneID != "" {
			example += fmt.Sprintf(" in zone %q", row.ZoneID)
		}
		withheld.add(fmt.Sprintf("a row of %s is withheld because %s; mend the view or its data", row.Relation, row.Cause), example)
	}
	c.report(store.Problem, withheld)

	withoutZone := tally{}
	for t, table := range c.snapshot.Tables {
		for id, row := range table.Rows {
			if t.InZone() && c.snapshot.Tables[catalog.Zone].Rows[row.ZoneID] == nil {
				withoutZone.add(fmt.Sprintf("the zone_id of these rows of qie.%s is not in qie.zone, so no grant reaches them", t), fmt.Sprintf("%q", id))
			}
		}
	}
	c.report(store.Warning, withoutZone)
	return nil
}

func (c *checkup) access(context.Context) error {
	found := tally{}
	for _, zone := range c.snapshot.Tables[catalog.Zone].Rows {
		for _, holder := range slices.Concat(zone.Access.Users, zone.Access.Roles) {
			for _, permission := range holder.Permissions {
				if !slices.Contains(store.ZonePermissions, permission) {
					found.add("the built-in policy knows only the permissions view, edit and manage_errors; map these to them", fmt.Sprintf("%q", permission))
				}
			}
		}
	}
	taken, anyoneEnabled := map[[2]string]bool{}, false
	for _, user := range c.snapshot.Tables[catalog.User].Rows {
		anyoneEnabled = anyoneEnabled || user.Access.Enabled
		for _, key := range [][2]string{{"name", user.Name}, {"subject", user.Access.Subject}} {
			if taken[key] && key[1] != "" {
				found.add("users who share a "+key[0]+" cannot sign in by it; make these unique", fmt.Sprintf("%q", key[1]))
			}
			taken[key] = true
		}
	}
	c.report(store.Warning, found)
	if !anyoneEnabled {
		c.Add(store.Warning, "no user is enabled, so nobody can sign in: add one with `qie-mcp user add`, or map qie.user")
	}
	return nil
}

// marker comes last, to give the marker as long as possible in which to miss a change.
func (c *checkup) marker(ctx context.Context) error {
	missed, err := c.database.CheckMarker(ctx, c.snapshot)
	if missed {
		c.Add(store.Problem, "the views changed while qie.change_marker did not, which would keep a revoked permission alive: "+
			"make every commit to what the views read change it, in the same transaction")
	}
	return err
}
