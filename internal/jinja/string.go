package jinja

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/language"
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
			return r.split(s, a[0], r.intOr(a[1], -1), name == "rsplit")
		}
	case "splitlines":
		return "", func(r *renderer, s string, _ []value) value { return r.textList(r.lines(s)) }
	case "partition", "rpartition":
		return "(sep)", func(r *renderer, s string, a []value) value { return r.partition(s, r.text(a[0]), name[0] == 'r') }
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
			sign := ""
			if strings.HasPrefix(s, "-") || strings.HasPrefix(s, "+") {
				sign, s = s[:1], s[1:]
			}
			return r.pad(spec{fill: "0", align: '=', width: r.width(a[0])}, sign, s)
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

func isASCII(s string) bool {
	return !strings.ContainsFunc(s, func(c rune) bool { return c >= utf8.RuneSelf })
}

func isCased(c rune) bool {
	return unicode.In(c, unicode.Lower, unicode.Upper, unicode.Title, unicode.Other_Lowercase, unicode.Other_Uppercase)
}

func (r *renderer) changeCase(how, s string) string {
	r.spend(1 + len(s)/8)
	switch ascii := isASCII(s); {
	case how == "upper" && ascii:
		return strings.ToUpper(s)
	case how == "lower" && ascii:
		return strings.ToLower(s)
	case how == "upper":
		r.spend(len(s))
		return cases.Upper(language.Und).String(s)
	case strings.ContainsRune(s, 'Σ') && how != "lower": // its lower case depends on its neighbours
		r.refusef("%s of a capital sigma", how)
	case how == "lower":
		r.spend(len(s))
		return cases.Lower(language.Und).String(s)
	}
	var b strings.Builder
	first := true
	for _, c := range s {
		switch {
		case !first:
			b.WriteString(r.changeCase("lower", string(c)))
		case utf8.RuneCountInString(r.changeCase("upper", string(c))) > 1:
			r.refusef("%s of %c", how, c)
		default:
			b.WriteRune(unicode.ToTitle(c))
		}
		first = how == "title" && !isCased(c)
	}
	return b.String()
}

func (r *renderer) strip(how, s string, chars value) string {
	unwanted := isSpace
	if chars != nil {
		set := r.text(chars)
		unwanted = func(c rune) bool {
			r.reserve(len(set))
			return strings.ContainsRune(set, c)
		}
	}
	if how != "rstrip" {
		s = strings.TrimLeftFunc(s, unwanted)
	}
	if how != "lstrip" {
		s = strings.TrimRightFunc(s, unwanted)
	}
	return s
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

func (r *renderer) split(s string, separator value, most int64, fromRight bool) *list {
	// cut takes one part off s, from the end at which splitting starts.
	cut := func() (part string, ok bool) {
		parts := r.partition(s, r.text(separator), fromRight)
		before, after := parts[0].(string), parts[2].(string)
		if fromRight {
			before, after = after, before
		}
		if ok = parts[1] != ""; ok {
			s = after
		}
		return before, ok
	}
	if separator == nil {
		cut = func() (part string, ok bool) {
			if fromRight {
				rest := strings.TrimRightFunc(s, func(c rune) bool { return !isSpace(c) })
				part, s = s[len(rest):], r.strip("rstrip", rest, nil)
			} else {
				rest := strings.TrimLeftFunc(s, func(c rune) bool { return !isSpace(c) })
				part, s = s[:len(s)-len(rest)], trimLeft(rest)
			}
			return part, part != ""
		}
		if fromRight {
			s = r.strip("rstrip", s, nil)
		} else {
			s = trimLeft(s)
		}
	} else if r.text(separator) == "" {
		r.failf("the separator is empty")
	}
	var parts []string
	for int64(len(parts)) != most {
		r.spend(3)
		part, ok := cut()
		if !ok {
			break
		}
		parts = append(parts, part)
	}
	if separator != nil || s != "" {
		parts = append(parts, s)
	}
	if fromRight {
		slices.Reverse(parts)
	}
	return r.textList(parts)
}

func (r *renderer) partition(s, separator string, fromRight bool) tuple {
	if separator == "" {
		r.failf("the separator is empty")
	}
	index, whole := strings.Index, tuple{s, "", ""}
	if fromRight {
		index, whole = strings.LastIndex, tuple{"", "", s}
	}
	if i := index(s, separator); i >= 0 {
		return tuple{s[:i], separator, s[i+len(separator):]}
	}
	return whole
}

// lines is Python's str.splitlines.
func (r *renderer) lines(s string) (lines []string) {
	for s != "" {
		r.spend(3)
		i := strings.IndexAny(s, "\n\r\v\f\x1c\x1d\x1e\u0085\u2028\u2029")
		if i < 0 {
			return append(lines, s)
		}
		_, size := utf8.DecodeRuneInString(s[i:])
		if strings.HasPrefix(s[i:], "\r\n") {
			size = 2
		}
		lines, s = append(lines, s[:i]), s[i+size:]
	}
	return lines
}

func (r *renderer) find(how, s, wanted string) int64 {
	i := strings.Index(s, wanted)
	if how == "rfind" {
		i = strings.LastIndex(s, wanted)
	}
	if i >= 0 {
		return int64(utf8.RuneCountInString(s[:i]))
	}
	if how == "index" {
		r.failf("the string lacks %.40q", wanted)
	}
	return -1
}

func (r *renderer) justify(how, s string, width int, fill string) string {
	if utf8.RuneCountInString(fill) != 1 {
		r.failf("the fill must be one character")
	}
	switch how {
	case "ljust":
		return r.pad(spec{fill: fill, align: '<', width: width}, "", s)
	case "center":
		length := utf8.RuneCountInString(s)
		spare := max(0, width-length)
		left := spare/2 + spare&width&1 // Python's rule for an odd spare
		return r.justify("ljust", r.justify("rjust", s, length+left, fill), width, fill)
	}
	return r.pad(spec{fill: fill, width: width}, "", s)
}
