package templating

import (
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
)

// A source is Jinja text in which one letter stands in for each hole, so that
// it can be scanned as a single string.
type source struct {
	text    string
	offsets []int // where each hole stands, ascending
	holes   []dag.Value
}

const standIn = "_"

// sourceOfParts joins text and symbolic parts.
func sourceOfParts(parts []dag.Value) source {
	if len(parts) == 1 {
		if known, ok := parts[0].(dag.String); ok {
			return source{text: string(known)}
		}
	}
	var (
		s    source
		text strings.Builder
	)
	for _, part := range parts {
		if known, ok := part.(dag.String); ok {
			text.WriteString(string(known))
			continue
		}
		s.offsets = append(s.offsets, text.Len())
		s.holes = append(s.holes, part)
		text.WriteString(standIn)
	}
	s.text = text.String()
	return s
}

func sourceOfExpr(e dag.Expr) source {
	if len(e.Text) == 1 && len(e.Holes) == 0 {
		return source{text: e.Text[0]}
	}
	s := source{text: strings.Join(e.Text, standIn), offsets: make([]int, 0, len(e.Holes)), holes: e.Holes}
	offset := -len(standIn)
	for _, text := range e.Text[:len(e.Holes)] {
		offset += len(standIn) + len(text)
		s.offsets = append(s.offsets, offset)
	}
	return s
}

// A span is a range of a source's text.
type span struct{ start, end int }

// holesIn returns the range of the holes that stand within a span.
func (s *source) holesIn(within span) (first, end int) {
	first, _ = slices.BinarySearch(s.offsets, within.start)
	end, _ = slices.BinarySearch(s.offsets, within.end)
	return first, end
}

func (s *source) hasHole(within span) bool {
	if len(s.holes) == 0 {
		return false
	}
	first, end := s.holesIn(within)
	return first < end
}

// each passes a span's text and holes, in order, to two functions.
func (s *source) each(within span, text func(string), hole func(dag.Value)) {
	first, end := s.holesIn(within)
	for i := first; i < end; i++ {
		text(s.text[within.start:s.offsets[i]])
		hole(s.holes[i])
		within.start = s.offsets[i] + len(standIn)
	}
	text(s.text[within.start:within.end])
}

// An exprBuilder assembles a dag.Expr.
type exprBuilder struct {
	expr    dag.Expr
	pending strings.Builder
}

func (b *exprBuilder) text(s string) { b.pending.WriteString(s) }

func (b *exprBuilder) hole(v dag.Value) {
	b.expr.Text = append(b.expr.Text, b.pending.String())
	b.expr.Holes = append(b.expr.Holes, v)
	b.pending.Reset()
}

func (b *exprBuilder) build(lang string) dag.Expr {
	return dag.Expr{Lang: lang, Text: append(b.expr.Text, b.pending.String()), Holes: b.expr.Holes}
}
