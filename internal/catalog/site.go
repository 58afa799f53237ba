package catalog

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// structural fields identify, order and list objects, so a site cannot hide them.
var structural = []string{"id", "name", "zoneId", "index", "nodeType"}

// Load returns the built-in catalog with the classes of a site's file, or alone when path is empty.
// The file is YAML or JSON: {type or kind: {field: class}}.
func Load(path string) (*Catalog, error) {
	if path == "" {
		return Builtin(), nil
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("catalog: %w", err)
	}
	c, err := extend(data)
	if err != nil {
		return nil, fmt.Errorf("catalog %s: %w", path, err)
	}
	return c, nil
}

func extend(data []byte) (*Catalog, error) {
	var classes map[string]map[string]Class
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	if err := decoder.Decode(&classes); err != nil && !errors.Is(err, io.EOF) {
		return nil, fmt.Errorf("expected {type or kind: {field: class}}: %w", err)
	}
	// Either could silently show a field that the site meant to hide.
	if len(classes) == 0 {
		return nil, errors.New("it is empty")
	}
	if err := decoder.Decode(new(yaml.Node)); !errors.Is(err, io.EOF) {
		return nil, errors.New("it holds more than one document")
	}
	c := mustParseBuiltin()
	c.SiteFile = string(data)
	// Sorted, so that every replica shows the fields in the same order.
	for _, name := range slices.Sorted(maps.Keys(classes)) {
		if c.shapes[name] == nil {
			return nil, fmt.Errorf("%q is not a type or kind; describe_type lists them", name)
		}
		for _, field := range slices.Sorted(maps.Keys(classes[name])) {
			if err := c.reclassFamily(name, field, classes[name][field]); err != nil {
				return nil, fmt.Errorf("%s: field %q: %w", name, field, err)
			}
		}
	}
	return c, nil
}

// reclassFamily classes a field of a shape and of its variants: "node" covers "node.destination".
func (c *Catalog) reclassFamily(family, name string, class Class) error {
	for _, shape := range c.shapes {
		if shape.Name != family && !slices.Contains(shape.includes, family) {
			continue
		}
		if err := c.reclass(shape, name, class); err != nil {
			return err
		}
	}
	return nil
}

func (c *Catalog) reclass(shape *Shape, name string, class Class) error {
	if !slices.Contains([]Class{Plain, Script, Secret, PrivateKey}, class) {
		return fmt.Errorf("class %q is not one of plain, script, secret and privateKey", class)
	}
	current := shape.Field(name)
	if current == nil {
		current = c.classifyByName(name)
	}
	if current.Class == class {
		return nil
	}
	if strings.HasPrefix(name, "$") || slices.Contains(structural, name) {
		return fmt.Errorf("it identifies its object and stays %s", Plain)
	}
	tightens := class == PrivateKey || (class == Secret && current.Class != PrivateKey)
	if current.Class != Unclassified && !tightens {
		return fmt.Errorf("it is already classed %s, which a site can only tighten to secret or privateKey", current.Class)
	}
	shape.put(&Field{Name: name, Description: "Classed by this site.", Class: class, ValueType: String, Optional: true})
	return nil
}
