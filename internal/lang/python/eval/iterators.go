package eval

import (
	"cmp"
	"math"
	"slices"
)

// iteratorFunc returns a builtin or a function of itertools that makes or
// advances an iterator, or nil.
func iteratorFunc(name string) function {
	switch name {
	case "iter":
		return func(t *Thread, a Args) Value { return t.iterator(t.only(a)) }
	case "next":
		return func(t *Thread, a Args) Value {
			args := t.Unpack(a, 1, "iterator", "default")
			if f, isFile := args[0].(*file); isFile {
				args[0] = f.lines(t)
			}
			it, ok := args[0].(*iterator)
			if !ok {
				t.mismatch(args[0], "the argument of next", "an iterator")
			}
			item, ok := t.next(it)
			if !ok && args[1] == nil {
				t.Raise("StopIteration", "")
			}
			return cmp.Or(item, args[1])
		}
	case "reversed":
		return eager(func(t *Thread, a Args) []Value {
			items := t.Items(t.only(a))
			slices.Reverse(items)
			return items
		})
	case "enumerate":
		return func(t *Thread, a Args) Value {
			args := t.Unpack(a, 1, "iterable", "start")
			start := t.integer(cmp.Or(args[1], Value(Int(0))))
			return t.zip([]Value{span{Int(start), math.MaxInt64, 1}, args[0]})
		}
	case "zip":
		return func(t *Thread, a Args) Value {
			if strict := t.Unpack(Args{Named: a.Named}, 0, "strict")[0]; strict != nil && t.Truth(strict, "strict") &&
				slices.ContainsFunc(a.Pos, func(v Value) bool { return t.length(v) != t.length(a.Pos[0]) }) {
				t.Raise("ValueError", "the arguments of zip() differ in length")
			}
			return t.zip(a.Pos)
		}
	case "map":
		return func(t *Thread, a Args) Value {
			f, rows := t.Unpack(Args{Pos: a.Pos[:min(len(a.Pos), 1)]}, 1, "function")[0], t.zip(a.Pos[1:])
			return t.newIterator(func(yield func(Value) bool) {
				for row := range rows.source {
					yield(t.Call(f, Args{Pos: row.(*Tuple).Items}))
				}
			}).over(rows)
		}
	case "filter":
		return func(t *Thread, a Args) Value {
			args := t.Unpack(a, 2, "function", "iterable")
			items := t.iterate(args[1], "the filter")
			return t.newIterator(func(yield func(Value) bool) {
				for item := range items {
					if t.Truth(t.keyed([]Value{item}, args[0])[0][0], "the filter") {
						yield(item)
					}
				}
			}).over(args[1])
		}
	}
	return itertoolsFunc(name)
}

// eager returns a function that makes an iterator over all the items that it finds at once.
func eager(items func(t *Thread, a Args) []Value) function {
	return func(t *Thread, a Args) Value { return t.newIterator(slices.Values(items(t, a))) }
}

func (t *Thread) iterator(v Value) *iterator {
	if it, ok := v.(*iterator); ok {
		return it
	}
	return t.newIterator(t.iterate(v, "the loop")).over(v)
}

// lend returns an Unknown that yields what it does, for code that we cannot read.
// How far that code advances it, and the iterators behind it, is not known.
func (t *Thread) lend(it *iterator) Value {
	if it.lent {
		t.Unsupported("an iterator that libraries are given twice")
	}
	outer := t.lending
	defer func() { t.lending = outer }()
	t.lending = true
	items := t.NewList(t.Items(it))
	return t.Defer(t.builtin("iter"), Args{Pos: []Value{items}}, false)
}

// over notes that it goes on until one of its sources ends, and returns it.
func (it *iterator) over(sources ...Value) *iterator {
	for i, source := range sources {
		if steps := leastSteps(source); i == 0 || steps < it.least {
			it.least = steps
		}
	}
	return it
}

func (t *Thread) zip(sources []Value) *iterator {
	iterators := make([]*iterator, len(sources))
	for i, source := range sources {
		iterators[i] = t.iterator(source)
	}
	return t.newIterator(func(yield func(Value) bool) {
		for len(iterators) > 0 {
			row := make([]Value, len(iterators))
			for i, it := range iterators {
				var ok bool
				if row[i], ok = t.next(it); !ok {
					return
				}
			}
			yield(NewTuple(row...))
		}
	}).over(sources...)
}
