package tools

import (
	"qie-mcp/internal/analysis/digest"
	"qie-mcp/internal/catalog"
	"qie-mcp/internal/visibility"
)

// named is an object whose type the context tells.
type named struct {
	ID   string `json:"id"`
	Name string `json:"name"`
}

// typed is an object of any type.
type typed struct {
	Type catalog.Type `json:"type"`
	named
}

// shownZone is a zone as every row names it.
type shownZone struct {
	named
	Environment string `json:"environment,omitzero"`
}

// show returns the zero value for no object.
func show(object visibility.Named) named {
	if object.IsZero() {
		return named{}
	}
	ref := object.Show()
	return named{ref.ID, short(ref.Name)}
}

func showTyped(object visibility.Object) typed { return typed{object.Type(), show(object.Named())} }

// subjectRow is how every tool's rows name the object that they are about.
type subjectRow struct {
	Zone    shownZone `json:"zone,omitzero"`
	Channel named     `json:"channel,omitzero"`
	Object  typed     `json:"object,omitzero"`
}

func newSubjectRow(zone shownZone, object typed) subjectRow {
	if object.Type == catalog.Channel {
		return subjectRow{Zone: zone, Channel: object.named}
	}
	return subjectRow{Zone: zone, Object: object}
}

// location adds a place within the object.
type location struct {
	subjectRow
	Path  string `json:"path,omitzero"`
	Line  int    `json:"line,omitzero"`
	Place string `json:"place,omitzero"`
}

func (c *call) locate(owner visibility.Object, at digest.Location, line int) location {
	return location{newSubjectRow(c.zoneOf(owner.Named()), showTyped(owner)), short(at.Path), line, short(at.Place)}
}

// zoneOf leaves the name empty where a policy shows an object and not its zone.
func (c *call) zoneOf(owner visibility.Named) shownZone {
	if id := owner.ZoneID(); c.zone.ID != id {
		c.zone = shownZone{named{id, show(owner.Zone()).Name}, owner.Environment()}
	}
	return c.zone
}
