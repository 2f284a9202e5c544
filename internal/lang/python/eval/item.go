package eval

import (
	"iter"
	"slices"
	"strings"
	"unicode/utf8"
)

// String returns v, which must be a known string. What names its purpose.
func (t *Thread) String(v Value, what string) string {
	s, ok := Plain(v).(Str)
	if !ok {
		t.mismatch(v, what, "a string")
	}
	return string(s)
}

// Mapping returns v, which must be a known dict. What names its purpose.
func (t *Thread) Mapping(v Value, what string) *Dict {
	if names, ok := v.(*namespace); ok {
		return names.dict(t)
	}
	v = Current(v)
	d, ok := v.(*Dict)
	if !ok || d.IsSet {
		t.mismatch(v, what, "a dict")
	}
	return d
}

func (t *Thread) integer(v Value) int {
	n, ok := asInt(v)
	if !ok {
		t.mismatch(v, "the number", "an integer")
	}
	return int(n)
}

func (t *Thread) mismatch(v Value, what, want string) {
	if !IsKnown(v) {
		t.Undecided(v, what)
	}
	t.Raise("TypeError", "%s must be %s, not %s", what, want, v.Type())
}

func (s span) len() int {
	distance, step := uint64(s.stop-s.start), uint64(s.step)
	if s.step < 0 {
		distance, step = -distance, -step
	}
	if s.step > 0 && s.start >= s.stop || s.step < 0 && s.start <= s.stop {
		return 0
	}
	return int(min((distance-1)/step+1, 1<<62))
}

func (t *Thread) length(v Value) int {
	switch v := t.known(Plain(v)).(type) {
	case Str:
		t.Spend(len(v) / bytesPerStep)
		return utf8.RuneCountInString(string(v))
	case *List:
		return len(v.Items)
	case *Tuple:
		return len(v.Items)
	case *Dict:
		return v.Len()
	case span:
		return v.len()
	case *Class:
		return len(t.Items(v))
	}
	if method := t.special(v, "__len__"); method != nil {
		return t.integer(t.Call(method, Args{}))
	}
	t.Raise("TypeError", "object of type '%s' has no len()", v.Type())
	return 0
}

// Items returns, in a new slice, what looping over v gives.
func (t *Thread) Items(v Value) []Value {
	var items []Value
	for item := range t.drain(v, "the number of items") {
		items = append(items, item)
		t.checkSize(len(items))
	}
	return items
}

// drain is iterate for a caller that takes every item. It refuses at once what
// is sure to outlast the budget.
func (t *Thread) drain(v Value, what string) iter.Seq[Value] {
	t.afford(v)
	return t.iterate(v, what)
}

func (t *Thread) afford(items Value) {
	if steps := leastSteps(items); steps > t.limits.Steps {
		t.Spend(steps)
	}
}

// leastSteps returns a lower bound on the cost of taking every item of v.
func leastSteps(v Value) int {
	switch v := v.(type) {
	case span:
		return v.len()
	case *iterator:
		if v.pull == nil {
			return v.least
		}
	}
	return 0
}

// iterate returns the items of v, on which what depends.
func (t *Thread) iterate(v Value, what string) iter.Seq[Value] {
	each := func(length func() int, item func(int) Value) iter.Seq[Value] {
		return func(yield func(Value) bool) {
			for i := 0; i < length(); i++ {
				t.Spend(1)
				if !yield(item(i)) {
					return
				}
			}
		}
	}
	of := func(items []Value) iter.Seq[Value] {
		t.Spend(len(items))
		return slices.Values(items)
	}
	if method := t.special(v, "__iter__"); method != nil {
		defer t.Descend()()
		if source := t.Call(method, Args{}); source != v {
			return t.iterate(source, what)
		}
		t.Unsupported("a class with __next__")
	}
	switch v := Native(Plain(Current(v))).(type) {
	case *List:
		if v.showsValues() {
			return t.whileSameSize(v, t.loopOverView(v, what))
		}
		length := func() int {
			if v.lost != nil { // the loop's body may have changed it
				t.Undecided(v.lost, what)
			}
			return len(v.Items)
		}
		items := each(length, func(i int) Value { return v.Items[i] })
		if v.view != nil {
			return t.whileSameSize(v, items)
		}
		return items
	case *Tuple:
		return of(v.Items)
	case span:
		return each(v.len, func(i int) Value { return v.start + Int(i)*v.step })
	case Str:
		runes := []rune(v)
		t.Spend(len(runes) * utf8.UTFMax / bytesPerStep)
		return each(func() int { return len(runes) }, func(i int) Value { return Str(runes[i]) })
	case *Dict:
		keys := v.Keys()
		t.noteOrder(v, keys)
		return t.whileSameSize(v, of(keys))
	case *namespace:
		return of(v.dict(t).Keys())
	case *Class:
		if v.enum {
			return of(v.enumerated)
		}
		if v.foreign != nil {
			t.Unsupported("a loop over the class %s", v.Name)
		}
	case *Instance:
		if v.Class.lookup("__getitem__") != nil {
			t.Unsupported("a loop over an object without __iter__")
		}
	case *file:
		return t.iterate(v.lines(t), what)
	case Iterable:
		return of(v.Iterate(t))
	case *iterator:
		return func(yield func(Value) bool) {
			for item, ok := t.next(v); ok && yield(item); item, ok = t.next(v) {
			}
		}
	case *Unknown, *Text:
		t.Undecided(v, what)
	}
	t.Raise("TypeError", "'%s' object is not iterable", v.Type())
	return nil
}

func (t *Thread) index(x, key Value) Value {
	x = Plain(x)
	if method := t.special(x, "__getitem__"); method != nil {
		return t.call1(method, key)
	}
	bounds, isSlice := key.(slice)
	unknownKey := !IsKnown(key) || isSlice && !(IsKnown(bounds.lower) && IsKnown(bounds.upper) && IsKnown(bounds.step))
	switch x := Native(x).(type) {
	case HasIndex:
		return x.Index(t, key)
	case *Unknown:
		if v := t.indexUnknown(x, key); v != nil {
			return v
		}
	case *Class:
		if !x.enum {
			return x // a generic class
		}
		return t.Attr(x, t.String(key, "the member"))
	case *namespace:
		if v := x.get(t.String(key, "the name")); v != nil {
			return v
		}
		t.raiseKeyError(key)
	}
	_, generic := x.(*Builtin)
	isType := generic || strings.HasPrefix(qualified(x), "typing.")
	if isType && t.newReach().guards(key) {
		return t.Symbol("typing", "Any") // a type such as list[DAG] only serves annotations
	}
	if generic || unknownKey || !IsKnown(x) {
		if u := t.pickedAgain(x, key); u != nil {
			return u
		}
		if !t.newReach().value(x) {
			t.Undecided(key, "the choice of an item")
		}
		if isSlice {
			return t.Formula("$[$:$:$]", x, bounds.lower, bounds.upper, bounds.step)
		}
		u := t.Formula("$[$]", x, key)
		if IsKnown(x) {
			u.Stop = &Refusal{Reason: Undecided, Pos: t.pos, Message: "the choice of an item", Cause: key}
		}
		return t.mayBeCaught(u)
	}
	switch x := x.(type) {
	case *Dict:
		v := t.get(t.Mapping(x, "what is subscripted"), key)
		if v == nil && x.missing != nil {
			v = t.Call(x.missing, Args{})
			t.Put(x, key, v)
		}
		if v == nil {
			t.raiseKeyError(key)
		}
		return v
	case Str:
		runes := []rune(x)
		t.Spend(len(runes) / bytesPerStep)
		if isSlice {
			return Str(pick(runes, t.indices(bounds, len(runes))))
		}
		return Str(runes[t.position(key, len(runes))])
	case span:
		if !isSlice {
			return x.start + Int(t.position(key, x.len()))*x.step
		}
		s := t.indices(bounds, x.len())
		return span{x.start + s.start*x.step, x.start + s.stop*x.step, x.step * s.step}
	}
	items, ok := Sequence(x)
	if !ok {
		t.Raise("TypeError", "'%s' object is not subscriptable", x.Type())
	}
	if isSlice {
		s := t.indices(bounds, len(items))
		t.Spend(s.len())
		return t.sequenceLike(x, pick(items, s))
	}
	return items[t.position(key, len(items))]
}

func (t *Thread) position(key Value, length int) int {
	i := t.integer(key)
	if i < 0 {
		i += length
	}
	if i < 0 || i >= length {
		t.Raise("IndexError", "index out of range")
	}
	return i
}

// indices returns the positions that a slice picks.
func (t *Thread) indices(s slice, length int) span {
	step := 1
	if s.step != None {
		step = max(min(t.integer(s.step), 1<<31), -1<<31)
	}
	if step == 0 {
		t.Raise("ValueError", "slice step cannot be zero")
	}
	first, last := 0, length
	if step < 0 {
		first, last = length-1, -1
	}
	clamp := func(v Value, omitted int) Int {
		if v == None {
			return Int(omitted)
		}
		i := t.integer(v)
		if i < 0 {
			i += length
		}
		return Int(min(max(i, min(first, last)), max(first, last)))
	}
	return span{clamp(s.lower, first), clamp(s.upper, last), Int(step)}
}

func pick[E any](items []E, s span) []E {
	picked := make([]E, s.len())
	for i := range picked {
		picked[i] = items[s.start+Int(i)*s.step]
	}
	return picked
}

// setItem assigns x[key], or deletes it if v is nil.
func (t *Thread) setItem(x, key, v Value) {
	switch x := x.(type) {
	case *Dict:
		if v != nil {
			t.Put(t.Mapping(x, "what is subscripted"), key, v)
		} else if t.remove(x, key) == nil {
			t.raiseKeyError(key)
		}
		return
	case *List:
		t.splice(x, key, v)
		return
	case *namespace:
		t.set(t.declare(x.scope, t.String(key, "the name")), v)
		return
	case *Unknown:
		if IsEnviron(x) {
			t.putenv(key, v)
		}
		if v != nil {
			t.change(x, "$.__setitem__($, $)", x, key, v)
		} else {
			t.mayBeCaught(t.change(x, "$.__delitem__($)", x, key))
		}
		t.changeAliases(x, change{})
		return
	}
	if method := t.special(x, "__setitem__"); method != nil && v != nil {
		t.Call(method, Args{Pos: []Value{key, v}})
		return
	}
	t.Raise("TypeError", "'%s' object does not support item assignment", x.Type())
}

// change records a formula that changes an unknown object.
func (t *Thread) change(object *Unknown, form string, operands ...Value) *Unknown {
	u := t.Formula(form, operands...)
	u.Pure = false
	if owner := object.owner(); owner.Kind != Symbol {
		t.mutate(&owner.stamp)
	}
	t.effect(u)
	return u
}

func (t *Thread) splice(list *List, key, v Value) {
	var from, to int
	var items []Value
	if bounds, ok := key.(slice); ok {
		s := t.indices(bounds, len(list.Items))
		if s.step != 1 {
			t.Unsupported("changing a slice with a step")
		}
		from = int(s.start)
		to = int(max(s.start, s.stop))
		if v != nil {
			items = t.Items(v)
		}
	} else {
		from = t.position(key, len(list.Items))
		to = from + 1
		if v != nil {
			items = []Value{v}
		}
	}
	t.replace(list, from, to, items...)
}

func (t *Thread) replace(list *List, from, to int, items ...Value) {
	t.checkSize(len(list.Items) + len(items) - (to - from))
	t.Spend(len(items))
	if len(items) != to-from {
		t.Spend((len(list.Items) - to) / bytesPerStep)
	}
	t.own(list)
	keepsIndex := from == len(list.Items) && list.isIndexed()
	t.mutate(&list.stamp)
	list.Items = slices.Replace(list.Items, from, to, items...)
	if keepsIndex {
		list.indexed = list.changed
	}
}
