package writer

import (
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/lang/python/syntax"
)

// python writes a Python expression with its holes filled.
func (w *writer) python(e dag.Expr, at place) *code {
	var items []*code
	for i, hole := range e.Holes {
		item := w.value(hole, at)
		if !standsAlone(e.Text[i], e.Text[i+1], hole) {
			item = operand(item)
		}
		items = append(items, atom(e.Text[i]), item)
	}
	c := sequence(append(items, atom(e.Text[len(e.Holes)]))...)
	if first := firstOfList(e.Text); first >= 0 {
		c = sequence(append(slices.Clip(items[:2*first]), listOf(e.Text[first:], items[2*first:]))...)
	}
	c.loose = isLoose(e.Text)
	if c.loose && slices.ContainsFunc(e.Text, func(piece string) bool { return strings.Contains(piece, "\n") }) {
		return operand(c)
	}
	return c
}

// standsAlone reports whether a hole between two pieces of code needs no parentheses.
func standsAlone(before, after string, hole dag.Value) bool {
	if n, ok := hole.(dag.Int); ok && n >= 0 {
		return !strings.HasPrefix(after, ".")
	}
	before = strings.TrimRight(before, " ")
	after = strings.TrimLeft(after, " ")
	return before != "" && after != "" && strings.IndexByte("([{,", before[len(before)-1]) >= 0 && strings.IndexByte(")]},", after[0]) >= 0
}

// firstOfList returns the first hole of the list that ends an expression, such
// as the arguments of "$.f($, k=$)" or the items of "{$: $}". It returns -1 if
// there is none, or if more than commas and keywords stand between its holes.
func firstOfList(pieces []string) int {
	last := len(pieces) - 1
	closer := slices.Index([]string{")", "]", "}"}, pieces[last])
	for i := last - 1; closer >= 0 && i >= 0; i-- {
		lead := strings.TrimSuffix(pieces[i], keywordAtEnd(pieces[i]))
		// Quotes or a comment could hide the bracket, and a comma would make a tuple of "($)".
		single := i == last-1 && lead == pieces[i]
		if strings.HasSuffix(lead, "([{"[closer:closer+1]) && !single && !strings.ContainsAny(strings.Join(pieces, ""), `"'#`) {
			return i
		}
		if lead != ", " && (lead != ": " || closer != 2) {
			break
		}
	}
	return -1
}

// keywordAtEnd returns the "name=" that ends a piece of code, or "".
func keywordAtEnd(piece string) string {
	keyword := piece[strings.LastIndexAny(piece, "( ")+1:]
	if name, ok := strings.CutSuffix(keyword, "="); ok && syntax.IsIdentifier(name) {
		return keyword
	}
	return ""
}

// listOf makes brackets of the pieces that firstOfList found. items holds each
// piece but the last, and after it its hole.
func listOf(pieces []string, items []*code) *code {
	var list []*code
	for i, piece := range pieces[:len(pieces)-1] {
		if hole := items[2*i+1]; piece == ": " {
			list[len(list)-1] = sequence(list[len(list)-1], atom(piece), hole)
		} else {
			list = append(list, sequence(atom(keywordAtEnd(piece)), hole))
		}
	}
	return brackets(strings.TrimSuffix(pieces[0], keywordAtEnd(pieces[0])), list, pieces[len(pieces)-1])
}
