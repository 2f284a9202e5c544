package spark

import (
	"strings"

	"github.com/dagmorph/dagmorph/internal/airflow/text"
	"github.com/dagmorph/dagmorph/internal/lang/charset"
)

const endsToken = " \t\r\n\f,;'\""

var (
	endsURL  = charset.Of(endsToken)
	endsPath = charset.Of(endsToken + `\)}]`)
	endsName = charset.Of(endsToken + `\(){}[]=:&/`)
)

// A token is the place of a URL, a path or a name in a text.
type token struct{ start, end int }

// tokensOf returns the tokens of a text, in order.
func tokensOf(known string) (tokens []token) {
	for at := 0; at < len(known); {
		end := endsName.Next(known, at)
		switch rest := known[end:]; {
		case strings.HasPrefix(rest, "://") && isScheme(known[at:end]):
			end = endsURL.Next(known, end)
		case strings.HasPrefix(rest, "/"):
			end = endsPath.Next(known, end)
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
