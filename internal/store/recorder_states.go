package store

import (
	"context"
	"math/rand/v2"
	"slices"
	"time"

	"qie-mcp/internal/catalog"
	"qie-mcp/internal/redact"
	"qie-mcp/internal/text/doc"
)

// beginning dates the default settings, which have always been there and so are no change.
var beginning = time.Unix(0, 0).UTC()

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
