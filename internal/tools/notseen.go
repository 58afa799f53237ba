package tools

import (
	"qie-mcp/internal/visibility"
)

// unseen is a reason why an answer may be partial although the tool finished.
type unseen struct {
	Reason string `json:"reason"`
	// Count is of readable objects in scope.
	Count int `json:"count,omitzero"`
}

// coverage ends the result of every tool that looks across objects.
type coverage struct {
	UnknownHosts []typed  `json:"unknownHosts,omitempty"`
	NotSeen      []unseen `json:"notSeen,omitempty"`
	cuts
	Complete   bool   `json:"complete"`
	NextCursor string `json:"nextCursor,omitzero"`
}

// blindSpots are those that bear on one question.
type blindSpots struct {
	visibility.BlindSpots
	// hosts are the connections that EncryptedHosts counts, on the first page.
	hosts []visibility.Object
}

// aboutHosts keeps what bears on a question that could be about a host, and drops it from any other.
func (b *blindSpots) aboutHosts(could bool, scan *visibility.Scan, scope visibility.Scope, isFirstPage bool) {
	if !could {
		b.EncryptedHosts, b.RunTimeTargets = 0, 0
	} else if isFirstPage && b.EncryptedHosts > 0 {
		b.hosts = scan.WithEncryptedHost(scope)
	}
}

func (b *blindSpots) coverage(scan *visibility.Scan, limit int, nextCursor string) coverage {
	c := coverage{NotSeen: notSeen(b.BlindSpots, !scan.ReadsEverything()), Complete: scan.Complete(), NextCursor: nextCursor}
	c.UnknownHosts = each(head(&c.cuts, "unknownHosts", b.hosts, min(limit, maxNested), "list_endpoints shows them with no host"), showTyped)
	return c
}

func notSeen(b visibility.BlindSpots, mayHideObjects bool) (reasons []unseen) {
	for _, reason := range [...]unseen{
		{"maskedText", b.MaskedText}, {"unclassifiedField", b.Unclassified}, {"withheldScript", b.WithheldScripts},
		{"withheldField", b.WithheldFields}, {"withheldListing", b.WithheldListing}, {"withheldHistory", b.WithheldHistory},
		{"encryptedHost", b.EncryptedHosts}, {"runTimeTarget", b.RunTimeTargets}, {"unreadableObject", b.Unreadable},
	} {
		if reason.Count > 0 {
			reasons = append(reasons, reason)
		}
	}
	if mayHideObjects {
		reasons = append(reasons, unseen{Reason: "otherZones"})
	}
	return reasons
}
