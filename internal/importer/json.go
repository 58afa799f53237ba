package importer

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"qie-mcp/internal/text/doc"
)

// jsonContext is the part of a syntax error that says what was expected. The rest quotes the input.
var jsonContext = regexp.MustCompile(`(at start of|after|in) (value|string|number|literal|object \w+|array element)( \(expecting [^)]*\))?$`)

// jsonReader reads one object at a time, so that a large file is never a tree all at once.
type jsonReader struct {
	*jsontext.Decoder
	text []byte
	// line is that of the byte at counted.
	line, counted int
}

func readJSON(text []byte, found sections) error {
	r := jsonReader{Decoder: jsontext.NewDecoder(bytes.NewBuffer(text)), text: text, line: 1}
	err := r.readSections(found)
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return explainJSON(syntax, text)
	}
	return err
}

// nextLine is the line on which the next value starts.
func (r *jsonReader) nextLine() int {
	start := len(r.text) - len(bytes.TrimLeft(r.text[r.InputOffset():], ":, \t\r\n"))
	r.line, r.counted = r.line+bytes.Count(r.text[r.counted:start], []byte("\n")), start
	return r.line
}

func (r *jsonReader) open(kind jsontext.Kind) error {
	line := r.nextLine()
	token, err := r.ReadToken()
	if err == nil && token.Kind() != kind {
		return atLine(line, errForeign)
	}
	return err
}

func (r *jsonReader) readSections(found sections) error {
	if err := r.open('{'); err != nil {
		return err
	}
	for isFirst := true; isFirst || r.PeekKind() != '}'; isFirst = false {
		line := r.nextLine()
		key, err := r.ReadToken()
		if err != nil {
			return err
		}
		add, err := found.take(key.String(), isFirst)
		if err != nil {
			return atLine(line, err)
		}
		if err := r.readList(add); err != nil {
			return err
		}
	}
	if _, err := r.ReadToken(); err != nil {
		return err
	}
	if len(bytes.TrimSpace(r.text[r.InputOffset():])) > 0 {
		return errorAtLine(r.nextLine(), "text follows the end of the JSON")
	}
	return nil
}

func (r *jsonReader) readList(add emit) error {
	if err := r.open('['); err != nil {
		return err
	}
	for r.PeekKind() != ']' {
		line := r.nextLine()
		value, err := doc.Decode(r.Decoder, maxValues)
		if errors.Is(err, doc.ErrTooManyValues) {
			return errorAtLine(line, "the object %w", errTooManyValues)
		}
		if err == nil {
			err = add(line, value)
		}
		if err != nil {
			return err
		}
	}
	_, err := r.ReadToken()
	return err
}

func explainJSON(syntax *jsontext.SyntacticError, text []byte) error {
	line, column := position(text, int(syntax.ByteOffset))
	var cause string
	switch context := jsonContext.FindString(syntax.Err.Error()); {
	case strings.Count(string(syntax.JSONPointer), "/") > maxDepth:
		return errorAtLine(line, "the JSON %w", errTooDeep)
	case errors.Is(syntax, io.ErrUnexpectedEOF):
		cause = "the file is cut off"
	case errors.Is(syntax, jsontext.ErrDuplicateName):
		cause = "the key appears twice"
	case context != "":
		cause = "this is not valid JSON: an unexpected character " + context
	default:
		cause = "this is not valid JSON"
	}
	if syntax.JSONPointer != "" {
		cause = fmt.Sprintf("at %s: %s", syntax.JSONPointer, cause)
	}
	return errorAtLine(line, "column %d: %s", column, cause)
}
