package jinja

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/dagmorph/dagmorph/internal/lang/python/str"
)

// A stringFunc is a method of strings, or the filter made from one.
type stringFunc func(r *renderer, s string, args []value) value

func stringMethod(name string) (string, builtinFunc) {
	params, run := stringFunction(name)
	if run == nil {
		return "", nil
	}
	return params, func(r *renderer, v value, a []value) value { return run(r, r.text(v), a) }
}

func stringFunction(name string) (params string, run stringFunc) {
	switch name {
	case "upper", "lower", "capitalize", "title":
		return "", func(r *renderer, s string, _ []value) value { return r.changeCase(name, s) }
	case "strip", "lstrip", "rstrip":
		return "(chars)?", func(r *renderer, s string, a []value) value { return r.strip(name, s, a[0]) }
	case "replace":
		return "(old) (new) (count)?", func(r *renderer, s string, a []value) value {
			return r.replace(s, r.text(a[0]), r.text(a[1]), r.intOr(a[2], -1))
		}
	case "split", "rsplit":
		return "sep? maxsplit?", func(r *renderer, s string, a []value) value {
			return r.split(str.SideOf(name), s, a[0], r.intOr(a[1], -1))
		}
	case "splitlines":
		return "", func(r *renderer, s string, _ []value) value { return r.textList(r.lines(s)) }
	case "partition", "rpartition":
		return "(sep)", func(r *renderer, s string, a []value) value {
			before, found, after := str.SideOf(name).Partition(s, r.separator(a[0]))
			return tuple{before, found, after}
		}
	case "join":
		return "(items)", func(r *renderer, s string, a []value) value { return r.join(r.items(a[0]), s, r.text) }
	case "startswith":
		return "(prefix)", hasAffix(strings.HasPrefix)
	case "endswith":
		return "(suffix)", hasAffix(strings.HasSuffix)
	case "removeprefix":
		return "(prefix)", func(r *renderer, s string, a []value) value { return strings.TrimPrefix(s, r.text(a[0])) }
	case "removesuffix":
		return "(suffix)", func(r *renderer, s string, a []value) value { return strings.TrimSuffix(s, r.text(a[0])) }
	case "count":
		return "(text)", func(r *renderer, s string, a []value) value { return int64(strings.Count(s, r.text(a[0]))) }
	case "find", "rfind", "index":
		return "(text)", func(r *renderer, s string, a []value) value { return r.find(name, s, r.text(a[0])) }
	case "ljust", "rjust", "center":
		return "(width) (fill)?", func(r *renderer, s string, a []value) value {
			return r.justify(name, s, r.width(a[0]), r.text(or(a[1], " ")))
		}
	case "zfill":
		return "(width)", func(r *renderer, s string, a []value) value {
			r.reserve(r.width(a[0]))
			return str.Zfill(s, r.width(a[0]))
		}
	case "isdigit":
		return "", func(r *renderer, s string, _ []value) value {
			return r.withoutOtherDigits(s) != "" && strings.Trim(s, "0123456789") == ""
		}
	case "format":
		return "**", func(r *renderer, s string, a []value) value { return r.braceFormat(s, a[0].(arguments)) }
	}
	return "", nil
}

// withoutOtherDigits returns s, unless it has digits of another script, which
// Python reads as numbers.
func (r *renderer) withoutOtherDigits(s string) string {
	if strings.ContainsFunc(s, func(c rune) bool { return c >= utf8.RuneSelf && unicode.IsNumber(c) }) {
		r.refusef("reading digits other than 0 to 9")
	}
	return s
}

func hasAffix(has func(s, affix string) bool) stringFunc {
	return func(r *renderer, s string, a []value) value {
		choices, ok := a[0].(tuple)
		if !ok {
			choices = tuple{a[0]}
		}
		r.spend(len(choices))
		return slices.ContainsFunc(choices, func(affix value) bool { return has(s, r.text(affix)) })
	}
}

func (r *renderer) changeCase(method, s string) string {
	r.spend(1 + len(s)/8)
	if !str.IsASCII(s) || method == "title" || method == "capitalize" {
		r.spend(len(s))
	}
	changed, ok := str.ChangeCase(method, s)
	if !ok {
		r.refusef("%s of %.30q", method, s)
	}
	return changed
}

func (r *renderer) strip(how, s string, chars value) string {
	unwanted := str.IsSpace
	if chars != nil {
		set := r.text(chars)
		unwanted = func(c rune) bool {
			r.reserve(len(set))
			return strings.ContainsRune(set, c)
		}
	}
	return str.Strip(how, s, unwanted)
}

func (r *renderer) replace(s, old, replacement string, most int64) string {
	n := strings.Count(s, old)
	if most >= 0 {
		n = int(min(int64(n), most))
	}
	r.spend(n)
	r.reserve(len(s) + n*(len(replacement)-len(old)))
	return strings.Replace(s, old, replacement, n)
}

func (r *renderer) textList(texts []string) *list {
	l := &list{make([]value, len(texts))}
	for i, text := range texts {
		l.items[i] = text
	}
	return l
}

func (r *renderer) split(side str.Side, s string, separator value, cuts int64) *list {
	between := ""
	if separator != nil {
		between = r.separator(separator)
	}
	parts := side.Split(s, between, int(min(cuts, int64(len(s)))))
	r.spend(3 * len(parts))
	return r.textList(parts)
}

func (r *renderer) separator(v value) string {
	if r.text(v) == "" {
		r.failf("the separator is empty")
	}
	return r.text(v)
}

func (r *renderer) lines(s string) []string {
	lines := str.Lines(s)
	r.spend(3 * len(lines))
	return lines
}

func (r *renderer) find(method, s, wanted string) int64 {
	i := str.SideOf(method).Find(s, wanted)
	if i < 0 && method == "index" {
		r.failf("the string lacks %.40q", wanted)
	}
	return int64(i)
}

func (r *renderer) justify(method, s string, width int, fill string) string {
	if utf8.RuneCountInString(fill) != 1 {
		r.failf("the fill must be one character")
	}
	r.reserve(max(len(s), width*len(fill)))
	return str.Justify(method, s, width, []rune(fill)[0])
}
