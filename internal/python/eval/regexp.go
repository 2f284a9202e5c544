package eval

import (
	"cmp"
	"regexp"
	"strings"
	"unicode"
)

// regexpFunc returns a function of re, or nil. We carry it out where Go's
// expressions agree with Python's: on one line of ASCII, without flags.
func regexpFunc(name string) function {
	switch name {
	case "re.match", "re.fullmatch", "re.search":
		return func(t *Thread, a Args) Value {
			args := t.Unpack(a, 2, "pattern", "string")
			form := map[string]string{"re.match": `^(?:@)`, "re.fullmatch": `^(?:@)$`, "re.search": `@`}[name]
			re, s := t.compile(form, args[0], args[1])
			if spans := re.FindStringSubmatchIndex(s); spans != nil {
				return &found{re, s, spans}
			}
			return None
		}
	case "re.findall":
		return func(t *Thread, a Args) Value {
			args := t.Unpack(a, 2, "pattern", "string")
			re, s := t.compileSplitter(args[0], args[1])
			t.requireRegular(re.NumSubexp() <= 1)
			var texts []string
			for _, groups := range re.FindAllStringSubmatch(s, -1) {
				texts = append(texts, groups[len(groups)-1])
			}
			return t.NewList(t.strings(texts))
		}
	case "re.split":
		return func(t *Thread, a Args) Value {
			args := t.Unpack(a, 2, "pattern", "string")
			re, s := t.compileSplitter(args[0], args[1])
			t.requireRegular(re.NumSubexp() == 0)
			return t.NewList(t.strings(re.Split(s, -1)))
		}
	case "re.sub":
		return func(t *Thread, a Args) Value {
			args := t.Unpack(a, 3, "pattern", "repl", "string")
			re, s := t.compileSplitter(args[0], args[2])
			with, ok := t.known(args[1]).(Str)
			t.requireRegular(ok && !strings.Contains(string(with), `\`))
			return t.join(with, t.strings(re.Split(s, -1)))
		}
	}
	return nil
}

// patternMethod returns a method of what re.compile gave, or nil.
func patternMethod(u *Unknown, name string) Value {
	f := regexpFunc("re." + name)
	if f == nil || u.Callee() != "re.compile" || len(u.Operands) != 2 || len(u.Named) > 0 {
		return nil
	}
	return &Builtin{Name: name, Self: u, Func: func(t *Thread, a Args) Value { return f(t, a.prepend(u.Operands[1])) }}
}

func (t *Thread) requireRegular(ok bool) {
	if !ok {
		t.Unsupported("this regular expression")
	}
}

// compile returns the expression that form makes of a pattern, which stands at its "@", and the text to search.
func (t *Thread) compile(form string, pattern, text Value) (*regexp.Regexp, string) {
	t.requireRegular(t.known(pattern).Type() == "str")
	source, s := t.String(pattern, "the pattern"), t.String(text, "the text to search")
	t.Spend(generatorSteps + len(source)*(len(s)+1))
	_, invalid := regexp.Compile(source)
	re, err := regexp.Compile(strings.Replace(form, "@", source, 1))
	t.requireRegular(invalid == nil && err == nil && !strings.Contains(source, "[:") && !strings.Contains(source, "{,") &&
		!strings.ContainsFunc(s, func(r rune) bool { return r > unicode.MaxASCII || r < ' ' && r != '\t' }))
	return re, s
}

// compileSplitter is compile for a search for all matches. The two languages differ on empty ones.
func (t *Thread) compileSplitter(pattern, text Value) (*regexp.Regexp, string) {
	re, s := t.compile("@", pattern, text)
	t.requireRegular(!re.MatchString(""))
	for _, span := range re.FindAllStringIndex(s, -1) {
		t.requireRegular(span[0] < span[1])
	}
	return re, s
}

// A found is a match of a regular expression.
type found struct {
	re    *regexp.Regexp
	text  string
	spans []int
}

func (*found) Type() string { return "re.Match" }

func (m *found) Index(t *Thread, key Value) Value {
	var i int
	if name, ok := key.(Str); ok {
		i = m.re.SubexpIndex(string(name))
	} else {
		i = t.integer(key)
	}
	switch {
	case i < 0 || i > m.re.NumSubexp():
		t.Raise("IndexError", "no such group")
	case m.spans[2*i] < 0:
		return None
	}
	return Str(m.text[m.spans[2*i]:m.spans[2*i+1]])
}

func (m *found) method(name string) function {
	switch name {
	case "group":
		return func(t *Thread, a Args) Value { return m.Index(t, cmp.Or(t.Unpack(a, 0, "group")[0], Value(Int(0)))) }
	case "groups":
		return func(t *Thread, a Args) Value {
			t.Unpack(a, 0)
			groups := make([]Value, m.re.NumSubexp())
			for i := range groups {
				groups[i] = m.Index(t, Int(i+1))
			}
			return NewTuple(groups...)
		}
	}
	return nil
}
