package tools

import (
	"cmp"
	"slices"
	"sync"

	"qie-mcp/internal/analysis"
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

// siteSurvey is what one call has found out about the channels that it asks for.
type siteSurvey struct {
	scan     *visibility.Scan
	isWanted func(visibility.Object) bool
	channels []visibility.Object
	zones    []zoneCount
	routes   map[visibility.Named]*route
	// links are found when a chart of zones first needs them.
	links func() []analysis.ZoneLink
}

type zoneCount struct {
	// member is the zone itself or, where the caller may not list that, one of its channels.
	member   visibility.Named
	channels int
}

// route is where a channel's messages come from and go.
type route struct {
	source  analysis.Peer
	targets []analysis.Target
	cache   []analysis.CacheLink
}

func runDescribeSite(c *call) ([]byte, error) {
	scope, err := c.scope(catalog.Channel)
	if err != nil {
		return nil, err
	}
	page, scan, err := newScanPage[visibility.Object](c, c.view.Settings().MaxPageSize)
	if err != nil {
		return nil, err
	}
	s := &siteSurvey{scan: scan, isWanted: c.channelFilter(scope.ZoneID), routes: map[visibility.Named]*route{}}
	s.links = sync.OnceValue(func() []analysis.ZoneLink { return analysis.ZoneLinks(scan, s.isWanted) })
	s.collect(page.from(scope), page.after == nil)
	couldFit := page.after == nil && s.couldFit(c.bound())
	if !couldFit {
		page.size = min(page.size, sitePageSize)
	}
	for _, channel := range s.channels {
		if !page.offer(0, channel.Named(), channel) {
			break
		}
	}

	scope.Types = catalog.InZoneTypes
	blind := blindSpots{BlindSpots: scan.BlindSpots(scope)}
	blind.WithheldScripts = withSharedCode(scan, scope.ZoneID).WithheldScripts
	blind.aboutHosts(true, scan, scope, page.after == nil)
	draft := func(limit int, chart func() string) *siteDescription {
		channels, next := page.first(limit)
		d := &siteDescription{Channels: each(channels, func(channel visibility.Object) channelRow { return s.channelRow(channel, limit) })}
		if page.after == nil {
			d.Mermaid = chart()
		}
		if d.coverage = blind.coverage(scan, limit, next); page.after == nil {
			d.Zones = each(head(&d.cuts, "zones", s.zones, zonesForARow*limit, "list_objects with type zone"), func(zone zoneCount) zoneRow {
				return zoneRow{c.zoneOf(zone.member), zone.channels}
			})
		}
		return d
	}
	if couldFit {
		whole := draft(max(len(page.rows), len(s.zones), maxNested), func() string { return c.channelMap(s) })
		if out, err := encode(c, whole); err != nil || len(out) <= c.bound() {
			return out, err
		}
	}
	return fit(c, max(len(page.rows), sitePageSize), func(limit int) *siteDescription {
		return draft(limit, func() string { return c.zoneMap(s, couldFit, limit) })
	})
}

// zonesForARow is how many zones a result keeps for each channel, when it must cut both.
const zonesForARow = 4

func (c *call) channelFilter(zoneID string) func(visibility.Object) bool {
	status := c.args.text("status")
	enabled, filtersEnabled := c.args.given.Get("enabled").Bool()
	return func(channel visibility.Object) bool {
		return (zoneID == "" || channel.Named().ZoneID() == zoneID) && (status == "" || channel.Status() == status) &&
			(!filtersEnabled || channel.Enabled() == digest.Known(enabled))
	}
}

// collect finds the wanted channels and, for the first page, counts them by zone.
func (s *siteSurvey) collect(scope visibility.Scope, countsZones bool) {
	for channel := range s.scan.Objects(scope) {
		if !s.isWanted(channel) {
			continue
		}
		if s.channels = append(s.channels, channel); len(s.zones) == 0 || s.zones[len(s.zones)-1].member.ZoneID() != channel.Named().ZoneID() {
			s.zones = append(s.zones, zoneCount{member: channel.Named()})
		}
		if s.zones[len(s.zones)-1].channels++; !countsZones && len(s.channels) > sitePageSize+1 {
			return
		}
	}
	byID := func(zone zoneCount, id string) int { return cmp.Compare(zone.member.ZoneID(), id) }
	for zone := range s.scan.List(visibility.Scope{Types: []catalog.Type{catalog.Zone}, ZoneID: scope.ZoneID}) {
		if i, isCounted := slices.BinarySearchFunc(s.zones, zone.ZoneID(), byID); !isCounted {
			s.zones = slices.Insert(s.zones, i, zoneCount{member: zone})
		}
	}
}

// couldFit reports whether every channel might fit in one result, before any is followed.
func (s *siteSurvey) couldFit(room int) bool {
	const leastRowAndBox = 130
	for i := 0; i < len(s.channels) && room >= 0; i++ {
		at := s.channels[i].Named().Position()
		room -= leastRowAndBox + len(at.ID) + len(at.ZoneID) + 2*len(at.SortName)
	}
	return room >= 0
}

func (s *siteSurvey) routeOf(channel visibility.Object) *route {
	if s.routes[channel.Named()] == nil {
		reach := analysis.ReachOf(s.scan, channel)
		targets := analysis.Targets(channel, reach, analysis.Feeds(s.scan, channel, reach))
		s.routes[channel.Named()] = &route{analysis.SourceOf(channel), analysis.BestTargets(targets), analysis.CacheLinks(s.scan, reach)}
	}
	return s.routes[channel.Named()]
}

func (s *siteSurvey) channelRow(channel visibility.Object, limit int) channelRow {
	route := s.routeOf(channel)
	row := channelRow{
		named: show(channel.Named()), ZoneID: channel.Named().ZoneID(), Status: channel.Status(), Enabled: channel.Enabled().Bool(),
		From: []string{peerWords(route.source)},
	}
	row.To = each(head(&row.cuts, "to", route.targets, min(limit, maxNested), "targets of describe_channel"), func(target analysis.Target) string {
		if doubt := doubtWord(target.Certainty); doubt != "" {
			return peerWords(target.Peer) + " (" + doubt + ")"
		}
		return peerWords(target.Peer)
	})
	return row
}

func doubtWord(how analysis.Certainty) string {
	switch {
	case how.Inactive:
		return "inactive"
	case how.Possible:
		return "possibly"
	}
	return ""
}
