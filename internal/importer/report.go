package importer

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"qie-mcp/internal/catalog"
	"qie-mcp/internal/store"
	"qie-mcp/internal/text/lines"
	"qie-mcp/internal/text/terminal"
)

// namedAdditions is how many added objects are named before a count by type says more.
const namedAdditions = 25

// maxListed bounds the lists of the report that a file could make as long as itself.
const maxListed = 1000

// Report says what an import did, or in a dry run would do.
type Report struct {
	DryRun                  bool
	Added, Changed, Removed []*store.Record
	Unchanged               int
	// Access has one sentence for every change in who may read what.
	Access []string
	// Zones are those that the files touch.
	Zones []*store.Record
	// Unclassified counts the fields that the catalog cannot class, by "shape: field".
	Unclassified Tally
	// Skipped counts the parts of exports that fit nothing, by "parent/name".
	Skipped Tally
	Notes   []string
	// HasUsers reports whether anyone can sign in afterwards.
	HasUsers bool
	// Comparison is nil unless Options.Compare asks for it.
	Comparison *Comparison

	unchangedInZones int
}

func newReport(dryRun bool) *Report {
	return &Report{DryRun: dryRun, Unclassified: Tally{}, Skipped: Tally{}}
}

func (r *Report) note(format string, args ...any) {
	switch {
	case len(r.Notes) < maxListed:
		r.Notes = append(r.Notes, fmt.Sprintf(format, args...))
	case len(r.Notes) == maxListed:
		r.Notes = append(r.Notes, "further notes are left out")
	}
}

// Tally counts things by name. Past maxListed names, it counts the rest as "others".
type Tally map[string]int

func (t Tally) add(parent, separator, child string) {
	name := short(parent) + separator + short(child)
	if len(t) >= maxListed && t[name] == 0 {
		name = "others"
	}
	t[name]++
}

// short keeps a long name, which many lines may repeat, from swelling the report.
func short(name string) string { return lines.Shorten(name, 80) }

func (r *Report) describe(p *plan, changes store.Changes) {
	changed, added := map[store.RecordKey]bool{}, map[store.RecordKey]bool{}
	for _, change := range changes.Objects {
		switch {
		case change.Before == nil:
			r.Added, added[change.After.RecordKey] = append(r.Added, change.After), true
		case change.After == nil:
			r.Removed = append(r.Removed, change.Before)
		case change.HasNewID():
			r.note("%s now has the id %s: references, annotations and history follow it", label(*change.Before), change.After.ID)
			fallthrough
		default:
			before := *change.Before
			if before.ID = change.After.ID; before != *change.After {
				changed[change.After.RecordKey] = true
			}
		}
	}
	// A list is one of its owner's fields, and so is an annotation.
	for _, change := range changes.Access {
		changed[change.List.Owner] = true
	}
	for key, fields := range changes.Annotations {
		if fields != p.stored.Annotations[p.storedKey(key)] {
			changed[key] = true
		}
	}
	for _, key := range sortedKeys(changed) {
		if p.exists(key) && !added[key] {
			r.Changed = append(r.Changed, new(p.records[key]))
		}
	}
	for key := range p.objects {
		if !changed[key] && !added[key] {
			r.countUnchanged(key.Type)
		}
	}
	for _, id := range slices.Sorted(maps.Keys(changes.Zones)) {
		zone := p.records[zoneKey(id)]
		zone.Name = store.Qualify(p.environmentOf(id), zone.Name)
		r.Zones = append(r.Zones, &zone)
	}
	for key, record := range p.records {
		r.HasUsers = r.HasUsers || key.Type == catalog.User && record.Enabled.Bool
	}
	r.Access = p.describeAccess(changes)
}

func (r *Report) countUnchanged(t catalog.Type) {
	r.Unchanged++
	if t.InZone() {
		r.unchangedInZones++
	}
}

// String is the report as it is printed, safe for a terminal.
func (r *Report) String() string {
	var out strings.Builder
	if r.DryRun {
		out.WriteString("Dry run: nothing was written.\n")
	}
	fmt.Fprintf(&out, "%d added, %d changed, %d removed, %d unchanged.\n", len(r.Added), len(r.Changed), len(r.Removed), r.Unchanged)
	section := func(title string, lines []string) {
		if len(lines) > 0 {
			out.WriteString("\n" + title + ":\n")
		}
		for _, line := range lines {
			out.WriteString("  " + terminal.Line(line) + "\n")
		}
	}
	if len(r.Added) > namedAdditions {
		section("Added", countsByType(r.Added))
	} else {
		section("Added", labels(r.Added))
	}
	section("Changed", labels(r.Changed))
	section("Removed", labels(r.Removed))
	section("Access", r.Access)
	section("Notes", r.Notes)
	section("Not imported, because these elements fit no known object or field", counts(r.Skipped))
	section("Stored but not shown, until a --catalog file classes them", counts(r.Unclassified))
	section("Zones", labels(r.Zones))
	return out.String()
}

func label(record store.Record) string {
	return fmt.Sprintf(`%s "%s" (%s)`, record.Type, record.Name, record.ID)
}

func labels(records []*store.Record) []string {
	lines := make([]string, len(records))
	for i, record := range records {
		lines[i] = label(*record)
	}
	return lines
}

func countsByType(records []*store.Record) []string {
	byType := map[string]int{}
	for _, record := range records {
		byType[string(record.Type)]++
	}
	return counts(byType)
}

func counts(byName map[string]int) []string {
	var lines []string
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		lines = append(lines, fmt.Sprintf("%s (%d)", name, byName[name]))
	}
	return lines
}
