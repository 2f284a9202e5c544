package jinja

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/lang/jinja/lexer"
	"github.com/dagmorph/dagmorph/internal/lang/python/str"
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

// A tokenizer gives the lexer's tokens their positions and values.
type tokenizer struct {
	*renderer
	lexer    lexer.Lexer
	source   string
	offset   int
	here     dag.Pos // of offset
	embedded bool    // the source is a part of its file, so here stays at its start
	trims    bool    // the last token strips the white space after it
}

func newTokenizer(r *renderer, source Source) *tokenizer {
	r.pos = source.Pos
	r.reserve(len(source.Text))
	text := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(source.Text)
	l := &tokenizer{renderer: r, source: strings.TrimSuffix(text, "\n"), here: source.Pos, embedded: source.Pos.Line > 0}
	if !l.embedded {
		l.here.Line, l.here.Column = 1, 1
	}
	if !utf8.ValidString(l.source) {
		l.moveTo(invalidAt(l.source))
		r.stop(dag.Errorf(l.here, "template-syntax", "the template is not UTF-8 text").WithRemedy("Save it as UTF-8."))
	}
	l.lexer = lexer.Template(l.source)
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

func (l *tokenizer) moveTo(offset int) {
	passed := l.source[l.offset:offset]
	l.offset = offset
	if l.embedded {
		return
	}
	for _, c := range passed {
		l.here.Column++
		if c == '\n' {
			l.here.Line, l.here.Column = l.here.Line+1, 1
		}
	}
}

func (l *tokenizer) next() token {
	for {
		l.spend(1)
		t := l.lexer.Next()
		if t.Kind == lexer.Data {
			t = l.stripped(t)
		}
		l.trims = t.TrimsAfter
		l.moveTo(t.Start)
		l.pos = l.here
		isSilent := t.Kind == lexer.Comment || t.Kind == lexer.RawMark
		if !isSilent {
			return l.decode(t.Kind, l.source[t.Start:t.End])
		}
	}
}

// stripped returns data less the white space that the tags around it strip.
func (l *tokenizer) stripped(t lexer.Token) lexer.Token {
	if l.trims {
		t.Start = t.End - len(strings.TrimLeftFunc(l.source[t.Start:t.End], str.IsSpace))
	}
	if ahead := l.lexer; ahead.Next().TrimsBefore {
		t.End = t.Start + len(strings.TrimRightFunc(l.source[t.Start:t.End], str.IsSpace))
	}
	return t
}

func (l *tokenizer) decode(kind lexer.Kind, text string) token {
	t := token{text: text, pos: l.pos}
	switch kind {
	case lexer.Data:
		t.kind = data
	case lexer.Output:
		t.kind = printOpen
	case lexer.Statement:
		t.kind = tagOpen
	case lexer.Close:
		t.kind = tagClose
	case lexer.Sign:
		t.kind = word
	case lexer.Word:
		if isDigit(text[0]) {
			return l.number()
		}
		l.checkName(text)
		t.kind = word
	case lexer.Quoted:
		t.kind, t.value = literal, l.unquote(text)
	case lexer.UnclosedComment:
		l.syntaxf("this comment has no #}")
	case lexer.UnclosedRaw:
		l.syntaxf("this raw block has no endraw")
	case lexer.Stray:
		if text == `"` || text == "'" {
			l.syntaxf("this string has no closing quote")
		}
		l.syntaxf("unexpected character %q", []rune(text)[0])
	}
	return t
}

// checkName refuses marks and other scripts' digits, by which two spellings can be one name in Python.
func (l *tokenizer) checkName(name string) {
	if strings.ContainsFunc(name, func(c rune) bool { return c >= utf8.RuneSelf && !unicode.IsLetter(c) }) {
		l.refusef("the name %.30q", name)
	}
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

func (l *tokenizer) number() token {
	rest := l.source[l.offset:]
	whole := digitsEnd(rest, 0)
	afterDot := l.source[l.offset-1] == '.' // as in rows.0.1
	if end := floatEnd(rest, whole); end > whole && !afterDot {
		f, _ := strconv.ParseFloat(strings.ReplaceAll(rest[:end], "_", ""), 64)
		return l.numeral(rest[:end], l.finite(f))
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
	return l.numeral(rest[:whole], n)
}

// numeral takes a number, which may span several of the lexer's tokens or end within one.
func (l *tokenizer) numeral(text string, v value) token {
	l.lexer.Resume(l.offset + len(text))
	return token{kind: literal, text: text, value: v, pos: l.pos}
}

func (l *tokenizer) unquote(quoted string) string {
	var b strings.Builder
	for rest := quoted[1 : len(quoted)-1]; ; {
		i := strings.IndexByte(rest, '\\')
		if i < 0 {
			b.WriteString(rest)
			return b.String()
		}
		b.WriteString(rest[:i])
		length := l.escape(&b, rest[i:])
		rest = rest[i+length:]
	}
}

// escape writes what the escape at the start of text means, and returns its length.
func (l *tokenizer) escape(b *strings.Builder, text string) int {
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
