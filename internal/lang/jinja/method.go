package jinja

import (
	"slices"
	"strings"
)

// The attributes of Python's types that are not implemented here. Asking for one
// is refused, where any other unknown name is merely undefined.
const (
	otherStringAttributes = "casefold encode expandtabs format_map isalnum isalpha isascii isdecimal isidentifier islower " +
		"isnumeric isprintable isspace istitle isupper maketrans rindex swapcase translate"
	otherListAttributes   = "clear reverse sort"
	otherDictAttributes   = "clear fromkeys popitem"
	otherNumberAttributes = "as_integer_ratio bit_count bit_length conjugate denominator from_bytes from_number fromhex hex " +
		"imag is_integer numerator real to_bytes"
)

// method returns the method of that name, bound to object.
func (r *renderer) method(object value, name string) (value, bool) {
	var (
		params, others string
		run            builtinFunc
	)
	switch object.(type) {
	case string:
		params, run = stringMethod(name)
		others = otherStringAttributes
	case *list:
		params, run = listMethod(name)
		others = otherListAttributes
	case tuple, *group:
		params, run = sequenceMethod(name)
	case *dict:
		params, run = dictMethod(name)
		others = otherDictAttributes
	case int64, float64, bool:
		others = otherNumberAttributes
	default:
		others = name
	}
	if run != nil {
		return bound(object, name, params, run), true
	}
	for other := range strings.FieldsSeq(others) {
		if other == name {
			r.refusef("the attribute %s of a %s", name, typeName(object))
		}
	}
	return nil, false
}

func sequenceMethod(name string) (params string, run builtinFunc) {
	switch name {
	case "index":
		return "(value)", func(r *renderer, v value, a []value) value { return int64(r.indexOf(v, a[0])) }
	case "count":
		return "(value)", func(r *renderer, v value, a []value) value {
			return int64(len(slices.DeleteFunc(r.items(v), func(item value) bool { return !r.equal(item, a[0]) })))
		}
	}
	return "", nil
}

func (r *renderer) indexOf(sequence, wanted value) int {
	i := slices.IndexFunc(r.items(sequence), func(item value) bool { return r.equal(item, wanted) })
	if i < 0 {
		r.failf("the %s lacks that item", typeName(sequence))
	}
	return i
}

func listMethod(name string) (params string, run builtinFunc) {
	change := func(changed func(r *renderer, l *list, a []value) []value) builtinFunc {
		return func(r *renderer, v value, a []value) value {
			l := v.(*list)
			l.items = changed(r, l, a)
			return nil
		}
	}
	switch name {
	case "append":
		return "(item)", change(func(_ *renderer, l *list, a []value) []value { return append(l.items, a[0]) })
	case "extend":
		return "(items)", change(func(r *renderer, l *list, a []value) []value {
			more := r.items(a[0])
			return append(l.items, more...)
		})
	case "insert":
		return "(index) (item)", change(func(r *renderer, l *list, a []value) []value {
			i, n := r.integer(a[0]), int64(len(l.items))
			r.spend(len(l.items))
			if i < 0 {
				i += n
			}
			return slices.Insert(l.items, int(max(0, min(i, n))), a[1])
		})
	case "remove":
		return "(item)", change(func(r *renderer, l *list, a []value) []value {
			i := r.indexOf(l, a[0])
			return slices.Delete(l.items, i, i+1)
		})
	case "pop":
		return "(index)?", popItem
	case "copy":
		return "", func(r *renderer, v value, _ []value) value { return &list{r.items(v)} }
	}
	return sequenceMethod(name)
}

func popItem(r *renderer, v value, a []value) value {
	l, i := v.(*list), r.intOr(a[0], -1)
	item, ok := r.item(l, i)
	if !ok {
		r.failf("the list has no item %d", i)
	}
	if i < 0 {
		i += int64(len(l.items))
	}
	r.spend(len(l.items) - int(i))
	l.items = slices.Delete(l.items, int(i), int(i)+1)
	return item
}

func dictMethod(name string) (params string, run builtinFunc) {
	switch name {
	case "keys", "values", "items":
		return "", func(_ *renderer, v value, _ []value) value { return &view{v.(*dict), name} }
	case "get", "setdefault", "pop":
		return "(key) (default)?", func(r *renderer, v value, a []value) value {
			d := v.(*dict)
			item, found := r.get(d, a[0])
			switch {
			case found && name == "pop":
				r.remove(d, a[0])
			case !found && name == "pop" && a[1] == nil:
				r.defined(r.absent(d, a[0], ""))
			case !found:
				item = or(a[1], nil)
				if name == "setdefault" {
					r.put(d, a[0], item)
				}
			}
			return item
		}
	case "update":
		return "**", func(r *renderer, v value, a []value) value {
			r.update(v.(*dict), a[0].(arguments))
			return nil
		}
	case "copy":
		return "", func(r *renderer, v value, _ []value) value {
			return r.update(new(dict), arguments{positional: []value{v}})
		}
	}
	return "", nil
}
