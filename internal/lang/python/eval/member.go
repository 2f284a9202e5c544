package eval

import "slices"

// An itemIndex makes "x in list" quick for a long list that only grows, such as
// one of the ids seen so far. It covers the items up to the first one whose
// equality takes more than its hash.
type itemIndex struct {
	first   map[any]int // where each item first stands, by hash
	covered int
}

// longList is the length from which a list gets an index.
const longList = 32

// searchList returns whether the list's index has the item, and how many of the
// list's items it has thereby ruled out.
func (t *Thread) searchList(list *List, item Value) (found bool, searched int) {
	if len(list.Items) < longList || !isPlainKey(item) {
		return false, 0
	}
	if !list.isIndexed() {
		list.index = new(itemIndex)
		list.indexed = list.changed
	}
	index := list.index
	if index.first == nil {
		index.first = map[any]int{}
	}
	for ; index.covered < len(list.Items) && isPlainKey(list.Items[index.covered]); index.covered++ {
		t.Spend(objectSteps)
		hash := t.hash(list.Items[index.covered])
		if _, seen := index.first[hash]; !seen {
			index.first[hash] = index.covered
		}
	}
	at, found := index.first[t.hash(item)]
	return found && at < len(list.Items), min(index.covered, len(list.Items))
}

func (l *List) isIndexed() bool { return l.index != nil && l.indexed == l.changed }

// isPlainKey reports whether v equals just those other plain keys that have its hash.
func isPlainKey(v Value) bool {
	switch v := v.(type) {
	case Guarded:
		return true
	case *Tuple:
		const mostItems = 16
		return v.class == nil && len(v.Items) <= mostItems && !slices.ContainsFunc(v.Items, func(item Value) bool { return !isScalarKey(item) })
	}
	return isScalarKey(v)
}

func isScalarKey(v Value) bool {
	switch v.(type) {
	case Str, Int, NoneType:
		return true
	}
	return false
}

// A Roster is a sequence of the host's that only grows. The zero Roster is empty.
type Roster struct {
	items []Value
	index itemIndex
}

// Len returns the number of items.
func (r *Roster) Len() int { return len(r.items) }

// Add appends an item.
func (r *Roster) Add(item Value) { r.items = append(r.items, item) }

// ListOf returns a new list of the roster's items so far. They are copied only if
// the list is changed.
func (t *Thread) ListOf(r *Roster) *List {
	list := t.NewList(slices.Clip(r.items))
	list.borrowed = true
	list.index = &r.index
	list.indexed = list.changed
	return list
}

// own readies a list for a change.
func (t *Thread) own(list *List) {
	if list.borrowed {
		t.Spend(len(list.Items))
		list.Items = slices.Clone(list.Items)
		list.borrowed = false
		list.index = nil
	}
}
