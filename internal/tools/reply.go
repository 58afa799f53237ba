package tools

import (
	"bytes"
	"sort"

	// With encoding/json/v2, find_usages is a fifth slower and falls under twice the peer's rate. It never reads input.
	json "github.com/goccy/go-json"

	"qie-mcp/internal/text/lines"
)

const (
	// leastBound is the size that a result may have however small the Read Cap is.
	leastBound = 8000
	// maxNested is how many items a list within a row has at most.
	maxNested = 20
	// maxLabel bounds a name, host or other short text within a row.
	maxLabel = 256
)

// bound is the size in bytes that a result must fit.
func (c *call) bound() int { return max(c.view.Settings().ReadCapBytes, leastBound) }

// encode writes a result. A list in it that is nil reads null.
func encode[Result any](c *call, result *Result) ([]byte, error) {
	buffer := bytes.NewBuffer(c.out)
	encoder := json.NewEncoder(buffer)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(result)
	c.out = buffer.Bytes()[:0]
	return bytes.TrimSuffix(buffer.Bytes(), []byte("\n")), err
}

// fit writes the largest draft of a result that keeps within the bound. A draft has up to limit items
// in each of its lists. The first is asked for with room for all rows, and the smallest has one.
func fit[Result any](c *call, rows int, draft func(limit int) *Result) ([]byte, error) {
	write := func(limit int) ([]byte, error) {
		c.view.DiscardDraft()
		c.zone = shownZone{}
		return encode(c, draft(limit))
	}
	most := max(rows, maxNested)
	out, err := write(most)
	if err != nil || len(out) <= c.bound() {
		return out, err
	}
	return write(max(1, sort.Search(most-1, func(fitting int) bool {
		out, _ := write(fitting + 1)
		return len(out) > c.bound()
	})))
}

// cut says that a list has more items than are shown.
type cut struct {
	List  string `json:"list"`
	Total int    `json:"total"`
	// Rest says how to get the others.
	Rest string `json:"rest"`
}

// cuts is the part of a result or a row that names its shortened lists.
type cuts struct {
	Cut []cut `json:"cut,omitempty"`
}

func (c *cuts) note(list string, shown, total int, rest string) {
	if shown < total {
		c.Cut = append(c.Cut, cut{list, total, rest})
	}
}

// head returns up to limit items of a list, and notes if there are more.
func head[T any](c *cuts, list string, items []T, limit int, rest string) []T {
	c.note(list, limit, len(items), rest)
	return items[:min(limit, len(items))]
}

// each turns items into rows. It never returns nil.
func each[Item, Row any](items []Item, show func(Item) Row) []Row {
	rows := make([]Row, len(items))
	for i := range items {
		rows[i] = show(items[i])
	}
	return rows
}

// short bounds a text that could be of any length. get_object has all of it.
func short(text string) string { return lines.Truncate(text, maxLabel) }
