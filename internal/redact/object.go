// Package redact turns a stored object into the one that may leave the server. It knows nothing of
// users or policies, so nothing that they say can loosen it.
package redact

import (
	"slices"
	"strings"

	"qie-mcp/internal/catalog"
	"qie-mcp/internal/text/doc"
)

// Object is a redacted object, the same for every caller. Its references, and the scripts that it
// shows, are holes, which Render fills with what one caller may know.
type Object struct {
	// Slots are its texts, references and placeholders, in the order they are shown.
	Slots []Slot
	Holes []Hole

	// texts and places hold those of every slot, one after another.
	texts, places string
	// masks has the slot of each mask, in order.
	masks    []int32
	template template
	shape    *catalog.Shape
	// unlisted holds the names of its top-level fields that the shape does not list.
	unlisted []string
}

// SlotKind says what a slot holds.
type SlotKind uint8

// The kinds of slot. Only the first two have a text.
const (
	PlainSlot SlotKind = iota
	ScriptSlot
	ContentSlot
	ReferenceSlot
	UnclassifiedSlot
	SecretSlot
)

// Slot is one field that can be searched, read apart, or named as the place of a usage. It
// holds no pointer, since the garbage collector would follow half a million at 5,000 channels.
type Slot struct {
	path                pathID
	textEnd, placeStart int32
	// placeLength is bounded by maxDepth and maxTitle.
	placeLength uint16
	Kind        SlotKind
	HasMasks    bool
}

// Hole is where a reference or a script goes.
type Hole struct {
	Slot int
	// Type and ID are those of a reference's target.
	Type catalog.Type
	ID   string
	// extra holds the fields of a reference that follow id and name.
	extra      []doc.Field
	start, end int
}

// Text returns the masked text of a slot.
func (o *Object) Text(slot int) string { return o.Texts(slot, slot) }

// Texts returns the texts of a run of slots, with nothing between them.
func (o *Object) Texts(first, last int) string {
	if first == 0 {
		return o.texts[:o.Slots[last].textEnd]
	}
	return o.texts[o.Slots[first-1].textEnd:o.Slots[last].textEnd]
}

// Masks counts the masks in a slot's text.
func (o *Object) Masks(slot int) int {
	start, _ := slices.BinarySearch(o.masks, int32(slot))
	end, _ := slices.BinarySearch(o.masks, int32(slot+1))
	return end - start
}

// Path returns the JSON Pointer of a slot.
func (o *Object) Path(slot int) string { return o.Slots[slot].path.String() }

// Place says where a slot is in words, such as "Node 3, function 1: Normalise MRN".
func (o *Object) Place(slot int) string {
	if s := &o.Slots[slot]; s.placeLength > 0 {
		return o.places[s.placeStart:][:s.placeLength]
	}
	return o.TopField(slot)
}

// TopField returns the top-level field that a slot is or lies within.
func (o *Object) TopField(slot int) string { return topField(o.Path(slot)) }

func topField(path string) string {
	token, _, _ := strings.Cut(path[1:], "/")
	return doc.Unescape(token)
}

// SlotAt returns the slot that a JSON Pointer names.
func (o *Object) SlotAt(path string) (slot int, exists bool) {
	for slot := range o.Slots {
		if o.Path(slot) == path {
			return slot, true
		}
	}
	return 0, false
}

// HasUnlisted reports whether the object has a top-level field that its type does not list.
func (o *Object) HasUnlisted(name string) bool { return slices.Contains(o.unlisted, name) }
