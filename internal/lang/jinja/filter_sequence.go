package jinja

import (
	"slices"
	"strconv"
	"strings"

	"github.com/dagmorph/dagmorph/internal/lang/python/str"
)

func sequenceFilter(name string) (params string, run builtinFunc) {
	switch name {
	case "length", "count":
		return "", func(r *renderer, v value, _ []value) value { return r.length(v) }
	case "list":
		return "", func(r *renderer, v value, _ []value) value { return &list{r.items(r.unmarked(v))} }
	case "first":
		return "", func(r *renderer, v value, _ []value) value { return r.orAbsent(r.iterate(r.unmarked(v))()) }
	case "last":
		return "", func(r *renderer, v value, _ []value) value {
			r.length(v) // a generator has no last item
			return r.orAbsent(r.item(tuple(r.items(r.unmarked(v))), int64(-1)))
		}
	case "reverse":
		return "", reverse
	case "join":
		return "d? attribute?", func(r *renderer, v value, a []value) value {
			return r.join(r.items(v), r.str(or(a[0], "")), func(item value) string { return r.str(r.at(item, a[1], nil)) })
		}
	case "sum":
		return "attribute? start?", sum
	case "min", "max":
		return "case_sensitive? attribute?", func(r *renderer, v value, a []value) value {
			items := r.sorted(r.items(r.unmarked(v)), name == "max", r.sortKey(a[1], nil, a[0]))
			return r.orAbsent(r.item(tuple(items), int64(0)))
		}
	case "sort":
		return "reverse? case_sensitive? attribute?", sort
	case "dictsort":
		return "case_sensitive? by? reverse?", func(r *renderer, v value, a []value) value {
			place := slices.Index([]string{"key", "value"}, r.text(or(a[1], "key")))
			if place < 0 {
				r.failf("dictsort sorts by key or by value")
			}
			pairs := r.items(&view{r.mapping(v), "items"})
			return &list{r.sorted(pairs, r.flag(a[2]), r.sortKey(int64(place), nil, a[0]))}
		}
	case "groupby":
		return "attribute default? case_sensitive?", groupBy
	case "items":
		return "", lazy(func(r *renderer, v value, _ []value) iterator { return r.iterate(&view{r.mapping(v), "items"}) })
	case "unique":
		return "case_sensitive? attribute?", lazy(unique)
	case "batch":
		return "linecount fill_with?", lazy(batch)
	case "map":
		return "**", lazy(mapItems)
	case "select", "reject", "selectattr", "rejectattr":
		return "**", lazy(func(r *renderer, v value, a []value) iterator { return r.selectItems(name, v, a[0].(arguments)) })
	}
	return "", nil
}

func lazy(start func(r *renderer, v value, a []value) iterator) builtinFunc {
	return func(r *renderer, v value, a []value) value {
		return r.generate(func() iterator { return start(r, r.unmarked(v), a) })
	}
}

// unmarked returns v for a loop over it, in which marked text yields plain characters.
func (r *renderer) unmarked(v value) value { return plain(r.defined(v)) }

func (r *renderer) orAbsent(v value, ok bool) value {
	if !ok {
		return &undefined{name: "items", owner: "this sequence", pos: r.pos}
	}
	return v
}

// flag returns an optional argument that Python wants as a number.
func (r *renderer) flag(v value) bool { return r.intOr(v, 0) != 0 }

func reverse(r *renderer, v value, _ []value) value {
	items := r.items(v)
	slices.Reverse(items)
	switch v.(type) {
	case string, markup:
		return like(v, r.join(items, "", r.str))
	case *generator:
		return &list{items}
	}
	return &generator{r.iterate(&list{items})}
}

// at follows an attribute argument such as "owner.name" from item.
func (r *renderer) at(item, attribute, otherwise value) value {
	step := func(key value) {
		r.spend(1)
		item = r.subscript(item, key, "")
		if otherwise != nil && is[*undefined](item) {
			item = otherwise
		}
	}
	if _, ok := asText(attribute); ok {
		for part := range strings.SplitSeq(r.withoutOtherDigits(r.text(attribute)), ".") {
			if n, err := strconv.ParseUint(part, 10, 63); err == nil {
				step(int64(n))
			} else {
				step(part)
			}
		}
	} else if attribute != nil {
		step(attribute)
	}
	return item
}

func (r *renderer) sortKey(attribute, otherwise, caseSensitive value) func(value) value {
	return func(item value) value {
		key := r.at(item, attribute, otherwise)
		if s, ok := asText(key); ok && !r.truth(caseSensitive) {
			return r.changeCase("lower", s)
		}
		return key
	}
}

func (r *renderer) sorted(items []value, descending bool, key func(value) value) []value {
	pairs := make([][2]value, len(items))
	r.spend(2 * len(items))
	for i, item := range items {
		pairs[i] = [2]value{key(item), item}
	}
	slices.SortStableFunc(pairs, func(a, b [2]value) int {
		if descending {
			a, b = b, a
		}
		return r.order(a[0], b[0])
	})
	for i, pair := range pairs {
		items[i] = pair[1]
	}
	return items
}

func sort(r *renderer, v value, a []value) value {
	attributes := []value{a[2]}
	if names, ok := asText(a[2]); ok {
		attributes = r.split(str.Left, names, ",", -1).items
	}
	return &list{r.sorted(r.items(r.unmarked(v)), r.flag(a[0]), func(item value) value {
		key := make(tuple, len(attributes))
		for i, attribute := range attributes {
			key[i] = r.sortKey(attribute, nil, a[1])(item)
		}
		return key
	})}
}

func groupBy(r *renderer, v value, a []value) value {
	key := r.sortKey(a[0], a[1], a[2])
	groups := new(list)
	var members *list
	for _, item := range r.sorted(r.items(r.unmarked(v)), false, key) {
		if members == nil || !r.equal(key(members.items[0]), key(item)) {
			members = new(list)
			groups.items = append(groups.items, &group{tuple{r.at(item, a[0], a[1]), members}})
		}
		members.items = append(members.items, item)
	}
	return groups
}

func sum(r *renderer, v value, a []value) value {
	total := or(a[1], int64(0))
	if _, isText := asText(total); isText {
		r.failf("sum does not add strings; use join")
	}
	for _, item := range r.items(v) {
		item = r.at(item, a[0], nil)
		before := total
		total = r.binary("+", total, item)
		// From version 3.12 Python makes up for rounding, so only exact sums are certain.
		if f, ok := total.(float64); ok && (f-r.float(before) != r.float(item) || f-r.float(item) != r.float(before)) {
			r.refusef("a sum of floats that needs rounding")
		}
	}
	return total
}

func unique(r *renderer, v value, a []value) iterator {
	seen, key := new(dict), r.sortKey(a[1], nil, a[0])
	return keep(r.iterate(v), func(item value) bool {
		before := seen.len()
		r.put(seen, key(item), nil)
		return seen.len() > before
	})
}

func batch(r *renderer, v value, a []value) iterator {
	size := r.width(a[0])
	if size == 0 {
		r.refusef("a batch of no items")
	}
	var rows []value
	for items := range slices.Chunk(r.items(v), size) {
		if a[1] != nil {
			items = r.concat(items, r.repeat(tuple{a[1]}, int64(size-len(items))).(tuple))
		}
		rows = append(rows, &list{items})
	}
	return r.iterate(&list{rows})
}

func mapItems(r *renderer, v value, a []value) iterator {
	if !r.truth(v) {
		return r.iterate(tuple{})
	}
	args := a[0].(arguments)
	var convert func(item value) value
	if len(args.positional) == 0 {
		convert = r.apply(&builtin{"map", "attribute default?", func(r *renderer, _ value, a []value) value {
			return func(item value) value { return r.at(item, a[0], a[1]) }
		}}, nil, args).(func(value) value)
	} else {
		filter := r.filterNamed(r.text(args.positional[0]))
		args.positional = args.positional[1:]
		convert = func(item value) value { return r.apply(filter, item, args) }
	}
	next := r.iterate(v)
	return func() (value, bool) {
		item, ok := next()
		if !ok {
			return nil, false
		}
		return convert(item), true
	}
}

func (r *renderer) selectItems(how string, v value, args arguments) iterator {
	if !r.truth(v) {
		return r.iterate(tuple{})
	}
	var attribute value
	if strings.HasSuffix(how, "attr") {
		if len(args.positional) == 0 {
			r.failf("%s needs the name of an attribute", how)
		}
		attribute, args.positional = args.positional[0], args.positional[1:]
	}
	passes := r.truth
	if len(args.positional) > 0 {
		test := r.testNamed(r.text(args.positional[0]))
		args.positional = args.positional[1:]
		passes = func(item value) bool { return r.truth(r.apply(test, item, args)) }
	}
	return keep(r.iterate(v), func(item value) bool {
		return passes(r.at(item, attribute, nil)) == strings.HasPrefix(how, "select")
	})
}
