package eval

import (
	"cmp"
	"slices"
)

// methodOf returns a method of one of Python's own types, or nil.
func methodOf(x Value, name string) function {
	switch x := x.(type) {
	case Str:
		return stringMethod(x, name)
	case *List:
		if method := listMethod(x, name); method != nil {
			return method
		}
		return sequenceMethod(x, name)
	case *Tuple:
		return sequenceMethod(x, name)
	case *Dict:
		switch {
		case name == "copy":
			return func(t *Thread, _ Args) Value { return t.CopyDict(x) }
		case name == "clear":
			return func(t *Thread, _ Args) Value {
				t.mutate(&x.stamp)
				x.entries = nil
				x.index = nil
				x.removed = 0
				return None
			}
		case x.IsSet:
			return setMethod(x, name)
		}
		return dictMethod(x, name)
	case *found:
		return x.method(name)
	case *file:
		return x.method(name)
	}
	return nil
}

func sequenceMethod(x Value, name string) function {
	switch name {
	case "index":
		return func(t *Thread, a Args) Value { return Int(t.indexOf(x, t.only(a))) }
	case "count":
		return func(t *Thread, a Args) Value {
			return Int(len(slices.DeleteFunc(t.Items(x), func(item Value) bool { return !t.equal(item, t.only(a)) })))
		}
	}
	return nil
}

func (t *Thread) indexOf(sequence, item Value) int {
	items, _ := Sequence(sequence)
	i := slices.IndexFunc(items, func(other Value) bool { return t.equal(other, item) })
	if i < 0 {
		t.Raise("ValueError", "%s is not in %s", Describe(item), sequence.Type())
	}
	return i
}

func listMethod(x *List, name string) function {
	acting := func(f func(t *Thread, a Args)) function {
		return func(t *Thread, a Args) Value { f(t, a); return None }
	}
	switch name {
	case "append":
		return acting(func(t *Thread, a Args) { t.replace(x, len(x.Items), len(x.Items), t.only(a)) })
	case "extend":
		return acting(func(t *Thread, a Args) { t.extend(x, t.only(a)) })
	case "insert":
		return acting(func(t *Thread, a Args) {
			args := t.Unpack(a, 2, "index", "object")
			t.splice(x, slice{args[0], args[0], None}, NewTuple(args[1]))
		})
	case "remove":
		return acting(func(t *Thread, a Args) { t.splice(x, Int(t.indexOf(x, t.only(a))), nil) })
	case "clear":
		return acting(func(t *Thread, _ Args) { t.replace(x, 0, len(x.Items)) })
	case "reverse":
		return acting(func(t *Thread, _ Args) { t.splice(x, slice{None, None, None}, t.index(x, slice{None, None, Int(-1)})) })
	case "sort":
		return acting(func(t *Thread, a Args) { t.splice(x, slice{None, None, None}, sorted(t, a.prepend(x))) })
	case "pop":
		return func(t *Thread, a Args) Value {
			i := Int(t.position(cmp.Or(a.Get(0, ""), Value(Int(-1))), len(x.Items)))
			item := x.Items[i]
			t.splice(x, i, nil)
			return item
		}
	case "copy":
		return func(t *Thread, _ Args) Value { return t.NewList(t.Items(x)) }
	}
	return nil
}

func (t *Thread) extend(list *List, source Value) {
	items := t.Items(source)
	t.replace(list, len(list.Items), len(list.Items), items...)
}

// update adds to d the entries of a mapping or the pairs of a sequence, or to a set its items.
func (t *Thread) update(d *Dict, source Value) {
	if d.IsSet {
		source = t.setOf(source)
	}
	if names, ok := source.(*namespace); ok {
		source = names.dict(t)
	}
	other, ok := source.(*Dict)
	if !ok {
		other = t.NewDict()
		for _, item := range t.Items(source) {
			pair := t.Items(item)
			if len(pair) != 2 {
				t.Raise("ValueError", "an element of a dictionary update has length %d, not 2", len(pair))
			}
			t.put(other, pair[0], pair[1])
		}
	}
	for key, v := range other.All() {
		t.Put(d, key, v)
	}
}

func dictMethod(d *Dict, name string) function {
	switch name {
	case "keys", "values", "items":
		return view{d, "dict_" + name}.open
	case "get":
		return func(t *Thread, a Args) Value {
			args := t.Unpack(a, 1, "key", "default")
			return cmp.Or(t.get(d, args[0]), args[1], None)
		}
	case "setdefault":
		return func(t *Thread, a Args) Value {
			args := t.Unpack(a, 1, "key", "default")
			if t.get(d, args[0]) == nil {
				t.Put(d, args[0], cmp.Or(args[1], None))
			}
			return t.get(d, args[0])
		}
	case "pop":
		return func(t *Thread, a Args) Value {
			args := t.Unpack(a, 1, "key", "default")
			v := cmp.Or(t.remove(d, args[0]), args[1])
			if v == nil {
				t.raiseKeyError(args[0])
			}
			return v
		}
	case "update":
		return func(t *Thread, a Args) Value {
			t.update(d, newDict(t, a))
			return None
		}
	}
	return python2Method(d, name)
}

func setMethod(set *Dict, name string) function {
	combine := func(op string) function {
		return func(t *Thread, a Args) Value {
			result := Value(t.CopyDict(set))
			for _, other := range a.Pos {
				result = t.binary(op, result, t.setOf(other))
			}
			return result
		}
	}
	switch name {
	case "add":
		return func(t *Thread, a Args) Value { t.Put(set, t.only(a), None); return None }
	case "update":
		return func(t *Thread, a Args) Value { t.update(set, t.only(a)); return None }
	case "remove":
		return func(t *Thread, a Args) Value { t.setItem(set, t.only(a), nil); return None }
	case "discard":
		return func(t *Thread, a Args) Value { t.remove(set, t.only(a)); return None }
	case "union":
		return combine("|")
	case "intersection":
		return combine("&")
	case "difference":
		return combine("-")
	case "issubset":
		return func(t *Thread, a Args) Value {
			return Bool(t.subset(set, t.setOf(t.only(a))))
		}
	}
	return nil
}
