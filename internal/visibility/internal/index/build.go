package index

import (
	"context"
	"errors"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
)

// loadBatch bodies are read in one query: few enough that other calls never wait long for a core.
const loadBatch = 32

const retryDelay, callPause = time.Second, 20 * time.Millisecond

// Lookup digests what the state still lacks and returns its lookup, which is incomplete if the
// deadline comes first. The zero deadline never does.
func (s *State) Lookup(ctx context.Context, deadline time.Time) (*Lookup, error) {
	if l := s.lookup.Load(); l != nil {
		return l, nil
	}
	if !deadline.IsZero() {
		var cancel context.CancelFunc
		ctx, cancel = context.WithDeadline(ctx, deadline)
		defer cancel()
	}
	err := s.build(ctx)
	switch {
	case err == nil:
		return s.lookup.Load(), nil
	case ctx.Err() != nil:
		return s.newLookup(), nil
	}
	return nil, err
}

func (s *State) build(ctx context.Context) error {
	select {
	case s.index.building <- struct{}{}:
		defer func() { <-s.index.building }()
	case <-ctx.Done():
		return ctx.Err()
	}
	if s.lookup.Load() != nil {
		return nil
	}
	if err := s.loadAll(ctx); err != nil {
		return err
	}
	var filters sync.WaitGroup
	if s.index.Prebuild {
		filters.Go(s.buildFilters)
	}
	s.lookup.Store(s.newLookup())
	filters.Wait()
	s.isReady.Store(true)
	return nil
}

// loadAll goes on past an object that has changed, since the next state shares all the others.
func (s *State) loadAll(ctx context.Context) error {
	var changed atomic.Bool
	loads, ctx := errgroup.WithContext(ctx)
	batches, cores := s.missingBatches(), runtime.GOMAXPROCS(0)
	for worker := range cores {
		loads.Go(func() error {
			for batch := range batches {
				if ctx.Err() != nil {
					return ctx.Err()
				}
				if err := s.Load(ctx, batch...); errors.Is(err, ErrChanged) {
					changed.Store(true)
				} else if err != nil {
					return err
				}
				// While calls come, one core is theirs: Go looks at the network only every 10 ms when all are busy.
				for worker > 0 && worker == cores-1 && len(batches) > 0 && ctx.Err() == nil && s.index.wasCalled.Swap(false) {
					time.Sleep(callPause)
				}
			}
			return nil
		})
	}
	if err := loads.Wait(); err != nil || !changed.Load() {
		return err
	}
	return ErrChanged
}

// missingBatches returns the entries that have no digest, in a closed channel.
func (s *State) missingBatches() <-chan []*Entry {
	var all [][]*Entry
	for _, table := range s.tables {
		all = slices.AppendSeq(all, slices.Chunk(undigested(table.all), loadBatch))
	}
	batches := make(chan []*Entry, len(all))
	for _, batch := range all {
		batches <- batch
	}
	close(batches)
	return batches
}

// prebuild keeps the latest state digested and its text filtered. After a failure it tries again.
func (x *Index) prebuild(ctx context.Context) {
	var retry <-chan time.Time
	for isFailing := false; ; {
		select {
		case <-ctx.Done():
			return
		case <-x.changed:
		case <-retry:
			_, _ = x.Current() // The objects may have changed meanwhile.
		}
		switch err := x.latest.Load().build(ctx); {
		case err == nil:
			retry, isFailing = nil, false
		case errors.Is(err, ErrChanged):
			retry = time.After(retryDelay / 100)
		default:
			if !isFailing && ctx.Err() == nil {
				x.Log.Error("cannot build the index; trying again", "error", err)
			}
			retry, isFailing = time.After(retryDelay), true
		}
	}
}

func (s *State) buildFilters() {
	for _, table := range s.tables {
		for _, group := range table.Groups {
			group.buildFilters()
		}
	}
}
