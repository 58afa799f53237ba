package importer

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"

	"qie-mcp/internal/text/doc"
)

// aliasNodeCost is about what one more value takes in memory, beside its text.
const aliasNodeCost = 100

func readYAML(text []byte, found sections) error {
	guard := newTreeGuard(text)
	err := readYAMLObjects(yaml.NewDecoder(guard), text, found)
	if guard.tripped {
		return errYAMLTooDense
	}
	return err
}

func readYAMLObjects(decoder *yaml.Decoder, text []byte, found sections) error {
	var document, next yaml.Node
	if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
		return errors.New("the file holds only comments")
	} else if err != nil {
		return explainYAML(err, text)
	}
	if err := decoder.Decode(&next); err != nil && !errors.Is(err, io.EOF) {
		return explainYAML(err, text)
	} else if err == nil && next.Content[0].ShortTag() != "!!null" {
		return errorAtLine(next.Line, "a site file is one YAML document, and a second begins here")
	}

	root := document.Content[0]
	if root.Anchor != "" {
		return errorAtLine(root.Line, "the whole file cannot be an anchor")
	}
	if root.Kind != yaml.MappingNode || len(root.Content) == 0 {
		return atLine(root.Line, errForeign)
	}
	var converter yamlConverter
	for pair := range slices.Chunk(root.Content, 2) {
		key, list := pair[0], pair[1]
		add, err := found.take(key.Value, key == root.Content[0])
		if err == nil && list.Kind != yaml.SequenceNode && list.ShortTag() != "!!null" {
			err = errForeign
		}
		if err != nil {
			return atLine(key.Line, err)
		}
		if err := converter.readList(list, add); err != nil {
			return err
		}
	}
	return nil
}

func (c *yamlConverter) readList(list *yaml.Node, add emit) error {
	for i, node := range list.Content {
		if list.Anchor == "" {
			list.Content[i] = nil // the tree shrinks as the objects grow
		}
		c.values = 0
		value, err := c.value(node, 0)
		if err == nil {
			err = add(node.Line, value)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// explainYAML gives the parser's message a line, and replaces the one that quotes the input: an
// unquoted password that starts with * reads as an unknown anchor.
func explainYAML(err error, text []byte) error {
	message := strings.TrimPrefix(err.Error(), "yaml: ")
	if _, anchor, ok := strings.Cut(message, "unknown anchor '"); ok {
		anchor, _, _ = strings.Cut(anchor, "'")
		line, _ := position(text, max(0, bytes.Index(text, []byte("*"+anchor))))
		return errorAtLine(line, "the alias names no anchor: quote a value that starts with *")
	}
	if strings.Contains(message, "control characters") {
		line, column := position(text, max(0, bytes.IndexFunc(text, func(r rune) bool {
			return unicode.IsControl(r) && !strings.ContainsRune("\t\n\r\u0085", r)
		})))
		return errorAtLine(line, `column %d: YAML allows a control character only as an escape, such as "\x1C"`, column)
	}
	if !strings.HasPrefix(message, "line ") {
		message = "line 1: " + message // the parser names every line but the first
	}
	return fmt.Errorf("%s (reading it as YAML, since it is neither JSON nor a QIE export)", message)
}

// yamlConverter turns YAML into the tree that JSON gives. Scalars keep the text that was written,
// since only the catalog knows whether 007 is a number.
type yamlConverter struct {
	insideAliases int
	aliasBytes    int
	// values counts those of the current object.
	values int
}

func (c *yamlConverter) value(node *yaml.Node, depth int) (doc.Value, error) {
	if c.insideAliases > 0 {
		c.aliasBytes += aliasNodeCost + len(node.Value)
	}
	switch c.values++; {
	case c.values > maxValues:
		return doc.Value{}, errorAtLine(node.Line, "with its aliases expanded, the object %w", errTooManyValues)
	case depth > maxDepth:
		return doc.Value{}, errorAtLine(node.Line, "the YAML %w", errTooDeep)
	case c.aliasBytes > maxAliasBytes:
		return doc.Value{}, errorAtLine(node.Line, "aliases expand past the limit of %d MiB", maxAliasBytes>>20)
	case node.Kind == yaml.AliasNode:
		c.insideAliases++
		defer func() { c.insideAliases-- }()
		return c.value(node.Alias, depth)
	}
	switch tag := node.ShortTag(); {
	case node.Kind == yaml.MappingNode && tag == "!!map":
		return c.mapping(node, depth)
	case node.Kind == yaml.SequenceNode && tag == "!!seq":
		return c.sequence(node, depth)
	case node.Kind != yaml.ScalarNode:
	case tag == "!!null":
		return doc.Value{}, nil
	case tag == "!!bool":
		return doc.Value{Kind: doc.Bool, Text: node.Value}, nil
	case tag == "!!int" || tag == "!!float":
		return doc.Value{Kind: doc.Number, Text: node.Value}, nil
	case tag == "!!str" || tag == "!!timestamp" || tag == "!!merge":
		return doc.NewString(node.Value), nil
	}
	return doc.Value{}, errorAtLine(node.Line, "YAML tags are not supported: quote a value that starts with an exclamation mark")
}

func (c *yamlConverter) sequence(node *yaml.Node, depth int) (doc.Value, error) {
	var items []doc.Value
	for _, item := range node.Content {
		value, err := c.value(item, depth+1)
		if err != nil {
			return doc.Value{}, err
		}
		items = append(items, value)
	}
	return doc.NewList(items...), nil
}

func (c *yamlConverter) mapping(node *yaml.Node, depth int) (doc.Value, error) {
	var fields, merged []doc.Field
	seen := map[string]bool{}
	for i := 0; i < len(node.Content); i += 2 {
		key := node.Content[i]
		if key.Kind != yaml.ScalarNode {
			return doc.Value{}, errorAtLine(key.Line, "a key must be plain text: quote a value that starts with {")
		}
		if seen[key.Value] {
			return doc.Value{}, errorAtLine(key.Line, "the key %q appears twice", key.Value)
		}
		seen[key.Value] = true
		value, err := c.value(node.Content[i+1], depth+1)
		if err != nil {
			return doc.Value{}, err
		}
		if key.ShortTag() != "!!merge" {
			fields = append(fields, doc.Field{Name: key.Value, Value: value})
		} else if merged, err = mergedFields(value); err != nil {
			return doc.Value{}, atLine(key.Line, err)
		}
	}
	for _, field := range merged {
		if !seen[field.Name] {
			seen[field.Name] = true
			fields = append(fields, field)
		}
	}
	return doc.NewObject(fields...), nil
}

// mergedFields lists what a << key brings, the earlier mapping's fields first.
func mergedFields(value doc.Value) ([]doc.Field, error) {
	if value.Kind != doc.List {
		value = doc.NewList(value)
	}
	var fields []doc.Field
	for _, item := range value.Items {
		if item.Kind != doc.Object {
			return nil, errors.New("<< needs a mapping, or a list of them")
		}
		fields = append(fields, item.Fields...)
	}
	return fields, nil
}
