package shell

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/model"
	"github.com/dagmorph/dagmorph/internal/lang/python/syntax"
)

// Restore undoes [Replace] on a value that has been written to a file and read again.
// Where one new string starts another, the longer must come later. A block of Jinja stays as it is.
func Restore(v dag.Value, oldNew ...string) dag.Value {
	newOld := slices.Clone(oldNew)
	slices.Reverse(newOld)
	known := strings.NewReplacer(newOld...)
	return mapParts(v, func(part dag.Value) dag.Value {
		if text, isKnown := part.(dag.String); isKnown {
			return dag.String(known.Replace(string(text)))
		}
		for pair := range slices.Chunk(newOld, 2) {
			part = withoutReplace(part, pair[1], pair[0])
		}
		return part
	})
}

// Unquoted returns a word that a shell has read without what [Quote] did to its unknown parts.
func Unquoted(word dag.Value) dag.Value {
	return mapParts(word, func(part dag.Value) dag.Value { return withoutReplace(part, "'", `'"'"'`) })
}

// WithoutFilter returns v with a Jinja filter taken off each part that ends in it.
func WithoutFilter(v dag.Value, name string) dag.Value {
	return mapParts(v, func(part dag.Value) dag.Value {
		e, _ := part.(dag.Expr)
		if e.Lang != model.Jinja {
			return part
		}
		rest, isFiltered := strings.CutSuffix(strings.TrimRight(e.Text[len(e.Text)-1], " "), " | "+name)
		if !isFiltered {
			return part
		}
		return operand(e, rest)
	})
}

func mapParts(v dag.Value, f func(dag.Value) dag.Value) dag.Value {
	parts := slices.Clone(Parts(v))
	for i, part := range parts {
		parts[i] = f(part)
	}
	return dag.Join(parts...)
}

var lastReplace = regexp.MustCompile(`(?s)^(.*) \| replace(\(.*\))\s*$`)

// withoutReplace returns the operand of a part that replaces one string with another, and
// any other part as it is.
func withoutReplace(part dag.Value, from, to string) dag.Value {
	e, _ := part.(dag.Expr)
	switch e.Lang {
	case model.Python:
		isCall := len(e.Holes) == 3 && strings.Join(e.Text, "$") == "$.replace($, $)"
		if !isCall || !dag.Equal(dag.List(e.Holes[1:]), dag.List{dag.String(from), dag.String(to)}) {
			break
		}
		if call, _ := e.Holes[0].(dag.Call); call.Func.String() == "str" && len(call.Args) == 1 {
			return call.Args[0]
		}
		return e.Holes[0]
	case model.Jinja:
		if match := lastReplace.FindStringSubmatch(e.Text[len(e.Text)-1]); match != nil && spellsPair(match[2], from, to) {
			return operand(e, match[1])
		}
	}
	return part
}

// spellsPair reports whether code is a tuple of the two strings, which Jinja spells as Python does.
func spellsPair(code string, want ...string) bool {
	expr, _, _ := syntax.ParseExpr(context.Background(), code, syntax.Limits{})
	pair, _ := expr.(*syntax.Tuple)
	return pair != nil && slices.EqualFunc(pair.Elts, want, func(item syntax.Expr, text string) bool {
		literal, _ := item.(*syntax.String)
		return literal != nil && literal.Value == text
	})
}

// operand returns Jinja code whose last piece is cut down to rest, without the parentheses
// that kept it apart from its filter.
func operand(e dag.Expr, rest string) dag.Value {
	last := len(e.Text) - 1
	e.Text = slices.Clone(e.Text)
	e.Text[last] = rest
	e.Text[0] = strings.TrimLeft(e.Text[0], " ")
	if isEnclosed(strings.Join(e.Text, "x")) {
		e.Text[0] = strings.TrimPrefix(e.Text[0], "(")
		e.Text[last] = strings.TrimSuffix(e.Text[last], ")")
	}
	if len(e.Holes) == 1 && strings.Join(e.Text, "") == "" {
		if ref, isRef := e.Holes[0].(dag.Ref); isRef {
			return ref
		}
	}
	return e
}

// isEnclosed reports whether the parenthesis that opens code is the one that ends it.
func isEnclosed(code string) bool {
	depth := 0
	for i, c := range code {
		switch c {
		case '(':
			depth++
		case ')':
			depth--
		}
		if depth == 0 {
			return i > 0 && i == len(code)-1
		}
	}
	return false
}
