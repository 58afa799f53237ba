package analysis

import (
	"cmp"
	"slices"

	"qie-mcp/internal/analysis/digest"
	"qie-mcp/internal/catalog"
	"qie-mcp/internal/visibility"
)

// Peer is what a channel receives from or sends to. Equal ones are the same system.
type Peer struct {
	// Object is a channel or a connection.
	Object visibility.Named
	// Address is an address without an object, or where a connection connects.
	Address digest.Address
	// Kind and Name are for one that has neither: a queue or connection that the caller sees nowhere, or an unknown kind.
	Kind, Name string
	// IsDynamic says that it is chosen at run time, and so only its Kind or protocol is known.
	IsDynamic bool
}

// IsChannel reports whether the peer is another channel.
func (p Peer) IsChannel() bool { return !p.Object.IsZero() && p.Object.Type() == catalog.Channel }

// Target is a way in which a channel sends to a peer.
type Target struct {
	Peer
	// Path is the channel's destination or script that sends, itself or through shared code.
	Path     string
	InScript bool
	Certainty
}

// Route is where a channel's messages come from and go.
type Route struct {
	Reach
	Source Peer
	// EveryTarget has one for each field that sends, and Targets the most certain one to each peer.
	EveryTarget, Targets []Target
	Cache                []CacheLink

	everyFeed []Feed
}

func routeOf(scan *visibility.Scan, channel visibility.Object) Route {
	reach := ReachOf(scan, channel)
	feeds := Feeds(scan, channel, reach)
	targets := targetsOf(channel, reach, feeds)
	return Route{*reach, sourceOf(channel), targets, bestTargets(targets), CacheLinks(scan, reach), feeds}
}

// queue is the Kind of a channel queue.
const queue = "queue"

// sourceOf returns where a channel's messages come from.
func sourceOf(channel visibility.Object) Peer {
	for _, endpoint := range channel.Endpoints() {
		if endpoint.Path == digest.SourcePath {
			return Peer{Object: endpoint.Connection, Address: endpoint.Address}
		}
	}
	source := Peer{Kind: textAt(channel, digest.SourcePath)}
	if source.Kind == queue {
		source.Name = textAt(channel, "/channelQueueId")
	}
	return source
}

func textAt(object visibility.Object, path string) string {
	if field, isShown := object.FieldAt(path); isShown {
		return field.Text()
	}
	return ""
}

// targetsOf returns every way in which a channel sends: by its destinations, then by its scripts, then to other channels.
func targetsOf(channel visibility.Object, reach *Reach, feeds []Feed) []Target {
	targets := destinations(channel)
	add := func(peer Peer, from visibility.Field, how Certainty) {
		path := from.Location().Path
		targets = append(targets, Target{peer, path, !isDestinationField(path), how})
	}
	for _, send := range reach.Sends {
		// Which of a destination's references counts depends on its kind.
		if send.To.Type() != catalog.Channel && !isDestinationField(send.From.Location().Path) {
			add(Peer{Object: send.To.Named(), Address: addressOf(send.To)}, send.From, send.Certainty)
		}
	}
	for _, opening := range reach.Openings {
		if opening.Endpoint.Direction == digest.Connect {
			add(Peer{Address: opening.Endpoint.Address, IsDynamic: opening.Endpoint.IsDynamic}, opening.From, opening.Certainty)
		}
	}
	for _, feed := range feeds {
		targets = append(targets, Target{Peer{Object: feed.To.Named()}, feed.Path, !isDestinationField(feed.Path), feed.Certainty})
	}
	for _, lost := range reach.Lost {
		add(Peer{Kind: kindOf(lost.To.Type), Name: lost.To.Name}, lost.From, lost.Certainty)
	}
	for _, send := range reach.RunTimeSends {
		add(Peer{Kind: kindOf(send.Type), IsDynamic: true}, send.From, send.Certainty)
	}
	return targets
}

// kindOf takes no type for a connection, since a reference does not tell that of a hidden target.
func kindOf(t catalog.Type) string {
	if t == catalog.Channel {
		return queue
	}
	return cmp.Or(string(t), "connection")
}

// isDestinationField reports whether a path is that of a node, or of a field by which a node names where it sends.
func isDestinationField(path string) bool {
	node := digest.NodePath(path)
	return node != "" && slices.Contains([]string{"", "/channelQueueId", "/wsConnection", "/dbConnection", "/dicomConnection"}, path[len(node):])
}

func destinations(channel visibility.Object) (targets []Target) {
	isInactive := inactivePaths(channel)
	for _, endpoint := range channel.Endpoints() {
		if endpoint.Path != digest.SourcePath {
			peer := Peer{Object: endpoint.Connection, Address: endpoint.Address}
			targets = append(targets, Target{Peer: peer, Path: endpoint.Path, Certainty: Certainty{Inactive: isInactive[endpoint.Path]}})
		}
	}
	for _, unknown := range channel.UnknownDestinations() {
		targets = append(targets, Target{Peer: Peer{Kind: unknown.Kind}, Path: unknown.Path, Certainty: Certainty{Inactive: isInactive[unknown.Path]}})
	}
	return targets
}

// bestTargets keeps the most certain way to each peer.
func bestTargets(targets []Target) (best []Target) {
	position := map[Peer]int{}
	for _, target := range targets {
		if i, isKnown := position[target.Peer]; !isKnown {
			position[target.Peer], best = len(best), append(best, target)
		} else if target.rank() < best[i].rank() {
			best[i] = target
		}
	}
	return best
}
