package eval

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/language"
)

type function = func(t *Thread, a Args) Value

func isSpace(r rune) bool { return unicode.IsSpace(r) || '\x1c' <= r && r <= '\x1f' }

func isCased(r rune) bool { return unicode.IsUpper(r) || unicode.IsLower(r) || unicode.IsTitle(r) }

func (t *Thread) strings(parts []string) []Value {
	t.allocate(len(parts))
	values := make([]Value, len(parts))
	for i, part := range parts {
		values[i] = Str(part)
	}
	return values
}

// stringMethod returns a method of s. One that is not here is left for later.
func stringMethod(self Str, name string) function {
	return func(t *Thread, a Args) Value {
		s := string(self)
		t.Spend(len(s) / 4)
		text := func() string { return t.String(t.only(a), "the argument of "+name) }
		switch name {
		case "format":
			return (&formatter{t: t, args: a}).format(s)
		case "format_map":
			f := &formatter{t: t}
			for key, v := range t.Mapping(t.only(a), "the mapping").All() {
				f.args.Named = append(f.args.Named, Named{t.String(key, "a key"), v})
			}
			return f.format(s)
		case "join":
			return t.join(self, t.Items(t.only(a)))
		case "split", "rsplit":
			return t.NewList(t.strings(t.split(s, a, name == "rsplit")))
		case "splitlines":
			if t.Unpack(a, 0); !strings.ContainsAny(s, "\r\v\f\x1c\x1d\x1e\u0085\u2028\u2029") {
				lines := slices.Collect(strings.Lines(s))
				for i := range lines {
					lines[i] = strings.TrimSuffix(lines[i], "\n")
				}
				return t.NewList(t.strings(lines))
			}
		case "strip", "lstrip", "rstrip":
			return Str(t.strip(s, a, name))
		case "replace":
			args := t.Unpack(a, 2, "old", "new", "count")
			old, with, count := t.String(args[0], "the text to replace"), Plain(args[1]), -1
			if args[2] != nil {
				count = t.integer(args[2])
			}
			if old != "" && count < 0 && (isString(with) || !IsKnown(with)) {
				return t.join(with, t.strings(strings.Split(s, old)))
			}
			t.allocateText(len(s) + (strings.Count(s, old)+1)*len(t.String(with, "the replacement")))
			return Str(strings.Replace(s, old, t.String(with, "the replacement"), count))
		case "startswith", "endswith":
			options, ok := Sequence(t.only(a))
			if !ok {
				options = a.Pos
			}
			return Bool(slices.ContainsFunc(options, func(option Value) bool {
				affix := t.String(option, "the argument of "+name)
				return name == "startswith" && strings.HasPrefix(s, affix) || name == "endswith" && strings.HasSuffix(s, affix)
			}))
		case "removeprefix":
			return Str(strings.TrimPrefix(s, text()))
		case "removesuffix":
			return Str(strings.TrimSuffix(s, text()))
		case "count":
			return Int(strings.Count(s, text()))
		case "find", "rfind", "index", "rindex", "partition", "rpartition":
			return t.search(s, text(), name)
		case "zfill":
			body := strings.TrimLeft(s[:min(len(s), 1)], "+-") + s[min(len(s), 1):]
			return layout{fill: '0', align: '=', width: t.width(t.only(a))}.pad(s[:len(s)-len(body)], body)
		case "ljust", "rjust":
			args := t.Unpack(a, 1, "width", "fillchar")
			l := layout{fill: ' ', align: "<>"[strings.IndexByte("lr", name[0])], width: t.width(args[0])}
			if args[1] != nil {
				l.fill, _ = utf8.DecodeRuneInString(t.String(args[1], "the fill character"))
			}
			return l.pad("", s)
		default:
			if v := changeOrTestCase(s, name); v != nil && len(a.Pos) == 0 {
				return v
			}
		}
		t.Unsupported("the method %s of a string", name)
		return nil
	}
}

func (t *Thread) width(v Value) int {
	n := max(t.integer(v), 0)
	t.allocateText(n)
	return n
}

func changeOrTestCase(s, name string) Value {
	lower := func(s string) string { return cases.Lower(language.Und).String(s) }
	all := func(test func(rune) bool) Value {
		return Bool(s != "" && !strings.ContainsFunc(s, func(r rune) bool { return !test(r) }))
	}
	ascii := !strings.ContainsFunc(s, func(r rune) bool { return r > unicode.MaxASCII })
	switch {
	case name == "lower":
		return Str(lower(s))
	case name == "upper":
		return Str(cases.Upper(language.Und).String(s))
	case name == "isspace":
		return all(isSpace)
	case name == "isalpha":
		return all(unicode.IsLetter)
	case !ascii && strings.ContainsFunc(s, func(r rune) bool { return r > 0xff || r > 0x7f && r < 0xc0 || r == 'ß' }):
		return nil // beyond the accented letters, Python's tables have special cases
	case name == "capitalize" || name == "title":
		first := true
		return Str(strings.Map(func(r rune) rune {
			defer func() { first = name == "title" && !isCased(r) }()
			if first {
				return unicode.ToTitle(r)
			}
			return unicode.ToLower(r)
		}, s))
	case name == "isdigit" || name == "isdecimal" || name == "isnumeric":
		return all(unicode.IsDigit)
	case name == "isalnum":
		return all(func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) })
	case name == "islower":
		return Bool(strings.ContainsFunc(s, isCased) && !strings.ContainsFunc(s, unicode.IsUpper))
	case name == "isupper":
		return Bool(strings.ContainsFunc(s, isCased) && !strings.ContainsFunc(s, unicode.IsLower))
	}
	return nil
}

func (t *Thread) strip(s string, a Args, name string) string {
	drop := isSpace
	if chars := t.Unpack(a, 0, "chars")[0]; chars != nil && chars != None {
		set := t.String(chars, "the argument of "+name)
		t.Spend(len(s) * len(set) / bytesPerStep / bytesPerStep)
		drop = func(r rune) bool { return strings.ContainsRune(set, r) }
	}
	if name != "rstrip" {
		s = strings.TrimLeftFunc(s, drop)
	}
	if name != "lstrip" {
		s = strings.TrimRightFunc(s, drop)
	}
	return s
}

func reverse(s string) string {
	runes := []rune(s)
	slices.Reverse(runes)
	return string(runes)
}

func (t *Thread) split(s string, a Args, fromRight bool) (parts []string) {
	args, limit := t.Unpack(a, 0, "sep", "maxsplit"), -1
	if args[1] != nil {
		limit = min(t.integer(args[1]), len(s))
	}
	turn := func(s string) string { return s }
	if fromRight {
		turn = reverse
	}
	if s = turn(s); args[0] != nil && args[0] != None {
		separator := turn(t.String(args[0], "the separator"))
		if separator == "" {
			t.Raise("ValueError", "empty separator")
		}
		if limit >= 0 {
			limit++
		}
		parts = strings.SplitN(s, separator, limit)
	} else {
		for s = strings.TrimLeftFunc(s, isSpace); s != ""; s = strings.TrimLeftFunc(s, isSpace) {
			end := strings.IndexFunc(s, isSpace)
			if end < 0 || len(parts) == limit {
				end = len(s)
			}
			parts, s = append(parts, s[:end]), s[end:]
		}
	}
	if fromRight {
		slices.Reverse(parts)
		for i := range parts {
			parts[i] = reverse(parts[i])
		}
	}
	return parts
}

func (t *Thread) search(s, part, method string) Value {
	i := strings.Index(s, part)
	if method[0] == 'r' {
		i = strings.LastIndex(s, part)
	}
	switch partition := strings.HasSuffix(method, "partition"); {
	case partition && part == "":
		t.Raise("ValueError", "empty separator")
	case partition && i >= 0:
		return NewTuple(Str(s[:i]), Str(part), Str(s[i+len(part):]))
	case method == "partition":
		return NewTuple(Str(s), Str(""), Str(""))
	case partition:
		return NewTuple(Str(""), Str(""), Str(s))
	case i >= 0:
		return Int(utf8.RuneCountInString(s[:i]))
	case strings.HasSuffix(method, "index"):
		t.Raise("ValueError", "substring not found")
	}
	return Int(-1)
}

// dedent is textwrap.dedent.
func dedent(s string) string {
	lines := strings.Split(s, "\n")
	margin, found := "", false
	for i, line := range lines {
		body := strings.TrimLeft(line, " \t")
		if body == "" {
			lines[i] = ""
			continue
		}
		if !found {
			margin, found = line[:len(line)-len(body)], true
		}
		for !strings.HasPrefix(line, margin) {
			margin = margin[:len(margin)-1]
		}
	}
	for i := range lines {
		lines[i] = strings.TrimPrefix(lines[i], margin)
	}
	return strings.Join(lines, "\n")
}
