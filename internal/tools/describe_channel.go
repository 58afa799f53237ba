package tools

import (
	"slices"
	"strconv"

	"qie-mcp/internal/analysis"
	"qie-mcp/internal/analysis/chart"
	"qie-mcp/internal/catalog"
	"qie-mcp/internal/text/doc"
	"qie-mcp/internal/text/lines"
	"qie-mcp/internal/visibility"
)

type channelDescription struct {
	Zone         shownZone     `json:"zone"`
	Channel      named         `json:"channel"`
	Revision     string        `json:"$revision"`
	Description  string        `json:"description,omitzero"`
	Status       string        `json:"status"`
	Enabled      *bool         `json:"enabled,omitzero"`
	Source       terminalRow   `json:"source"`
	Nodes        []nodeRow     `json:"nodes"`
	Destinations []terminalRow `json:"destinations"`
	// Targets are all that it sends to, by any means.
	Targets       []targetRow `json:"targets"`
	ErrorHandling *settings   `json:"errorHandling,omitzero"`
	Uses          []useRow    `json:"uses"`
	// DynamicTargets are the types that its scripts send to by a name known only at run time.
	DynamicTargets []catalog.Type `json:"dynamicTargets,omitempty"`
	Feeds          []feedRow      `json:"feeds"`
	FedBy          []feedRow      `json:"fedBy"`
	SharedCache    []cacheRow     `json:"sharedCache,omitempty"`
	Scripts        []scriptRow    `json:"scripts"`
	// Mermaid is on the first page.
	Mermaid string `json:"mermaid,omitzero"`
	coverage
}

type scriptRow struct {
	Path     string `json:"path"`
	Place    string `json:"place"`
	Length   int    `json:"length"`
	Inactive bool   `json:"inactive,omitzero"`
	Script   string `json:"script,omitzero"`
}

var describeChannel = &Tool{
	Name:  "describe_channel",
	Title: "Describe a channel",
	Description: "Says what a channel does: its source, nodes in flow order with their conditions, all targets, error handling, status, the objects " +
		"it uses, the channels it feeds and is fed by, its script paths and a Mermaid flowchart. Read a script with get_script.",
	Params:   []Param{channelIDParam, {Name: "scripts", Type: catalog.Boolean, Description: "Also return the scripts that fit.", falseIsAbsent: true}, cursorParam},
	Output:   schemaFor[channelDescription](),
	subject:  catalog.Channel,
	SiteWide: true,
	run:      runDescribeChannel,
}

func runDescribeChannel(c *call) ([]byte, error) {
	channel, err := c.get(catalog.Channel, c.args.text("channelId"))
	if err != nil {
		return nil, err
	}
	offset, err := c.channelOffset(channel)
	if err != nil {
		return nil, err
	}
	scan, err := c.view.Scan(c.ctx)
	if err != nil {
		return nil, err
	}
	all := analysis.ChannelOf(scan, channel)

	// Room for the steps of an ordinary node, and no more than could fit.
	const leastRoom, mostRoom = 200, 2000
	var d *channelDescription
	out, err := fit(c, min(max(longestList(all)-offset, leastRoom), mostRoom), func(limit int) *channelDescription {
		d = c.describe(scan, all, window{offset, limit})
		return d
	})
	if err != nil || !c.args.flag("scripts") {
		return out, err
	}
	addScripts(d.Scripts, all.Scripts[min(offset, len(all.Scripts)):], c.view.Settings().ReadCapBytes, c.bound()-len(out))
	return encode(c, d)
}

// channelOffset returns how many items of each list the earlier pages had.
func (c *call) channelOffset(channel visibility.Object) (int, error) {
	fields, err := c.openCursor(2)
	if fields == nil {
		return 0, err
	}
	if fields[0] != channel.Revision() {
		return 0, &Error{"changed", "The channel changed since this cursor was issued. Start again without it."}
	}
	return strconv.Atoi(fields[1])
}

func longestList(c *analysis.Channel) int {
	return max(len(c.Flow.Nodes), len(c.Uses), len(c.Feeds), len(c.FedBy), len(c.Scripts), len(c.Targets), len(c.Cache))
}

// window is the part of each list that is on a page.
type window struct{ offset, limit int }

func within[T any](c *cuts, list string, items []T, w window) []T {
	shown := items[min(w.offset, len(items)):min(w.offset+w.limit, len(items))]
	c.note(list, len(shown), len(items), "follow nextCursor")
	return shown
}

func (c *call) describe(scan *visibility.Scan, all *analysis.Channel, w window) *channelDescription {
	const bytesForAnItem = 50
	channel, blind, next := all.Object, blindSpots{all.BlindSpots, all.UnknownHosts}, ""
	if w.offset+w.limit < longestList(all) {
		next = c.sealCursor(channel.Revision(), strconv.Itoa(w.offset+w.limit))
	}
	d := &channelDescription{
		Zone: c.zoneOf(channel.Named()), Channel: show(channel.Named()), Revision: channel.Revision(),
		Description: lines.Truncate(all.Flow.Description, bytesForAnItem*w.limit), Status: channel.Status(), Enabled: channel.Enabled().Bool(),
		Source: showTerminal(all.Flow.Source), Destinations: []terminalRow{}, coverage: blind.coverage(scan, w.limit, next),
	}
	d.Source.MessageType = short(all.Flow.MessageType)
	d.ErrorHandling, d.Source.ErrorHandling = d.Source.ErrorHandling, nil

	shown := *all
	shown.Uses = within(&d.cuts, "uses", all.Uses, w)
	shown.Feeds, shown.FedBy = within(&d.cuts, "feeds", all.Feeds, w), within(&d.cuts, "fedBy", all.FedBy, w)
	shown.Targets, shown.Cache = within(&d.cuts, "targets", all.Targets, w), within(&d.cuts, "sharedCache", all.Cache, w)
	shown.Flow.Nodes = within(&d.cuts, "nodes", all.Flow.Nodes, w)
	d.addNodes(all.Flow.Nodes, shown.Flow.Nodes, w.limit)
	d.Uses = each(shown.Uses, func(use *analysis.Use) useRow {
		return useRow{showTyped(use.Target), use.Sends, use.Indirect, certainty(use.Certainty)}
	})
	d.Targets, d.SharedCache = each(shown.Targets, showTarget), each(shown.Cache, c.cacheRow)
	d.Feeds = each(shown.Feeds, func(feed analysis.Feed) feedRow { return c.feedRow(feed, feed.To) })
	d.FedBy = each(shown.FedBy, func(feed analysis.Feed) feedRow { return c.feedRow(feed, feed.From) })
	d.Scripts = each(within(&d.cuts, "scripts", all.Scripts, w), func(script visibility.Script) scriptRow {
		at := script.Location()
		return scriptRow{Path: short(at.Path), Place: short(at.Place), Length: script.Length, Inactive: script.IsInactive()}
	})
	for _, send := range all.RunTimeSends {
		if !slices.Contains(d.DynamicTargets, send.Type) {
			d.DynamicTargets = append(d.DynamicTargets, send.Type)
		}
	}
	if w.offset == 0 {
		d.Mermaid = chart.Channel(&shown, next != "")
	}
	return d
}

// addScripts gives rows their texts, as many as fit both the Read Cap and the room left in the result.
func addScripts(rows []scriptRow, scripts []visibility.Script, readCap, room int) {
	for i := range rows {
		text := scripts[i].Text()
		if size := len(`,"script":`) + doc.QuotedLength(text); len(text) <= readCap && size <= room {
			rows[i].Script, readCap, room = text, readCap-len(text), room-size
		}
	}
}
