// Package store reads and writes the configuration tables in PostgreSQL.
package store

import (
	"context"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
)

// Deadline bounds each wait of a reader, after which its call is answered as unavailable.
const Deadline = 3 * time.Second

// Store is a pool of connections to one database.
type Store struct {
	pool               *pgxpool.Pool
	lastReading        atomic.Pointer[stampReading]
	markerMissedChange atomic.Bool
	digestsDenied      atomic.Bool
}

// Open connects to the database and checks that it answers.
func Open(ctx context.Context, url string) (*Store, error) {
	config, err := parseURL(url)
	if err != nil {
		return nil, err
	}
	config.ConnConfig.ConnectTimeout = min(config.ConnConfig.ConnectTimeout, Deadline)
	config.AfterConnect = passBadBytes
	// A dead connection costs a read one more try, and a ping would cost a round trip after every pause.
	config.ShouldPing = func(context.Context, pgxpool.ShouldPingParams) bool { return false }
	pool, err := pgxpool.NewWithConfig(ctx, config)
	if err != nil {
		return nil, errBadURL
	}
	ctx, cancel := context.WithTimeout(ctx, 2*Deadline)
	defer cancel()
	if err := pool.Ping(ctx); err != nil {
		pool.Close()
		return nil, fmt.Errorf("cannot reach the database of --database-url (QIE_MCP_DATABASE_URL): %w", err)
	}
	return &Store{pool: pool}, nil
}

// passBadBytes keeps a database that never checked its text from failing a whole scan on one row of it.
func passBadBytes(ctx context.Context, conn *pgx.Conn) error {
	if conn.PgConn().ParameterStatus("server_encoding") != "SQL_ASCII" {
		return nil
	}
	return conn.PgConn().Exec(ctx, "SET client_encoding = SQL_ASCII").Close()
}

// Close ends the connections.
func (s *Store) Close() { s.pool.Close() }

// Reconnect drops every connection, so that the database's name is looked up again.
func (s *Store) Reconnect() { s.pool.Reset() }

// read runs a read under the deadline, and once more if it fails in time.
func (s *Store) read(ctx context.Context, query func(context.Context) error) error {
	deadline := time.Now().Add(Deadline)
	ctx, cancel := context.WithDeadline(ctx, deadline)
	defer cancel()
	err := query(ctx)
	if err != nil && ctx.Err() == nil && time.Now().Before(deadline) {
		// After a restart of PostgreSQL every pooled connection is dead. One that refused a statement is
		// not, and to reconnect for each such call would flood the database.
		if !isRefusal(err) {
			s.Reconnect()
		}
		err = query(ctx)
	}
	if err != nil && !time.Now().Before(deadline) {
		// If the server has vanished, each of the other connections would take as long to find that out.
		s.Reconnect()
		return fmt.Errorf("the database did not answer within %v: %w", Deadline, err)
	}
	if isFaultOfSetUp(err) {
		return &explained{err, "`qie-mcp doctor` says how to mend that"}
	}
	return Explain(err)
}
