package importer

import (
	"bytes"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/net/html/charset"
)

var (
	xmlDeclaration   = regexp.MustCompile(`^\s*<\?xml\s[^>]*\?>`)
	declaredEncoding = regexp.MustCompile(`encoding\s*=\s*["']([^"']+)`)
)

// withoutDeclaration returns XML as UTF-8, with its declaration blanked: encoding/xml would refuse
// version 1.1, which differs only in the characters that it allows.
func withoutDeclaration(text []byte, hadBOM bool) ([]byte, error) {
	declaration := xmlDeclaration.Find(text)
	if declaration == nil {
		return text, nil
	}
	rest := text[len(declaration):]
	if label := declaredEncoding.FindSubmatch(declaration); label != nil && !hadBOM {
		encoding, name := charset.Lookup(string(label[1]))
		if encoding == nil {
			return nil, errorAtLine(1, "the XML declares the encoding %q, which is not known", short(string(label[1])))
		}
		// A declaration that could be read byte by byte is not in UTF-16, whatever it says.
		if !strings.HasPrefix(name, "utf-") {
			var err error
			if rest, err = encoding.NewDecoder().Bytes(rest); err != nil {
				return nil, err
			}
		}
	}
	blanks := bytes.Map(func(r rune) rune {
		if r == '\n' {
			return r
		}
		return ' '
	}, declaration)
	return append(blanks, rest...), nil
}

// escape is a code point that Unicode keeps for a program's internal use. With two hex digits it carries
// a control character, which HL7 scripts are full of, past encoding/xml, which refuses references to them.
const escape, escapedEscape = "\uFDD0", escape + "--"

var controlReference = regexp.MustCompile(`^&#(?:x0*([01]?[[:xdigit:]]|(?i:FDD0))|0*([12]?\d|3[01]|64976));`)

// hideControls escapes each reference such as &#x1C;, and the escape itself. In CDATA a reference is plain text.
func hideControls(text []byte) []byte {
	if bytes.Contains(text, []byte(escape)) {
		text = bytes.ReplaceAll(text, []byte(escape), []byte(escapedEscape))
	}
	var out []byte
	copied := 0
	for i := 0; i < len(text); i++ {
		switch rest := text[i:]; {
		case rest[0] == '<':
			i += literalSection(rest)
		case rest[0] == '&' && bytes.HasPrefix(rest, []byte("&#")):
			if escaped, length := referencedControl(rest); length > 0 {
				out = append(append(out, text[copied:i]...), escaped...)
				copied = i + length
			}
		}
	}
	if out == nil {
		return text
	}
	return append(out, text[copied:]...)
}

// literalSection is the length of the CDATA or comment that text begins with, or 0.
func literalSection(text []byte) int {
	for _, marks := range [][2]string{{"<![CDATA[", "]]>"}, {"<!--", "-->"}} {
		if bytes.HasPrefix(text, []byte(marks[0])) {
			section, _, _ := bytes.Cut(text, []byte(marks[1]))
			return len(section)
		}
	}
	return 0
}

func referencedControl(text []byte) (escaped string, length int) {
	const longestReference = 16
	match := controlReference.FindSubmatch(text[:min(len(text), longestReference)])
	if match == nil {
		return "", 0
	}
	digits, base := match[1], 16
	if digits == nil {
		digits, base = match[2], 10
	}
	if code, _ := strconv.ParseInt(string(digits), base, 32); code < ' ' {
		return fmt.Sprintf("%s%02x", escape, code), len(match[0])
	}
	return escapedEscape, len(match[0])
}

var unescaper = func() *strings.Replacer {
	pairs := []string{escapedEscape, escape}
	for code := range ' ' {
		pairs = append(pairs, fmt.Sprintf("%s%02x", escape, code), string(code))
	}
	return strings.NewReplacer(pairs...)
}()

func restoreControls(text string) string {
	if !strings.Contains(text, escape) {
		return text
	}
	return unescaper.Replace(text)
}
