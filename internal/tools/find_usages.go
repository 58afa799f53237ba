package tools

import (
	"slices"
	"sort"

	"qie-mcp/internal/analysis"
	"qie-mcp/internal/catalog"
	"qie-mcp/internal/text/doc"
	"qie-mcp/internal/visibility"
)

type usageList struct {
	Usages         []usageRow `json:"usages"`
	PossibleUsages []usageRow `json:"possibleUsages"`
	// Channels and PossibleChannels are whole on the first page if they are few. Otherwise each page has those of its own rows.
	Channels         *[]channelState `json:"channels,omitzero"`
	PossibleChannels *[]channelState `json:"possibleChannels,omitzero"`
	HiddenUsages     bool            `json:"hiddenUsages"`
	coverage
}

type usageRow struct {
	location
	Lines    []int   `json:"lines,omitempty"`
	Reason   string  `json:"reason,omitzero"`
	Inactive bool    `json:"inactive,omitzero"`
	Via      []typed `json:"via,omitempty"`
	cuts
}

type channelState struct {
	named
	Status          string `json:"status"`
	Enabled         *bool  `json:"enabled,omitzero"`
	RestartRequired *bool  `json:"restartRequired,omitzero"`
}

var findUsages = &Tool{
	Name:  "find_usages",
	Title: "Find usages",
	Description: "Says where an object is used, before it is changed or goes down: fields and script lines, possible usages, and each " +
		"channel's status and whether it needs a restart. hiddenUsages means there are more that this user may not see.",
	Params: []Param{
		{Name: "type", Type: catalog.String, Required: true, Enum: typeNames(catalog.UsableTypes)},
		idParam,
		{Name: "indirect", Type: catalog.Boolean, Description: "Also follow the published functions and mappings that use it.", falseIsAbsent: true},
		pageSizeParam, cursorParam,
	},
	Output:   schemaFor[usageList](),
	SiteWide: true,
	run:      runFindUsages,
}

func runFindUsages(c *call) ([]byte, error) {
	target, err := c.get(catalog.Type(c.args.text("type")), c.args.text("id"))
	if err != nil {
		return nil, err
	}
	page, scan, err := newScanPage[*analysis.Usage](c, c.view.Settings().MaxPageSize)
	if err != nil {
		return nil, err
	}
	found := analysis.Find(scan, target, c.args.flag("indirect"))
	// The certain rows fill the pages first.
	for list := range 2 {
		for _, usage := range found.Rows {
			if listOf(usage) == list && !page.offer(list, usage.Field.Owner.Named(), usage) {
				break
			}
		}
	}
	channels := c.channelsAmong(found.Rows, page)

	blind := blindSpots{BlindSpots: scan.BlindSpots(visibility.Scope{Types: catalog.InZoneTypes, Beside: target})}
	blind.Unclassified, blind.EncryptedHosts = 0, 0
	if t := target.Type(); t != catalog.Channel && !slices.Contains(catalog.ConnectionTypes, t) {
		blind.RunTimeTargets = 0
	}
	return fit(c, len(page.rows), func(limit int) *usageList {
		target.Named().Show()
		usages, next := page.first(limit)
		rows := each(usages, func(usage *analysis.Usage) usageRow { return c.usageRow(usage, limit) })
		certain := sort.Search(len(usages), func(i int) bool { return listOf(usages[i]) > 0 })
		list := &usageList{Usages: rows[:certain], PossibleUsages: rows[certain:], HiddenUsages: found.Hidden, coverage: blind.coverage(scan, limit, next)}
		channels.addTo(list, usages, page.after == nil)
		return list
	})
}

// listOf is 0 for a usage, and 1 for a possible one.
func listOf(usage *analysis.Usage) int { return min(int(usage.Doubt), 1) }

func (c *call) usageRow(usage *analysis.Usage, limit int) usageRow {
	const linesForARow = 50 // So many take about as much room as a row.
	row := usageRow{Reason: usage.Doubt.String(), Inactive: usage.Inactive}
	row.location = c.locate(usage.Field.Owner, usage.Field.Location(), 0)
	if row.Lines = head(&row.cuts, "lines", usage.Lines(), linesForARow*limit, "get_script"); len(row.Lines) > 0 {
		row.Line = row.Lines[0]
	}
	if via, total := usage.Via(min(limit, maxNested)); total > 0 {
		row.Via = each(via, showTyped)
		row.note("via", len(via), total, "the row of its last one")
	}
	return row
}

// usedChannels are the channels among some usages.
type usedChannels struct {
	// firstRows holds the row with which each channel first appears, in each of the two lists.
	firstRows [2][]*analysis.Usage
	arePaged  bool
}

const pagedChannels = "paged"

func (c *call) channelsAmong(usages []*analysis.Usage, page *page[*analysis.Usage]) (channels usedChannels) {
	const stateBytes = 100
	size := 0
	for rest := usages; len(rest) > 0; {
		owner, first := rest[0].Field.Owner, rest[0]
		for ; len(rest) > 0 && rest[0].Field.Owner.Is(owner); rest = rest[1:] {
			if listOf(rest[0]) < listOf(first) {
				first = rest[0]
			}
		}
		if owner.Type() == catalog.Channel {
			position := owner.Named().Position()
			size += stateBytes + doc.QuotedLength(position.ID) + doc.QuotedLength(position.SortName)
			channels.firstRows[listOf(first)] = append(channels.firstRows[listOf(first)], first)
		}
	}
	if channels.arePaged = size > c.bound()/2; page.after != nil {
		channels.arePaged = page.after.note == pagedChannels
	}
	if channels.arePaged {
		page.note = func(*analysis.Usage) string { return pagedChannels }
	}
	return channels
}

func (u usedChannels) addTo(list *usageList, onPage []*analysis.Usage, isFirstPage bool) {
	if !u.arePaged && !isFirstPage {
		return
	}
	var shown [2][]channelState
	for i, name := range []string{"channels", "possibleChannels"} {
		rows := u.firstRows[i]
		if u.arePaged {
			rows = slices.DeleteFunc(slices.Clone(onPage), func(usage *analysis.Usage) bool {
				_, isFirst := slices.BinarySearchFunc(u.firstRows[i], usage, func(a, b *analysis.Usage) int { return a.Field.Compare(b.Field) })
				return !isFirst
			})
			list.note(name, len(rows), len(u.firstRows[i]), "each page has those of its own rows")
		}
		shown[i] = each(rows, func(usage *analysis.Usage) channelState { return stateOf(usage.Field.Owner) })
	}
	list.Channels, list.PossibleChannels = &shown[0], &shown[1]
}

func stateOf(channel visibility.Object) channelState {
	state := channelState{named: show(channel.Named()), Status: channel.Status(), Enabled: channel.Enabled().Bool()}
	if state.Status != visibility.UnknownStatus {
		state.RestartRequired = new(state.Status == "running" || state.Status == "paused")
	}
	return state
}
