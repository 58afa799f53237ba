// Package compare finds the differences between two objects, or two states of one, for the tools,
// `qie-mcp diff` and a dry run. It works on redacted objects, so it has no masked text to give away.
package compare

import (
	"cmp"
	"crypto/sha256"
	"slices"

	"qie-mcp/internal/catalog"
	"qie-mcp/internal/redact"
	"qie-mcp/internal/text/doc"
)

// Content is a redacted object, the same for every caller. It never changes.
type Content struct {
	*redact.Object
	// hidden has a checksum of the stored value of each slot that is masked or omitted.
	hidden map[int][16]byte
}

// Redact redacts a stored object, as a current one is.
func Redact(c *catalog.Catalog, t catalog.Type, stored doc.Value) *Content {
	return NewContent(c, t, redact.Redact(c, t, "", stored).Object, stored)
}

// NewContent pairs a redacted object with the stored one that it was made from, which it spoils.
func NewContent(c *catalog.Catalog, t catalog.Type, redacted *redact.Object, stored doc.Value) *Content {
	content := &Content{Object: redacted}
	for i, slot := range redacted.Slots {
		if !hides(slot) {
			continue
		}
		if content.hidden == nil {
			// History has no secrets, so an object that SQL wrote with some must not seem to differ from it.
			redact.DropSecrets(c, t, &stored)
			content.hidden = map[int][16]byte{}
		}
		value, _ := stored.At(redacted.Path(i))
		sortFields(value)
		sum := sha256.Sum256(value.Append(nil))
		content.hidden[i] = [16]byte(sum[:])
	}
	return content
}

// Shown is the content of an object that will only be compared with others, for which no hidden text counts.
func Shown(redacted *redact.Object) *Content { return &Content{Object: redacted} }

// HidesText reports whether anything in the object is masked or omitted.
func (c *Content) HidesText() bool { return slices.ContainsFunc(c.Slots, hides) }

func hides(slot redact.Slot) bool {
	return slot.HasMasks || slot.Kind == redact.ContentSlot || slot.Kind == redact.UnclassifiedSlot
}

func sortFields(value doc.Value) {
	slices.SortFunc(value.Fields, func(a, b doc.Field) int { return cmp.Compare(a.Name, b.Name) })
	for _, field := range value.Fields {
		sortFields(field.Value)
	}
	for _, item := range value.Items {
		sortFields(item)
	}
}

// Access is what one caller may see of an object. The zero value withholds its scripts and references.
type Access struct {
	// Omit has the top-level fields that are withheld, and OmitScripts those whose scripts are.
	Omit, OmitScripts []string
	ShowsScripts      bool
	// TargetName gives the name of a reference's target, if the caller may read it.
	TargetName func(t catalog.Type, id string) (string, bool)
}

// Object is one side of a comparison.
type Object struct {
	*Content
	Access
}

// Identity is what objects are matched by.
type Identity struct {
	Type catalog.Type
	// Key is equal for two states of one object, even if its id has changed between them.
	Key string
	// ID is without its environment, and Name is masked.
	ID, Name string
}

// Pair is the positions of an item in two lists, with -1 where it is in only one.
type Pair struct{ Before, After int }

// Match pairs objects by key, then by type and id, then by type and name.
func Match(before, after []Identity) []Pair {
	m := newMatcher(before, after)
	m.by(func(o Identity) string { return string(o.Type) + " " + o.Key })
	m.by(func(o Identity) string { return string(o.Type) + " " + o.ID })
	m.by(func(o Identity) string { return string(o.Type) + " " + o.Name })
	return m.pairs()
}
