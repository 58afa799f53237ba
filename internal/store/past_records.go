package store

import (
	"context"
	"time"

	"qie-mcp/internal/catalog"
)

// PastRecord is a zone or one of its objects as it was. Its Body is empty if it has not changed since.
type PastRecord struct {
	Record
	Environment string
	// CurrentID is the id that the object has now, or empty if it is gone.
	CurrentID string
	FormerIDs []string
}

// ObjectsAt lists the zones' objects as they were at a time. Given a zone, it lists only those that
// were in it then or are in it now.
func (im *Import) ObjectsAt(ctx context.Context, at time.Time, zoneID string) ([]PastRecord, error) {
	if err := im.recordOutsideWrites(ctx); err != nil {
		return nil, err
	}
	return im.pastRecords(ctx, `SELECT s.type, s.id, s.zone_id, s.name, CASE WHEN s.serial = last.serial THEN '' ELSE s.body::text END,
			s.environment, CASE WHEN last.body IS NULL THEN '' ELSE last.id END, ARRAY(SELECT id FROM qie_mcp.former_id WHERE lineage = s.lineage)
		FROM qie_mcp.state s CROSS JOIN LATERAL (SELECT * FROM qie_mcp.state WHERE lineage = s.lineage ORDER BY serial DESC LIMIT 1) last
		WHERE s.zone_id <> '' AND s.body IS NOT NULL AND `+inForceSQL+` AND ($2 IN ('', s.zone_id) OR last.zone_id = $2 AND last.body IS NOT NULL)
		ORDER BY s.serial`, at, zoneID)
}

// ZonesAt lists every zone that there has been, without its permissions, as it was at a time or else first.
func (im *Import) ZonesAt(ctx context.Context, at time.Time) ([]PastRecord, error) {
	return im.pastRecords(ctx, `SELECT DISTINCT ON (id) type, id, '', name, (body - 'users' - 'roles' - 'environment')::text, environment, id, '{}'::text[]
		FROM qie_mcp.state WHERE type = 'zone' AND body IS NOT NULL ORDER BY id, at > $1, CASE WHEN at > $1 THEN serial ELSE -serial END`, at)
}

func (im *Import) pastRecords(ctx context.Context, sql string, args ...any) (records []PastRecord, err error) {
	var r PastRecord
	rows, _ := im.conn.Query(ctx, sql, args...)
	err = eachRow(rows, []any{&r.Type, &r.ID, &r.ZoneID, &r.Name, &r.Body, &r.Environment, &r.CurrentID, &r.FormerIDs}, func() {
		record := r
		if record.Type == catalog.Channel && record.Body != "" {
			record.MirrorChannel(ParseBody([]byte(record.Body)))
		}
		records = append(records, record)
	})
	return records, err
}

// HistoryBegins is the earliest time at which a zone, or with none named any, can be restored. It is zero if there is none.
func (im *Import) HistoryBegins(ctx context.Context, zoneID string) (time.Time, error) {
	var first, forgotten *time.Time
	err := im.conn.QueryRow(ctx, `SELECT min(at), (SELECT max(forgot_before) FROM `+journalTable+`) FROM qie_mcp.state
		WHERE zone_id <> '' AND $1 IN ('', zone_id) OR type = 'zone' AND $1 IN ('', id)`, zoneID).Scan(&first, &forgotten)
	switch {
	case first == nil:
		return time.Time{}, err
	case forgotten != nil && forgotten.After(*first):
		return forgotten.UTC(), nil
	}
	return first.UTC(), nil
}
