package report_test

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"html"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"qie-mcp/internal/report"
	"qie-mcp/internal/testkit/pgtest"
	"qie-mcp/internal/testkit/sitetest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

func write(t *testing.T, site *sitetest.Site, user, zone string) map[string]string {
	t.Helper()
	files, err := report.Make(t.Context(), site.Server, report.Options{User: user, Zone: zone, Now: time.Now()})
	sitetest.Must(t, err)
	byName := map[string]string{}
	for _, file := range files {
		byName[file.Name] = string(file.Content)
	}
	return byName
}

func check(t *testing.T, what, text string, has, lacks []string) {
	t.Helper()
	for _, part := range slices.Concat(has, lacks) {
		if want := slices.Contains(has, part); strings.Contains(text, part) != want {
			t.Errorf("%s holds %q: %t, want %t", what, part, !want, want)
		}
	}
}

func TestTheDemosReportShowsEachUserTheirOwn(t *testing.T) {
	site := sitetest.Start(t, sitetest.Hospital(t))
	files := write(t, site, "admin", "")
	check(t, "the page", files["index.html"],
		[]string{"The whole site", site.Server.PolicyRevision(), "Toxicology Extract", "error-desk, lab-analyst", "port clash", "Recent changes"},
		[]string{"CANARY", "<script", "could not be laid out", "no chart", "otherZones"})
	if charts := strings.Count(files["index.html"], "<svg "); charts != 1+6+36 {
		t.Errorf("%d charts for the site, its 6 zones and its 36 channels", charts)
	}
	check(t, "endpoints.csv", files["endpoints.csv"], []string{"LIS Heartbeat,ch-heartbeat,connect,http,10.20.30.40,8080,,,no,,,script"}, []string{"CANARY"})
	check(t, "findings.csv", files["findings.csv"], []string{"hardCodedCredential,Lab,channel,LIS Heartbeat"}, []string{"CANARY"})

	before := len(site.Audit())
	for name, content := range write(t, site, "lab-analyst", "") {
		check(t, name, content, []string{"Lab"}, []string{"CANARY", "Toxicology", "Research", "EHR Outbound", "Who can read what", "error-desk"})
	}
	described := 0
	for _, record := range site.Audit()[before:] {
		if record.Get("user").Text == "lab-analyst" && record.Get("tool").Text == "describe_channel" {
			described++
		}
	}
	if described != 11 {
		t.Errorf("the audit log has %d of the analyst's 11 channels", described)
	}
	check(t, "the analyst's page", write(t, site, "lab-analyst", "")["index.html"], []string{"otherZones", "The zones that lab-analyst can read"}, nil)
	check(t, "one zone", write(t, site, "admin", "radiology")["channels.csv"], []string{"Prefetch Priors"}, []string{"ADT In"})

	for _, options := range []report.Options{{User: "nobody"}, {User: "lab-analyst", Zone: "Research"}} {
		if files, err := report.Make(t.Context(), site.Server, options); err == nil || files != nil {
			t.Errorf("%+v gives a report", options)
		}
	}
}

func TestTheExportsReportNamesTheirDatesAndBlindSpots(t *testing.T) {
	site := sitetest.Start(t, sitetest.Objects(admin), sitetest.Export(t, "qie_MicrosoftDICOM_20221123.qie"))
	check(t, "the page", write(t, site, "admin", "")["index.html"],
		[]string{"2022-11-23 19:53", "encryptedHost: MicrosoftDICOMWeb, ORTHANC, qieToAzure", "runTimeTarget"}, []string{"CANARY", "Q0FOQVJZ", "could not be laid out"})
}

const admin = `{"$type":"user","id":"u","name":"admin","administrator":true}`

func TestAZonesOwnFieldsAreNotTakenForAToolsVerdict(t *testing.T) {
	site := sitetest.Start(t, sitetest.Objects(admin, `{"$type":"zone","id":"z","name":"Z","description":"Still here","error":"x","complete":"y"}`))
	check(t, "the page", write(t, site, "admin", "")["index.html"], []string{"Still here"}, nil)
}

func TestNothingThatAToolCutsIsSilentlyLeftOut(t *testing.T) {
	objects, want := []string{admin, `{"$type":"system_config","id":"live","mcpReadCapBytes":100}`}, []string{"kind19, and 2 more."}
	for i := range 210 {
		objects = append(objects, fmt.Sprintf(`{"$type":"zone","id":"z%03d","name":"Ward %03[1]d"}`, i))
		want = append(want, fmt.Sprintf(`<td class="name">Ward %03d<td><td class="number">`, i))
	}
	for i := range 22 {
		objects = append(objects, fmt.Sprintf(`{"$type":"channel","id":"c%d","zoneId":"z000","name":"C%[1]d","messageSource":"kind%02[1]d"}`, i))
	}
	check(t, "the page", write(t, sitetest.Start(t, sitetest.Objects(objects...)), "admin", "")["index.html"], want, nil)
}

var awkwardNames = []string{"</svg><script>", "</svg><script>document.title='ran'</script>", "=1+1", " @x;-2+3", `"><img src=x>`, "Größe, été"}

func awkwardReport(t *testing.T) map[string]string {
	objects := []string{admin, `{"$type":"zone","id":"z","name":"</title><script>"}`}
	for i, name := range awkwardNames {
		// Each has a node that leads to itself, and feeds its own queue.
		objects = append(objects, fmt.Sprintf(`{"$type":"channel","id":"c%d","zoneId":"z","name":%q,"description":%[2]q,"messageSource":"queue","channelQueueId":"q%[1]d",`+
			`"ackScript":"qie.sendToChannelQueue('q%[1]d')","nodes":[{"id":"n","index":2,"nodeType":"mapping","name":%[2]q,"inputNode":true,"pass":[{"id":"n"}]}]}`, i, name))
	}
	return write(t, sitetest.Start(t, sitetest.Objects(objects...)), "admin", "")
}

func TestSpreadsheetsKeepAccentsAndRunNoFormula(t *testing.T) {
	content, hasMark := strings.CutPrefix(awkwardReport(t)["channels.csv"], "\uFEFF")
	rows, err := csv.NewReader(strings.NewReader(content)).ReadAll()
	sitetest.Must(t, err)
	var names []string
	for _, row := range rows[1:] {
		names = append(names, row[1])
	}
	for _, want := range []string{"'=1+1", "Größe, été", "@x;'-2+3"} {
		if !hasMark || !slices.ContainsFunc(names, func(name string) bool { return strings.HasSuffix(name, want) }) {
			t.Errorf("no %q after a byte order mark (%t): %q", want, hasMark, names)
		}
	}
	if formula := regexp.MustCompile(`(?m)(^|[,;])"? *[=@+-]`).FindString(content); formula != "" {
		t.Errorf("a cell starts a formula: %q", formula)
	}
}

func TestNamesStayTextInABrowser(t *testing.T) {
	chromium, err := exec.LookPath("chromium")
	if err != nil && os.Getenv("CI") == "" {
		t.Skip("needs chromium on PATH")
	}
	// Without its content security policy, so that the markup itself must be harmless.
	page := regexp.MustCompile(`<meta http-equiv[^>]*>`).ReplaceAllString(awkwardReport(t)["index.html"], "")
	path := filepath.Join(t.TempDir(), "index.html")
	sitetest.Must(t, os.WriteFile(path, []byte(page), 0o600))
	args := []string{
		"--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking", "--disable-component-update", "--disable-sync",
		"--user-data-dir=" + t.TempDir(), "--dump-dom", "file://" + path,
	}
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox")
	}
	dom, err := exec.CommandContext(t.Context(), chromium, args...).Output()
	sitetest.Must(t, err)

	// The browser writes back what it parsed, with < escaped in all text. In an attribute older ones leave it.
	parsed := regexp.MustCompile(`aria-label="[^"]*"`).ReplaceAllString(string(dom), "")
	check(t, "the page", parsed, []string{"<title>QIE interface report", `>&lt;/svg&gt;&lt;script&gt;</text>`, `>=1+1</text>`}, []string{"<script", "<img"})
	if charts := bytes.Count(dom, []byte("<svg ")); charts != 1+len(awkwardNames) {
		t.Errorf("%d charts", charts)
	}
	for _, name := range awkwardNames {
		check(t, "the text", html.UnescapeString(parsed), []string{strings.TrimSpace(name) + "</a>"}, nil)
	}
}
