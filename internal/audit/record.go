package audit

import (
	"slices"
	"strconv"
	"time"

	"qie-mcp/internal/catalog"
	"qie-mcp/internal/redact/mask"
	"qie-mcp/internal/text/doc"
	"qie-mcp/internal/text/lines"
	"qie-mcp/internal/visibility"
)

// The events of a record, and the outcome of a call that succeeded.
const (
	EventCall   = "call"
	EventSignIn = "sign_in"
	OutcomeOK   = "ok"
)

const (
	eventRecovered = "log_recovered"

	// maxText bounds each text of a record. One over maxMasked is not even read: masking a part of it
	// could leave half a credential.
	maxText, maxMasked = 200, 4096
)

// Record is one line of the log. Every text that a client chose is masked and bounded on writing.
type Record struct {
	Time time.Time
	Event, User, UserID,
	// Remote is the address of an HTTP client.
	Remote,
	Tool, Type, ID string
	// Arguments are the others that are safe to keep.
	Arguments []doc.Field
	// Outcome is "ok" or an error code. Reason is the truth behind it, such as "hidden" or "missing".
	Outcome, Reason, PolicyRevision string
	// Disclosed are the objects that the result shows or names. Their ids are written whole, as the result has them.
	Disclosed []visibility.Disclosure
	Duration  time.Duration
	// Count is how many records a summary stands for.
	Count int
}

func (r *Record) appendLine(out []byte) []byte {
	out = append(r.Time.UTC().AppendFormat(append(out, `{"time":"`...), time.RFC3339Nano), '"')
	plain := func(name, text string) {
		if text != "" {
			out = doc.AppendString(doc.AppendName(out, name), text)
		}
	}
	masked := func(name, text string) { plain(name, Safe(text)) }

	plain("event", r.Event)
	masked("user", r.User)
	masked("userId", r.UserID)
	plain("remote", r.Remote)
	masked("tool", r.Tool)
	masked("type", r.Type)
	masked("id", r.ID)
	if len(r.Arguments) > 0 {
		out = append(doc.AppendName(out, "arguments"), '{')
		for _, argument := range r.Arguments {
			masked(argument.Name, argument.Value.Text)
		}
		out = append(out, '}')
	}
	plain("outcome", r.Outcome)
	masked("reason", r.Reason)
	out = appendDisclosed(out, r.Disclosed)
	plain("policyRevision", r.PolicyRevision)
	if r.Count > 0 {
		out = strconv.AppendInt(doc.AppendName(out, "count"), int64(r.Count), 10)
	} else if r.Event == EventCall {
		out = strconv.AppendFloat(doc.AppendName(out, "durationMs"), float64(r.Duration.Microseconds())/1000, 'f', -1, 64)
	}
	return append(out, '}', '\n')
}

// appendDisclosed lists the ids under their types.
func appendDisclosed(out []byte, refs []visibility.Disclosure) []byte {
	if len(refs) == 0 {
		return out
	}
	out = append(doc.AppendName(out, "disclosed"), '{')
	written := make([]catalog.Type, 0, 8)
	for i, first := range refs {
		if slices.Contains(written, first.Type()) {
			continue
		}
		written = append(written, first.Type())
		out = append(doc.AppendName(out, string(first.Type())), '[')
		for _, ref := range refs[i:] {
			if ref.Type() == first.Type() {
				out = doc.AppendString(doc.AppendComma(out), ref.ID())
			}
		}
		out = append(out, ']')
	}
	return append(out, '}')
}

// Safe masks and shortens text that a client chose.
func Safe(text string) string {
	if len(text) > maxMasked {
		return "[" + strconv.Itoa(len(text)) + " bytes]"
	}
	return lines.Shorten(mask.Text(text).Text, maxText)
}
