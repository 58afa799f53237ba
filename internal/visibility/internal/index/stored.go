package index

import (
	"context"
	"io"
	"maps"
	"os"
	"runtime"
	"slices"
	"sync"

	"github.com/cespare/xxhash/v2"
	"golang.org/x/sync/errgroup"

	"qie-mcp/internal/analysis/digest"
	"qie-mcp/internal/store"
)

// maxStoredBody keeps an import within its memory: reading a script can take 200 times its size.
// A larger object is digested by each server.
const maxStoredBody = 256 << 10

// program stands for this very executable. Any other might mask otherwise, so none uses its digests.
// It is empty if the file cannot be read.
var program = sync.OnceValue(func() string {
	path, _ := os.Executable()
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	hash := xxhash.New()
	if _, err := io.Copy(hash, file); err != nil {
		return ""
	}
	return string(hash.Sum(nil))
})

// tagged returns those of some entries whose digests may be stored, each by a tag for all that its digest follows from.
func (s *State) tagged(entries []*Entry) map[string]*Entry {
	byTag := make(map[string]*Entry, len(entries))
	for _, entry := range entries {
		if s.snapshot.HasDigest(entry.row) && program() != "" {
			byTag[s.Key.Tag(append(entry.row.Identity(), "digest", program(), s.index.Catalog.SiteFile)...)] = entry
		}
	}
	return byTag
}

// loadStored gives entries the digests that Store left for them, if it did.
func (s *State) loadStored(ctx context.Context, entries []*Entry) error {
	database, isDatabase := s.index.Store.(*store.Store)
	byTag := s.tagged(entries)
	if !isDatabase || len(byTag) == 0 {
		return nil
	}
	return database.EachDigest(ctx, slices.Collect(maps.Keys(byTag)), func(tag string, signed []byte) {
		entry := byTag[tag]
		if packed := s.Key.Verify([]string{tag}, signed); len(packed) > 0 && entry.Digest() == nil {
			if d, err := digest.Unpack(s.index.Catalog, entry.Type, packed); err == nil {
				entry.digest.CompareAndSwap(nil, d)
			}
		}
	})
}

// Store leaves in the database the digest of each current object, and no other.
func Store(ctx context.Context, database *store.Store, config Config) error {
	config.Store = database
	x, err := Open(ctx, config)
	if err != nil {
		return err
	}
	defer x.Close()
	s := x.latest.Load()
	stored, err := database.DigestTags(ctx)
	if err != nil {
		return err
	}
	outdated := map[string]bool{}
	for _, tag := range stored {
		outdated[tag] = true
	}
	writers, writing := errgroup.WithContext(ctx)
	writers.SetLimit(runtime.GOMAXPROCS(0) + 1) // One is mostly waiting for PostgreSQL.
	for _, table := range s.tables {
		byTag := s.tagged(table.all)
		var missing []string
		for tag := range byTag {
			if !outdated[tag] {
				missing = append(missing, tag)
			}
			delete(outdated, tag)
		}
		for batch := range slices.Chunk(missing, loadBatch) {
			writers.Go(func() error { return s.store(writing, database, batch, byTag) })
		}
	}
	if err := writers.Wait(); err != nil {
		return err
	}
	return database.DeleteDigests(ctx, slices.Collect(maps.Keys(outdated)))
}

// store leaves an empty digest for an object that a server must read itself, so that it is not tried again.
func (s *State) store(ctx context.Context, database *store.Store, tags []string, byTag map[string]*Entry) error {
	rows := make([]*store.Row, len(tags))
	for i, tag := range tags {
		rows[i] = byTag[tag].row
	}
	bodies, err := database.Bodies(ctx, s.snapshot, rows)
	if err != nil {
		return err
	}
	digests := store.Digests{}
	for i, tag := range tags {
		digests[tag] = []byte{}
		if body := bodies[rows[i]]; body != nil && len(body) <= maxStoredBody {
			if d := s.digest(rows[i], body); !d.IsStub {
				digests[tag] = s.Key.Sign([]string{tag}, d.Pack())
			}
		}
	}
	return database.PutDigests(ctx, digests)
}
