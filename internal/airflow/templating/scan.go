package templating

import (
	"fmt"

	"github.com/dagmorph/dagmorph/internal/lang/jinja/lexer"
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

// Most templates have no more pieces than this, and most tags no more tokens.
const fewPieces, fewTokens = 8, 48

// keyword returns the word that opens a statement.
func (p piece) keyword() string {
	if p.kind != statement || len(p.tokens) == 0 {
		return ""
	}
	return p.tokens[0].text
}

// scan cuts a template into pieces, as Jinja's lexer does, and appends them. A tag
// keeps its tokens if wanted says so.
func (s *source) scan(pieces []piece, wanted func(tag pieceKind, code string) bool) ([]piece, error) {
	buffer := make([]token, 0, fewTokens)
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
			tokens, err := s.scanTag(&l, &p, buffer)
			if err != nil {
				return nil, err
			}
			if wanted(p.kind, s.text[p.code.start:p.code.end]) {
				p.tokens = copyOf(tokens)
			}
		}
		pieces = append(pieces, p)
	}
}

// scanTag reads the rest of a tag that is open, and its tokens into a buffer.
func (s *source) scanTag(l *lexer.Lexer, tag *piece, buffer []token) ([]token, error) {
	tokens, last, problem := s.tokenize(l, buffer)
	switch {
	case problem != "":
		return nil, s.errorAt(tag.start, problem)
	case last.Kind == lexer.End && tag.kind == output:
		return nil, s.errorAt(tag.start, "has no closing }}")
	case last.Kind == lexer.End:
		return nil, s.errorAt(tag.start, "has no closing %}")
	case len(tokens) == 0:
		return nil, s.errorAt(tag.start, "is empty")
	}
	tag.code = span{tokens[0].start, tokens[len(tokens)-1].end}
	tag.end, tag.trimsAfter = last.End, last.TrimsAfter
	return tokens, nil
}

func (s *source) errorAt(start int, problem string) error {
	return fmt.Errorf("the Jinja tag that starts %.40q %s", s.text[start:], problem)
}
