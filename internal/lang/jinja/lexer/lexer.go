// Package lexer cuts a Jinja template into text, tags and tokens where Jinja2 does.
// It gives offsets and decodes nothing, so that it serves both the renderer and
// the code that edits Airflow's templates.
package lexer

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/dagmorph/dagmorph/internal/lang/python/str"
)

// A Kind is a kind of token.
type Kind uint8

// The kinds of token. Nothing can be read after the last three, which are errors.
const (
	End       Kind = iota
	Data           // text outside tags, or within a raw block
	Comment        // {# #}, whole
	RawMark        // {% raw %} or {% endraw %}, whole
	Output         // {{
	Statement      // {%
	Close          // }} or %}
	Word           // a run of letters, digits and underscores
	Quoted         // a string literal
	Sign           // an operator or a bracket

	Stray           // a character that starts no token, or a quote without a partner
	UnclosedComment // its opener
	UnclosedRaw     // its opening tag
)

// A Token is a range of the text.
type Token struct {
	Start, End int
	Kind       Kind
	Trims
}

// Trims tells on which sides of a tag a "-" inside the delimiter removes white space.
type Trims struct{ TrimsBefore, TrimsAfter bool }

// A Lexer yields the tokens of one text. A copy goes on by itself from the same place.
type Lexer struct {
	text     string
	at       int
	inCode   bool
	closer   string // what ends the open tag
	brackets int    // how many are open; the closer counts only outside them
	endRaw   Token  // that of the open raw block
}

// Template returns a lexer for text with tags.
func Template(text string) Lexer { return Lexer{text: text} }

// Expression returns a lexer for what stands within one tag.
func Expression(text string) Lexer { return Lexer{text: text, inCode: true} }

// Next returns the next token.
func (l *Lexer) Next() Token {
	var t Token
	switch {
	case l.inCode:
		t = l.inTag()
	case l.endRaw.Kind == RawMark:
		t = l.inRaw()
	default:
		t = l.outsideTags()
	}
	l.at = t.End
	return t
}

// Resume goes on at an offset within the open tag. A number is one or more words
// and signs here, so whoever decodes one says where it ends.
func (l *Lexer) Resume(at int) { l.at = at }

// A class tells which bytes need no look at their neighbours.
type class uint8

const (
	other    class = iota
	wordPart       // in ASCII
	loneSign       // one that is no bracket, and starts no longer token
)

var classes = func() (classes [256]class) {
	for _, c := range "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_" {
		classes[c] = wordPart
	}
	for _, c := range "~.:|,;" {
		classes[c] = loneSign
	}
	return classes
}()

// TagStart returns where the first tag of text opens, or its length.
func TagStart(text string) int {
	for at := 0; ; at++ {
		i := strings.IndexByte(text[at:], '{')
		at += i
		if i < 0 || at+1 == len(text) {
			return len(text)
		}
		if next := text[at+1]; next == '{' || next == '%' || next == '#' {
			return at
		}
	}
}

func (l *Lexer) outsideTags() Token {
	rest := l.text[l.at:]
	if rest == "" {
		return Token{Kind: End, Start: l.at, End: l.at}
	}
	if n := TagStart(rest); n > 0 {
		return Token{Kind: Data, Start: l.at, End: l.at + n}
	}
	if mark, ok := l.mark(l.at, "raw"); ok {
		return l.openRaw(mark)
	}
	t := l.opener(l.at)
	switch rest[1] {
	case '#':
		return l.comment(t)
	case '{':
		t.Kind, l.closer = Output, "}}"
	default:
		t.Kind, l.closer = Statement, "%}"
	}
	l.inCode = true
	return t
}

// opener reads an opening delimiter with its sign.
func (l *Lexer) opener(start int) Token {
	t := Token{Start: start, End: start + len("{{")}
	t.TrimsBefore = strings.HasPrefix(l.text[t.End:], "-")
	if t.TrimsBefore || strings.HasPrefix(l.text[t.End:], "+") {
		t.End++
	}
	return t
}

func (l *Lexer) comment(t Token) Token {
	body, _, closed := strings.Cut(l.text[t.End:], "#}")
	if !closed {
		t.Kind = UnclosedComment
		return t
	}
	t.Kind = Comment
	t.End += len(body) + len("#}")
	t.TrimsAfter = strings.HasSuffix(body, "-")
	return t
}

// mark reads {% word %} at start.
func (l *Lexer) mark(start int, word string) (Token, bool) {
	if !strings.HasPrefix(l.text[start:], "{%") {
		return Token{}, false
	}
	t := l.opener(start)
	rest, named := strings.CutPrefix(trimSpace(l.text[t.End:]), word)
	rest = trimSpace(rest)
	length := closerLength(rest, "%}")
	if !named || length == 0 || word == "raw" && rest[0] == '+' {
		return Token{}, false
	}
	t.Kind = RawMark
	t.End = len(l.text) - len(rest) + length
	t.TrimsAfter = rest[0] == '-'
	return t, true
}

func (l *Lexer) openRaw(mark Token) Token {
	for at := mark.End; at < len(l.text); at++ {
		if end, ok := l.mark(at, "endraw"); ok {
			l.endRaw = end
			return mark
		}
	}
	mark.Kind = UnclosedRaw
	return mark
}

func (l *Lexer) inRaw() Token {
	if l.at < l.endRaw.Start {
		return Token{Kind: Data, Start: l.at, End: l.endRaw.Start}
	}
	end := l.endRaw
	l.endRaw = Token{}
	return end
}

func (l *Lexer) inTag() Token {
	rest := trimSpace(l.text[l.at:])
	start := len(l.text) - len(rest)
	if rest == "" {
		return Token{Kind: End, Start: start, End: start}
	}
	switch classes[rest[0]] {
	case wordPart:
		return Token{Kind: Word, Start: start, End: start + wordLength(rest)}
	case loneSign:
		return Token{Kind: Sign, Start: start, End: start + 1}
	}
	if length := closerLength(rest, l.closer); length > 0 && l.brackets <= 0 {
		l.inCode, l.brackets = false, 0
		return Token{Kind: Close, Start: start, End: start + length, Trims: Trims{TrimsAfter: rest[0] == '-'}}
	}
	switch rest[0] {
	case '(', '[', '{':
		l.brackets++
		return Token{Kind: Sign, Start: start, End: start + 1}
	case ')', ']', '}':
		l.brackets--
		return Token{Kind: Sign, Start: start, End: start + 1}
	}
	kind, length := measure(rest)
	return Token{Kind: kind, Start: start, End: start + length}
}

// closerLength returns the length of the closing delimiter that text starts
// with, sign included, or 0.
func closerLength(text, closer string) int {
	if text == "" || closer == "" {
		return 0
	}
	sign := 0
	if text[0] == '-' || text[0] == '+' && closer == "%}" {
		sign = 1
	}
	if !strings.HasPrefix(text[sign:], closer) {
		return 0
	}
	return sign + len(closer)
}

// measure returns the kind and the length of the token that text starts with, which
// is no bracket and no [loneSign].
func measure(text string) (Kind, int) {
	if n := wordLength(text); n > 0 {
		return Word, n
	}
	if n := quotedLength(text); n > 0 {
		return Quoted, n
	}
	switch text[:min(2, len(text))] {
	case "//", "**", "==", "!=", ">=", "<=":
		return Sign, 2
	}
	if strings.IndexByte("+-*/%<>=", text[0]) >= 0 {
		return Sign, 1
	}
	_, size := utf8.DecodeRuneInString(text)
	return Stray, size
}

// IsWithinWord reports whether an offset of code lies between two ASCII characters
// of a word, so that no token starts or ends there.
func IsWithinWord(code string, at int) bool {
	return 0 < at && at < len(code) && classes[code[at-1]] == wordPart && classes[code[at]] == wordPart
}

func wordLength(text string) int {
	n := 0
	for n < len(text) && classes[text[n]] == wordPart {
		n++
	}
	if n == len(text) || text[n] < utf8.RuneSelf {
		return n
	}
	return len(text) - len(strings.TrimLeftFunc(text[n:], isWordPart))
}

func isWordPart(r rune) bool {
	if r < utf8.RuneSelf {
		return classes[r] == wordPart
	}
	return unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark)
}

func quotedLength(text string) int {
	quote := text[0]
	if quote != '"' && quote != '\'' {
		return 0
	}
	for i := 1; i < len(text); i++ {
		switch text[i] {
		case quote:
			return i + 1
		case '\\':
			i++
		}
	}
	return 0
}

func trimSpace(text string) string {
	text = strings.TrimPrefix(text, " ")
	if text != "" && ' ' < text[0] && text[0] < utf8.RuneSelf {
		return text
	}
	return strings.TrimLeftFunc(text, str.IsSpace)
}
