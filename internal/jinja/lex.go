package jinja

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/dagmorph/dagmorph/dag"
)

type tokenKind uint8

const (
	endOfFile tokenKind = iota
	data                // text outside tags
	printOpen           // {{
	tagOpen             // {%
	tagClose            // }} or %}
	word                // a name or an operator
	literal             // a number or a string
)

type token struct {
	kind  tokenKind
	text  string
	value value // of a literal
	pos   dag.Pos
}

func (t token) isName() bool {
	c, _ := utf8.DecodeRuneInString(t.text)
	return t.kind == word && startsName(c)
}

func (t token) String() string {
	if t.kind == endOfFile {
		return "the end of the template"
	}
	return strconv.Quote(t.text)
}

// A lexer yields the tokens of one template.
type lexer struct {
	*renderer
	source   string
	offset   int
	here     dag.Pos // of offset
	embedded bool    // the source is a part of its file, so here stays at its start
	closer   string  // what ends the open tag; "" outside tags
	brackets int     // how many are open; the closer counts only outside them
}

func newLexer(r *renderer, source Source) *lexer {
	r.pos = source.Pos
	r.reserve(len(source.Text))
	text := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(source.Text)
	l := &lexer{renderer: r, source: strings.TrimSuffix(text, "\n"), here: source.Pos, embedded: source.Pos.Line > 0}
	if !l.embedded {
		l.here.Line, l.here.Column = 1, 1
	}
	if !utf8.ValidString(l.source) {
		l.advance(invalidAt(l.source))
		r.stop(dag.Errorf(l.here, "template-syntax", "the template is not UTF-8 text").WithRemedy("Save it as UTF-8."))
	}
	return l
}

func invalidAt(text string) int {
	for i, c := range text {
		if c == utf8.RuneError && !strings.HasPrefix(text[i:], string(utf8.RuneError)) {
			return i
		}
	}
	return len(text)
}

func (l *lexer) rest() string { return l.source[l.offset:] }

func (l *lexer) advance(n int) string {
	text := l.rest()[:n]
	l.offset += n
	if l.embedded {
		return text
	}
	for _, c := range text {
		if l.here.Column++; c == '\n' {
			l.here.Line, l.here.Column = l.here.Line+1, 1
		}
	}
	return text
}

func (l *lexer) skipSpace() { l.advance(len(l.rest()) - len(trimLeft(l.rest()))) }

func (l *lexer) next() token {
	l.spend(1)
	if l.closer != "" {
		return l.nextInTag()
	}
	for {
		l.pos = l.here
		rest := l.rest()
		switch n := tagStart(rest); {
		case rest == "":
			return token{pos: l.pos}
		case n > 0:
			return l.dataBefore(n)
		case rest[1] == '#':
			l.skipComment()
		case keywordTag(rest, "raw") > 0:
			return l.raw()
		default:
			t := token{kind: printOpen, text: l.advance(openerLength(rest)), pos: l.pos}
			if l.closer = "}}"; rest[1] == '%' {
				t.kind, l.closer = tagOpen, "%}"
			}
			return t
		}
	}
}

// tagStart returns where the first tag of text starts, or its length.
func tagStart(text string) int {
	for i := 0; i+1 < len(text); i++ {
		if text[i] == '{' && strings.IndexByte("{%#", text[i+1]) >= 0 {
			return i
		}
	}
	return len(text)
}

// openerLength returns the length of a tag's opener with its whitespace sign.
func openerLength(tag string) int {
	if len(tag) > 2 && (tag[2] == '-' || tag[2] == '+') {
		return 3
	}
	return 2
}

// dataBefore takes the n bytes before a tag, less the space that the tag strips.
func (l *lexer) dataBefore(n int) token {
	t := token{kind: data, text: l.advance(n), pos: l.pos}
	if tag := l.rest(); len(tag) > 2 && tag[2] == '-' {
		t.text = strings.TrimRightFunc(t.text, isSpace)
	}
	return t
}

func (l *lexer) skipComment() {
	l.advance(openerLength(l.rest()))
	body, _, closed := strings.Cut(l.rest(), "#}")
	if !closed {
		l.syntaxf("this comment has no #}")
	}
	if l.advance(len(body) + 2); strings.HasSuffix(body, "-") {
		l.skipSpace()
	}
}

// keywordTag returns the length of the {% keyword %} that text starts with,
// with the space that it strips after itself, or 0.
func keywordTag(text, keyword string) int {
	if !strings.HasPrefix(text, "{%") {
		return 0
	}
	rest, ok := strings.CutPrefix(trimLeft(text[openerLength(text):]), keyword)
	switch rest = trimLeft(rest); {
	case ok && strings.HasPrefix(rest, "-%}"):
		return len(text) - len(trimLeft(rest[3:]))
	case ok && strings.HasPrefix(rest, "%}"):
		return len(text) - len(rest) + 2
	case ok && strings.HasPrefix(rest, "+%}") && keyword == "endraw":
		return len(text) - len(rest) + 3
	}
	return 0
}

func (l *lexer) raw() token {
	l.advance(keywordTag(l.rest(), "raw"))
	for i, rest := 0, l.rest(); i < len(rest); i++ {
		if n := keywordTag(rest[i:], "endraw"); n > 0 {
			t := l.dataBefore(i)
			l.advance(n)
			return t
		}
	}
	l.syntaxf("this raw block has no endraw")
	return token{}
}

func (l *lexer) nextInTag() token {
	l.skipSpace()
	l.pos = l.here
	rest := l.rest()
	if rest == "" {
		return token{pos: l.pos}
	}
	if t, ok := l.closeTag(); ok {
		return t
	}
	switch c, _ := utf8.DecodeRuneInString(rest); {
	case isDigit(rest[0]):
		return l.number()
	case c == '"' || c == '\'':
		return l.quoted()
	case startsName(c):
		after := strings.TrimLeftFunc(rest, func(c rune) bool { return startsName(c) || '0' <= c && c <= '9' })
		return token{kind: word, text: l.advance(len(rest) - len(after)), pos: l.pos}
	case strings.ContainsRune("([{", c):
		l.brackets++
	case strings.ContainsRune(")]}", c):
		l.brackets--
	}
	for _, operator := range [...]string{"//", "**", "==", "!=", ">=", "<="} {
		if strings.HasPrefix(rest, operator) {
			return token{kind: word, text: l.advance(2), pos: l.pos}
		}
	}
	if strings.IndexByte("+-/*%~[](){}><=.:|,", rest[0]) < 0 {
		c, _ := utf8.DecodeRuneInString(rest)
		l.syntaxf("unexpected character %q", c)
	}
	return token{kind: word, text: l.advance(1), pos: l.pos}
}

func (l *lexer) closeTag() (token, bool) {
	rest, sign := l.rest(), 0
	if rest[0] == '-' || rest[0] == '+' && l.closer == "%}" {
		sign = 1
	}
	if l.brackets > 0 || !strings.HasPrefix(rest[sign:], l.closer) {
		return token{}, false
	}
	t := token{kind: tagClose, text: l.advance(sign + 2), pos: l.pos}
	if l.closer = ""; rest[0] == '-' {
		l.skipSpace()
	}
	return t, true
}

// digitsEnd returns where the digits at text[i:] end. One underscore may stand
// between two digits.
func digitsEnd(text string, i int) int {
	for start := i; i < len(text); i++ {
		if !isDigit(text[i]) && (text[i] != '_' || i == start || i+1 == len(text) || !isDigit(text[i+1])) {
			break
		}
	}
	return i
}

// floatEnd returns where the fraction and exponent at text[i:] end.
func floatEnd(text string, i int) int {
	if strings.HasPrefix(text[i:], ".") && digitsEnd(text, i+1) > i+1 {
		i = digitsEnd(text, i+1)
	}
	if i+1 < len(text) && text[i]|0x20 == 'e' {
		start := i + 1
		if text[start] == '+' || text[start] == '-' {
			start++
		}
		if end := digitsEnd(text, start); end > start {
			return end
		}
	}
	return i
}

func (l *lexer) number() token {
	rest := l.rest()
	whole := digitsEnd(rest, 0)
	afterDot := l.source[l.offset-1] == '.' // as in rows.0.1
	if end := floatEnd(rest, whole); end > whole && !afterDot {
		f, _ := strconv.ParseFloat(strings.ReplaceAll(rest[:end], "_", ""), 64)
		return token{kind: literal, text: l.advance(end), value: l.finite(f), pos: l.pos}
	}
	if whole == 1 && rest[0] == '0' && len(rest) > 1 && strings.IndexByte("box", rest[1]|0x20) >= 0 {
		whole = len(rest) - len(strings.TrimLeft(rest[2:], "0123456789abcdefABCDEF_"))
	} else if rest[0] == '0' && strings.Trim(rest[:whole], "0_") != "" {
		l.syntaxf("the number %s starts with a zero", rest[:whole])
	}
	n, err := strconv.ParseInt(rest[:whole], 0, 64)
	if err != nil {
		l.refusef("the number %.30s", rest[:whole])
	}
	return token{kind: literal, text: l.advance(whole), value: n, pos: l.pos}
}

func (l *lexer) quoted() token {
	rest := l.rest()
	var b strings.Builder
	for i := 1; i < len(rest); {
		switch c := rest[i]; {
		case c == rest[0]:
			return token{kind: literal, text: l.advance(i + 1), value: b.String(), pos: l.pos}
		case c == '\\' && i+1 < len(rest):
			i += l.escape(&b, rest[i:])
		default:
			b.WriteByte(c)
			i++
		}
	}
	l.syntaxf("this string has no closing quote")
	return token{}
}

// escape writes what the escape at the start of text means, and returns its length.
func (l *lexer) escape(b *strings.Builder, text string) int {
	switch c := text[1]; {
	case c == '\n':
	case c == '"' || c == '\'':
		b.WriteByte(c)
	case '0' <= c && c <= '7':
		digits := text[1:min(4, len(text))]
		digits = digits[:len(digits)-len(strings.TrimLeft(digits, "01234567"))]
		code, _ := strconv.ParseInt(digits, 8, 32)
		b.WriteRune(rune(code))
		return 1 + len(digits)
	case strings.IndexByte(`\abfnrtvxuU`, c) >= 0:
		code, _, tail, err := strconv.UnquoteChar(text, 0)
		if err != nil {
			l.syntaxf(`this string has a bad \%c escape`, c)
		}
		b.WriteRune(code)
		return len(text) - len(tail)
	case c == 'N' || c >= utf8.RuneSelf:
		l.refusef("the escape %.2s", text)
	default:
		b.WriteString(text[:2])
	}
	return 2
}

func isDigit(c byte) bool    { return '0' <= c && c <= '9' }
func startsName(c rune) bool { return c == '_' || unicode.IsLetter(c) }

// isSpace is Python's idea of white space.
func isSpace(c rune) bool { return unicode.IsSpace(c) || '\x1c' <= c && c <= '\x1f' }

func trimLeft(text string) string { return strings.TrimLeftFunc(text, isSpace) }
