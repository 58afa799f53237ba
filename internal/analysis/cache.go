package analysis

import (
	"cmp"
	"slices"

	"qie-mcp/internal/catalog"
	"qie-mcp/internal/visibility"
)

// CacheLink joins a channel to another, or to shared code, through a key of the shared cache.
type CacheLink struct {
	Other visibility.Object
	Key   string
	// Writes says that the channel writes the key and Other reads it. Otherwise it is the other way round.
	Writes bool
	// A link by a key that is partly known only at run time is only possible.
	Certainty
}

// CacheLinks returns the links of all the code that a channel runs, in order of the other ends.
func CacheLinks(scan *visibility.Scan, reach *Reach) (links []CacheLink) {
	ways := map[visibility.Named]Certainty{}
	for _, use := range reach.Uses {
		ways[use.Target.Named()] = use.Certainty
	}
	isFollowed := map[CacheLink]bool{}
	for _, code := range reach.Code {
		for _, use := range code.CacheUses() {
			link := CacheLink{Key: use.Key, Writes: use.Writes, Certainty: Certainty{use.IsPartial, use.Field.IsInactive()}}
			if code.Type() != catalog.Channel {
				link.Certainty = link.and(ways[code.Named()])
			}
			if !isFollowed[link] && !scan.OutOfTime() {
				isFollowed[link], links = true, append(links, partnersOf(scan, use, link)...)
			}
		}
	}
	links = slices.DeleteFunc(links, func(link CacheLink) bool { return link.Other.Is(reach.Code[0]) })
	order := func(a, b CacheLink) int {
		return cmp.Or(a.Other.Compare(b.Other), cmp.Compare(a.Key, b.Key), cmp.Compare(a.Access(), b.Access()))
	}
	slices.SortFunc(links, func(a, b CacheLink) int { return cmp.Or(order(a, b), cmp.Compare(a.rank(), b.rank())) })
	return slices.CompactFunc(links, func(a, b CacheLink) bool { return order(a, b) == 0 })
}

func partnersOf(scan *visibility.Scan, use visibility.CacheUse, link CacheLink) (links []CacheLink) {
	for _, field := range scan.CachePartners(use) {
		if field.Owner.Type() != catalog.Channel {
			links = append(links, CacheLink{field.Owner, link.Key, link.Writes, link.Certainty})
		}
		for _, run := range runners(scan, field) {
			links = append(links, CacheLink{run.From.Owner, link.Key, link.Writes, link.and(run.Certainty)})
		}
	}
	return links
}

// Access says what the channel does with the key.
func (l CacheLink) Access() string {
	if l.Writes {
		return "write"
	}
	return "read"
}
