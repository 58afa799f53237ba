package compare

import (
	"qie-mcp/internal/redact"
	"qie-mcp/internal/text/doc"
)

// side is an object, with its slots by path.
type side struct {
	Object
	slots map[string]int
}

func newSide(o Object) *side {
	s := &side{o, make(map[string]int, len(o.Slots))}
	for slot := range o.Slots {
		s.slots[o.Path(slot)] = slot
	}
	return s
}

// part is a value of a side's unfilled tree. It is null where the side has none.
type part struct {
	doc.Value
	side *side
	path string
}

func (s *side) root() part { return part{s.Tree(nil, nil), s, ""} }

func (p part) child(name string, value doc.Value) part {
	return part{value, p.side, doc.Child(p.path, name)}
}

// slot is the part's slot. It has none if it is absent or only holds the structure together.
func (p part) slot() (index int, slot redact.Slot) {
	if index, isSlot := p.side.slots[p.path]; isSlot && p.Kind != doc.Null {
		return index, p.side.Slots[index]
	}
	return -1, redact.Slot{}
}

// script returns the masked text of a script.
func (p part) script() (text string, isScript bool) {
	if index, slot := p.slot(); slot.Kind == redact.ScriptSlot {
		return p.side.Text(index), true
	}
	return "", false
}

// walk visits the scalars, placeholders and holes within a part, but for ids.
func (p part) walk(visit func(leaf part)) {
	if p.IsScalar() || redact.IsPlaceholder(p.Value) || p.side.HoleAt(p.Value) != nil {
		visit(p)
		return
	}
	for _, i := range p.items() {
		i.walk(visit)
	}
	for _, field := range p.Fields {
		if field.Name != "id" {
			p.child(field.Name, field.Value).walk(visit)
		}
	}
}
