package eval

import (
	"cmp"
	"slices"
	"strings"
)

// operatorName returns the stem of an operator's special methods.
func operatorName(op string) string {
	operators := []string{"+", "-", "*", "/", "//", "%", "**", "<<", ">>", "&", "|", "^", "@", "<", "<=", ">", ">="}
	names := []string{"add", "sub", "mul", "truediv", "floordiv", "mod", "pow", "lshift", "rshift", "and", "or", "xor", "matmul", "lt", "le", "gt", "ge"}
	return names[slices.Index(operators, op)]
}

// known returns v, and stops if it is not known.
func (t *Thread) known(v Value) Value {
	v = Current(v)
	if !IsKnown(v) {
		t.Undecided(v, "the value")
	}
	return v
}

// decidable reports whether the truth of v is known.
func decidable(v Value) bool {
	switch v := v.(type) {
	case *Unknown:
		return v.present
	case *Text:
		return slices.ContainsFunc(v.Parts, IsKnown)
	}
	return true
}

// Truth returns bool(v), on which what depends.
func (t *Thread) Truth(v Value, what string) bool {
	if !decidable(v) {
		t.Undecided(v, what)
	}
	switch v := Plain(v).(type) {
	case NoneType:
		return false
	case Bool:
		return bool(v)
	case Int:
		return v != 0
	case Float:
		return v != 0
	case Str:
		return v != ""
	case *List, *Tuple, *Dict, span:
		return t.length(v) > 0
	case *Instance:
		if method := cmp.Or(t.special(v, "__bool__"), t.special(v, "__len__")); method != nil {
			return t.Truth(t.Call(method, Args{}), what)
		}
	}
	return true
}

func (t *Thread) unary(op string, x Value) Value {
	if op == "not" && decidable(x) {
		return Bool(!t.Truth(x, "the condition"))
	}
	n, isInt := asInt(x)
	f, isFloat := x.(Float)
	switch {
	case op == "not":
		return t.Formula("not $", x)
	case isInt && op == "~":
		return ^n
	case isInt:
		return t.binary(op, Int(0), n)
	case isFloat && op == "-":
		return -f
	case isFloat && op == "+":
		return f
	}
	return t.Formula(op+"$", x)
}

func asInt(v Value) (Int, bool) {
	switch v := Plain(v).(type) {
	case Int:
		return v, true
	case Bool:
		if v {
			return 1, true
		}
		return 0, true
	}
	return 0, false
}

func asFloat(v Value) (float64, bool) {
	if n, ok := asInt(v); ok {
		return float64(n), true
	}
	f, ok := v.(Float)
	return float64(f), ok
}

func isString(v Value) bool { return v.Type() == "str" }

func (t *Thread) binary(op string, x, y Value) Value {
	operand := Current(y) // "%" shows a member of an enum, and not its value
	x = Plain(Current(x))
	y = Plain(operand)
	if v := t.overloaded(op, x, y, false); v != nil {
		return v
	}
	if v := t.overloaded(op, y, x, true); v != nil {
		return v
	}
	_, xUnknown := x.(*Unknown)
	_, yUnknown := y.(*Unknown)
	switch {
	case op == "+" && (isString(x) && (isString(y) || yUnknown) || xUnknown && isString(y)):
		return t.concat(x, y)
	case op == "/" && isPathlib(x):
		return t.pathJoin(t.Formula("$ / $", x, y), x, []Value{y})
	case op == "%" && IsKnown(x) && isString(x):
		var v Value
		t.attempt(func() { v = t.percent(string(x.(Str)), operand) }, func(*Refusal) bool {
			v = t.mayBeCaught(t.Formula("$ % $", x, operand))
			return true
		})
		return v
	case !IsKnown(x) || !IsKnown(y):
		if op == ">>" || op == "<<" {
			t.Undecided(cmp.Or(unknownOrNil(x), y), "the operand of "+op)
		}
		u := calendarOp(t.Formula(binaryForm(op, x), x, y), op, x, y)
		mixesMoments := momentOf(x) != nil && momentOf(y) != nil && u.moment == nil
		if !isPresent(x) || !isPresent(y) || mixesMoments {
			t.mayBeCaught(u)
		}
		return u
	}
	if v := t.arithmetic(op, x, y); v != nil {
		return v
	}
	if v := t.collectionOp(op, x, y); v != nil {
		return v
	}
	if op == "|" && (isType(x) || isType(y)) {
		return t.Formula("$ | $", x, y)
	}
	t.Raise("TypeError", "unsupported operand types for %s: '%s' and '%s'", op, x.Type(), y.Type())
	return nil
}

// binaryForm returns the Formula of an operation whose left operand is x.
func binaryForm(op string, x Value) string {
	if base, isNumber := asFloat(x); op == "**" && isNumber && base < 0 {
		return "($) ** $"
	}
	return "$ " + op + " $"
}

// isPresent reports whether v is known, or at least to be a date, a path or the like.
func isPresent(v Value) bool {
	u, isUnknown := v.(*Unknown)
	return !isUnknown || u.present || u.moment != nil
}

func unknownOrNil(v Value) Value {
	if IsKnown(v) {
		return nil
	}
	return v
}

func isType(v Value) bool {
	switch v.(type) {
	case *Class, *Builtin:
		return true
	}
	return false
}

// overloaded lets self carry out an operation, and returns nil if it does not.
func (t *Thread) overloaded(op string, self, other Value, reflected bool) Value {
	if _, ok := self.(*Instance); ok {
		prefix := "__"
		if reflected {
			prefix = "__r"
		}
		if method := t.special(self, prefix+operatorName(op)+"__"); method != nil {
			if v := t.call1(method, other); !isNotImplemented(v) {
				return v
			}
			return nil
		}
	}
	operand, ok := Native(self).(HasBinary)
	if !ok {
		return nil
	}
	v := operand.Binary(t, op, other, reflected)
	if v == Native(self) {
		return self
	}
	return v
}

func isNotImplemented(v Value) bool {
	u, ok := v.(*Unknown)
	return ok && u.Qualified() == "NotImplemented"
}

func (t *Thread) collectionOp(op string, x, y Value) Value {
	if _, ok := asInt(x); ok && op == "*" {
		x, y = y, x
	}
	switch {
	case op == "+" || op == "*":
		x = t.asPython2List(x)
		y = t.asPython2List(y)
	case isSetLike(x) || isSetLike(y): // the other may be any iterable
		x = t.setOf(t.asSet(x))
		y = t.setOf(t.asSet(y))
	}
	items, isSequence := Sequence(x)
	isSequence = isSequence && !strings.HasPrefix(x.Type(), "dict_")
	count, repeats := asInt(y)
	repeats = repeats && op == "*"
	if repeats {
		count = min(max(count, 0), Int(t.limits.ValueSize)+1)
	}
	s, isStr := x.(Str)
	switch {
	case isStr && repeats:
		t.allocateText(len(s) * int(count))
		return Str(strings.Repeat(string(s), int(count)))
	case isSequence && repeats:
		t.allocate(len(items) * int(count))
		return t.sequenceLike(x, slices.Repeat(items, int(count)))
	case isSequence && op == "+" && x.Type() == y.Type():
		more, _ := Sequence(y)
		t.allocate(len(items) + len(more))
		return t.sequenceLike(x, slices.Concat(items, more))
	}
	a, xDict := x.(*Dict)
	b, yDict := y.(*Dict)
	if !xDict || !yDict || a.IsSet != b.IsSet {
		return nil
	}
	if op == "|" {
		union := t.CopyDict(a)
		t.update(union, b)
		return union
	}
	if !a.IsSet || !strings.Contains("&-^", op) {
		return nil
	}
	keys := slices.DeleteFunc(a.Keys(), func(key Value) bool { return (t.get(b, key) != nil) != (op == "&") })
	if op == "^" {
		keys = append(keys, slices.DeleteFunc(b.Keys(), func(key Value) bool { return t.get(a, key) != nil })...)
	}
	t.Spend(a.Len() + b.Len())
	set := t.newSet(slices.Values(keys))
	set.kind = a.kind
	return set
}

// allocate charges for a sequence of n items before it is made.
func (t *Thread) allocate(n int) {
	t.checkSize(n)
	t.Spend(n)
}

func (t *Thread) allocateText(n int) {
	t.checkSize(n)
	t.Spend(n / bytesPerStep)
}

func (t *Thread) sequenceLike(model Value, items []Value) Value {
	if _, ok := model.(*Tuple); ok {
		return NewTuple(items...)
	}
	return t.NewList(items)
}
