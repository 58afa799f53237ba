package importer

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"time"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"qie-mcp/internal/catalog"
	"qie-mcp/internal/store"
	"qie-mcp/internal/text/doc"
)

var errForeign = errors.New(`this is neither a QIE export nor a site file, which is {"objects": [...]} in JSON or YAML`)

// source is one file, and what has been read from it so far.
type source struct {
	name    string
	options Options
	report  *Report
	room    *allowance
	export  bool
	// exportedAt is an export's own date, if it has one.
	exportedAt  time.Time
	objects     []*object
	byKey       map[store.RecordKey]*object
	annotations []*annotation
}

func newSource(name string, options Options, report *Report, room *allowance) *source {
	return &source{name: name, options: options, report: report, room: room, byKey: map[store.RecordKey]*object{}}
}

// emit takes each item that a reader finds, with the line that it starts on.
type emit func(line int, value doc.Value) error

// sections has an emit for each key of a site file.
type sections map[string]emit

// take gives a key's emit, once.
func (s sections) take(key string, isFirst bool) (emit, error) {
	found := s[key]
	delete(s, key)
	switch {
	case found != nil:
		return found, nil
	case isFirst:
		return nil, errForeign
	}
	return nil, errors.New(`a site file has no key but "objects" and "annotations", once each`)
}

// read finds the file's format from its content, and checks every object in it.
func (s *source) read(ctx context.Context, data []byte) error {
	untilDone := func(add emit) emit {
		return func(line int, value doc.Value) error {
			if ctx.Err() != nil {
				return ctx.Err()
			}
			return add(line, value)
		}
	}
	err := s.parse(data, sections{"objects": untilDone(s.add), "annotations": untilDone(s.addAnnotation)})
	if err == nil && len(s.objects)+len(s.annotations) == 0 {
		err = errors.New("the file holds no objects")
	}
	if err != nil {
		return fmt.Errorf("%s: %w", s.name, err)
	}
	return nil
}

func (s *source) parse(data []byte, found sections) error {
	if len(data) > MaxFileBytes {
		return fmt.Errorf("the file %w", errTooLarge)
	}
	zipped := isZIP(data)
	if zipped {
		var err error
		if data, s.exportedAt, err = unzip(data); err != nil {
			return err
		}
	}
	text, err := withoutBOM(data)
	if err != nil {
		return err
	}
	content := bytes.TrimSpace(text)
	switch {
	case len(content) == 0:
		return errors.New("the file is empty")
	case content[0] == '<':
		s.export = true
		xml, err := newXMLReader(text, !bytes.Equal(text, data))
		if err != nil {
			return err
		}
		return readExport(xml, s, found["objects"])
	case zipped:
		return errors.New("the file in this ZIP is not XML, so this is no QIE export")
	}
	if err := checkText(text); err != nil {
		return err
	}
	if content[0] == '{' || content[0] == '[' {
		return readJSON(text, found)
	}
	return readYAML(text, found)
}

// withoutBOM decodes as a byte order mark says, if there is one.
func withoutBOM(data []byte) ([]byte, error) {
	if len(data) == 0 || data[0] < utf8.RuneSelf {
		return data, nil // spares a large file its copy
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	return text, err
}

func (s *source) add(line int, value doc.Value) error {
	o, err := s.newObject(line, value)
	if err != nil {
		return atLine(line, err)
	}
	if first := s.byKey[o.RecordKey]; first != nil {
		return errorAtLine(line, "%s: the id is already used at line %d", o, first.line)
	}
	if err := s.room.takeObject(len(o.access[catalog.User]) + len(o.access[catalog.Role])); err != nil {
		return atLine(line, err)
	}
	s.byKey[o.RecordKey] = o
	s.objects = append(s.objects, o)
	return nil
}

// checkText places the first byte that cannot be in a site file.
func checkText(text []byte) error {
	if utf8.Valid(text) && bytes.IndexByte(text, 0) < 0 {
		return nil
	}
	offset := 0
	for {
		r, size := utf8.DecodeRune(text[offset:])
		if r == 0 || r == utf8.RuneError && size == 1 {
			break
		}
		offset += size
	}
	line, column := position(text, offset)
	return errorAtLine(line, "column %d is not UTF-8 text: if this is a site file, save it as UTF-8", column)
}
