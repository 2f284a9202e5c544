package dag

import "slices"

// A Dict is an ordered set of named values, with no name twice.
type Dict []Entry

// An Entry is one named value of a [Dict].
type Entry struct {
	Key   string
	Value Value
}

func (d Dict) index(key string) int {
	return slices.IndexFunc(d, func(e Entry) bool { return e.Key == key })
}

// Get returns the value under key, or nil if there is none.
func (d Dict) Get(key string) Value {
	if i := d.index(key); i >= 0 {
		return d[i].Value
	}
	return nil
}

// With returns a copy of d with value under key, in its old place or else last.
// A nil value removes the key, so optional values can be passed on unchecked.
func (d Dict) With(key string, value Value) Dict {
	if value == nil {
		return d.Without(key)
	}
	i := d.index(key)
	if i < 0 {
		i = len(d)
	}
	with := make(Dict, max(len(d), i+1))
	copy(with, d)
	with[i] = Entry{key, value}
	return with
}

// Without returns a copy of d that lacks the given keys.
func (d Dict) Without(keys ...string) Dict {
	return slices.DeleteFunc(slices.Clone(d), func(e Entry) bool { return slices.Contains(keys, e.Key) })
}

func (d Dict) equal(other Dict) bool {
	if len(d) != len(other) {
		return false
	}
	if len(d) == 0 || &d[0] == &other[0] {
		return true
	}
	var byKey map[string]Value // made only if the orders differ
	for i, e := range d {
		value := other[i].Value
		if other[i].Key != e.Key {
			if byKey == nil {
				byKey = make(map[string]Value, len(other))
				for _, o := range other {
					byKey[o.Key] = o.Value
				}
			}
			value = byKey[e.Key]
		}
		if !Equal(e.Value, value) {
			return false
		}
	}
	return true
}
