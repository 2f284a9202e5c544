package syntax

import (
	"context"
	"slices"
	"strings"
	"unicode/utf8"
)

// A token is one word of the source.
type token struct {
	Span
	kind tokenKind
	text string // empty for the kinds that give the layout
}

type tokenKind uint8

const (
	nameToken   tokenKind = iota // an identifier, or a soft keyword such as match
	numberToken                  // not yet known to be well formed
	quoteToken                   // the prefix and the opening quote of a string; the parser reads on from there
	symbolToken                  // a keyword, an operator or a delimiter

	newlineToken // the end of a logical line
	indentToken
	dedentToken
	endToken
)

// A scanner yields the tokens of a source, one at a time.
type scanner struct {
	ctx    context.Context
	limits Limits
	file   *File
	src    string

	tok   token // the first token that the parser has not taken
	end   int   // where the last token before it ends, layout aside
	at    int   // the first byte that is not scanned
	count int   // of the tokens so far

	open    []bracket
	indents []indent // the open blocks, the module first
	dedents int      // blocks that have ended, and whose tokens are still to come

	comments []Span
}

// A bracket is one that is open.
type bracket struct {
	offset int
	field  bool // it is the brace of a field in an f-string
}

// An indent is the depth of a block, measured with tabs of eight columns and of
// one. Python accepts only indentation that both measures order alike.
type indent struct{ wide, narrow int }

// next moves to the next token.
func (s *scanner) next() {
	switch s.tok.kind {
	case newlineToken:
		if s.enter(s.indentation()) {
			s.layout(indentToken)
			return
		}
	case nameToken, numberToken, symbolToken:
		s.end = s.tok.End
	}
	switch {
	case s.dedents > 0:
		s.dedents--
		s.layout(dedentToken)
	case s.at == len(s.src) && s.tok.kind >= newlineToken:
		s.layout(endToken)
	default:
		s.scan()
	}
}

func (s *scanner) layout(kind tokenKind) { s.tok = token{Span: Span{s.at, s.at}, kind: kind} }

// scan reads a token within a logical line.
func (s *scanner) scan() {
	s.countToken()
	s.space()
	start, kind := s.at, symbolToken
	switch c := s.byteAt(start); {
	case isDigit(c) || c == '.' && isDigit(s.byteAt(start+1)):
		kind = numberToken
		s.number()
	case isWordByte(c):
		kind = s.word()
	case isQuote(c):
		kind = quoteToken
		s.quote()
	case c == 0 && len(s.open) > 0:
		at := s.open[len(s.open)-1].offset
		s.fail(at, "'%c' is never closed", s.src[at])
	case c == 0 || c == '\n':
		s.layout(newlineToken)
		return
	case c == '(' || c == '[' || c == '{':
		s.push(bracket{offset: start})
	case c == ')' || c == ']' || c == '}':
		s.pop()
	default:
		s.at += s.operatorLength()
	}
	s.tok = token{Span{start, s.at}, kind, s.src[start:s.at]}
}

// indentation moves to the first token of the next logical line, and measures
// what stands before it.
func (s *scanner) indentation() indent {
	var here, continued indent
	for {
		switch s.byteAt(s.at) {
		case ' ':
			n := s.skipSpaces()
			here = indent{here.wide + n, here.narrow + n}
		case '\t':
			here = indent{here.wide/8*8 + 8, here.narrow + 1}
			s.at++
		case '\f':
			here = indent{}
			s.at++
		case '\n':
			here, continued = indent{}, indent{}
			s.at++
		case '#':
			s.comment()
		case '\\': // the first one that is indented settles the depth
			if continued.wide == 0 {
				continued = indent{here.wide, here.wide}
			}
			s.continuation()
		case 0:
			return indent{}
		default:
			if continued.wide > 0 {
				return continued
			}
			return here
		}
	}
}

// enter opens a block, and reports that it did, or closes blocks to reach the
// given indentation.
func (s *scanner) enter(here indent) (opened bool) {
	const mixed = "tabs and spaces are mixed in a way that makes the indentation ambiguous"
	top := s.indents[len(s.indents)-1]
	if here.wide > top.wide {
		if here.narrow <= top.narrow {
			s.fail(s.at, mixed)
		}
		if len(s.indents) > s.limits.Depth {
			s.failLimit(s.at, "nesting", "blocks are nested deeper than the limit of %d", s.limits.Depth)
		}
		s.indents = append(s.indents, here)
		return true
	}
	for here.wide < top.wide {
		s.dedents++
		s.indents = s.indents[:len(s.indents)-1]
		top = s.indents[len(s.indents)-1]
	}
	if here.wide != top.wide {
		s.fail(s.at, "the indentation matches no outer block")
	}
	if here.narrow != top.narrow {
		s.fail(s.at, mixed)
	}
	return false
}

// space skips what may stand between two tokens of a logical line.
func (s *scanner) space() {
	for {
		switch c := s.byteAt(s.at); {
		case c == ' ':
			s.skipSpaces()
		case c == '\t' || c == '\f' || c == '\n' && len(s.open) > 0:
			s.at++
		case c == '#':
			s.comment()
		case c == '\\':
			s.continuation()
		default:
			return
		}
	}
}

// skipSpaces skips a run of spaces, and returns its length.
func (s *scanner) skipSpaces() int {
	rest, n := s.src[s.at:], 0
	for n < len(rest) && rest[n] == ' ' {
		n++
	}
	s.at += n
	return n
}

func (s *scanner) continuation() {
	if s.byteAt(s.at+1) != '\n' || s.at+2 == len(s.src) {
		s.fail(s.at, "a backslash must end its line, and another line must follow")
	}
	s.at += 2
}

func (s *scanner) comment() {
	s.countToken()
	n := strings.IndexByte(s.src[s.at:], '\n')
	if n < 0 {
		n = len(s.src) - s.at
	}
	s.comments = append(s.comments, Span{s.at, s.at + n})
	s.at += n
}

func (s *scanner) push(b bracket) {
	if len(s.open) >= s.limits.Depth {
		s.failLimit(s.at, "nesting", "brackets are nested deeper than the limit of %d", s.limits.Depth)
	}
	s.open = append(s.open, b)
	s.at++
}

func (s *scanner) pop() {
	closer := s.src[s.at]
	if len(s.open) == 0 {
		s.fail(s.at, "'%c' closes nothing", closer)
	}
	at := s.open[len(s.open)-1].offset
	if opener := s.src[at]; closer != closerOf(opener) {
		line, _ := s.file.Position(at)
		s.fail(s.at, "'%c' does not match the '%c' on line %d", closer, opener, line)
	}
	s.open = s.open[:len(s.open)-1]
	s.at++
}

func closerOf(opener byte) byte {
	switch opener {
	case '(':
		return ')'
	case '[':
		return ']'
	}
	return '}'
}

// word scans a keyword, a name, or the start of a string with a prefix.
func (s *scanner) word() tokenKind {
	start := s.at
	s.at = s.wordEnd(start)
	word := s.src[start:s.at]
	if isQuote(s.byteAt(s.at)) && isStringPrefix(word) {
		s.quote()
		return quoteToken
	}
	if IsKeyword(word) {
		return symbolToken
	}
	if s.file.isASCII() {
		return nameToken
	}
	for i, r := range word {
		if r >= utf8.RuneSelf && !isNameRune(r, i == 0) {
			s.fail(start+i, "invalid character %q (%U)", r, r)
		}
	}
	return nameToken
}

func isStringPrefix(word string) bool {
	return slices.Contains([]string{"r", "u", "b", "f", "t", "rb", "br", "rf", "fr", "rt", "tr"}, strings.ToLower(word))
}

// quote scans the one or three quotation marks that open a string.
func (s *scanner) quote() {
	if c := s.src[s.at]; s.byteAt(s.at+1) == c && s.byteAt(s.at+2) == c {
		s.at += 2
	}
	s.at++
}

// operatorLength returns the length of the operator or the delimiter here.
func (s *scanner) operatorLength() int {
	c, second := s.src[s.at], s.byteAt(s.at+1)
	length := 1
	switch c {
	case ',', ';', '~':
		return 1
	case '.':
		if second == '.' && s.byteAt(s.at+2) == '.' {
			return 3
		}
		return 1
	case '*', '/', '<', '>':
		if c == '<' && second == '>' {
			s.fail(s.at, "<> is Python 2; write !=")
		}
		if second == c {
			length = 2
		}
	case '-':
		if second == '>' {
			return 2
		}
	case '+', '%', '@', '&', '|', '^', '=', '!', ':':
	default:
		s.fail(s.at, "invalid character %q", c)
	}
	if s.byteAt(s.at+length) == '=' {
		length++
	}
	return length
}

// number finds the end of a number. The parser judges its digits.
func (s *scanner) number() {
	const decimal = "0123456789_"
	switch base := s.src[s.at:min(s.at+2, len(s.src))]; base {
	case "0x", "0X":
		s.at += len(base)
		s.skipAny(decimal+"abcdefABCDEF", len(s.src))
	case "0o", "0O", "0b", "0B":
		s.at += len(base)
		s.skipAny(decimal, len(s.src))
	default:
		s.skipAny(decimal, len(s.src))
		if s.skipAny(".", 1) {
			s.skipAny(decimal, len(s.src))
		}
		if !strings.HasPrefix(s.src[s.at:], "else") && s.skipAny("eE", 1) {
			s.skipAny("+-", 1)
			s.skipAny(decimal, len(s.src))
		}
		s.skipAny("jJ", 1)
	}
	switch s.src[s.at:s.wordEnd(s.at)] {
	case "", "and", "else", "for", "if", "in", "is", "not", "or":
	default:
		s.fail(s.at, "invalid number")
	}
}

// skipAny skips at most so many bytes of a set, and reports whether there was one.
func (s *scanner) skipAny(set string, most int) bool {
	start := s.at
	for s.at-start < most && strings.IndexByte(set, s.byteAt(s.at)) >= 0 {
		s.at++
	}
	return s.at > start
}

func (s *scanner) wordEnd(at int) int {
	for src := s.src; at < len(src) && isWordByte(src[at]); {
		at++
	}
	return at
}

// byteAt returns 0 past the end; the source holds no such byte.
func (s *scanner) byteAt(at int) byte {
	if at >= len(s.src) {
		return 0
	}
	return s.src[at]
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isQuote(c byte) bool { return c == '"' || c == '\'' }

func isWordByte(c byte) bool { return wordBytes[c] }

var wordBytes = setOf(func(c byte) bool {
	return 'a' <= c|0x20 && c|0x20 <= 'z' || c == '_' || isDigit(c) || c >= utf8.RuneSelf
})

// setOf returns the bytes that pass a test, as a table for the loops that look at each byte of a file.
func setOf(has func(byte) bool) (set [256]bool) {
	for c := range set {
		set[c] = has(byte(c))
	}
	return set
}
