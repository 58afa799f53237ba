package store

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"qie-mcp/internal/catalog"
	"qie-mcp/internal/redact"
	"qie-mcp/internal/text/doc"
)

// statesPerStatement bounds the bodies that are in memory at once.
const statesPerStatement = 200

// beginning dates the default settings, which have always been there and so are no change.
var beginning = time.Unix(0, 0).UTC()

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

// tracked is what the last snapshot knew of an object.
type tracked struct {
	lineage     int64
	fingerprint string
}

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

func (r *Row) key() RecordKey { return RecordKey{r.Type, r.ID} }

func (r *Row) fingerprint() string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q%q", r.facts(), r.rowVersion()))
	return base64.RawStdEncoding.EncodeToString(sum[:15])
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

func (r *typeRecorder) readKnown(ctx context.Context) error {
	r.known = map[string]tracked{}
	var id string
	var object tracked
	rows, _ := r.conn.Query(ctx, "SELECT id, lineage, fingerprint FROM qie_mcp.tracked WHERE type = $1", r.objectType)
	return eachRow(rows, []any{&id, &object.lineage, &object.fingerprint}, func() { r.known[id] = object })
}

func (r *typeRecorder) dateOf(id string) time.Time {
	if at := r.timeOf(RecordKey{r.objectType, id}); !at.IsZero() && at.Before(r.now) {
		return at
	}
	return r.now
}

// recordDeletions ends the objects that are gone, unless they go on under a new id.
func (r *typeRecorder) recordDeletions(ctx context.Context, changed []*Row) error {
	renamed := map[string]bool{}
	for _, row := range changed {
		if formerID := r.formerIDs[row.key()]; r.known[formerID] != (tracked{}) {
			r.known[row.ID], renamed[formerID] = tracked{lineage: r.known[formerID].lineage}, true
		}
	}
	var gone []string
	var ended []int64
	var times []time.Time
	table := r.live.Tables[r.objectType]
	for id := range r.known {
		if table.Rows[id] == nil && !table.Withholds(id) {
			gone = append(gone, id)
		}
	}
	slices.Sort(gone)
	for _, id := range slices.Backward(gone) {
		if !renamed[id] {
			ended, times = append(ended, r.known[id].lineage), append(times, r.dateOf(id))
		}
		delete(r.known, id)
	}
	if len(gone) == 0 {
		return nil
	}
	return r.insert(ctx, `WITH untracked AS (DELETE FROM qie_mcp.tracked WHERE type = $1 AND id = ANY ($2) RETURNING type, id, lineage),
		renamed AS (INSERT INTO qie_mcp.former_id SELECT * FROM untracked WHERE lineage NOT IN (SELECT unnest($3::bigint[]))
			ON CONFLICT (type, id) DO UPDATE SET lineage = excluded.lineage)
		INSERT INTO qie_mcp.state (lineage, at, type, id, zone_id, environment, name)
		SELECT g.lineage, greatest(g.at, last.at), type, id, zone_id, environment, name
		FROM unnest($3::bigint[], $4::timestamptz[]) WITH ORDINALITY g (lineage, at, position)
		CROSS JOIN `+lastStateSQL+` ORDER BY position RETURNING at`, r.objectType, gone, ended, times)
}

const lastStateSQL = "LATERAL (SELECT * FROM qie_mcp.state WHERE lineage = g.lineage ORDER BY serial DESC LIMIT 1) last"

// reviveLineages lets an object that comes back go on with its history, unless that lives on under another id.
func (r *typeRecorder) reviveLineages(ctx context.Context, changed []*Row) error {
	var ids []string
	for _, row := range changed {
		if _, isKnown := r.known[row.ID]; !isKnown {
			ids = append(ids, row.ID)
		}
	}
	if len(ids) == 0 {
		return nil
	}
	inUse := map[int64]bool{}
	for _, object := range r.known {
		inUse[object.lineage] = true
	}
	var id string
	var lineage int64
	rows, _ := r.conn.Query(ctx, `SELECT DISTINCT ON (id) id, lineage FROM qie_mcp.state
		WHERE type = $1 AND id IN (SELECT unnest($2::text[])) ORDER BY id, serial DESC`, r.objectType, ids)
	return eachRow(rows, []any{&id, &lineage}, func() {
		if !inUse[lineage] {
			r.known[id], inUse[lineage] = tracked{lineage: lineage}, true
		}
	})
}

// candidates are the columns of the states that may be recorded.
type candidates struct {
	lineages                                                           []int64
	times                                                              []time.Time
	ids, zones, environments, names, annotations, bodies, fingerprints []string
	followed                                                           []bool
}

func (r *typeRecorder) recordRows(ctx context.Context, rows []*Row) error {
	needsBody := func(row *Row) bool { return row.Access != nil || !r.written[row.key()] }
	bodies := Bodies{}
	if err := r.live.readBodies(ctx, r.tx, slices.DeleteFunc(slices.Clone(rows), func(row *Row) bool { return !needsBody(row) }), bodies); err != nil {
		return err
	}
	var c candidates
	for _, row := range rows {
		body, at := "", r.dateOf(row.ID)
		if needsBody(row) {
			if len(bodies[row]) == 0 {
				continue // changed under us, or a view cannot work it out: a later snapshot has it
			}
			body = r.recordedBody(row, bodies[row])
		}
		known, isKnown := r.known[row.ID]
		if !isKnown {
			known.lineage = rand.Int64()
			if row.Type == catalog.SystemConfig && body == "{}" {
				at = beginning
			}
		}
		c.lineages, c.times = append(c.lineages, known.lineage), append(c.times, at)
		c.ids, c.zones, c.names = append(c.ids, row.ID), append(c.zones, row.ZoneID), append(c.names, row.Name)
		c.environments = append(c.environments, r.environmentOf(row))
		c.annotations, c.bodies = append(c.annotations, row.Annotation), append(c.bodies, body)
		c.fingerprints = append(c.fingerprints, row.fingerprint())
		c.followed = append(c.followed, r.followed[row.key()] && !r.written[row.key()])
	}
	return r.insert(ctx, `WITH g AS (
			SELECT lineage, at, id, zone_id, environment, name, nullif(annotation, '')::jsonb AS annotation, fingerprint, followed, position,
				coalesce(nullif(body, '')::jsonb, (SELECT body::jsonb FROM `+objectTable(r.objectType)+` o WHERE o.id::text = given.id)) AS body
			FROM unnest($2::bigint[], $3::timestamptz[], $4::text[], $5::text[], $6::text[], $7::text[], $8::text[], $9::text[], $10::text[], $11::boolean[])
				WITH ORDINALITY given (lineage, at, id, zone_id, environment, name, annotation, body, fingerprint, followed, position)),
		seen AS (INSERT INTO qie_mcp.tracked (type, id, lineage, fingerprint) SELECT $1, id, lineage, fingerprint FROM g
			ON CONFLICT (type, id) DO UPDATE SET fingerprint = excluded.fingerprint WHERE tracked.fingerprint <> excluded.fingerprint)
		INSERT INTO qie_mcp.state (lineage, at, type, id, zone_id, moved_from, environment, name, annotation, body)
		SELECT g.lineage, greatest(g.at, last.at), $1, g.id, g.zone_id, nullif(last.zone_id, g.zone_id), g.environment, g.name, g.annotation, g.body
		FROM g LEFT JOIN `+lastStateSQL+` ON true
		WHERE (g.id, g.zone_id, g.environment, g.name, g.annotation) IS DISTINCT FROM (last.id, last.zone_id, last.environment, last.name, last.annotation)
			OR NOT g.followed AND g.body IS DISTINCT FROM last.body
		ORDER BY position RETURNING at`,
		r.objectType, c.lineages, c.times, c.ids, c.zones, c.environments, c.names, c.annotations, c.bodies, c.fingerprints, c.followed)
}

func (r *typeRecorder) environmentOf(row *Row) string {
	if row.Type == catalog.Zone {
		return r.environments[row.ID]
	}
	return r.environments[row.ZoneID]
}

// recordedBody drops the values of secrets, and adds the facts that a row keeps outside its body.
func (r *typeRecorder) recordedBody(row *Row, body []byte) string {
	stored, err := doc.Parse(body)
	if err != nil || stored.Kind != doc.Object {
		stored = ParseBody(nil) // its secrets cannot be told from the rest
	}
	redact.DropSecrets(r.Catalog, row.Type, &stored)
	row.setAccess(&stored)
	return string(stored.Append(nil))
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
