package analysis

import (
	"slices"

	"qie-mcp/internal/catalog"
	"qie-mcp/internal/visibility"
)

var unsharedTypes = slices.DeleteFunc(slices.Clone(catalog.InZoneTypes), func(t catalog.Type) bool { return slices.Contains(catalog.SharedCodeTypes, t) })

// BlindSpotsWithSharedCode counts those of a zone, or of all, and of the shared code that its channels may run from any other.
func BlindSpotsWithSharedCode(scan *visibility.Scan, zoneID string) visibility.BlindSpots {
	blind := scan.BlindSpots(visibility.Scope{Types: catalog.SharedCodeTypes})
	blind.Add(scan.BlindSpots(visibility.Scope{Types: unsharedTypes, ZoneID: zoneID}))
	return blind
}

// channelBlindSpots takes what the policy withholds from the whole site, any of which could feed the
// channel, and the rest from the code that the channel runs.
func channelBlindSpots(scan *visibility.Scan, reach *Reach) (blind visibility.BlindSpots, unknownHosts []visibility.Object) {
	channel := reach.Code[0]
	blind = scan.BlindSpots(visibility.Scope{Types: catalog.InZoneTypes, Beside: channel})
	blind.Unclassified = 0
	choosers := map[visibility.Named]bool{}
	for _, code := range reach.Code {
		own := code.BlindSpots()
		if blind.Unclassified += own.Unclassified; own.RunTimeTargets > 0 {
			choosers[code.Named()] = true
		}
	}
	if textAt(channel, "/channelQueueId") != "" {
		for _, sender := range scan.RunTimeSenders(channel) {
			choosers[sender.Owner.Named()] = true
		}
	}
	for _, use := range reach.Uses {
		if use.Target.HasEncryptedHost() {
			unknownHosts = append(unknownHosts, use.Target)
		}
	}
	blind.EncryptedHosts, blind.RunTimeTargets = len(unknownHosts), len(choosers)
	return blind, unknownHosts
}

// UnknownKinds lists the kinds of source and destination in a scope whose endpoints the catalog cannot tell.
func UnknownKinds(scan *visibility.Scan, scope visibility.Scope) (kinds []string) {
	for _, channel := range scan.WithUnknownKinds(scope) {
		kinds = append(kinds, channel.UnknownKinds()...)
	}
	slices.Sort(kinds)
	return slices.Compact(kinds)
}
