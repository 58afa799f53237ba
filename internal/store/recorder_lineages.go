package store

import (
	"context"
	"slices"
	"time"
)

// tracked is what the last snapshot knew of an object.
type tracked struct {
	lineage     int64
	fingerprint string
}

func (r *typeRecorder) readKnown(ctx context.Context) error {
	r.known = map[string]tracked{}
	var id string
	var object tracked
	rows, _ := r.conn.Query(ctx, "SELECT id, lineage, fingerprint FROM qie_mcp.tracked WHERE type = $1", r.objectType)
	return eachRow(rows, []any{&id, &object.lineage, &object.fingerprint}, func() { r.known[id] = object })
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
