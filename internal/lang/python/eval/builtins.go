package eval

import (
	"cmp"
	"math"
	"math/bits"
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/internal/lang/python/repr"
	"github.com/dagmorph/dagmorph/internal/lang/python/syntax"
)

// builtinFunc returns one of Python's builtin functions, or nil. Each may stop
// at whatever it does not understand: the call is then left for later.
func builtinFunc(name string) function {
	switch name {
	case "print":
		return func(*Thread, Args) Value { return None }
	case "len":
		return func(t *Thread, a Args) Value { return Int(t.length(t.only(a))) }
	case "str":
		return func(t *Thread, a Args) Value { return t.Str(cmp.Or(t.Unpack(a, 0, "object")[0], Value(Str("")))) }
	case "repr":
		return func(t *Thread, a Args) Value { return t.Repr(t.only(a)) }
	case "format":
		return func(t *Thread, a Args) Value {
			if args := t.Unpack(a, 1, "value", "format_spec"); args[1] != nil && args[1] != Str("") {
				if momentOf(args[0]) != nil {
					return t.call1(t.Attr(args[0], "strftime"), args[1])
				}
				return t.formatSpec(t.known(args[0]), t.String(args[1], "the format"))
			}
			return t.Str(a.Get(0, "value"))
		}
	case "bool":
		return func(t *Thread, a Args) Value { return Bool(t.Truth(cmp.Or(a.Get(0, ""), None), "the condition")) }
	case "int", "float", "abs", "round", "chr", "ord":
		return func(t *Thread, a Args) Value { return t.scalar(name, a) }
	case "divmod":
		return func(t *Thread, a Args) Value {
			args := t.Unpack(a, 2, "x", "y")
			return NewTuple(t.binary("//", args[0], args[1]), t.binary("%", args[0], args[1]))
		}
	case "list":
		return func(t *Thread, a Args) Value { return t.NewList(t.optionalItems(a)) }
	case "tuple":
		return func(t *Thread, a Args) Value { return NewTuple(t.optionalItems(a)...) }
	case "set":
		return func(t *Thread, a Args) Value { return t.newSet(slices.Values(t.optionalItems(a))) }
	case "frozenset":
		return func(t *Thread, a Args) Value {
			set := t.newSet(slices.Values(t.optionalItems(a)))
			set.kind = name
			return set
		}
	case "dict":
		return newDict
	case "dict.fromkeys":
		return func(t *Thread, a Args) Value {
			args, d := t.Unpack(a, 1, "iterable", "value"), t.NewDict()
			for _, key := range t.Items(args[0]) {
				t.put(d, key, cmp.Or(args[1], None))
			}
			return d
		}
	case "range":
		return newRange
	case "sorted":
		return sorted
	case "min", "max":
		return func(t *Thread, a Args) Value { return t.extreme(a, name == "max") }
	case "sum":
		return func(t *Thread, a Args) Value {
			args := t.Unpack(a, 1, "iterable", "start")
			total := cmp.Or(args[1], Value(Int(0)))
			for item := range t.drain(unordered(args[0]), "the sum") {
				total = t.binary("+", total, item)
			}
			return total
		}
	case "any", "all":
		return func(t *Thread, a Args) Value {
			for item := range t.iterate(unordered(t.only(a)), "the condition") {
				if t.Truth(item, "the condition") == (name == "any") {
					return Bool(name == "any")
				}
			}
			return Bool(name == "all")
		}
	case "staticmethod", "classmethod", "property":
		return func(t *Thread, a Args) Value { return &descriptor{name, t.only(a)} }
	case "open":
		return open
	}
	if method, ok := strings.CutPrefix(name, "str."); ok {
		return func(t *Thread, a Args) Value {
			self := t.String(t.only(Args{Pos: a.Pos[:min(len(a.Pos), 1)]}), "the string")
			return stringMethod(Str(self), method)(t, Args{a.Pos[1:], a.Named})
		}
	}
	if f := iteratorFunc(name); f != nil {
		return f
	}
	return reflectionFunc(name)
}

func (t *Thread) optionalItems(a Args) []Value {
	if source := t.Unpack(a, 0, "iterable")[0]; source != nil {
		return t.Items(source)
	}
	return nil
}

func newDict(t *Thread, a Args) Value {
	d := t.NewDict()
	for _, source := range a.Pos {
		t.update(d, source)
	}
	for _, n := range a.Named {
		t.put(d, Str(n.Name), n.Value)
	}
	return d
}

func newRange(t *Thread, a Args) Value {
	args := t.Unpack(a, 1, "start", "stop", "step")
	s := span{0, Int(t.integer(args[0])), 1}
	if args[1] != nil {
		s.start, s.stop = s.stop, Int(t.integer(args[1]))
	}
	if args[2] != nil {
		s.step = Int(t.integer(args[2]))
	}
	if s.step == 0 {
		t.Raise("ValueError", "range() arg 3 must not be zero")
	}
	return s
}

// scalar carries out a builtin function of one number or string.
func (t *Thread) scalar(name string, a Args) Value {
	if len(a.Pos) == 0 && (name == "int" || name == "float") {
		a.Pos = []Value{Int(0)}
	}
	x := t.known(Plain(t.only(a)))
	n, isInt := asInt(x)
	f, isNumber := asFloat(x)
	s, isStr := x.(Str)
	switch {
	case isInt && (name == "int" || name == "round" || name == "abs" && n >= 0):
		return n
	case isInt && name == "abs":
		return t.unary("-", n)
	case isInt && name == "chr" && 0 <= n && n < 0xd800:
		return Str(rune(n))
	case isNumber && name == "float":
		return Float(f)
	case isNumber && name == "abs":
		return Float(math.Abs(f))
	case isNumber && name == "int" && math.Abs(f) < 1<<62:
		return Int(f)
	case isNumber && name == "round" && math.Abs(f) < 1<<62:
		return Int(math.RoundToEven(f))
	case isStr && name == "ord" && t.length(s) == 1:
		return Int([]rune(s)[0])
	case isStr && (name == "int" || name == "float"):
		return t.parseNumber(name, s)
	}
	t.Unsupported("%s() of this %s", name, x.Type())
	return nil
}

// keyed returns the items, each in a pair after its key.
func (t *Thread) keyed(items []Value, key Value) [][2]Value {
	pairs := make([][2]Value, len(items))
	for i, item := range items {
		pairs[i] = [2]Value{item, item}
		if key != nil && key != None {
			pairs[i][0] = t.call1(key, item)
		}
	}
	return pairs
}

func sorted(t *Thread, a Args) Value {
	args := t.Unpack(a, 1, "iterable", "key", "reverse")
	items, before := t.Items(unordered(args[0])), "<"
	if args[2] != nil && t.Truth(args[2], "the order") {
		before = ">"
	}
	t.Spend(len(items) * bits.Len(uint(len(items))))
	pairs := t.keyed(items, args[1])
	slices.SortStableFunc(pairs, func(x, y [2]Value) int {
		if before == ">" {
			x, y = y, x
		}
		if t.holds("<", x[0], y[0]) {
			return -1
		}
		return 0
	})
	for i := range items {
		items[i] = pairs[i][1]
	}
	return t.NewList(items)
}

func (t *Thread) extreme(a Args, largest bool) Value {
	items, options := a.Pos, t.Unpack(Args{Named: a.Named}, 0, "key", "default")
	if len(items) == 1 {
		items = t.Items(unordered(items[0]))
	}
	if len(items) == 0 {
		if options[1] == nil {
			t.Raise("ValueError", "the sequence is empty")
		}
		return options[1]
	}
	pairs := t.keyed(items, options[0])
	best := pairs[0]
	for _, pair := range pairs[1:] {
		if largest && t.holds("<", best[0], pair[0]) || !largest && t.holds("<", pair[0], best[0]) {
			best = pair
		}
	}
	return best[1]
}

// identifier returns name, which becomes part of a Formula.
func (t *Thread) identifier(name string) string {
	if !syntax.IsIdentifier(name) {
		t.Unsupported("an attribute named %s", repr.String(name))
	}
	return name
}

// reflectionFunc returns a builtin function that looks into objects, or nil.
func reflectionFunc(name string) function {
	switch name {
	case "isinstance":
		return func(t *Thread, a Args) Value {
			args := t.Unpack(a, 2, "object", "class")
			return Bool(t.isInstance(args[0], args[1]))
		}
	case "type":
		return func(t *Thread, a Args) Value {
			v := t.only(a)
			if class := classOf(v); class != nil {
				return class
			}
			if isFrozen(v) {
				return t.builtin("frozenset")
			}
			if d, ok := v.(*Dict); ok && d.kind != "" {
				return t.Symbol("collections", d.kind)
			}
			if !syntax.IsBuiltin(v.Type()) {
				t.known(v)
				t.Unsupported("the type of a %s", v.Type())
			}
			return t.builtin(v.Type())
		}
	case "callable":
		return func(t *Thread, a Args) Value {
			switch v := t.known(t.only(a)); v.(type) {
			case *Function, *Builtin, *Method, *Partial, *Class, Callable:
				return Bool(true)
			default:
				return Bool(t.special(v, "__call__") != nil)
			}
		}
	case "getattr", "hasattr":
		return func(t *Thread, a Args) Value {
			args := t.Unpack(a, 2, "object", "name", "default")
			attribute := t.identifier(t.String(args[1], "the attribute"))
			if name == "getattr" && args[2] == nil {
				return t.Attr(args[0], attribute)
			}
			v := t.probeAttr(t.known(args[0]), attribute)
			if _, guarded := Native(args[0]).(Guarded); v == nil && guarded || isString(args[0]) {
				t.Unsupported("asking %s for the attribute %s", Describe(args[0]), attribute)
			}
			if name == "hasattr" {
				t.requireBound(v, attribute)
				return Bool(v != nil)
			}
			return cmp.Or(v, args[2])
		}
	case "setattr":
		return func(t *Thread, a Args) Value {
			args := t.Unpack(a, 3, "object", "name", "value")
			t.assignAttr(args[0], t.String(args[1], "the attribute"), args[2])
			return None
		}
	case "globals":
		return func(t *Thread, _ Args) Value { return &namespace{t.frame.module.scope} }
	case "locals", "vars":
		return func(t *Thread, a Args) Value {
			if len(a.Pos) > 0 {
				return t.Attr(a.Pos[0], "__dict__")
			}
			if t.frame.function != nil {
				return (&namespace{t.frame.scope}).dict(t)
			}
			return &namespace{t.frame.scope}
		}
	case "super":
		return func(t *Thread, a Args) Value {
			if f := t.frame.function; len(a.Pos) == 0 && f != nil && f.Owner != nil && len(f.Params) > 0 {
				a.Pos = []Value{f.Owner, t.load(f.Params[0].Name)}
			}
			args := t.Unpack(a, 2, "type", "object")
			_, ofClass := args[1].(*Class)
			class, ok := args[0].(*Class)
			if !ok || !ofClass && classOf(args[1]) == nil {
				t.Unsupported("this use of super()")
			}
			return proxy{class, args[1]}
		}
	case "hash":
		return func(t *Thread, a Args) Value {
			t.hash(t.only(a))
			return t.Defer(t.builtin(name), a, true)
		}
	case "exec", "eval", "__import__":
		return func(t *Thread, a Args) Value {
			if module, _ := a.Get(0, "name").(Str); name == "__import__" && len(a.Pos)+len(a.Named) == 1 && IsStandard(string(module)) {
				top, _, _ := strings.Cut(string(module), ".")
				return t.importModule(top)
			}
			t.Act()
			t.Unsupported("%s()", name)
			return nil
		}
	}
	return nil
}
