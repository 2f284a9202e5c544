package jinja

import (
	"fmt"
	"strings"
	"unicode"
)

// A piece is a run of text or one tag, with its delimiters.
type piece struct {
	kind pieceKind
	span
	code   span    // from the first token of an output or a statement to its last
	tokens []token // of that code, if they were wanted
	// A "-" at the tag's start or end removes the white space on that side.
	trimsBefore, trimsAfter bool
}

type pieceKind uint8

const (
	data      pieceKind = iota
	output              // {{ }}
	statement           // {% %}
	comment             // {# #}
	rawMark             // {% raw %} or {% endraw %}
)

// keyword returns the word that opens a statement.
func (p piece) keyword() string {
	if p.kind != statement || len(p.tokens) == 0 {
		return ""
	}
	return p.tokens[0].text
}

// scan cuts a template into pieces, as Jinja's lexer does. A tag keeps its tokens
// if wanted says so.
func (s source) scan(wanted func(tag pieceKind, code string) bool) ([]piece, error) {
	pieces := make([]piece, 0, 1+2*min(strings.Count(s.text, "{{"), 64))
	buffer := make([]token, 0, 48) // on the stack, for most tags
	addData := func(start, end int) {
		if start < end {
			pieces = append(pieces, piece{kind: data, span: span{start, end}})
		}
	}
	for at := 0; at < len(s.text); {
		start := at + tagStart(s.text[at:])
		addData(at, start)
		if start == len(s.text) {
			break
		}
		tag, tokens, err := s.scanTag(buffer, start)
		if err != nil {
			return nil, err
		}
		if len(tokens) > 0 && wanted(tag.kind, s.text[tag.code.start:tag.code.end]) {
			tag.tokens = append(make([]token, 0, len(tokens)), tokens...)
		}
		pieces, at = append(pieces, tag), tag.end
		if tag.kind == rawMark {
			end, ok := s.endOfRaw(at)
			if !ok {
				return nil, s.errorAt(start, "has no {% endraw %}")
			}
			addData(at, end.start)
			pieces, at = append(pieces, end), end.end
		}
	}
	return pieces, nil
}

// tagStart returns where the first tag opens, or len(text).
func tagStart(text string) int {
	for at := 0; ; at++ {
		i := strings.IndexByte(text[at:], '{')
		if at += i; i < 0 || at+1 == len(text) {
			return len(text)
		}
		if next := text[at+1]; next == '{' || next == '%' || next == '#' {
			return at
		}
	}
}

// scanTag reads the tag at start, and its tokens into the room of buffer.
func (s source) scanTag(buffer []token, start int) (piece, []token, error) {
	if mark, ok := s.scanMark(start, "raw"); ok {
		return mark, nil, nil
	}
	tag, at := s.openTag(start)
	if s.text[start+1] == '#' {
		body, _, closed := strings.Cut(s.text[at:], "#}")
		if !closed {
			return tag, nil, s.errorAt(start, "opens a comment that has no end")
		}
		tag.kind, tag.end, tag.trimsAfter = comment, at+len(body)+len("#}"), strings.HasSuffix(body, "-")
		return tag, nil, nil
	}
	closer := "%}"
	tag.kind = statement
	if s.text[start+1] == '{' {
		tag.kind, closer = output, "}}"
	}
	tokens, at, problem := s.tokenize(buffer, at, closer)
	switch {
	case problem != "":
		return tag, nil, s.errorAt(start, problem)
	case at == len(s.text):
		return tag, nil, s.errorAt(start, "has no closing "+closer)
	case len(tokens) == 0:
		return tag, nil, s.errorAt(start, "is empty")
	}
	tag.code = span{tokens[0].start, tokens[len(tokens)-1].end}
	tag.end, tag.trimsAfter = at+closerLength(s.text[at:], closer), s.text[at] == '-'
	return tag, tokens, nil
}

// openTag reads an opening delimiter, and returns the offset after it.
func (s source) openTag(start int) (piece, int) {
	at := start + len("{{")
	tag := piece{span: span{start: start}, trimsBefore: strings.HasPrefix(s.text[at:], "-")}
	if tag.trimsBefore || strings.HasPrefix(s.text[at:], "+") {
		at++
	}
	return tag, at
}

// closerLength returns the length of the closing delimiter that text starts
// with, sign included, or 0.
func closerLength(text, closer string) int {
	if strings.HasPrefix(text, closer) {
		return len(closer)
	}
	if text != "" && (text[0] == '-' || text[0] == '+' && closer == "%}") && strings.HasPrefix(text[1:], closer) {
		return 1 + len(closer)
	}
	return 0
}

// scanMark reads {% word %} at start.
func (s source) scanMark(start int, word string) (piece, bool) {
	mark, at := s.openTag(start)
	rest, named := strings.CutPrefix(strings.TrimLeftFunc(s.text[at:], isSpace), word)
	if s.text[start+1] != '%' || !named {
		return mark, false
	}
	rest = strings.TrimLeftFunc(rest, isSpace)
	length := closerLength(rest, "%}")
	mark.kind, mark.end, mark.trimsAfter = rawMark, len(s.text)-len(rest)+length, strings.HasPrefix(rest, "-")
	return mark, length > 0 && (word != "raw" || rest[0] != '+')
}

func (s source) endOfRaw(at int) (piece, bool) {
	for ; ; at++ {
		i := strings.Index(s.text[at:], "{%")
		if i < 0 {
			return piece{}, false
		}
		at += i
		if mark, ok := s.scanMark(at, "endraw"); ok {
			return mark, true
		}
	}
}

// isSpace is Python's str.isspace.
func isSpace(r rune) bool { return unicode.IsSpace(r) || '\x1c' <= r && r <= '\x1f' }

func (s source) errorAt(start int, problem string) error {
	return fmt.Errorf("the Jinja tag that starts %.40q %s", s.text[start:], problem)
}
