// Package source fetches policy bundles, checks their signatures and keeps the last good one in force.
package source

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync/atomic"
	"time"

	"qie-mcp/internal/policy"
)

// DefaultInterval is how often a source is checked unless Config says otherwise.
const DefaultInterval = 5 * time.Second

// Config says where policies come from.
type Config struct {
	// Location is a directory, a bundle file or a URL; empty for the built-in policy.
	Location string
	// KeyFile holds the PEM public key that must have signed every bundle. A URL needs one.
	KeyFile string
	// TokenFile holds a bearer token for a URL. It is read at each check, so it can be renewed.
	TokenFile string
	Interval  time.Duration
	Log       *slog.Logger
}

// At is c for another location. The token stays with the origin that it was set for.
func (c Config) At(location string) Config {
	if isURL(c.Location) && !sameOrigin(c.Location, location) {
		c.TokenFile = ""
	}
	c.Location = location
	return c
}

// Status describes a source's history, for metrics.
type Status struct {
	// Loads counts the bundles that took effect, Failures the checks that failed.
	Loads, Failures uint64
	// Failing is set while the last good policy stands in for the source's.
	Failing bool
}

// Source keeps the last good policy from one location.
type Source struct {
	name     string
	fetch    func(context.Context) (files, error)
	key      publicKey
	interval time.Duration
	log      *slog.Logger

	current         atomic.Pointer[policy.Policy]
	loads, failures atomic.Uint64
	failing         atomic.Bool

	// Only Open and then Watch touch these.
	loaded      files
	signedAt    int64
	lastFailure string
}

// Open loads the policy at c.Location, and fails if it is not a good one.
func Open(ctx context.Context, c Config) (*Source, error) {
	if c.Interval < 0 {
		return nil, errors.New("the policy interval must be positive")
	}
	key, err := readPublicKey(c.KeyFile)
	if err != nil {
		return nil, err
	}
	s := &Source{key: key, interval: cmp.Or(c.Interval, DefaultInterval), log: cmp.Or(c.Log, slog.Default())}
	if c.Location == "" {
		return s, s.useBuiltin()
	}
	if err := s.locate(c.Location, c.TokenFile); err != nil {
		return nil, err
	}
	if _, err := s.load(ctx); err != nil {
		return nil, fmt.Errorf("policy %s: %w", s.name, err)
	}
	return s, nil
}

func (s *Source) useBuiltin() error {
	if s.key != "" {
		return errors.New("a policy key is set but no policy to verify with it")
	}
	builtin, err := policy.Builtin()
	s.current.Store(builtin)
	s.loads.Add(1)
	return err
}

func (s *Source) locate(location, tokenFile string) error {
	if !isURL(location) {
		s.name, s.fetch = location, func(context.Context) (files, error) { return readPath(location) }
		return nil
	}
	remote, err := newDownload(location, tokenFile)
	if err != nil {
		return err
	}
	if s.key == "" {
		return errors.New("a policy URL needs a policy key to verify its signature")
	}
	s.name, s.fetch = remote.name(), remote.fetch
	return nil
}

// Current returns the policy in force. Keep it for the whole of one call.
func (s *Source) Current() *policy.Policy { return s.current.Load() }

// Status reports how loading has gone.
func (s *Source) Status() Status {
	return Status{Loads: s.loads.Load(), Failures: s.failures.Load(), Failing: s.failing.Load()}
}

// Watch checks the location at each interval until ctx ends. Call it once.
func (s *Source) Watch(ctx context.Context) {
	if s.fetch == nil {
		return // The built-in policy never changes.
	}
	ticks := time.Tick(s.interval)
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticks:
			s.refresh(ctx)
		}
	}
}

func (s *Source) refresh(ctx context.Context) {
	changed, err := s.load(ctx)
	if ctx.Err() != nil {
		return
	}
	log := s.log.With("policy", s.name, "revision", s.Current().Revision())
	wasFailing := s.failing.Swap(err != nil)
	if err == nil {
		if changed || wasFailing {
			log.Info("policy loaded")
		}
		return
	}
	s.failures.Add(1)
	if !wasFailing || err.Error() != s.lastFailure {
		s.lastFailure = err.Error()
		log.Error("policy refused; the last good one stays in force", "error", s.lastFailure)
	}
}

// load puts the location's bundle in force if it is new and passes every check.
func (s *Source) load(ctx context.Context) (changed bool, err error) {
	defer func() {
		if cause := recover(); cause != nil { // No bundle may take the server down.
			err = fmt.Errorf("loading panicked: %v", cause)
		}
	}()
	found, err := s.fetch(ctx)
	if err != nil || (s.loaded != nil && found.equal(s.loaded)) {
		return false, err
	}
	parsed, signedAt, err := parseBundle(found, s.key)
	if err != nil {
		return false, err
	}
	if signedAt < s.signedAt {
		return false, fmt.Errorf("its signature's iat claim is missing or older than that of the bundle in force, %d", s.signedAt)
	}
	candidate, err := policy.New(ctx, parsed, s.log)
	if err != nil {
		return false, err
	}
	s.loaded, s.signedAt = found, signedAt
	s.current.Store(candidate)
	s.loads.Add(1)
	return true, nil
}
