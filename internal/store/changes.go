package store

import (
	"context"
	"maps"
	"slices"
	"time"

	"qie-mcp/internal/catalog"
)

// Change takes one object from Before to After. Before is nil for a new object, and After for one
// to delete. The two may differ in id. Only the columns that differ between the two are written.
type Change struct {
	Before, After *Record
}

// Record is the object after the change, or before its deletion.
func (c Change) Record() *Record {
	if c.After != nil {
		return c.After
	}
	return c.Before
}

// HasNewID reports whether the object goes on under another id.
func (c Change) HasNewID() bool {
	return c.Before != nil && c.After != nil && c.Before.ID != c.After.ID
}

// AccessChange takes one list from Before to After.
type AccessChange struct {
	List          AccessList
	Before, After []AccessEntry
}

// Lost lists the entries that go.
func (c AccessChange) Lost() []AccessEntry { return without(c.Before, c.After) }

// Gained lists the entries that come.
func (c AccessChange) Gained() []AccessEntry { return without(c.After, c.Before) }

func without(entries, others []AccessEntry) []AccessEntry {
	isOther := setOf(others)
	return slices.DeleteFunc(slices.Clone(entries), func(entry AccessEntry) bool { return isOther[entry] })
}

func setOf[T comparable](items []T) map[T]bool {
	set := make(map[T]bool, len(items))
	for _, item := range items {
		set[item] = true
	}
	return set
}

// Changes are all that one import writes.
type Changes struct {
	// Objects has each new zone ahead of its objects.
	Objects []Change
	Access  []AccessChange
	// Zones are those to mark as just imported, by id.
	Zones map[string]ZoneOrigin
	// Annotations are the ones that change, as JSON objects. An empty text deletes one.
	Annotations map[RecordKey]string
	// ExportDates are the ones that change. The zero time says that an object came from no export.
	ExportDates map[RecordKey]time.Time
	// TimeOf dates an object's new state. The zero time is now.
	TimeOf func(RecordKey) time.Time
}

// write sends the changes. The rows that a revocation touches come last, so they are locked only
// for a moment; and as only differences are written, one that happened meanwhile stands.
func (im *Import) write(ctx context.Context, changes Changes, progress func(done, total int)) error {
	batch := im.newBatch(ctx, len(changes.Objects)+len(changes.Access), progress)
	queueObjects := func(accounts bool) {
		for _, change := range changes.Objects {
			if kind := change.Record().Type; (kind == catalog.User || kind == catalog.Role) == accounts {
				queueChange(batch, change)
				batch.done++
			}
		}
	}
	queueObjects(false)
	for _, zone := range slices.Sorted(maps.Keys(changes.Zones)) {
		origin := changes.Zones[zone]
		batch.insert(zoneOriginTable, []cell{{"zone_id", zone}, {"environment", origin.Environment}, {"exported_at", timeOrNull(origin.ExportedAt)}},
			"ON CONFLICT (zone_id) DO UPDATE SET environment = excluded.environment, exported_at = excluded.exported_at")
		batch.Queue(`INSERT INTO qie_mcp.zone_import (zone_id) VALUES ($1)
			ON CONFLICT (zone_id) DO UPDATE SET imported_at = now()`, zone)
	}
	for key, fields := range changes.Annotations {
		where := []cell{{"type", key.Type}, {"id", key.ID}}
		batch.delete(annotationTable, where)
		if fields != "" {
			batch.insert(annotationTable, append(where, cell{"fields", fields}), "")
		}
	}
	queueObjects(true)
	for _, change := range changes.Access {
		queueAccess(batch, change)
		batch.done++
	}
	return batch.flush()
}

func queueChange(batch *batch, change Change) {
	record, status := change.Record(), UnknownStatus
	table := tableOf(record.Type)
	switch {
	case change.After == nil:
		batch.delete(table, record.cells()[:1])
		return
	case change.HasNewID():
		batch.delete(table, change.Before.cells()[:1])
		fallthrough
	case change.Before == nil:
		batch.insert(table, record.cells(), "")
	default:
		stored := change.Before.cells()
		differing := slices.DeleteFunc(record.cells(), func(c cell) bool { return slices.Contains(stored, c) })
		batch.update(table, differing, stored[:1])
		status = change.Before.Status
	}
	if record.Type == catalog.Channel && record.Status != status {
		batch.insert(statusTable, []cell{{"channel_id", record.ID}, {"status", record.Status}},
			"ON CONFLICT (channel_id) DO UPDATE SET status = excluded.status")
	}
}

func queueAccess(batch *batch, change AccessChange) {
	list := change.List
	table := accessTableOf(list.Owner.Type, list.Of)
	key := func(entry AccessEntry) []cell { return table.key(list.Owner.ID, entry) }
	for _, entry := range change.Lost() {
		batch.delete(table.name, key(entry))
	}
	wasListed := setOf(change.Before)
	for i, entry := range change.After {
		position := cell{"position", i}
		if wasListed[entry] {
			// Not an upsert: the row may have been revoked since it was read.
			batch.update(table.name, []cell{position}, key(entry))
		} else {
			batch.insert(table.name, append(key(entry), position), "ON CONFLICT DO NOTHING")
		}
	}
}
