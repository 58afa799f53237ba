package store

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"

	"qie-mcp/internal/catalog"
	"qie-mcp/internal/redact"
	"qie-mcp/internal/text/doc"
)

const (
	zoneOriginTable   = "qie_mcp.zone_origin"
	annotationTable   = "qie_mcp.annotation"
	keptRevisionTable = "qie_mcp.kept_revision"
	journalTable      = "qie_mcp.journal"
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
	if object.Delete(name); text != "" {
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
		if stored.Set(name, value); isAddress {
			filled = append(filled, name)
		}
	}
	if filled != nil {
		stored.Set("$annotated", listOf(filled, doc.NewString))
	}
}

// RevisionFacts are all that an object's $revision depends on.
func (r *Row) RevisionFacts(body []byte) []string {
	return append(r.facts(), r.revisionBasis(body))
}

// facts are what can differ between two states of an object, but for its body.
func (r *Row) facts() []string {
	var access []byte
	if r.Access != nil {
		access = doc.NewObject(r.accessFields()...).Append([]byte(r.Access.Environment))
	}
	return []string{string(r.Type), r.ID, r.ZoneID, r.Name, string(access), r.Annotation}
}

// revisionBasis counts the body too, because a view may number its versions and so use one again.
func (r *Row) revisionBasis(body []byte) string {
	if r.keptBasis != "" {
		return r.keptBasis
	}
	sum := sha256.Sum256(body)
	return r.Version + "/" + hex.EncodeToString(sum[:])
}

// rowVersion tells one write of a row from another. rowVersionSQL is the same in a table's own terms.
func (r *Row) rowVersion() string { return r.Version + "/" + r.writer }

const rowVersionSQL = "version::text || '/' || xmin::text"

// addOverlays queues the scans of what is kept beside the objects of a type, and returns the
// function that puts it on a row once they have run.
func (s *scans) addOverlays(t catalog.Type) (apply func(*Row)) {
	if !t.InZone() && t != catalog.Zone {
		return func(*Row) {}
	}
	type rowKey struct{ id, version string }
	annotations, bases := map[string]string{}, map[rowKey]string{}
	ofType := "WHERE type = '" + string(t) + "'"
	var key rowKey
	var text string
	s.add("id, (fields - 'status')::text", annotationTable, ofType+" AND fields - 'status' <> '{}'",
		[]any{&key.id, &text}, func() { annotations[key.id] = text })
	s.add("id, row_version, basis", keptRevisionTable, ofType,
		[]any{&key.id, &key.version, &text}, func() { bases[key] = text })
	return func(row *Row) {
		if row.Annotation = annotations[row.ID]; len(bases) > 0 {
			row.keptBasis = bases[rowKey{row.ID, row.rowVersion()}]
		}
	}
}
