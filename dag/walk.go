package dag

import (
	"iter"
	"slices"
)

// Walk yields v and every value within it, outermost first.
func Walk(v Value) iter.Seq[Value] {
	return func(yield func(Value) bool) { walk(v, yield) }
}

func walk(v Value, yield func(Value) bool) bool {
	if !yield(v) {
		return false
	}
	if _, isString := v.(String); isString { // as most values are
		return true
	}
	items, entries := contents(v)
	for _, item := range items {
		if !walk(item, yield) {
			return false
		}
	}
	for _, e := range entries {
		if !walk(e.Value, yield) {
			return false
		}
	}
	return true
}

// contents returns the values directly within v.
func contents(v Value) ([]Value, Dict) {
	switch v := v.(type) {
	case List:
		return v, nil
	case Concat:
		return v, nil
	case Dict:
		return nil, v
	case Call:
		return v.Args, v.Kwargs
	case Expr:
		return v.Holes, nil
	}
	return nil, nil
}

// Refs yields every Ref in the node's attributes.
func (n Node) Refs() iter.Seq[Ref] {
	return func(yield func(Ref) bool) {
		visit := func(v Value) bool {
			ref, ok := v.(Ref)
			return !ok || yield(ref)
		}
		for _, e := range n.Attrs {
			if !walk(e.Value, visit) {
				return
			}
		}
	}
}

// Replace returns v with some of its values exchanged. It asks with for v and
// for each value within it, outermost first: nil leaves the value and looks
// inside it, and anything else takes its place. What is unchanged is shared.
func Replace(v Value, with func(Value) Value) Value {
	v, _ = replace(v, with)
	return v
}

func replace(v Value, with func(Value) Value) (_ Value, changed bool) {
	if other := with(v); other != nil {
		return other, true
	}
	if _, isString := v.(String); isString { // as most values are
		return v, false
	}
	items, entries := contents(v)
	items, itemsChanged := replaceEach(items, with, func(item *Value) *Value { return item })
	entries, entriesChanged := replaceEach(entries, with, func(e *Entry) *Value { return &e.Value })
	if !itemsChanged && !entriesChanged {
		return v, false
	}
	switch v := v.(type) {
	case Concat:
		return Join(items...), true
	case Dict:
		return entries, true
	case Call:
		return Call{v.Func, items, entries}, true
	case Expr:
		return Expr{v.Lang, v.Text, items}, true
	}
	return List(items), true
}

// replaceEach replaces within each element of s, and copies s at the first change.
func replaceEach[E any](s []E, with func(Value) Value, value func(*E) *Value) (_ []E, changed bool) {
	for i := range s {
		if v, ok := replace(*value(&s[i]), with); ok {
			if !changed {
				s = slices.Clone(s)
				changed = true
			}
			*value(&s[i]) = v
		}
	}
	return s, changed
}
