package jinja

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"

	"github.com/dagmorph/dagmorph/internal/lang/python/repr"
)

// str is Python's str.
func (r *renderer) str(v value) string {
	if u, ok := v.(*undefined); ok && u.blank {
		return ""
	}
	if _, ok := asText(v); ok {
		return r.text(v)
	}
	return r.repr(v)
}

// repr is Python's repr, for the values whose repr says what they hold.
func (r *renderer) repr(v value) string {
	r.enter()
	defer r.leave()
	switch v := r.defined(v).(type) {
	case nil, givenNone:
		return "None"
	case bool:
		if v {
			return "True"
		}
		return "False"
	case int64:
		return strconv.FormatInt(v, 10)
	case float64:
		return repr.Float(v)
	case string:
		r.spend(len(v) / 4)
		return repr.String(v)
	case *list:
		return "[" + r.join(v.items, ", ", r.repr) + "]"
	case *group:
		return r.repr(v.tuple)
	case tuple:
		if len(v) == 1 {
			return "(" + r.repr(v[0]) + ",)"
		}
		return "(" + r.join(v, ", ", r.repr) + ")"
	case *dict:
		return "{" + r.join(r.items(&view{v, "items"}), ", ", func(pair value) string {
			return r.join(pair.(tuple), ": ", r.repr)
		}) + "}"
	case *view:
		return "dict_" + v.kind + "(" + r.repr(&list{r.items(v)}) + ")"
	case *function:
		r.refusef("printing the function %s without calling it", v.name)
	}
	r.refusef("printing a %s", typeName(v))
	return ""
}

func (r *renderer) join(items []value, separator string, format func(value) string) string {
	var b strings.Builder
	for i, item := range items {
		if i > 0 {
			r.write(&b, separator)
		}
		r.write(&b, format(item))
	}
	return b.String()
}

// json is what the filter tojson makes: sorted keys, and only ASCII that is
// harmless in HTML. margin is "" on one line, or else a newline with indentation.
func (r *renderer) json(v value, margin, indent string) string {
	r.enter()
	defer r.leave()
	enclose := func(brackets string, items []value, format func(value) string) string {
		switch {
		case len(items) == 0:
			return brackets
		case margin == "":
			return brackets[:1] + r.join(items, ", ", format) + brackets[1:]
		}
		r.reserve(len(margin) + len(indent))
		return brackets[:1] + margin + indent + r.join(items, ","+margin+indent, format) + margin + brackets[1:]
	}
	nested := func(item value) string { return r.json(item, margin+indent, indent) }
	switch v := plain(r.defined(v)).(type) {
	case nil:
		return "null"
	case bool:
		return strconv.FormatBool(v)
	case int64, float64:
		return r.repr(v)
	case string:
		r.spend(len(v) / 4)
		return quoteJSON(v)
	case *list, tuple:
		return enclose("[]", r.items(v), nested)
	case *dict:
		keys := r.items(v)
		slices.SortStableFunc(keys, r.order)
		return enclose("{}", keys, func(key value) string {
			item, _ := r.get(v, key)
			if key == nil || isNumber(key) {
				key = nested(key)
			}
			return quoteJSON(r.text(key)) + ": " + nested(item)
		})
	}
	r.failf("a %s cannot be written as JSON", typeName(v))
	return ""
}

func quoteJSON(text string) string {
	var b strings.Builder
	b.WriteByte('"')
	for _, c := range text {
		switch i := strings.IndexRune("\"\\\n\r\t\b\f", c); {
		case i >= 0:
			b.WriteString(`\` + `"\nrtbf`[i:i+1])
		case c >= ' ' && c <= '~' && !strings.ContainsRune("<>&'", c):
			b.WriteRune(c)
		default:
			for _, unit := range utf16.AppendRune(nil, c) {
				fmt.Fprintf(&b, `\u%04x`, unit)
			}
		}
	}
	b.WriteByte('"')
	return b.String()
}
