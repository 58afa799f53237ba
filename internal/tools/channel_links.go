package tools

import (
	"qie-mcp/internal/analysis"
	"qie-mcp/internal/analysis/digest"
	"qie-mcp/internal/catalog"
	"qie-mcp/internal/visibility"
)

type certainty struct {
	Possible bool `json:"possible,omitzero"`
	Inactive bool `json:"inactive,omitzero"`
}

type useRow struct {
	typed
	Sends    bool `json:"sends,omitzero"`
	Indirect bool `json:"indirect,omitzero"`
	certainty
}

type feedRow struct {
	named
	Zone shownZone `json:"zone"`
	// By is "queue" or "port".
	By string `json:"by"`
	// Path is within the sending channel.
	Path string `json:"path"`
	Host string `json:"host,omitzero"`
	Port int    `json:"port,omitzero"`
	certainty
}

func (c *call) feedRow(feed analysis.Feed, otherEnd visibility.Object) feedRow {
	row := feedRow{show(otherEnd.Named()), c.zoneOf(otherEnd.Named()), "port", short(feed.Path), short(feed.Address.Host), feed.Address.Port, certainty(feed.Certainty)}
	if feed.Address == (digest.Address{}) {
		row.By = "queue"
	}
	return row
}

type targetRow struct {
	// Target is in the words of describe_site.
	Target string `json:"target"`
	// Type, ID and Name are those of a channel or a connection.
	Type     catalog.Type `json:"type,omitzero"`
	ID       string       `json:"id,omitzero"`
	Name     string       `json:"name,omitzero"`
	Protocol string       `json:"protocol,omitzero"`
	address
	// Via is "destination" or "script".
	Via     string `json:"via"`
	Path    string `json:"path"`
	Dynamic bool   `json:"dynamic,omitzero"`
	certainty
}

func showTarget(target analysis.Target) targetRow {
	row := targetRow{
		Target: target.Words(), Protocol: short(target.Address.Protocol), address: showAddress(target.Address),
		Via: "destination", Path: short(target.Path), Dynamic: target.IsDynamic, certainty: certainty(target.Certainty),
	}
	if !target.Object.IsZero() {
		shown := show(target.Object)
		row.Type, row.ID, row.Name = target.Object.Type(), shown.ID, shown.Name
	}
	if target.InScript {
		row.Via = viaScript
	}
	return row
}

type cacheRow struct {
	typed
	Zone shownZone `json:"zone"`
	Key  string    `json:"key"`
	// Access is the described channel's. The other object does the opposite.
	Access string `json:"access"`
	certainty
}

func (c *call) cacheRow(link analysis.CacheLink) cacheRow {
	return cacheRow{showTyped(link.Other), c.zoneOf(link.Other.Named()), short(link.Key), link.Access(), certainty(link.Certainty)}
}
