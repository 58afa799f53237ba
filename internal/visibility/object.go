package visibility

import (
	"qie-mcp/internal/catalog"
	"qie-mcp/internal/policy"
	"qie-mcp/internal/store"
	"qie-mcp/internal/text/doc"
	"qie-mcp/internal/visibility/internal/index"
)

// Named is an object that the caller may read, of which only the name is at hand. The zero value is none.
type Named struct {
	view  *View
	entry *index.Entry
}

// IsZero reports whether this is no object.
func (n Named) IsZero() bool { return n.entry == nil }

// Type returns the object's type.
func (n Named) Type() catalog.Type { return n.entry.Type }

// Position returns the object's place in the order of results.
func (n Named) Position() Position { return n.entry.Position }

// Compare orders objects as results do.
func (n Named) Compare(other Named) int { return n.entry.Compare(&other.entry.Position) }

// Show returns the object's id and masked name for a result, and notes it for the audit log.
func (n Named) Show() Ref { return n.view.disclose(n.entry) }

// ZoneID returns the id of the object's zone. A zone's is its own.
func (n Named) ZoneID() string {
	if n.entry.Type == catalog.Zone {
		return n.entry.ID
	}
	return n.entry.ZoneID
}

// Environment returns that of the object's zone. It is empty for the default one.
func (n Named) Environment() string {
	if n.IsZero() {
		return ""
	}
	return n.view.state.Environment(n.ZoneID())
}

// Zone returns the object's zone, or none where a policy shows an object and not its zone.
func (n Named) Zone() Named {
	zone, _ := n.view.readable(n.view.state.Table(catalog.Zone).ByID(n.ZoneID()))
	return zone.Named()
}

// Object is an object that the caller may read, redacted, and without what the policy withholds.
// The zero value is none.
type Object struct {
	view  *View
	entry *index.Entry
	read  *policy.Decision
	// scripts is the decision on its scripts, if that is at hand.
	scripts *policy.Decision
}

// Named returns the object's name. Two are equal if they are of the same object, so they serve as map keys.
func (o Object) Named() Named { return Named{o.view, o.entry} }

// IsZero reports whether this is no object.
func (o Object) IsZero() bool { return o.entry == nil }

// Is reports whether two are the same object.
func (o Object) Is(other Object) bool { return o.entry == other.entry }

// Type returns the object's type.
func (o Object) Type() catalog.Type { return o.entry.Type }

// Compare orders objects as results do.
func (o Object) Compare(other Object) int { return o.Named().Compare(other.Named()) }

// Environment returns that of the object's zone.
func (o Object) Environment() string { return o.Named().Environment() }

// Revision returns the object's $revision.
func (o Object) Revision() string { return o.entry.Digest().Revision }

// Render appends the object's JSON.
func (o Object) Render(out []byte) []byte {
	o.Named().Show()
	return o.entry.Digest().Render(out, reader{o, true}, o.read.Omit)
}

// Part returns what Render would write at a JSON Pointer. The whole object is at "".
func (o Object) Part(path string) (doc.Value, bool) {
	part, exists := o.Tree().At(path)
	o.Named().Show()
	d := o.entry.Digest()
	for _, hole := range d.Holes {
		if at := d.Path(hole.Slot); exists && hole.Type != "" && o.shows(hole.Slot) && (doc.IsWithin(at, path) || doc.IsWithin(path, at)) {
			reader{o, true}.TargetName(hole.Type, hole.ID)
		}
	}
	return part, exists
}

// Tree returns the object's fields for analysis. What a result shows of them must be named by Show.
func (o Object) Tree() doc.Value { return o.entry.Digest().Tree(reader{o, false}, o.read.Omit) }

// reader fills the holes of a redacted object.
type reader struct {
	Object
	discloses bool
}

func (r reader) TargetName(t catalog.Type, id string) (string, bool) {
	target, readable := r.view.readable(r.view.state.Table(t).ByID(id))
	if !readable {
		return "", false
	}
	if r.discloses {
		target.Named().Show()
	}
	return target.entry.Name, true
}

func (r reader) ShowsScript(slot int) bool { return r.showsText(slot) }

// UnknownStatus is the run status of a channel that has none recorded, or none that the caller may see.
const UnknownStatus = store.UnknownStatus

// Status returns a channel's run status.
func (o Object) Status() string {
	if _, omitted := o.read.Omit["status"]; omitted {
		return UnknownStatus
	}
	return o.view.state.Status(o.entry)
}
