// Package catalog knows QIE's object types, their fields, and the class that says how each field is shown.
package catalog

import (
	_ "embed" // for the catalog's data files
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"

	"qie-mcp/internal/text/doc"
)

//go:embed catalog.yaml
var builtinData []byte

// Catalog is the built-in catalog, with what a site has added.
type Catalog struct {
	// SiteFile is the text of those additions.
	SiteFile string

	shapes    map[string]*Shape
	kinds     []string
	nameRules []nameRule
}

// Shape is the set of fields of a type, or of a kind of nested object.
type Shape struct {
	Name        string
	Description string
	// Fields are in the order in which they are shown.
	Fields []*Field
	// VariesBy is the field whose value picks a more exact shape, such as $kind.
	VariesBy string
	// Label names one item of this shape in a place, such as "function".
	Label string

	position map[string]int
	includes []string
}

// Position returns where in Fields the named field is.
func (s *Shape) Position(name string) (int, bool) {
	i, listed := s.position[name]
	return i, listed
}

// Field returns the field that the shape lists under name, or nil.
func (s *Shape) Field(name string) *Field {
	if i, listed := s.position[name]; listed {
		return s.Fields[i]
	}
	return nil
}

func (s *Shape) put(field *Field) {
	if i, listed := s.position[field.Name]; listed {
		s.Fields[i] = field
		return
	}
	s.position[field.Name] = len(s.Fields)
	s.Fields = append(s.Fields, field)
}

// Builtin returns the catalog without a site's additions.
var Builtin = sync.OnceValue(mustParseBuiltin)

// Shape returns the shape of a type or kind, or nil.
func (c *Catalog) Shape(name string) *Shape { return c.shapes[name] }

// ShapeOf returns the most exact shape for a nested object: "node.destination" for a "node" whose
// nodeType says so. An object of a kind that the catalog lacks keeps the general shape.
func (c *Catalog) ShapeOf(name string, object doc.Value) *Shape {
	shape := c.shapes[name]
	if shape.VariesBy == "" {
		return shape
	}
	variant := strings.TrimPrefix(object.Get(shape.VariesBy).Text, name+".")
	if exact := c.shapes[name+"."+variant]; exact != nil {
		return exact
	}
	return shape
}

// Kinds lists the shapes of nested objects.
func (c *Catalog) Kinds() []string { return c.kinds }

type catalogFile struct {
	NameRules []struct{ Pattern, Is string } `yaml:"nameRules"`
	Groups    []shapeEntry
	Shapes    []shapeEntry
}

type shapeEntry struct {
	Name, Description, Label string
	VariesBy                 string `yaml:"variesBy"`
	Includes                 []string
	// Fields is a node because a map would lose their order.
	Fields yaml.Node
}

func mustParseBuiltin() *Catalog {
	c, err := parse(builtinData)
	if err != nil {
		panic("catalog.yaml: " + err.Error())
	}
	return c
}

func parse(data []byte) (*Catalog, error) {
	var file catalogFile
	if err := yaml.Unmarshal(data, &file); err != nil {
		return nil, err
	}
	c := &Catalog{shapes: map[string]*Shape{}}
	for _, rule := range file.NameRules {
		field, err := parseField("", rule.Is)
		if err != nil {
			return nil, err
		}
		c.nameRules = append(c.nameRules, nameRule{regexp.MustCompile(rule.Pattern), field})
	}
	for _, entry := range slices.Concat(file.Groups, file.Shapes) {
		if err := c.add(entry); err != nil {
			return nil, fmt.Errorf("%s: %w", entry.Name, err)
		}
	}
	for _, group := range file.Groups {
		delete(c.shapes, group.Name)
	}
	for _, entry := range file.Shapes {
		if !Type(entry.Name).Valid() {
			c.kinds = append(c.kinds, entry.Name)
		}
	}
	return c, nil
}

func (c *Catalog) add(entry shapeEntry) error {
	shape := &Shape{
		Name: entry.Name, Description: entry.Description, VariesBy: entry.VariesBy, Label: entry.Label,
		position: map[string]int{}, includes: entry.Includes,
	}
	for _, name := range entry.Includes {
		included := c.shapes[name]
		if included == nil {
			return fmt.Errorf("includes %s, which is not defined above it", name)
		}
		for _, field := range included.Fields {
			shape.put(field)
		}
	}
	for pair := range slices.Chunk(entry.Fields.Content, 2) {
		field, err := parseField(pair[0].Value, pair[1].Value)
		if err != nil {
			return err
		}
		shape.put(field)
	}
	c.shapes[shape.Name] = shape
	return nil
}
