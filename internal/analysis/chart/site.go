package chart

import (
	"cmp"
	"fmt"
	"strings"

	"qie-mcp/internal/analysis"
	"qie-mcp/internal/analysis/digest"
	"qie-mcp/internal/analysis/mermaid"
	"qie-mcp/internal/catalog"
	"qie-mcp/internal/store"
	"qie-mcp/internal/visibility"
)

// siteChart draws channels, or their zones, with the systems around them.
type siteChart struct {
	mermaid.Flowchart
	// boxOf returns the box that stands for a channel.
	boxOf func(visibility.Named) mermaid.ID
	// room is how many more arrows may be drawn.
	room  int
	isCut bool
}

func zoneWords(member visibility.Named) string {
	return store.Qualify(member.Environment(), cmp.Or(analysis.NameOf(member.Zone()), member.ZoneID()))
}

// Channels draws every wanted channel, and those that they feed or are fed by.
func Channels(site *analysis.Site, maxArrows int) string {
	chart := &siteChart{Flowchart: mermaid.Flowchart{Sideways: true}, room: maxArrows}
	chart.boxOf = func(channel visibility.Named) mermaid.ID {
		key := keyOf(channel)
		return chart.BoxIn(chart.Group(channel.ZoneID(), zoneWords(channel)), key, mermaid.Plain, analysis.NameOf(channel))
	}
	for _, channel := range site.Channels {
		chart.boxOf(channel.Named())
	}
	chart.drawRoutes(site, site.IsNarrowed())
	if site.IsNarrowed() {
		for _, channel := range site.Channels {
			for _, feed := range site.FedByOthers(channel) {
				chart.link(chart.boxOf(feed.From.Named()), chart.boxOf(channel.Named()), feed.Certainty)
			}
		}
	}
	return chart.String()
}

// Zones draws zones in place of channels. withSystems adds the outside systems, for which every channel is followed.
func Zones(site *analysis.Site, withSystems bool, maxZones, maxArrows int) string {
	chart := &siteChart{Flowchart: mermaid.Flowchart{Sideways: true}, room: maxArrows, isCut: len(site.Zones) > maxZones}
	chart.boxOf = func(member visibility.Named) mermaid.ID {
		return chart.Box("zone "+member.ZoneID(), mermaid.Framed, "Zone "+zoneWords(member))
	}
	for _, zone := range site.Zones[:min(len(site.Zones), maxZones)] {
		chart.Box("zone "+zone.Member.ZoneID(), mermaid.Framed, fmt.Sprintf("Zone %s, channels: %d", zoneWords(zone.Member), zone.Channels))
	}
	for _, link := range site.ZoneLinks() {
		if chart.hasRoom() {
			chart.link(chart.boxOf(link.From), chart.boxOf(link.To), link.Certainty)
		}
	}
	if withSystems {
		chart.drawRoutes(site, false)
	}
	if chart.isCut || !withSystems {
		chart.Box("more", mermaid.Plain, "There is more than fits in one chart")
	}
	return chart.String()
}

func (c *siteChart) hasRoom() bool {
	c.isCut = c.isCut || len(c.Arrows) >= c.room
	return len(c.Arrows) < c.room
}

func (c *siteChart) link(from, to mermaid.ID, how analysis.Certainty) {
	if from != to && how.Caveat() != "" {
		c.Arrow(from, to, mermaid.Dotted, how.Caveat())
	} else if from != to {
		c.Arrow(from, to, mermaid.Solid, "")
	}
}

// drawRoutes leaves out the ports and folders that channels watch, unless it is to draw every source.
func (c *siteChart) drawRoutes(site *analysis.Site, everySource bool) {
	for _, channel := range site.Channels {
		c.drawTargets(channel.Named(), site.RouteOf(channel))
	}
	for _, channel := range site.Channels {
		// What feeds a queue is drawn from its own end.
		source := site.RouteOf(channel).Source
		if source.Address.Direction == "" || !c.hasRoom() {
			continue
		}
		if key, shape, label := c.systemBox(source, channel.Named()); everySource || source.Address.Direction == digest.Connect || c.Has(key) {
			c.link(c.Box(key, shape, label), c.boxOf(channel.Named()), analysis.Certainty{})
		}
	}
}

func (c *siteChart) drawTargets(channel visibility.Named, route *analysis.Route) {
	for _, target := range route.Targets {
		switch {
		case !c.hasRoom():
		case target.IsChannel():
			c.link(c.boxOf(channel), c.boxOf(target.Object), target.Certainty)
		default:
			c.link(c.boxOf(channel), c.Box(c.systemBox(target.Peer, channel)), target.Certainty)
		}
	}
	for _, link := range route.Cache {
		if !link.Writes || link.Other.Type() != catalog.Channel || !c.hasRoom() {
			continue
		}
		if from, to := c.boxOf(channel), c.boxOf(link.Other.Named()); from != to {
			c.Arrow(from, to, mermaid.Dotted, verb(sharesCache, link.Certainty))
		}
	}
}

// systemBox gives each outside system one key. What has no address of its own is known only beside its channel.
func (c *siteChart) systemBox(peer analysis.Peer, beside visibility.Named) (key string, shape mermaid.Shape, label string) {
	shape, label = peerShape(peer), peer.Words()
	switch a := peer.Address; {
	case !peer.Object.IsZero():
		return keyOf(peer.Object), shape, label
	case peer.IsDynamic || peer.Name == "" && a.Host == "" && a.Port == 0 && a.FilePath == "":
		return fmt.Sprint("beside ", c.boxOf(beside), label), shape, label
	case a.FilePath != "":
		// A folder that one channel fills and another reads is one box.
		if i := strings.LastIndexAny(label, `/\`); i > len("file ") && (i == len(label)-1 || strings.Contains(label[i:], "*")) {
			label = label[:i]
		}
	case a.Direction == digest.Listen:
		shape = mermaid.Rounded
	case a.Host != "":
		return "host " + strings.ToLower(label), shape, label
	}
	return "local " + beside.Environment() + " " + label, shape, label
}
