package main

import (
	"context"

	"qie-mcp/internal/store"
	"qie-mcp/internal/visibility"
)

// storeDigests only warns: the command's own work is committed, and servers answer the same without them.
func (a *app) storeDigests(ctx context.Context, url string) {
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
