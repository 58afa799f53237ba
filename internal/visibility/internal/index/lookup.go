package index

import (
	"iter"
	"slices"

	"qie-mcp/internal/analysis/digest"
)

// maxRecent objects may change before the base is built again. Their postings are built at each change.
const maxRecent = 128

// postings is an inverted index of the entries of some past state. It never changes.
type postings struct {
	entries  []*Entry
	ordinals map[*Entry]int32
	// mentions and definitions hold the ordinals of the entries that have a key.
	mentions, definitions lists
}

// lists holds a list of ordinals for each key, all in one array.
type lists struct {
	spans    map[digest.Key]span
	ordinals []int32
}

type span struct{ start, end int32 }

func (l *lists) of(key digest.Key) []int32 {
	found := l.spans[key]
	return l.ordinals[found.start:found.end]
}

func newLists(entries []*Entry, keys func(*digest.Digest) iter.Seq[digest.Key]) lists {
	l, total := lists{spans: map[digest.Key]span{}}, int32(0)
	for _, entry := range entries {
		for key := range keys(entry.Digest()) {
			l.spans[key] = span{end: l.spans[key].end + 1}
		}
	}
	for key, counted := range l.spans {
		l.spans[key], total = span{total, total}, total+counted.end
	}
	l.ordinals = make([]int32, total)
	for ordinal, entry := range entries {
		for key := range keys(entry.Digest()) {
			filled := l.spans[key]
			l.ordinals[filled.end], l.spans[key] = int32(ordinal), span{filled.start, filled.end + 1}
		}
	}
	return l
}

// definedKeys leaves out a name that is picked at run time, which could be that of every object in a zone.
func definedKeys(d *digest.Digest) iter.Seq[digest.Key] {
	return func(yield func(digest.Key) bool) {
		for i, definition := range d.Definitions {
			if definition.Kind != digest.Dynamic && (i == 0 || definition.Key != d.Definitions[i-1].Key) && !yield(definition.Key) {
				return
			}
		}
	}
}

func newPostings(entries []*Entry) *postings {
	p := &postings{entries, make(map[*Entry]int32, len(entries)), newLists(entries, (*digest.Digest).Keys), newLists(entries, definedKeys)}
	for ordinal, entry := range entries {
		p.ordinals[entry] = int32(ordinal)
	}
	return p
}

// Lookup finds the objects of one state by their symbols: in the postings of an earlier state, less
// the objects that have changed since, plus the recent postings of those.
type Lookup struct {
	Serial Serial
	// Complete is false when some objects were not digested in time, and are left out.
	Complete bool
	// HasGaps says that some object cannot be read or indexed, so that what it mentions is not known.
	HasGaps bool

	base, recent *postings
	// isCurrent says which entries of base are still the state's.
	isCurrent []bool
}

// newLookup starts a new base when more than maxRecent objects differ from the index's.
func (s *State) newLookup() *Lookup {
	base := s.index.postings.Load()
	l := &Lookup{Serial: nextSerial(), Complete: true, base: base, isCurrent: make([]bool, len(base.entries))}
	var digested, recent []*Entry
	for _, table := range s.tables {
		l.HasGaps = l.HasGaps || len(table.Unreadable()) > 0
		for _, entry := range table.all {
			if entry.Digest() == nil {
				l.Complete = false
				continue
			}
			digested, l.HasGaps = append(digested, entry), l.HasGaps || entry.Digest().IsStub
			if ordinal, posted := base.ordinals[entry]; posted {
				l.isCurrent[ordinal] = true
			} else {
				recent = append(recent, entry)
			}
		}
	}
	if gone := len(base.entries) - len(digested) + len(recent); max(len(recent), gone) > maxRecent {
		l.base, l.isCurrent, recent = newPostings(digested), slices.Repeat([]bool{true}, len(digested)), nil
		s.index.postings.Store(l.base)
	}
	l.recent = newPostings(recent)
	return l
}

// Mentioning yields the objects that mention a symbol, in no set order.
func (l *Lookup) Mentioning(key digest.Key) iter.Seq[*Entry] {
	return l.entries(l.base.mentions.of(key), l.recent.mentions.of(key))
}

// Defining yields the objects that define a symbol, in no set order.
func (l *Lookup) Defining(key digest.Key) iter.Seq[*Entry] {
	return l.entries(l.base.definitions.of(key), l.recent.definitions.of(key))
}

func (l *Lookup) entries(base, recent []int32) iter.Seq[*Entry] {
	return func(yield func(*Entry) bool) {
		for _, ordinal := range base {
			if l.isCurrent[ordinal] && !yield(l.base.entries[ordinal]) {
				return
			}
		}
		for _, ordinal := range recent {
			if !yield(l.recent.entries[ordinal]) {
				return
			}
		}
	}
}
