package store

import (
	"database/sql"

	"qie-mcp/internal/catalog"
	"qie-mcp/internal/text/doc"
)

// UnknownStatus is the run status of a channel for which none is recorded.
const UnknownStatus = "unknown"

// Statuses are the run statuses of a channel.
var Statuses = []string{"running", "paused", "stopped", "error", UnknownStatus}

// RecordKey identifies an object.
type RecordKey struct {
	Type catalog.Type
	ID   string
}

func (r *Row) key() RecordKey { return RecordKey{r.Type, r.ID} }

// Record is an object as it is written.
type Record struct {
	RecordKey
	Name, ZoneID string
	// Body is JSON. An inventory leaves it empty.
	Body string
	// Status is a channel's.
	Status string
	// Enabled is a user's column, and mirrors a channel's field.
	Enabled sql.NullBool
	// HasNodes mirrors a channel's list.
	HasNodes      bool
	Administrator bool
	Subject       string
	// ReturnsContent mirrors the system_config's mcpReturnMessageContent.
	ReturnsContent bool
}

// MirrorChannel sets the fields of a channel's record that repeat its body.
func (r *Record) MirrorChannel(body doc.Value) {
	r.Enabled.Bool, r.Enabled.Valid = body.Get("enabled").Bool()
	r.HasNodes = len(body.Get("nodes").Items) > 0
}

// cells lists the columns of a record's table, the id first.
func (r *Record) cells() []cell {
	cells := []cell{{"id", r.ID}, {"name", r.Name}, {"body", r.Body}}
	switch {
	case r.Type.InZone():
		return append(cells, cell{"zone_id", r.ZoneID})
	case r.Type == catalog.Role:
		return append(cells, cell{"administrator", r.Administrator})
	case r.Type == catalog.User:
		subject := cell{column: "subject"}
		if r.Subject != "" {
			subject.value = r.Subject
		}
		return append(cells, cell{"administrator", r.Administrator}, cell{"enabled", r.Enabled.Bool}, subject)
	}
	return cells
}
