package store

import (
	"context"
	"errors"
	"time"
)

// Import is the transaction of one import, restore or removal of a zone.
type Import struct {
	*Writer
	recorder *recorder
	// recordedOutsideWrites says that what other programs wrote since the last snapshot is recorded.
	recordedOutsideWrites bool
	applied               bool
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

// recordOutsideWrites comes before the first write, so that what plain SQL wrote can be restored too.
func (im *Import) recordOutsideWrites(ctx context.Context) error {
	if im.recordedOutsideWrites {
		return nil
	}
	im.recordedOutsideWrites, im.recorder.timeOf = true, undated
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
		if err := im.recordOutsideWrites(ctx); err != nil {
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

// Body returns the stored JSON of an object.
func (im *Import) Body(ctx context.Context, key RecordKey) (body string, err error) {
	err = im.conn.QueryRow(ctx, "SELECT body::text FROM "+tableOf(key.Type)+" WHERE id = $1", key.ID).Scan(&body)
	return body, err
}
