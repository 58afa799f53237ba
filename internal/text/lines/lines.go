// Package lines finds and shortens the lines of a text. A line ends at \n, \r\n or a lone \r.
package lines

import (
	"strings"
	"unicode/utf8"
)

// End returns where the line that holds offset ends, and where the next one starts.
func End(text string, offset int) (end, next int) {
	for end = offset; end < len(text); end++ {
		if text[end] == '\n' || text[end] == '\r' {
			if strings.HasPrefix(text[end:], "\r\n") {
				return end, end + 2
			}
			return end, end + 1
		}
	}
	return end, end
}

// Start returns where the line that holds offset starts.
func Start(text string, offset int) int {
	for offset > 0 && text[offset-1] != '\n' && text[offset-1] != '\r' {
		offset--
	}
	return offset
}

// RuneStart moves offset back to the start of the character that it is in.
func RuneStart(text string, offset int) int {
	for offset > 0 && offset < len(text) && !utf8.RuneStart(text[offset]) {
		offset--
	}
	return offset
}

// Shorten returns the first line of text, cut to limit bytes, with an ellipsis if anything is left out.
func Shorten(text string, limit int) string {
	end, _ := End(text[:min(len(text), limit)], 0)
	if end == len(text) {
		return text
	}
	return text[:RuneStart(text, end)] + "…"
}

// Truncate is Shorten for a text that keeps its line breaks.
func Truncate(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return text[:RuneStart(text, limit)] + "…"
}
