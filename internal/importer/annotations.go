package importer

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"qie-mcp/internal/catalog"
	"qie-mcp/internal/store"
	"qie-mcp/internal/text/doc"
)

// annotation is what a site file says of an object that it need not hold.
type annotation struct {
	objectType     catalog.Type
	id, zone, name string
	// fields are set on the object's annotation, and null ones taken off it.
	fields []doc.Field
	line   int
}

func (a *annotation) String() string {
	return fmt.Sprintf("the annotation of the %s %q", a.objectType, short(cmp.Or(a.id, a.name)))
}

func (s *source) addAnnotation(line int, value doc.Value) error {
	a := &annotation{objectType: catalog.Type(take(&value, "type").Text), line: line}
	a.id, a.zone, a.name = s.qualify(take(&value, "id").Text), s.qualify(take(&value, "zone").Text), take(&value, "name").Text
	if a.objectType == catalog.Zone {
		a.name = s.qualify(a.name)
	}
	if !a.objectType.Valid() || a.objectType != catalog.Zone && !a.objectType.InZone() {
		return errorAtLine(line, "at /annotations/%d/type: must be zone, or a type that lives in one, such as channel", len(s.annotations))
	}
	if a.id == "" && a.name == "" {
		return errorAtLine(line, "at /annotations/%d: needs an id, or a zone and a name", len(s.annotations))
	}
	for _, field := range value.Fields {
		typed, err := annotationValue(s.options.Catalog.Shape(string(a.objectType)), field)
		if err != nil {
			return errorAtLine(line, "%s: %w", a, at(field.Name, err))
		}
		a.fields = append(a.fields, doc.Field{Name: field.Name, Value: typed})
	}
	_, err := s.room.encode(doc.NewObject(a.fields...))
	if err = cmp.Or(err, s.room.takeObject(0)); err != nil {
		return atLine(line, err)
	}
	s.annotations = append(s.annotations, a)
	return nil
}

func annotationValue(shape *catalog.Shape, field doc.Field) (doc.Value, error) {
	allowed := slices.DeleteFunc(slices.Concat(store.AddressFields, store.RemarkFields), func(name string) bool { return shape.Field(name) == nil })
	if shape.Name == string(catalog.Channel) {
		allowed = append(allowed, "status")
	}
	switch {
	case !slices.Contains(allowed, field.Name):
		return doc.Value{}, errors.New("this type's annotations give only " + joined(allowed))
	case field.Value.Kind == doc.Null:
		return doc.Value{}, nil
	case field.Name != "status":
		return typedScalar(shape.Field(field.Name).ValueType, field.Value)
	case !slices.Contains(store.Statuses, field.Value.Text):
		return doc.Value{}, mustBeOneOf(store.Statuses)
	}
	return field.Value, nil
}

// annotate comes after the objects of all files, so that an annotation can name any of them.
func (p *plan) annotate(sources []*source) error {
	var finder *objectFinder
	for _, s := range sources {
		for _, a := range s.annotations {
			if finder == nil {
				finder = newObjectFinder(p)
			}
			key, err := finder.find(a)
			if err != nil {
				return s.refuse(a.line, a, err)
			}
			p.addToAnnotation(key, a.fields)
		}
	}
	return nil
}

func (p *plan) addToAnnotation(key store.RecordKey, fields []doc.Field) {
	before, after := p.annotationOf(key), p.annotationOf(key)
	for _, field := range fields {
		if field.Value.IsEmpty() {
			after.Delete(field.Name)
		} else {
			after.Set(field.Name, field.Value)
		}
		if record := p.records[key]; field.Name == "status" {
			record.Status = cmp.Or(field.Value.Text, store.UnknownStatus)
			p.records[key] = record
		}
	}
	// PostgreSQL writes JSON in its own way, so an unchanged annotation keeps the stored text.
	switch text := string(after.Append(nil)); {
	case after.IsEmpty():
		p.annotations[key] = ""
	case text != string(before.Append(nil)):
		p.annotations[key] = text
	}
}

func (p *plan) annotationOf(key store.RecordKey) doc.Value {
	return store.ParseBody([]byte(cmp.Or(p.annotations[key], "{}")))
}

// annotatedStatus is the status of a channel that comes, or comes back, without one.
func (p *plan) annotatedStatus(key store.RecordKey) string {
	return cmp.Or(p.annotationOf(key).Get("status").Text, store.UnknownStatus)
}

// objectFinder finds the planned object that an annotation names.
type objectFinder struct {
	*plan

	byName   map[string][]store.RecordKey
	allZones []store.Named
	zoneIDs  map[string]string
}

func newObjectFinder(p *plan) *objectFinder {
	f := &objectFinder{plan: p, byName: map[string][]store.RecordKey{}, zoneIDs: map[string]string{}}
	for _, key := range sortedKeys(p.records) {
		name := p.records[key].Name
		f.byName[name] = append(f.byName[name], key)
		if key.Type == catalog.Zone {
			f.allZones = append(f.allZones, store.Named{ID: key.ID, Name: name, Environment: p.environmentOf(key.ID)})
		}
	}
	return f
}

func (f *objectFinder) zoneID(nameOrID string) (string, error) {
	if _, isKnown := f.zoneIDs[nameOrID]; !isKnown && nameOrID != "" {
		zone, err := store.Pick(catalog.Zone, nameOrID, f.allZones)
		if err != nil {
			return "", fmt.Errorf("matches nothing: %w", err)
		}
		f.zoneIDs[nameOrID] = zone.ID
	}
	return f.zoneIDs[nameOrID], nil
}

func (f *objectFinder) find(a *annotation) (store.RecordKey, error) {
	if a.objectType == catalog.Zone {
		id, err := f.zoneID(cmp.Or(a.id, a.name))
		return zoneKey(id), err
	}
	zoneID, err := f.zoneID(a.zone)
	if err != nil {
		return store.RecordKey{}, err
	}
	candidates := f.byName[a.name]
	if a.id != "" {
		candidates = []store.RecordKey{f.current(store.RecordKey{Type: a.objectType, ID: a.id})}
	}
	var ids []string
	for _, key := range candidates {
		record := f.records[key]
		inScope := record.ZoneID == zoneID || zoneID == "" && (a.id != "" || f.environmentOf(record.ZoneID) == f.options.Environment)
		if record.Type == a.objectType && inScope && cmp.Or(a.name, record.Name) == record.Name {
			ids = append(ids, key.ID)
		}
	}
	switch len(ids) {
	case 0:
		return store.RecordKey{}, errors.New("matches nothing, in the files or the database")
	case 1:
		return store.RecordKey{Type: a.objectType, ID: ids[0]}, nil
	}
	return store.RecordKey{}, fmt.Errorf("matches %d objects: give one of the ids %s", len(ids), short(strings.Join(ids, ", ")))
}
