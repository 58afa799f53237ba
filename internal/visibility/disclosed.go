package visibility

import (
	"cmp"
	"slices"

	"qie-mcp/internal/catalog"
	"qie-mcp/internal/visibility/internal/index"
)

// Ref is an object as a result names it.
type Ref struct {
	Type     catalog.Type
	ID, Name string
}

// Disclosure is an object that a result names or shows, for the audit log.
type Disclosure struct{ entry *index.Entry }

// Type returns the object's type.
func (d Disclosure) Type() catalog.Type { return d.entry.Type }

// ID returns the object's id.
func (d Disclosure) ID() string { return d.entry.ID }

// disclosures holds each one once, in order.
type disclosures struct {
	list []Disclosure
	// isListed is nil while the list is short.
	isListed map[Disclosure]bool
	// gone has a stand-in for each object that only the history has.
	gone map[Ref]*index.Entry
}

func (d *disclosures) add(next Disclosure) {
	const few = 64 // Up to here a search is cheaper than a map.
	if d.isListed[next] || d.isListed == nil && slices.Contains(d.list, next) {
		return
	}
	if len(d.list) == 1 {
		d.list = slices.Grow(d.list, few/2) // A result that names two objects mostly names many.
	}
	d.list = append(d.list, next)
	if len(d.list) < few {
		return
	}
	if d.isListed == nil {
		d.isListed = map[Disclosure]bool{}
	}
	for _, unmarked := range d.list[len(d.isListed):] {
		d.isListed[unmarked] = true
	}
}

func (v *View) disclose(entry *index.Entry) Ref {
	v.disclosed.add(Disclosure{entry})
	return Ref{entry.Type, entry.ID, entry.Name}
}

// disclosePast notes an object that may no longer exist.
func (v *View) disclosePast(ref Ref) Ref {
	key := Ref{Type: ref.Type, ID: ref.ID}
	entry := cmp.Or(v.state.Table(ref.Type).ByID(ref.ID), v.disclosed.gone[key])
	if entry == nil {
		if v.disclosed.gone == nil {
			v.disclosed.gone = map[Ref]*index.Entry{}
		}
		entry = &index.Entry{Position: Position{Type: ref.Type, ID: ref.ID}}
		v.disclosed.gone[key] = entry
	}
	v.disclose(entry)
	return ref
}

// Disclosed returns each object that the result names or shows, once.
func (v *View) Disclosed() []Disclosure { return v.disclosed.list }

// DiscardDraft forgets what was disclosed to a result that is not sent.
func (v *View) DiscardDraft() { v.disclosed = disclosures{list: v.disclosed.list[:0]} }
