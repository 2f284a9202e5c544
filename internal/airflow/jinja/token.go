package jinja

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A token is a word, a quoted string or a sign.
type token struct {
	kind tokenKind
	span
	text   string
	closer int // of an opening bracket: how many tokens later it closes
}

type tokenKind uint8

const (
	word     tokenKind = iota // a name or a whole number
	quoted                    // a string literal
	sign                      // an operator or a bracket
	symbolic                  // a word or a string that holds a hole
)

// tokenize reads tokens from at until the closing delimiter, if there is one,
// or the end, into the room of buffer. It returns where it stopped, and what is
// wrong if anything is.
func (s source) tokenize(buffer []token, at int, closer string) (_ []token, end int, problem string) {
	tokens := buffer[:0]
	open := make([]int, 0, 8) // the brackets that are not yet closed
	for {
		rest := trimSpace(s.text[at:])
		at = len(s.text) - len(rest)
		if rest == "" || closer != "" && len(open) == 0 && closerLength(rest, closer) > 0 {
			return tokens, at, ""
		}
		kind, length := measure(rest)
		if length == 0 {
			first, _ := utf8.DecodeRuneInString(rest)
			return nil, at, fmt.Sprintf("has a stray %q", first)
		}
		t := token{kind: kind, span: span{at, at + length}, text: rest[:length]}
		if s.hasHole(t.span) {
			t.kind = symbolic
		}
		switch t.text {
		case "(", "[", "{":
			open = append(open, len(tokens))
		case ")", "]", "}":
			last := len(open) - 1
			if last < 0 || !strings.Contains("() [] {}", tokens[open[last]].text+t.text) {
				return nil, at, "has an unmatched " + t.text
			}
			tokens[open[last]].closer, open = len(tokens)-open[last], open[:last]
		}
		tokens, at = append(tokens, t), t.end
	}
}

// measure returns the kind and the length of the token that text starts with,
// or length 0 if it starts with none.
func measure(text string) (tokenKind, int) {
	for i, r := range text {
		if isWordPart(r) {
			continue
		}
		if i > 0 {
			return word, i
		}
		return measureOther(text)
	}
	return word, len(text)
}

// measureOther is measure for text that starts with no word.
func measureOther(text string) (tokenKind, int) {
	switch first := text[0]; {
	case first == '"' || first == '\'':
		for i := 1; i < len(text); i++ {
			switch text[i] {
			case first:
				return quoted, i + 1
			case '\\':
				i++
			}
		}
	case strings.IndexByte("=!<>", first) >= 0 && strings.HasPrefix(text[1:], "="):
		return sign, 2
	case strings.IndexByte("+-*/%~[](){}<>=.:|,;", first) >= 0:
		return sign, 1
	}
	return sign, 0
}

func isWordPart(r rune) bool {
	if r < utf8.RuneSelf {
		return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' || r == '_'
	}
	return unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark)
}

// trimSpace returns text from its first character that is not white space.
func trimSpace(text string) string {
	if text != "" && ' ' < text[0] && text[0] < utf8.RuneSelf {
		return text
	}
	return strings.TrimLeftFunc(text, isSpace)
}

// textAt returns the text of token i, or "" if there is none.
func textAt(tokens []token, i int) string {
	if i < 0 || i >= len(tokens) {
		return ""
	}
	return tokens[i].text
}

// bracketed returns the tokens between the bracket at i and its partner.
func bracketed(tokens []token, i int) []token { return tokens[i+1 : i+max(tokens[i].closer, 1)] }

// items splits tokens at the commas that lie outside brackets.
func items(tokens []token) (parts [][]token) {
	start := 0
	for i := 0; i < len(tokens); i += 1 + tokens[i].closer {
		if tokens[i].text == "," {
			parts, start = append(parts, tokens[start:i]), i+1
		}
	}
	if start < len(tokens) {
		parts = append(parts, tokens[start:])
	}
	return parts
}

// spelling returns a short expression without its white space, to compare with
// fixed spellings.
func spelling(tokens []token) (text string) {
	if len(tokens) > 3 {
		return "..."
	}
	for i, t := range tokens {
		if i > 0 && t.kind != sign && tokens[i-1].kind != sign {
			text += " "
		}
		text += t.text
	}
	return text
}

// stringOf returns the value of one or more string literals in a row.
func stringOf(tokens []token) (string, bool) {
	var value strings.Builder
	for _, t := range tokens {
		if t.kind != quoted || !unescape(&value, t.text[1:len(t.text)-1]) {
			return "", false
		}
	}
	return value.String(), len(tokens) > 0
}

// unescape decodes Python's escapes. It reports false for the rare ones, which
// are then left to Jinja.
func unescape(value *strings.Builder, text string) bool {
	for {
		plain, rest, escaped := strings.Cut(text, `\`)
		value.WriteString(plain)
		if !escaped {
			return true
		}
		if rest[0] == '"' || rest[0] == '\'' {
			value.WriteByte(rest[0])
			text = rest[1:]
			continue
		}
		r, _, tail, err := strconv.UnquoteChar(text[len(plain):], 0)
		if err != nil {
			return false
		}
		value.WriteRune(r)
		text = tail
	}
}
