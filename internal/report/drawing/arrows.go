package drawing

import (
	"cmp"
	"math"

	"github.com/d2lang/dagro"

	"qie-mcp/internal/analysis/mermaid"
)

// position is a point by how far it is along the chart's direction, and across it.
type position struct{ along, across float64 }

func (c *canvas) positionOf(x, y float64) position {
	if c.Sideways {
		return position{x, y}
	}
	return position{y, x}
}

func (c *canvas) point(p position) (x, y float64) {
	swapped := c.positionOf(p.along, p.across)
	return swapped.along, swapped.across
}

func (c *canvas) measureRanks() {
	c.depths = map[float64]float64{}
	add := func(middle, size position) {
		c.depths[math.Round(middle.along)] = max(c.depths[math.Round(middle.along)], size.along)
	}
	for _, n := range c.layout.Nodes {
		add(c.positionOf(n.X, n.Y), c.positionOf(n.Width, n.Height))
	}
	for i, arrow := range c.Arrows {
		if at := c.layout.Edges[i]; arrow.Label != "" {
			add(c.positionOf(at.X, at.Y), c.positionOf(textWidth(arrow.Label)*noteScale, lineHeight))
		}
	}
}

// drawArrow draws the head too: a marker needs an id, which the charts of one page would share.
func (c *canvas) drawArrow(arrow mermaid.Arrow, route dagro.EdgeLayout) {
	class := "arrow"
	if arrow.Stroke == mermaid.Dotted {
		class = "arrow dotted"
	}
	c.write(`<path class="%s" d="`, class)
	last := len(route.Points) - 1
	tip, before := route.Points[last], route.Points[last-1]
	if arrow.From == arrow.To {
		command := "M"
		for _, p := range route.Points {
			c.write("%s%.0f %.0f", command, p.X, p.Y)
			command = "L"
		}
	} else {
		tip, before = c.traceRoute(c.layout.Nodes[arrow.From-1], c.layout.Nodes[arrow.To-1], c.stops(arrow, route))
	}
	angle := math.Atan2(tip.Y-before.Y, tip.X-before.X) * 180 / math.Pi
	c.write(`"/><path class="head" d="M0 0l-6 -3v6z" transform="translate(%.0f %.0f) rotate(%.0f)"/>`, tip.X, tip.Y, angle)
}

// stops returns the points at which an arrow passes a rank of boxes, or its own label. Every second rank is for labels.
func (c *canvas) stops(arrow mermaid.Arrow, route dagro.EdgeLayout) (stops []dagro.Point) {
	for i, p := range route.Points[1 : len(route.Points)-1] {
		if i%2 == 1 || arrow.Label != "" && p == (dagro.Point{X: route.X, Y: route.Y}) {
			stops = append(stops, p)
		}
	}
	return stops
}

// traceRoute goes straight through each rank and bends only between ranks, so that it crosses no box.
// It returns where it ends, and a point just before.
func (c *canvas) traceRoute(from, to dagro.NodeLayout, between []dagro.Point) (tip, before dagro.Point) {
	const headLength = 6
	start, end := c.positionOf(from.X, from.Y), c.positionOf(to.X, to.Y)
	sign := float64(cmp.Compare(end.along, start.along))
	halfDepth := func(p position) float64 { return sign * c.depths[math.Round(p.along)] / 2 }
	trace := func(command string, along, across float64) {
		x, y := c.point(position{along, across})
		c.write("%s%.0f %.0f", command, x, y)
	}
	at := position{start.along + halfDepth(start), start.across}
	bendTo := func(along, across float64) {
		trace("C", (at.along+along)/2, at.across)
		trace(" ", (at.along+along)/2, across)
		trace(" ", along, across)
	}
	trace("M", start.along+sign*c.positionOf(from.Width, from.Height).along/2, start.across)
	trace("L", at.along, at.across)
	for _, p := range between {
		if next := c.positionOf(p.X, p.Y); halfDepth(next) != 0 {
			bendTo(next.along-halfDepth(next), next.across)
			at = position{next.along + halfDepth(next), next.across}
			trace("L", at.along, at.across)
		}
	}
	bendTo(end.along-halfDepth(end)-sign*headLength, end.across)
	end.along -= sign * c.positionOf(to.Width, to.Height).along / 2
	trace("L", end.along, end.across)
	tip.X, tip.Y = c.point(end)
	before.X, before.Y = c.point(position{end.along - sign, end.across})
	return tip, before
}
