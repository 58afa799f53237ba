package tools

import (
	"math"

	"qie-mcp/internal/analysis"
	"qie-mcp/internal/analysis/chart"
	"qie-mcp/internal/analysis/digest"
	"qie-mcp/internal/catalog"
	"qie-mcp/internal/store"
	"qie-mcp/internal/visibility"
)

type siteDescription struct {
	// Zones and Mermaid are on the first page.
	Zones    []zoneRow    `json:"zones,omitzero"`
	Channels []channelRow `json:"channels"`
	Mermaid  string       `json:"mermaid,omitzero"`
	coverage
}

type zoneRow struct {
	shownZone
	Channels int `json:"channels"`
}

type channelRow struct {
	named
	ZoneID  string   `json:"zoneId"`
	Status  string   `json:"status"`
	Enabled *bool    `json:"enabled,omitzero"`
	From    []string `json:"from"`
	To      []string `json:"to"`
	cuts
}

var describeSite = &Tool{
	Name:  "describe_site",
	Title: "Describe the site",
	Description: "Says what talks to what: the zones, each channel with its status, its source and all that it sends to, and a Mermaid map. " +
		"A large site's map has zones for channels: then ask by zone.",
	Params: []Param{
		zoneParam,
		{Name: "status", Type: catalog.String, Enum: store.Statuses},
		{Name: "enabled", Type: catalog.Boolean},
		cursorParam,
	},
	Output:   schemaFor[siteDescription](),
	SiteWide: true,
	run:      runDescribeSite,
}

// sitePageSize channels can be followed through their shared code well within 20 ms.
const sitePageSize = 50

func runDescribeSite(c *call) ([]byte, error) {
	scope, err := c.scope(catalog.Channel)
	if err != nil {
		return nil, err
	}
	page, scan, err := newScanPage[visibility.Object](c, c.view.Settings().MaxPageSize)
	if err != nil {
		return nil, err
	}
	wanted := math.MaxInt
	if page.after != nil {
		wanted = 1 + sitePageSize + 1 // The last page's last, and one to tell that there are more.
	}
	site := analysis.SiteOf(scan, c.channelFilter(scope.ZoneID), page.from(scope).From, wanted)
	couldFit := page.after == nil && couldAllFit(site.Channels, c.bound())
	if !couldFit {
		page.size = min(page.size, sitePageSize)
	}
	for _, channel := range site.Channels {
		if !page.offer(0, channel.Named(), channel) {
			break
		}
	}

	scope.Types = catalog.InZoneTypes
	blind := blindSpots{BlindSpots: scan.BlindSpots(scope)}
	blind.WithheldScripts = analysis.BlindSpotsWithSharedCode(scan, scope.ZoneID).WithheldScripts
	blind.aboutHosts(true, scan, scope, page.after == nil)
	draft := func(limit int, draw func() string) *siteDescription {
		channels, next := page.first(limit)
		d := &siteDescription{Channels: each(channels, func(channel visibility.Object) channelRow { return showChannel(channel, site.RouteOf(channel), limit) })}
		if page.after == nil {
			d.Mermaid = draw()
		}
		if d.coverage = blind.coverage(scan, limit, next); page.after == nil {
			d.Zones = each(head(&d.cuts, "zones", site.Zones, zonesForARow*limit, "list_objects with type zone"), func(zone analysis.ZoneCount) zoneRow {
				return zoneRow{c.zoneOf(zone.Member), zone.Channels}
			})
		}
		return d
	}
	if couldFit {
		// With more arrows than bytes the result is too large anyway.
		whole := draft(max(len(page.rows), len(site.Zones), maxNested), func() string { return chart.Channels(site, c.bound()) })
		if out, err := encode(c, whole); err != nil || len(out) <= c.bound() {
			return out, err
		}
	}
	return fit(c, max(len(page.rows), sitePageSize), func(limit int) *siteDescription {
		return draft(limit, func() string { return chart.Zones(site, couldFit, zonesForARow*limit, arrowsForARow*limit) })
	})
}

// A result that must be cut keeps so many zones, and arrows of its map, for each channel.
const zonesForARow, arrowsForARow = 4, 8

func (c *call) channelFilter(zoneID string) analysis.ChannelFilter {
	filter := analysis.ChannelFilter{ZoneID: zoneID, Status: c.args.text("status")}
	if enabled, isGiven := c.args.given.Get("enabled").Bool(); isGiven {
		filter.Enabled = digest.Known(enabled)
	}
	return filter
}

// couldAllFit reports whether every channel might fit in one result, before any is followed.
func couldAllFit(channels []visibility.Object, room int) bool {
	const leastRowAndBox = 130
	for i := 0; i < len(channels) && room >= 0; i++ {
		at := channels[i].Named().Position()
		room -= leastRowAndBox + len(at.ID) + len(at.ZoneID) + 2*len(at.SortName)
	}
	return room >= 0
}

func showChannel(channel visibility.Object, route *analysis.Route, limit int) channelRow {
	row := channelRow{
		named: show(channel.Named()), ZoneID: channel.Named().ZoneID(), Status: channel.Status(), Enabled: channel.Enabled().Bool(),
		From: []string{route.Source.Words()},
	}
	row.To = each(head(&row.cuts, "to", route.Targets, min(limit, maxNested), "targets of describe_channel"), func(target analysis.Target) string {
		return target.WithCaveat(target.Words())
	})
	return row
}
