// Package pack turns a value into bytes and back, from one list of its fields. The bytes mean something
// only to the build that wrote them, and must be authenticated before they are read.
//
// Encoders that use reflection cannot reach unexported fields, and allocate each string apart.
package pack

import (
	"encoding/binary"
	"maps"
	"slices"
	"sync"

	"github.com/klauspost/compress/s2"
)

// Codec writes the fields that it is shown, or sets them.
type Codec struct {
	IsReading bool

	data []byte
	// All strings lie in one, which those that are read share.
	written []byte
	offsets map[string]int
	texts   string
}

// Write packs the fields that a function shows to its codec.
func Write(fields func(*Codec)) []byte {
	c := &Codec{offsets: map[string]int{}}
	fields(c)
	return s2.Encode(nil, slices.Concat(binary.AppendUvarint(nil, uint64(len(c.written))), c.written, c.data))
}

var buffers = sync.Pool{New: func() any { return new([]byte) }}

// Read sets the same fields from what Write returned.
func Read(packed []byte, fields func(*Codec)) (err error) {
	buffer := buffers.Get().(*[]byte)
	defer buffers.Put(buffer)
	if *buffer, err = s2.Decode((*buffer)[:cap(*buffer)], packed); err != nil {
		return err
	}
	c := &Codec{IsReading: true, data: *buffer}
	c.texts = string(c.Bytes(nil))
	fields(c)
	return nil
}

// Int packs a number.
func Int[T ~int | ~int32 | ~uint8 | ~uint16](c *Codec, n *T) {
	if !c.IsReading {
		c.data = binary.AppendUvarint(c.data, uint64(*n))
		return
	}
	value, size := binary.Uvarint(c.data)
	*n, c.data = T(value), c.data[size:]
}

// Hash packs a number that uses all of its bits.
func Hash[T ~uint64](c *Codec, n *T) {
	if c.IsReading {
		*n, c.data = T(binary.LittleEndian.Uint64(c.data)), c.data[8:]
	} else {
		c.data = binary.LittleEndian.AppendUint64(c.data, uint64(*n))
	}
}

// Bool packs a flag.
func Bool(c *Codec, flag *bool) {
	var n uint8
	if *flag {
		n = 1
	}
	if Int(c, &n); c.IsReading {
		*flag = n == 1
	}
}

// String packs a string. Equal ones are kept once.
func String[T ~string](c *Codec, text *T) {
	offset, isWritten := c.offsets[string(*text)]
	if !c.IsReading && !isWritten {
		offset = len(c.written)
		c.offsets[string(*text)], c.written = offset, append(c.written, *text...)
	}
	length := len(*text)
	Int(c, &offset)
	if Int(c, &length); c.IsReading {
		*text = T(c.texts[offset : offset+length])
	}
}

// Bytes writes some bytes, or returns those that were written. They are valid until Read returns.
func (c *Codec) Bytes(data []byte) []byte {
	length := len(data)
	if Int(c, &length); c.IsReading {
		data, c.data = c.data[:length], c.data[length:]
	} else {
		c.data = append(c.data, data...)
	}
	return data
}

// List packs a list, item by item.
func List[T any](c *Codec, items *[]T, item func(*Codec, *T)) {
	length := len(*items)
	if Int(c, &length); c.IsReading && length > 0 {
		*items = make([]T, length)
	}
	for i := range *items {
		item(c, &(*items)[i])
	}
}

// Optional packs a value that may be nil.
func Optional[T any](c *Codec, pointer **T, value func(*Codec, *T)) {
	isSet := *pointer != nil
	if Bool(c, &isSet); !isSet {
		return
	}
	if c.IsReading {
		*pointer = new(T)
	}
	value(c, *pointer)
}

// Map packs a string for each of some numbers.
func Map(c *Codec, texts *map[int]string) {
	keys := slices.Sorted(maps.Keys(*texts))
	if List(c, &keys, Int); c.IsReading && keys != nil {
		*texts = make(map[int]string, len(keys))
	}
	for _, key := range keys {
		text := (*texts)[key]
		if String(c, &text); c.IsReading {
			(*texts)[key] = text
		}
	}
}
