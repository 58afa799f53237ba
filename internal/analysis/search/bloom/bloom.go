// Package bloom tells which chunks of a text may hold a query, so that a search reads few of them.
//
// Each chunk has a Bloom filter of its 4-grams. The filters are stored across: a row holds one bit
// of every chunk, so a query reads one short row for each of its grams and nothing else.
package bloom

import (
	"iter"
	"math/bits"
	"slices"
	"strings"

	"qie-mcp/internal/text/lines"
)

const (
	// gramLength is 4 because scripts share a vocabulary, and most hold most of its 3-grams.
	gramLength = 4
	// A chunk of chunkBytes sets about a third of 2^rowBits bits.
	chunkBytes = 1280
	rowBits    = 11
)

// eachGram gives the row of every 4-gram. Setting bit 5 of each byte folds ASCII letters, and
// harmlessly a few signs.
func eachGram(text string, visit func(row int)) {
	var window uint32
	for i := range len(text) {
		window = window<<8 | uint32(text[i]|0x20)
		if i >= gramLength-1 {
			visit(int(uint64(window) * 0x9E3779B97F4A7C15 >> (64 - rowBits)))
		}
	}
}

// Query holds the rows of each of several literals, of which a match has at least one.
type Query [][]int

// NewQuery prepares ASCII literals. With none, every chunk may match.
func NewQuery(literals ...string) (query Query) {
	if len(literals) == 0 {
		return Query{nil}
	}
	for _, literal := range literals {
		// Only within a line is a literal sure to lie in one chunk.
		end, _ := lines.End(literal, 0)
		var rows []int
		eachGram(literal[:end], func(row int) { rows = append(rows, row) })
		query = append(query, rows)
	}
	return query
}

// Chunk is the texts First to Last of one owner.
type Chunk struct{ Owner, First, Last int32 }

// Filter holds the filters of some chunks. It never changes.
type Filter struct {
	chunks []Chunk
	// rows holds width words for each row.
	rows  []uint64
	width int
}

// Builder collects texts. The zero value is empty.
type Builder struct {
	chunks []Chunk
	// columns holds, for each 64 chunks, one word for each row.
	columns []*[1 << rowBits]uint64
	filled  int
}

// Add takes the next text of an owner, and its number there.
func (b *Builder) Add(owner, number int, text string) {
	for text != "" {
		if len(b.chunks) == 0 || b.chunks[len(b.chunks)-1].Owner != int32(owner) || b.filled >= chunkBytes {
			if len(b.chunks)%64 == 0 {
				b.columns = append(b.columns, new([1 << rowBits]uint64))
			}
			b.chunks, b.filled = append(b.chunks, Chunk{Owner: int32(owner), First: int32(number)}), 0
		}
		last := len(b.chunks) - 1
		end := len(text)
		if room := chunkBytes - b.filled; end > room {
			if lineEnd := strings.IndexAny(text[room:], "\r\n"); lineEnd >= 0 {
				end = room + lineEnd + 1
			}
		}
		column, bit := b.columns[last/64], uint64(1)<<(last%64)
		eachGram(text[:end], func(row int) { column[row] |= bit })
		b.chunks[last].Last, b.filled, text = int32(number), b.filled+end, text[end:]
	}
}

// Build returns the filter of what was added.
func (b *Builder) Build() *Filter {
	f := &Filter{chunks: slices.Clone(b.chunks), width: len(b.columns), rows: make([]uint64, len(b.columns)<<rowBits)}
	for word, column := range b.columns {
		for row := range column {
			f.rows[row*f.width+word] = column[row]
		}
	}
	return f
}

// Candidates yields the chunks that may hold the query, in order. No text is in two of them.
func (f *Filter) Candidates(query Query) iter.Seq[Chunk] {
	return func(yield func(Chunk) bool) {
		previous := Chunk{Owner: -1}
		for word := range f.width {
			for found := f.match(query, word); found != 0; found &= found - 1 {
				chunk := f.chunks[word*64+bits.TrailingZeros64(found)]
				if chunk.Owner == previous.Owner {
					chunk.First = max(chunk.First, previous.Last+1)
				}
				if previous = chunk; chunk.First <= chunk.Last && !yield(chunk) {
					return
				}
			}
		}
	}
}

// match returns a bit for each of 64 chunks that has every gram of some literal.
func (f *Filter) match(query Query, word int) (found uint64) {
	present := ^uint64(0) >> max(0, (word+1)*64-len(f.chunks))
	for _, rows := range query {
		all := present
		for i := 0; i < len(rows) && all != 0; i++ {
			all &= f.rows[rows[i]*f.width+word]
		}
		found |= all
	}
	return found
}
