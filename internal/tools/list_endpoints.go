package tools

import (
	"math"
	"slices"
	"strings"

	"qie-mcp/internal/analysis"
	"qie-mcp/internal/analysis/digest"
	"qie-mcp/internal/catalog"
	"qie-mcp/internal/visibility"
)

type endpointList struct {
	Endpoints []endpointRow `json:"endpoints"`
	// UnknownKinds are kinds of source and destination whose endpoints the catalog cannot tell.
	UnknownKinds []string `json:"unknownKinds,omitempty"`
	coverage
}

type endpointRow struct {
	location
	endpoint
	// Via is "script" for an address that one opens.
	Via string `json:"via,omitzero"`
	certainty
	Enabled *bool `json:"enabled,omitzero"`
	// Channels use a connection, or run the shared code that opens an address. PossibleChannels may.
	Channels         *[]named `json:"channels,omitzero"`
	PossibleChannels []named  `json:"possibleChannels,omitempty"`
	cuts
}

type endpoint struct {
	Direction string `json:"direction"`
	Protocol  string `json:"protocol"`
	address
	Connection  named `json:"connection,omitzero"`
	Certificate named `json:"certificate,omitzero"`
}

type address struct {
	Host     string `json:"host,omitempty"`
	Port     int    `json:"port,omitzero"`
	AETitle  string `json:"aeTitle,omitempty"`
	FilePath string `json:"filePath,omitempty"`
	TLS      *bool  `json:"tls,omitempty"`
}

func showAddress(a digest.Address) address {
	return address{short(a.Host), a.Port, short(a.AETitle), short(a.FilePath), a.TLS.Bool()}
}

func showEndpoint(e visibility.Endpoint) endpoint {
	return endpoint{e.Direction, short(e.Protocol), showAddress(e.Address), show(e.Connection), show(e.Certificate)}
}

const viaScript = "script"

type ownedEndpoint struct {
	owner visibility.Object
	visibility.Endpoint
}

var listEndpoints = &Tool{
	Name:  "list_endpoints",
	Title: "List endpoints",
	Description: "Says what listens or connects where: sources, destinations, connections with their channels, and addresses that scripts open, " +
		"with protocol, host, port, AE title, TLS and certificate. What is unknown is absent.",
	Params: []Param{
		zoneParam,
		{Name: "port", Type: catalog.Integer, Max: math.MaxUint16},
		{Name: "host", Type: catalog.String, Description: "A whole host name or IP."},
		{Name: "direction", Type: catalog.String, Enum: []string{digest.Listen, digest.Connect}},
		{Name: "tls", Type: catalog.Boolean, Description: "false gives those not known to use TLS, local folders aside."},
		pageSizeParam, cursorParam,
	},
	Output:   schemaFor[endpointList](),
	SiteWide: true,
	run:      runListEndpoints,
}

func runListEndpoints(c *call) ([]byte, error) {
	scope, err := c.scope(slices.Concat([]catalog.Type{catalog.Channel}, catalog.SharedCodeTypes, catalog.ConnectionTypes)...)
	if err != nil {
		return nil, err
	}
	page, scan, err := newScanPage[ownedEndpoint](c, defaultPageSize)
	if err != nil {
		return nil, err
	}
	wanted := c.endpointFilter()
	page.fill(scan, scope, func(owner visibility.Object) (rows []ownedEndpoint) {
		for _, found := range append(owner.Endpoints(), owner.ScriptEndpoints()...) {
			if !found.IsDynamic && wanted(found.Address) {
				rows = append(rows, ownedEndpoint{owner, found})
			}
		}
		return rows
	})

	blind := blindSpots{BlindSpots: scan.BlindSpots(scope)}
	blind.aboutHosts(c.args.text("direction") != digest.Listen, scan, scope, page.after == nil)
	var kinds []string
	if page.after == nil {
		kinds = analysis.UnknownKinds(scan, scope)
	}
	users := map[visibility.Named]channelUsers{}
	for _, row := range page.rows {
		if _, isKnown := users[row.owner.Named()]; !isKnown && row.owner.Type() != catalog.Channel {
			certain, possible := analysis.Users(scan, row.owner)
			users[row.owner.Named()] = channelUsers{certain, possible}
		}
	}
	return fit(c, len(page.rows), func(limit int) *endpointList {
		rows, next := page.first(limit)
		list := &endpointList{coverage: blind.coverage(scan, limit, next), Endpoints: each(rows, func(row ownedEndpoint) endpointRow {
			return c.endpointRow(row, users[row.owner.Named()], min(limit, maxNested))
		})}
		list.UnknownKinds = each(head(&list.cuts, "unknownKinds", kinds, min(limit, maxNested), "list_endpoints with zoneId, or describe_channel"), short)
		return list
	})
}

type channelUsers struct{ certain, possible []visibility.Object }

func (c *call) endpointRow(found ownedEndpoint, users channelUsers, limit int) endpointRow {
	row := endpointRow{location: c.locate(found.owner, found.Location, found.Line), endpoint: showEndpoint(found.Endpoint), Enabled: found.owner.Enabled().Bool()}
	if found.InScript() {
		row.Via, row.certainty = viaScript, certainty{found.IsGuess, found.Script.IsInactive()}
	}
	if found.owner.Type() != catalog.Channel {
		const rest = "find_usages with indirect"
		name := func(channel visibility.Object) named { return show(channel.Named()) }
		row.Channels = new(each(head(&row.cuts, "channels", users.certain, limit, rest), name))
		row.PossibleChannels = each(head(&row.cuts, "possibleChannels", users.possible, limit, rest), name)
	}
	return row
}

func (c *call) endpointFilter() func(digest.Address) bool {
	port, host, direction := c.args.number("port"), c.args.text("host"), c.args.text("direction")
	tls, filtersTLS := c.args.given.Get("tls").Bool()
	return func(a digest.Address) bool {
		// TLS says nothing of a local folder.
		if filtersTLS && a.Protocol == "file" && a.Host == "" {
			return false
		}
		return (port == 0 || a.Port == port) && (host == "" || strings.EqualFold(a.Host, host)) &&
			(direction == "" || a.Direction == direction) && (!filtersTLS || tls == (a.TLS == digest.Yes))
	}
}
