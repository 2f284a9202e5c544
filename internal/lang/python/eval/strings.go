package eval

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/dagmorph/dagmorph/internal/lang/python/str"
)

type function = func(t *Thread, a Args) Value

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
			mapping := t.Mapping(t.only(a), "the mapping")
			if mapping.missing != nil {
				t.Unsupported("format_map with a defaultdict")
			}
			for key, v := range mapping.All() {
				f.args.Named = append(f.args.Named, Named{t.String(key, "a key"), v})
			}
			return f.format(s)
		case "join":
			return t.join(self, t.Items(t.only(a)))
		case "split", "rsplit":
			return t.NewList(t.strings(t.split(str.SideOf(name), s, a)))
		case "splitlines":
			t.Unpack(a, 0)
			return t.NewList(t.strings(str.Lines(s)))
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
			options := a.Pos
			if several, ok := t.only(a).(*Tuple); ok {
				options = several.Items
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
			return Str(str.Zfill(s, t.width(t.only(a))))
		case "ljust", "rjust", "center":
			args := t.Unpack(a, 1, "width", "fillchar")
			fill := ' '
			if args[1] != nil {
				fill, _ = utf8.DecodeRuneInString(t.String(args[1], "the fill character"))
			}
			return Str(str.Justify(name, s, t.width(args[0]), fill))
		case "upper", "lower", "capitalize", "title":
			if changed, ok := str.ChangeCase(name, s); ok && len(a.Pos) == 0 {
				return Str(changed)
			}
		default:
			if v := testCharacters(s, name); v != nil && len(a.Pos) == 0 {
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

// testCharacters is isdigit and its kin. It returns nil for another method, or if it cannot tell.
func testCharacters(s, name string) Value {
	all := func(test func(rune) bool) Value {
		return Bool(s != "" && !strings.ContainsFunc(s, func(r rune) bool { return !test(r) }))
	}
	switch {
	case name == "isspace":
		return all(str.IsSpace)
	case name == "isalpha":
		return all(unicode.IsLetter)
	case strings.ContainsFunc(s, func(r rune) bool { return r > 0xff || r > 0x7f && r < 0xc0 || r == 'ß' }):
		return nil // beyond the accented letters, Python's tables have special cases
	case name == "isdigit" || name == "isdecimal" || name == "isnumeric":
		return all(unicode.IsDigit)
	case name == "isalnum":
		return all(func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) })
	case name == "islower":
		return Bool(strings.ContainsFunc(s, str.IsCased) && !strings.ContainsFunc(s, unicode.IsUpper))
	case name == "isupper":
		return Bool(strings.ContainsFunc(s, str.IsCased) && !strings.ContainsFunc(s, unicode.IsLower))
	}
	return nil
}

func (t *Thread) strip(s string, a Args, name string) string {
	drop := str.IsSpace
	if chars := t.Unpack(a, 0, "chars")[0]; chars != nil && chars != None {
		set := t.String(chars, "the argument of "+name)
		t.Spend(len(s) * len(set) / bytesPerStep / bytesPerStep)
		drop = func(r rune) bool { return strings.ContainsRune(set, r) }
	}
	return str.Strip(name, s, drop)
}

func (t *Thread) split(side str.Side, s string, a Args) []string {
	args := t.Unpack(a, 0, "sep", "maxsplit")
	separator, cuts := "", -1
	if args[0] != nil && args[0] != None {
		separator = t.separator(t.String(args[0], "the separator"))
	}
	if args[1] != nil {
		cuts = t.integer(args[1])
	}
	return side.Split(s, separator, cuts)
}

func (t *Thread) separator(text string) string {
	if text == "" {
		t.Raise("ValueError", "empty separator")
	}
	return text
}

func (t *Thread) search(s, part, method string) Value {
	side := str.SideOf(method)
	if strings.HasSuffix(method, "partition") {
		before, found, after := side.Partition(s, t.separator(part))
		return NewTuple(Str(before), Str(found), Str(after))
	}
	i := side.Find(s, part)
	if i < 0 && strings.HasSuffix(method, "index") {
		t.Raise("ValueError", "substring not found")
	}
	return Int(i)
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
			margin = line[:len(line)-len(body)]
			found = true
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
