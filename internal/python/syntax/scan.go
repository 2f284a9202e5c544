package syntax

import (
	"strings"
	"unicode/utf8"
)

// A scanner does the lexical half of the parse, where tree-sitter's grammar is
// lax or wrong, and leaves a masked copy of the source in which those faults
// cannot arise. The copy has the source's length, so offsets hold for both:
//
//   - a logical line is one line, without comments, indented by a space a level;
//   - a name is a run of x, so that none is taken for a soft keyword, or for
//     Python 2's print and exec;
//   - a name that may start a subscript in an annotation is a run of 1, since the
//     grammar of types covers only some expressions;
//   - a star that unpacks a display in a bare tuple is a ~;
//   - adjacent strings are one string that holds only its {fields}.
type scanner struct {
	*parser
	at      int
	open    []int    // the offsets of the open brackets
	indents []indent // the open blocks, the module first
	runes   map[string]rune
}

// An indent is the depth of a block, measured with tabs of eight columns and of
// one. Python accepts only indentation that both measures order alike.
type indent struct {
	wide, narrow int
	cases        bool // the block is the body of a match statement
}

func (p *parser) scan() {
	p.masked = []byte(p.src)
	s := &scanner{parser: p, indents: []indent{{}}}
	var opens, isMatch bool // what the line before was
	for lines := 0; s.nextLine(opens, isMatch); lines++ {
		if lines%4096 == 0 {
			p.checkContext()
		}
		start := s.at
		first := s.src[start:s.wordEnd(start)]
		last := s.tokens(0)
		opens = s.src[last] == ':'
		isMatch = opens && first == "match"
		if isMatch || first == "case" && s.indents[len(s.indents)-1].cases {
			copy(s.masked[start:], first)
		}
	}
	if opens {
		s.fail(len(s.src), "expected an indented block")
	}
}

// nextLine moves to the first token of the next logical line, if there is one,
// and checks its indentation. opens tells that the line before opened a block.
func (s *scanner) nextLine(opens, cases bool) bool {
	for {
		start, here := s.at, indent{cases: cases}
		for ; s.at < len(s.src) && strings.IndexByte(blanks, s.src[s.at]) >= 0; s.at++ {
			s.masked[s.at] = '\n'
			switch s.src[s.at] {
			case ' ':
				here.wide, here.narrow = here.wide+1, here.narrow+1
			case '\t':
				here.wide, here.narrow = here.wide/8*8+8, here.narrow+1
			case '\f':
				here.wide, here.narrow = 0, 0
			}
		}
		if s.peek() == '#' {
			s.comment()
		}
		switch s.peek() {
		case 0:
			return false
		case '\n':
			s.at++
			continue
		case '\\':
			s.fail(s.at, "a statement cannot start with a backslash")
		}
		s.enter(here, opens)
		s.blank(max(start, s.at-len(s.indents)+1), s.at)
		return true
	}
}

// enter opens or closes blocks to reach the indentation of the current line.
func (s *scanner) enter(here indent, opens bool) {
	const mixed = "tabs and spaces are mixed in a way that makes the indentation ambiguous"
	top := s.indents[len(s.indents)-1]
	switch {
	case here.wide > top.wide && here.narrow <= top.narrow:
		s.fail(s.at, mixed)
	case here.wide > top.wide && !opens:
		s.fail(s.at, "unexpected indent")
	case here.wide <= top.wide && opens:
		s.fail(s.at, "expected an indented block")
	case opens && len(s.indents) > s.limits.Depth:
		s.failLimit(s.at, "blocks are nested deeper than the limit of %d", s.limits.Depth)
	case opens:
		s.indents = append(s.indents, here)
		return
	}
	for here.wide < top.wide {
		s.indents = s.indents[:len(s.indents)-1]
		top = s.indents[len(s.indents)-1]
	}
	if here.wide != top.wide {
		s.fail(s.at, "the indentation matches no outer block")
	}
	if here.narrow != top.narrow {
		s.fail(s.at, mixed)
	}
}

// tokens scans to the end of the logical line or, if field is not zero, of the
// expression in an f-string's field, whose brace is open bracket number field.
// It returns the offset of the last token.
func (s *scanner) tokens(field int) (last int) {
	for last = s.at; ; {
		s.space()
		c, start := s.peek(), s.at
		switch {
		case c == 0 && len(s.open) > 0:
			at := s.open[len(s.open)-1]
			s.fail(at, "'%c' is never closed", s.src[at])
		case c == 0 || c == '\n':
			return last
		case s.quoteAfterPrefix() >= 0:
			s.strings()
		case isDigit(c) || c == '.' && isDigit(s.byteAt(s.at+1)):
			s.number()
		case isWordByte(c):
			s.word(s.masked[last])
		case c == '*' && len(s.open) == 0 && s.unpacksLiteral(last):
			s.masked[s.at] = '~'
			s.at++
		case strings.IndexByte("=!<>", c) >= 0 && s.byteAt(s.at+1) == '=':
			s.at += 2
		case field > 0 && len(s.open) == field && strings.IndexByte("}!:=", c) >= 0:
			return last
		case c == '(' || c == '[' || c == '{':
			s.push()
		case c == ')' || c == ']' || c == '}':
			s.pop()
		case strings.IndexByte("+-*/%@&|^~<>=.,:;", c) >= 0:
			s.at++
		default:
			s.fail(s.at, "invalid character %q", c)
		}
		last = start
	}
}

// space skips what may stand between two tokens of a logical line.
func (s *scanner) space() {
	for {
		switch c := s.peek(); {
		case c == ' ':
			s.at++
		case c == '\t' || c == '\f' || c == '\n' && len(s.open) > 0:
			s.skip(1)
		case c == '#':
			s.comment()
		case c == '\\':
			if s.byteAt(s.at+1) != '\n' || s.at+2 == len(s.src) {
				s.fail(s.at, "a backslash must end its line, and another line must follow")
			}
			s.skip(2)
		default:
			return
		}
	}
}

func (s *scanner) comment() {
	n := strings.IndexByte(s.src[s.at:], '\n')
	if n < 0 {
		n = len(s.src) - s.at
	}
	s.file.Comments = append(s.file.Comments, Span{s.at, s.at + n})
	s.skip(n)
}

func (s *scanner) push() {
	if len(s.open) >= s.limits.Depth {
		s.failLimit(s.at, "brackets are nested deeper than the limit of %d", s.limits.Depth)
	}
	s.open = append(s.open, s.at)
	s.at++
}

func (s *scanner) pop() {
	closer := s.peek()
	if len(s.open) == 0 {
		s.fail(s.at, "'%c' closes nothing", closer)
	}
	at := s.open[len(s.open)-1]
	if opener := s.src[at]; strings.IndexByte("([{", opener) != strings.IndexByte(")]}", closer) {
		line, _ := s.file.Position(at)
		s.fail(s.at, "'%c' does not match the '%c' on line %d", closer, opener, line)
	}
	s.open = s.open[:len(s.open)-1]
	s.at++
}

// unpacksLiteral reports whether the star here, which follows the token at last,
// is a prefix of something other than a name.
func (s *scanner) unpacksLiteral(last int) bool {
	word := s.src[last:s.wordEnd(last)]
	prefix := last == s.at || strings.IndexByte(",=;", s.src[last]) >= 0 || word == "in" || word == "return" || word == "yield"
	next := len(s.src) - len(strings.TrimLeft(s.src[s.at+1:], blanks))
	return prefix && strings.IndexByte(`([{"'`, s.byteAt(next)) >= 0
}

// word scans a keyword or a name. before is the first byte of the token before it.
func (s *scanner) word(before byte) {
	start := s.at
	s.at = s.wordEnd(start)
	word := s.src[start:s.at]
	if IsKeyword(word) || word == "type" && s.nameFollows() {
		return
	}
	for i, r := range word {
		if r >= utf8.RuneSelf && !isNameRune(r, i == 0) {
			s.fail(start+i, "invalid character %q (%U)", r, r)
		}
	}
	mask := byte('x')
	if strings.IndexByte(":>|=", before) >= 0 && strings.HasPrefix(strings.TrimLeft(s.src[s.at:], blanks), "[") {
		mask = '1'
	}
	for i := start; i < s.at; i++ {
		s.masked[i] = mask
	}
}

// nameFollows reports whether the next token is a name, as in "type Point = ...".
func (s *scanner) nameFollows() bool {
	start := len(s.src) - len(strings.TrimLeft(s.src[s.at:], blanks))
	return IsIdentifier(s.src[start:s.wordEnd(start)])
}

// number skips a number, so that its letters are not taken for a name. The
// converter judges the digits.
func (s *scanner) number() {
	digits := func(set string) {
		for strings.IndexByte(set, s.peek()) >= 0 {
			s.at++
		}
	}
	const decimal = "0123456789_"
	if s.peek() == '0' && strings.IndexByte("xXoObB", s.byteAt(s.at+1)) >= 0 {
		s.at += 2
		digits(decimal + "abcdefABCDEF")
	} else {
		digits(decimal)
		if s.peek() == '.' {
			s.at++
			digits(decimal)
		}
		if next := s.byteAt(s.at + 1); s.peek()|0x20 == 'e' && (isDigit(next) || next == '+' || next == '-') {
			s.at += 2
			digits(decimal)
		}
		if s.peek()|0x20 == 'j' {
			s.at++
		}
	}
	if rest := s.src[s.at:s.wordEnd(s.at)]; rest == "as" || rest == "from" || rest != "" && !IsKeyword(rest) {
		s.fail(s.at, "invalid number")
	}
}

func (s *scanner) wordEnd(at int) int {
	for isWordByte(s.byteAt(at)) {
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

func (s *scanner) peek() byte { return s.byteAt(s.at) }

// skip hides the next n bytes from tree-sitter.
func (s *scanner) skip(n int) {
	s.blank(s.at, s.at+n)
	s.at += n
}

func (s *scanner) blank(start, end int) {
	for i := start; i < end; i++ {
		s.masked[i] = ' '
	}
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isWordByte(c byte) bool {
	return 'a' <= c|0x20 && c|0x20 <= 'z' || c == '_' || isDigit(c) || c >= utf8.RuneSelf
}
