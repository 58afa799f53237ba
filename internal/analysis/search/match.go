package search

import (
	"io"
	"iter"
	"slices"
	"strings"

	"qie-mcp/internal/text/lines"
)

const (
	// ExcerptBytes is how much of its line an excerpt holds. leadBytes of that come before the match.
	ExcerptBytes, leadBytes = 160, 50
	// longLine is where matching one line may take long enough to need a look at the clock.
	longLine = 256
)

// Match is a line that matches.
type Match struct {
	Line    int
	Excerpt string
}

// Matches yields each matching line of a text, after some that it skips. It stops when outOfTime says so.
func (p *Pattern) Matches(text string, skipLines int, outOfTime func() bool) iter.Seq[Match] {
	return func(yield func(Match) bool) {
		if p.needsWhatIsNotIn(text) {
			return
		}
		from := 0
		for line := 0; line < skipLines && from < len(text); line++ {
			_, from = lines.End(text, from)
		}
		scan := scanner{literal: p.literal, text: text}
		var counter lines.Counter
		for isFirst := true; from < len(text); {
			offset := p.candidate(&scan, from)
			if offset < 0 {
				return
			}
			start := max(from, lines.Start(text, offset))
			var end int
			end, from = lines.End(text, offset)
			if offset -= start; p.expression != nil {
				if p.automaton.find(text[start:end], 0) < 0 {
					continue
				}
				if offset = p.index(text[start:end], outOfTime); outOfTime() {
					return
				}
			}
			if offset < 0 {
				continue
			}
			if isFirst {
				counter, isFirst = lines.NewCounter(text), false
			}
			if !yield(Match{Line: counter.At(start), Excerpt: excerpt(text[start:end], offset)}) {
				return
			}
		}
	}
}

// needsWhatIsNotIn reports whether a match needs one of some characters, and the text has none of them.
func (p *Pattern) needsWhatIsNotIn(text string) bool {
	return p.foreign != nil && !slices.ContainsFunc(p.foreign, func(character string) bool { return strings.Contains(text, character) })
}

// candidate returns an offset within the next line that may match, or -1.
func (p *Pattern) candidate(scan *scanner, from int) int {
	if p.literal.lower == "" {
		return p.automaton.find(scan.text, from)
	}
	for {
		offset := scan.find(from)
		if offset < 0 || p.addressDigits == "" || isWholeAddress(scan.text, offset, offset+len(p.literal.lower), p.addressDigits) {
			return offset
		}
		from = offset + 1
	}
}

// index returns where the expression first matches a line, or -1.
func (p *Pattern) index(line string, outOfTime func() bool) int {
	var span []int
	if len(line) <= longLine {
		span = p.expression.FindStringIndex(line)
	} else {
		span = p.expression.FindReaderIndex(&timedReader{Reader: strings.NewReader(line), outOfTime: outOfTime})
	}
	if span == nil {
		return -1
	}
	return span[0]
}

// timedReader ends early when time is up, which is the only way to interrupt a regexp.
type timedReader struct {
	*strings.Reader
	outOfTime func() bool
	read      int
}

func (r *timedReader) ReadRune() (rune, int, error) {
	if r.read++; r.read%longLine == 0 && r.outOfTime() {
		return 0, 0, io.EOF
	}
	return r.Reader.ReadRune()
}

func excerpt(line string, offset int) string {
	if trimmed := strings.TrimSpace(line); len(trimmed) <= ExcerptBytes {
		return trimmed
	}
	if offset <= leadBytes {
		return lines.Shorten(strings.TrimSpace(line), ExcerptBytes)
	}
	return "…" + lines.Shorten(line[lines.RuneStart(line, offset-leadBytes):], ExcerptBytes)
}

// Excerpt returns the line of a text that holds an offset, or the part of it around there.
func Excerpt(text string, offset int) string {
	const reach = 4 * ExcerptBytes // A line may be megabytes long, and match throughout.
	from := lines.RuneStart(text, max(0, offset-reach))
	text, offset = text[from:lines.RuneStart(text, min(len(text), offset+reach))], offset-from
	start := lines.Start(text, offset)
	end, _ := lines.End(text, offset)
	return excerpt(text[start:end], offset-start)
}
