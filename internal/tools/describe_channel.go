package tools

import (
	"slices"
	"strconv"

	"qie-mcp/internal/analysis"
	"qie-mcp/internal/analysis/digest"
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

// channelFacts is all that there is to say of a channel, however much that is.
type channelFacts struct {
	channel visibility.Object
	flow    analysis.Flow
	reach   *analysis.Reach
	// everyTarget has one for each field that sends, and targets and feeds the best one to each peer.
	everyTarget, targets []analysis.Target
	feeds, fedBy         []analysis.Feed
	cache                []analysis.CacheLink
	scripts              []visibility.Script
	blind                blindSpots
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
	f := &channelFacts{channel: channel, flow: analysis.FlowOf(scan, channel), reach: analysis.ReachOf(scan, channel), scripts: channel.Scripts()}
	everyFeed := analysis.Feeds(scan, channel, f.reach)
	f.feeds, f.fedBy, f.cache = analysis.BestFeeds(everyFeed), analysis.FedBy(scan, channel), analysis.CacheLinks(scan, f.reach)
	f.everyTarget = analysis.Targets(channel, f.reach, everyFeed)
	f.targets, f.blind = analysis.BestTargets(f.everyTarget), channelBlindSpots(scan, f.reach)

	// Room for the steps of an ordinary node, and no more than could fit.
	const leastRoom, mostRoom = 200, 2000
	var d *channelDescription
	out, err := fit(c, min(max(f.longestList()-offset, leastRoom), mostRoom), func(limit int) *channelDescription {
		d = c.describe(scan, f, window{offset, limit})
		return d
	})
	if err != nil || !c.args.flag("scripts") {
		return out, err
	}
	addScripts(d.Scripts, f.scripts[min(offset, len(f.scripts)):], c.view.Settings().ReadCapBytes, c.bound()-len(out))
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

func (f *channelFacts) longestList() int {
	return max(len(f.flow.Nodes), len(f.reach.Uses), len(f.feeds), len(f.fedBy), len(f.scripts), len(f.targets), len(f.cache))
}

// channelBlindSpots takes what the policy withholds from the whole site, any of which could feed the
// channel, and the rest from the code that the channel runs.
func channelBlindSpots(scan *visibility.Scan, reach *analysis.Reach) blindSpots {
	channel := reach.Code[0]
	blind := blindSpots{BlindSpots: scan.BlindSpots(visibility.Scope{Types: catalog.InZoneTypes, Beside: channel})}
	blind.Unclassified = 0
	choosers := map[visibility.Named]bool{}
	for _, code := range reach.Code {
		own := code.BlindSpots()
		if blind.Unclassified += own.Unclassified; own.RunTimeTargets > 0 {
			choosers[code.Named()] = true
		}
	}
	if queueID, isShown := channel.FieldAt("/channelQueueId"); isShown && queueID.Text() != "" {
		for _, sender := range scan.RunTimeSenders(channel) {
			choosers[sender.Owner.Named()] = true
		}
	}
	for _, use := range reach.Uses {
		if use.Target.HasEncryptedHost() {
			blind.hosts = append(blind.hosts, use.Target)
		}
	}
	blind.EncryptedHosts, blind.RunTimeTargets = len(blind.hosts), len(choosers)
	return blind
}

// window is the part of each list that is on a page.
type window struct{ offset, limit int }

func within[T any](c *cuts, list string, items []T, w window) []T {
	shown := items[min(w.offset, len(items)):min(w.offset+w.limit, len(items))]
	c.note(list, len(shown), len(items), "follow nextCursor")
	return shown
}

func (c *call) describe(scan *visibility.Scan, f *channelFacts, w window) *channelDescription {
	const bytesForAnItem = 50
	next := ""
	if w.offset+w.limit < f.longestList() {
		next = c.sealCursor(f.channel.Revision(), strconv.Itoa(w.offset+w.limit))
	}
	d := &channelDescription{
		Zone: c.zoneOf(f.channel.Named()), Channel: show(f.channel.Named()), Revision: f.channel.Revision(),
		Description: lines.Truncate(f.flow.Description, bytesForAnItem*w.limit), Status: f.channel.Status(), Enabled: f.channel.Enabled().Bool(),
		Source: showTerminal(f.flow.Source), Destinations: []terminalRow{}, coverage: f.blind.coverage(scan, w.limit, next),
	}
	d.Source.MessageType = short(f.flow.MessageType)
	d.ErrorHandling, d.Source.ErrorHandling = d.Source.ErrorHandling, nil

	shown := channelFacts{
		channel: f.channel, reach: &analysis.Reach{Uses: within(&d.cuts, "uses", f.reach.Uses, w)},
		feeds: within(&d.cuts, "feeds", f.feeds, w), fedBy: within(&d.cuts, "fedBy", f.fedBy, w),
		targets: within(&d.cuts, "targets", f.targets, w), cache: within(&d.cuts, "sharedCache", f.cache, w),
	}
	shown.flow.Nodes = within(&d.cuts, "nodes", f.flow.Nodes, w)
	d.addNodes(f.flow.Nodes, shown.flow.Nodes, w.limit)
	d.Uses = each(shown.reach.Uses, func(use *analysis.Use) useRow {
		return useRow{showTyped(use.Target), use.Sends, use.Indirect, certainty(use.Certainty)}
	})
	d.Targets, d.SharedCache = each(shown.targets, showTarget), each(shown.cache, c.cacheRow)
	d.Feeds = each(shown.feeds, func(feed analysis.Feed) feedRow { return c.feedRow(feed, feed.To) })
	d.FedBy = each(shown.fedBy, func(feed analysis.Feed) feedRow { return c.feedRow(feed, feed.From) })
	d.Scripts = each(within(&d.cuts, "scripts", f.scripts, w), func(script visibility.Script) scriptRow {
		at := script.Location()
		return scriptRow{Path: short(at.Path), Place: short(at.Place), Length: script.Length, Inactive: script.IsInactive()}
	})
	for _, send := range f.reach.RunTimeSends {
		if !slices.Contains(d.DynamicTargets, send.Type) {
			d.DynamicTargets = append(d.DynamicTargets, send.Type)
		}
	}
	if w.offset == 0 {
		d.Mermaid = flowchart(f, &shown, next != "")
	}
	return d
}

func (c *call) feedRow(feed analysis.Feed, otherEnd visibility.Object) feedRow {
	row := feedRow{show(otherEnd.Named()), c.zoneOf(otherEnd.Named()), "port", short(feed.Path), short(feed.Address.Host), feed.Address.Port, certainty(feed.Certainty)}
	if feed.Address == (digest.Address{}) {
		row.By = "queue"
	}
	return row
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
