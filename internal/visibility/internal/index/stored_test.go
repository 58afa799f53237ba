package index

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"qie-mcp/internal/analysis/digest"
	"qie-mcp/internal/catalog"
	"qie-mcp/internal/store"
	"qie-mcp/internal/testkit/pgtest"
	"qie-mcp/internal/text/doc"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

func connect(t *testing.T, url string) *store.Store {
	t.Helper()
	database, err := store.Open(t.Context(), url)
	must(t, err)
	t.Cleanup(database.Close)
	return database
}

func storeDigests(t *testing.T, url string) {
	t.Helper()
	must(t, Store(t.Context(), connect(t, url), catalog.Builtin()))
}

// storedSite has the channels a and b, and their digests.
func storedSite(t *testing.T) (url string) {
	url = pgtest.NewDatabase(t)
	pgtest.Exec(t, url, `INSERT INTO qie.zone (id, name) VALUES ('z', 'Lab'), ('y', 'Other');
		INSERT INTO qie.channel (id, zone_id, name, body) VALUES
			('a', 'z', 'A', '{"ackScript":"var password = ''hunter22''; f()", "description":"first"}'), ('b', 'z', 'B', '{"ackScript":"g()"}')`)
	storeDigests(t, url)
	return url
}

// channelsDigested returns the ids of the channels that are digested while some work runs.
func channelsDigested(work func()) string {
	var mu sync.Mutex
	var ids []string
	newDigest = func(c *catalog.Catalog, kind catalog.Type, revision string, stored doc.Value) *digest.Digest {
		mu.Lock()
		defer mu.Unlock()
		if kind == catalog.Channel {
			ids = append(ids, stored.Get("id").Text)
		}
		return digest.New(c, kind, revision, stored)
	}
	defer func() { newDigest = digest.New }()
	work()
	slices.Sort(ids)
	return strings.Join(ids, " ")
}

// start builds an index, and returns all that it shows of the channels.
func start(t *testing.T, url string, types *catalog.Catalog) (shown string) {
	t.Helper()
	state, lookup := indexed(t, open(t, Config{Store: connect(t, url), Catalog: types}))
	for _, entry := range state.Table(catalog.Channel).all {
		d := entry.Digest()
		shown += string(d.Render(nil, nil, nil)) + d.Texts(0, len(d.Slots)-1)
	}
	return shown + fmt.Sprint(callersOf(lookup, "f"), callersOf(lookup, "g"))
}

func TestAStoredDigestServesOnlyForWhatItWasMadeFrom(t *testing.T) {
	const edit = `UPDATE qie.channel SET body = '{"ackScript":"g()"}' WHERE id = 'a'`
	for _, row := range []struct {
		name, sql, catalog, program string
		wantDigested                string
	}{
		{name: "nothing changed"},
		{name: "an edit", sql: edit, wantDigested: "a"},
		{name: "an edit past the triggers", sql: "ALTER TABLE qie.channel DISABLE TRIGGER USER;" + edit, wantDigested: "a"},
		{name: "a move", sql: "UPDATE qie.channel SET zone_id = 'y' WHERE id = 'b'", wantDigested: "b"},
		{name: "an annotation", sql: `INSERT INTO qie_mcp.annotation VALUES ('channel', 'b', '{"owner":"Lab team"}')`, wantDigested: "b"},
		{name: "a new key", sql: "UPDATE qie_mcp.key SET secret = sha256(secret)", wantDigested: "a b"},
		{name: "a site's catalog", catalog: "channel: {description: secret}", wantDigested: "a b"},
		{name: "another build", program: "other", wantDigested: "a b"},
		{name: "a damaged digest", sql: "UPDATE qie_mcp.digest SET packed = set_byte(packed, 40, get_byte(packed, 40) # 1)", wantDigested: "a b"},
		{name: "digests swapped", sql: "UPDATE qie_mcp.digest d SET packed = (SELECT packed FROM qie_mcp.digest WHERE tag <> d.tag)", wantDigested: "a b"},
		{name: "no table", sql: "DROP TABLE qie_mcp.digest", wantDigested: "a b"},
	} {
		t.Run(row.name, func(t *testing.T) {
			url, types, own := storedSite(t), catalog.Builtin(), program
			pgtest.Exec(t, url, row.sql)
			program = func() string { return cmp.Or(row.program, own()) }
			defer func() { program = own }()
			if row.catalog != "" {
				path := filepath.Join(t.TempDir(), "catalog.yaml")
				must(t, os.WriteFile(path, []byte(row.catalog), 0o600))
				var err error
				types, err = catalog.Load(path)
				must(t, err)
			}
			var shown string
			if digested := channelsDigested(func() { shown = start(t, url, types) }); digested != row.wantDigested {
				t.Errorf("digested %q, want %q", digested, row.wantDigested)
			}
			pgtest.Exec(t, url, "DROP TABLE IF EXISTS qie_mcp.digest")
			if want := start(t, url, types); shown != want || strings.Contains(shown, "hunter22") {
				t.Errorf("with stored digests:\n%s\nwithout:\n%s", shown, want)
			}
		})
	}
}

func TestStoringDoesOnlyWhatIsNewAndDropsWhatIsGone(t *testing.T) {
	url := storedSite(t)
	pgtest.Exec(t, url, `DELETE FROM qie.channel WHERE id = 'a';
		INSERT INTO qie.channel (id, zone_id, name, body) VALUES ('c', 'z', 'C', '{}'),
			('large', 'z', 'Large', jsonb_build_object('ackScript', 'f()' || repeat(' ', `+fmt.Sprint(maxStoredBody)+`)))`)
	for _, want := range []string{"c", ""} {
		if digested := channelsDigested(func() { storeDigests(t, url) }); digested != want {
			t.Errorf("storing digested %q, want %q", digested, want)
		}
	}
	if count := pgtest.Query[int](t, url, "SELECT count(*) FROM qie_mcp.digest WHERE packed <> ''"); count != 2 {
		t.Errorf("%d digests are stored, want those of b and c", count)
	}
	var shown string
	if digested := channelsDigested(func() { shown = start(t, url, nil) }); digested != "large" || !strings.HasSuffix(shown, "[large] [b]") {
		t.Errorf("a server digested %q, and the callers are %s", digested, shown[len(shown)-20:])
	}
}

func TestDigestsAreStoredAndReadWithoutPreparedStatements(t *testing.T) {
	url := storedSite(t) + "&default_query_exec_mode=exec"
	pgtest.Exec(t, url, "DELETE FROM qie_mcp.digest")
	storeDigests(t, url)
	if digested := channelsDigested(func() { start(t, url, nil) }); digested != "" {
		t.Errorf("a server digested %q", digested)
	}
}

func TestNoDigestIsStoredForAView(t *testing.T) {
	url := storedSite(t)
	pgtest.ReplaceWithViews(t, url)
	storeDigests(t, url)
	if count := pgtest.Query[int](t, url, "SELECT count(*) FROM qie_mcp.digest"); count != 0 {
		t.Errorf("%d digests are stored, though a view may give one version to two bodies", count)
	}
}
