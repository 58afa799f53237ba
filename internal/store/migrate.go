package store

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"sync"

	"github.com/golang-migrate/migrate/v4"
	"github.com/golang-migrate/migrate/v4/database"
	migratepgx "github.com/golang-migrate/migrate/v4/database/pgx/v5"
	"github.com/golang-migrate/migrate/v4/source/iofs"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/stdlib"

	"qie-mcp/migrations"
)

// Advisory lock keys: "qie" in ASCII, then a number.
const (
	migrationLock = 0x71696501
	importLock    = 0x71696502
)

const (
	undefinedTable = "42P01"
	versionSchema  = "qie_mcp"
	versionTable   = "schema_migrations"
)

// SchemaVersion is the version of the schema that this program reads and writes. Migrations are numbered from 1, without gaps.
var SchemaVersion = sync.OnceValue(func() int {
	names, _ := fs.Glob(migrations.FS, "*.up.sql") // fails only on a malformed pattern
	return len(names)
})

// schemaState is what the version table says. An empty database has version 0.
type schemaState struct {
	version int
	dirty   bool
}

func readSchemaState(ctx context.Context, conn *pgx.Conn) (schemaState, error) {
	var state schemaState
	err := conn.QueryRow(ctx, "SELECT version, dirty FROM "+versionSchema+"."+versionTable).Scan(&state.version, &state.dirty)
	if refusal, ok := errors.AsType[*pgconn.PgError](err); errors.Is(err, pgx.ErrNoRows) || ok && refusal.Code == undefinedTable {
		return schemaState{}, nil
	}
	if err != nil {
		return state, fmt.Errorf("read the schema's version: %w", err)
	}
	return state, nil
}

// checkMigratable says why migrating cannot bring the schema to SchemaVersion.
func (s schemaState) checkMigratable() error {
	if s.version > SchemaVersion() {
		return fmt.Errorf("the database's schema is version %d, and this program knows only up to %d: upgrade qie-mcp",
			s.version, SchemaVersion())
	}
	if s.dirty {
		return fmt.Errorf("migration %d did not finish; it is applied whole or not at all, so unless it is still running, "+
			"repeat it with `qie-mcp migrate --assume-version %d`, or if its tables are already there, "+
			"accept it with `qie-mcp migrate --assume-version %[1]d`", s.version, s.version-1)
	}
	return nil
}

// CheckSchema says what to run unless the schema is the one this program needs. It only reads.
func CheckSchema(ctx context.Context, url string) error {
	conn, err := connect(ctx, url)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	return checkSchema(ctx, conn)
}

func checkSchema(ctx context.Context, conn *pgx.Conn) error {
	state, err := readSchemaState(ctx, conn)
	switch {
	case err != nil:
		return err
	case state.checkMigratable() != nil:
		return state.checkMigratable()
	case state.version == 0 && checkEncoding(conn.PgConn()) != nil:
		return checkEncoding(conn.PgConn())
	case state.version == 0:
		return errors.New("the database has no qie-mcp schema: run `qie-mcp migrate`")
	case state.version < SchemaVersion():
		return fmt.Errorf("the database's schema is version %d, and this program needs %d: run `qie-mcp migrate`",
			state.version, SchemaVersion())
	}
	return nil
}

// Migrate brings the schema up to SchemaVersion, and returns the version that it found.
// Migrations that start together take turns.
func Migrate(ctx context.Context, url string) (found int, err error) {
	err = withMigrator(ctx, url, func(migrator *migrate.Migrate, state schemaState) error {
		found = state.version
		if err := state.checkMigratable(); err != nil || found == SchemaVersion() {
			return err
		}
		err := migrator.Up()
		if failure, ok := errors.AsType[database.Error](err); ok {
			version, _, _ := migrator.Version()
			// The library's own message would quote the whole step.
			return fmt.Errorf("%w: mend that first: %w", failure.OrigErr, schemaState{int(version), true}.checkMigratable())
		}
		return err
	})
	return found, err
}

// AssumeVersion records that the schema is at version, to repair a migration that did not finish.
func AssumeVersion(ctx context.Context, url string, version int) error {
	return withMigrator(ctx, url, func(migrator *migrate.Migrate, state schemaState) error {
		switch {
		case !state.dirty:
			return fmt.Errorf("there is nothing to repair: the schema is at version %d", state.version)
		case version != state.version && version != state.version-1:
			return fmt.Errorf("migration %d did not finish, so the version is %d or %[1]d", state.version, state.version-1)
		case version == 0:
			return migrator.Force(database.NilVersion)
		}
		return migrator.Force(version)
	})
}

// withMigrator waits for its turn. The library's own lock would not cover creating the schema of
// its table, cannot be interrupted, and gives up after 15 seconds.
func withMigrator(ctx context.Context, url string, work func(*migrate.Migrate, schemaState) error) error {
	conn, err := connect(ctx, url)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	if _, err := conn.Exec(ctx, "SELECT pg_advisory_lock($1)", migrationLock); err != nil {
		return fmt.Errorf("wait for another migration: %w", err)
	}
	state, err := readSchemaState(ctx, conn)
	if err != nil {
		return err
	}
	if state == (schemaState{}) {
		if err := checkEncoding(conn.PgConn()); err != nil {
			return err
		}
		if _, err := conn.Exec(ctx, "CREATE SCHEMA IF NOT EXISTS "+versionSchema); err != nil {
			return fmt.Errorf("create the schema %s: %w", versionSchema, err)
		}
	}
	steps, err := iofs.New(migrations.FS, ".")
	if err != nil {
		return err
	}
	db := stdlib.OpenDB(*conn.Config())
	defer db.Close()
	driver, err := migratepgx.WithInstance(db, &migratepgx.Config{SchemaName: versionSchema, MigrationsTable: versionTable})
	if err != nil {
		return err
	}
	defer driver.Close()
	migrator, err := migrate.NewWithInstance("iofs", steps, "pgx", driver)
	if err != nil {
		return err
	}
	return work(migrator, state)
}
