package eval

import (
	"cmp"
	"math"
	"slices"
)

// itertoolsFunc returns a function of itertools, or nil.
func itertoolsFunc(name string) function {
	switch name {
	case "itertools.islice":
		return islice
	case "itertools.takewhile":
		return takeWhile
	case "itertools.dropwhile":
		return dropWhile
	case "itertools.starmap":
		return starMap
	case "itertools.count":
		return func(t *Thread, a Args) Value {
			return t.iterator(span{Int(t.integer(cmp.Or(t.Unpack(a, 0, "start")[0], Value(Int(0))))), math.MaxInt64, 1})
		}
	case "itertools.chain":
		return eager(func(t *Thread, a Args) []Value { return t.flatten(a.Pos) })
	case "itertools.chain.from_iterable":
		return eager(func(t *Thread, a Args) []Value { return t.flatten(t.Items(t.only(a))) })
	case "itertools.pairwise":
		return func(t *Thread, a Args) Value {
			items := t.Items(t.only(a))
			return t.zip([]Value{NewTuple(items...), NewTuple(items[min(len(items), 1):]...)})
		}
	case "itertools.product":
		return eager(func(t *Thread, a Args) []Value {
			t.Unpack(Args{Named: a.Named}, 0)
			rows := []Value{NewTuple()}
			for _, source := range a.Pos {
				items := t.Items(source)
				t.allocate(len(rows) * len(items))
				t.Spend(len(rows) * len(items) * len(a.Pos))
				var longer []Value
				for _, row := range rows {
					for _, item := range items {
						longer = append(longer, NewTuple(append(slices.Clip(row.(*Tuple).Items), item)...))
					}
				}
				rows = longer
			}
			return rows
		})
	}
	return nil
}

func (t *Thread) flatten(sources []Value) (items []Value) {
	for _, source := range sources {
		items = append(items, t.Items(source)...)
		t.checkSize(len(items))
	}
	return items
}

func islice(t *Thread, a Args) Value {
	args := t.Unpack(a, 2, "iterable", "start", "stop", "step")
	if args[2] == nil {
		args[1], args[2] = None, args[1]
	}
	number := func(v Value, omitted int) int {
		if v == nil || v == None {
			return omitted
		}
		return t.integer(v)
	}
	start, stop, step := number(args[1], 0), number(args[2], math.MaxInt), number(args[3], 1)
	if start < 0 || stop < 0 || step < 1 {
		t.Raise("ValueError", "the indices of islice() are out of range")
	}
	source := t.iterator(args[0])
	return t.newIterator(func(yield func(Value) bool) {
		for i := range max(start, stop) {
			item, ok := t.next(source)
			if !ok {
				return
			}
			if i >= start && (i-start)%step == 0 {
				yield(item)
			}
		}
	})
}

func takeWhile(t *Thread, a Args) Value {
	args := t.Unpack(a, 2, "predicate", "iterable")
	items := t.iterate(args[1], "the loop")
	return t.newIterator(func(yield func(Value) bool) {
		for item := range items {
			if !t.Truth(t.call1(args[0], item), "the filter") {
				return
			}
			yield(item)
		}
	})
}

func dropWhile(t *Thread, a Args) Value {
	args := t.Unpack(a, 2, "predicate", "iterable")
	items := t.iterate(args[1], "the loop")
	return t.newIterator(func(yield func(Value) bool) {
		drops := true
		for item := range items {
			drops = drops && t.Truth(t.call1(args[0], item), "the filter")
			if !drops {
				yield(item)
			}
		}
	})
}

func starMap(t *Thread, a Args) Value {
	args := t.Unpack(a, 2, "function", "iterable")
	rows := t.iterate(args[1], "the loop")
	return t.newIterator(func(yield func(Value) bool) {
		for row := range rows {
			yield(t.Call(args[0], Args{Pos: t.Items(row)}))
		}
	}).over(args[1])
}
