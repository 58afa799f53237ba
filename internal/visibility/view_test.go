package visibility_test

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"qie-mcp/internal/catalog"
	"qie-mcp/internal/store"
	"qie-mcp/internal/testkit/memsite"
	"qie-mcp/internal/visibility"
)

const admin, analyst = memsite.Admin, memsite.Analyst

func named(name string, object store.Object) store.Object {
	object.Name = name
	return object
}

func TestAnIDOrANameFindsOnlyWhatTheCallerMayRead(t *testing.T) {
	site := memsite.Open(t,
		named("ADT In", memsite.Channel("adt", "")), memsite.In(memsite.Research, named("adt in", memsite.Channel("study", ""))),
		memsite.In(memsite.Copy, named("ADT In", memsite.Channel("adt", ""))),
		named("adt", memsite.Channel("decoy", "")), named("study", memsite.Channel("namesake", "")),
		named("password=hunter22", memsite.Channel("masked", "")))
	for _, row := range []struct{ user, asked, want string }{
		{analyst, "adt", "adt"}, {analyst, "aDt IN", "adt"}, {analyst, "study", "namesake"}, {admin, "study", "study"},
		{admin, "ADT In", "2 matches"}, {admin, "test:adt in", "test:adt"}, {analyst, "test:ADT In", "not found"}, {analyst, "test:adt", "not found"},
		{analyst, "password=[$secret]", "masked"}, {analyst, "password=hunter22", "not found"}, {analyst, "ADT", "decoy"}, {analyst, "ADT I", "not found"},
	} {
		object, err := site.View(row.user).Get(t.Context(), catalog.Channel, row.asked)
		got := fmt.Sprint(err)
		if ambiguous, isAmbiguous := errors.AsType[*visibility.AmbiguousError](err); isAmbiguous {
			got = fmt.Sprint(len(ambiguous.Matches), " matches")
		} else if err == nil {
			got = object.Named().Show().ID
		}
		if got != row.want {
			t.Errorf("%s asks for %q: got %s, want %s", row.user, row.asked, got, row.want)
		}
	}

	site.Policy = memsite.Policy(t, `withheld if { input.action == "list"; input.object.type == "channel" }`)
	if _, err := site.View(analyst).Get(t.Context(), catalog.Channel, "ADT In"); !errors.Is(err, visibility.ErrNotFound) {
		t.Errorf("a name of what may not be listed: %v", err)
	}
	if zoneID, err := site.View(admin).RequireList(catalog.Package, "test:LAB"); zoneID != memsite.Copy {
		t.Errorf("a zone by its name: %q, %v", zoneID, err)
	}
}

func TestReadScriptRulesTheScriptsOfEveryType(t *testing.T) {
	site := memsite.Open(t, memsite.Function("f", "canary()"), memsite.Object(catalog.DBConnection, "db", `"initScript":"canary()"`),
		memsite.Object(catalog.PublishedMapping, "m", `"functions":[{"$kind":"mapping_function.custom","script":"canary()"}]`))
	site.Policy = memsite.Policy(t, `withheld if { input.action == "read_script"; not administrator }`)
	for id, row := range map[string]struct {
		kind catalog.Type
		path string
	}{"f": {catalog.PublishedFunction, "/script"}, "db": {catalog.DBConnection, "/initScript"}, "m": {catalog.PublishedMapping, "/functions/0/script"}} {
		for user, sees := range map[string]bool{admin: true, analyst: false} {
			scan, object := site.Scan(user, row.kind, id)
			part, _ := object.Part(row.path)
			text, _ := object.TextAt(row.path)
			field, _ := object.FieldAt(row.path)
			missing := fmt.Sprint(slices.Collect(scan.Missing(object)))
			for way, shown := range map[string]string{"whole": string(object.Render(nil)), "part": part.Text, "text": text.Masked, "field": field.Text(), "missing": missing} {
				if strings.Contains(shown, "canary") != sees {
					t.Errorf("%s reads %s as %s: %s", user, id, way, shown)
				}
			}
			if !sees && (string(part.Append(nil)) != `{"$omitted":"script","length":8}` || object.BlindSpots().WithheldScripts != 1) {
				t.Errorf("%s reads %s, with %+v", id, part.Append(nil), object.BlindSpots())
			}
		}
	}
}

func TestMessageContentNeedsItsSettingWhateverThePolicySays(t *testing.T) {
	site := memsite.Open(t, memsite.Object(catalog.Channel, "c", `"sampleMessages":[{"body":"sample"}]`))
	site.Policy = memsite.Policy(t, `message_content_permitted := true`)
	_, channel := site.Scan(admin, catalog.Channel, "c")
	if text, err := channel.ContentAt(t.Context(), "/sampleMessages/0/body"); !errors.Is(err, visibility.ErrContentOff) {
		t.Errorf("got %q, %v", text.Masked, err)
	}
}

func TestARenderedObjectDisclosesItselfAndItsReadableTargets(t *testing.T) {
	site := memsite.Open(t, memsite.Object(catalog.Channel, "c", `"dbConnection":{"id":"db"},"htmlForm":{"id":"hidden"},"nodes":[{"dbConnection":{"id":"db"}}]`),
		memsite.Object(catalog.DBConnection, "db", ""), memsite.In(memsite.Research, memsite.Object(catalog.HTMLForm, "hidden", "")))
	for path, want := range map[string]string{"whole": "channel c, db_connection db", "/nodes": "channel c, db_connection db", "/htmlForm": "channel c"} {
		scan, channel := site.Scan(analyst, catalog.Channel, "c")
		if path == "whole" {
			channel.Render(nil)
		} else {
			channel.Part(path)
		}
		var disclosed []string
		for _, object := range scan.Disclosed() {
			disclosed = append(disclosed, fmt.Sprint(object.Type(), " ", object.ID()))
		}
		if got := strings.Join(disclosed, ", "); got != want {
			t.Errorf("%s disclosed %s, want %s", path, got, want)
		}
	}
}

// TestAViewLeadsToNothingShared follows every exported method and field from a View.
func TestEachObjectIsDisclosedOnceHoweverManyThereAre(t *testing.T) {
	var channels []store.Object
	for i := range 200 {
		channels = append(channels, memsite.Channel(fmt.Sprint("c", i), ""))
	}
	view := memsite.Open(t, channels...).View(analyst)
	for range 2 {
		for channel := range view.List(visibility.Scope{Types: []catalog.Type{catalog.Channel}}) {
			channel.Show()
			channel.Show()
		}
	}
	if got := len(view.Disclosed()); got != len(channels) {
		t.Errorf("%d objects are disclosed, want %d", got, len(channels))
	}
}

func TestBlindSpotsFollowTheScopeAndEveryEdit(t *testing.T) {
	odd := func(kind catalog.Type, id string) store.Object { return memsite.Object(kind, id, `"oddField":"text"`) }
	site := memsite.Open(t, odd(catalog.Channel, "a"), odd(catalog.DBConnection, "db"),
		memsite.In(memsite.Research, odd(catalog.Channel, "r")), memsite.In(memsite.Copy, odd(catalog.Channel, "a")))
	channels := []catalog.Type{catalog.Channel}
	check := func(scope visibility.Scope, besideID string, want int) {
		t.Helper()
		for range 2 {
			scan, beside := site.Scan(memsite.Admin, catalog.Channel, cmp.Or(besideID, "a"))
			if besideID != "" {
				scope.Beside = beside
			}
			if got := scan.BlindSpots(scope).Unclassified; got != want {
				t.Errorf("%d in %v of zone %q beside %q, want %d", got, scope.Types, scope.ZoneID, besideID, want)
			}
		}
	}
	// Each differs from the one before in one way.
	check(visibility.Scope{Types: catalog.InZoneTypes}, "", 4)
	check(visibility.Scope{Types: channels}, "", 3)
	check(visibility.Scope{Types: channels}, "a", 2)
	check(visibility.Scope{Types: channels}, "test:a", 1)
	check(visibility.Scope{Types: channels}, "", 3)
	check(visibility.Scope{Types: channels, ZoneID: memsite.Lab}, "", 1)
	site.Put(odd(catalog.Channel, "b"))
	check(visibility.Scope{Types: channels, ZoneID: memsite.Lab}, "", 2)
}

func TestAViewLeadsToNothingShared(t *testing.T) {
	seen := map[reflect.Type]bool{}
	var visit func(kind reflect.Type, way string)
	visit = func(kind reflect.Type, way string) {
		if seen[kind] {
			return
		}
		seen[kind] = true
		for _, private := range []string{"index.Entry", "index.State", "index.Table", "digest.Digest", "digest.Facts", "redact.Hole", "redact.Object", "policy.", "store.Row"} {
			if strings.HasPrefix(kind.String(), private) {
				t.Errorf("%s leads to %s", way, kind)
			}
		}
		for method := range kind.Methods() {
			for out := range method.Type.Outs() {
				visit(out, way+"."+method.Name)
			}
		}
		switch kind.Kind() {
		case reflect.Pointer, reflect.Slice, reflect.Map:
			visit(kind.Elem(), way)
		case reflect.Func: // an iterator, and its yield
			for in := range kind.Ins() {
				visit(in, way)
			}
		case reflect.Struct:
			for field := range kind.Fields() {
				if field.IsExported() {
					visit(field.Type, way+"."+field.Name)
				}
			}
		}
	}
	visit(reflect.TypeFor[*visibility.View](), "View")
	if !seen[reflect.TypeFor[visibility.Use]()] {
		t.Error("the walk did not get far")
	}
}
