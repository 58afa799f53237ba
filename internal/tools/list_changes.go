package tools

import (
	"cmp"
	"strconv"

	"qie-mcp/internal/analysis/compare"
	"qie-mcp/internal/catalog"
	"qie-mcp/internal/text/instant"
	"qie-mcp/internal/visibility"
)

type changeList struct {
	Changes []changeRow `json:"changes"`
	historyCoverage
}

type changeRow struct {
	At     string         `json:"at"`
	Change compare.Change `json:"change"`
	subjectRow
	Summary []string `json:"summary,omitempty"`
}

var listChanges = &Tool{
	Name:  "list_changes",
	Title: "List changes",
	Description: "Lists what changed, newest first: each object added, removed, changed or moved, with a summary. compare gives all details. " +
		"Users, roles and permissions need type user, role or zone. Times are RFC 3339, or a date (its start in UTC).",
	Params: []Param{
		sinceParam, untilParam, zoneParam,
		{Name: "type", Type: catalog.String, Enum: typeParam.Enum, enumIsImplied: true, Description: "As in get_object."},
		{Name: "id", Type: catalog.String, Description: "Only this object, even if deleted. Needs type."},
		pageSizeParam, cursorParam,
	},
	Output:   schemaFor[changeList](),
	SiteWide: true,
	run:      runListChanges,
}

func runListChanges(c *call) ([]byte, error) {
	query, err := c.changeQuery()
	if err != nil {
		return nil, err
	}
	size := c.pageSize(defaultPageSize)
	changes, err := c.view.Changes(c.ctx, query, size+1)
	if err != nil {
		return nil, c.explainHistory(err)
	}
	onPage := changes.List[:min(size, len(changes.List))]
	summaries := each(onPage, summaryOf)
	var cursorErr error
	out, err := fit(c, len(onPage), func(limit int) *changeList {
		list := &changeList{Changes: make([]changeRow, min(limit, len(onPage)))}
		for i := range list.Changes {
			list.Changes[i] = showChange(&onPage[i], summaries[i])
		}
		list.historyCoverage = c.historyCoverage(changes.BlindSpots, changes.IsComplete, query.ID == "")
		if shown := len(list.Changes); shown > 0 && (shown < len(changes.List) || !changes.IsComplete) {
			var mark visibility.ChangeMark
			mark, cursorErr = onPage[shown-1].Mark(c.ctx)
			list.NextCursor = c.sealCursor(instant.Format(mark.At), string(mark.Type), mark.ID, strconv.Itoa(mark.Ordinal))
		}
		return list
	})
	return out, cmp.Or(err, cursorErr)
}

func (c *call) changeQuery() (q visibility.ChangeQuery, err error) {
	q.Zone, q.Type, q.ID = c.args.text("zoneId"), catalog.Type(c.args.text("type")), c.args.text("id")
	switch q.Since, q.Until, err = c.times(); {
	case err != nil:
		return q, err
	case q.ID != "" && q.Type == "":
		return q, invalidArgument("id needs type, such as channel.")
	case q.Zone != "" && q.Type != "" && q.Type != catalog.Zone && !q.Type.InZone():
		return q, zoneDoesNotApply(q.Type)
	case !q.Until.IsZero() && q.Until.Before(q.Since):
		return q, invalidArgument("since is later than until. A date means its start in UTC.")
	}
	fields, err := c.openCursor(4)
	if fields != nil {
		q.After = &visibility.ChangeMark{Type: catalog.Type(fields[1]), ID: fields[2]}
		q.After.At, _ = instant.Parse(fields[0])
		q.After.Ordinal, _ = strconv.Atoi(fields[3])
	}
	return q, err
}

// summary is the lines that tell some differences of a change.
type summary struct {
	lines []string
	told  []compare.Difference
}

func summaryOf(change visibility.Change) (s summary) {
	if first := change.Differences[0]; first.Path != "" || first.Change == compare.Moved {
		s.lines, s.told = compare.Summarize(change.Differences)
	}
	return s
}

func showChange(change *visibility.Change, s summary) changeRow {
	row := changeRow{At: instant.Format(change.At), Change: compare.Changed, subjectRow: showSubject(change.Subject), Summary: each(s.lines, short)}
	if first := change.Differences[0]; first.Path == "" {
		row.Change = first.Change
	}
	for i := range s.told {
		change.ShowTargets(&s.told[i])
	}
	return row
}
