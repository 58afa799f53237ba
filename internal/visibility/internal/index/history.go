package index

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"time"

	"golang.org/x/sync/errgroup"

	"qie-mcp/internal/analysis/compare"
	"qie-mcp/internal/catalog"
	"qie-mcp/internal/store"
	"qie-mcp/internal/text/doc"
)

// fromHistory gives the zero value for a source that keeps no history.
func fromHistory[T any](s *State, read func(store.History) (T, error)) (result T, err error) {
	if history, keepsOne := s.index.Store.(store.History); keepsOne {
		if result, err = read(history); errors.Is(err, store.ErrHistoryMoved) {
			err = ErrChanged
		}
	}
	return result, err
}

// Changes is store.History's, for this state.
func (s *State) Changes(ctx context.Context, filter store.ChangeFilter, limit int) ([]store.Past, error) {
	return fromHistory(s, func(h store.History) ([]store.Past, error) { return h.Changes(ctx, s.snapshot, filter, limit) })
}

// StatesAt is store.History's, for this state.
func (s *State) StatesAt(ctx context.Context, moments ...store.Moment) (map[store.Moment]store.Past, error) {
	return fromHistory(s, func(h store.History) (map[store.Moment]store.Past, error) {
		return h.StatesAt(ctx, s.snapshot, moments)
	})
}

// ZoneAt is store.History's, for this state.
func (s *State) ZoneAt(ctx context.Context, zoneID string, at time.Time) ([]store.Past, error) {
	return fromHistory(s, func(h store.History) ([]store.Past, error) { return h.ZoneAt(ctx, s.snapshot, zoneID, at) })
}

// PastContents redacts past states, as current ones are. That of a state which cannot be redacted is nil.
func (s *State) PastContents(ctx context.Context, states []store.State) ([]*compare.Content, error) {
	if len(states) == 0 {
		return nil, nil
	}
	objects, err := fromHistory(s, func(h store.History) ([]doc.Value, error) { return h.PastObjects(ctx, s.snapshot, states) })
	if err != nil {
		return nil, err
	}
	contents := make([]*compare.Content, len(states))
	var workers errgroup.Group
	workers.SetLimit(runtime.GOMAXPROCS(0))
	for i, stored := range objects {
		workers.Go(func() error {
			contents[i] = s.redactPast(states[i].Type, states[i].ID, stored)
			return nil
		})
	}
	return contents, workers.Wait()
}

func (s *State) redactPast(t catalog.Type, id string, stored doc.Value) *compare.Content {
	defer func() {
		if cause := recover(); cause != nil {
			s.index.Log.Error("cannot redact a past state, so it is not compared", "type", t, "id", id, "cause", fmt.Sprintf("%T", cause))
		}
	}()
	return compare.Redact(s.index.Catalog, t, stored)
}

// Row stands for this state of the object, for as long as it is current and never again.
func (e *Entry) Row() *store.Row { return e.row }

// Content returns a current object for comparing, or nil if it cannot be read. Only a comparison with
// its own past needs to know its hidden text, for which its body is read again.
func (s *State) Content(ctx context.Context, entry *Entry, withHiddenText bool) (*compare.Content, error) {
	if err := s.Load(ctx, entry); err != nil || entry.Digest().IsStub {
		return nil, err
	}
	redacted := &entry.Digest().Object
	if shown := compare.Shown(redacted); !withHiddenText || !shown.HidesText() {
		return shown, nil
	}
	body, err := s.Body(ctx, entry)
	if err != nil {
		return nil, err
	}
	return compare.NewContent(s.index.Catalog, entry.Type, redacted, entry.row.Assemble(body)), nil
}
