package importer

import (
	"bytes"
	"errors"
	"fmt"
	"strconv"
	"unicode/utf8"

	"qie-mcp/internal/text/doc"
)

// atLine places a fault at a line of a file. No fault quotes a value, which might be a secret.
func atLine(line int, err error) error { return fmt.Errorf("line %d: %w", line, err) }

func errorAtLine(line int, format string, args ...any) error {
	return atLine(line, fmt.Errorf(format, args...))
}

// position counts from 1, and columns in characters.
func position(text []byte, offset int) (line, column int) {
	before := text[:min(offset, len(text))]
	return bytes.Count(before, []byte("\n")) + 1, utf8.RuneCount(before[bytes.LastIndexByte(before, '\n')+1:]) + 1
}

// pointerError is a fault inside an object. Its JSON Pointer grows as the error travels outwards,
// so objects without faults pay nothing for it.
type pointerError struct {
	pointer string
	err     error
}

func (e pointerError) Error() string { return fmt.Sprintf("at %s: %v", e.pointer, e.err) }
func (e pointerError) Unwrap() error { return e.err }

// at places err, if there is one, under the named field.
func at(name string, err error) error {
	if err == nil {
		return nil
	}
	if inner, ok := errors.AsType[pointerError](err); ok {
		return pointerError{doc.Child("", name) + inner.pointer, inner.err}
	}
	return pointerError{doc.Child("", name), err}
}

func atIndex(i int, err error) error { return at(strconv.Itoa(i), err) }
