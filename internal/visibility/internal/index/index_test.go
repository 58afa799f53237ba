package index

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"qie-mcp/internal/analysis/digest"
	"qie-mcp/internal/analysis/search/bloom"
	"qie-mcp/internal/catalog"
	"qie-mcp/internal/store"
	"qie-mcp/internal/text/doc"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t *testing.T, config Config) *Index {
	t.Helper()
	config.Catalog = cmp.Or(config.Catalog, catalog.Builtin())
	if config.Log == nil {
		config.Log = slog.New(slog.DiscardHandler)
	}
	x, err := Open(t.Context(), config)
	must(t, err)
	t.Cleanup(x.Close)
	return x
}

func indexed(t *testing.T, x *Index) (*State, *Lookup) {
	t.Helper()
	state, err := x.Current()
	must(t, err)
	lookup, err := state.Lookup(t.Context(), time.Time{})
	must(t, err)
	return state, lookup
}

func caller(id, zoneID, function string) store.Object {
	return store.Object{Type: catalog.Channel, ID: id, Name: "Name of " + id, ZoneID: zoneID, Body: `{"ackScript":"` + function + `()"}`}
}

func callersOf(lookup *Lookup, function string) (ids []string) {
	for entry := range lookup.Mentioning(digest.Symbol{Kind: digest.ByName, Type: catalog.PublishedFunction, Name: function}.Key()) {
		ids = append(ids, entry.ID)
	}
	slices.Sort(ids)
	return ids
}

func TestTheLookupAndTheFiltersFollowEveryEdit(t *testing.T) {
	random, source, calls := rand.New(rand.NewPCG(1, 1)), store.NewMemory(), map[string]string{}
	x := open(t, Config{Store: source})
	for _, edits := range []int{300, 1, 5, maxRecent, 3 * maxRecent, 2} {
		for range edits {
			id := fmt.Sprint("c", random.IntN(400))
			if delete(calls, id); random.IntN(4) == 0 {
				source.Delete(catalog.Channel, id)
				continue
			}
			calls[id] = fmt.Sprint("function", random.IntN(3))
			source.Put(caller(id, fmt.Sprint("z", random.IntN(3)), calls[id]))
		}
		state, lookup := indexed(t, x)
		state.buildFilters()
		var want, candidates []string
		for id, function := range calls {
			if function == "function1" {
				want = append(want, id)
			}
		}
		slices.Sort(want)
		if got := callersOf(lookup, "function1"); !slices.Equal(got, want) {
			t.Fatalf("after %d edits the callers are %v, want %v", edits, got, want)
		}
		for _, group := range state.Table(catalog.Channel).Groups {
			if !slices.IsSortedFunc(group.Entries, compareEntries) {
				t.Fatalf("after %d edits zone %s is out of order", edits, group.ZoneID)
			}
			for i := range group.Candidates(bloom.NewQuery("FUNCTION1")) {
				candidates = append(candidates, group.Entries[i].ID)
			}
		}
		if slices.ContainsFunc(want, func(id string) bool { return !slices.Contains(candidates, id) }) || len(candidates) > 2*len(want) {
			t.Fatalf("after %d edits the filters offer %v for %v", edits, candidates, want)
		}
	}
}

func TestAnEditLeavesOtherZonesAsTheyAre(t *testing.T) {
	source := store.NewMemory(caller("a", "z1", "f"), caller("b", "z2", "f"))
	x := open(t, Config{Store: source})
	before, _ := indexed(t, x)
	source.Put(caller("b", "z2", "g"))
	after, _ := indexed(t, x)
	if old, now := before.Table(catalog.Channel).Groups, after.Table(catalog.Channel).Groups; old[0] != now[0] || old[1].Serial == now[1].Serial {
		t.Error("only the edited zone's group may be new")
	}
}

func TestAnObjectThatBreaksIndexingIsWithheldAndStopsNothingElse(t *testing.T) {
	newDigest = func(c *catalog.Catalog, kind catalog.Type, revision string, stored doc.Value) *digest.Digest {
		if stored.Get("id").Text == "bad" {
			panic(stored.Get("ackScript").Text)
		}
		return digest.New(c, kind, revision, stored)
	}
	defer func() { newDigest = digest.New }()
	var log bytes.Buffer
	x := open(t, Config{Store: store.NewMemory(caller("bad", "z", "canary"), caller("good", "z", "f")), Log: slog.New(slog.NewTextHandler(&log, nil))})
	state, lookup := indexed(t, x)
	stub := state.Table(catalog.Channel).ByID("bad").Digest()
	shown := string(stub.Render(nil, nil, nil))
	if !slices.Equal(callersOf(lookup, "f"), []string{"good"}) || !lookup.Complete || !lookup.HasGaps || !stub.IsStub {
		t.Errorf("lookup %+v, and %s", lookup, shown)
	}
	if !strings.Contains(log.String(), "cannot index an object") || !strings.Contains(log.String(), "id=bad") || strings.Contains(log.String()+shown, "canary") {
		t.Errorf("logged %s and showed %s", &log, shown)
	}
}

// stalling fails the first reads of bodies.
type stalling struct {
	store.Source
	failures atomic.Int32
}

func (s *stalling) Bodies(ctx context.Context, snapshot *store.Snapshot, rows []*store.Row) (store.Bodies, error) {
	if s.failures.Add(-1) >= 0 {
		return nil, errors.New("stalled")
	}
	return s.Source.Bodies(ctx, snapshot, rows)
}

func TestAFailedBuildIsTriedAgainWithoutAnyCall(t *testing.T) {
	source := &stalling{Source: store.NewMemory(caller("a", "z", "f"))}
	source.failures.Store(1)
	x := open(t, Config{Store: source, Prebuild: true})
	for giveUp := time.Now().Add(time.Minute); !x.Ready(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(giveUp) {
			t.Fatal("the index was never built")
		}
	}
	if source.failures.Load() >= 0 {
		t.Error("the first build did not fail")
	}
}
