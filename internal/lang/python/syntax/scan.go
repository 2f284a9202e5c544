package syntax

import (
	"context"
	"slices"
	"strings"
	"unicode/utf8"
)

// A scanner yields the tokens of a source, one at a time.
type scanner struct {
	ctx    context.Context
	limits Limits
	file   *File
	src    string
	ascii  bool // src holds nothing else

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
	if !s.tok.kind.isLayout() {
		s.end = s.at
	} else if s.nextLayout() {
		return
	}
	s.countToken()
	for {
		start := skipSpaces(s.src, s.at)
		s.at = start
		c := s.byteAt(start)
		kind := tokenKind(c)
		switch c {
		case '\t', '\f':
			s.at++
			continue
		case '#':
			s.comment()
			continue
		case '\\':
			s.continuation()
			continue
		case '\n', 0:
			if len(s.open) > 0 {
				s.lineBreak()
				continue
			}
			kind = newlineToken
		case ',', ';', '~':
			s.at++
		case '(', '[', '{':
			s.push(bracket{offset: start})
		case ')', ']', '}':
			s.pop()
		case '"', '\'':
			kind = s.quote()
		case '0', '1', '2', '3', '4', '5', '6', '7', '8', '9':
			kind = s.number()
		case '.':
			kind = s.dot()
		case '=', ':', '!', '<', '>', '+', '-', '*', '/', '%', '@', '&', '|', '^':
			kind = s.operator()
		default:
			kind = s.word()
		}
		s.tok = token{Span{start, s.at}, kind}
		return
	}
}

// nextLayout moves from one token of the layout to another, and reports whether one follows.
func (s *scanner) nextLayout() bool {
	switch {
	case s.tok.kind == newlineToken && s.enter(s.indentation()):
		s.layout(indentToken)
	case s.dedents > 0:
		s.dedents--
		s.layout(dedentToken)
	case s.at == len(s.src):
		s.layout(endToken)
	default:
		return false
	}
	return true
}

func (s *scanner) layout(kind tokenKind) { s.tok = token{Span: Span{s.at, s.at}, kind: kind} }

// spelling returns the source of the token.
func (s *scanner) spelling() string { return s.src[s.tok.Start:s.tok.End] }

// indentation moves to the first token of the next logical line, and measures
// what stands before it.
func (s *scanner) indentation() indent {
	var here, continued indent
	for {
		switch s.byteAt(s.at) {
		case ' ':
			n := skipSpaces(s.src, s.at) - s.at
			here = indent{here.wide + n, here.narrow + n}
			s.at += n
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

// lineBreak skips the end of a line within brackets.
func (s *scanner) lineBreak() {
	if s.at == len(s.src) {
		at := s.open[len(s.open)-1].offset
		s.fail(at, "'%c' is never closed", s.src[at])
	}
	s.at++
}

// skipSpaces returns the end of the spaces that start at an offset.
func skipSpaces(src string, at int) int {
	for at < len(src) && src[at] == ' ' {
		at++
	}
	return at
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
	s.at = wordEnd(s.src, start)
	word := s.src[start:s.at]
	if word == "" {
		s.fail(start, "invalid character %q", s.src[start])
	}
	if isQuote(s.byteAt(s.at)) && isStringPrefix(word) {
		return s.quote()
	}
	if !s.ascii {
		for i, r := range word {
			if r >= utf8.RuneSelf && !isNameRune(r, i == 0) {
				s.fail(start+i, "invalid character %q (%U)", r, r)
			}
		}
	}
	return kindOfWord(word)
}

func isStringPrefix(word string) bool {
	return slices.Contains([]string{"r", "u", "b", "f", "t", "rb", "br", "rf", "fr", "rt", "tr"}, strings.ToLower(word))
}

// quote scans the one or three quotation marks that open a string.
func (s *scanner) quote() tokenKind {
	if c := s.src[s.at]; s.byteAt(s.at+1) == c && s.byteAt(s.at+2) == c {
		s.at += 2
	}
	s.at++
	return quoteToken
}

// dot scans a token that starts with one.
func (s *scanner) dot() tokenKind {
	switch {
	case isDigit(s.byteAt(s.at + 1)):
		return s.number()
	case strings.HasPrefix(s.src[s.at:], "..."):
		s.at += len("...")
		return ellipsisToken
	}
	s.at++
	return '.'
}

// operator scans a character that may be an operator alone, or start a longer one.
func (s *scanner) operator() tokenKind {
	kind, length := tokenKind(s.src[s.at]), 2
	switch s.src[s.at:min(s.at+2, len(s.src))] {
	case "<>":
		s.fail(s.at, "<> is Python 2; write !=")
	case "->":
		s.at += length
		return arrowToken
	case "**":
		kind = doubleStarToken
	case "//":
		kind = doubleSlashToken
	case "<<", ">>":
		kind = shiftToken
	default:
		length = 1
	}
	s.at += length
	if s.byteAt(s.at) != '=' {
		return kind
	}
	s.at++
	switch kind {
	case '=', '!', '<', '>':
		return comparisonToken
	case ':':
		return walrusToken
	}
	return augmentedToken
}

// number finds the end of a number. The parser judges its digits.
func (s *scanner) number() tokenKind {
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
	switch s.src[s.at:wordEnd(s.src, s.at)] {
	case "", "and", "else", "for", "if", "in", "is", "not", "or":
	default:
		s.fail(s.at, "invalid number")
	}
	return numberToken
}

// skipAny skips at most so many bytes of a set, and reports whether there was one.
func (s *scanner) skipAny(set string, most int) bool {
	start := s.at
	for s.at-start < most && strings.IndexByte(set, s.byteAt(s.at)) >= 0 {
		s.at++
	}
	return s.at > start
}

// wordEnd returns the end of the word that starts at an offset.
func wordEnd(src string, at int) int {
	for at < len(src) && wordBytes[src[at]] {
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
