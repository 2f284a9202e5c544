package eval

// A view is what keys(), values() or items() show of a dict. The program holds it as
// a List, which is brought up to date whenever an expression gives it.
type view struct {
	of    *Dict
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
