package compare

import (
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"qie-mcp/internal/catalog"
	"qie-mcp/internal/text/doc"
)

// Change says what happened to an object, or to a part of one.
type Change string

// The kinds of change.
const (
	Added   Change = "added"
	Removed Change = "removed"
	Changed Change = "changed"
	Moved   Change = "moved"
)

// Difference is one way in which two objects differ. Without a Path it is of the whole object.
type Difference struct {
	Change Change
	// Path is in the later object, unless only the earlier has the part.
	Path, Place string
	// Before and After are null where there is no value, or a Diff in their place.
	Before, After doc.Value
	// Diff is the unified diff of a script, table or long text, without file headers.
	Diff string
	// Withheld says that only masked or omitted text has changed.
	Withheld bool
	// Targets are the objects that Before and After name.
	Targets []Target

	// label is the way to the part, as in "node 2, function 1", and field is its name within that.
	label, field string
}

// Target is an object that a difference names.
type Target struct {
	Type     catalog.Type
	ID, Name string
}

// ZoneValue is a zone as the difference of a moved object gives it.
func ZoneValue(id, name, environment string) doc.Value {
	zone := doc.NewObject(doc.Field{Name: "id", Value: doc.NewString(id)}, doc.Field{Name: "name", Value: doc.NewString(name)})
	if environment != "" {
		zone.Set("environment", doc.NewString(environment))
	}
	return zone
}

func unifiedDiff(before, after string) string {
	if before == after {
		return ""
	}
	// Few scripts end in a line break, and saying so on every diff would be noise.
	if !strings.HasSuffix(before, "\n") && !strings.HasSuffix(after, "\n") {
		before, after = endLine(before), endLine(after)
	}
	_, hunks, _ := strings.Cut(udiff.Unified("a", "b", before, after), "+++ b\n")
	return hunks
}

func endLine(text string) string {
	if text == "" {
		return ""
	}
	return text + "\n"
}

// Fields returns the difference as the fields of a JSON row.
func (d *Difference) Fields() []doc.Field {
	fields := []doc.Field{{Name: "change", Value: doc.NewString(string(d.Change))}}
	add := func(isThere bool, name string, value doc.Value) {
		if isThere {
			fields = append(fields, doc.Field{Name: name, Value: value})
		}
	}
	add(d.Path != "", "path", doc.NewString(d.Path))
	add(d.Place != "", "place", doc.NewString(d.Place))
	add(d.Before.Kind != doc.Null, "before", d.Before)
	add(d.After.Kind != doc.Null, "after", d.After)
	add(d.Diff != "", "diff", doc.NewString(d.Diff))
	add(d.Withheld, "withheld", doc.NewBool(true))
	return fields
}
