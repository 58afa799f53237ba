package redact

import (
	"slices"

	"qie-mcp/internal/catalog"
	"qie-mcp/internal/redact/pack"
	"qie-mcp/internal/text/doc"
)

// Pack shows a codec every field of an object of the given shape.
func (o *Object) Pack(c *pack.Codec, shape *catalog.Shape) {
	pack.List(c, &o.Slots, packSlot)
	pack.List(c, &o.Holes, PackHole)
	pack.String(c, &o.texts)
	pack.String(c, &o.places)
	pack.List(c, &o.masks, pack.Int)
	pack.List(c, &o.unlisted, pack.String)
	if template := c.Bytes(o.template); c.IsReading {
		o.template, o.shape = slices.Clone(template), shape
	}
}

func packSlot(c *pack.Codec, s *Slot) {
	if c.IsReading {
		s.path = internPath(c.Bytes(nil))
	} else {
		c.Bytes([]byte(s.path.String()))
	}
	pack.Int(c, &s.textEnd)
	pack.Int(c, &s.placeStart)
	pack.Int(c, &s.placeLength)
	pack.Bool(c, &s.HasMasks)
	pack.Int(c, &s.Kind)
}

// PackHole shows a codec every field of a hole.
func PackHole(c *pack.Codec, h *Hole) {
	pack.Int(c, &h.Slot)
	pack.String(c, &h.Type)
	pack.String(c, &h.ID)
	pack.Int(c, &h.start)
	pack.Int(c, &h.end)
	pack.List(c, &h.extra, func(c *pack.Codec, field *doc.Field) {
		pack.String(c, &field.Name)
		if json := c.Bytes(field.Value.Append(nil)); c.IsReading {
			field.Value = doc.MustParse(json)
		}
	})
}
