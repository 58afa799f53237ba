package importer_test

import (
	"fmt"
	"strings"
	"testing"

	"qie-mcp/internal/importer"
)

func numbered(format string, times int) string {
	var text strings.Builder
	for i := range times {
		fmt.Fprintf(&text, format, i)
	}
	return text.String()
}

func TestEachLimitRefusesByName(t *testing.T) {
	const values, zone = "limit of 100000 values", `$type: zone, id: z, name: Z, `
	half := text("<objects>" + numbered(`<zone referenceId="%d" name="Z"/>`, 20_000) + "</objects>")
	memberships := numbered(`{"id":"r%d"},`, 40_000)
	user := text(`{"objects":[{"$type":"user","id":"u","name":"U","roles":[` + memberships + `{"id":"0"}]}]}`)
	for _, test := range []struct {
		name, want string
		files      []importer.File
	}{
		{"JSON list", values, []importer.File{text(`{"objects":[{"x":[` + strings.Repeat("1,", 100_000) + `1]}]}`)}},
		{"YAML list", values, []importer.File{site(`x: [` + strings.Repeat("1,", 100_000) + `1]`)}},
		{"XML elements", values, []importer.File{export(`<channel>` + strings.Repeat("<a/>", 100_000) + `</channel>`)}},
		{"XML elements that fit nothing", values, []importer.File{export(strings.Repeat("<a/>", 100_001))}},
		{"XML attributes", "the element holds more than the " + values, []importer.File{export(`<channel` + strings.Repeat(` a='>'`, 100_001) + `/>`)}},
		{"YAML tree", "limit of 40 MiB plus 6 times", []importer.File{site(`x: [` + strings.Repeat("1,", 1e6) + `1]`)}},
		{"aliases that are stored", "limit of 8 MiB plus 2 times", []importer.File{
			site(zone + `t: &t ` + strings.Repeat("x", 1e5) + `, x: [` + strings.Repeat("*t,", 100) + `]`)}},
		{"aliases", "aliases expand past the limit of 64 MiB", []importer.File{
			site(zone + `t: &t ` + strings.Repeat("x", 1e5) + `, x: [` + strings.Repeat("*t,", 700) + `]`)}},
		{"objects of all files", "limit of 30000 objects", []importer.File{half, half}},
		{"memberships of all files", "limit of 100000 permissions", []importer.File{user, user, user}},
	} {
		// No writer is given: a refusal comes before the database is touched.
		if _, err := importer.Import(t.Context(), nil, test.files, importer.Options{}); !strings.Contains(fmt.Sprint(err), test.want) {
			t.Errorf("%s: got %v, want %s", test.name, err, test.want)
		}
	}
}

func TestTheReportDoesNotGrowWithUnknownNames(t *testing.T) {
	report := newDatabase(t).load(importer.Options{}, export(numbered("<a%d/>", 1500)))
	if len(report.Skipped) != 1001 || report.Skipped["others"] != 500 {
		t.Errorf("%d names, %d others", len(report.Skipped), report.Skipped["others"])
	}
}

func TestControlCharactersInXML(t *testing.T) {
	db := newDatabase(t, text(`<?xml version="1.1" encoding="UTF-8"?><objects><zone referenceId="z" name="Z">
		<channel referenceId="c" name="C" script2="a&#x1C;&#11;&#x0000d;&#65;&amp;#x1C;"><!-- <![CDATA[ -->
		<ackScript>&#x0b;<![CDATA[&#x1C;]]>&#28;</ackScript></channel></zone></objects>`))
	db.expectBody("channel", "c", "", `{"script2":"a\u001c\u000b\rA&#x1C;","ackScript":"\u000b&#x1C;\u001c"}`)
}

func TestNoncharactersInXMLStayAsTheyAre(t *testing.T) {
	db := newDatabase(t, text(`<objects><zone referenceId="z" name="Z"><channel referenceId="c" name="C">
		<ackScript>`+"\uFDD01c \uFDEC \uFDD0--"+` &#xfdd0;1c &#64976; &#xFDDB; <![CDATA[`+"\uFDD00b"+`]]></ackScript></channel></zone></objects>`))
	db.expectBody("channel", "c", "", `{"ackScript":"\uFDD01c \uFDEC \uFDD0-- \uFDD01c \uFDD0 \uFDDB \uFDD00b"}`)
}
