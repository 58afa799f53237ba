package policy

import (
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/bundle"

	"qie-mcp/policies"
)

const siteHelpers = `package qie
import future.keywords.not
import future.keywords.or
owners := {"o-1": "ann", "o-2": "bob"}
cleared := {"ann": ["Tox", "Lab"], "cy": ["Tox"]}
prefixes := {"t": "privacy", "l": "lab"}
folded := lower(input.object.name)
sensitive if contains(folded, "tox")
in_group(name) if name in input.user.groups
is_named(prefix) if startswith(input.object.name, prefix)
level := 2 if administrator else := 1 if count(input.user.groups) > 0 else := 0
both := 1 if sensitive
both := 2 if in_group("lab")
`

// builtinWith compiles the built-in policy with further rules, which may fault.
func builtinWith(t testing.TB, rules string) *Policy {
	t.Helper()
	sources := map[string]string{"site.rego": siteHelpers + rules}
	names, _ := fs.Glob(policies.Rego, "*.rego")
	for _, name := range names {
		if text, _ := fs.ReadFile(policies.Rego, name); !strings.HasSuffix(name, "_test.rego") {
			sources[name] = string(text)
		}
	}
	b := Bundle{Bundle: bundle.Bundle{Data: map[string]any{}}}
	for name, text := range sources {
		b.Modules = append(b.Modules, bundle.ModuleFile{Path: name, Raw: []byte(text), Parsed: ast.MustParseModule(text)})
	}
	p, err := compile(t.Context(), b, quiet)
	if err != nil {
		t.Fatalf("%v in:\n%s", err, rules)
	}
	return p
}

// conditions read the user, the question or both, in as many ways as we could think of. # is a fresh number.
var conditions = []string{
	`not administrator`, `"privacy" in input.user.groups`, `input.user.name == "ann"`, `level < 2`, `"edit" in zone_permissions`,
	`input.object.name == "Tox"`, `input.object.id == "o-1"`, `regex.match("[12]$", input.object.id)`, `sensitive`, `not sensitive`,
	`input.action == "read_script"`, `input.object.type != "channel"`, `input.settings.returnMessageContent`, `bare_zone_id == "z-1"`,
	`input.object.environment == "test"`, `owners[input.object.id] != input.user.name`, `not input.object.name in cleared[input.user.name]`,
	`contains(folded, input.user.name)`, `some p#, g# in prefixes; startswith(folded, p#); not in_group(g#)`,
	`some g# in input.user.groups; is_named(upper(substring(g#, 0, 1)))`, `in_group(folded)`, `every g# in input.user.groups { g# != folded }`,
	`count([1 | some g# in input.user.groups; contains(g#, substring(folded, 0, 1))]) > 0`, `sensitive or level == 1`,
	`not { sensitive; administrator }`, `object.get(input, ["object", "name"], "") == "Lab"`, `some k# in ["id", "name"]; input.object[k#] == "Lab"`,
	`n# := input.object.name; not administrator; endswith(n#, "x")`, `$"{input.user.name}/{input.object.id}" == "ann/o-2"`,
	`to_number(input.user.name) > 0`, `to_number(input.object.name) > 0`, `both == 1`, `sensitive with input.object.name as input.user.name`,
}

func randomRules(random *rand.Rand) (rules string) {
	heads := []string{`withheld`, `withheld`, `omit["url"] := "site"`, `grounds contains "site"`, `omit[sprintf("f%s", [folded])] := input.user.name`}
	for range 1 + random.IntN(3) {
		var body []string
		for i := range 1 + random.IntN(3) {
			body = append(body, strings.ReplaceAll(conditions[random.IntN(len(conditions))], "#", fmt.Sprint(i)))
		}
		rules += heads[random.IntN(len(heads))] + " if { " + strings.Join(body, "; ") + " }\n"
	}
	return rules
}

func randomInput(random *rand.Rand) Input {
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	in := Input{
		Action: Actions[random.IntN(len(Actions))], Settings: Settings{random.IntN(4) == 0},
		User: User{
			Name: pick("ann", "bob", "cy", "7"), Administrator: random.IntN(4) == 0, Groups: strings.Fields(pick("", "lab", "privacy", "tox lab")),
			Grants: []Grant{{pick("z-1", "z-1", "z-2"), pick("view", "edit")}},
		},
		Object: Object{Type: pick("channel", "channel", "zone", "user"), ID: pick("o-1", "o-2", "o-3"), Name: pick("Tox", "Lab", "ann", "3"), ZoneID: "z-1", Exists: true},
	}
	if random.IntN(8) == 0 {
		in.Object.Environment, in.Object.ZoneID = "test", "test:z-1"
	}
	return in
}

func TestSharedDecisionsAreThoseOfThePolicyItself(t *testing.T) {
	outcomes := map[string]int{}
	for seed := range uint64(50) {
		random := rand.New(rand.NewPCG(seed, 0))
		rules := randomRules(random)
		p := builtinWith(t, rules)
		for range 120 {
			in := randomInput(random)
			caller := p.For(in.User)
			sibling := in.question()
			sibling.Object.ID, sibling.Object.Name = randomInput(random).Object.ID, randomInput(random).Object.Name
			caller.Decide(sibling) // It leaves decisions behind that must not be taken for this one's.
			got, want := caller.Decide(in.question()), p.Decide(in)
			if forAll := caller.DecideForAll(in.question()); forAll != nil && random.IntN(2) == 0 {
				got = forAll
				outcomes[fmt.Sprint("for all ", p.ReadsIdentity())]++
			}
			if got.Outcome != want.Outcome || got.Fault != want.Fault || !want.Fault && got.Reason != want.Reason || !maps.Equal(got.Omit, want.Omit) {
				t.Fatalf("%+v under\n%sgot %+v, want %+v", in, rules, *got, want)
			}
			outcomes[fmt.Sprint(want.Outcome, want.Fault)]++
		}
	}
	if len(outcomes) != 6 {
		t.Errorf("not every outcome was met: %v", outcomes)
	}
}

func TestUsersAndObjectsThatAPolicyCannotTellApartShareDecisions(t *testing.T) {
	p := builtinWith(t, `withheld if { some p, g in prefixes; startswith(folded, p); not in_group(g); not administrator }`)
	for i := range 50 {
		caller := p.For(User{ID: fmt.Sprint(i), Name: fmt.Sprint("user", i), Grants: []Grant{{"z-1", "view"}, {fmt.Sprint("z-other-", i), "edit"}}})
		for _, name := range []string{"Tox", "ADT", "Orders"} {
			caller.Decide(Question{Action: Read, Object: Object{Type: "channel", ID: fmt.Sprint(name, i), Name: fmt.Sprint(name, i), ZoneID: "z-1", Exists: true}})
		}
	}
	if zone := p.cache.Load().zones[zoneKey{id: "z-1"}]; len(zone.classes) != 1 || len(zone.kinds) != 2 {
		t.Errorf("%d classes of user and %d kinds of question, want 1 and 2", len(zone.classes), len(zone.kinds))
	}
}

func TestObjectsThatCompareAlikeWithAUserShareDecisions(t *testing.T) {
	for _, rules := range []string{
		`withheld if not contains(input.object.name, input.user.name)`,
		`withheld if not contains(folded, input.user.name)`,
		`withheld if not is_named(input.user.name)`,
	} {
		caller := builtinWith(t, rules).For(User{Name: "ann", Grants: []Grant{{"z-1", "view"}}})
		for i := range 20 {
			for name, want := range map[string]Outcome{"ann": Allow, "bob": NotFound} {
				object := Object{Type: "channel", ID: fmt.Sprint(name, i), Name: fmt.Sprint(name, i), ZoneID: "z-1", Exists: true}
				if got := caller.Decide(Question{Action: Read, Object: object}).Outcome; got != want {
					t.Errorf("%s for %s under: %s", got, object.Name, rules)
				}
			}
		}
		if compared := len(caller.ClassIn("z-1", "").compared); compared != 2 {
			t.Errorf("%d whole decisions, want 2, under: %s", compared, rules)
		}
	}
}

func TestUsersShareTheDecisionsThatNeverComeToComparingThem(t *testing.T) {
	p := builtinWith(t, `withheld if contains(input.user.name, input.object.name)`)
	question := Question{Action: Read, Object: Object{Type: "channel", ZoneID: "z-1", Exists: true}}
	outsider := func(name string) *Decision { return p.For(User{Name: name}).DecideForAll(question) }
	if ann, bob := outsider("ann"), outsider("bob"); ann == nil || ann != bob || ann.Outcome != NotFound {
		t.Errorf("two users without a grant got %+v and %+v, want one refusal", ann, bob)
	}
	if got := p.For(User{Name: "ann", Grants: []Grant{{"z-1", "view"}}}).DecideForAll(question); got != nil {
		t.Errorf("a viewer got %+v for all objects", got)
	}
}

func TestAskingForWhatIsMissingTakesNoRoom(t *testing.T) {
	p := builtinWith(t, `withheld if sensitive`)
	caller := p.For(viewer)
	for i := range 20 {
		caller.Decide(Question{Action: List, Object: Object{Type: "channel", ZoneID: fmt.Sprint(i)}})
		caller.Decide(Question{Action: Read, Object: Object{Type: "channel", ID: fmt.Sprint(i)}})
	}
	if size := p.cache.Load().size.Load(); size != 0 {
		t.Errorf("the cache holds %d entries", size)
	}
}

func TestReadsEverything(t *testing.T) {
	granted := User{Administrator: true, Grants: viewer.Grants}
	for rules, want := range map[string]bool{
		``: true,
		`withheld if { sensitive; not administrator }`:                                  true,
		`withheld if { bare_zone_id == "z-1"; not administrator }`:                      true,
		`withheld if { sensitive; input.action == "read_script" }`:                      true,
		`omit["url"] := "site" if input.object.zoneId == "z-1"`:                         true,
		`withheld if sensitive`:                                                         false,
		`withheld if input.object.id == "o-1"`:                                          false,
		`withheld if input.object.zoneId != "z-1"`:                                      false,
		`withheld if input.object.environment == "test"`:                                false,
		`withheld if input.object.type == "package"`:                                    false,
		`withheld if { input.object.name == "Tox"; input.object.zoneId == "z-1" }`:      false,
		`withheld if { some name in ["a", "b"]; name == input.object.name }`:            false,
		`withheld if input.object.name == input.object.id`:                              false,
		`withheld if "view" in zone_permissions`:                                        false,
		`withheld if owners[input.object.id]`:                                           false,
		`withheld if { is_named("Tox") with input.object.name as input.object.zoneId }`: false,
	} {
		if got := builtinWith(t, rules).For(granted).ReadsEverything(Settings{}); got != want {
			t.Errorf("%t for an administrator under: %s", got, rules)
		}
	}
	if builtin(t).For(viewer).ReadsEverything(Settings{}) {
		t.Error("a viewer of one zone reads everything")
	}
}

func TestWhatAPolicyNeverMentionsIsRefused(t *testing.T) {
	const allow = `decision := {"outcome": "allow", "reason": "open"}`
	inTest, past := reading, reading
	inTest.Object.Environment, past.Action = "test", ReadHistory
	for source, want := range map[string][2]Outcome{
		allow: {NotFound, NotFound},
		allow + ` if object.get(input.object, "name", "") != "x"`:        {NotFound, NotFound},
		allow + ` if object.get(input.object, "environment", "") != "x"`: {Allow, NotFound},
		allow + ` if input.object.environment != "x"`:                    {Allow, NotFound},
		allow + ` if input.action in {"read", "read_history"}`:           {NotFound, Allow},
	} {
		p := compiled(t, source, quiet)
		if got := [2]Outcome{p.Decide(inTest).Outcome, p.For(viewer).Decide(past.question()).Outcome}; got != want {
			t.Errorf("another environment and history give %v under: %s", got, source)
		}
	}
}
