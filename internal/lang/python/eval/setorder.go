package eval

import (
	"slices"

	"github.com/dagmorph/dagmorph/internal/lang/python/syntax"
)

// CPython loops over a set in the order of its hash table. An integer is its own
// hash, so for those the order is the same in each run, and we lay out the same table.

// integers returns the keys if there are any and all are integers.
func integers(keys []Value) ([]Int, bool) {
	numbers := make([]Int, len(keys))
	for i, key := range keys {
		n, ok := key.(Int)
		if !ok {
			return nil, false
		}
		numbers[i] = n
	}
	return numbers, len(keys) > 0
}

// A hashTable holds the index, from 1, of the number in each slot.
type hashTable []int

// add finds a number's slot by CPython's probing: up to nine neighbours, then a jump.
func (table hashTable) add(index int, n Int) {
	const neighbours, shift = 9, 5
	if n == -1 {
		n = -2
	}
	mask, perturb := uint64(len(table)-1), uint64(n)
	for i := uint64(n) & mask; ; i = (5*i + 1 + perturb) & mask {
		last := i
		if i+neighbours <= mask {
			last += neighbours
		}
		if free := slices.Index(table[i:last+1], 0); free >= 0 {
			table[i+uint64(free)] = index
			return
		}
		perturb >>= shift
	}
}

// inTableOrder returns the numbers as a set yields them that was given them one by one.
func inTableOrder(numbers []Int) []Value {
	table := make(hashTable, 8)
	for i, n := range numbers {
		table.add(i+1, n)
		if used := i + 1; 5*used >= 3*(len(table)-1) {
			table = table.grown(numbers, used)
		}
	}
	ordered := make([]Value, 0, len(numbers))
	for _, index := range table {
		if index > 0 {
			ordered = append(ordered, numbers[index-1])
		}
	}
	return ordered
}

func (table hashTable) grown(numbers []Int, used int) hashTable {
	least := 4 * used
	if used > 50_000 {
		least = 2 * used
	}
	size := len(table)
	for size <= least {
		size *= 2
	}
	larger := make(hashTable, size)
	for _, index := range table {
		if index > 0 {
			larger.add(index, numbers[index-1])
		}
	}
	return larger
}

// setDisplay evaluates "{a, b, c}". The compiler makes a set of three or more
// constants ahead, and then a second set out of that one.
func (t *Thread) setDisplay(e *syntax.Set) Value {
	set := t.newSet(slices.Values(t.evalAll(e.Elts)))
	computed := func(item syntax.Expr) bool { return len(Reads(item)) > 0 }
	if _, ok := integers(set.Keys()); ok && len(e.Elts) > 2 && !slices.ContainsFunc(e.Elts, computed) {
		return t.newSet(slices.Values(set.Keys()))
	}
	return set
}

// noteOrder tells the host if the order of a set's keys depends on how the set was built.
// It does not if each is a number that has its own slot in the smallest table that could hold them.
// With a string among the keys the order differs from run to run, so nothing can rely on it.
func (t *Thread) noteOrder(set *Dict, keys []Value) {
	if !set.IsSet || len(keys) < 2 || slices.ContainsFunc(keys, holdsText) {
		return
	}
	slots := 8
	for slots <= len(keys) {
		slots *= 2
	}
	numbers, ok := integers(keys)
	if !ok || slices.Min(numbers) < 0 || slices.Max(numbers) >= Int(slots) {
		t.host.Assume(t, SetOrder, "")
	}
}

// holdsText reports whether a key's hash is that of a string or an address, in whole or in part.
func holdsText(key Value) bool {
	if tuple, ok := key.(*Tuple); ok {
		return slices.ContainsFunc(tuple.Items, holdsText)
	}
	_, number := asFloat(key)
	return !number
}

// unordered returns the items of a set as a tuple, for a caller to whom their order
// is nothing, and any other value as it is.
func unordered(v Value) Value {
	if set, ok := Current(v).(*Dict); ok && set.IsSet {
		return NewTuple(set.Keys()...)
	}
	return v
}
