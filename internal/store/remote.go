package store

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"qie-mcp/internal/catalog"
)

// Scans of foreign tables share no snapshot, so a commit between two of them could pair an old
// permission with a newer object. A reading that finds a change is therefore confirmed by another.
// Each reads access before objects, so access is then known to be the same on both sides of the
// objects, and each object's version to be the same on both sides of the access.

// accessTypes are those whose rows decide what a user may see.
var accessTypes = []catalog.Type{catalog.Zone, catalog.User, catalog.Role, catalog.SystemConfig}

// readingOrder has the accessTypes first.
var readingOrder = slices.Concat(accessTypes,
	slices.DeleteFunc(slices.Clone(catalog.Types), func(t catalog.Type) bool { return !t.InZone() }))

// maxWaitedReadings is how often an object under constant editing is waited for, before the rest is served without it.
const maxWaitedReadings = 3

// unconfirmed, as a row's writer, matches no row in the database, so its body is not read.
const unconfirmed = "unconfirmed"

func (s *Snapshot) isRemote() bool {
	return slices.ContainsFunc(watchedRelations, func(name string) bool { return s.relations[name].isRemote })
}

// readConfirmed reads the changes since old, until a reading is known to be of one moment.
func (s *Store) readConfirmed(ctx context.Context, old *Snapshot) (*Snapshot, Bodies, error) {
	bodies := Bodies{}
	readAfter := func(previous *Snapshot) (*Snapshot, error) {
		// Read first, a marker can only be older than the rows, which costs one more reading at worst.
		marker, err := s.trustedMarker(ctx)
		if err != nil {
			return nil, err
		}
		next, fresh, err := s.readChanges(ctx, previous, marker)
		maps.Copy(bodies, fresh)
		return next, err
	}
	candidate, err := readAfter(old)
	if err != nil || !candidate.isRemote() || maps.Equal(candidate.Tables, old.Tables) {
		return candidate, bodies, err
	}
	for previous, readings := old, 1; ; readings++ {
		next, err := readAfter(candidate)
		if err != nil {
			if readings > 1 {
				err = fmt.Errorf("the foreign tables changed during each of %d readings: %w", readings, err)
			}
			return nil, nil, err
		}
		moving := movingRows(previous, candidate, next)
		if sameAccess(candidate, next) && (moving == nil || readings >= maxWaitedReadings && onlyBodiesMoved(old, candidate, moving)) {
			for _, row := range moving {
				row.writer = unconfirmed
				delete(bodies, row)
			}
			return candidate, bodies, nil
		}
		previous, candidate = candidate, next
	}
}

func sameAccess(a, b *Snapshot) bool {
	return !slices.ContainsFunc(accessTypes, func(t catalog.Type) bool { return a.Tables[t] != b.Tables[t] })
}

// movingRows are those of the candidate that neither the reading before it nor the one after has.
func movingRows(previous, candidate, next *Snapshot) (moving []*Row) {
	for t, table := range candidate.Tables {
		if table == previous.Tables[t] || table == next.Tables[t] {
			continue
		}
		for id, row := range table.Rows {
			if row != previous.Tables[t].Rows[id] && row != next.Tables[t].Rows[id] {
				moving = append(moving, row)
			}
		}
	}
	return moving
}

// onlyBodiesMoved reports whether the rows, without their bodies, show nobody anything that old did not.
func onlyBodiesMoved(old, candidate *Snapshot, rows []*Row) bool {
	return sameAccess(old, candidate) && !slices.ContainsFunc(rows, func(row *Row) bool {
		known := old.Tables[row.Type].Rows[row.ID]
		return known == nil || known.Name != row.Name || known.ZoneID != row.ZoneID
	})
}
