package spark

import (
	"strings"

	"github.com/dagmorph/dagmorph/internal/airflow/text"
)

// A charSet is a set of ASCII characters.
type charSet [256]bool

func charSetOf(characters string) *charSet {
	var set charSet
	for _, c := range []byte(characters) {
		set[c] = true
	}
	return &set
}

// next returns the first offset from at on whose character is in the set, or the text's length.
func (set *charSet) next(text string, at int) int {
	for at < len(text) && !set[text[at]] {
		at++
	}
	return at
}

const endsToken = " \t\r\n\f,;'\""

var (
	endsURL  = charSetOf(endsToken)
	endsPath = charSetOf(endsToken + `\)}]`)
	endsName = charSetOf(endsToken + `\(){}[]=:&/`)
)

// A token is the place of a URL, a path or a name in a text.
type token struct{ start, end int }

// appendTokens appends the tokens of a text, in order.
func appendTokens(tokens []token, known string) []token {
	for at := 0; at < len(known); {
		end := endsName.next(known, at)
		switch rest := known[end:]; {
		case strings.HasPrefix(rest, "://") && isScheme(known[at:end]):
			end = endsURL.next(known, end)
		case strings.HasPrefix(rest, "/"):
			end = endsPath.next(known, end)
		}
		if end > at {
			tokens = append(tokens, token{at, end})
		}
		at = max(end, at+1)
	}
	return tokens
}

// isScheme reports whether a name has only letters, digits, underscores and unknown parts.
func isScheme(name string) bool {
	isOther := func(r rune) bool {
		isWord := 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' || r == '_'
		return !isWord && string(r) != text.Hole
	}
	return name != "" && !strings.ContainsFunc(name, isOther)
}
