package jinja

import (
	"fmt"
	"math"
	"strings"
)

// A dict keeps its keys in the order of their insertion. A nil *dict is empty.
type dict struct {
	keys, values []value
	places       map[any]int
	resized      int // how often a key was added or removed
}

// A view is what a dict's keys, values or items method returns.
type view struct {
	dict *dict
	kind string
}

func (d *dict) len() int {
	if d == nil {
		return 0
	}
	return len(d.keys)
}

// hashKey returns a Go value that is the same for keys that Python holds equal.
func (r *renderer) hashKey(key value) any {
	switch key := plain(r.defined(key)).(type) {
	case string:
		r.reserve(len(key))
		return key
	case nil, int64:
		return key
	case bool:
		return r.integer(key)
	case float64:
		if key == math.Trunc(key) && key >= math.MinInt64 && key < math.MaxInt64 {
			return int64(key)
		}
		return key
	case tuple:
		r.enter()
		defer r.leave()
		return tupleKey(r.join(key, ",", func(item value) string {
			part := r.hashKey(item)
			text := fmt.Sprint(part)
			return fmt.Sprintf("%T:%d:%s", part, len(text), text)
		}))
	}
	r.failf("a %s cannot be the key of a dict", typeName(key))
	return nil
}

type tupleKey string

func (r *renderer) get(d *dict, key value) (value, bool) {
	if d == nil {
		return nil, false
	}
	if i, ok := d.places[r.hashKey(key)]; ok {
		return d.values[i], true
	}
	return nil, false
}

// stepsPerEntry is the cost of a dict's entry, which is that of its memory.
const stepsPerEntry = 4

func (r *renderer) put(d *dict, key, v value) {
	hash := r.hashKey(key)
	if i, ok := d.places[hash]; ok {
		d.values[i] = v
		return
	}
	if d.places == nil {
		r.spend(2 * stepsPerEntry)
		d.places = map[any]int{}
	}
	r.spend(stepsPerEntry)
	d.places[hash] = len(d.keys)
	d.keys = append(d.keys, key)
	d.values = append(d.values, v)
	d.resized++
}

func (r *renderer) remove(d *dict, key value) {
	gone := d.places[r.hashKey(key)]
	keys, values := d.keys, d.values
	*d = dict{resized: d.resized + 1}
	for i := range keys {
		if i != gone {
			r.put(d, keys[i], values[i])
		}
	}
}

// update does to d what Python's dict.update does with these arguments.
func (r *renderer) update(d *dict, a arguments) *dict {
	if len(a.positional) > 1 {
		r.failf("a dict is made from at most one other value")
	}
	for _, source := range a.positional {
		if other, ok := source.(*dict); ok {
			source = &view{other, "items"}
		}
		for _, pair := range r.items(source) {
			parts := r.items(pair)
			if len(parts) != 2 {
				r.failf("a dict is made from pairs")
			}
			r.put(d, parts[0], parts[1])
		}
	}
	for i := range a.named.len() {
		r.put(d, a.named.keys[i], a.named.values[i])
	}
	return d
}

// An iterator returns its next item, if there is one.
type iterator func() (value, bool)

// A generator is what filters such as map return. As in Python, it works only
// when asked for an item, and can be read once.
type generator struct{ next iterator }

// generate returns a generator that calls start when first asked for an item.
func (r *renderer) generate(start func() iterator) *generator {
	var next iterator
	return &generator{func() (value, bool) {
		r.enter()
		defer r.leave()
		if next == nil {
			next = start()
		}
		return next()
	}}
}

func keep(next iterator, wanted func(value) bool) iterator {
	return func() (value, bool) {
		for {
			if item, ok := next(); !ok || wanted(item) {
				return item, ok
			}
		}
	}
}

func (r *renderer) iterate(v value) iterator {
	switch v := r.defined(v).(type) {
	case *generator:
		return v.next
	case *list:
		return r.count(func(i int) (value, bool) {
			if i >= len(v.items) {
				return nil, false
			}
			return v.items[i], true
		})
	case *numbers:
		return r.count(func(i int) (value, bool) { return v.start + int64(i)*v.step, int64(i) < v.count })
	case *dict:
		return r.iterateView(&view{v, "keys"})
	case *view:
		return r.iterateView(v)
	}
	items, ok := r.sequence(v)
	if !ok {
		r.failf("cannot loop over a %s", typeName(v))
	}
	return r.iterate(&list{items})
}

// count returns an iterator over item(0), item(1) and so on.
func (r *renderer) count(item func(i int) (value, bool)) iterator {
	i, done := 0, false
	return func() (v value, ok bool) {
		r.spend(1)
		if !done {
			v, ok = item(i)
			i, done = i+1, !ok
		}
		return v, ok
	}
}

func (r *renderer) iterateView(v *view) iterator {
	d, resized := v.dict, v.dict.resized
	return r.count(func(i int) (value, bool) {
		switch {
		case d.resized != resized:
			r.failf("a dict changed its size during a loop over it")
		case i == d.len():
			return nil, false
		case v.kind == "keys":
			return d.keys[i], true
		case v.kind == "values":
			return d.values[i], true
		}
		r.spend(2)
		return tuple{d.keys[i], d.values[i]}, true
	})
}

// items returns a new slice of all that a loop over v would see.
func (r *renderer) items(v value) (items []value) {
	if n, ok := v.(*numbers); ok {
		r.spend(int(min(n.count, math.MaxInt32))) // before the memory is taken
	}
	next := r.iterate(v)
	for item, ok := next(); ok; item, ok = next() {
		r.spend(1)
		items = append(items, item)
	}
	return items
}

// sequence returns the items of a value that can be indexed by number.
func (r *renderer) sequence(v value) ([]value, bool) {
	switch items := plain(v).(type) {
	case *list:
		return items.items, true
	case tuple:
		return items, true
	case *numbers:
		return r.items(items), true
	case string:
		r.spend(len(items))
		characters := make([]value, 0, len(items))
		for c := range strings.SplitSeq(items, "") {
			characters = append(characters, like(v, c))
		}
		return characters, true
	}
	return nil, false
}
