package templating

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/dagmorph/dagmorph/internal/lang/jinja/lexer"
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

// tokenize reads the tokens of an open tag into a buffer. It returns what stopped it and,
// in place of any tokens, what is wrong.
func (s *source) tokenize(l *lexer.Lexer, buffer []token) (_ []token, last lexer.Token, problem string) {
	tokens := buffer[:0]
	open := make([]int, 0, 8) // the brackets that are not yet closed
	for {
		last = l.Next()
		text := s.text[last.Start:last.End]
		kind := word
		switch last.Kind {
		case lexer.End, lexer.Close:
			return tokens, last, ""
		case lexer.Stray:
			return nil, last, fmt.Sprintf("has a stray %q", []rune(text)[0])
		case lexer.Quoted:
			kind = quoted
		case lexer.Sign:
			kind = sign
		}
		if s.hasHole(span{last.Start, last.End}) {
			kind = symbolic
		}
		switch text[0] {
		case '(', '[', '{':
			open = append(open, len(tokens))
		case ')', ']', '}':
			inner := len(open) - 1
			if inner < 0 || partnerOf(tokens[open[inner]].text) != text {
				return nil, last, "has an unmatched " + text
			}
			tokens[open[inner]].closer = len(tokens) - open[inner]
			open = open[:inner]
		}
		tokens = append(tokens, token{kind: kind, span: span{last.Start, last.End}, text: text})
	}
}

func partnerOf(opener string) string {
	switch opener {
	case "(":
		return ")"
	case "[":
		return "]"
	}
	return "}"
}

// copyOf returns tokens that outlast the buffer which they were read into.
func copyOf(tokens []token) []token { return append(make([]token, 0, len(tokens)), tokens...) }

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
	for len(tokens) > 0 {
		var item []token
		item, tokens = cutItem(tokens)
		parts = append(parts, item)
	}
	return parts
}

// cutItem returns the first of the [items], and the tokens after its comma.
func cutItem(tokens []token) (item, rest []token) {
	for i := 0; i < len(tokens); i += 1 + tokens[i].closer {
		if tokens[i].text == "," {
			return tokens[:i], tokens[i+1:]
		}
	}
	return tokens, nil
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
	if len(tokens) == 1 && tokens[0].kind == quoted && !strings.Contains(tokens[0].text, `\`) {
		return tokens[0].text[1 : len(tokens[0].text)-1], true
	}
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
