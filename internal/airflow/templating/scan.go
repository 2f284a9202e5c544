package templating

import (
	"fmt"
	"strings"

	"github.com/dagmorph/dagmorph/internal/lang/jinja/lexer"
	"github.com/dagmorph/dagmorph/internal/lang/python/str"
)

// A piece is a run of text or one tag, with its delimiters.
type piece struct {
	kind pieceKind
	span
	code   span    // from the first token of an output or a statement to its last
	tokens []token // of that code, if it may change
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

// Room for so many is on the stack, and serves most templates.
const fewPieces, fewTokens = 8, 16

// keyword returns the word that opens a statement.
func (p piece) keyword() string {
	if p.kind != statement || len(p.tokens) == 0 {
		return ""
	}
	return p.tokens[0].text
}

// scan cuts a template into pieces, as Jinja's lexer does, and appends them. A tag
// keeps its tokens if it [mayChange].
func (s *source) scan(pieces []piece) ([]piece, error) {
	room := make([]token, 0, fewTokens)
	l := lexer.Template(s.text)
	for {
		t := l.Next()
		p := piece{span: span{t.Start, t.End}, trimsBefore: t.TrimsBefore, trimsAfter: t.TrimsAfter}
		switch t.Kind {
		case lexer.End:
			return pieces, nil
		case lexer.UnclosedComment:
			return nil, s.errorAt(t.Start, "opens a comment that has no end")
		case lexer.UnclosedRaw:
			return nil, s.errorAt(t.Start, "has no {% endraw %}")
		case lexer.Comment:
			p.kind = comment
		case lexer.RawMark:
			p.kind = rawMark
		case lexer.Output:
			p.kind = output
		case lexer.Statement:
			p.kind = statement
		}
		if p.kind == output || p.kind == statement {
			again := l
			if err := s.skimTag(&l, &p, room); err != nil {
				return nil, err
			}
			if mayChange(p.kind, s.text[p.code.start:p.code.end]) {
				tokens, _, _ := s.tokenize(&again, room, false)
				p.tokens = append(make([]token, 0, len(tokens)), tokens...)
			}
		}
		pieces = append(pieces, p)
	}
}

// skimTag reads the rest of a tag that is open, and checks it.
func (s *source) skimTag(l *lexer.Lexer, tag *piece, room []token) error {
	_, last, problem := s.tokenize(l, room, true)
	padded := strings.TrimLeftFunc(s.text[tag.end:last.Start], str.IsSpace)
	code := strings.TrimRightFunc(padded, str.IsSpace)
	switch {
	case problem != "":
		return s.errorAt(tag.start, problem)
	case last.Kind == lexer.End && tag.kind == output:
		return s.errorAt(tag.start, "has no closing }}")
	case last.Kind == lexer.End:
		return s.errorAt(tag.start, "has no closing %}")
	case code == "":
		return s.errorAt(tag.start, "is empty")
	}
	tag.code.start = last.Start - len(padded)
	tag.code.end = tag.code.start + len(code)
	tag.end, tag.trimsAfter = last.End, last.TrimsAfter
	return nil
}

func (s *source) errorAt(start int, problem string) error {
	return fmt.Errorf("the Jinja tag that starts %.40q %s", s.text[start:], problem)
}
