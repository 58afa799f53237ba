package index

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"slices"
	"sync/atomic"

	"qie-mcp/internal/catalog"
	"qie-mcp/internal/store"
	"qie-mcp/internal/text/doc"
	"qie-mcp/internal/visibility/seal"
)

// State is one committed state of the configuration. It shares with the state before it all that
// did not change.
type State struct {
	Accounts *Accounts
	Settings Settings
	Key      *seal.Key

	index    *Index
	snapshot *store.Snapshot
	// tables has one for each of catalog.Types.
	tables []*Table
	// environments holds those of the zones that are not in the default one.
	environments map[string]string
	// status is the snapshot's by entry, so that a result's row hashes and compares no id.
	status  map[*Entry]string
	isReady atomic.Bool
	lookup  atomic.Pointer[Lookup]
}

// Settings are the MCP settings of the system configuration.
type Settings struct {
	MaxPageSize, ReadCapBytes int
	ReturnMessageContent      bool
}

var emptyTable = &Table{}

// Table returns the objects of a type.
func (s *State) Table(t catalog.Type) *Table {
	if i := slices.Index(catalog.Types, t); i >= 0 && i < len(s.tables) {
		return s.tables[i]
	}
	return emptyTable
}

// Environment returns that of a zone. It is empty for the default one.
func (s *State) Environment(zoneID string) string { return s.environments[zoneID] }

// Catalog returns the types and their fields.
func (s *State) Catalog() *catalog.Catalog { return s.index.Catalog }

// Status returns a channel's run status.
func (s *State) Status(channel *Entry) string { return cmp.Or(s.status[channel], store.UnknownStatus) }

// Token returns the owner of the bearer token with the given hash.
func (s *State) Token(hash [sha256.Size]byte) (store.TokenOwner, bool) {
	owner, exists := s.snapshot.Tokens[hash]
	return owner, exists
}

func (x *Index) nextState(old *State, snapshot *store.Snapshot, bodies store.Bodies) *State {
	s := &State{
		Accounts: old.Accounts, Settings: old.Settings, Key: old.Key,
		index: x, snapshot: snapshot,
	}
	if old.snapshot == nil || !bytes.Equal(old.snapshot.Key, snapshot.Key) {
		// Every revision depends on the key.
		s.Key, old = seal.NewKey(snapshot.Key), &State{}
	}
	for _, t := range catalog.Types {
		s.tables = append(s.tables, old.Table(t).next(snapshot.Tables[t], bodies))
	}
	s.environments = map[string]string{}
	for id, zone := range snapshot.Tables[catalog.Zone].Rows {
		if zone.Access.Environment != "" {
			s.environments[id] = zone.Access.Environment
		}
	}
	s.status = make(map[*Entry]string, len(snapshot.Status))
	for id, status := range snapshot.Status {
		s.status[s.Table(catalog.Channel).ByID(id)] = status
	}
	changed := func(t catalog.Type) bool { return s.Table(t) != old.Table(t) }
	if changed(catalog.User) || changed(catalog.Role) || changed(catalog.Zone) {
		s.Accounts = newAccounts(snapshot.Tables)
	}
	if body, isNew := bodies[s.Table(catalog.SystemConfig).ByID(catalog.LiveConfigID).row]; isNew {
		s.Settings = readSettings(store.ParseBody(body))
	}
	return s
}

// readSettings gives a missing or senseless setting its default.
func readSettings(stored doc.Value) Settings {
	shape := catalog.Builtin().Shape(string(catalog.SystemConfig))
	positive := func(name string) int {
		n, isWhole := stored.Get(name).Int()
		if !isWhole || n < 1 {
			n, _ = shape.Field(name).Default.Int()
		}
		return n
	}
	content, _ := stored.Get("mcpReturnMessageContent").Bool()
	return Settings{MaxPageSize: positive("mcpMaxPageSize"), ReadCapBytes: positive("mcpReadCapBytes"), ReturnMessageContent: content}
}
