package compare

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"qie-mcp/internal/catalog"
	"qie-mcp/internal/redact"
	"qie-mcp/internal/text/doc"
)

// item is a part that is in a list.
type item struct {
	part
	position int
}

func (p part) items() []item {
	items := make([]item, len(p.Items))
	for i, value := range p.Items {
		items[i] = item{p.child(strconv.Itoa(i), value), i}
	}
	return items
}

// title tells an item from its neighbours as a person would: by its kind, and what it is called.
func (i item) title() string {
	return i.kind() + "\x00" + cmp.Or(i.Get("name").Text, i.Get("key").Text, i.Get("description").Text)
}

func (i item) kind() string { return i.Get("$kind").Text + i.Get("nodeType").Text }

// number is a node's index, and anything else's position.
func (i item) number() string { return cmp.Or(i.Get("index").Text, strconv.Itoa(i.position)) + "\x00" }

// lists compares nodes, functions and the like, so that one inserted among them is one difference.
func (r *run) lists(at place, field *catalog.Field, before, after part) {
	m := newMatcher(before.items(), after.items())
	m.by(func(i item) string { return i.Get("id").Text })
	m.by(func(i item) string { return i.number() + r.signature(i.part) })
	m.by(func(i item) string { return r.signature(i.part) })
	m.by(func(i item) string { return i.number() + i.title() })
	m.by(item.title)
	m.by(func(i item) string {
		if i.Get("id").Text != "" {
			return "" // another id and another title make another item
		}
		return i.number() + i.kind()
	})
	pairs, inOrder := m.pairs(), m.inOrder()
	for _, pair := range pairs {
		if field.Name == "nodes" && pair.Before >= 0 && pair.After >= 0 {
			r.nodeIDs[m.before[pair.Before].Get("id").Text] = m.after[pair.After].Get("id").Text
		}
	}
	for _, pair := range pairs {
		switch {
		case pair.Before < 0:
			r.lone(r.within(at, field, m.after[pair.After]), Added, part{side: r.before}, m.after[pair.After].part)
		case pair.After < 0:
			r.lone(r.within(at, field, m.before[pair.Before]), Removed, m.before[pair.Before].part, part{side: r.after})
		default:
			earlier, later := m.before[pair.Before], m.after[pair.After]
			inner := r.within(at, field, later)
			if !inOrder[pair.After] {
				r.add(inner, Difference{Change: Moved, Path: later.path, Before: doc.NewString(earlier.path), After: doc.NewString(later.path)})
			}
			if redact.IsPlaceholder(earlier.Value) || redact.IsPlaceholder(later.Value) {
				r.leaves(inner, earlier.part, later.part)
			} else {
				r.objects(inner, earlier.part, later.part)
			}
		}
	}
}

func (r *run) within(at place, field *catalog.Field, i item) place {
	label := redact.ItemLabel(at.label, r.Catalog.Shape(field.Shape), i.position, i.Value)
	return place{shape: r.Catalog.ShapeOf(field.Shape, i.Value), label: label, title: redact.Place(label, i.Value)}
}

// lone reports an item that only one side has, with a diff that holds its scripts.
func (r *run) lone(at place, change Change, before, after part) {
	d := r.showing(change, before, after)
	var texts [2]string
	for i, p := range []part{before, after} {
		var scripts []string
		p.walk(func(leaf part) {
			if text, _ := leaf.script(); text != "" && r.showsScripts {
				scripts = append(scripts, text)
			} else if text != "" {
				r.SkippedScript = true
			}
		})
		texts[i] = strings.Join(scripts, "\n")
	}
	d.Diff = unifiedDiff(texts[0], texts[1])
	r.add(at, d)
}

// signature is the same for items that show the same but for ids. It holds nothing that the caller
// may not see, or the matching would tell of it.
func (r *run) signature(p part) string {
	var text strings.Builder
	p.walk(func(leaf part) {
		text.WriteString(leaf.path[len(p.path):] + "\x00" + leaf.Text + "\x00")
		if script, _ := leaf.script(); r.showsScripts {
			text.WriteString(script)
		}
	})
	return text.String()
}

// links compares where a node leads, by the nodes themselves and not their ids.
func (r *run) links(at place, before, after part) {
	if !slices.EqualFunc(before.Items, after.Items, func(earlier, later doc.Value) bool {
		id := earlier.Get("id").Text
		return cmp.Or(r.nodeIDs[id], id) == later.Get("id").Text
	}) {
		r.add(at, r.showing(Changed, before, after))
	}
}
