package main

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"github.com/spf13/cobra"

	"qie-mcp/internal/catalog"
	"qie-mcp/internal/store"
	"qie-mcp/internal/store/localpg"
	"qie-mcp/internal/visibility"
)

// app holds the settings that every command shares.
type app struct {
	databaseURL string
	dataDir     string
	catalogPath string
	postgres    localpg.Options
	log         *slog.Logger
}

// defaultDataDir is empty for a user who has no home.
func defaultDataDir() string {
	base := os.Getenv("XDG_DATA_HOME")
	if base == "" {
		home, err := os.UserHomeDir()
		switch {
		case err != nil:
			return ""
		case runtime.GOOS == "darwin":
			base = filepath.Join(home, "Library", "Application Support")
		case runtime.GOOS == "windows":
			base = filepath.Join(home, "AppData", "Local")
		default:
			base = filepath.Join(home, ".local", "share")
		}
	}
	return filepath.Join(base, "qie-mcp")
}

func (a *app) loadCatalog() (*catalog.Catalog, error) { return catalog.Load(a.catalogPath) }

// withServer runs work on --database-url, or else on the private PostgreSQL, whatever its schema.
func (a *app) withServer(ctx context.Context, work func(url string) error) error {
	if a.databaseURL != "" {
		return store.Explain(work(a.databaseURL))
	}
	if a.dataDir == "" {
		return errors.New("there is no home directory to keep data in: give --data-dir or --database-url")
	}
	cluster, err := localpg.Open(ctx, a.dataDir, a.postgres)
	if err != nil {
		return err
	}
	a.log.Debug("using the private PostgreSQL", "dir", a.dataDir)
	cluster.KeepRunning(a.log)
	return errors.Join(work(cluster.URL()), cluster.Close())
}

// withDatabase runs work on a database whose schema is up to date. The private one is migrated;
// any other is only checked, since its owner decides when it changes.
func (a *app) withDatabase(ctx context.Context, work func(url string) error) error {
	return a.withServer(ctx, func(url string) error {
		err := store.CheckSchema(ctx, url)
		if err != nil && a.databaseURL == "" {
			_, _, err = a.migrate(ctx, url)
		}
		if err != nil {
			return err
		}
		return work(url)
	})
}

// withStore runs work on the store's read side.
func (a *app) withStore(ctx context.Context, work func(*store.Store) error) error {
	return a.withDatabase(ctx, func(url string) error {
		opened, err := store.Open(ctx, url)
		if err != nil {
			return err
		}
		defer opened.Close()
		return work(opened)
	})
}

// withSite runs work on the site, for a command that grants nothing, so that a standby will do.
func (a *app) withSite(ctx context.Context, work func(*visibility.Site) error) error {
	types, err := a.loadCatalog()
	if err != nil {
		return err
	}
	return a.withStore(ctx, func(opened *store.Store) error {
		site, err := visibility.Open(ctx, visibility.Config{Store: opened, Catalog: types, Now: time.Now, Log: a.log, AllowStandby: true})
		if err != nil {
			return err
		}
		defer site.Close()
		return work(site)
	})
}

// withWriter runs work on the store's write side.
func (a *app) withWriter(ctx context.Context, work func(*store.Writer) error) error {
	return a.withDatabase(ctx, func(url string) error { return a.withWriterAt(ctx, url, work) })
}

func (a *app) withWriterAt(ctx context.Context, url string, work func(*store.Writer) error) error {
	writer, err := store.OpenWriter(ctx, url)
	if err != nil {
		return err
	}
	defer writer.Close()
	if writer.Catalog, err = a.loadCatalog(); err != nil {
		return err
	}
	return work(writer)
}

// runWrite makes the RunE of a command that makes one change and, unless that fails, prints one line about it.
func (a *app) runWrite(write func(ctx context.Context, writer *store.Writer, args []string) (string, error)) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		return a.withWriter(cmd.Context(), func(writer *store.Writer) error {
			line, err := write(cmd.Context(), writer, args)
			if err != nil {
				return err
			}
			return say(cmd.OutOrStdout(), "%s", line)
		})
	}
}
