package report

import (
	"cmp"

	"qie-mcp/internal/analysis"
	"qie-mcp/internal/store"
)

// These are the parts of the tools' results that a report shows.

// Named is an object as a tool names it.
type Named struct{ Type, ID, Name string }

type zoneName struct{ ID, Name, Environment string }

// String falls back on the id where a policy shows an object and not its zone.
func (z zoneName) String() string { return store.Qualify(z.Environment, cmp.Or(z.Name, z.ID)) }

type coverage struct {
	NotSeen []struct {
		Reason string
		Count  int
	}
	UnknownHosts []Named
	Complete     *bool
	NextCursor   string
}

// Cuts names the lists of a row that a tool has shortened.
type Cuts struct {
	Cut []struct {
		List  string
		Total int
	}
}

// More returns how many items of a list were left out.
func (c Cuts) More(list string, shown int) int {
	for _, cut := range c.Cut {
		if cut.List == list {
			return cut.Total - shown
		}
	}
	return 0
}

type location struct {
	Zone            zoneName
	Channel, Object Named
	Path, Place     string
	Line            int
}

// Owner returns the channel or other object of a row.
func (l location) Owner() Named {
	if l.Channel.ID == "" {
		return l.Object
	}
	return Named{"channel", l.Channel.ID, l.Channel.Name}
}

// result is one page from any of the tools. Each fills only its own fields.
type result struct {
	Items, Zones []zoneName
	Channels     []struct {
		ID   string
		From []string
	}
	channelResult
	Endpoints    []endpoint
	UnknownKinds []string
	Findings     []finding
	Changes      []change
	coverage
	Cuts
}

type channelResult struct {
	Zone                zoneName
	Channel             Named
	Description, Status string
	Enabled             *bool
	Source              struct {
		MessageType string
		Endpoint    struct{ TLS *bool }
	}
	ErrorHandling map[string]any
	Nodes         []node
	Targets       []target
	Uses          []link
	FedBy         []link
	SharedCache   []link
	Mermaid       string
}

type node struct {
	Index           int
	NodeType, Title string
	Steps           []string
	CombinedBy      string
	Unreachable     bool
	Cuts
}

type target struct {
	Target, Via string
	TLS         *bool
	analysis.Certainty
}

type link struct {
	Named
	Key, Access string
	analysis.Certainty
}

type endpoint struct {
	location
	Direction, Protocol, Host, AETitle, FilePath, Via string
	Port                                              int
	TLS                                               *bool
	Connection, Certificate                           Named
	Channels, PossibleChannels                        []Named
	analysis.Certainty
	Cuts
}

type finding struct {
	location
	Check, Message string
	Certain        *bool
	Inactive       bool
	With, UsedBy   []Named
	Cuts
}

type change struct {
	location
	At, Change string
	Summary    []string
}
