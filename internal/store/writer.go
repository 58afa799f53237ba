package store

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/jackc/pgx/v5"

	"qie-mcp/internal/catalog"
)

// Limits in bytes. Both are far above anything QIE writes, and fit in an index entry.
const (
	MaxIDBytes   = 256
	MaxNameBytes = 1024
)

// Writer changes the configuration and the tokens. It holds one connection, so it is not safe for
// concurrent use. A server never needs one.
type Writer struct {
	// Catalog tells the secrets that history must not keep. It starts as the built-in one.
	Catalog *catalog.Catalog
	conn    *pgx.Conn
	// tx is the transaction that conn is in, for code that needs savepoints.
	tx pgx.Tx
}

// OpenWriter connects to a database whose schema is up to date.
func OpenWriter(ctx context.Context, url string) (*Writer, error) {
	conn, err := connect(ctx, url)
	if err != nil {
		return nil, err
	}
	w := &Writer{Catalog: catalog.Builtin(), conn: conn}
	if err := checkSchema(ctx, conn); err != nil {
		w.Close()
		return nil, err
	}
	return w, nil
}

// Close ends the connection.
func (w *Writer) Close() {
	_ = w.conn.Close(context.Background()) // every write has already committed or failed
}

// refuseViews stops a write to tables of the schema qie, or with none named to any, that a site has
// replaced by views. PostgreSQL would pass it through a simple view into QIE's own data.
func (w *Writer) refuseViews(ctx context.Context, tables ...string) error {
	views, err := selectAll[struct{ Name string }](ctx, w.conn, `SELECT relname::text FROM pg_class
		WHERE relnamespace = 'qie'::regnamespace AND relkind IN ('v', 'm', 'f') AND coalesce(relname = ANY ($1::text[]), true) ORDER BY 1`, tables)
	if len(views) > 0 {
		return fmt.Errorf("qie.%s is a view of another program's data: make the change there", views[0].Name)
	}
	return err
}

// CheckLabel says why text cannot be an id or a name, in words that follow the label's own name.
func CheckLabel(text string, maxBytes int) error {
	switch {
	case strings.TrimSpace(text) == "":
		return errors.New("is missing or empty")
	case len(text) > maxBytes:
		return fmt.Errorf("is longer than %d bytes", maxBytes)
	case !utf8.ValidString(text):
		return errors.New("is not UTF-8")
	}
	return nil
}

// selectAll returns each row as a T, whose fields are in the order of the columns.
func selectAll[T any](ctx context.Context, conn *pgx.Conn, sql string, args ...any) ([]T, error) {
	rows, _ := conn.Query(ctx, sql, args...) // rows carries the error
	return pgx.CollectRows(rows, pgx.RowToStructByPos[T])
}

// eachRow calls visit with each row in targets.
func eachRow(rows pgx.Rows, targets []any, visit func()) error {
	_, err := pgx.ForEachRow(rows, targets, func() error {
		visit()
		return nil
	})
	return err
}
