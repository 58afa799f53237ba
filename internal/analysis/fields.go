package analysis

import (
	"iter"
	"slices"

	"qie-mcp/internal/analysis/digest"
	"qie-mcp/internal/analysis/search"
	"qie-mcp/internal/catalog"
	"qie-mcp/internal/text/lines"
	"qie-mcp/internal/visibility"
)

// FieldMatch is a line that reads, writes or mentions a part of a message, or that runs shared code which does.
type FieldMatch struct {
	// Field holds the line, and Offset is the match's in its text.
	Field        visibility.Field
	Line, Offset int
	Access       digest.Access
	// Run is how a channel gets to the line. It is nil for the line itself.
	Run *Usage
}

// FieldMatches yields one match for each line of a text and access. With only, it keeps to that access.
func FieldMatches(field visibility.Field, text string, wanted *search.Field, only digest.Access) iter.Seq[FieldMatch] {
	return func(yield func(FieldMatch) bool) {
		spans := wanted.Spans(text)
		if len(spans) == 0 {
			return
		}
		counter, lastLine := lines.NewCounter(text), 0
		var onLine []digest.Access
		for _, span := range spans {
			if line := counter.At(span.Start); line != lastLine {
				lastLine, onLine = line, onLine[:0]
			}
			for _, access := range field.AccessAt(span.Start, span.End) {
				if only != "" && access != only || slices.Contains(onLine, access) {
					continue
				}
				if onLine = append(onLine, access); !yield(FieldMatch{Field: field, Line: lastLine, Offset: span.Start, Access: access}) {
					return
				}
			}
		}
	}
}

// FieldRuns returns, in order, the fields of channels that run the matches in shared code. A field has
// one for each access, by its most certain and shortest chain.
func FieldRuns(scan *visibility.Scan, wanted *search.Field, only digest.Access) (runs []FieldMatch) {
	var shared []FieldMatch
	for field, text := range scan.Texts(visibility.Scope{Types: catalog.SharedCodeTypes}, wanted.Pattern) {
		shared = slices.AppendSeq(shared, FieldMatches(field, text, wanted, only))
	}
	for _, access := range []digest.Access{digest.Read, digest.Write, digest.Mentioned} {
		w, first := newUpwardWalk(scan), map[visibility.Named]FieldMatch{}
		for _, match := range shared {
			code := match.Field.Owner
			if known, isKnown := first[code.Named()]; match.Access == access && (!isKnown || known.Field.IsInactive()) {
				first[code.Named()] = match
				w.add(Usage{Field: match.Field, Target: code})
			}
		}
		for _, usage := range w.inChannels() {
			run := first[usage.Target.Named()]
			run.Run = usage
			runs = append(runs, run)
		}
	}
	slices.SortStableFunc(runs, func(a, b FieldMatch) int { return a.Run.Field.Compare(b.Run.Field) })
	return runs
}
