package syntax

import (
	"strings"
	"unicode/utf8"
)

// A quoting is how one string literal is written.
type quoting struct {
	start                           int
	quote                           string
	raw, bytes, formatted, template bool
}

// quoting returns that of the literal which the token opens.
func (s *scanner) quoting() quoting {
	q := quoting{start: s.tok.Start, quote: s.spelling()}
	for ; !isQuote(q.quote[0]); q.quote = q.quote[1:] {
		switch q.quote[0] {
		case 'r', 'R':
			q.raw = true
		case 'b', 'B':
			q.bytes = true
		case 'f', 'F':
			q.formatted = true
		case 't', 'T':
			q.formatted, q.template = true, true
		}
	}
	return q
}

// A content collects what adjacent literals, or the format of a field, stand for.
type content struct {
	parts []Expr

	// The text that follows the parts. Most is one piece of the source, and needs no copy.
	span   Span
	first  string
	joined []byte
}

// add appends text, which is written at span.
func (c *content) add(text string, span Span) {
	if c.span == (Span{}) {
		c.span.Start = span.Start
	}
	c.span.End = span.End
	switch {
	case c.first == "":
		c.first = text
	case text == "":
	case c.joined == nil:
		c.joined = append([]byte(c.first), text...)
	default:
		c.joined = append(c.joined, text...)
	}
}

func (c *content) size() int { return max(len(c.first), len(c.joined)) }

func (c *content) text() string {
	if c.joined == nil {
		return c.first
	}
	return string(c.joined)
}

// flush makes a part of the text, if there is any, and returns all the parts.
func (c *content) flush() []Expr {
	if c.first != "" {
		c.parts = append(c.parts, &String{Span: c.span, Value: c.text()})
	}
	*c = content{parts: c.parts}
	return c.parts
}

// strings parses a run of adjacent string literals.
func (p *parser) strings() Expr {
	start := p.tok.Start
	text, ok := p.verbatim()
	if !ok {
		return p.joinedStrings(p.quoting(), content{})
	}
	span := p.since(start)
	if p.is(quoteToken) {
		return p.joinedStrings(quoting{start: start}, content{span: span, first: text})
	}
	return p.slabs.strings.add(String{Span: span, Value: text})
}

// verbatim takes a literal whose text is what stands between its quotes, as with most,
// and returns that. For any other it takes nothing, and reports false.
func (s *scanner) verbatim() (text string, ok bool) {
	quote, raw := strings.CutPrefix(s.spelling(), "r")
	if !isQuote(quote[0]) {
		return "", false
	}
	length := strings.Index(s.src[s.at:], quote)
	if length < 0 {
		return "", false
	}
	text = s.src[s.at : s.at+length]
	hasEscape := !raw && strings.IndexByte(text, '\\') >= 0
	mayGoOn := strings.HasSuffix(text, `\`)
	breaksLine := len(quote) == 1 && strings.IndexByte(text, '\n') >= 0
	if hasEscape || mayGoOn || breaksLine {
		return "", false
	}
	s.at += length + len(quote)
	s.next()
	return text, true
}

// joinedStrings parses the rest of a run of literals, given how its first is written and the content so far.
func (p *parser) joinedStrings(first quoting, c content) Expr {
	var formatted bool
	for p.tok.kind == quoteToken {
		q := p.quoting()
		if q.bytes != first.bytes {
			p.fail(q.start, "bytes and text cannot be joined")
		}
		if q.template != first.template {
			p.fail(q.start, "a t-string can be joined only to another")
		}
		formatted = formatted || q.formatted
		p.literal(q, &c)
	}
	span := p.since(first.start)
	switch {
	case first.template:
		return &Template{Span: span, Text: &FString{Span: span, Parts: c.flush()}}
	case formatted:
		return &FString{Span: span, Parts: c.flush()}
	}
	return p.slabs.strings.add(String{Span: span, Value: c.text(), Bytes: first.bytes})
}

// literal parses the literal whose opening quote is the token.
func (p *parser) literal(q quoting, c *content) {
	if !q.formatted { // the quotes of a plain string belong to the span of its text
		c.add("", p.tok.Span)
	}
	p.content(q, c, 0)
	p.at += len(q.quote)
	if !q.formatted {
		c.span.End = p.at
	}
	p.next()
}

// content reads up to the closing quote. Within the format of a field, where
// level counts the fields around it, it reads up to the closing brace.
func (p *parser) content(q quoting, c *content, level int) {
	for p.text(q, c, level) == '{' {
		p.field(q, c, level+1)
	}
}

// text reads up to the next field, or to the end of the content, and returns the byte there.
func (p *parser) text(q quoting, c *content, level int) byte {
	size, span := c.size(), c.span
	for {
		start := p.at
		p.skipText(q)
		if p.at > start {
			c.add(p.src[start:p.at], Span{start, p.at})
		}
		next := p.byteAt(p.at)
		doubled := level == 0 && p.byteAt(p.at+1) == next
		switch {
		case next == q.quote[0], next == '{' && !doubled, next == '}' && level > 0:
			if c.size() == size { // escaped line breaks alone are no text
				c.span = span
			}
			return next
		case next == 0 || next == '\n':
			p.fail(q.start, "the string is never closed")
		case next == '\\':
			text, length := p.escape(q)
			p.take(c, text, length)
		case next >= utf8.RuneSelf:
			p.fail(p.at, "bytes can hold only ASCII characters")
		case doubled:
			p.take(c, p.src[p.at:p.at+1], 2)
		default:
			p.fail(p.at, "a single '}' in an f-string must be doubled")
		}
	}
}

// take adds text for the next length bytes of the source.
func (p *parser) take(c *content, text string, length int) {
	c.add(text, Span{p.at, p.at + length})
	p.at += length
}

// plainBytes stand for themselves in a string of any kind.
var plainBytes = setOf(func(c byte) bool { return c < utf8.RuneSelf && strings.IndexByte("\\\"'\n{}", c) < 0 })

// skipText skips the characters that stand for themselves.
func (s *scanner) skipText(q quoting) {
	rest, n := s.src[s.at:], 0
	for n < len(rest) && (plainBytes[rest[n]] || !q.isSpecial(rest[n:])) {
		n++
	}
	s.at += n
}

// isSpecial reports whether text starts with something that does not stand for itself.
func (q *quoting) isSpecial(text string) bool {
	switch text[0] {
	case '\\':
		return true
	case '"', '\'':
		return strings.HasPrefix(text, q.quote)
	case '\n':
		return len(q.quote) == 1
	case '{', '}':
		return q.formatted
	}
	return q.bytes && text[0] >= utf8.RuneSelf
}

// field parses "{x=!r:format}".
func (p *parser) field(q quoting, c *content, level int) {
	const maxLevel = 3 // as in CPython
	if level > maxLevel {
		p.fail(p.at, "the formats of the f-string are nested too deeply")
	}
	f := &Field{Span: Span{Start: p.at}}
	comments := len(p.comments)
	p.countToken()
	p.push(bracket{offset: p.at, field: true})
	p.next()
	f.X = p.fieldValue()
	echo := p.accept('=')
	if echo {
		p.echo(c, Span{f.Start + 1, p.tok.Start}, p.comments[comments:])
	}
	if p.accept('!') {
		if p.tok.Start != p.end || !p.isWord("s") && !p.isWord("r") && !p.isWord("a") {
			p.fail(p.end-1, "expected !s, !r or !a")
		}
		f.Conversion = p.spelling()[0]
		p.next()
	}
	if p.is(':') || p.is(walrusToken) {
		var format content
		colon := p.tok.Start
		p.at = colon + 1
		p.content(q, &format, level)
		f.Spec = &FString{Span: Span{colon, p.at}, Parts: format.flush()}
		p.next()
	}
	if !p.is('}') {
		p.fail(p.tok.Start, "expected '}' in the f-string")
	}
	if echo && f.Conversion == 0 && f.Spec == nil {
		f.Conversion = 'r'
	}
	f.End = p.at
	c.parts = append(c.flush(), f)
}

// fieldValue parses the expression of a field. Up to Python 3.11, a generator
// needs no parentheses there.
func (p *parser) fieldValue() Expr {
	start := p.tok.Start
	x := p.value()
	if !p.startsClause() {
		return x
	}
	generator := &Comprehension{Kind: Generator, Elt: x}
	p.clauses(generator)
	return finish(p, start, generator)
}

// echo adds the source of "{x=}" as text, without the comments in it.
func (p *parser) echo(c *content, source Span, comments []Span) {
	for _, comment := range comments {
		c.add(p.src[source.Start:comment.Start], Span{source.Start, comment.End})
		source.Start = comment.End
	}
	c.add(p.src[source.Start:source.End], source)
}
