package store

import (
	"context"

	"qie-mcp/internal/catalog"
)

// NewIDs gives the id that each object has in place of a former one.
type NewIDs map[RecordKey]string

// Follow returns a body of the given type with its references pointing at the new ids, and whether any moved.
func (ids NewIDs) Follow(c *catalog.Catalog, t catalog.Type, body string) (string, bool) {
	stored, moved := ParseBody([]byte(body)), false
	c.RewriteReferences(t, &stored, func(target catalog.Type, id string) string {
		if newID, isFormer := ids[RecordKey{target, id}]; isFormer {
			moved = true
			return newID
		}
		return id
	})
	if !moved {
		return body, false
	}
	return string(stored.Append(nil)), true
}

// FollowNewIDs points the stored objects' references at new ids, which changes neither their revision nor their history.
func (im *Import) FollowNewIDs(ctx context.Context, ids NewIDs) error {
	if len(ids) == 0 {
		return nil
	}
	if err := im.recordOutsideWrites(ctx); err != nil {
		return err
	}
	relations, err := readRelations(ctx, im.conn)
	if err != nil {
		return err
	}
	var formerIDs []string
	for key := range ids {
		formerIDs = append(formerIDs, key.ID)
	}
	for _, t := range configurationTypes {
		referrers, err := selectAll[struct{ ID string }](ctx, im.conn, "SELECT id FROM "+tableOf(t)+` WHERE EXISTS (
			SELECT FROM jsonb_path_query(body, 'lax $.**.id') mentioned WHERE mentioned #>> '{}' IN (SELECT unnest($1::text[])))`, formerIDs)
		if err != nil {
			return err
		}
		if len(referrers) == 0 {
			continue
		}
		live, err := im.liveRows(ctx, relations, t)
		if err != nil {
			return err
		}
		for _, referrer := range referrers {
			if row := live.Tables[t].Rows[referrer.ID]; row != nil {
				if err := im.follow(ctx, row, ids); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func (im *Import) follow(ctx context.Context, row *Row, ids NewIDs) error {
	var body string
	if err := im.conn.QueryRow(ctx, "SELECT body::text FROM "+tableOf(row.Type)+" WHERE id = $1 FOR UPDATE", row.ID).Scan(&body); err != nil {
		return err
	}
	followed, moved := ids.Follow(im.Catalog, row.Type, body)
	if !moved {
		return nil
	}
	im.recorder.followed[row.key()] = true
	_, err := im.conn.Exec(ctx, "WITH updated AS (UPDATE "+tableOf(row.Type)+" SET body = $3 WHERE id = $2 RETURNING "+rowVersionSQL+` AS version)
		INSERT INTO `+keptRevisionTable+` SELECT $1, $2, version, $4 FROM updated
		ON CONFLICT (type, id) DO UPDATE SET row_version = excluded.row_version, basis = excluded.basis`,
		row.Type, row.ID, followed, row.revisionBasis([]byte(body)))
	return err
}
