package analysis

import (
	"cmp"
	"slices"

	"qie-mcp/internal/analysis/digest"
	"qie-mcp/internal/catalog"
	"qie-mcp/internal/visibility"
)

// Feed is a way in which messages go from one channel to another. One by a port is only ever
// possible, since nothing says which host QIE itself is. So is one that cannot run.
type Feed struct {
	From, To visibility.Object
	// Path is the field or script of From that sends.
	Path string
	// Address is the zero value for a send to a queue.
	Address digest.Address
	Certainty
}

func newFeed(from, to visibility.Object, path string, address digest.Address, way Certainty) Feed {
	way.Possible = way.Possible || way.Inactive || address != digest.Address{}
	return Feed{from, to, path, address, way}
}

func compareFeeds(a, b Feed) int {
	return cmp.Or(a.From.Compare(b.From), a.To.Compare(b.To), cmp.Compare(a.rank(), b.rank()),
		cmp.Compare(a.Address.Port, b.Address.Port), cmp.Compare(a.Path, b.Path), cmp.Compare(a.Address.Host, b.Address.Host))
}

// channelsBeside is the scope of the channels in an object's environment.
func channelsBeside(object visibility.Object) visibility.Scope {
	return visibility.Scope{Types: []catalog.Type{catalog.Channel}, Beside: object}
}

func inactivePaths(channel visibility.Object) map[string]bool {
	paths := map[string]bool{}
	for _, node := range channel.InactiveNodes() {
		paths[node.Path] = true
	}
	return paths
}

// ownSends returns the addresses that a channel connects to by its own fields, and how certainly.
func ownSends(channel visibility.Object) (sends []Feed) {
	unreachable := inactivePaths(channel)
	for _, endpoint := range channel.OwnEndpoints() {
		if opensPort(endpoint.Address) {
			sends = append(sends, Feed{Path: endpoint.Path, Address: endpoint.Address, Certainty: Certainty{Inactive: unreachable[endpoint.Path]}})
		}
	}
	return sends
}

func opensPort(a digest.Address) bool { return a.Direction == digest.Connect && a.Port != 0 }

func listensOnPort(a digest.Address) bool { return a.Direction == digest.Listen && a.Port != 0 }

// addressOf returns where a connection connects.
func addressOf(connection visibility.Object) digest.Address {
	if endpoints := connection.OwnEndpoints(); len(endpoints) > 0 {
		return endpoints[0].Address
	}
	return digest.Address{}
}

// accepts reports whether a channel listens where another sends.
func accepts(channel visibility.Object, sender digest.Address) bool {
	for _, listener := range channel.OwnAddresses() {
		if listensOnPort(listener) && listener.Port == sender.Port && listener.Protocol == sender.Protocol &&
			(listener.AETitle == "" || sender.AETitle == "" || listener.AETitle == sender.AETitle) {
			return true
		}
	}
	return false
}

// Feeds returns the feeds out of a channel, in order of the channels that they go to, the most certain first.
func Feeds(scan *visibility.Scan, channel visibility.Object, reach *Reach) (feeds []Feed) {
	toPorts := ownSends(channel)
	for _, send := range reach.Sends {
		if path := send.From.Location().Path; send.To.Type() == catalog.Channel {
			feeds = append(feeds, newFeed(channel, send.To, path, digest.Address{}, send.Certainty))
		} else {
			toPorts = append(toPorts, Feed{Path: path, Address: addressOf(send.To), Certainty: send.Certainty})
		}
	}
	for _, opening := range reach.Openings {
		if opensPort(opening.Endpoint.Address) {
			toPorts = append(toPorts, Feed{Path: opening.From.Location().Path, Address: opening.Endpoint.Address, Certainty: opening.Certainty})
		}
	}
	listeners, isSent := map[int][]visibility.Object{}, map[digest.Address]bool{}
	for _, send := range toPorts {
		port := send.Address.Port
		if _, isKnown := listeners[port]; !isKnown {
			listeners[port] = scan.WithPort(channelsBeside(channel), digest.Listen, port)
		}
		// Past the budget, a further send to the same address adds nothing but an arrow.
		if isSent[send.Address] && len(feeds) > repeatBudget || scan.OutOfTime() {
			continue
		}
		isSent[send.Address] = true
		for _, listener := range listeners[port] {
			if !listener.Is(channel) && accepts(listener, send.Address) {
				feeds = append(feeds, newFeed(channel, listener, send.Path, send.Address, send.Certainty))
			}
		}
	}
	slices.SortFunc(feeds, compareFeeds)
	return feeds
}

// BestFeeds keeps the most certain feed between each two channels.
func BestFeeds(feeds []Feed) []Feed {
	return slices.CompactFunc(slices.SortedFunc(slices.Values(feeds), compareFeeds), func(a, b Feed) bool { return a.From.Is(b.From) && a.To.Is(b.To) })
}

// FedBy returns the most certain feed into a channel from each sender, in order.
func FedBy(scan *visibility.Scan, channel visibility.Object) (feeds []Feed) {
	for _, send := range sendersTo(scan, []visibility.Object{channel}) {
		feeds = append(feeds, newFeed(send.From.Owner, channel, send.From.Location().Path, digest.Address{}, send.Certainty))
	}
	return BestFeeds(append(feeds, fedByPort(scan, channel)...))
}

// fedByPort returns the feeds from the channels that connect to where a channel listens.
func fedByPort(scan *visibility.Scan, channel visibility.Object) (feeds []Feed) {
	connections := map[catalog.Type][]visibility.Object{}
	for _, listener := range channel.OwnAddresses() {
		if !listensOnPort(listener) {
			continue
		}
		for _, sender := range scan.WithPort(visibility.Scope{Types: catalog.Types, Beside: channel}, digest.Connect, listener.Port) {
			if !slices.Contains(catalog.ConnectionTypes, sender.Type()) {
				feeds = append(feeds, portFeeds(scan, sender, channel)...)
			} else if accepts(channel, addressOf(sender)) {
				connections[sender.Type()] = append(connections[sender.Type()], sender)
			}
		}
	}
	for _, ofOneType := range connections {
		for _, send := range sendersTo(scan, ofOneType) {
			feeds = append(feeds, newFeed(send.From.Owner, channel, send.From.Location().Path, addressOf(send.To), send.Certainty))
		}
	}
	return slices.DeleteFunc(feeds, func(feed Feed) bool { return feed.From.Is(channel) })
}

// portFeeds returns the feeds into a channel from the addresses in another, or in shared code.
func portFeeds(scan *visibility.Scan, sender, channel visibility.Object) (feeds []Feed) {
	for _, send := range ownSends(sender) {
		if accepts(channel, send.Address) {
			feeds = append(feeds, newFeed(sender, channel, send.Path, send.Address, send.Certainty))
		}
	}
	for _, endpoint := range sender.ScriptEndpoints() {
		if opensPort(endpoint.Address) && accepts(channel, endpoint.Address) {
			for _, run := range runners(scan, endpoint.Script) {
				feeds = append(feeds, newFeed(run.From.Owner, channel, run.From.Location().Path, endpoint.Address, run.Certainty))
			}
		}
	}
	return feeds
}
