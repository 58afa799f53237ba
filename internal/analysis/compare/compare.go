package compare

import (
	"slices"
	"strings"

	"qie-mcp/internal/catalog"
	"qie-mcp/internal/redact"
	"qie-mcp/internal/text/doc"
)

// longText is the most bytes that a difference gives as a value. A longer text gets a diff, as one of several lines does.
const longText = 1000

// noDifference names the fields that say which object or import this is, and nothing of its configuration.
var noDifference = []string{"id", "zoneId", "environment", "$type", "$revision", "$importedAt", "$exportedAt", "$annotated"}

// Comparison is the question that Run answers.
type Comparison struct {
	Catalog       *catalog.Catalog
	Type          catalog.Type
	Before, After Object
	// IsOneObject says that the sides are two states of one object. Between two objects, hidden text
	// is not compared, since that would confirm a guess at it.
	IsOneObject bool
	// SameIDsMatch takes two references to one id as equal, whatever became of the target.
	SameIDsMatch bool
}

// Result is what a comparison found, and what it could not look at.
type Result struct {
	Differences []Difference
	// These say that masked or omitted text, a withheld script or a withheld field was not compared.
	SkippedText, SkippedScript, SkippedField bool
}

// Run compares the two sides. What either withholds is withheld on both.
func (c Comparison) Run() Result {
	r := &run{Comparison: c, before: newSide(c.Before), after: newSide(c.After), nodeIDs: map[string]string{}}
	r.objects(place{shape: c.Catalog.Shape(string(c.Type))}, r.before.root(), r.after.root())
	return r.Result
}

// place is where in the objects a comparison is.
type place struct {
	shape *catalog.Shape
	// label and title name the list item that it is within, and field leads on from there.
	label, title, field string
}

type run struct {
	Comparison
	Result
	before, after *side
	// nodeIDs leads from each node of before to the same node of after.
	nodeIDs map[string]string
	// showsScripts holds for the top-level field being compared.
	showsScripts bool
	// ignoresReferences is for a withheld field, of which it may be told only whether text changed.
	ignoresReferences bool
}

func (r *run) add(at place, d Difference) {
	d.Place, d.label, d.field = at.title, at.label, at.field
	r.Differences = append(r.Differences, d)
}

// objects compares field by field: those of after in their order, and then those that only before has.
func (r *run) objects(at place, before, after part) {
	unmatched := make(map[string]doc.Value, len(before.Fields))
	for _, field := range before.Fields {
		unmatched[field.Name] = field.Value
	}
	for _, field := range after.Fields {
		r.fields(at, field.Name, before, after, unmatched[field.Name], field.Value)
		delete(unmatched, field.Name)
	}
	for _, field := range before.Fields {
		if _, isLeft := unmatched[field.Name]; isLeft {
			r.fields(at, field.Name, before, after, field.Value, doc.Value{})
		}
	}
	if after.path == "" && !r.IsOneObject {
		// Whether an omitted field is there at all is withheld too.
		r.SkippedField = slices.ContainsFunc(slices.Concat(r.Before.Omit, r.After.Omit), func(name string) bool {
			return !listsAccounts(at.shape.Field(name))
		})
	}
}

func listsAccounts(field *catalog.Field) bool {
	return field != nil && (field.Target == catalog.User || field.Target == catalog.Role)
}

func (r *run) fields(at place, name string, beforeParent, afterParent part, beforeValue, afterValue doc.Value) {
	// Most fields are switches that have not moved, and no path need be made for them.
	isSameSwitch := beforeValue.Kind == doc.Bool && afterValue.Kind == doc.Bool && beforeValue.Text == afterValue.Text
	isTop := afterParent.path == ""
	if isSameSwitch || name == "id" || isTop && slices.Contains(noDifference, name) && (name != "environment" || r.Type == catalog.Zone) {
		return
	}
	field := at.shape.Field(name)
	at.field = strings.TrimPrefix(at.field+"."+name, ".")
	before, after := beforeParent.child(name, beforeValue), afterParent.child(name, afterValue)
	if !isTop {
		r.values(at, field, before, after)
		return
	}
	r.showsScripts = r.Before.ShowsScripts && r.After.ShowsScripts &&
		!slices.Contains(r.Before.OmitScripts, name) && !slices.Contains(r.After.OmitScripts, name)
	switch isOmitted := slices.Contains(r.Before.Omit, name) || slices.Contains(r.After.Omit, name); {
	case r.Type == catalog.Zone && !r.IsOneObject && listsAccounts(field):
		// Each zone is granted apart, so who may read two of them is no difference between them.
	case !isOmitted:
		r.values(at, field, before, after)
	case r.IsOneObject:
		inside := &run{Comparison: r.Comparison, before: r.before, after: r.after, nodeIDs: r.nodeIDs, showsScripts: true, ignoresReferences: true}
		if inside.values(at, field, before, after); len(inside.Differences) > 0 {
			r.withheld(at, after)
		}
	}
}

func (r *run) withheld(at place, after part) {
	r.add(at, Difference{Change: Changed, Path: after.path, Withheld: true})
}

func (r *run) values(at place, field *catalog.Field, before, after part) {
	beforeScript, wasScript := before.script()
	afterScript, isScript := after.script()
	isKind := func(kind doc.Kind) bool {
		fits := func(p part) bool { return p.Kind == doc.Null || p.Kind == kind && !redact.IsPlaceholder(p.Value) }
		return fits(before) && fits(after)
	}
	switch {
	case wasScript || isScript:
		r.scripts(at, before, after, beforeScript, afterScript)
	case field != nil && field.Class == catalog.Reference && isKind(doc.List):
		r.referenceLists(at, before, after)
	case field != nil && field.Class == catalog.Reference:
		r.references(at, before, after)
	case field != nil && field.Class == catalog.Link && isKind(doc.List):
		r.links(at, before, after)
	case field != nil && field.Shape != "" && field.List && isKind(doc.List):
		r.lists(at, field, before, after)
	case field != nil && field.Shape != "" && isKind(doc.Object):
		at.shape = r.Catalog.ShapeOf(field.Shape, firstGiven(after.Value, before.Value))
		r.objects(at, before, after)
	default:
		r.leaves(at, before, after)
	}
}

func (r *run) scripts(at place, before, after part, beforeText, afterText string) {
	switch {
	case r.showsScripts && beforeText != afterText:
		r.add(at, Difference{Change: Changed, Path: pathOf(before, after), Diff: unifiedDiff(beforeText, afterText)})
		r.skipsHidden(before, after)
	case r.showsScripts:
		r.hiddenText(at, before, after)
	case !r.IsOneObject:
		r.SkippedScript = r.SkippedScript || beforeText+afterText != ""
	case beforeText != afterText || hiddenDiffers(before, after):
		r.SkippedScript = true
		r.withheld(at, after)
	}
}

func pathOf(before, after part) string {
	if after.Kind == doc.Null {
		return before.path
	}
	return after.path
}

func (r *run) leaves(at place, before, after part) {
	isText := func(p part) bool { return p.Kind == doc.Null || p.Kind == doc.String }
	switch {
	case equal(before.Value, after.Value):
		r.hiddenText(at, before, after)
		return
	case standForText(before.Value, after.Value):
		if r.IsOneObject {
			r.withheld(at, after)
		}
	case redact.IsSecret(before.Value) && after.Text != "", redact.IsSecret(after.Value) && before.Text != "":
		// What is a secret on one side may well be the same secret on the other.
		r.withheld(at, after)
	case isText(before) && isText(after) && (needsDiff(before.Text) || needsDiff(after.Text)):
		r.add(at, Difference{Change: Changed, Path: pathOf(before, after), Diff: unifiedDiff(before.Text, after.Text)})
	default:
		r.add(at, r.showing(Changed, before, after))
	}
	r.skipsHidden(before, after)
}

func needsDiff(text string) bool { return len(text) > longText || strings.Contains(text, "\n") }

// standForText reports whether two values are placeholders of one kind, whatever lengths they give.
func standForText(a, b doc.Value) bool {
	return redact.IsOmitted(a) && redact.IsOmitted(b) && a.Fields[0].Value.Text == b.Fields[0].Value.Text
}

func equal(a, b doc.Value) bool {
	return a.Kind == b.Kind && a.Text == b.Text && slices.EqualFunc(a.Items, b.Items, equal) &&
		slices.EqualFunc(a.Fields, b.Fields, func(x, y doc.Field) bool { return x.Name == y.Name && equal(x.Value, y.Value) })
}

// hiddenText handles two parts that show the same.
func (r *run) hiddenText(at place, before, after part) {
	if r.IsOneObject && hiddenDiffers(before, after) {
		r.withheld(at, after)
	}
	r.skipsHidden(before, after)
}

func hiddenDiffers(before, after part) bool {
	beforeSlot, _ := before.slot()
	afterSlot, _ := after.slot()
	return before.side.hidden[beforeSlot] != after.side.hidden[afterSlot]
}

func (r *run) skipsHidden(parts ...part) {
	for _, p := range parts {
		if _, slot := p.slot(); !r.IsOneObject && (hides(slot) || redact.IsEncrypted(p.Value)) {
			r.SkippedText = true
		}
	}
}

// showing returns a difference with both values as the caller sees them.
func (r *run) showing(change Change, before, after part) Difference {
	d := Difference{Change: change, Path: pathOf(before, after)}
	d.Before, d.After = r.fill(before, &d.Targets), r.fill(after, &d.Targets)
	return d
}

func (r *run) fill(p part, named *[]Target) doc.Value {
	return p.side.Fill(p.Value, reader{r, p.side, named})
}

// reader fills the holes of a part, and notes the objects that it names.
type reader struct {
	*run
	side  *side
	named *[]Target
}

func (r reader) ShowsScript(int) bool { return r.showsScripts }

func (r reader) TargetName(t catalog.Type, id string) (string, bool) {
	if r.ignoresReferences || r.side.TargetName == nil {
		return "", false
	}
	name, isReadable := r.side.TargetName(t, id)
	if isReadable {
		*r.named = append(*r.named, Target{t, id, name})
	}
	return name, isReadable
}
