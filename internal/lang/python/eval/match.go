package eval

import (
	"slices"

	"github.com/dagmorph/dagmorph/internal/lang/python/syntax"
)

func (t *Thread) match(s *syntax.Match) flow {
	subject := t.eval(s.Subject)
	for _, c := range s.Cases {
		if t.matches(c.Pattern, subject) && (c.Guard == nil || t.condition(c.Guard)) {
			return t.block(c.Body)
		}
	}
	return proceeds
}

// matches tests v against a pattern, and binds what the pattern captures.
func (t *Thread) matches(pattern syntax.Expr, v Value) bool {
	t.at(pattern)
	switch p := pattern.(type) {
	case *syntax.Name:
		if p.ID != "_" {
			t.store(p.ID, v)
		}
		return true
	case *syntax.Named:
		return t.matches(p.Value, v) && t.matches(p.Target, v)
	case *syntax.Binary:
		if p.Op == "|" {
			return t.matches(p.X, v) || t.matches(p.Y, v)
		}
	case *syntax.List:
		return t.matchesSequence(p.Elts, v)
	case *syntax.Tuple:
		return t.matchesSequence(p.Elts, v)
	case *syntax.Dict:
		d, ok := t.known(v).(*Dict)
		if !ok || d.IsSet {
			return false
		}
		rest := t.CopyDict(d)
		for i, key := range p.Keys {
			value := Value(rest)
			if key != nil {
				value = t.remove(rest, t.eval(key))
			}
			if value == nil || !t.matches(p.Values[i], value) {
				return false
			}
		}
		return true
	case *syntax.Call:
		if len(p.Args) > 0 {
			t.Unsupported("a class pattern with positional arguments")
		}
		return t.isInstance(v, t.eval(p.Func)) && !slices.ContainsFunc(p.Keywords, func(k *syntax.Keyword) bool {
			field := t.findAttr(v, k.Name)
			return field == nil || !t.matches(k.Value, field)
		})
	case *syntax.None, *syntax.Bool:
		return t.known(v) == t.eval(p)
	}
	return t.equal(v, t.eval(pattern))
}

func (t *Thread) matchesSequence(patterns []syntax.Expr, v Value) bool {
	items, ok := Sequence(t.known(v))
	for i, p := range patterns {
		if star, isStar := p.(*syntax.Starred); isStar && ok {
			end := len(items) - (len(patterns) - i - 1)
			return end >= i && t.matches(star.X, t.NewList(slices.Clone(items[i:end]))) &&
				t.matchesSequence(patterns[i+1:], NewTuple(items[end:]...))
		}
		if i >= len(items) || !t.matches(p, items[i]) {
			return false
		}
	}
	return ok && len(items) == len(patterns)
}
