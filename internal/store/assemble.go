package store

import (
	"slices"

	"qie-mcp/internal/catalog"
	"qie-mcp/internal/redact"
	"qie-mcp/internal/text/doc"
)

// The fields that an annotation may give, beside a channel's status.
var (
	// AddressFields fill in only what is encrypted or absent.
	AddressFields = []string{"host", "port", "endpointUrl"}
	// RemarkFields replace the object's own.
	RemarkFields = []string{"owner", "notes"}
)

// ParseBody turns a body that is no readable JSON object into one field, which no catalog classes.
func ParseBody(body []byte) doc.Value {
	stored, err := doc.ParseUnique(body)
	if err != nil || stored.Kind != doc.Object {
		return doc.NewObject(doc.Field{Name: "unreadableBody", Value: doc.NewString(string(body))})
	}
	return stored
}

// Assemble returns the whole stored object, ready to be redacted: its body, the row's own facts and its annotation.
func (r *Row) Assemble(body []byte) doc.Value {
	stored := ParseBody(body)
	stored.Set("id", doc.NewString(r.ID))
	stored.Set("name", doc.NewString(r.Name))
	if r.Type.InZone() {
		stored.Set("zoneId", doc.NewString(r.ZoneID))
	}
	r.setAccess(&stored)
	if r.Type == catalog.Zone && r.Access != nil {
		setOrDelete(&stored, "$importedAt", r.Access.ImportedAt)
		setOrDelete(&stored, "$exportedAt", r.Access.ExportedAt)
	}
	stored.Delete("$annotated")
	if r.Annotation != "" {
		annotate(&stored, ParseBody([]byte(r.Annotation)))
	}
	return stored
}

func setOrDelete(object *doc.Value, name, text string) {
	object.Delete(name)
	if text != "" {
		object.Set(name, doc.NewString(text))
	}
}

func annotate(stored *doc.Value, annotation doc.Value) {
	var filled []string
	for _, name := range slices.Concat(AddressFields, RemarkFields) {
		value, own := annotation.Get(name), stored.Get(name)
		isAddress := slices.Contains(AddressFields, name)
		if value.IsEmpty() || isAddress && !own.IsEmpty() && !redact.IsEncrypted(own) {
			continue
		}
		stored.Set(name, value)
		if isAddress {
			filled = append(filled, name)
		}
	}
	if filled != nil {
		stored.Set("$annotated", listOf(filled, doc.NewString))
	}
}
