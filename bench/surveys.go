package main

import (
	"context"
	"log"
	"slices"
	"time"

	"qie-mcp/bench/report"
	"qie-mcp/bench/sitegen"
	"qie-mcp/internal/call"
	"qie-mcp/internal/text/doc"
)

const (
	surveyRepeats   = 21
	surveyTarget    = 100 * time.Millisecond
	noLiteralTarget = 500 * time.Millisecond
	// costlyRegex has no literal text to narrow the search by, and too many states for an automaton.
	costlyRegex = `(?:\w*\W?){100}[aeiou].{60}\d{40}`
)

func latencyTable(title string) *report.Table {
	return report.NewTable(title, "Call", "Median", "Slowest", "Target for the median")
}

func addLatency(table *report.Table, title string, times []time.Duration, target time.Duration) {
	typical := median(times).Seconds()
	table.Add(title, report.Seconds(typical), report.Seconds(slices.Max(times).Seconds()), report.AtMost(typical, target.Seconds(), report.Seconds))
}

// measureSurveys times the tools that may look at the whole site, for a user who sees all of it.
func (b *bench) measureSurveys(ctx context.Context) error {
	if !b.wants(partSurveys) {
		return nil
	}
	log.Print("measuring the tools that survey the site")
	site, admin := b.site, b.site.Administrator()
	repeat := func(call sitegen.Call) []sitegen.Call { return slices.Repeat([]sitegen.Call{call}, surveyRepeats) }
	var descriptions []sitegen.Call
	for i := range surveyRepeats {
		descriptions = append(descriptions, admin.DescribeChannel(scattered(site.Channels(), i)))
	}
	table := latencyTable("One call at a time by an administrator, once the index is built")
	for _, row := range []struct {
		title string
		calls []sitegen.Call
	}{
		{"search, an HL7 field: first page", repeat(admin.Search(site.Literal("PID-3")))},
		{"search, no match, but made of common words", repeat(admin.Search(site.Literal("source.setNode(")))},
		{"search, regex: first page", repeat(admin.Search(site.Regex(`obx-[0-9]+\.2`)))},
		{"search, regex: no match", repeat(admin.Search(site.Regex(`192\.168\.\d+\.\d+`)))},
		{"describe_channel", descriptions},
		{"list_endpoints: first page", repeat(site.ListEndpoints(0))},
		{"list_endpoints, one port", repeat(site.ListEndpoints(sitegen.FirstPort))},
		{"check_config: first page", repeat(site.CheckConfig(""))},
		{"check_config, missingReference", repeat(site.CheckConfig("missingReference"))},
		{"check_config, unusedObject", repeat(site.CheckConfig("unusedObject"))},
		{"check_config, portClash", repeat(site.CheckConfig("portClash"))},
	} {
		times, _, err := b.ours.timeEach(row.calls...)
		if err != nil {
			return err
		}
		addLatency(table, row.title, times, surveyTarget)
	}
	for _, expression := range []string{`\d{3}-\d{2}-\d{4}`, `\d{9}[g-z]{12}`} {
		times, _, err := b.ours.timeEach(repeat(admin.Search(site.Regex(expression)))...)
		if err != nil {
			return err
		}
		addLatency(table, "search, regex with no literal word and no match: `"+expression+"`", times, noLiteralTarget)
	}
	if err := b.measureUsagesAfterEdit(ctx, table); err != nil {
		return err
	}
	report.Write(b.markdown, table)
	if err := b.measureUsagesBySize(); err != nil {
		return err
	}
	return b.measureCostlyRegex()
}

func (b *bench) measureCostlyRegex() error {
	times, response, err := b.ours.timeEach(b.site.Administrator().SearchUntilStopped(costlyRegex))
	if err != nil {
		return err
	}
	result, err := b.ours.result(response)
	if err != nil {
		return err
	}
	complete := doc.MustParse(result).Get("complete").Text
	table := report.NewTable("A costly regular expression", "Expression", "Ends after", "`complete`", "Target")
	table.Add("`"+costlyRegex+"`", report.Seconds(times[0].Seconds()), complete, report.AtMost(times[0].Seconds(), (call.DefaultTime+time.Second).Seconds(), report.Seconds))
	report.Write(b.markdown, table)
	return nil
}
