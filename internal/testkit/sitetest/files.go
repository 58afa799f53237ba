package sitetest

import (
	"context"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"qie-mcp/internal/catalog"
	"qie-mcp/internal/importer"
	"qie-mcp/internal/importer/demo"
	"qie-mcp/internal/policy/source"
	"qie-mcp/internal/store"
	"qie-mcp/internal/testkit/exports"
	"qie-mcp/internal/testkit/pgtest"
	"qie-mcp/internal/visibility"
)

// Path returns a path within the repository.
func Path(parts ...string) string {
	_, here, _, _ := runtime.Caller(0)
	return filepath.Join(append([]string{filepath.Dir(here), "..", "..", ".."}, parts...)...)
}

// Fixture is the small site of testdata/site.json.
func Fixture(t testing.TB) importer.File {
	t.Helper()
	file, err := importer.ReadFile(Path("testdata", "site.json"))
	Must(t, err)
	return file
}

// Hospital is the demo's site.
func Hospital(t testing.TB) importer.File {
	t.Helper()
	data, err := demo.Site(time.Now())
	Must(t, err)
	return importer.File{Name: "hospital.yaml", Data: data}
}

// Export is one of the real QIE exports.
func Export(t testing.TB, name string) importer.File {
	t.Helper()
	file, err := importer.ReadFile(exports.Path(t, name))
	Must(t, err)
	return file
}

// Objects is a site file of the given JSON objects.
func Objects(objects ...string) importer.File {
	return importer.File{Name: "site.json", Data: []byte(`{"objects":[` + strings.Join(objects, ",\n") + `]}`)}
}

// Database returns the URL of a new database that holds the files.
func Database(t testing.TB, files ...importer.File) string {
	t.Helper()
	url := pgtest.NewDatabase(t)
	Import(t, url, files...)
	return url
}

// Import loads files into a database.
func Import(t testing.TB, url string, files ...importer.File) {
	t.Helper()
	writer, err := store.OpenWriter(context.Background(), url)
	Must(t, err)
	defer writer.Close()
	_, err = importer.Import(context.Background(), writer, files, importer.Options{Force: true})
	Must(t, err)
}

// StoreDigests does what the command import does after its import.
func StoreDigests(t testing.TB, url string) {
	t.Helper()
	database, err := store.Open(context.Background(), url)
	Must(t, err)
	defer database.Close()
	Must(t, visibility.StoreDigests(context.Background(), database, catalog.Builtin()))
}

// Start serves the files from a new database, with the zero Options.
func Start(t testing.TB, files ...importer.File) *Site {
	t.Helper()
	return Serve(t, Database(t, files...), Options{})
}

// Policy writes a policy directory of one Rego file.
func Policy(t testing.TB, rego string) source.Config {
	t.Helper()
	dir := t.TempDir()
	Must(t, os.WriteFile(filepath.Join(dir, "policy.rego"), []byte(rego), 0o600))
	return source.Config{Location: dir}
}
