package main

import (
	"strings"
	"testing"

	"qie-mcp/internal/testkit/pgtest"
)

func TestCommandsThatChangeObjectsKeepTheirDigests(t *testing.T) {
	url := useSite(t)
	count := func() int { return pgtest.Query[int](t, url, "SELECT count(*) FROM qie_mcp.digest") }
	all := count()
	if all == 0 {
		t.Fatal("import stored no digest")
	}
	for line, want := range map[string]int{"import --dry-run " + siteFile: 0, "import " + siteFile: all, "migrate": all, "snapshot": all} {
		pgtest.Exec(t, url, "DELETE FROM qie_mcp.digest")
		if succeeds(t, "", strings.Fields(line)...); count() != want {
			t.Errorf("%d digests after %s, want %d", count(), line, want)
		}
	}
	succeeds(t, "", "zone", "remove", pgtest.Query[string](t, url, "SELECT min(zone_id) FROM qie.channel"))
	if left := count(); left == 0 || left >= all {
		t.Errorf("%d of %d digests are left after a zone has gone", left, all)
	}
}

func TestARoleThatMayNotTouchTheDigestsStillImportsAndReads(t *testing.T) {
	url := useSite(t)
	pgtest.Exec(t, url, `CREATE ROLE undigesting LOGIN PASSWORD 'test'; GRANT USAGE ON SCHEMA qie, qie_mcp TO undigesting;
		GRANT ALL ON ALL TABLES IN SCHEMA qie, qie_mcp TO undigesting; REVOKE ALL ON qie_mcp.digest FROM undigesting`)
	admin := pgtest.Query[string](t, url, "SELECT min(name) FROM qie.user WHERE administrator AND enabled")
	call := []string{"call", "check_config", "--user", admin, "--data-dir", t.TempDir()}
	want := succeeds(t, "findings", call...)

	t.Setenv("QIE_MCP_DATABASE_URL", url+"&user=undigesting&password=test")
	if got := runLine(t, "import", siteFile); got.status != 0 || !strings.Contains(got.stderr, "permission denied for table digest") {
		t.Errorf("import: %+v", got)
	}
	succeeds(t, want, call...)
}
