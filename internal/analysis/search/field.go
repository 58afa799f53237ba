package search

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/suyashkumar/dicom/pkg/tag"

	"qie-mcp/internal/analysis/search/bloom"
)

// Field is an HL7 field or a DICOM tag, which is found however it is spelled.
type Field struct {
	// Name is its usual spelling, and Keyword that of a DICOM tag in the dictionary.
	Name, Keyword string
	// Pattern matches at least the texts that name it.
	Pattern *Pattern

	// An HL7 field has a segment and numbers: its own, its component's and its subcomponent's.
	segment string
	numbers []int
	// A tag has a group and an element.
	group   literal
	element string
}

var (
	segmentName = regexp.MustCompile(`^[A-Z][A-Z0-9]{2}`)
	tagDigits   = regexp.MustCompile(`^(?:0?X)?([0-9A-F]{4})[, ]{0,2}([0-9A-F]{4})$`)
)

// ParseField reads any spelling of a field.
func ParseField(spelling string) (*Field, error) {
	spelling = strings.Trim(spelling, " /(){}'\"")
	upper := strings.ToUpper(spelling)
	if match := tagDigits.FindStringSubmatch(upper); match != nil {
		digits, _ := strconv.ParseUint(match[1]+match[2], 16, 32)
		return newTag(tag.Tag{Group: uint16(digits >> 16), Element: uint16(digits)}), nil
	}
	if segment := segmentName.FindString(upper); segment != "" {
		if numbers, end := hl7Numbers(upper, len(segment)); len(numbers) > 0 && end == len(upper) {
			return newHL7Field(segment, numbers), nil
		}
	}
	if info, err := tag.FindByKeyword(spelling); err == nil && spelling != "" {
		return newTag(info.Tag), nil
	}
	return nil, errors.New("not an HL7 field or a DICOM tag")
}

func newTag(t tag.Tag) *Field {
	group, element := fmt.Sprintf("%04X", t.Group), fmt.Sprintf("%04X", t.Element)
	f := &Field{Name: "(" + group + "," + element + ")", group: newLiteral(group), element: element}
	spellings := []string{group + "," + element, group + ", " + element, group + element}
	if info, err := tag.Find(t); err == nil && info.Keyword != "" {
		f.Keyword, spellings = info.Keyword, append(spellings, info.Keyword)
	}
	f.Pattern = &Pattern{Query: bloom.NewQuery(spellings...)}
	return f
}

func newHL7Field(segment string, numbers []int) *Field {
	own := strconv.Itoa(numbers[0])
	f := &Field{Name: segment + "-" + own, segment: segment, numbers: numbers}
	for _, number := range numbers[1:] {
		f.Name += "." + strconv.Itoa(number)
	}
	f.Pattern = &Pattern{Query: bloom.NewQuery(segment+"-"+own, segment+"."+own)}
	return f
}

// hl7Numbers reads the numbers that follow a segment's name, as in [2]-3[@5=MR].1, and returns where they end.
func hl7Numbers(text string, from int) (numbers []int, end int) {
	const maxDigits, maxLevels = 3, 3
	for end = afterRepetition(text, from); len(numbers) < maxLevels && end < len(text) && (text[end] == '-' || text[end] == '.'); {
		number, stop := 0, end+1
		for ; stop < len(text) && stop <= end+maxDigits && '0' <= text[stop] && text[stop] <= '9'; stop++ {
			number = 10*number + int(text[stop]-'0')
		}
		if stop == end+1 || isWordAt(text, stop) {
			break
		}
		numbers, end = append(numbers, number), afterRepetition(text, stop)
	}
	return numbers, end
}

const maxRepetition = 100

// afterRepetition skips square brackets, which may hold a script's expression with brackets of its own.
func afterRepetition(text string, from int) int {
	for at, depth := from, 0; at < min(len(text), from+maxRepetition) && text[from] == '[' && text[at] != '\n' && text[at] != '\r'; at++ {
		switch text[at] {
		case '[':
			depth++
		case ']':
			if depth--; depth == 0 {
				return at + 1
			}
		}
	}
	return from
}

func isWordAt(text string, at int) bool {
	if at < 0 || at >= len(text) {
		return false
	}
	return 'a' <= text[at]|0x20 && text[at]|0x20 <= 'z' || '0' <= text[at] && text[at] <= '9'
}

// Span is where a text names a field.
type Span struct{ Start, End int }

// Spans returns, in order, where a text names the field, one of its parts, or a field that it is part of.
func (f *Field) Spans(text string) (spans []Span) {
	if f.segment != "" {
		return f.hl7Spans(text)
	}
	scan := scanner{literal: f.group, text: text}
	for start := scan.find(0); start >= 0; start = scan.find(start + 1) {
		if end := f.endOfTag(text, start); end > 0 {
			spans = append(spans, Span{start, end})
		}
	}
	if f.Keyword == "" {
		return spans
	}
	spans = slices.AppendSeq(spans, f.keywordSpans(text))
	slices.SortFunc(spans, func(a, b Span) int { return cmp.Compare(a.Start, b.Start) })
	return spans
}

// hl7Spans jumps between the places of the number's first digit, which in scripts are far fewer than those of any letter.
func (f *Field) hl7Spans(text string) (spans []Span) {
	digit := f.Name[len(f.segment)+1]
	for at := len(f.segment); at < len(text); {
		i := strings.IndexByte(text[at+1:], digit)
		if i < 0 {
			break
		}
		if at += 1 + i; text[at-1] != '-' && text[at-1] != '.' {
			continue
		}
		end := beforeRepetition(text, at-1)
		start := end - len(f.segment)
		if start < 0 || !strings.EqualFold(text[start:end], f.segment) {
			continue
		}
		numbers, end := hl7Numbers(text, end)
		// A script's text may have a segment straight after the escape that ends another.
		startsWord := !isWordAt(text, start-1) || start > 1 && text[start-2] == '\\'
		if shared := min(len(numbers), len(f.numbers)); shared > 0 && startsWord && slices.Equal(numbers[:shared], f.numbers[:shared]) {
			spans = append(spans, Span{start, end})
		}
	}
	// One may lie within another's brackets.
	slices.SortFunc(spans, func(a, b Span) int { return cmp.Compare(a.Start, b.Start) })
	return spans
}

// beforeRepetition is afterRepetition backwards.
func beforeRepetition(text string, end int) int {
	for at, depth := end-1, 0; at >= max(0, end-maxRepetition) && text[end-1] == ']'; at-- {
		switch text[at] {
		case ']':
			depth++
		case '[':
			if depth--; depth == 0 {
				return at
			}
		}
	}
	return end
}

// WithoutRepetitions spells out the fields that a text names with a repeated segment: OBX-5 for OBX[i]-5.
// A filter that is given these too need not pass every text that may hold "OBX[", which is a fifth of all.
func WithoutRepetitions(text string) string {
	const segmentLength, numberLength = 3, 4
	var fields []byte
	for end := 0; ; {
		i := strings.IndexByte(text[end:], ']')
		if end += i + 1; i < 0 || end+1 >= len(text) {
			return string(fields)
		}
		if text[end] != '-' && text[end] != '.' || text[end+1] < '0' || text[end+1] > '9' {
			continue
		}
		start := beforeRepetition(text, end)
		fields = append(append(fields, text[max(0, start-segmentLength):start]...), text[end:min(len(text), end+numberLength)]...)
	}
}

// endOfTag returns where the tag ends if it starts here, or 0.
func (f *Field) endOfTag(text string, start int) int {
	from := start + len(f.group.lower)
	if strings.HasPrefix(text[from:], ", ") {
		from += 2
	} else if strings.HasPrefix(text[from:], ",") {
		from++
	}
	end := from + len(f.element)
	startsWord := !isWordAt(text, start-1) || text[start-1]|0x20 == 'x'
	if end > len(text) || !startsWord || !strings.EqualFold(text[from:end], f.element) || isWordAt(text, end) {
		return 0
	}
	return end
}

// keywordSpans takes the keyword only as a whole string, tag or step of a path: many are ordinary words.
func (f *Field) keywordSpans(text string) iter.Seq[Span] {
	return func(yield func(Span) bool) {
		for end := 0; ; {
			i := strings.Index(text[end:], f.Keyword)
			if i < 0 {
				return
			}
			start := end + i
			end = start + len(f.Keyword)
			opens := start == 0 || strings.IndexByte(`'"/{:?&`, text[start-1]) >= 0
			if opens && (end == len(text) || strings.IndexByte(`'"/}[=`, text[end]) >= 0) && !yield(Span{start, end}) {
				return
			}
		}
	}
}
