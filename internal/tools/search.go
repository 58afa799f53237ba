package tools

import (
	"math"
	"slices"

	"qie-mcp/internal/analysis/search"
	"qie-mcp/internal/catalog"
	"qie-mcp/internal/text/lines"
	"qie-mcp/internal/visibility"
)

const maxQuery = 1000

type matchList struct {
	Matches []matchRow `json:"matches"`
	coverage
}

type matchRow struct {
	location
	Text string `json:"text"`
	// Header is the first line of the variable that a later line matched in: a table's column names.
	Header string `json:"header,omitzero"`
}

var searchTool = &Tool{
	Name:  "search",
	Title: "Search",
	Description: "Finds where a name, host, IP, HL7 field or code appears: in names, fields, script lines and table rows of every readable zone, " +
		"in any case.",
	Params: []Param{
		// A query may be a patient's name or a password, which no mask could tell from other text.
		{Name: "query", Type: catalog.String, Required: true, Max: maxQuery, unaudited: true},
		{Name: "regex", Type: catalog.Boolean, Description: "query is an RE2 expression, matched line by line.", falseIsAbsent: true},
		{Name: "type", Type: catalog.String, Enum: typeParam.Enum},
		zoneParam, pageSizeParam, cursorParam,
	},
	Output:   schemaFor[matchList](),
	SiteWide: true,
	run:      runSearch,
}

func runSearch(c *call) ([]byte, error) {
	pattern, err := search.Compile(c.args.text("query"), c.args.flag("regex"))
	if err != nil {
		return nil, invalidArgument("query takes an RE2 regular expression when regex is true: %v.", err)
	}
	scope, err := c.searchScope()
	if err != nil {
		return nil, err
	}
	page, scan, err := newScanPage[match](c, defaultPageSize)
	if err != nil {
		return nil, err
	}
	page.note = func(m match) string { return m.field.Location().Path }
	findMatches(page, scan, scope, pattern)

	blind := blindSpots{BlindSpots: scan.BlindSpots(scope)}
	blind.aboutHosts(pattern.CouldBeHost(), scan, scope, page.after == nil)
	return fit(c, len(page.rows), func(limit int) *matchList {
		matches, next := page.first(limit)
		return &matchList{each(matches, c.matchRow), blind.coverage(scan, limit, next)}
	})
}

func (c *call) searchScope() (visibility.Scope, error) {
	t := catalog.Type(c.args.text("type"))
	if t == "" {
		return c.scope(catalog.ZoneTypes...)
	}
	if !slices.Contains(catalog.ZoneTypes, t) {
		if c.args.text("zoneId") != "" {
			return visibility.Scope{}, zoneDoesNotApply(t)
		}
		if _, err := c.view.RequireList(t, ""); err != nil {
			return visibility.Scope{}, err
		}
	}
	return c.scope(t)
}

type match struct {
	field visibility.Field
	search.Match
}

// findMatches fills a page. A cursor holds a path and a line, so that a page deep in a long table
// does not match all the rows before it again.
func findMatches(page *page[match], scan *visibility.Scan, scope visibility.Scope, pattern *search.Pattern) {
	var finished visibility.Field
	finishedLine, done := math.MaxInt32, searched{after: page.after}
	for field, text := range scan.Texts(page.from(scope), pattern) {
		skipped := done.linesOf(field)
		if skipped == math.MaxInt32 {
			continue
		}
		for found := range pattern.Matches(text, skipped, scan.OutOfTime) {
			if !page.add(place{owner: field.Owner.Named(), ordinal: found.Line}, match{field, found}) {
				return
			}
			finished, finishedLine = field, found.Line
		}
		if scan.IsIndexed() && !scan.Complete() {
			break
		}
		finished, finishedLine = field, math.MaxInt32
	}
	if !scan.Complete() && !finished.Owner.IsZero() {
		page.stoppedAt(scan, place{owner: finished.Owner.Named(), ordinal: finishedLine}, finished.Location().Path)
	}
}

// searched is what the earlier pages have searched.
type searched struct {
	after *cursor
	// last is the field that the cursor names, once its owner is met.
	last visibility.Field
}

// linesOf returns how many lines of a field they have. If an edit took the last one away, its owner is searched again.
func (s *searched) linesOf(field visibility.Field) int {
	if s.after == nil || field.Owner.Named().Position() != s.after.owner {
		return 0
	}
	if s.last.Owner.IsZero() {
		var exists bool
		if s.last, exists = field.Owner.FieldAt(s.after.note); !exists {
			s.after = nil
			return 0
		}
	}
	switch order := field.Compare(s.last); {
	case order < 0:
		return math.MaxInt32
	case order == 0:
		return s.after.ordinal
	}
	return 0
}

func (c *call) matchRow(m match) matchRow {
	row := matchRow{location: c.locate(m.field.Owner, m.field.Location(), m.Line), Text: m.Excerpt}
	if m.field.Owner.Type() == catalog.SystemVariable && row.Path == "/value" && m.Line > 1 {
		text := m.field.Text()
		end, _ := lines.End(text, 0)
		row.Header = lines.Shorten(text[:end], search.ExcerptBytes)
	}
	return row
}
