package analysis

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"qie-mcp/internal/analysis/digest"
	"qie-mcp/internal/catalog"
	"qie-mcp/internal/text/lines"
	"qie-mcp/internal/visibility"
)

const (
	expiryWarning = 60 * 24 * time.Hour
	// maxRelated bounds the other objects that one finding names.
	maxRelated = 20
	maxName    = 100
)

// Finding is something about an object that needs attention.
type Finding struct {
	Check string
	Owner visibility.Object
	digest.Location
	Line    int
	Message string
	// Certain is set for a missing reference. It is No when the target may be where the caller cannot see.
	Certain  digest.Maybe
	Inactive bool
	NotAfter string
	Port     int
	// With are the other channels of a port clash, and UsedBy the users of a certificate. Each has up
	// to maxRelated of the Related that there are.
	With, UsedBy []visibility.Object
	Related      int
}

type check struct {
	name      string
	readsText bool
	run       func(*Checker, visibility.Object) []Finding
}

var allChecks = []check{
	{"missingReference", true, (*Checker).missingReferences},
	{"unusedObject", false, (*Checker).unusedObject},
	{"syntaxError", true, (*Checker).syntaxErrors},
	{"hardCodedCredential", true, (*Checker).hardCodedCredentials},
	{"certificateExpiry", false, (*Checker).certificateExpiry},
	{"portClash", false, (*Checker).portClashes},
	{"unreachableNode", false, (*Checker).unreachableNodes},
}

// CheckNames lists the names of the checks.
func CheckNames() (names []string) {
	for _, c := range allChecks {
		names = append(names, c.name)
	}
	return names
}

// Checker checks the objects of one scan.
type Checker struct {
	scan   *visibility.Scan
	checks []check

	// Many objects have the same port, or miss the same type, so each is looked up once.
	listeners map[port][]listener
	seesAll   map[catalog.Type]bool
}

type port struct {
	environment string
	number      int
}

type listener struct {
	channel visibility.Object
	host    string
}

// NewChecker runs one check, or all when only is empty.
func NewChecker(scan *visibility.Scan, only string) *Checker {
	return &Checker{
		scan: scan, checks: slices.DeleteFunc(slices.Clone(allChecks), func(c check) bool { return only != "" && c.name != only }),
		listeners: map[port][]listener{}, seesAll: map[catalog.Type]bool{},
	}
}

// ReadsText reports whether a withheld script or an unclassified field could hold a finding.
func (c *Checker) ReadsText() bool {
	return slices.ContainsFunc(c.checks, func(each check) bool { return each.readsText })
}

// Check returns an object's findings.
func (c *Checker) Check(owner visibility.Object) (findings []Finding) {
	for _, each := range c.checks {
		for _, found := range each.run(c, owner) {
			found.Check, found.Owner = each.name, owner
			findings = append(findings, found)
		}
	}
	return findings
}

func inField(field visibility.Field, line int, message string) Finding {
	return Finding{Location: field.Location(), Line: line, Message: message, Inactive: field.IsInactive()}
}

func (c *Checker) missingReferences(owner visibility.Object) (findings []Finding) {
	if !c.scan.IsIndexed() {
		return nil // A name may belong to an object that is not indexed yet.
	}
	for need := range c.scan.Missing(owner) {
		isCertain := c.seesEvery(need.Symbol.Type)
		found := inField(need.Field, need.Line, missingMessage(need.Symbol, isCertain))
		found.Certain = digest.Known(isCertain)
		findings = append(findings, found)
	}
	return findings
}

// seesEvery reports whether the caller sees every name that objects of a type have. With no type, every id.
func (c *Checker) seesEvery(t catalog.Type) bool {
	if _, isKnown := c.seesAll[t]; !isKnown {
		types := []catalog.Type{t}
		if t == "" {
			types = catalog.UsableTypes
		}
		unseen := c.scan.BlindSpots(visibility.Scope{Types: types})
		hasAlias := t == catalog.Channel || t == catalog.DICOMConnection
		c.seesAll[t] = c.scan.ReadsEverything() && unseen.Unreadable == 0 && (!hasAlias || unseen.WithheldFields+unseen.WithheldListing == 0) &&
			(t != catalog.PublishedFunction || unseen.WithheldFields+unseen.WithheldScripts+unseen.WithheldListing == 0)
	}
	return c.seesAll[t]
}

// missingMessage is the same for a hidden target as for a missing one, and never holds a reference's id or type.
func missingMessage(symbol digest.Symbol, isCertain bool) string {
	name := lines.Shorten(symbol.Name, maxName)
	what := fmt.Sprintf("%s named '%s'", symbol.Type, name)
	if symbol.Kind == digest.ByQueue {
		what = fmt.Sprintf("channel with the queue id '%s'", name)
	}
	switch {
	case symbol.Kind == digest.ByID && isCertain:
		return "Refers to an object that is not available."
	case symbol.Kind == digest.ByID:
		return "Refers to an object that is in no zone that you can read, or is withheld from you. It may well exist."
	case isCertain:
		return "No " + what + " is available."
	}
	return "The " + what + " is in no zone that you can read, or is withheld from you. It may well exist."
}

func (c *Checker) unusedObject(owner visibility.Object) []Finding {
	// The time may run out while the uses are looked for.
	if owner.Type() == catalog.Channel || owner.Type() == catalog.Package || IsUsed(c.scan, owner) || !c.scan.KnowsEveryUse() {
		return nil
	}
	return []Finding{{Message: "Nothing uses it."}}
}

func (c *Checker) syntaxErrors(owner visibility.Object) (findings []Finding) {
	for _, flaw := range owner.Flaws() {
		if flaw.SyntaxError != "" {
			findings = append(findings, inField(flaw.Field, flaw.Line, "Does not parse: "+flaw.SyntaxError+"."))
		}
	}
	return findings
}

func (c *Checker) hardCodedCredentials(owner visibility.Object) (findings []Finding) {
	flaws := slices.DeleteFunc(append(owner.Flaws(), c.scan.LiteralCredentials(owner)...), func(f visibility.Flaw) bool { return f.SyntaxError != "" })
	order := func(a, b visibility.Flaw) int { return cmp.Or(a.Compare(b.Field), cmp.Compare(a.Line, b.Line)) }
	slices.SortFunc(flaws, order)
	for _, flaw := range slices.CompactFunc(flaws, func(a, b visibility.Flaw) bool { return order(a, b) == 0 }) {
		findings = append(findings, inField(flaw.Field, flaw.Line, "A credential is typed in here."))
	}
	return findings
}

func (c *Checker) certificateExpiry(owner visibility.Object) []Finding {
	notAfter := owner.Expiry()
	left := notAfter.Sub(c.scan.Now)
	if notAfter.IsZero() || left > expiryWarning {
		return nil
	}
	var users []visibility.Object
	for _, usage := range Find(c.scan, owner, false).Rows {
		if usage.Doubt == digest.Certain {
			users = append(users, usage.Field.Owner)
		}
	}
	users = slices.CompactFunc(users, visibility.Object.Is)
	message := fmt.Sprintf("Expires in %d days.", left/(24*time.Hour))
	if left < 0 {
		message = "Has expired."
	}
	return []Finding{{
		Location: digest.Location{Path: "/notAfter"}, Message: message, NotAfter: notAfter.Format(time.RFC3339),
		UsedBy: users[:min(len(users), maxRelated)], Related: len(users),
	}}
}

func (c *Checker) portClashes(owner visibility.Object) (findings []Finding) {
	for _, own := range owner.OwnEndpoints() {
		if !listensOnPort(own.Address) || owner.Enabled() == digest.No {
			continue
		}
		found := Finding{Location: own.Location, Port: own.Port}
		for _, other := range c.listenersOn(owner, own.Port) {
			if !other.channel.Is(owner) && sharesInterface(own.Host, other.host) {
				if found.Related++; found.Related <= maxRelated {
					found.With = append(found.With, other.channel)
				}
			}
		}
		if found.Related > 0 {
			found.Message = fmt.Sprintf("Another enabled channel listens on port %d.", own.Port)
			findings = append(findings, found)
		}
	}
	return findings
}

// listenersOn returns the enabled channels beside one that listen on a port.
func (c *Checker) listenersOn(beside visibility.Object, number int) []listener {
	key := port{beside.Environment(), number}
	if _, isKnown := c.listeners[key]; !isKnown {
		var found []listener
		for _, channel := range c.scan.WithPort(channelsBeside(beside), digest.Listen, number) {
			for _, endpoint := range channel.OwnEndpoints() {
				if endpoint.Direction == digest.Listen && endpoint.Port == number && channel.Enabled() != digest.No {
					found = append(found, listener{channel, endpoint.Host})
				}
			}
		}
		c.listeners[key] = found
	}
	return c.listeners[key]
}

func sharesInterface(a, b string) bool {
	isAny := func(host string) bool { return host == "" || host == "0.0.0.0" || host == "::" }
	return isAny(a) || isAny(b) || strings.EqualFold(a, b)
}

func (c *Checker) unreachableNodes(owner visibility.Object) (findings []Finding) {
	for _, node := range owner.UnreachableNodes() {
		findings = append(findings, Finding{Location: node, Message: "No message can reach this node."})
	}
	return findings
}
