package eval

import (
	"strings"

	"github.com/dagmorph/dagmorph/internal/lang/python/syntax"
)

// parseLiteral is ast.literal_eval.
func (t *Thread) parseLiteral(text string) Value {
	t.Spend(len(text))
	parsed, err := syntax.Parse(t.ctx, []byte(strings.TrimLeft(text, " \t")), syntax.Limits{Size: t.limits.FileSize, Depth: t.limits.Nesting})
	if err != nil || len(parsed.Body) != 1 {
		t.Unsupported("this literal")
	}
	s, ok := parsed.Body[0].(*syntax.ExprStmt)
	if !ok {
		t.Unsupported("this literal")
	}
	return t.literal(s.X)
}

func (t *Thread) literal(e syntax.Expr) Value {
	defer t.Descend()()
	all := func(list []syntax.Expr) []Value {
		values := make([]Value, len(list))
		for i, item := range list {
			values[i] = t.literal(item)
		}
		return values
	}
	switch e := e.(type) {
	case *syntax.List:
		return t.NewList(all(e.Elts))
	case *syntax.Tuple:
		return NewTuple(all(e.Elts)...)
	case *syntax.Dict:
		d, values := t.NewDict(), all(e.Values)
		for i, key := range all(e.Keys) {
			t.put(d, key, values[i])
		}
		return d
	case *syntax.Unary:
		if n := scalarOf(e.X); e.Op == "-" && n != nil && (n.Type() == "int" || n.Type() == "float") {
			return t.unary(e.Op, n)
		}
	}
	v := scalarOf(e)
	if v == nil {
		t.Unsupported("this literal")
	}
	return v
}

// scalarOf returns the value of a literal of one of our scalar types, or nil.
func scalarOf(e syntax.Expr) Value {
	switch e := e.(type) {
	case *syntax.None:
		return None
	case *syntax.Bool:
		return Bool(e.Value)
	case *syntax.Int:
		if e.Big == nil {
			return Int(e.Value)
		}
	case *syntax.Float:
		if !e.Imaginary {
			return Float(e.Value)
		}
	case *syntax.String:
		if !e.Bytes {
			return Str(e.Value)
		}
	}
	return nil
}
