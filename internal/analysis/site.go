package analysis

import (
	"cmp"
	"maps"
	"slices"
	"sync"

	"qie-mcp/internal/analysis/digest"
	"qie-mcp/internal/catalog"
	"qie-mcp/internal/visibility"
)

// ChannelFilter picks channels. Each field that is not zero narrows it.
type ChannelFilter struct {
	ZoneID, Status string
	Enabled        digest.Maybe
}

func (f ChannelFilter) matches(channel visibility.Object) bool {
	return (f.ZoneID == "" || channel.Named().ZoneID() == f.ZoneID) && (f.Status == "" || channel.Status() == f.Status) &&
		(f.Enabled == digest.Unknown || channel.Enabled() == f.Enabled)
}

// Site is the wanted channels of a site, whose routes and links are found when first needed.
type Site struct {
	Channels  []visibility.Object
	Zones     []ZoneCount
	ZoneLinks func() []ZoneLink

	scan   *visibility.Scan
	filter ChannelFilter
	routes map[visibility.Named]*Route
}

// ZoneCount is a zone, with the number of its wanted channels.
type ZoneCount struct {
	// Member is the zone itself or, where the caller may not list that, one of its channels.
	Member   visibility.Named
	Channels int
}

// SiteOf finds up to limit channels from a position on, which may be nil. Zones counts only those.
func SiteOf(scan *visibility.Scan, filter ChannelFilter, from *visibility.Position, limit int) *Site {
	s := &Site{scan: scan, filter: filter, routes: map[visibility.Named]*Route{}}
	s.ZoneLinks = sync.OnceValue(s.findZoneLinks)
	for channel := range scan.Objects(visibility.Scope{Types: []catalog.Type{catalog.Channel}, ZoneID: filter.ZoneID, From: from}) {
		if !filter.matches(channel) {
			continue
		}
		if len(s.Zones) == 0 || s.Zones[len(s.Zones)-1].Member.ZoneID() != channel.Named().ZoneID() {
			s.Zones = append(s.Zones, ZoneCount{Member: channel.Named()})
		}
		s.Zones[len(s.Zones)-1].Channels++
		if s.Channels = append(s.Channels, channel); len(s.Channels) == limit {
			return s
		}
	}
	byID := func(zone ZoneCount, id string) int { return cmp.Compare(zone.Member.ZoneID(), id) }
	for zone := range scan.List(visibility.Scope{Types: []catalog.Type{catalog.Zone}, ZoneID: filter.ZoneID}) {
		if i, isCounted := slices.BinarySearchFunc(s.Zones, zone.ZoneID(), byID); !isCounted {
			s.Zones = slices.Insert(s.Zones, i, ZoneCount{Member: zone})
		}
	}
	return s
}

// IsNarrowed reports whether only some channels are wanted.
func (s *Site) IsNarrowed() bool { return s.filter != ChannelFilter{} }

// RouteOf returns a channel's route.
func (s *Site) RouteOf(channel visibility.Object) *Route {
	if s.routes[channel.Named()] == nil {
		s.routes[channel.Named()] = new(routeOf(s.scan, channel))
	}
	return s.routes[channel.Named()]
}

// FedByOthers returns the feeds into a channel from those that are not wanted.
func (s *Site) FedByOthers(channel visibility.Object) []Feed {
	return slices.DeleteFunc(FedBy(s.scan, channel), func(feed Feed) bool { return s.filter.matches(feed.From) })
}

// ZoneLink says that channels of one zone feed channels of another.
type ZoneLink struct {
	// From and To are two such channels.
	From, To visibility.Named
	Certainty
}

// findZoneLinks finds the feeds between zones that touch a wanted channel. It starts from the few fields
// that send to a queue or to a listener's port, since following every channel would take a second at 5,000.
func (s *Site) findZoneLinks() []ZoneLink {
	links := map[[2]string]ZoneLink{}
	add := func(from, to visibility.Object, how Certainty) {
		zones := [2]string{from.Named().ZoneID(), to.Named().ZoneID()}
		if known, isKnown := links[zones]; zones[0] != zones[1] && (!isKnown || how.rank() < known.rank()) && (s.filter.matches(from) || s.filter.matches(to)) {
			links[zones] = ZoneLink{from.Named(), to.Named(), how}
		}
	}
	for field, to := range s.scan.QueueSends() {
		for _, run := range runners(s.scan, field) {
			add(run.From.Owner, to, run.Certainty)
		}
	}
	for channel := range s.scan.Objects(visibility.Scope{Types: []catalog.Type{catalog.Channel}}) {
		for _, feed := range fedByPort(s.scan, channel) {
			add(feed.From, channel, feed.Certainty)
		}
	}
	return slices.SortedFunc(maps.Values(links), func(a, b ZoneLink) int {
		return cmp.Or(cmp.Compare(a.From.ZoneID(), b.From.ZoneID()), cmp.Compare(a.To.ZoneID(), b.To.ZoneID()))
	})
}
