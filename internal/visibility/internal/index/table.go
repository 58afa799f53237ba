package index

import (
	"slices"
	"sort"
	"strings"
	"sync/atomic"

	"qie-mcp/internal/store"
)

// Serial tells tables, groups and lookups apart, for caches that must not keep old ones in memory.
type Serial uint64

var lastSerial atomic.Uint64

func nextSerial() Serial { return Serial(lastSerial.Add(1)) }

// Table holds the objects of one type. A state shares an unchanged table with the one before.
type Table struct {
	Serial Serial
	// Groups are in order of zone id.
	Groups []*Group

	rows *store.Table
	byID map[string]*Entry
	all  []*Entry
}

// Group is the objects of one type in one zone. A table shares an unchanged group with the one before.
type Group struct {
	Serial Serial
	ZoneID string
	// Entries are in order, and there is at least one.
	Entries []*Entry

	filters atomic.Pointer[[]*block]
}

// ByID returns an object, or nil.
func (t *Table) ByID(id string) *Entry { return t.byID[id] }

// Unreadable returns the rows that are withheld because they cannot be read.
func (t *Table) Unreadable() []store.Unreadable { return t.rows.Unreadable }

// GroupOf returns where in Groups a zone's objects are.
func (t *Table) GroupOf(zoneID string) (i int, exists bool) {
	return slices.BinarySearchFunc(t.Groups, zoneID, func(g *Group, zoneID string) int { return strings.Compare(g.ZoneID, zoneID) })
}

// From returns the index of the first object at or after a position.
func (g *Group) From(position *Position) int {
	start, _ := slices.BinarySearchFunc(g.Entries, position, (*Entry).Compare)
	return start
}

// Named returns the indexes of the objects whose name, as shown, is this one in any case.
func (g *Group) Named(name string) (found []int) {
	lower := NewPosition("", "", name, "").lowerName
	i := sort.Search(len(g.Entries), func(i int) bool { return g.Entries[i].lowerName >= lower })
	for ; i < len(g.Entries) && g.Entries[i].lowerName == lower; i++ {
		if strings.EqualFold(g.Entries[i].Name, name) {
			found = append(found, i)
		}
	}
	return found
}

func compareEntries(a, b *Entry) int { return a.Compare(&b.Position) }

// next returns the table for some rows, keeping the entries of unchanged objects.
func (t *Table) next(rows *store.Table, bodies store.Bodies) *Table {
	if t.rows == rows {
		return t
	}
	next := &Table{Serial: nextSerial(), rows: rows, byID: make(map[string]*Entry, len(rows.Rows)), all: make([]*Entry, 0, len(rows.Rows))}
	var fresh []*Entry
	for id, row := range rows.Rows {
		entry := t.byID[id]
		if entry == nil || entry.row != row {
			entry = NewEntry(row, bodies[row])
			fresh = append(fresh, entry)
		}
		next.byID[id] = entry
	}
	slices.SortFunc(fresh, compareEntries)
	for _, entry := range t.all {
		for len(fresh) > 0 && compareEntries(fresh[0], entry) < 0 {
			next.all, fresh = append(next.all, fresh[0]), fresh[1:]
		}
		if rows.Rows[entry.ID] == entry.row {
			next.all = append(next.all, entry)
		}
	}
	next.all = append(next.all, fresh...)
	next.groupLike(t)
	return next
}

func (t *Table) groupLike(old *Table) {
	for rest := t.all; len(rest) > 0; {
		zoneID := rest[0].ZoneID
		end := sort.Search(len(rest), func(i int) bool { return rest[i].ZoneID != zoneID })
		if i, existed := old.GroupOf(zoneID); existed && slices.Equal(old.Groups[i].Entries, rest[:end]) {
			t.Groups = append(t.Groups, old.Groups[i])
		} else {
			t.Groups = append(t.Groups, &Group{Serial: nextSerial(), ZoneID: zoneID, Entries: slices.Clone(rest[:end])})
		}
		rest = rest[end:]
	}
}
