package eval

import (
	"iter"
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

// assumeList tells the user that the view is read as the list that it was in Python 2.
func (v view) assumeList(t *Thread) {
	t.assumePython2("a list from " + strings.TrimPrefix(v.kind, "dict_") + "()")
}

// showsValues reports whether l is a view of a dict's values or items. It is none while
// it holds a change of its own, as Python 2 allowed with sort() and the like.
func (l *List) showsValues() bool {
	return l.view != nil && l.view.kind != "dict_keys" && l.changed <= max(l.born, l.view.of.changed)
}

// loopOverView yields the items for the keys that the dict has now, each with the value that it
// has when its turn comes.
func (t *Thread) loopOverView(list *List, what string) iter.Seq[Value] {
	t.current(list)
	d, items := list.view.of, list.Items
	t.Spend(d.Len())
	keys, start := d.Keys(), d.changed
	return func(yield func(Value) bool) {
		for i, item := range items {
			t.Spend(1)
			if d.lost != nil {
				t.Undecided(d.lost, what)
			}
			if d.changed > start {
				if value := t.get(d, keys[i]); value != nil {
					item = list.view.item(t, keys[i], value)
				}
			}
			if !yield(item) {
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
	list.view.assumeList(t)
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

// whileSameSize yields the items of a dict, a set or a view, and raises as Python does if its size changes meanwhile.
func (t *Thread) whileSameSize(source Value, items iter.Seq[Value]) iter.Seq[Value] {
	d, isDict := source.(*Dict)
	if !isDict {
		d = source.(*List).view.of
	}
	size := d.Len()
	return func(yield func(Value) bool) {
		for item := range items {
			if !yield(item) {
				return
			}
			switch {
			case d.Len() == size || d.lost != nil:
			case isDict || t.IsGuarded():
				t.Raise("RuntimeError", "%s changed size during iteration", d.Type())
			default:
				source.(*List).view.assumeList(t)
			}
		}
	}
}
