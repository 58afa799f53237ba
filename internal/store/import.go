package store

import (
	"context"
	"errors"
	"time"

	"qie-mcp/internal/catalog"
)

// Import is the transaction of one import, restore or removal of a zone.
type Import struct {
	*Writer
	recorder *recorder
	// caughtUp says that what other programs wrote since the last snapshot is recorded.
	caughtUp bool
	applied  bool
}

var errNotApplied = errors.New("nothing was applied")

// Import waits for other imports to end, and runs work in one transaction. It commits if work has
// called Apply and succeeds.
func (w *Writer) Import(ctx context.Context, work func(*Import) error) error {
	if err := w.refuseViews(ctx); err != nil {
		return err
	}
	im := &Import{Writer: w, recorder: w.newRecorder()}
	err := w.asImport(ctx, func() error {
		if err := work(im); err != nil || im.applied {
			return err
		}
		return errNotApplied
	})
	if errors.Is(err, errNotApplied) {
		return nil
	}
	return err
}

// catchUp comes before the first write, so that what plain SQL wrote can be restored too.
func (im *Import) catchUp(ctx context.Context) error {
	if im.caughtUp {
		return nil
	}
	im.caughtUp, im.recorder.timeOf = true, undated
	return im.recorder.record(ctx, configurationTypes)
}

// Rehearse runs work, and then undoes all that it wrote.
func (im *Import) Rehearse(ctx context.Context, work func(*Import) error) error {
	savepoint, err := im.tx.Begin(ctx)
	if err != nil {
		return err
	}
	if err := work(&Import{Writer: im.Writer, recorder: im.newRecorder()}); err != nil {
		return err
	}
	return savepoint.Rollback(ctx)
}

// Step writes changes on the way to those of Apply, and records the states of all but accountTypes.
func (im *Import) Step(ctx context.Context, changes Changes, progress func(done, total int)) error {
	if !changes.isEmpty() {
		if err := im.catchUp(ctx); err != nil {
			return err
		}
	}
	if err := im.write(ctx, changes, progress); err != nil {
		return err
	}
	r := im.recorder
	if changes.TimeOf != nil {
		r.timeOf = changes.TimeOf
	}
	if changes.isEmpty() {
		return nil
	}
	for _, change := range changes.Objects {
		if change.After != nil {
			r.written[change.After.RecordKey] = true
		}
		if change.HasNewID() {
			r.formerIDs[change.After.RecordKey] = change.Before.ID
		}
	}
	err := r.record(ctx, configurationTypes)
	clear(r.written)
	clear(r.followed)
	clear(r.formerIDs)
	return err
}

// Apply writes the changes, and records their snapshot under the journal's entry.
func (im *Import) Apply(ctx context.Context, changes Changes, entry JournalEntry, progress func(done, total int)) error {
	im.applied = true
	if err := im.Step(ctx, changes, progress); err != nil {
		return err
	}
	if !changes.isEmpty() || im.recorder.states > 0 {
		if err := im.recorder.recordAccounts(ctx, accountTypes); err != nil {
			return err
		}
		if err := im.recorder.addEntry(ctx, entry); err != nil {
			return err
		}
	}
	return im.writeExportDates(ctx, changes.ExportDates)
}

func (c Changes) isEmpty() bool { return len(c.Objects)+len(c.Access)+len(c.Annotations) == 0 }

func (im *Import) writeExportDates(ctx context.Context, dates map[RecordKey]time.Time) error {
	var types, ids []string
	var times []*time.Time
	for key, date := range dates {
		types, ids, times = append(types, string(key.Type)), append(ids, key.ID), append(times, timeOrNull(date))
	}
	_, err := im.conn.Exec(ctx, `UPDATE qie_mcp.tracked t SET exported_at = given.at
		FROM unnest($1::text[], $2::text[], $3::timestamptz[]) given (type, id, at) WHERE (t.type, t.id) = (given.type, given.id)`, types, ids, times)
	return err
}

func timeOrNull(t time.Time) *time.Time {
	if t.IsZero() {
		return nil
	}
	return &t
}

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
	if err := im.catchUp(ctx); err != nil {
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

// Body returns the stored JSON of an object.
func (im *Import) Body(ctx context.Context, key RecordKey) (body string, err error) {
	err = im.conn.QueryRow(ctx, "SELECT body::text FROM "+tableOf(key.Type)+" WHERE id = $1", key.ID).Scan(&body)
	return body, err
}
