package store

import (
	"context"
	"fmt"
	"os"
	"os/user"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"qie-mcp/internal/catalog"
)

// journalLock orders the journal, and guards the history of accountTypes. It is taken last and held
// only for a moment, so a long import cannot hold up a revocation. importLock guards all other history.
const journalLock = 0x71696503

var (
	// accountTypes are those that commands other than an import change.
	accountTypes       = []catalog.Type{catalog.Zone, catalog.User, catalog.Role}
	configurationTypes = slices.DeleteFunc(slices.Clone(catalog.Types), hasAccess)
)

// JournalEntry says what one command changed.
type JournalEntry struct {
	At                       time.Time
	DatabaseUser, SystemUser string
	Command                  string
	Files                    []string
	// States counts the objects whose new state was recorded, and AsOf is the latest of their times.
	States int
	AsOf   *time.Time
	// Events has one sentence for each change of access, users or tokens.
	Events []string
	// ForgotBefore is set when the command deleted old states.
	ForgotBefore *time.Time
}

// Journal lists the entries from a time on, oldest first.
func (w *Writer) Journal(ctx context.Context, since time.Time) ([]JournalEntry, error) {
	return selectAll[JournalEntry](ctx, w.conn,
		"SELECT at, database_user, os_user, command, files, states, as_of, events, forgot_before FROM "+journalTable+" WHERE at >= $1 ORDER BY id", since)
}

func systemUser() string {
	if current, err := user.Current(); err == nil {
		return current.Username
	}
	return fmt.Sprint("uid ", os.Getuid())
}

// inTransaction commits what work does, if it succeeds. Under stricter isolation, waiting for a lock
// would leave it looking at the state from before the wait.
func (w *Writer) inTransaction(ctx context.Context, work func() error) error {
	return pgx.BeginTxFunc(ctx, w.conn, pgx.TxOptions{IsoLevel: pgx.ReadCommitted}, func(tx pgx.Tx) error {
		w.tx = tx
		return work()
	})
}

func (w *Writer) lock(ctx context.Context, key int) error {
	if _, err := w.conn.Exec(ctx, "SELECT pg_advisory_xact_lock($1)", key); err != nil {
		return fmt.Errorf("wait for another command: %w", err)
	}
	return nil
}

// asImport is inTransaction, once any other import has ended.
func (w *Writer) asImport(ctx context.Context, work func() error) error {
	return w.inTransaction(ctx, func() error {
		if err := w.lock(ctx, importLock); err != nil {
			return err
		}
		return work()
	})
}

// recordAccounts takes the journal's lock, after which a transaction may write nothing in the schema qie.
func (r *recorder) recordAccounts(ctx context.Context, types []catalog.Type) error {
	if err := r.lock(ctx, journalLock); err != nil {
		return err
	}
	return r.record(ctx, types)
}

// addEntry needs the journal's lock.
func (r *recorder) addEntry(ctx context.Context, entry JournalEntry) error {
	if r.states > 0 {
		entry.AsOf = &r.asOf
	}
	_, err := r.conn.Exec(ctx, "INSERT INTO "+journalTable+` (os_user, command, files, states, as_of, events, forgot_before)
		VALUES ($1, $2, coalesce($3::text[], '{}'), $4, $5, coalesce($6::text[], '{}'), $7)`,
		systemUser(), entry.Command, entry.Files, r.states, entry.AsOf, entry.Events, entry.ForgotBefore)
	return err
}

// journaled runs a command that changes objects of the given accountTypes, or only tokens. Change returns
// a sentence for the journal, or none if it changed nothing, and that is what journaled reports.
func (w *Writer) journaled(ctx context.Context, command string, types []catalog.Type, change func() (string, error)) (changed bool, err error) {
	err = w.inTransaction(ctx, func() error {
		event, err := change()
		if changed = event != ""; err != nil || !changed {
			return err
		}
		r := w.newRecorder()
		if err := r.recordAccounts(ctx, types); err != nil {
			return err
		}
		return r.addEntry(ctx, JournalEntry{Command: command, Events: []string{event}})
	})
	return changed, err
}

// Snapshot records whatever the relations hold now, as of a time or, if that is zero, now. It
// returns how many objects had changed.
func (w *Writer) Snapshot(ctx context.Context, command string, asOf time.Time) (int, error) {
	r := w.newRecorder()
	r.timeOf = func(RecordKey) time.Time { return asOf }
	err := w.asImport(ctx, func() error {
		if err := r.record(ctx, configurationTypes); err != nil {
			return err
		}
		if err := r.recordAccounts(ctx, accountTypes); err != nil || r.states == 0 {
			return err
		}
		return r.addEntry(ctx, JournalEntry{Command: command})
	})
	return r.states, err
}

// StartHistory makes what is stored the first snapshot, unless there has been one.
func (w *Writer) StartHistory(ctx context.Context) (int, error) {
	var started bool
	err := w.conn.QueryRow(ctx, "SELECT EXISTS (SELECT FROM qie_mcp.tracked WHERE type = $1)", catalog.SystemConfig).Scan(&started)
	if err != nil || started {
		return 0, err
	}
	return w.Snapshot(ctx, "migrate", time.Time{})
}

// ForgetBefore deletes the states that had been replaced by a time, and returns how many. What was
// so at that time and since can still be read and restored.
func (w *Writer) ForgetBefore(ctx context.Context, before time.Time) (forgotten int, err error) {
	err = w.asImport(ctx, func() error {
		if err := w.lock(ctx, journalLock); err != nil {
			return err
		}
		tag, err := w.conn.Exec(ctx, "DELETE FROM qie_mcp.state s WHERE s.at <= $1 AND (s.body IS NULL OR NOT ("+inForceSQL+"))", before)
		if forgotten = int(tag.RowsAffected()); err != nil || forgotten == 0 {
			return err
		}
		if _, err := w.conn.Exec(ctx, "DELETE FROM "+annotationTable+" a WHERE NOT EXISTS (SELECT FROM qie_mcp.state WHERE (type, id) = (a.type, a.id));"+
			"DELETE FROM qie_mcp.former_id f WHERE NOT EXISTS (SELECT FROM qie_mcp.state WHERE lineage = f.lineage)"); err != nil {
			return err
		}
		if now := time.Now(); before.After(now) {
			before = now
		}
		return w.newRecorder().addEntry(ctx, JournalEntry{Command: "history --forget-before", ForgotBefore: &before})
	})
	return forgotten, err
}
