package analysis

import (
	"cmp"
	"slices"
	"strings"

	"qie-mcp/internal/analysis/digest"
	"qie-mcp/internal/catalog"
	"qie-mcp/internal/redact"
	"qie-mcp/internal/text/doc"
	"qie-mcp/internal/visibility"
)

// Channel is all that there is to say of a channel, however much that is.
type Channel struct {
	Object visibility.Object
	Flow   Flow
	Route
	// Feeds and FedBy have the most certain feed to and from each other channel.
	Feeds, FedBy []Feed
	Scripts      []visibility.Script
	BlindSpots   visibility.BlindSpots
	// UnknownHosts are the connections that it uses whose hosts an export held only encrypted.
	UnknownHosts []visibility.Object
}

// ChannelOf works out what a channel does.
func ChannelOf(scan *visibility.Scan, channel visibility.Object) *Channel {
	c := &Channel{Object: channel, Flow: flowOf(scan, channel), Route: routeOf(scan, channel), Scripts: channel.Scripts()}
	c.Feeds, c.FedBy = BestFeeds(c.everyFeed), FedBy(scan, channel)
	c.BlindSpots, c.UnknownHosts = channelBlindSpots(scan, &c.Reach)
	return c
}

// Flow is how messages pass through a channel, as far as the caller sees it.
type Flow struct {
	Description string
	MessageType string
	Source      Terminal
	// Nodes come each after those that lead to it, and the unreachable ones last.
	Nodes []Node
}

// Terminal is a channel's source, or one of its destinations.
type Terminal struct {
	Kind, QueueID, FilePath string
	Endpoint                visibility.Endpoint
	ErrorHandling           []Setting
}

// Setting is a setting of error handling. Its Value is null where QIE's system default holds.
type Setting struct {
	Name  string
	Value doc.Value
}

// Node is one node of a channel.
type Node struct {
	Index                  int
	Type, Path, Title      string
	IsInput, IsUnreachable bool
	// Steps are its conditions or mapping functions, in words.
	Steps []string
	// CombinedBy says how several conditions make one.
	CombinedBy string
	// HasInverted says that the result of one of its conditions is reversed.
	HasInverted bool
	Pass, Fail  []int
	// Destination is nil for any other node.
	Destination *Terminal
}

// ErrorSettings are the fields of a channel or a destination that say what happens on an error.
var ErrorSettings = []string{
	"keepRunning", "pauseBeforeRestart", "pauseAfterError", "errorsUntilShutdown", "messageErrorsUntilShutdown", "sendErrorLimit",
	"sendErrorsUntilShutdown", "stopOnAckError", "enableErrorHandlerScript", "alertOnFirstError", "errorsAlertInterval", "alertIfStatusIsStopped",
}

// flowOf reads a channel's source, nodes and destinations.
func flowOf(scan *visibility.Scan, channel visibility.Object) Flow {
	fields, endpoints := channel.Tree(), map[string]visibility.Endpoint{}
	for _, endpoint := range slices.Backward(channel.Endpoints()) {
		endpoints[endpoint.Path] = endpoint
	}
	flow := Flow{
		Description: fields.Get("description").Text, MessageType: fields.Get("messageType").Text,
		Source: newTerminal(scan.Catalog().Shape(string(catalog.Channel)), fields, "messageSource", endpoints[digest.SourcePath]),
	}
	nodes := fields.Get("nodes").Items
	reached, unreachable := digest.FlowOrder(nodes)
	for i, position := range slices.Concat(reached, unreachable) {
		fields := nodes[position]
		conditions := fields.Get("conditions").Items
		node := Node{
			Index: digest.NodeNumber(position, fields), Type: fields.Get("nodeType").Text, Path: digest.NodeLocation(position, fields).Path,
			Title: redact.Title(fields), IsInput: fields.Get("inputNode").Text == "true", IsUnreachable: i >= len(reached),
			Steps: steps(fields), CombinedBy: combinedBy(fields), HasInverted: slices.ContainsFunc(conditions, isInverted),
			Pass: linkedNodes(fields.Get("pass")), Fail: linkedNodes(fields.Get("fail")),
		}
		if node.Type == "destination" {
			node.Destination = new(newTerminal(scan.Catalog().ShapeOf("node", fields), fields, "messageDestination", endpoints[node.Path]))
		}
		flow.Nodes = append(flow.Nodes, node)
	}
	return flow
}

// newTerminal takes a queue id or file path only for its own kind, since exports carry leftovers.
func newTerminal(shape *catalog.Shape, fields doc.Value, kindField string, at visibility.Endpoint) Terminal {
	t := Terminal{Kind: fields.Get(kindField).Text, Endpoint: at}
	switch {
	case strings.Contains(t.Kind, "queue"):
		t.QueueID = fields.Get("channelQueueId").Text
	case t.Kind == "file" || t.Kind == "ftp":
		t.FilePath = fields.Get("filePath").Text
	}
	for _, name := range ErrorSettings {
		field, value := shape.Field(name), fields.Get(name)
		if field == nil {
			continue
		}
		switch override := fields.Get(field.Switch); {
		case override.Text == "false":
			t.ErrorHandling = append(t.ErrorHandling, Setting{Name: name})
		case value.Text != "" && override.IsScalar():
			t.ErrorHandling = append(t.ErrorHandling, Setting{name, value})
		}
	}
	return t
}

func linkedNodes(links doc.Value) (indexes []int) {
	for _, link := range links.Items {
		if index, exists := link.Get("index").Int(); exists {
			indexes = append(indexes, index)
		}
	}
	return indexes
}

func steps(node doc.Value) (words []string) {
	for _, condition := range node.Get("conditions").Items {
		words = append(words, describeCondition(condition))
	}
	for _, function := range node.Get("functions").Items {
		words = append(words, describeFunction(function))
	}
	if mapping := node.Get("publishedMapping"); mapping.Kind == doc.Object {
		words = append(words, "Published mapping "+cmp.Or(redact.Title(mapping), "(not available)"))
	}
	return words
}
