// Package text prepares strings and numbers for logs, terminals and reports.
package text

import (
	"strings"
	"unicode"
)

// Printable cuts untrusted text to limit bytes, and replaces the characters that could steer a
// terminal or forge a line of a log.
func Printable(s string, limit int) string {
	s = strings.ToValidUTF8(s[:min(len(s), limit)], "")
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) {
			return ' '
		}
		return r
	}, s)
}
