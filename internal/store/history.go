package store

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"qie-mcp/internal/catalog"
	"qie-mcp/internal/text/doc"
)

// ErrHistoryMoved says that history has changed since the snapshot. The call must start again from
// a new one, so that a state never meets the permissions of an earlier moment.
var ErrHistoryMoved = errors.New("the history changed while it was read")

// State is one past state of an object, without its body.
type State struct {
	RecordKey
	ZoneID, Environment, Name string
	At                        time.Time
	// Deleted marks the object's end. The other fields are then those of the state before.
	Deleted bool
	// Lineage is the same for all states of one object, whatever its id. Serial rises with each state
	// of any object, so it must never be shown.
	Lineage, Serial int64
	// Version is random, and names the state in a cache.
	Version [16]byte
}

// Past is a state, with the states of the same object that bear on it.
type Past struct {
	State
	// Previous is nil for an object's first state.
	Previous *State
	Last     State
}

// ChangeFilter picks states. Each field that is not zero narrows it.
type ChangeFilter struct {
	// Since and Until are both included.
	Since, Until time.Time
	// ZoneID picks the zone's own states, and those that are in it or have just left it.
	ZoneID string
	// SkipZones leaves out the states in these zones, but for those that have just moved there.
	SkipZones []string
	Type      catalog.Type
	// ID picks the states of every object of Type that has had this id, and Name those that have had this name, in any case.
	ID, Name string
	// After continues a listing after this state.
	After *State
}

// Moment names an object, by any id that it has had, and a time.
type Moment struct {
	RecordKey
	At time.Time
}

// History reads past states. It needs only SELECT, and keeps nothing in memory. Each method fails
// with ErrHistoryMoved unless the history is the snapshot's.
type History interface {
	// Changes lists up to limit states, newest first.
	Changes(ctx context.Context, snapshot *Snapshot, filter ChangeFilter, limit int) ([]Past, error)
	// StatesAt gives each object's last state up to its moment, which may be Deleted. One that had none is left out.
	StatesAt(ctx context.Context, snapshot *Snapshot, moments []Moment) (map[Moment]Past, error)
	// ZoneAt lists the objects that were in a zone at a time, without the zone itself.
	ZoneAt(ctx context.Context, snapshot *Snapshot, zoneID string, at time.Time) ([]Past, error)
	// PastObjects gives the stored objects of states that are not Deleted, in order, as Row.Assemble does.
	PastObjects(ctx context.Context, snapshot *Snapshot, states []State) ([]doc.Value, error)
}

const historyMarkSQL = "SELECT coalesce((SELECT mark::text FROM " + journalTable + " ORDER BY id DESC LIMIT 1), '')"

func (r *refresh) queueHistoryMark() {
	if r.moved(journalTable) {
		r.scans.Queue(historyMarkSQL).QueryRow(func(row pgx.Row) error { return row.Scan(&r.next.HistoryMark) })
	}
}

func stateColumns(alias string) string {
	return strings.ReplaceAll("@.type, @.id, @.zone_id, @.environment, @.name, @.at, @.body IS NULL, @.lineage, @.serial, @.version", "@", alias)
}

func (s *State) targets() []any {
	return []any{(*string)(&s.Type), &s.ID, &s.ZoneID, &s.Environment, &s.Name, &s.At, &s.Deleted, &s.Lineage, &s.Serial, &s.Version}
}

// pastColumns and pastJoins make a Past of each state s. A first state stands in for its own previous one.
var (
	pastColumns = stateColumns("s") + ", " + stateColumns("p") + ", " + stateColumns("l")
	pastJoins   = `
	CROSS JOIN LATERAL ((SELECT * FROM qie_mcp.state WHERE lineage = s.lineage AND serial < s.serial ORDER BY serial DESC LIMIT 1)
		UNION ALL (SELECT s.*) LIMIT 1) p
	CROSS JOIN LATERAL (SELECT * FROM qie_mcp.state WHERE lineage = s.lineage ORDER BY serial DESC LIMIT 1) l `
)

// readPasts runs a query of a number and pastColumns.
func readPasts(rows pgx.Rows, visit func(number int, past Past)) error {
	var number int
	var past Past
	var previous State
	targets := append(append(append([]any{&number}, past.targets()...), previous.targets()...), past.Last.targets()...)
	return eachRow(rows, targets, func() {
		past.At, previous.At, past.Last.At = past.At.UTC(), previous.At.UTC(), past.Last.At.UTC()
		past.Previous = nil
		if previous.Serial != past.Serial {
			past.Previous = new(previous)
		}
		visit(number, past)
	})
}

// readHistory runs one query, and then checks in the same round trip that it saw the snapshot's history.
func (s *Store) readHistory(ctx context.Context, snapshot *Snapshot, sql string, args []any, scan func(pgx.Rows) error) error {
	var mark string
	err := s.read(ctx, func(ctx context.Context) error {
		var batch pgx.Batch
		batch.Queue(sql, args...).Query(scan)
		batch.Queue(historyMarkSQL).QueryRow(func(row pgx.Row) error { return row.Scan(&mark) })
		return s.pool.SendBatch(ctx, &batch).Close()
	})
	if err == nil && mark != snapshot.HistoryMark {
		return ErrHistoryMoved
	}
	return err
}

func (s *Store) listPasts(ctx context.Context, snapshot *Snapshot, sql string, args ...any) (pasts []Past, err error) {
	err = s.readHistory(ctx, snapshot, sql, args, func(rows pgx.Rows) error {
		pasts = nil
		return readPasts(rows, func(_ int, past Past) { pasts = append(pasts, past) })
	})
	return pasts, err
}

// Changes implements History.
func (s *Store) Changes(ctx context.Context, snapshot *Snapshot, f ChangeFilter, limit int) ([]Past, error) {
	conditions, args := []string{"s.at > $2"}, []any{limit, beginning}
	where := func(applies bool, condition string, values ...any) {
		if !applies {
			return
		}
		numbers := make([]any, len(values))
		for i := range values {
			numbers[i] = len(args) + i + 1
		}
		conditions, args = append(conditions, fmt.Sprintf(condition, numbers...)), append(args, values...)
	}
	const lineageOf = "s.lineage IN (SELECT lineage FROM qie_mcp.state WHERE "
	where(!f.Since.IsZero(), "s.at >= $%d", f.Since)
	where(!f.Until.IsZero(), "s.at <= $%d", f.Until)
	where(f.Type != "", "s.type = $%d", f.Type)
	where(f.ID != "", lineageOf+"type = $%d AND id = $%d)", f.Type, f.ID)
	where(f.Name != "", lineageOf+"type = $%d AND lower(name) = lower($%d))", f.Type, f.Name)
	where(f.ZoneID != "", "($%d IN (s.zone_id, s.moved_from) OR s.type = 'zone' AND s.id = $%[1]d)", f.ZoneID)
	where(len(f.SkipZones) > 0, "(s.zone_id <> ALL ($%d) OR s.moved_from IS NOT NULL)", f.SkipZones)
	if f.After != nil {
		where(true, "(s.at, s.serial) < ($%d, $%d)", f.After.At, f.After.Serial)
	}
	const newestFirst = " ORDER BY s.at DESC, s.serial DESC"
	return s.listPasts(ctx, snapshot, "SELECT 0, "+pastColumns+" FROM (SELECT * FROM qie_mcp.state s WHERE "+
		strings.Join(conditions, " AND ")+newestFirst+" LIMIT $1) s"+pastJoins+newestFirst, args...)
}

// inForceSQL holds for a state s that is its object's last up to the time $1.
const inForceSQL = `s.at <= $1 AND NOT EXISTS (
	SELECT FROM qie_mcp.state later WHERE later.lineage = s.lineage AND later.serial > s.serial AND later.at <= $1)`

// ZoneAt implements History.
func (s *Store) ZoneAt(ctx context.Context, snapshot *Snapshot, zoneID string, at time.Time) ([]Past, error) {
	return s.listPasts(ctx, snapshot, "SELECT 0, "+pastColumns+" FROM qie_mcp.state s"+pastJoins+
		"WHERE s.zone_id = $2 AND s.body IS NOT NULL AND "+inForceSQL, at, zoneID)
}

// StatesAt implements History. Where two objects have had one id, it takes the one that had it then, or else last.
func (s *Store) StatesAt(ctx context.Context, snapshot *Snapshot, moments []Moment) (map[Moment]Past, error) {
	found := make(map[Moment]Past, len(moments))
	if len(moments) == 0 {
		return found, nil
	}
	types, ids, times := make([]string, len(moments)), make([]string, len(moments)), make([]time.Time, len(moments))
	for i, moment := range moments {
		types[i], ids[i], times[i] = string(moment.Type), moment.ID, moment.At
	}
	return found, s.readHistory(ctx, snapshot, "SELECT m.number, "+pastColumns+`
		FROM unnest($1::text[], $2::text[], $3::timestamptz[]) WITH ORDINALITY m (type, id, at, number)
		CROSS JOIN LATERAL ((SELECT lineage FROM qie_mcp.state WHERE type = m.type AND id = m.id ORDER BY at <= m.at DESC, serial DESC LIMIT 1)
			UNION ALL (SELECT lineage FROM qie_mcp.former_id WHERE type = m.type AND id = m.id) LIMIT 1) named
		CROSS JOIN LATERAL (SELECT * FROM qie_mcp.state WHERE lineage = named.lineage AND at <= m.at
			ORDER BY serial DESC LIMIT 1) s`+pastJoins, []any{types, ids, times}, func(rows pgx.Rows) error {
		return readPasts(rows, func(number int, past Past) { found[moments[number-1]] = past })
	})
}

// PastObjects implements History.
func (s *Store) PastObjects(ctx context.Context, snapshot *Snapshot, states []State) ([]doc.Value, error) {
	objects := make([]doc.Value, len(states))
	lineages, serials := make([]int64, len(states)), make([]int64, len(states))
	for i, state := range states {
		lineages[i], serials[i] = state.Lineage, state.Serial
	}
	return objects, s.readHistory(ctx, snapshot, `SELECT number, coalesce(annotation::text, ''), body::text
		FROM unnest($1::bigint[], $2::bigint[]) WITH ORDINALITY wanted (lineage, serial, number)
		JOIN qie_mcp.state USING (lineage, serial)`, []any{lineages, serials}, func(rows pgx.Rows) error {
		var number int
		var annotation string
		var body []byte
		return eachRow(rows, []any{&number, &annotation, &body}, func() {
			state := states[number-1]
			row := Row{Type: state.Type, ID: state.ID, ZoneID: state.ZoneID, Name: state.Name, Annotation: annotation}
			objects[number-1] = row.Assemble(body)
		})
	})
}
