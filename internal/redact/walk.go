package redact

import (
	"slices"
	"strconv"
	"strings"

	"qie-mcp/internal/catalog"
	"qie-mcp/internal/redact/mask"
	"qie-mcp/internal/script"
	"qie-mcp/internal/text/doc"
)

// maxDepth is far beyond the four levels of a real channel. Anything deeper is withheld.
const maxDepth = 16

// spareFields is room, in an object and in a nested one, for what is shown although it is not stored.
var spareFields = [2]int{8, 1}

// Result is a redacted object, with what redacting it found out, so that nothing is read twice.
type Result struct {
	*Object
	// Unfilled is the object's tree, with its holes.
	Unfilled doc.Value
	// Sources has one entry for each slot.
	Sources []Source
}

// Source is what a slot was made from.
type Source struct {
	// Field and Shape are what the catalog says of the slot and of the object that holds it.
	Field  *catalog.Field
	Shape  *catalog.Shape
	Masked mask.Result
	// Script is the reading of a masked script, or nil.
	Script *script.Script
	// Tags are the {v:NAME} tags within a secret or a cache entry. They are never shown.
	Tags string
	// SwitchedOffBy is the top-level field that is, or holds, the switch that keeps the slot from running.
	SwitchedOffBy string
}

// Redact shows each field of a stored object as its class says.
func Redact(c *catalog.Catalog, t catalog.Type, revision string, stored doc.Value) Result {
	if t == catalog.SSLCertificate {
		deriveCertificateFields(&stored)
	}
	slots := countScalars(stored)
	w := walker{
		catalog: c, objectType: t, object: &Object{shape: c.Shape(string(t)), Slots: make([]Slot, 0, slots)},
		nodeIndex: map[string]doc.Value{}, texts: make([]string, 0, slots), sources: make([]Source, 0, slots),
	}
	for _, node := range stored.Get("nodes").Items {
		w.nodeIndex[node.Get("id").Text] = node.Get("index")
	}
	tree := w.walkObject(frame{shape: w.object.shape, stored: stored})
	tree.Fields = slices.Insert(tree.Fields, 0,
		doc.Field{Name: "$type", Value: doc.NewString(string(t))},
		doc.Field{Name: "$revision", Value: doc.NewString(revision)})

	// The object is kept for long, so it holds no spare capacity.
	o := w.object
	o.texts, o.places, o.Slots, o.Holes = strings.Join(w.texts, ""), string(w.places), slices.Clone(o.Slots), slices.Clone(o.Holes)
	o.template = newTemplate(tree, o.Holes)
	return Result{Object: o, Unfilled: tree, Sources: w.sources}
}

// countScalars is about the number of slots that a value needs.
func countScalars(value doc.Value) (count int) {
	if value.Kind == doc.String || value.Kind == doc.Number {
		return 1
	}
	for i := range value.Items {
		count += countScalars(value.Items[i])
	}
	for i := range value.Fields {
		count += countScalars(value.Fields[i].Value)
	}
	return count
}

type walker struct {
	catalog    *catalog.Catalog
	objectType catalog.Type
	object     *Object
	nodeIndex  map[string]doc.Value
	texts      []string
	textLength int32
	places     []byte
	sources    []Source
}

// frame is the stored object being walked.
type frame struct {
	shape  *catalog.Shape
	stored doc.Value
	path   string
	// label counts the way to the object, as in "node 3, function 1".
	label string
	depth int
}

func (w *walker) addSlot(at *frame, token string, kind SlotKind, source Source) int {
	if kind != UnclassifiedSlot {
		w.texts, w.textLength = append(w.texts, source.Masked.Text), w.textLength+int32(len(source.Masked.Text))
	}
	source.Shape = at.shape
	w.sources = append(w.sources, source)
	for range source.Masked.Masks {
		w.object.masks = append(w.object.masks, int32(len(w.object.Slots)))
	}
	w.object.Slots = append(w.object.Slots, Slot{
		textEnd: w.textLength, path: internPath(at.path + "/" + token), Kind: kind, HasMasks: len(source.Masked.Masks) > 0,
	})
	return len(w.object.Slots) - 1
}

// placeSlots gives a place to the slots from first on that no inner object has claimed.
func (w *walker) placeSlots(first int, place string) {
	if place == "" {
		return
	}
	start := len(w.places)
	w.places = append(w.places, place...)
	for i := first; i < len(w.object.Slots); i++ {
		if slot := &w.object.Slots[i]; slot.placeLength == 0 {
			slot.placeStart, slot.placeLength = int32(start), uint16(len(place))
		}
	}
}

// walkObject shows the fields that the shape lists, in its order, and then the others.
func (w *walker) walkObject(at frame) doc.Value {
	firstSlot := len(w.object.Slots)
	listed := make([]*doc.Field, len(at.shape.Fields))
	var others []*doc.Field
	for i := range at.stored.Fields {
		field := &at.stored.Fields[i]
		if position, isListed := at.shape.Position(field.Name); isListed {
			listed[position] = field
		} else if !strings.HasPrefix(field.Name, "$") && mask.Text(field.Name).Text == field.Name {
			others = append(others, field)
		}
	}

	shown := doc.NewObject(make([]doc.Field, 0, len(at.stored.Fields)+spareFields[min(at.depth, 1)])...)
	hasSecuredData := isSet(at.stored.Get("securedData"))
	for position, field := range at.shape.Fields {
		switch stored := listed[position]; {
		case field.Encrypted && hasSecuredData && (stored == nil || stored.Value.IsEmpty()):
			shown.Fields = append(shown.Fields, doc.Field{Name: field.Name, Value: omitted(encrypted)})
		case stored != nil:
			w.walkField(&at, &shown, *stored)
		case field.Default.Kind != doc.Null, w.showsAsUnset(&at, field):
			w.walkField(&at, &shown, doc.Field{Name: field.Name, Value: field.Default})
		}
	}
	for _, field := range others {
		w.walkField(&at, &shown, *field)
		if at.path == "" && len(shown.Fields) > 0 && shown.Fields[len(shown.Fields)-1].Name == field.Name {
			w.object.unlisted = append(w.object.unlisted, field.Name)
		}
	}
	w.placeSlots(firstSlot, Place(at.label, shown))
	return shown
}

func (w *walker) showsAsUnset(at *frame, missing *catalog.Field) bool {
	if missing.NamedBy != "" {
		missing = w.catalog.Classify(at.shape, at.stored, doc.Field{Name: missing.Name})
	}
	return missing.Class == catalog.Secret && !missing.Optional
}

func (w *walker) walkField(at *frame, shown *doc.Value, stored doc.Field) {
	field := w.catalog.Classify(at.shape, at.stored, stored)
	if field.Class == catalog.PrivateKey {
		return
	}
	var value doc.Value
	firstSlot := len(w.sources)
	switch token := doc.Escape(stored.Name); {
	case !field.List:
		value = w.walkValue(at, field, token, stored.Value)
	case stored.Value.Kind == doc.List:
		value = w.walkList(*at, field, token, stored.Value.Items)
	case stored.Value.Kind != doc.Null:
		value = w.walkUnclassified(at, field, token, stored.Value)
	}
	shown.Fields = append(shown.Fields, doc.Field{Name: stored.Name, Value: value})
	if field.Switch != "" && at.stored.Get(field.Switch).Text == "false" {
		for slot := firstSlot; slot < len(w.sources); slot++ {
			w.sources[slot].SwitchedOffBy = topField(at.path + "/" + field.Switch)
		}
	}
}

func (w *walker) walkList(at frame, field *catalog.Field, token string, items []doc.Value) doc.Value {
	at.path += "/" + token
	shown := make([]doc.Value, len(items))
	for i, item := range items {
		shown[i] = w.walkValue(&at, field, strconv.Itoa(i), item)
	}
	return doc.NewList(shown...)
}

func (w *walker) walkValue(at *frame, field *catalog.Field, token string, stored doc.Value) doc.Value {
	switch class := field.Class; {
	case class == catalog.Secret:
		if tags := tagsIn(stored); tags != "" {
			w.addSlot(at, token, SecretSlot, Source{Field: field, Tags: tags})
		}
		return secretMark(stored)
	case class == catalog.Content:
		w.addSlot(at, token, ContentSlot, Source{Field: field, Tags: tagsOfContent(field, stored)})
		return contentPlaceholder(field.Placeholder, stored)
	case class == catalog.Script && stored.IsScalar():
		return w.walkScript(at, field, token, stored.Text)
	case class != catalog.Unclassified && stored.Kind == doc.Null:
		return stored
	case class == catalog.Reference:
		return w.walkReference(at, field, token, stored)
	case class == catalog.Link && stored.Kind == doc.Object:
		return w.link(stored)
	case class == catalog.Plain && field.Shape == "" && stored.IsScalar():
		return w.walkPlain(at, field, token, stored)
	case class == catalog.Plain && field.Shape != "" && stored.Kind == doc.Object && at.depth < maxDepth:
		return w.walkObject(frame{
			shape: w.catalog.ShapeOf(field.Shape, stored), stored: stored, path: at.path + "/" + token,
			label: extendLabel(at.label, w.catalog.Shape(field.Shape), token, stored), depth: at.depth + 1,
		})
	}
	return w.walkUnclassified(at, field, token, stored)
}
