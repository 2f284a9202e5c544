package dag

import (
	"iter"
	"reflect"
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

// replace returns nil if with has given no value for v, nor for any within it.
func replace(v Value, with func(Value) Value) Value {
	if other := with(v); other != nil || isString(v) {
		return other
	}
	items, entries := contents(v)
	if len(items)+len(entries) == 0 {
		return nil
	}
	items, ofItems := replaceItems(items, with)
	entries, ofEntries := replaceEntries(entries, with)
	switch max(ofItems, ofEntries) {
	case untouched:
		return nil
	case putBack:
		if _, isText := v.(Concat); isText {
			return Join(v)
		}
		return v
	}
	return withContents(v, items, entries)
}

// withContents undoes contents.
func withContents(v Value, items []Value, entries Dict) Value {
	switch v := v.(type) {
	case List:
		return List(items)
	case Concat:
		return Join(items...)
	case Call:
		return Call{v.Func, items, entries}
	case Expr:
		return Expr{v.Lang, v.Text, items}
	}
	return entries
}

// An effect is what Replace has done to some values. It is the greatest that any has had.
type effect uint8

const (
	untouched effect = iota
	putBack          // replaced by itself, which is how a caller keeps Replace from looking inside
	changed
)

func effectOf(old, other Value) effect {
	switch {
	case other == nil:
		return untouched
	case reflect.ValueOf(old) == reflect.ValueOf(other): // they have one type and one address
		return putBack
	}
	return changed
}

// replaceItems replaces within each item, and copies the slice at the first change.
func replaceItems(items []Value, with func(Value) Value) (_ []Value, all effect) {
	for i, item := range items {
		other := replace(item, with)
		own := effectOf(item, other)
		if own == changed {
			if all != changed {
				items = slices.Clone(items)
			}
			items[i] = other
		}
		all = max(all, own)
	}
	return items, all
}

// replaceEntries is replaceItems for the values of a Dict.
func replaceEntries(entries Dict, with func(Value) Value) (_ Dict, all effect) {
	for i, e := range entries {
		other := replace(e.Value, with)
		own := effectOf(e.Value, other)
		if own == changed {
			if all != changed {
				entries = slices.Clone(entries)
			}
			entries[i].Value = other
		}
		all = max(all, own)
	}
	return entries, all
}
