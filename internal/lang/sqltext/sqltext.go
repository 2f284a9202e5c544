// Package sqltext writes names and values as standard SQL, in which a backslash
// has no meaning. No spelling of the NUL character is standard, so callers keep
// it out.
package sqltext

import (
	"math"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
)

// Quote returns text between quotes, with each quote within it doubled.
func Quote(text, quote string) string {
	return quote + strings.ReplaceAll(text, quote, quote+quote) + quote
}

// String returns a string literal.
func String(text string) string { return Quote(text, "'") }

// Literal returns the literal for v, if SQL has one. A negative number is put in
// parentheses, because after a minus sign it would start a comment.
func Literal(v dag.Value) (string, bool) {
	switch v := v.(type) {
	case dag.Null, dag.Bool:
		return strings.ToUpper(v.String()), true
	case dag.String:
		return String(string(v)), !strings.Contains(string(v), "\x00")
	case dag.List:
		items := make([]string, len(v))
		for i, item := range v {
			var ok bool
			if items[i], ok = Literal(item); !ok {
				return "", false
			}
		}
		return "(" + strings.Join(items, ", ") + ")", len(v) > 0
	case dag.Int:
		return number(v.String()), true
	case dag.Float:
		text := v.String()
		if !strings.ContainsAny(text, ".e") {
			text += ".0"
		}
		return number(text), !math.IsInf(float64(v), 0) && !math.IsNaN(float64(v))
	}
	return "", false
}

func number(text string) string {
	if text[0] == '-' {
		return "(" + text + ")"
	}
	return text
}
