package main

import (
	"context"
	"runtime"
	"runtime/debug"

	"qie-mcp/internal/store"
	"qie-mcp/internal/visibility"
)

// withObjectWriter is withWriter for work after which the objects may differ from their stored digests.
func (a *app) withObjectWriter(ctx context.Context, work func(*store.Writer) error) error {
	return a.withDatabase(ctx, func(url string) error {
		if err := a.withWriterAt(ctx, url, work); err != nil {
			return err
		}
		a.storeDigests(ctx, url)
		return nil
	})
}

// storeDigests only warns: the command's own work is committed, and servers answer the same without them.
func (a *app) storeDigests(ctx context.Context, url string) {
	// Digesting makes much garbage beside a small heap, once an import's own is gone. Collecting less often saves a sixth of the time.
	runtime.GC()
	defer debug.SetGCPercent(debug.SetGCPercent(400))
	types, err := a.loadCatalog()
	var database *store.Store
	if err == nil {
		database, err = store.Open(ctx, url)
	}
	if err == nil {
		defer database.Close()
		err = visibility.StoreDigests(ctx, database, types)
	}
	if err != nil {
		a.log.Warn("cannot store the index, so servers will start more slowly; `qie-mcp migrate` tries again", "error", err)
	}
}
