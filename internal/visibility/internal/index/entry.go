package index

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"unique"

	"qie-mcp/internal/analysis/digest"
	"qie-mcp/internal/redact/mask"
	"qie-mcp/internal/store"
	"qie-mcp/internal/text/doc"
)

// ErrChanged says that an object changed between a call's state and the reading of its body.
// The call must start again from the current state.
var ErrChanged = errors.New("an object changed while it was read")

// Entry is one state of one object.
type Entry struct {
	Position
	// Name is masked.
	Name string

	row *store.Row
	// body waits here, when it came with the snapshot, until it is digested.
	body   atomic.Pointer[[]byte]
	digest atomic.Pointer[digest.Digest]
	// block is the last one built that began here. Only the one builder touches it.
	block *block
}

// NewEntry returns the entry for a row. Its body may be nil, and is then read when it is needed.
func NewEntry(row *store.Row, body []byte) *Entry {
	// A result's row then waits for memory once, not three times. That is 4% of find_usages over TLS, which needs it to stay over twice the peer's rate.
	label, zoneID := row.ID+mask.Text(row.Name).Text, unique.Make(row.ZoneID).Value()
	id, name := label[:len(row.ID)], label[len(row.ID):]
	entry := &Entry{Position: NewPosition(row.Type, zoneID, name, id), Name: name, row: row}
	if body != nil {
		entry.body.Store(&body)
	}
	return entry
}

// StoredName is the name before masking, for the policy.
func (e *Entry) StoredName() string { return e.row.Name }

// Digest returns the object's digest, or nil if it has not been loaded.
func (e *Entry) Digest() *digest.Digest { return e.digest.Load() }

// Body reads an object's stored body again. Message content is not kept in memory.
func (s *State) Body(ctx context.Context, entry *Entry) ([]byte, error) {
	bodies, err := s.index.Store.Bodies(ctx, s.snapshot, []*store.Row{entry.row})
	if err == nil && bodies[entry.row] == nil {
		err = ErrChanged
	}
	return bodies[entry.row], err
}

// Load gives a digest to those of some entries of one type that have none yet.
func (s *State) Load(ctx context.Context, entries ...*Entry) error {
	for _, entry := range entries {
		if body := entry.body.Load(); body != nil {
			s.setDigest(entry, *body)
		}
	}
	if err := s.loadStored(ctx, undigested(entries)); err != nil {
		return err
	}
	entries = undigested(entries)
	if len(entries) == 0 {
		return nil
	}
	bodies, err := s.index.Store.Bodies(ctx, s.snapshot, rowsOf(entries))
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if body := bodies[entry.row]; body != nil {
			s.setDigest(entry, body)
		}
	}
	if len(bodies) < len(entries) {
		return ErrChanged
	}
	return nil
}

func undigested(entries []*Entry) []*Entry {
	return slices.DeleteFunc(slices.Clone(entries), func(entry *Entry) bool { return entry.Digest() != nil })
}

func rowsOf(entries []*Entry) []*store.Row {
	rows := make([]*store.Row, len(entries))
	for i, entry := range entries {
		rows[i] = entry.row
	}
	return rows
}

func (s *State) setDigest(entry *Entry, body []byte) {
	if entry.Digest() == nil {
		entry.digest.CompareAndSwap(nil, s.digest(entry.row, body))
	}
	entry.body.Store(nil)
}

// newDigest is a variable so that a test can make it fail.
var newDigest = digest.New

// unreadableBody stands in for a body that cannot be read, or that broke the redaction. No catalog classes its one field.
const unreadableBody = `{"unreadableBody":"withheld"}`

func (s *State) digest(row *store.Row, body []byte) (d *digest.Digest) {
	revision := s.Key.Tag(append([]string{"revision"}, row.RevisionFacts(body)...)...)
	withhold := func(cause string) *digest.Digest {
		s.index.Log.Error("cannot index an object, so its fields are withheld", "type", row.Type, "id", row.ID, "cause", cause)
		stub := digest.New(s.index.Catalog, row.Type, revision, row.Assemble([]byte(unreadableBody)))
		stub.IsStub = true
		return stub
	}
	defer func() {
		if cause := recover(); cause != nil {
			d = withhold(fmt.Sprintf("%T", cause)) // Only its type: its value could hold the object's text.
		}
	}()
	stored := row.Assemble(body)
	if stored.Get("unreadableBody").Kind != doc.Null {
		return withhold("its body is no JSON object in UTF-8")
	}
	return newDigest(s.index.Catalog, row.Type, revision, stored)
}
