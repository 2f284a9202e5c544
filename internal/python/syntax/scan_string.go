package syntax

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/runenames"
)

// A literal is a run of adjacent strings, decoded.
type literal struct {
	start  int
	value  Expr     // a *String or an *FString
	fields []*Field // in source order, nested ones too; the converter fills in each X
}

// A quoting is how one string is written.
type quoting struct {
	start                 int
	quote                 string
	raw, bytes, formatted bool
}

// parts collects the content of a literal, or of a field's format.
type parts struct {
	done   []Expr
	text   []byte // follows done
	fields *[]*Field
}

func (p *parts) flush(span Span) []Expr {
	if len(p.text) > 0 {
		p.done, p.text = append(p.done, &String{Span: span, Value: string(p.text)}), p.text[:0]
	}
	return p.done
}

// quoteAfterPrefix returns the offset of the opening quote if a string starts
// here, and otherwise -1.
func (s *scanner) quoteAfterPrefix() int {
	for at := s.at; at <= s.at+2; at++ {
		c := s.byteAt(at)
		if c == '"' || c == '\'' {
			switch strings.ToLower(s.src[s.at:at]) {
			case "", "r", "u", "b", "f", "rb", "br", "rf", "fr":
				return at
			}
		}
		if !isWordByte(c) {
			break
		}
	}
	return -1
}

// strings scans a run of adjacent strings.
func (s *scanner) strings() {
	var (
		span             = Span{Start: s.at}
		fields           []*Field
		content          = parts{fields: &fields}
		bytes, formatted bool
	)
	slot := len(s.literals) // taken now, since the strings within fields come later
	s.literals = append(s.literals, literal{start: s.at})
	for at := s.quoteAfterPrefix(); at >= 0; at = s.quoteAfterPrefix() {
		prefix := s.src[s.at:at]
		q := quoting{
			start:     s.at,
			quote:     s.src[at : at+1],
			raw:       strings.ContainsAny(prefix, "rR"),
			bytes:     strings.ContainsAny(prefix, "bB"),
			formatted: strings.ContainsAny(prefix, "fF"),
		}
		if s.byteAt(at+1) == s.src[at] && s.byteAt(at+2) == s.src[at] {
			q.quote = s.src[at : at+3]
		}
		if s.at > span.Start && q.bytes != bytes {
			s.fail(s.at, "bytes and text cannot be joined")
		}
		bytes, formatted = q.bytes, formatted || q.formatted
		s.skip(len(prefix) + len(q.quote))
		outer := len(s.file.multiline)
		s.content(q, &content, false)
		s.skip(len(q.quote))
		span.End = s.at
		if strings.Contains(s.src[q.start:s.at], "\n") {
			s.file.multiline = append(s.file.multiline[:outer], Span{q.start, s.at})
		}
		s.space()
	}

	s.masked[span.Start], s.masked[span.End-1] = '"', '"'
	if len(fields) > 0 {
		copy(s.masked[span.Start:], `f"`)
	}
	s.literals[slot].fields = fields
	if formatted {
		s.literals[slot].value = &FString{Span: span, Parts: content.flush(span)}
	} else {
		s.literals[slot].value = &String{Span: span, Value: string(content.text), Bytes: bytes}
	}
}

// content scans up to the closing quote or, in the format of a field, up to the
// closing brace.
func (s *scanner) content(q quoting, p *parts, inFormat bool) {
	for {
		switch c := s.peek(); {
		case c == 0 || c == '\n' && len(q.quote) == 1:
			s.fail(q.start, "the string is never closed")
		case c == q.quote[0] && strings.HasPrefix(s.src[s.at:], q.quote), c == '}' && inFormat:
			return
		case c == '\\':
			s.escape(q, p)
		case c >= utf8.RuneSelf && q.bytes:
			s.fail(s.at, "bytes can hold only ASCII characters")
		case !q.formatted || c != '{' && c != '}':
			p.text = append(p.text, c)
			s.skip(1)
		case !inFormat && s.byteAt(s.at+1) == c:
			p.text = append(p.text, c)
			s.skip(2)
		case c == '{':
			s.field(q, p)
		default:
			s.fail(s.at, "a single '}' in an f-string must be doubled")
		}
	}
}

// field scans "{x=!r:format}", and leaves "{x}" for tree-sitter.
func (s *scanner) field(q quoting, p *parts) {
	f := &Field{Span: Span{Start: s.at}}
	*p.fields = append(*p.fields, f)
	s.push()
	s.tokens(len(s.open))
	end := s.at
	echo := s.peek() == '='
	if echo {
		s.skip(1)
		s.space()
		p.text = append(p.text, s.src[f.Start+1:s.at]...)
	}
	if s.peek() == '!' {
		if f.Conversion = s.byteAt(s.at + 1); strings.IndexByte("sra", f.Conversion) < 0 {
			s.fail(s.at, "expected !s, !r or !a")
		}
		s.skip(2)
		s.space()
	}
	if s.peek() == ':' {
		start, format := s.at, parts{fields: p.fields}
		s.skip(1)
		s.content(q, &format, true)
		span := Span{start, s.at}
		f.Spec = &FString{Span: span, Parts: format.flush(span)}
	}
	if s.peek() != '}' {
		s.fail(s.at, "expected '}' in the f-string")
	}
	s.masked[s.at] = ' '
	s.masked[end] = '}'
	s.pop()
	if echo && f.Conversion == 0 && f.Spec == nil {
		f.Conversion = 'r'
	}
	f.End = s.at
	p.done = append(p.flush(Span{q.start, f.Start}), f)
}

// escape scans a backslash and what it escapes.
func (s *scanner) escape(q quoting, p *parts) {
	const letters, meanings = `\'"abfnrtv`, "\\'\"\a\b\f\n\r\t\v"
	c := s.byteAt(s.at + 1)
	code, length := rune(-1), 2
	switch simple := strings.IndexByte(letters, c); {
	case q.raw && (c == '\\' || c == '\n' || c == q.quote[0]):
		p.text = append(p.text, '\\', c)
	case q.raw:
		code, length = '\\', 1
	case c == '\n':
	case simple >= 0:
		code = rune(meanings[simple])
	case '0' <= c && c <= '7':
		for code, length = 0, 1; length < 4 && '0' <= s.byteAt(s.at+length) && s.byteAt(s.at+length) <= '7'; length++ {
			code = code*8 + rune(s.byteAt(s.at+length)-'0')
		}
	case c == 'x':
		code, length = s.hexEscape(2)
	case c == 'u' && !q.bytes:
		code, length = s.hexEscape(4)
	case c == 'U' && !q.bytes:
		code, length = s.hexEscape(8)
	case c == 'N' && !q.bytes:
		code, length = s.namedEscape()
	default:
		code, length = '\\', 1
	}
	switch {
	case code < 0:
	case q.bytes:
		p.text = append(p.text, byte(code))
	case utf8.ValidRune(code):
		p.text = utf8.AppendRune(p.text, code)
	default: // a surrogate
		p.text = append(p.text, 0xE0|byte(code>>12), 0x80|byte(code>>6)&0x3F, 0x80|byte(code)&0x3F)
	}
	s.skip(length)
}

func (s *scanner) hexEscape(digits int) (code rune, length int) {
	length = 2 + digits
	n, err := strconv.ParseUint(s.src[s.at+2:min(s.at+length, len(s.src))], 16, 32)
	if err != nil || s.at+length > len(s.src) || n > unicode.MaxRune {
		s.fail(s.at, `%s needs %d hexadecimal digits that give a character; for a backslash write \\`, s.src[s.at:s.at+2], digits)
	}
	return rune(n), length
}

func (s *scanner) namedEscape() (code rune, length int) {
	if s.runes == nil {
		s.runes = make(map[string]rune)
		for r := range rune(0x20000) {
			if name := runenames.Name(r); name != "" && name[0] != '<' {
				s.runes[name] = r
			}
		}
	}
	rest, braced := strings.CutPrefix(s.src[s.at+2:], "{")
	name, _, closed := strings.Cut(rest, "}")
	code, known := s.runes[strings.ToUpper(name)]
	if !braced || !closed || !known {
		s.fail(s.at, `\N needs the name of a character in braces; write its number with \u, or \\ for a backslash`)
	}
	return code, len(`\N{}`) + len(name)
}
