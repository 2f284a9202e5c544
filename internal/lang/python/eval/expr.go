package eval

import (
	"slices"

	"github.com/dagmorph/dagmorph/internal/lang/python/syntax"
)

func (t *Thread) eval(e syntax.Expr) Value {
	t.Spend(1)
	switch e := e.(type) {
	case *syntax.Name:
		t.at(e)
		return t.current(t.load(e.ID))
	case *syntax.None, *syntax.Bool, *syntax.Int, *syntax.Float, *syntax.String:
		if v := scalarOf(e); v != nil {
			return v
		}
	case *syntax.FString:
		return t.fstring(e)
	case *syntax.List:
		return t.display(e, e.Elts, func(items []Value) Value { return t.NewList(items) })
	case *syntax.Tuple:
		t.Spend(recordSteps)
		return t.display(e, e.Elts, func(items []Value) Value { return NewTuple(items...) })
	case *syntax.Set:
		return t.attemptExpr(e, func() Value { return t.setDisplay(e) })
	case *syntax.Dict:
		return t.attemptExpr(e, func() Value { return t.dict(e) })
	case *syntax.Comprehension:
		return t.attemptExpr(e, func() Value { return t.comprehension(e) })
	case *syntax.Attribute:
		x := t.eval(e.X)
		t.at(e)
		return t.current(t.Attr(x, e.Name))
	case *syntax.Subscript:
		x, key := t.eval(e.X), t.eval(e.Index)
		t.at(e)
		return t.current(t.index(x, key))
	case *syntax.Slice:
		return slice{t.evalOrNone(e.Lower), t.evalOrNone(e.Upper), t.evalOrNone(e.Step)}
	case *syntax.Call:
		return t.current(t.callExpr(e))
	case *syntax.Unary:
		x := t.eval(e.X)
		t.at(e)
		return t.unary(e.Op, x)
	case *syntax.Binary:
		return t.binaryChain(e)
	case *syntax.BoolOp:
		return t.attemptExpr(e, func() Value { return t.boolOp(e.Op, e.Values) })
	case *syntax.Compare:
		return t.comparison(e)
	case *syntax.IfExpr:
		return t.attemptExpr(e, func() Value { return t.ifExpr(e) })
	case *syntax.Lambda:
		t.at(e)
		return t.newFunction(e, "<lambda>", e.Params)
	case *syntax.Named:
		v := t.eval(e.Value)
		t.store(e.Target.ID, v)
		return v
	case *syntax.Yield:
		return t.yield(e)
	case *syntax.Ellipsis:
	default:
		t.at(e)
		t.Unsupported("this expression")
	}
	// A literal of a type that we lack stands for itself.
	t.at(e)
	return t.Formula("(" + t.frame.module.File.Text(e) + ")")
}

func (t *Thread) evalOrNone(e syntax.Expr) Value {
	if e == nil {
		return None
	}
	return t.eval(e)
}

// evalAll evaluates expressions, and spreads those with a star.
func (t *Thread) evalAll(list []syntax.Expr) []Value {
	values := make([]Value, 0, len(list))
	for _, e := range list {
		if star, ok := e.(*syntax.Starred); ok {
			source := t.eval(star.X)
			t.at(e)
			values = append(values, t.Items(source)...)
			t.checkSize(len(values))
		} else {
			values = append(values, t.eval(e))
		}
	}
	return values
}

func isStarred(e syntax.Expr) bool {
	_, ok := e.(*syntax.Starred)
	return ok
}

func (t *Thread) display(e syntax.Expr, items []syntax.Expr, build func([]Value) Value) Value {
	if slices.ContainsFunc(items, isStarred) {
		return t.attemptExpr(e, func() Value { return build(t.evalAll(items)) })
	}
	return build(t.evalAll(items))
}

func (t *Thread) dict(e *syntax.Dict) Value {
	d := t.NewDict()
	d.entries = make([]entry, 0, len(e.Keys))
	for i, key := range e.Keys {
		if key != nil {
			k, v := t.eval(key), t.eval(e.Values[i])
			t.at(key)
			t.put(d, k, v)
			continue
		}
		source := t.eval(e.Values[i])
		t.at(e.Values[i])
		for k, v := range t.Mapping(source, "what ** unpacks").All() {
			t.put(d, k, v)
		}
	}
	return d
}

func (t *Thread) callExpr(e *syntax.Call) Value {
	call := func() Value {
		f, a := t.eval(e.Func), t.arguments(e)
		t.at(e)
		return t.Call(f, a)
	}
	// What is spread, or what a generator loops over, may be unknown.
	if slices.ContainsFunc(e.Keywords, func(k *syntax.Keyword) bool { return k.Name == "" }) ||
		slices.ContainsFunc(e.Args, func(arg syntax.Expr) bool {
			_, ok := arg.(*syntax.Comprehension)
			return ok || isStarred(arg)
		}) {
		return t.attemptExpr(e, call)
	}
	return call()
}

func (t *Thread) arguments(e *syntax.Call) Args {
	a := Args{Pos: t.evalAll(e.Args), Named: make([]Named, 0, len(e.Keywords))}
	spread := false
	for _, k := range e.Keywords {
		v := t.eval(k.Value)
		if k.Name != "" {
			a.Named = append(a.Named, Named{k.Name, v})
			continue
		}
		t.at(k)
		spread = true
		for key, value := range t.Mapping(v, "what ** unpacks").All() {
			t.Spend(1)
			name, ok := Plain(key).(Str)
			if !ok {
				t.Unsupported("a keyword that is not a string")
			}
			a.Named = append(a.Named, Named{string(name), value})
		}
	}
	if spread {
		seen := make(map[string]bool, len(a.Named))
		for _, n := range a.Named {
			if seen[n.Name] {
				t.Raise("TypeError", "got multiple values for keyword argument '%s'", n.Name)
			}
			seen[n.Name] = true
		}
	}
	return a
}

// binaryChain evaluates "a >> b >> c" without a level of recursion for each link.
func (t *Thread) binaryChain(e *syntax.Binary) Value {
	chain := []*syntax.Binary{e}
	for left, ok := e.X.(*syntax.Binary); ok; left, ok = left.X.(*syntax.Binary) {
		chain = append(chain, left)
	}
	x := t.eval(chain[len(chain)-1].X)
	for _, link := range slices.Backward(chain) {
		y := t.eval(link.Y)
		t.at(link.Y)
		x = t.binary(link.Op, x, y)
	}
	return x
}

func (t *Thread) comparison(e *syntax.Compare) Value {
	chain := func() Value {
		x := t.eval(e.X)
		for i, op := range e.Ops {
			y := t.eval(e.Rights[i])
			t.at(e)
			if result := t.compare(op, x, y); i == len(e.Ops)-1 || !t.Truth(result, "the comparison") {
				return result
			}
			x = y
		}
		return None
	}
	if len(e.Ops) > 1 {
		return t.attemptExpr(e, chain)
	}
	return chain()
}

func (t *Thread) fstring(e *syntax.FString) Value {
	parts := make([]Value, len(e.Parts))
	for i, part := range e.Parts {
		field, ok := part.(*syntax.Field)
		if !ok {
			parts[i] = t.eval(part)
			continue
		}
		v, spec := t.eval(field.X), Value(Str(""))
		if field.Spec != nil {
			spec = t.fstring(field.Spec)
		}
		t.at(field)
		parts[i] = t.formatField(v, field.Conversion, spec)
	}
	return t.concat(parts...)
}

func (t *Thread) comprehension(e *syntax.Comprehension) Value {
	const what = "the comprehension"
	source := t.eval(e.Clauses[0].Iter)
	t.at(e.Clauses[0].Iter)
	first := t.iterate(source, what)
	inner := *t.frame
	inner.scope = t.newScope(inner.scope, t.codeOf(e).prepare(e))

	var loop func(clauses []*syntax.Clause, items func(func(Value) bool), emit func() bool) bool
	loop = func(clauses []*syntax.Clause, items func(func(Value) bool), emit func() bool) bool {
		for item := range items {
			t.assign(clauses[0].Target, item)
			if slices.ContainsFunc(clauses[0].Ifs, func(cond syntax.Expr) bool { return !t.condition(cond) }) {
				continue
			}
			rest := clauses[1:]
			if len(rest) == 0 && !emit() || len(rest) > 0 && !loop(rest, t.iterate(t.eval(rest[0].Iter), what), emit) {
				return false
			}
		}
		return true
	}
	run := func(emit func() bool) {
		outer := t.frame
		t.frame = &inner
		loop(e.Clauses, first, emit)
		t.frame = outer
	}

	if e.Kind == syntax.Generator {
		t.Spend(objectSteps) // it keeps its frame
		return t.newIterator(func(yield func(Value) bool) { run(func() bool { return yield(t.eval(e.Elt)) }) }).over(source)
	}
	t.afford(source)
	if e.Kind == syntax.ListComp {
		list := t.NewList(nil)
		run(func() bool {
			list.Items = append(list.Items, t.eval(e.Elt))
			t.checkSize(len(list.Items))
			return true
		})
		return list
	}
	d := t.NewDict()
	d.IsSet = e.Kind == syntax.SetComp
	run(func() bool {
		if d.IsSet {
			t.put(d, t.eval(e.Elt), None)
		} else {
			t.put(d, t.eval(e.Key), t.eval(e.Elt))
		}
		return true
	})
	return d
}
