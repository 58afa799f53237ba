package index

import (
	"context"
	"io"
	"log/slog"
	"maps"
	"os"
	"runtime"
	"slices"
	"sync"

	"github.com/cespare/xxhash/v2"
	"golang.org/x/sync/errgroup"

	"qie-mcp/internal/analysis/digest"
	"qie-mcp/internal/catalog"
	"qie-mcp/internal/store"
	"qie-mcp/internal/visibility/seal"
)

// maxStoredBody keeps an import within its memory: reading a script can take 200 times its size.
// A larger object is digested by each server.
const maxStoredBody = 256 << 10

// executable is opened at once, since an upgrade may put another in its place while this one runs.
var executable = func() *os.File {
	path, _ := os.Executable()
	file, _ := os.Open(path) // Reading a nil file fails too.
	return file
}()

// program stands for this very executable. Any other might mask otherwise, so none uses its digests.
// It is empty if the file cannot be read.
var program = sync.OnceValue(func() string {
	defer executable.Close()
	hash := xxhash.New()
	if _, err := io.Copy(hash, executable); err != nil {
		return ""
	}
	return string(hash.Sum(nil))
})

// digestTag stands for all that a row's digest follows from. It is empty if that digest is never stored.
func (s *State) digestTag(row *store.Row) string {
	if !s.snapshot.HasDigest(row) || program() == "" {
		return ""
	}
	return s.Key.Tag(append(row.Identity(), "digest", program(), s.index.Catalog.SiteFile)...)
}

// loadStored gives entries the digests that Store left for them, if it did.
func (s *State) loadStored(ctx context.Context, entries []*Entry) error {
	byTag := make(map[string]*Entry, len(entries))
	for _, entry := range entries {
		if tag := s.digestTag(entry.row); tag != "" {
			byTag[tag] = entry
		}
	}
	database, isDatabase := s.index.Store.(*store.Store)
	if !isDatabase || len(byTag) == 0 {
		return nil
	}
	return database.EachDigest(ctx, slices.Collect(maps.Keys(byTag)), func(tag string, signed []byte) {
		entry := byTag[tag]
		if entry.Digest() != nil {
			return
		}
		if packed := s.Key.Verify([]string{tag}, signed); len(packed) > 0 {
			if d, err := digest.Unpack(s.index.Catalog, entry.Type, packed); err == nil {
				entry.digest.CompareAndSwap(nil, d)
			}
		}
	})
}

// Store leaves in the database the digest of each current object, and no other.
func Store(ctx context.Context, database *store.Store, types *catalog.Catalog) error {
	// The tags come first, so that those which another command stores meanwhile are not taken for outdated.
	stored, err := database.DigestTags(ctx)
	if err != nil {
		return err
	}
	snapshot, _, err := database.Refresh(ctx, nil)
	if err != nil {
		return err
	}
	// An object that cannot be indexed is for each server to log.
	s := &State{Key: seal.NewKey(snapshot.Key), snapshot: snapshot, index: &Index{Config: Config{Catalog: types, Log: slog.New(slog.DiscardHandler)}}}
	writers, writing := errgroup.WithContext(ctx)
	writers.SetLimit(runtime.GOMAXPROCS(0) + 1) // One is mostly waiting for PostgreSQL.
	for _, table := range snapshot.Tables {
		var missing []*store.Row
		for _, row := range table.Rows {
			if tag := s.digestTag(row); stored[tag] {
				delete(stored, tag)
			} else if tag != "" {
				missing = append(missing, row)
			}
		}
		for rows := range slices.Chunk(missing, loadBatch) {
			writers.Go(func() error { return s.store(writing, database, rows) })
		}
	}
	if err := writers.Wait(); err != nil {
		return err
	}
	return database.DeleteDigests(ctx, slices.Collect(maps.Keys(stored)))
}

// store leaves an empty digest for an object that a server must read itself, so that it is not tried again.
func (s *State) store(ctx context.Context, database *store.Store, rows []*store.Row) error {
	bodies, err := database.Bodies(ctx, s.snapshot, rows)
	if err != nil {
		return err
	}
	digests := store.Digests{}
	for row, body := range bodies {
		tag := s.digestTag(row)
		digests[tag] = []byte{}
		if len(body) > maxStoredBody {
			continue
		}
		if d := s.digest(row, body); !d.IsStub {
			digests[tag] = s.Key.Sign([]string{tag}, d.Pack())
		}
	}
	return database.PutDigests(ctx, digests)
}
