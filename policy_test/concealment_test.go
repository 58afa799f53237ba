package policy_test

import (
	"flag"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"qie-mcp/internal/analysis"
	"qie-mcp/internal/call"
	"qie-mcp/internal/catalog"
	"qie-mcp/internal/testkit/pgtest"
	"qie-mcp/internal/testkit/sitetest"
	"qie-mcp/internal/text/doc"
	"qie-mcp/internal/tools"
)

var seeds = flag.Uint64("seeds", 4, "how many random sites the concealment proof tries under each policy")

const (
	// observer is the user from whom things are hidden.
	observer = "user-0"
	// leakFound starts the message of a failed proof.
	leakFound = "the twin can be told apart"
)

// TestConcealment proves that no answer depends on what is hidden: a site and a twin that differs
// only there give the same bytes.
func TestConcealment(t *testing.T) {
	for _, r := range regimes {
		t.Run(r.name, func(t *testing.T) {
			met := map[string]int{}
			for seed := range *seeds {
				t.Run(fmt.Sprint("seed", seed), func(t *testing.T) {
					compareTwins(t, newDice(seed), r, met, func(t testing.TB, database string) {
						if seed == 1 { // So that the tools without a pageSize are paged too.
							pgtest.Exec(t, database, `UPDATE qie.system_config SET body = body || '{"mcpMaxPageSize":1}'`)
						}
					})
				})
			}
			if t.Failed() {
				return
			}
			t.Logf("compared %d answers", met["answer"])
			for _, situation := range situations() {
				if met[situation] == 0 {
					t.Errorf("no generated case has: %s", situation)
				}
			}
		})
	}
}

func compareTwins(t *testing.T, d dice, r regime, met map[string]int, reshape ...func(t testing.TB, database string)) {
	original := randomSite(d, r)
	giveObserverAccess(original)
	// Chance seldom gives the observer an unused object, or two pages of channels and of one field.
	for _, id := range []string{"idle-a", "idle-b"} {
		original.put(&object{key: key{catalog.Channel, id}, zoneID: "zone-0", name: id, status: "stopped"})
	}
	const script = `"script":"var password = 'hunter22';\nsource.getNode('PID-3');\nsource.getNode('PID-3.1');"`
	original.put(&object{key: key{catalog.PublishedFunction, "forgotten"}, zoneID: "zone-0", name: "forgotten", fields: []string{script}})
	database := pgtest.NewDatabase(t)
	original.commit(t, database)
	giveAPast(t, original.model, newDice(uint64(len(original.sql))), database)

	twin, clone := original.edit(d), pgtest.Clone(t, database)
	changeWhatIsHidden(twin)
	twin.commit(t, clone)
	changeHiddenHistory(t, clone)
	countDifferences(original.model, twin.model, met)
	for _, change := range reshape {
		change(t, database)
		change(t, clone)
	}
	sitetest.StoreDigests(t, database) // The twin's server makes its own, so this also proves that they are alike.

	options := sitetest.Options{Policy: r.source(t), Now: func() time.Time { return now }, Limits: call.Limits{LargeMessage: largeMessage}}
	twins := twinSites{t: t, met: met, sites: [2]*sitetest.Site{sitetest.Serve(t, database, options), sitetest.Serve(t, clone, options)}}
	twins.findExcused()
	for _, q := range slices.Concat(everyQuestion(), aboutHistory()) {
		twins.compare(q)
	}
	twins.compareReports()
}

// giveObserverAccess opens zone-0 and perhaps zone-1, directly or through a role. Others hold grants too.
func giveObserverAccess(e *edit) {
	e.flipMembership(membership{observer, "role-0"})
	for _, zone := range keysOf(catalog.Zone)[:1+e.IntN(2)] {
		e.flipGrant(grant{pick(e.dice, []key{{catalog.User, observer}, {catalog.Role, "role-0"}}), zone.id, pick(e.dice, permissions)})
		e.flipGrant(grant{key{catalog.User, "user-1"}, zone.id, pick(e.dice, permissions)})
	}
}

func changeWhatIsHidden(e *edit) {
	e.put(e.newObject(key{catalog.Zone, "zone-3"}, ""))
	if zone := (key{catalog.Zone, "zone-2"}); e.oneIn(3) {
		e.remove(zone)
	} else {
		e.put(e.newObject(zone, ""))
	}
	for _, k := range keysOf(typesInZones...) {
		switch {
		case e.sees(observer, e.objects[k]):
		case e.oneIn(3):
			e.remove(k)
		default:
			hidden := e.inSomeZone(k)
			for e.sees(observer, hidden) {
				hidden = e.inSomeZone(k)
			}
			e.put(hidden)
		}
	}
	e.put(e.newObject(key{catalog.SystemConfig, catalog.LiveConfigID}, ""))
	e.remove(key{catalog.User, "user-3"})
	e.remove(key{catalog.Role, "role-3"})
	e.put(e.newObject(key{catalog.User, "user-4"}, ""))
	e.flipGrant(grant{key{catalog.User, "user-1"}, "zone-3", pick(e.dice, permissions)})
	e.flipMembership(membership{"user-1", "role-0"})
	e.flipAdministrator(key{catalog.User, "user-2"})
	e.run("UPDATE qie.user SET name = name || ' renamed' WHERE id <> '%s'; UPDATE qie.role SET name = name || ' renamed'", observer)
}

type twinSites struct {
	t     *testing.T
	sites [2]*sitetest.Site
	met   map[string]int
	// excused are the objects whose hiddenUsages differs, and so perhaps their unusedObject finding.
	excused []key
}

func (w *twinSites) findExcused() {
	for _, k := range keysOf(catalog.UsableTypes...) {
		if askUsages(k).put(w.sites[0], observer).JSON("/hiddenUsages") != askUsages(k).put(w.sites[1], observer).JSON("/hiddenUsages") {
			w.excused = append(w.excused, k)
			w.met["hiddenUsages differs"]++
		}
	}
}

// essence is an answer's text without the two differences that are allowed. An unusedObject finding
// may follow from hiddenUsages and move every later page, so such findings are compared all together.
func (w *twinSites) essence(site *sitetest.Site, q question, answer sitetest.Answer) string {
	if !mayFindUnused(q) || answer.Code != "" {
		return strings.Replace(answer.Text, `"hiddenUsages":true`, `"hiddenUsages":false`, 1)
	}
	text := ""
	for _, finding := range answer.Get("findings").Items {
		about := finding.Get("object")
		if finding.Get("check").Text != "unusedObject" || !slices.Contains(w.excused, key{catalog.Type(about.Get("type").Text), about.Get("id").Text}) {
			text += string(finding.Append(nil))
		}
	}
	if next := answer.Get("nextCursor").Text; next != "" {
		return text + w.essence(site, q, q.with("cursor", next).put(site, observer))
	}
	rest := answer.Clone()
	rest.Delete("findings")
	return text + string(rest.Append(nil))
}

func mayFindUnused(q question) bool {
	check := doc.MustParse([]byte(q.arguments)).Get("check").Text
	return q.tool == "check_config" && (check == "" || check == "unusedObject")
}

// compare puts a question to both sites, and follows its cursor or range to the end.
func (w *twinSites) compare(q question) {
	answer := q.put(w.sites[0], observer)
	if original, twin := w.essence(w.sites[0], q, answer), w.essence(w.sites[1], q, q.put(w.sites[1], observer)); original != twin {
		w.t.Fatalf("%s by %s:\n%s\n%s", leakFound, q, original, twin)
	}
	w.count(q, answer)
	for field, argument := range map[string]string{"nextCursor": "cursor", "nextRange": "range"} {
		if next := answer.Get(field).Text; next != "" && !mayFindUnused(q) {
			w.compare(q.with(argument, next))
		}
	}
}

func (w *twinSites) count(q question, answer sitetest.Answer) {
	w.met["answer"]++
	if answer.Code != "" {
		w.met["error "+answer.Code]++
		return
	}
	for _, argument := range doc.MustParse([]byte(q.arguments)).Fields {
		w.met[q.tool+" answers with "+argument.Name]++
	}
	for _, field := range answer.Fields {
		w.met["rows in "+field.Name] += len(field.Value.Items)
	}
	for _, reason := range answer.Rows("notSeen", "/reason") {
		w.met["not seen "+reason]++
	}
	for _, check := range answer.Rows("findings", "/check") {
		w.met["finding "+check]++
	}
}

// situations must all occur, or the proof says less than it seems to.
func situations() []string {
	all := []string{"hiddenUsages differs", "a report has flowcharts"}
	add := func(prefix string, endings ...string) {
		for _, ending := range endings {
			all = append(all, prefix+" "+ending)
		}
	}
	add("a readable reference's target is", "added", "changed", "deleted")
	add("a readable and a differing object share", "name", "queue id", "AE title", "port")
	add("error", "not_found", "forbidden", "invalid_argument", "invalid_cursor", "invalid_path", "invalid_range", "too_large")
	add("rows in", "changes", "differences", "items", "usages", "possibleUsages", "channels", "matches", "unknownHosts", "endpoints", "uses", "feeds", "fedBy", "dynamicTargets", "possibleChannels", "notSeen", "cut", "targets", "sharedCache", "zones")
	add("not seen", "unclassifiedField", "encryptedHost", "runTimeTarget", "otherZones")
	add("finding", analysis.CheckNames()...)
	for _, tool := range tools.All {
		for _, param := range tool.Params {
			add(tool.Name+" answers with", param.Name)
		}
	}
	return all
}

func countDifferences(original, twin *model, met map[string]int) {
	readable := original.readable(observer)
	for _, k := range keysOf(typesInZones...) {
		change, hidden := "changed", twin.objects[k]
		switch before := original.objects[k]; {
		case before == hidden:
			continue
		case before == nil:
			change = "added"
		case hidden == nil:
			change, hidden = "deleted", before
		}
		for _, o := range readable {
			if slices.ContainsFunc(o.mentions, func(n mention) bool { return n.how == byID && n.text == k.id }) {
				met["a readable reference's target is "+change]++
			}
			for trait, value := range o.traits() {
				if o.kind == k.kind && hidden.traits()[trait] == value {
					met["a readable and a differing object share "+trait]++
				}
			}
		}
	}
}

func (o *object) traits() map[string]string {
	switch o.kind {
	case catalog.Channel:
		return map[string]string{"queue id": o.alias, "port": strconv.Itoa(o.port)}
	case catalog.DICOMConnection:
		return map[string]string{"AE title": o.alias}
	}
	return map[string]string{"name": o.name}
}
