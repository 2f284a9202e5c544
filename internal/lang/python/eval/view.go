package eval

import (
	"iter"
	"slices"
	"strings"
)

// A view is what keys(), values() or items() show of a dict. The program holds it as
// a List, which is brought up to date whenever an expression gives it.
type view struct {
	of   *Dict
	kind string // Python's name of its type
}

// item returns what the view shows of one entry.
func (v view) item(t *Thread, key, value Value) Value {
	t.Spend(1)
	switch v.kind {
	case "dict_keys":
		return key
	case "dict_values":
		return value
	}
	t.Spend(recordSteps)
	return NewTuple(key, value)
}

func (v view) items(t *Thread) []Value {
	items := make([]Value, 0, v.of.Len())
	for key, value := range v.of.All() {
		items = append(items, v.item(t, key, value))
	}
	return items
}

func (v view) open(t *Thread, _ Args) Value {
	list := t.NewList(v.items(t))
	list.view = &v
	return list
}

// loop yields the items for the keys that the dict has now, each with the value that it
// has when its turn comes.
func (v view) loop(t *Thread, what string) iter.Seq[Value] {
	t.Spend(recordSteps * v.of.Len())
	entries := slices.Clone(v.of.entries)
	return func(yield func(Value) bool) {
		for _, e := range entries {
			if v.of.lost != nil {
				t.Undecided(v.of.lost, what)
			}
			if i := v.of.find(e.hash); i >= 0 {
				e = v.of.entries[i]
			}
			if e.key != nil && !yield(v.item(t, e.key, e.value)) {
				return
			}
		}
	}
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
	if !ok || list.view == nil || t.IsGuarded() {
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
		list.Items = list.view.items(t)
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
