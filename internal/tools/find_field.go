package tools

import (
	"math"
	"slices"

	"qie-mcp/internal/analysis"
	"qie-mcp/internal/analysis/digest"
	"qie-mcp/internal/analysis/search"
	"qie-mcp/internal/catalog"
	"qie-mcp/internal/visibility"
)

type fieldMatchList struct {
	// Field and Keyword say how the argument was understood.
	Field   string          `json:"field"`
	Keyword string          `json:"keyword,omitzero"`
	Matches []fieldMatchRow `json:"matches"`
	// RunTimeFields counts the objects whose scripts name some field only at run time.
	RunTimeFields int `json:"runTimeFields,omitzero"`
	coverage
}

type fieldMatchRow struct {
	location
	Access digest.Access `json:"access"`
	Text   string        `json:"text"`
	// With Via, the location is where a channel runs shared code, and Text is at ViaPath and ViaLine of the last of it.
	Via     []typed `json:"via,omitempty"`
	ViaPath string  `json:"viaPath,omitzero"`
	ViaLine int     `json:"viaLine,omitzero"`
	certainty
	cuts
}

var findField = &Tool{
	Name:  "find_field",
	Title: "Find a field",
	Description: "Says where an HL7 field or DICOM tag is read, written or mentioned, in any spelling, with its parts and repeats. " +
		"Channels that get there through shared code come last, with via.",
	Params: []Param{
		{Name: "field", Type: catalog.String, Required: true, Max: maxLabel, Description: "Such as PID-3.1, (0010,0020) or PatientID.", unaudited: true},
		{Name: "access", Type: catalog.String, Enum: []string{string(digest.Read), string(digest.Write), string(digest.Mentioned)}},
		zoneParam, pageSizeParam, cursorParam,
	},
	Output:   schemaFor[fieldMatchList](),
	SiteWide: true,
	run:      runFindField,
}

func runFindField(c *call) ([]byte, error) {
	field, err := search.ParseField(c.args.text("field"))
	if err != nil {
		return nil, invalidArgument("field takes an HL7 field, such as PID-3 or OBX-3.1, or a DICOM tag, such as (0010,0020), " +
			"or its keyword in its own case, such as PatientID. For a whole segment or any other text, use search.")
	}
	scope, err := c.scope(catalog.InZoneTypes...)
	if err != nil {
		return nil, err
	}
	page, scan, err := newScanPage[analysis.FieldMatch](c, defaultPageSize)
	if err != nil {
		return nil, err
	}
	finder := fieldFinder{page, scan, field, digest.Access(c.args.text("access"))}
	if page.after != nil && page.after.list == runRows || finder.offerLines(scope) {
		finder.offerRuns(scope.ZoneID)
	}

	blind := blindSpots{BlindSpots: analysis.BlindSpotsWithSharedCode(scan, scope.ZoneID)}
	blind.aboutHosts(false, scan, scope, false)
	return fit(c, len(page.rows), func(limit int) *fieldMatchList {
		matches, next := page.first(limit)
		rows := each(matches, func(match analysis.FieldMatch) fieldMatchRow { return c.fieldMatchRow(match, limit) })
		return &fieldMatchList{field.Name, field.Keyword, rows, blind.RunTimeFields, blind.coverage(scan, limit, next)}
	})
}

// The lines themselves fill the pages first, and then the channels that run those in shared code.
const lineRows, runRows = 0, 1

type fieldFinder struct {
	page   *page[analysis.FieldMatch]
	scan   *visibility.Scan
	field  *search.Field
	access digest.Access
}

// offerLines reports whether it got to the end.
func (f fieldFinder) offerLines(scope visibility.Scope) bool {
	var finished, current visibility.Named
	for field, text := range f.scan.Texts(f.page.from(scope), f.field.Pattern) {
		if owner := field.Owner.Named(); owner != current {
			finished, current = current, owner
		}
		for match := range analysis.FieldMatches(field, text, f.field, f.access) {
			if !f.page.offer(lineRows, current, match) {
				return false
			}
		}
	}
	if len(f.page.rows) > 0 && f.page.offered.owner == current {
		f.page.stoppedAt(f.scan, f.page.offered, "")
	} else {
		f.page.stoppedAt(f.scan, place{owner: finished, ordinal: math.MaxInt32}, "")
	}
	return f.scan.Complete()
}

func (f fieldFinder) offerRuns(zoneID string) {
	for _, run := range analysis.FieldRuns(f.scan, f.field, f.access) {
		if channel := run.Run.Field.Owner.Named(); (zoneID == "" || channel.ZoneID() == zoneID) && !f.page.offer(runRows, channel, run) {
			return
		}
	}
}

func (c *call) fieldMatchRow(match analysis.FieldMatch, limit int) fieldMatchRow {
	row := fieldMatchRow{Access: match.Access, Text: search.Excerpt(match.Field.Text(), match.Offset)}
	if match.Run == nil {
		row.location, row.Inactive = c.locate(match.Field.Owner, match.Field.Location(), match.Line), match.Field.IsInactive()
		return row
	}
	usage := c.usageRow(match.Run, limit)
	row.location, row.Via, row.ViaPath, row.ViaLine = usage.location, usage.Via, short(match.Field.Location().Path), match.Line
	row.Cut = slices.DeleteFunc(usage.Cut, func(c cut) bool { return c.List != "via" })
	row.certainty = certainty{usage.Reason != "", usage.Inactive}
	match.Field.Owner.Named().Show()
	return row
}
