package server_test

import (
	"strings"
	"testing"

	"qie-mcp/internal/policy/source"
	"qie-mcp/internal/store"
	"qie-mcp/internal/testkit/pgtest"
	"qie-mcp/internal/testkit/sitetest"
	"qie-mcp/internal/text/doc"
)

// The files of testdata/schema3 were written by the release with schema 3: a dump, the tokens in it, what
// get_object gave its administrator, and a bundle of its policies with its example's rules.
func schema3Path(name string) []string {
	return []string{"internal", "server", "testdata", "schema3", name}
}

// upgradedDatabase is the dump, changed by any SQL, and then migrated.
func upgradedDatabase(t *testing.T, changes ...string) string {
	t.Helper()
	database := pgtest.NewEmptyDatabase(t)
	for _, sql := range append([]string{readFile(t, schema3Path("dump.sql")...)}, changes...) {
		pgtest.Exec(t, database, sql)
	}
	found, err := store.Migrate(t.Context(), database)
	must(t, err)
	wantEqual(t, "the version found", found, 3)
	return database
}

func withoutRevision(object doc.Value) string {
	object.Delete("$revision")
	return string(object.Append(nil))
}

func TestADatabaseOfSchema3Upgrades(t *testing.T) {
	t.Parallel()
	for name, changes := range map[string][]string{"tables": nil, "views": {pgtest.ViewsSQL, pgtest.MarkerSQL}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			bundle := source.Config{Location: sitetest.Path(schema3Path("bundle.tar.gz")...)}
			site := sitetest.Serve(t, upgradedDatabase(t, changes...), sitetest.Options{Policy: bundle})
			tokens := strings.Fields(readFile(t, schema3Path("tokens.txt")...))
			admin, analyst, researcher := site.With(tokens[0]), site.With(tokens[1]), site.With(tokens[2])

			for line := range strings.Lines(readFile(t, schema3Path("objects.jsonl")...)) {
				then := doc.MustParse([]byte(line))
				now := admin.OK("get_object", `{"type":%s,"id":%s}`, then.Get("$type").Text, then.Get("id").Text)
				wantEqual(t, "an object", withoutRevision(now.Value), withoutRevision(then))
			}
			usages := admin.OK("find_usages", `{"type":"published_function","id":"pf-mrn"}`)
			wantEqual(t, "statuses", strings.Join(usages.Rows("channels", "/id", "/status"), ","), "ch-adt running,ch-study paused")
			wantRead(t, analyst, "ch-study", "not_found")
			wantRead(t, researcher, "ch-study", ok)
			wantRead(t, researcher, "ch-adt", "not_found")
			wantEqual(t, "the bundle's own rule", analyst.OK("get_object", `{"type":"db_connection","id":"db-lis"}`).Get("url").Get("$omitted").Text, "sitePolicy")

			site.Exec(revokeRole)
			wantRead(t, analyst, "ch-adt", "not_found")
			site.Exec("DELETE FROM qie_mcp.token")
			wantRead(t, admin, "ch-adt", unauthorized)
			wantNone(t, site.Logs(), "cannot verify the triggers", "ERROR")
		})
	}
}

// The release with schema 5 wrote the dump of testdata/schema5, and gave its administrator those answers.
func TestADatabaseOfSchema5UpgradesWithItsHistory(t *testing.T) {
	t.Parallel()
	database := pgtest.NewEmptyDatabase(t)
	pgtest.Exec(t, database, readFile(t, "internal", "server", "testdata", "schema5", "dump.sql"))
	found, err := store.Migrate(t.Context(), database)
	must(t, err)
	wantEqual(t, "the version found", found, 5)
	sitetest.StoreDigests(t, database)

	site := sitetest.Serve(t, database, sitetest.Options{})
	admin := site.As("admin")
	for line := range strings.Lines(readFile(t, "internal", "server", "testdata", "schema5", "answers.jsonl")) {
		then := doc.MustParse([]byte(line))
		now := admin.OK(then.Get("tool").Text, string(then.Get("arguments").Append(nil)))
		wantEqual(t, then.Get("tool").Text, now.Text, string(then.Get("result").Append(nil)))
	}
	sitetest.Import(t, database, sitetest.Fixture(t))
	wantRead(t, site.As("error-desk"), "ch-adt", "not_found") // The revocation outlasts the upgrade, and that import.
}
