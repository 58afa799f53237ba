package analysis

import (
	"cmp"
	"strconv"
	"strings"

	"qie-mcp/internal/text/lines"
	"qie-mcp/internal/visibility"
)

// maxWords bounds a name or an address that is told in words.
const maxWords = 256

// NameOf returns an object's name for a result, cut short. It is empty for no object.
func NameOf(object visibility.Named) string {
	if object.IsZero() {
		return ""
	}
	return lines.Truncate(object.Show().Name, maxWords)
}

// Words names a peer by its kind and then its name or address, as in "db LIS" or "llp 10.0.0.1:7001".
func (p Peer) Words() string {
	a, kind, which := p.Address, cmp.Or(p.Kind, p.Address.Protocol, "unknown"), p.Name
	switch {
	case !p.Object.IsZero():
		kind, which = string(p.Object.Type()), NameOf(p.Object)
	case p.IsDynamic:
		which = "chosen at run time"
	case a.FilePath != "":
		which = a.FilePath
	case p.Kind == "":
		which = AddressWords(a.Host, a.Port, a.AETitle)
	}
	return lines.Truncate(strings.TrimSpace(strings.TrimSuffix(kind, "_connection")+" "+strings.TrimSpace(which)), maxWords)
}

// AddressWords joins those parts of an address that are known, as in "[::1]:104 PACS".
func AddressWords(host string, port int, aeTitle string) string {
	if strings.Contains(host, ":") {
		host = "[" + host + "]"
	}
	if port != 0 {
		host += ":" + strconv.Itoa(port)
	}
	return strings.TrimSpace(host + " " + aeTitle)
}

// Caveat is empty for what is definite.
func (c Certainty) Caveat() string {
	switch {
	case c.Inactive:
		return "inactive"
	case c.Possible:
		return "possibly"
	}
	return ""
}

// WithCaveat adds the caveat to a text, as in "db LIS (possibly)".
func (c Certainty) WithCaveat(text string) string {
	if c.Caveat() == "" {
		return text
	}
	return text + " (" + c.Caveat() + ")"
}
