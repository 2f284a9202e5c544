package eval

import (
	"fmt"
	"iter"
	"math"
	"slices"
	"strings"
)

// A Dict is a dict or a set. Both keep the order of insertion.
type Dict struct {
	stamp
	IsSet bool

	kind    string // "OrderedDict", "defaultdict", "frozenset", or "" for a plain one
	entries []entry
	index   map[any]int // by hash; made once there are more than smallDict entries
	removed int
	missing Value    // the factory of a defaultdict
	lost    *Unknown // see [Current]
}

// An entry with a nil key was removed.
type entry struct {
	hash       any
	key, value Value
}

const smallDict = 16

// NewDict returns an empty dict.
func (t *Thread) NewDict() *Dict { return &Dict{stamp: t.newStamp()} }

func (t *Thread) newSet(items iter.Seq[Value]) *Dict {
	set := &Dict{stamp: t.newStamp(), IsSet: true}
	for item := range items {
		t.put(set, item, None)
	}
	return set
}

// setOf returns a new set of what looping over v gives.
func (t *Thread) setOf(v Value) *Dict { return t.newSet(t.drain(unordered(v), "the set")) }

// Type returns "dict" or "set".
func (d *Dict) Type() string {
	if d.IsSet {
		return "set"
	}
	return "dict"
}

func isFrozen(v Value) bool {
	set, ok := v.(*Dict)
	return ok && set.kind == "frozenset"
}

// Len returns the number of keys.
func (d *Dict) Len() int { return len(d.entries) - d.removed }

// All yields the keys with their values.
func (d *Dict) All() iter.Seq2[Value, Value] {
	return func(yield func(Value, Value) bool) {
		for i := 0; i < len(d.entries); i++ {
			if e := d.entries[i]; e.key != nil && !yield(e.key, e.value) {
				return
			}
		}
	}
}

// Keys returns the keys: those of a set of integers as CPython orders them, and
// all others in the order of insertion.
func (d *Dict) Keys() []Value {
	keys := make([]Value, 0, d.Len())
	for key := range d.All() {
		keys = append(keys, key)
	}
	if d.IsSet {
		if numbers, ok := integers(keys); ok {
			return inTableOrder(numbers)
		}
	}
	return keys
}

// Lookup returns the value under a string key, or nil.
func (d *Dict) Lookup(key string) Value {
	if i := d.find(Str(key)); i >= 0 {
		return d.entries[i].value
	}
	return nil
}

func (d *Dict) find(hash any) int {
	if d.index == nil {
		return slices.IndexFunc(d.entries, func(e entry) bool { return e.hash == hash })
	}
	if i, ok := d.index[hash]; ok {
		return i
	}
	return -1
}

func (t *Thread) get(d *Dict, key Value) Value {
	if i := d.find(t.hash(key)); i >= 0 {
		return d.entries[i].value
	}
	return nil
}

// Put sets d[key].
func (t *Thread) Put(d *Dict, key, value Value) {
	t.hash(key) // an unknown key stops us before anything changes
	t.mutate(&d.stamp)
	t.put(d, key, value)
}

// put sets a key of a dict that is still being made.
func (t *Thread) put(d *Dict, key, value Value) {
	t.Spend(1)
	hash := t.hash(key)
	if i := d.find(hash); i >= 0 {
		d.entries[i].value = value
		return
	}
	t.Spend(recordSteps)
	d.entries = append(d.entries, entry{hash, key, value})
	t.checkSize(d.Len())
	if d.index != nil {
		t.Spend(indexSteps)
		d.index[hash] = len(d.entries) - 1
	} else if len(d.entries) > smallDict {
		t.Spend(indexSteps * len(d.entries))
		d.reindex()
	}
}

func (d *Dict) reindex() {
	d.entries = slices.DeleteFunc(d.entries, func(e entry) bool { return e.key == nil })
	d.index = make(map[any]int, len(d.entries))
	d.removed = 0
	for i, e := range d.entries {
		d.index[e.hash] = i
	}
}

// remove deletes a key, and returns its value or nil.
func (t *Thread) remove(d *Dict, key Value) Value {
	hash := t.hash(key)
	i := d.find(hash)
	if i < 0 {
		return nil
	}
	t.mutate(&d.stamp)
	value := d.entries[i].value
	d.entries[i] = entry{}
	delete(d.index, hash)
	d.removed++
	if d.removed > len(d.entries)/2 {
		d.reindex()
	}
	return value
}

// CopyDict returns a shallow copy of d.
func (t *Thread) CopyDict(d *Dict) *Dict {
	other := &Dict{stamp: t.newStamp(), IsSet: d.IsSet, kind: d.kind, missing: d.missing, entries: make([]entry, 0, d.Len())}
	for key, value := range d.All() {
		t.put(other, key, value)
	}
	return other
}

// A tupleHash spells out the hashes of a tuple's items.
type tupleHash string

// hash returns a Go value that is == for keys that Python deems equal.
func (t *Thread) hash(key Value) any {
	switch k := Plain(key).(type) {
	case Str:
		t.Spend(len(k) / bytesPerStep)
	case Bool:
		n, _ := asInt(k)
		return n
	case Float:
		if f := float64(k); f == math.Trunc(f) && math.Abs(f) < 1<<63 {
			return Int(f)
		}
		return k
	case *Tuple:
		defer t.Descend()()
		var b strings.Builder
		for _, item := range k.Items {
			t.Spend(1)
			switch h := t.hash(item).(type) {
			case Str, tupleHash, Int, Float, NoneType, span:
				text := fmt.Sprint(h)
				fmt.Fprintf(&b, "%T %d %s", h, len(text), text)
			default:
				fmt.Fprintf(&b, "%p ", h)
			}
			t.checkSize(b.Len())
		}
		return tupleHash(b.String())
	case *List, *Dict, slice:
		if isFrozen(k) {
			t.Unsupported("a frozenset as a key")
		}
		t.Raise("TypeError", "unhashable type: '%s'", key.Type())
	case *Unknown, *Text:
		t.Undecided(key, "a key")
	case *Instance:
		return t.hashInstance(k)
	}
	return Plain(key)
}
