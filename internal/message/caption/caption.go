// Package caption makes the short texts that pictures and reports show.
package caption

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/dagmorph/dagmorph/dag"
)

// Edge returns "label: out → in[slot]", less the empty parts.
func Edge(e dag.Edge) string {
	ports := e.In
	if e.Slot != 0 {
		ports += fmt.Sprintf("[%d]", e.Slot)
	}
	if e.Out != "" {
		ports = strings.TrimSuffix(e.Out+" → "+ports, " ")
	}
	if e.Label != "" && ports != "" {
		ports = ": " + ports
	}
	return Visible(e.Label + ports)
}

// Longest is how many characters of one text a picture shows.
const Longest = 200

// Visible returns s as one line that every format can hold.
func Visible(s string) string {
	return elide(strings.Map(func(r rune) rune {
		switch {
		case r < ' ':
			return '␀' + r
		case unicode.In(r, unicode.Cc, unicode.Zl, unicode.Zp, unicode.Bidi_Control, unicode.Noncharacter_Code_Point):
			return unicode.ReplacementChar
		}
		return r
	}, s), Longest)
}

// elide cuts the middle out of s if it has more than limit characters.
func elide(s string, limit int) string {
	if len(s) <= limit {
		return s
	}
	runes := []rune(s)
	if len(runes) <= limit {
		return s
	}
	return string(runes[:limit/2]) + "…" + string(runes[len(runes)-(limit-1)/2:])
}

// Count returns "1 DAG" or "2 DAGs".
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}
