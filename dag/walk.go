package dag

import (
	"iter"
	"slices"
)

// Walk yields v and every value within it, outermost first.
func Walk(v Value) iter.Seq[Value] {
	return func(yield func(Value) bool) {
		if yield(v) {
			walkWithin(v, yield)
		}
	}
}

func walkWithin(v Value, yield func(Value) bool) bool {
	items, entries := contents(v)
	for _, item := range items {
		if !yield(item) || !isString(item) && !walkWithin(item, yield) {
			return false
		}
	}
	for _, e := range entries {
		if !yield(e.Value) || !isString(e.Value) && !walkWithin(e.Value, yield) {
			return false
		}
	}
	return true
}

// isString spares most values a call and a type switch, since most are Strings.
func isString(v Value) bool {
	_, ok := v.(String)
	return ok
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
	attrs := n.Attrs
	return func(yield func(Ref) bool) { refsAmong(nil, attrs, yield) }
}

func refsAmong(items []Value, entries Dict, yield func(Ref) bool) bool {
	for _, item := range items {
		if !isString(item) && !refsIn(item, yield) {
			return false
		}
	}
	for _, e := range entries {
		if !isString(e.Value) && !refsIn(e.Value, yield) {
			return false
		}
	}
	return true
}

func refsIn(v Value, yield func(Ref) bool) bool {
	if ref, ok := v.(Ref); ok {
		return yield(ref)
	}
	items, entries := contents(v)
	return len(items)+len(entries) == 0 || refsAmong(items, entries, yield)
}

// Replace returns v with some of its values exchanged. It asks with for v and
// for each value within it, outermost first: nil leaves the value and looks
// inside it, and anything else takes its place. What is unchanged is shared.
func Replace(v Value, with func(Value) Value) Value {
	if other := replace(v, with); other != nil {
		return other
	}
	return v
}

// replace returns nil if v stays as it is.
func replace(v Value, with func(Value) Value) Value {
	if other := with(v); other != nil || isString(v) {
		return other
	}
	switch v := v.(type) {
	case List:
		if items, changed := replaceItems(v, with); changed {
			return List(items)
		}
	case Concat:
		if parts, changed := replaceItems(v, with); changed {
			return Join(parts...)
		}
	case Dict:
		if entries, changed := replaceEntries(v, with); changed {
			return entries
		}
	case Call:
		args, argsChanged := replaceItems(v.Args, with)
		kwargs, kwargsChanged := replaceEntries(v.Kwargs, with)
		if argsChanged || kwargsChanged {
			return Call{v.Func, args, kwargs}
		}
	case Expr:
		if holes, changed := replaceItems(v.Holes, with); changed {
			return Expr{v.Lang, v.Text, holes}
		}
	}
	return nil
}

// replaceItems replaces within each item, and copies the slice at the first change.
func replaceItems(items []Value, with func(Value) Value) (_ []Value, changed bool) {
	for i, item := range items {
		if other := replace(item, with); other != nil {
			if !changed {
				items = slices.Clone(items)
				changed = true
			}
			items[i] = other
		}
	}
	return items, changed
}

// replaceEntries is replaceItems for the values of a Dict.
func replaceEntries(entries Dict, with func(Value) Value) (_ Dict, changed bool) {
	for i, e := range entries {
		if other := replace(e.Value, with); other != nil {
			if !changed {
				entries = slices.Clone(entries)
				changed = true
			}
			entries[i].Value = other
		}
	}
	return entries, changed
}
