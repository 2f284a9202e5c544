package secret

import (
	"slices"
	"strings"
	"unicode"
)

// shortest is the length below which a text turns up by chance.
const shortest = 6

// Given holds secrets whose values are known, as those from the command line are.
// They are found wherever they turn up, with no name beside them.
type Given []string

// GivenBy returns the secrets in the value of a variable.
func GivenBy(name, value string) Given {
	if OfName(name) >= Possible && value != "" {
		return Given{value}
	}
	var given Given
	for _, s := range InText(value) {
		given = append(given, value[s.Start:s.End])
		if s.End-s.Start < shortest { // then the text around it has to tell
			given = append(given, value[max(s.Start-shortest/2, 0):min(s.End+shortest/2, len(value))])
		}
	}
	return given
}

// Shown reports whether a text shows one of the secrets that source does not. A
// secret's longest run that no quoting or line break alters stands for it.
func (g Given) Shown(text, source string) bool {
	return slices.ContainsFunc(g, func(value string) bool {
		runs := strings.FieldsFunc(value, func(r rune) bool { return r <= ' ' || strings.ContainsRune(`\"'{}`, r) })
		run := slices.MaxFunc(append(runs, ""), func(a, b string) int { return len(a) - len(b) })
		return len(run) >= shortest && strings.Contains(text, run) && !strings.Contains(source, run)
	})
}

// Mask returns a message with [Stars] for each of the secrets, and for each word
// that is a piece of one: a program may have split it, or changed its case.
func (g Given) Mask(message string) string {
	for _, value := range g {
		if len(value) >= shortest || strings.ContainsFunc(value, isMark) {
			message = strings.ReplaceAll(message, value, Stars)
		}
		message = Cover(message, piecesOf(strings.ToLower(value), message))
	}
	return message
}

func piecesOf(value, message string) (pieces []Span) {
	at := 0
	for word := range strings.FieldsFuncSeq(message, isMark) {
		start := at + strings.Index(message[at:], word)
		at = start + len(word)
		lower := strings.ToLower(word)
		isQuoted := start > 0 && strings.ContainsAny(message[start-1:start], quotes)
		if lower == value || (isQuoted || len(word) >= shortest) && strings.Contains(value, lower) {
			pieces = append(pieces, Span{Start: start, End: at})
		}
	}
	return pieces
}

func isMark(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }
