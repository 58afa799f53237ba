package visibility

import (
	"cmp"
	"context"
	"errors"
	"unicode/utf8"

	"qie-mcp/internal/analysis/digest"
	"qie-mcp/internal/catalog"
	"qie-mcp/internal/policy"
	"qie-mcp/internal/redact"
	"qie-mcp/internal/store"
)

// Errors of reading a text.
var (
	ErrNoSuchText = errors.New("no such text")
	ErrEncrypted  = errors.New("encrypted")
)

// Field is a field of an object that the caller sees, or sees the placeholder of.
type Field struct {
	Owner Object
	slot  int
}

// Compare orders fields by their owners, and then as they are shown.
func (f Field) Compare(other Field) int {
	if !f.Owner.Is(other.Owner) {
		return f.Owner.Compare(other.Owner)
	}
	return cmp.Compare(f.slot, other.slot)
}

// FieldKey is equal for the same field of the same object.
type FieldKey struct {
	owner Named
	slot  int
}

// Key returns the field's key.
func (f Field) Key() FieldKey { return FieldKey{f.Owner.Named(), f.slot} }

// isShown guards against a Field whose Owner was replaced.
func (f Field) isShown() bool {
	return f.slot < len(f.Owner.entry.Digest().Slots) && f.Owner.shows(f.slot)
}

// Location returns the field's path and place.
func (f Field) Location() digest.Location {
	if !f.isShown() {
		return digest.Location{}
	}
	d := f.Owner.entry.Digest()
	return digest.Location{Path: d.Path(f.slot), Place: d.Place(f.slot)}
}

// Text returns the field's masked text, or nothing for a script that the caller may not read.
func (f Field) Text() string {
	if !f.isShown() || !f.Owner.showsText(f.slot) {
		return ""
	}
	return f.Owner.entry.Digest().Text(f.slot)
}

// IsInactive reports whether the caller can see that the field is switched off, or in a node that no message reaches.
func (f Field) IsInactive() bool {
	reason, isInactive := f.Owner.entry.Digest().Inactive[f.slot]
	_, isOmitted := f.Owner.read.Omit[reason]
	return isInactive && !isOmitted
}

func (o Object) omittedBy(decision *policy.Decision, slot int) bool {
	if len(decision.Omit) == 0 {
		return false
	}
	_, omitted := decision.Omit[o.entry.Digest().TopField(slot)]
	return omitted
}

// shows reports whether a slot, or its placeholder, is in the object as the caller gets it.
func (o Object) shows(slot int) bool { return slot == digest.NoSlot || !o.omittedBy(o.read, slot) }

// opens reports whether a decision on scripts or content, which may omit fields of its own, shows a slot.
func (o Object) opens(decision *policy.Decision, slot int) bool {
	return allows(decision) && o.shows(slot) && !o.omittedBy(decision, slot)
}

// showsText reports whether the caller may see a slot's text, and what follows from it.
func (o Object) showsText(slot int) bool {
	if slot == digest.NoSlot {
		return true
	}
	if kind := o.entry.Digest().Slots[slot].Kind; kind != redact.ScriptSlot {
		return kind != redact.SecretSlot && kind != redact.ContentSlot && o.shows(slot)
	}
	if o.scripts == nil {
		o.scripts = o.view.decide(policy.ReadScript, facts(o.view.state, o.entry))
	}
	return o.opens(o.scripts, slot)
}

// Script is a script's placeholder.
type Script struct {
	Field
	// Length is in code points.
	Length int
}

// Scripts returns the placeholders of the scripts that are not empty.
func (o Object) Scripts() (scripts []Script) {
	d := o.entry.Digest()
	for slot := range d.Slots {
		if d.Slots[slot].Kind == redact.ScriptSlot && d.Text(slot) != "" && o.shows(slot) {
			scripts = append(scripts, Script{Field{o, slot}, utf8.RuneCountInString(d.Text(slot))})
		}
	}
	return scripts
}

// Text is a masked text that is read in parts.
type Text struct {
	Masked string
	Masks  int
}

// TextAt returns the script at a path or, in anything but a channel, any text.
func (o Object) TextAt(path string) (Text, error) {
	d := o.entry.Digest()
	slot, exists := d.SlotAt(path)
	exists = exists && o.shows(slot)
	if isScript := exists && d.Slots[slot].Kind == redact.ScriptSlot; isScript || o.Type() == catalog.Channel {
		decision, err := o.view.require(policy.ReadScript, facts(o.view.state, o.entry))
		if err != nil {
			return Text{}, err
		}
		exists = isScript && o.opens(decision, slot)
	}
	if !exists || d.Slots[slot].Kind > redact.ScriptSlot {
		return Text{}, ErrNoSuchText
	}
	return Text{d.Text(slot), d.Masks(slot)}, nil
}

// contentDecision is the one guard of message content.
func (o Object) contentDecision() (*policy.Decision, error) {
	if err := o.view.RequireContentOn(); err != nil {
		return nil, err
	}
	return o.view.require(policy.ReadContent, facts(o.view.state, o.entry))
}

// ContentAt returns the message content behind a placeholder.
func (o Object) ContentAt(ctx context.Context, path string) (Text, error) {
	decision, err := o.contentDecision()
	if err != nil {
		return Text{}, err
	}
	d := o.entry.Digest()
	if slot, exists := d.SlotAt(path); !exists || d.Slots[slot].Kind != redact.ContentSlot || !o.opens(decision, slot) {
		return Text{}, ErrNoSuchText
	}
	body, err := o.view.state.Body(ctx, o.entry)
	if err != nil {
		return Text{}, err
	}
	stored, _ := store.ParseBody(body).At(path)
	masked, opened := redact.OpenContent(stored)
	if !opened {
		return Text{}, ErrEncrypted
	}
	return Text{masked.Text, len(masked.Masks)}, nil
}
