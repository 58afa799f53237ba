// Package visibility gives each call its caller's view of the configuration. It gathers facts, asks
// the policy and enforces the answer, and holds no access rule of its own.
package visibility

import (
	"context"
	"crypto/sha256"
	"log/slog"
	"time"

	"golang.org/x/time/rate"

	"qie-mcp/internal/catalog"
	"qie-mcp/internal/policy"
	"qie-mcp/internal/store"
	"qie-mcp/internal/visibility/internal/index"
)

var (
	// ErrChanged says that an object changed under a call, which must start again with a new view.
	ErrChanged = index.ErrChanged
	// ErrStandby refuses a database that is only as fresh as its replay.
	ErrStandby = index.ErrStandby
)

// Config holds a site's settings.
type Config struct {
	Store   store.Source
	Catalog *catalog.Catalog
	// Policy returns the policy in force.
	Policy func() *policy.Policy
	// Now is the clock for token and certificate expiry.
	Now          func() time.Time
	Log          *slog.Logger
	AllowStandby bool
	// Prebuild indexes every object in the background, and not when a call first needs it.
	Prebuild bool
}

// Site is the configuration in memory, which follows the database until Close.
type Site struct {
	config   Config
	index    *index.Index
	users    userCache
	compared comparedCache
	// faultLog keeps a faulty policy from flooding the log.
	faultLog rate.Sometimes
}

// Open reads the configuration's first state.
func Open(ctx context.Context, config Config) (*Site, error) {
	x, err := index.Open(ctx, index.Config{
		Store: config.Store, Catalog: config.Catalog, Log: config.Log, AllowStandby: config.AllowStandby, Prebuild: config.Prebuild,
	})
	if err != nil {
		return nil, err
	}
	return &Site{config: config, index: x, faultLog: rate.Sometimes{First: 10, Interval: time.Second}}, nil
}

// StoreDigests does ahead of time most of the work that a server with this catalog does as it starts.
func StoreDigests(ctx context.Context, database *store.Store, types *catalog.Catalog) error {
	return index.Store(ctx, database, types)
}

// Policy returns the policy in force.
func (s *Site) Policy() *policy.Policy { return s.config.Policy() }

// Close stops the background work.
func (s *Site) Close() { s.index.Close() }

// Ready reports whether every object of the last state seen is indexed.
func (s *Site) Ready() bool { return s.index.Ready() }

// State is one committed state of the configuration. Only a view shows its objects.
type State struct {
	// Now is when the state was current.
	Now time.Time

	site    *Site
	objects *index.State
}

// Current returns a state that holds every change committed before it was called.
func (s *Site) Current() (State, error) {
	objects, err := s.index.Current()
	return State{Now: s.config.Now(), site: s, objects: objects}, err
}

// Account is a user, with the facts that the policy is told.
type Account = index.Account

// Accounts finds users.
func (s State) Accounts() *index.Accounts { return s.objects.Accounts }

// Token returns the owner of the bearer token with the given hash.
func (s State) Token(hash [sha256.Size]byte) (store.TokenOwner, bool) { return s.objects.Token(hash) }

// ViewOf returns what an account, in some OIDC groups, may see under the policy in force.
func (s State) ViewOf(account *Account, groups []string) *View {
	settings := policy.Settings{ReturnMessageContent: s.objects.Settings.ReturnMessageContent}
	return s.viewFor(s.site.users.get(s.site.config.Policy(), account, groups, settings))
}

func (s State) viewFor(u *user) *View {
	return &View{Now: s.Now, site: s.site, state: s.objects, user: u}
}
