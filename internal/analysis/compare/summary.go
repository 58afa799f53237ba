package compare

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"qie-mcp/internal/redact"
	"qie-mcp/internal/text/doc"
	"qie-mcp/internal/text/lines"
)

// A summary is small, so that a busy fortnight fits one answer of 4 KB.
const (
	// fewDifferences are all told with their values, unless the last is incidental.
	fewDifferences = 3
	// Otherwise lines are told while they fit summaryBytes, and one longer than that only names its field.
	summaryBytes = 64
)

// weight orders differences by how likely each is to be the one that was meant.
type weight int

const (
	decisive weight = iota
	textual
	ordinary
	// incidental settings come and go as QIE saves an object.
	incidental
)

func (d *Difference) weight() weight {
	switch {
	case d.Path == "" || d.Path == "/enabled":
		return decisive
	case d.Diff != "":
		return textual
	case d.Change == Changed && !d.Withheld && (d.Before.Kind == doc.Null || d.After.Kind == doc.Null):
		return incidental
	}
	return ordinary
}

// Summarize tells the differences of one object in a few lines, such as "enabled: true → false", the
// weightiest first. The last line counts any that are left out. It also returns those that it tells.
func Summarize(differences []Difference) (summary []string, told []Difference) {
	ranked := slices.SortedStableFunc(slices.Values(differences), func(a, b Difference) int { return cmp.Compare(a.weight(), b.weight()) })
	areFew := len(ranked) < fewDifferences || len(ranked) == fewDifferences && ranked[fewDifferences-1].weight() < incidental
	size := 0
	for i, d := range ranked {
		line := d.describe(briefly(d.Before, d.After))
		if !areFew && len(line) > summaryBytes && d.Change == Changed && d.weight() >= ordinary {
			line = d.within(d.field + " changed")
		}
		size += len(line)
		// The first script is told however long its line.
		isDue := areFew || i == 0 || d.weight() == textual && ranked[i-1].weight() < textual
		if !isDue && (size > summaryBytes || d.weight() == incidental && ranked[0].weight() < incidental) {
			return append(summary, fmt.Sprintf("%d more", len(ranked)-i)), ranked[:i]
		}
		summary = append(summary, line)
	}
	return summary, ranked
}

// Sentence says the difference in a line, with the whole of each value, such as "enabled: true → false".
func (d *Difference) Sentence() string {
	return d.describe(cmp.Or(d.Before.Text, brief(d.Before)), cmp.Or(d.After.Text, brief(d.After)))
}

func (d *Difference) describe(before, after string) string {
	var what string
	switch {
	case d.Path == "" && d.Change == Moved:
		return "zone: " + before + " → " + after
	case d.Change != Changed && d.field == "":
		return strings.TrimPrefix(d.Place+", "+string(d.Change), ", ")
	case d.Change != Changed:
		what = fmt.Sprintf("%s: %s %s", d.field, brief(firstGiven(d.After, d.Before)), d.Change)
	case d.Withheld:
		what = d.field + ", only in withheld text"
	case d.Diff != "":
		what = fmt.Sprintf("%s, +%d -%d lines", d.field, strings.Count(d.Diff, "\n+"), strings.Count(d.Diff, "\n-"))
	default:
		what = fmt.Sprintf("%s: %s → %s", d.field, before, after)
	}
	return d.within(what)
}

func (d *Difference) within(what string) string {
	if d.label == "" {
		return what
	}
	return redact.Place(d.label, doc.Value{}) + ": " + what
}

func firstGiven(a, b doc.Value) doc.Value {
	if a.Kind == doc.Null {
		return b
	}
	return a
}

// briefBytes is how much of a value a summary quotes.
const briefBytes = 60

// briefly leaves out the start that two long texts share, so that what is quoted differs.
func briefly(before, after doc.Value) (string, string) {
	shared := 0
	for shared < min(len(before.Text), len(after.Text)) && before.Text[shared] == after.Text[shared] {
		shared++
	}
	if max(len(before.Text), len(after.Text)) > briefBytes && shared > briefBytes/2 {
		start := lines.RuneStart(before.Text, shared-briefBytes/4)
		before.Text, after.Text = "…"+before.Text[start:], "…"+after.Text[start:]
	}
	return brief(before), brief(after)
}

func brief(value doc.Value) string {
	switch {
	case value.IsEmpty():
		return "(none)"
	case value.IsScalar():
		return lines.Shorten(value.Text, briefBytes)
	case redact.IsSecret(value):
		return "(secret " + value.Fields[0].Value.Text + ")"
	case redact.IsOmitted(value):
		return "(" + value.Fields[0].Value.Text + ")"
	case value.Get("permissions").Kind == doc.List:
		return brief(value.Get("name")) + " (" + brief(value.Get("permissions")) + ")"
	case value.Kind == doc.Object:
		return brief(firstGiven(value.Get("name"), firstGiven(value.Get("index"), doc.NewString("{…}"))))
	}
	items := make([]string, len(value.Items))
	for i, item := range value.Items {
		items[i] = brief(item)
	}
	return lines.Shorten(strings.Join(items, ", "), briefBytes)
}
