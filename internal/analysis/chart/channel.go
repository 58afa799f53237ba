// Package chart draws a channel or a site as a Mermaid flowchart.
package chart

import (
	"cmp"
	"strconv"
	"strings"

	"qie-mcp/internal/analysis"
	"qie-mcp/internal/analysis/digest"
	"qie-mcp/internal/analysis/mermaid"
	"qie-mcp/internal/catalog"
	"qie-mcp/internal/visibility"
)

// channelChart draws a channel, with what feeds it and what it sends to.
type channelChart struct {
	mermaid.Flowchart
	source     mermaid.ID
	boxOfIndex map[int]mermaid.ID
	boxOfPath  map[string]mermaid.ID
}

// Channel draws a channel whose lists may be cut to one page. With hasMore, a box says that they are.
func Channel(shown *analysis.Channel, hasMore bool) string {
	chart := channelChart{boxOfIndex: map[int]mermaid.ID{}, boxOfPath: map[string]mermaid.ID{}}
	chart.source = chart.Box("source", mermaid.Rounded, "Source "+terminalWords(shown.Flow.Source))
	// A script outside the nodes is drawn as the source's.
	chart.boxOfPath[""] = chart.source
	for _, feed := range shown.FedBy {
		chart.Arrow(chart.peerBox(analysis.Peer{Object: feed.From.Named()}), chart.source, mermaid.Dotted, verb("feeds", feed.Certainty))
	}
	chart.drawNodes(shown.Flow.Nodes)

	isShown := map[analysis.Peer]bool{}
	for _, target := range shown.Targets {
		isShown[target.Peer] = true
	}
	for _, target := range shown.EveryTarget {
		// A destination's own box has its address.
		isInBox := !target.InScript && target.Object.IsZero()
		if from := chart.boxOfPath[digest.NodePath(target.Path)]; from != 0 && isShown[target.Peer] && !isInBox {
			chart.Arrow(from, chart.peerBox(target.Peer), mermaid.Dotted, verb(sendsOrFeeds(target.Peer), target.Certainty))
		}
	}
	for i, link := range shown.Cache {
		// One arrow for each channel will do, whatever the keys.
		if link.Other.Type() != catalog.Channel || i > 0 && link.Other.Is(shown.Cache[i-1].Other) {
			continue
		}
		from, to := chart.peerBox(analysis.Peer{Object: link.Other.Named()}), chart.source
		if link.Writes {
			from, to = to, from
		}
		chart.Arrow(from, to, mermaid.Dotted, verb(sharesCache, link.Certainty))
	}
	if hasMore {
		chart.Box("more", mermaid.Plain, "More is on the next pages, and not drawn")
	}
	return chart.String()
}

const sharesCache = "shares cache"

func sendsOrFeeds(peer analysis.Peer) string {
	if peer.IsChannel() {
		return "feeds"
	}
	return "sends"
}

func (c *channelChart) peerBox(peer analysis.Peer) mermaid.ID {
	if peer.Object.IsZero() {
		label := peer.Words()
		return c.Box("peer "+label, peerShape(peer), label)
	}
	key, name := keyOf(peer.Object), analysis.NameOf(peer.Object)
	if peer.IsChannel() {
		return c.Box(key, mermaid.Framed, "Channel "+name)
	}
	return c.Box(key, mermaid.Cylinder, "Connection "+name)
}

func keyOf(object visibility.Named) string { return string(object.Type()) + " " + object.Show().ID }

// peerShape gives what is chosen at run time the shape of a choice.
func peerShape(peer analysis.Peer) mermaid.Shape {
	if peer.IsDynamic {
		return mermaid.Hexagon
	}
	return mermaid.Cylinder
}

func (c *channelChart) drawNodes(nodes []analysis.Node) {
	for _, node := range nodes {
		shape := map[string]mermaid.Shape{"condition": mermaid.Hexagon, "destination": mermaid.Rounded}[node.Type]
		box := c.Box(node.Path, cmp.Or(shape, mermaid.Plain), nodeWords(node))
		c.boxOfIndex[node.Index], c.boxOfPath[node.Path] = box, box
	}
	for _, node := range nodes {
		box, passLabel := c.boxOfPath[node.Path], ""
		if node.IsInput {
			c.Arrow(c.source, box, mermaid.Solid, "")
		}
		if node.Type == "condition" {
			passLabel = "pass"
		}
		for _, index := range node.Pass {
			c.Arrow(box, c.boxOfIndex[index], mermaid.Solid, passLabel)
		}
		for _, index := range node.Fail {
			c.Arrow(box, c.boxOfIndex[index], mermaid.Solid, "fail")
		}
	}
}

func verb(verb string, how analysis.Certainty) string {
	switch {
	case how.Inactive:
		return "inactive, never " + verb
	case how.Possible:
		return "possibly " + verb
	}
	return verb
}

func nodeWords(node analysis.Node) string {
	const stepsInABox = 5
	what := node.Title
	switch {
	case node.Destination != nil:
		what = terminalWords(*node.Destination)
	case what == "":
		what = cmp.Or(strings.Join(node.Steps[:min(len(node.Steps), stepsInABox)], ", "), node.Type)
	}
	// A title may not say so, and a long label is cut.
	if node.HasInverted && !strings.HasPrefix(what, "not (") {
		what = "has a not - " + what
	}
	return "Node " + strconv.Itoa(node.Index) + " - " + what
}

func terminalWords(t analysis.Terminal) string {
	words := []string{strings.ReplaceAll(t.Kind, "_", " "), t.QueueID, t.FilePath, t.Endpoint.Host, t.Endpoint.AETitle}
	if t.Endpoint.Port != 0 {
		words = append(words, "port", strconv.Itoa(t.Endpoint.Port))
	}
	return strings.Join(strings.Fields(strings.Join(words, " ")), " ")
}
