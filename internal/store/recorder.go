package store

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"qie-mcp/internal/catalog"
)

// statesPerStatement bounds the bodies that are in memory at once.
const statesPerStatement = 200

// recorder adds to history a state for each object that differs from its last one.
type recorder struct {
	*Writer

	// timeOf dates an object's new state. The zero time is now.
	timeOf func(RecordKey) time.Time
	// formerIDs has the id that each renamed object had.
	formerIDs map[RecordKey]string
	// written bodies came from the importer, so they hold no secrets and need not leave the database.
	// followed ones changed only to follow a new id, which is no change.
	written, followed map[RecordKey]bool

	// states counts those recorded, and asOf is the latest of their times.
	states int
	asOf   time.Time
}

func (w *Writer) newRecorder() *recorder {
	return &recorder{
		Writer: w, timeOf: undated,
		formerIDs: map[RecordKey]string{}, written: map[RecordKey]bool{}, followed: map[RecordKey]bool{},
	}
}

func undated(RecordKey) time.Time { return time.Time{} }

// liveRows reads the rows of a type as a server does, with what it needs to read their bodies.
func (w *Writer) liveRows(ctx context.Context, relations map[string]relation, t catalog.Type) (*Snapshot, error) {
	var batch scans
	builder := newTableBuilder(t, &Table{})
	batch.addRows(builder, relations[objectTable(t)])
	if err := w.conn.SendBatch(ctx, &batch.Batch).Close(); err != nil {
		return nil, err
	}
	table, _ := builder.finish()
	return &Snapshot{Tables: map[catalog.Type]*Table{t: table}, relations: relations}, nil
}

// record covers the given types. Later states are listed first, so it goes through them backwards.
func (r *recorder) record(ctx context.Context, types []catalog.Type) error {
	if len(types) == 0 {
		return nil
	}
	relations, err := readRelations(ctx, r.conn)
	if err != nil {
		return err
	}
	var now time.Time
	if err := r.conn.QueryRow(ctx, "SELECT clock_timestamp()").Scan(&now); err != nil {
		return err
	}
	environments := map[string]string{}
	var zoneID, environment string
	rows, _ := r.conn.Query(ctx, "SELECT zone_id, environment FROM "+zoneOriginTable+" WHERE environment <> ''")
	if err := eachRow(rows, []any{&zoneID, &environment}, func() { environments[zoneID] = environment }); err != nil {
		return err
	}
	for _, t := range slices.Backward(types) {
		pass := typeRecorder{recorder: r, objectType: t, now: now, environments: environments}
		if err := pass.run(ctx, relations); err != nil {
			return fmt.Errorf("record the history of %s: %w", objectTable(t), err)
		}
	}
	return nil
}

// typeRecorder records the objects of one type.
type typeRecorder struct {
	*recorder
	objectType   catalog.Type
	now          time.Time
	environments map[string]string
	live         *Snapshot
	// known starts as the objects of the last snapshot, by id.
	known map[string]tracked
}

func (r *typeRecorder) run(ctx context.Context, relations map[string]relation) (err error) {
	if r.live, err = r.liveRows(ctx, relations, r.objectType); err != nil {
		return err
	}
	if err := r.readKnown(ctx); err != nil {
		return err
	}
	var changed []*Row
	for _, row := range r.live.Tables[r.objectType].Rows {
		// A view has no xmin, and may use a version again, so only its body can tell.
		if row.writer == "" || r.known[row.ID].fingerprint != row.fingerprint() {
			changed = append(changed, row)
		}
	}
	slices.SortFunc(changed, func(a, b *Row) int { return cmp.Or(cmp.Compare(b.Name, a.Name), cmp.Compare(b.ID, a.ID)) })
	if err := r.recordDeletions(ctx, changed); err != nil {
		return err
	}
	if err := r.reviveLineages(ctx, changed); err != nil {
		return err
	}
	for rows := range slices.Chunk(changed, statesPerStatement) {
		if err := r.recordRows(ctx, rows); err != nil {
			return err
		}
	}
	return nil
}

func (r *typeRecorder) dateOf(id string) time.Time {
	if at := r.timeOf(RecordKey{r.objectType, id}); !at.IsZero() && at.Before(r.now) {
		return at
	}
	return r.now
}

// insert runs a statement that returns the time of each state that it adds.
func (r *recorder) insert(ctx context.Context, sql string, args ...any) error {
	var at time.Time
	rows, _ := r.conn.Query(ctx, sql, args...)
	return eachRow(rows, []any{&at}, func() {
		if at.After(beginning) {
			r.states++
		}
		if at.After(r.asOf) {
			r.asOf = at
		}
	})
}
