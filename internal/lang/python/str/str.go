// Package str is Python's str, on Go's strings: those methods that Go's library lacks
// or spells otherwise, and formatting. The evaluator of DAG files and the Jinja
// renderer each bring their own values, errors and budget.
package str

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/language"
)

// IsSpace is isspace, for one character.
func IsSpace(r rune) bool { return unicode.IsSpace(r) || '\x1c' <= r && r <= '\x1f' }

// IsASCII is isascii.
func IsASCII(s string) bool {
	return !strings.ContainsFunc(s, func(r rune) bool { return r >= utf8.RuneSelf })
}

// IsCased reports whether a character is in upper, lower or title case.
func IsCased(r rune) bool {
	return unicode.In(r, unicode.Lower, unicode.Upper, unicode.Title, unicode.Other_Lowercase, unicode.Other_Uppercase)
}

// ChangeCase is the method upper, lower, capitalize or title. The last two report
// false for the few letters that depend on their neighbours or become several.
func ChangeCase(method, s string) (string, bool) {
	switch method {
	case "upper":
		return upper(s), true
	case "lower":
		return lower(s), true
	}
	var b strings.Builder
	startsWord := true
	for _, r := range s {
		switch {
		case r == 'Σ', startsWord && utf8.RuneCountInString(upper(string(r))) > 1:
			return "", false
		case startsWord:
			b.WriteRune(unicode.ToTitle(r))
		default:
			b.WriteString(lower(string(r)))
		}
		startsWord = method == "title" && !IsCased(r)
	}
	return b.String(), true
}

func upper(s string) string {
	if IsASCII(s) {
		return strings.ToUpper(s)
	}
	return cases.Upper(language.Und).String(s)
}

func lower(s string) string {
	if IsASCII(s) {
		return strings.ToLower(s)
	}
	return cases.Lower(language.Und).String(s)
}

// Strip is the method strip, lstrip or rstrip.
func Strip(method, s string, unwanted func(rune) bool) string {
	if method != "rstrip" {
		s = strings.TrimLeftFunc(s, unwanted)
	}
	if method != "lstrip" {
		s = strings.TrimRightFunc(s, unwanted)
	}
	return s
}

// A Side is the end of a string at which a search starts.
type Side bool

// The two sides.
const (
	Left  Side = false
	Right Side = true
)

// SideOf returns Right for rfind, rindex, rpartition and rsplit, and Left for their twins.
func SideOf(method string) Side { return Side(method[0] == 'r') }

func (side Side) index(s, part string) int {
	if side == Right {
		return strings.LastIndex(s, part)
	}
	return strings.Index(s, part)
}

// Find is find or rfind. It counts characters.
func (side Side) Find(s, part string) int {
	i := side.index(s, part)
	if i < 0 {
		return -1
	}
	return utf8.RuneCountInString(s[:i])
}

// Partition is partition or rpartition, for a separator that is not empty.
func (side Side) Partition(s, separator string) (before, found, after string) {
	switch i := side.index(s, separator); {
	case i >= 0:
		return s[:i], separator, s[i+len(separator):]
	case side == Right:
		return "", "", s
	}
	return s, "", ""
}

// Split is split or rsplit. An empty separator stands for None, and a negative
// number of cuts for no limit.
func (side Side) Split(s, separator string, cuts int) (parts []string) {
	for {
		if separator == "" {
			s = side.trim(s, IsSpace)
		}
		if separator == "" && s == "" {
			break
		}
		part, rest, found := side.cut(s, separator)
		if !found || len(parts) == cuts {
			parts = append(parts, s)
			break
		}
		parts = append(parts, part)
		s = rest
	}
	if side == Right {
		slices.Reverse(parts)
	}
	return parts
}

func (side Side) trim(s string, unwanted func(rune) bool) string {
	if side == Right {
		return strings.TrimRightFunc(s, unwanted)
	}
	return strings.TrimLeftFunc(s, unwanted)
}

// cut takes the part up to the separator off one side of s.
func (side Side) cut(s, separator string) (part, rest string, found bool) {
	if separator == "" {
		rest = side.trim(s, func(r rune) bool { return !IsSpace(r) })
		if side == Right {
			return s[len(rest):], rest, rest != ""
		}
		return s[:len(s)-len(rest)], rest, rest != ""
	}
	before, between, after := side.Partition(s, separator)
	if side == Right {
		return after, before, between != ""
	}
	return before, after, between != ""
}

// Lines is splitlines.
func Lines(s string) (lines []string) {
	for s != "" {
		i := strings.IndexAny(s, "\n\r\v\f\x1c\x1d\x1e\u0085\u2028\u2029")
		if i < 0 {
			return append(lines, s)
		}
		_, size := utf8.DecodeRuneInString(s[i:])
		if strings.HasPrefix(s[i:], "\r\n") {
			size = 2
		}
		lines = append(lines, s[:i])
		s = s[i+size:]
	}
	return lines
}

// Justify is the method ljust, rjust or center.
func Justify(method, s string, width int, fill rune) string {
	spare := max(0, width-utf8.RuneCountInString(s))
	left := 0
	switch method {
	case "rjust":
		left = spare
	case "center":
		left = spare/2 + spare&width&1 // an odd spare goes left only in an odd width
	}
	return strings.Repeat(string(fill), left) + s + strings.Repeat(string(fill), spare-left)
}

// Zfill is zfill.
func Zfill(s string, width int) string {
	sign := ""
	if strings.HasPrefix(s, "-") || strings.HasPrefix(s, "+") {
		sign, s = s[:1], s[1:]
	}
	return sign + Justify("rjust", s, width-len(sign), '0')
}
