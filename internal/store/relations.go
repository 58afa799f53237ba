package store

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"qie-mcp/internal/catalog"
)

const (
	userGrantTable    = "qie.user_grant"
	roleGrantTable    = "qie.role_grant"
	membershipTable   = "qie.membership"
	zoneImportTable   = "qie_mcp.zone_import"
	statusTable       = "qie.channel_status"
	tokenTable        = "qie_mcp.token"
	keyTable          = "qie_mcp.key"
	zoneOriginTable   = "qie_mcp.zone_origin"
	annotationTable   = "qie_mcp.annotation"
	keptRevisionTable = "qie_mcp.kept_revision"
	journalTable      = "qie_mcp.journal"
)

func objectTable(t catalog.Type) string { return "qie." + string(t) }

// tableOf is objectTable quoted, for a type that may have been read from the database.
func tableOf(objectType catalog.Type) string {
	return pgx.Identifier{"qie", string(objectType)}.Sanitize()
}

// relationsOf names the relations that the rows of a type are read from.
func relationsOf(t catalog.Type) []string {
	switch t {
	case catalog.Zone:
		return []string{objectTable(t), userGrantTable, roleGrantTable, zoneImportTable, zoneOriginTable, annotationTable}
	case catalog.User:
		return []string{objectTable(t), membershipTable}
	case catalog.Role, catalog.SystemConfig:
		return []string{objectTable(t)}
	}
	// A kept revision is written only along with its row, so its table need not be watched.
	return []string{objectTable(t), annotationTable}
}

// watchedRelations are all that a snapshot reads.
var watchedRelations = func() []string {
	names := []string{statusTable, tokenTable, keyTable, journalTable}
	for _, t := range catalog.Types {
		names = slices.Concat(names, relationsOf(t))
	}
	return names
}()

// watchedSQL is an array of their oids. PostgreSQL resolves the names again when one is renamed or
// replaced, even in a prepared statement.
var watchedSQL = "ARRAY['" + strings.Join(watchedRelations, "'::regclass, '") + "'::regclass]::oid[]"

// relation is what is known of one table or view, and of its changes.
type relation struct {
	// isView also holds for a foreign table or a materialized view: the site's own, in place of our table.
	isView bool
	// isPlainTable says that triggers can see every change to what a reader gets.
	isPlainTable bool
	// isRemote says that it may read another database, where our transaction's snapshot does not reach.
	isRemote bool
	// definition moves when a view is replaced.
	definition string
	// stamp moves with every commit to a table. It is empty unless the triggers are as we installed them.
	stamp string
}

// The trigger types are those of pg_trigger.h: 60 is after any statement, and 29 after any row.
var relationsSQL = `SELECT n.nspname || '.' || c.relname, is_view, is_plain,
	is_view AND (EXISTS (SELECT FROM pg_foreign_table) OR EXISTS (SELECT FROM pg_extension WHERE extname = 'dblink')),
	coalesce((SELECT max(xmin::text) FROM pg_rewrite WHERE ev_class = c.oid), ''),
	coalesce((SELECT bit_xor(stamp) FROM qie_mcp.stamp WHERE table_name = c.relname::text) || '/' || c.xmin::text || '/' || (
		SELECT string_agg(t.xmin::text || '/' || f.xmin::text, '/' ORDER BY tgname) FROM pg_trigger t
		JOIN (SELECT oid, xmin FROM pg_proc WHERE proname = 'renew_table_stamp' AND prosrc = $1 AND prosecdef) f ON f.oid = tgfoid
		WHERE tgrelid = c.oid AND is_plain AND tgqual IS NULL AND tgattr = ''
			AND (tgname, tgtype, tgenabled) IN (('qie_mcp_stamp', 60, 'A'), ('qie_mcp_replica_stamp', 29, 'R'))
		HAVING count(*) = 2), '')
	FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace, LATERAL (SELECT c.relkind IN ('v', 'm', 'f') AS is_view,
		c.relkind = 'r' AND NOT (c.relhassubclass OR c.relispartition OR c.relrowsecurity) AS is_plain) kind
	WHERE c.oid = ANY (` + watchedSQL + `)`

func readRelations(ctx context.Context, db querier) (map[string]relation, error) {
	relations := map[string]relation{}
	var name string
	var r relation
	rows, _ := db.Query(ctx, relationsSQL, stampFunctionSource())
	err := eachRow(rows, []any{&name, &r.isView, &r.isPlainTable, &r.isRemote, &r.definition, &r.stamp}, func() {
		relations[name] = r
	})
	return relations, err
}

func (r relation) needsRepair() bool { return r.isPlainTable && r.stamp == "" }

var (
	errTruncated = errors.New("a table was truncated while it was read")
	truncatedSQL = `SELECT EXISTS (SELECT FROM pg_class WHERE oid = ANY (` + watchedSQL + `)
		AND relkind = 'r' AND relfilenode <> pg_relation_filenode(oid))`
)

// checkNotTruncated catches the one write that snapshot isolation does not hide: a table truncated
// after the transaction began looks empty to it.
func checkNotTruncated(ctx context.Context, tx pgx.Tx) error {
	var truncated bool
	if err := tx.QueryRow(ctx, truncatedSQL).Scan(&truncated); err != nil || !truncated {
		return err
	}
	return errTruncated
}
