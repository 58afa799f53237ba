package tools

import (
	"qie-mcp/internal/analysis"
	"qie-mcp/internal/catalog"
	"qie-mcp/internal/visibility"
)

type findingList struct {
	Findings []findingRow `json:"findings"`
	coverage
}

type findingRow struct {
	Check string `json:"check"`
	location
	Message  string  `json:"message"`
	Certain  *bool   `json:"certain,omitzero"`
	Inactive bool    `json:"inactive,omitzero"`
	NotAfter string  `json:"notAfter,omitzero"`
	Port     int     `json:"port,omitzero"`
	With     []typed `json:"with,omitempty"`
	UsedBy   []typed `json:"usedBy,omitempty"`
	cuts
}

var checkConfig = &Tool{
	Name:  "check_config",
	Title: "Check the configuration",
	Description: "Says what needs attention: references to what is missing, unused objects, scripts that do not parse, typed-in credentials, " +
		"certificates that expire within 60 days and who uses them, port clashes and unreachable nodes. Read a flagged line with get_script.",
	Params:   []Param{zoneParam, {Name: "check", Type: catalog.String, Description: "Only this check.", Enum: analysis.CheckNames()}, pageSizeParam, cursorParam},
	Output:   schemaFor[findingList](),
	SiteWide: true,
	run:      runCheckConfig,
}

func runCheckConfig(c *call) ([]byte, error) {
	scope, err := c.scope(catalog.InZoneTypes...)
	if err != nil {
		return nil, err
	}
	page, scan, err := newScanPage[analysis.Finding](c, defaultPageSize)
	if err != nil {
		return nil, err
	}
	checker := analysis.NewChecker(scan, c.args.text("check"))
	page.fill(scan, scope, checker.Check)

	blind := blindSpots{BlindSpots: scan.BlindSpots(scope)}
	blind.aboutHosts(false, scan, scope, false)
	if !checker.ReadsText() {
		blind.Unclassified, blind.WithheldScripts = 0, 0
	}
	return fit(c, len(page.rows), func(limit int) *findingList {
		findings, next := page.first(limit)
		return &findingList{each(findings, func(f analysis.Finding) findingRow { return c.findingRow(f, limit) }), blind.coverage(scan, limit, next)}
	})
}

func (c *call) findingRow(found analysis.Finding, limit int) findingRow {
	related := func(objects []visibility.Object) []typed { return each(objects[:min(len(objects), limit)], showTyped) }
	row := findingRow{
		Check: found.Check, location: c.locate(found.Owner, found.Location, found.Line), Message: found.Message, Certain: found.Certain.Bool(),
		Inactive: found.Inactive, NotAfter: found.NotAfter, Port: found.Port, With: related(found.With), UsedBy: related(found.UsedBy),
	}
	if found.Port != 0 {
		row.note("with", len(row.With), found.Related, "list_endpoints with this port")
	} else {
		row.note("usedBy", len(row.UsedBy), found.Related, "find_usages")
	}
	return row
}
