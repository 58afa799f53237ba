package report

import (
	"bytes"
	"encoding/csv"
	"regexp"
	"strconv"
	"strings"

	"qie-mcp/internal/analysis"
)

// formula is a sign that starts one: at the start of a cell, or of what an Excel that splits at
// semicolons or tabs would take for a cell.
var formula = regexp.MustCompile(`(^|[;\t\r\n])([\s\p{Z}"]*[=+\-@＝＋－＠])`)

// spreadsheet writes CSV that Excel opens as UTF-8, and in which no cell is a formula.
func spreadsheet(rows [][]string) []byte {
	const byteOrderMark = "\uFEFF"
	out := bytes.NewBufferString(byteOrderMark)
	writer := csv.NewWriter(out)
	writer.UseCRLF = true
	for _, row := range rows {
		for i := range row {
			row[i] = formula.ReplaceAllString(row[i], "$1'$2")
		}
	}
	_ = writer.WriteAll(rows) // A buffer takes everything.
	return out.Bytes()
}

func yesOrNo(fact *bool) string {
	switch {
	case fact == nil:
		return "unknown"
	case *fact:
		return "yes"
	}
	return "no"
}

func number(n int) string {
	if n == 0 {
		return ""
	}
	return strconv.Itoa(n)
}

func joined[T any](items []T, words func(T) string) string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = words(item)
	}
	return strings.Join(texts, ", ")
}

// names joins a list that a tool may have cut.
func names(objects []Named, list string, c Cuts) string {
	text := joined(objects, func(object Named) string { return object.Name })
	if more := c.More(list, len(objects)); more > 0 {
		text += ", and " + number(more) + " more"
	}
	return text
}

func (s *survey) channelRows() [][]string {
	rows := [][]string{{"Zone", "Channel", "Id", "Status", "Enabled", "Message type", "From", "To", "Fed by", "Description"}}
	for _, c := range s.Channels {
		rows = append(rows, []string{
			c.Zone.String(), c.Channel.Name, c.Channel.ID, c.Status, yesOrNo(c.Enabled), c.Source.MessageType, strings.Join(c.From, ", "),
			joined(c.Targets, func(t target) string { return t.WithCaveat(t.Target) }),
			joined(c.FedBy, func(l link) string { return l.WithCaveat(l.Name) }), c.Description,
		})
	}
	return rows
}

func (s *survey) endpointRows() [][]string {
	rows := [][]string{{
		"Zone", "Type", "Name", "Id", "Direction", "Protocol", "Host", "Port", "AE title", "File path", "TLS", "Certificate", "Connection",
		"Via", "Doubt", "Place", "Path", "Line", "Channels", "Possible channels",
	}}
	for _, e := range s.Endpoints {
		owner := e.Owner()
		rows = append(rows, []string{
			e.Zone.String(), owner.Type, owner.Name, owner.ID, e.Direction, e.Protocol, e.Host, number(e.Port), e.AETitle, e.FilePath, e.Secured(),
			e.Certificate.Name, e.Connection.Name, e.Via, e.Caveat(), e.Place, e.Path, number(e.Line),
			names(e.Channels, "channels", e.Cuts), names(e.PossibleChannels, "possibleChannels", e.Cuts),
		})
	}
	return rows
}

// Secured says whether TLS is used. It is empty for a local folder.
func (e endpoint) Secured() string {
	if e.Protocol == "file" && e.Host == "" {
		return ""
	}
	return yesOrNo(e.TLS)
}

func (s *survey) findingRows() [][]string {
	rows := [][]string{{"Check", "Zone", "Type", "Name", "Id", "Place", "Path", "Line", "Message", "Doubt", "Related"}}
	for _, f := range s.Findings {
		owner := f.Owner()
		rows = append(rows, []string{f.Check, f.Zone.String(), owner.Type, owner.Name, owner.ID, f.Place, f.Path, number(f.Line), f.Message, f.Caveat(), f.Related()})
	}
	return rows
}

// Caveat is empty for a finding that is certain, in a place that can run.
func (f finding) Caveat() string {
	if f.Certain != nil && !*f.Certain {
		return "not certain"
	}
	return analysis.Certainty{Inactive: f.Inactive}.Caveat()
}

// Related names the other channels of a port clash, or the users of a certificate.
func (f finding) Related() string {
	return names(f.With, "with", f.Cuts) + names(f.UsedBy, "usedBy", f.Cuts)
}
