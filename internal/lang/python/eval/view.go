package eval

import "strings"

// A view is what keys(), values() or items() show of a dict. The program holds it as
// a List, which is brought up to date whenever an expression gives it.
type view struct {
	of    *Dict
	kind  string // Python's name of its type
	items func() []Value
	steps int // for each item
}

func (v view) show(t *Thread) []Value {
	t.Spend(v.steps * v.of.Len())
	return v.items()
}

func (v view) open(t *Thread, _ Args) Value {
	list := t.NewList(v.show(t))
	list.view = &v
	return list
}

// isSetLike reports whether v is a view that compares and combines as a set does.
func isSetLike(v Value) bool {
	list, ok := v.(*List)
	return ok && list.view != nil && list.view.kind != "dict_values"
}

// asSet returns the set that such a view stands for, and any other value as it is.
func (t *Thread) asSet(v Value) Value {
	if !isSetLike(v) {
		return v
	}
	var set Value
	if raised := t.catchException(func() { set = t.newSet(t.iterate(v, "the set")) }); raised != nil {
		t.Unsupported("items that are not hashable, as a set,")
	}
	return set
}

// asPython2List returns the list that a view was in Python 2, and any other value as it is.
func (t *Thread) asPython2List(v Value) Value {
	list, ok := v.(*List)
	if !ok || list.view == nil || t.isGuarded() {
		return v
	}
	t.assumePython2("a list from " + strings.TrimPrefix(list.view.kind, "dict_") + "()")
	return t.NewList(t.Items(list))
}

// current is [Current] for the value of an expression.
func (t *Thread) current(v Value) Value {
	list, ok := v.(*List)
	isStale := ok && list.view != nil && list.view.of.changed > list.changed
	if isStale {
		d := list.view.of
		list.Items = list.view.show(t)
		list.lost = d.lost
		list.changed = d.changed
	}
	return Current(v)
}

func (d *Dict) values() []Value {
	values := make([]Value, 0, d.Len())
	for _, v := range d.All() {
		values = append(values, v)
	}
	return values
}

func (d *Dict) pairs() []Value {
	pairs := make([]Value, 0, d.Len())
	for key, v := range d.All() {
		pairs = append(pairs, NewTuple(key, v))
	}
	return pairs
}
