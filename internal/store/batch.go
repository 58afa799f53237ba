package store

import (
	"context"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5"
)

// statementsPerTrip bounds how much is encoded at once, at few round trips.
const statementsPerTrip = 100

// batch sends statements as they are queued, so that an import never holds them all. It keeps the
// first error for flush.
type batch struct {
	queued pgx.Batch
	send   func(*pgx.Batch) error
	err    error
	// done counts the caller's units of work, for its progress.
	done int
}

func (im *Import) newBatch(ctx context.Context, total int, progress func(done, total int)) *batch {
	b := &batch{}
	b.send = func(queued *pgx.Batch) error {
		defer progress(b.done, total)
		return im.conn.SendBatch(ctx, queued).Close()
	}
	return b
}

// Queue adds a statement.
func (b *batch) Queue(sql string, args ...any) *pgx.QueuedQuery {
	if b.queued.Len() == statementsPerTrip {
		b.err = b.flush()
	}
	return b.queued.Queue(sql, args...)
}

func (b *batch) flush() error {
	if b.err == nil && b.queued.Len() > 0 {
		b.err = b.send(&b.queued)
	}
	b.queued = pgx.Batch{}
	return b.err
}

// cell is a column and the value to put in it.
type cell struct {
	column string
	value  any
}

// parameters collects the values of one statement.
type parameters []any

// add returns the cells' columns and their parameters as two lists, such as "id, name" and "$1, $2".
func (p *parameters) add(cells []cell) (columns, values string) {
	names, numbers := make([]string, len(cells)), make([]string, len(cells))
	for i, c := range cells {
		*p = append(*p, c.value)
		names[i], numbers[i] = c.column, "$"+strconv.Itoa(len(*p))
	}
	return strings.Join(names, ", "), strings.Join(numbers, ", ")
}

func (b *batch) insert(table string, cells []cell, onConflict string) {
	var args parameters
	columns, values := args.add(cells)
	b.Queue("INSERT INTO "+table+" ("+columns+") VALUES ("+values+") "+onConflict, args...)
}

func (b *batch) update(table string, set, where []cell) {
	if len(set) == 0 {
		return
	}
	var args parameters
	columns, values := args.add(set)
	keys, wanted := args.add(where)
	b.Queue("UPDATE "+table+" SET ("+columns+") = ROW("+values+") WHERE ("+keys+") = ("+wanted+")", args...)
}

func (b *batch) delete(table string, where []cell) {
	var args parameters
	keys, wanted := args.add(where)
	b.Queue("DELETE FROM "+table+" WHERE ("+keys+") = ("+wanted+")", args...)
}
