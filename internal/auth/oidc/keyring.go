package oidc

import (
	"context"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"
)

const (
	// refreshAfter is the age at which keys are fetched again, and so how long a withdrawn key still works.
	refreshAfter = 30 * time.Second
	// keyLifetime is how long the last keys serve while the provider cannot be reached. It outlasts the
	// tokens that were issued before an outage.
	keyLifetime = 24 * time.Hour
	// However many unknown key ids arrive, the provider sees one burst and then one fetch per gap.
	fetchGap   = 2 * time.Second
	fetchBurst = 5
)

// keyring keeps the provider's keys fresh.
type keyring struct {
	issuer  string
	limit   *rate.Limiter
	current atomic.Pointer[keySet]

	mu      sync.Mutex
	running chan struct{} // Closed when the latest fetch ends.
	failure error         // Of the latest fetch that ended.
}

func newKeyring(issuer string) *keyring {
	k := &keyring{issuer: issuer, limit: rate.NewLimiter(rate.Every(fetchGap), fetchBurst), running: make(chan struct{})}
	close(k.running)
	k.current.Store(&keySet{})
	return k
}

// Failure says why the last fetch of the provider's keys failed, and is nil if it did not.
func (v *Verifier) Failure() error {
	v.keys.mu.Lock()
	defer v.keys.mu.Unlock()
	return v.keys.failure
}

// Watch keeps the keys fresh until the context ends, and logs when that stops and starts to work.
func (v *Verifier) Watch(ctx context.Context, log *slog.Logger) {
	wasFailing := false
	for ticks := time.Tick(fetchGap); ; {
		failure := v.Failure()
		if failure != nil && !wasFailing {
			log.Error("cannot get the OpenID provider's keys; known keys and the server's own tokens still work", "error", failure)
		} else if failure == nil && wasFailing {
			log.Info("the OpenID provider is back")
		}
		wasFailing = failure != nil
		select {
		case <-ctx.Done():
			return
		case <-ticks:
		}
		if now := v.now(); wasFailing || now.Sub(v.keys.current.Load().fetched) >= refreshAfter {
			v.keys.refresh(now)
		}
	}
}

// usable returns the keys, or nil if they are too old to trust. It never waits.
func (k *keyring) usable(now time.Time) *keySet {
	if keys := k.current.Load(); now.Sub(keys.fetched) < keyLifetime {
		return keys
	}
	return nil
}

// holding returns usable keys that include id, fetching them if need be. It tries again after a fetch
// that was already under way, which may have begun before the key was published.
func (k *keyring) holding(ctx context.Context, id string, now time.Time) (*keySet, error) {
	for tries := 2; ; tries-- {
		if keys := k.usable(now); keys != nil && keys.has(id) {
			return keys, nil
		}
		if tries <= 0 {
			break
		}
		done, isNew := k.refresh(now)
		if isNew {
			tries--
		}
		select {
		case <-done:
		case <-ctx.Done():
			return nil, fmt.Errorf("%w: %w", ErrUnavailable, ctx.Err())
		}
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.failure != nil {
		return nil, fmt.Errorf("%w: %w", ErrUnavailable, k.failure)
	}
	return nil, refuse("the token's signing key is not one of the provider's", "Get a new token. If that fails too, check --oidc-issuer.")
}

// refresh starts a fetch unless one is running or the limit forbids it. The
// channel closes when no fetch is left to wait for.
func (k *keyring) refresh(now time.Time) (done <-chan struct{}, isNew bool) {
	k.mu.Lock()
	defer k.mu.Unlock()
	select {
	case <-k.running:
		if isNew = k.limit.AllowN(now, 1); isNew {
			k.running = make(chan struct{})
			go k.replace(now)
		}
	default:
	}
	return k.running, isNew
}

func (k *keyring) replace(now time.Time) {
	keys, err := fetchKeys(k.issuer, now)
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.failure = err; err == nil {
		// Even with no key: the provider may have withdrawn them all.
		k.current.Store(keys)
		if len(keys.keys) == 0 {
			k.failure = errNoKeys
		}
	}
	close(k.running)
}
