package visibility

import (
	"fmt"
	"slices"
	"sync"

	"github.com/maypok86/otter/v2"

	"qie-mcp/internal/analysis/compare"
	"qie-mcp/internal/store"
)

// comparedCacheBytes holds the results of about 4,000 ordinary pairs. Comparing one afresh takes about 4 ms.
const comparedCacheBytes = 6 << 20

// comparedCache is all of history that is in memory. It is made when first needed.
type comparedCache struct {
	once  sync.Once
	cache *otter.Cache[comparedKey, *compared]
}

func (c *comparedCache) get() *otter.Cache[comparedKey, *compared] {
	c.once.Do(func() {
		c.cache = otter.Must(&otter.Options[comparedKey, *compared]{
			MaximumWeight: comparedCacheBytes,
			Weigher:       func(_ comparedKey, found *compared) uint32 { return uint32(min(found.size(), 2*comparedCacheBytes)) },
		})
	})
	return c.cache
}

// comparedKey is all that a result depends on, but for the references that were followed. Neither a
// past state nor a row ever changes, so a result is never stale.
type comparedKey struct {
	pastVersions                            [2][16]byte
	rows                                    [2]*store.Row
	isOneObject, sameIDsMatch, showsScripts bool
	omitted                                 string
}

func newComparedKey(pair *versionPair, c *compare.Comparison) comparedKey {
	key := comparedKey{isOneObject: c.IsOneObject, sameIDsMatch: c.SameIDsMatch, showsScripts: c.Before.ShowsScripts && c.After.ShowsScripts}
	for i, side := range []*version{pair.before, pair.after} {
		if key.pastVersions[i] = side.Version; side.entry != nil {
			key.rows[i] = side.entry.Row()
		}
	}
	fields, scripts := slices.Concat(c.Before.Omit, c.After.Omit), slices.Concat(c.Before.OmitScripts, c.After.OmitScripts)
	if len(fields)+len(scripts) > 0 {
		slices.Sort(fields)
		slices.Sort(scripts)
		key.omitted = fmt.Sprintf("%q%q", slices.Compact(fields), slices.Compact(scripts))
	}
	return key
}

// compared is a result, with the references that it followed and how each read.
type compared struct {
	compare.Result
	followed []followedReference
}

type followedReference struct {
	// side is 0 for the earlier, and 1 for the later.
	side int
	store.RecordKey
	target
}

func (c *compared) size() int {
	const entryBytes, differenceBytes, referenceBytes = 400, 400, 150
	// A tree of values takes several times the room of its JSON.
	const treePerByte = 6
	size := entryBytes + referenceBytes*len(c.followed)
	for _, d := range c.Differences {
		size += differenceBytes + len(d.Path) + len(d.Diff) + treePerByte*len(d.After.Append(d.Before.Append(nil)))
	}
	return size
}
