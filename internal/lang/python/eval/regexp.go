package eval

import (
	"cmp"
	"io"
	"iter"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode"
)

// regexpFunc returns a function of re, or nil. We carry it out where Go's
// expressions agree with Python's: on one line of ASCII, without flags.
func regexpFunc(name string) function {
	switch name {
	case "re.match":
		return firstMatch(`^(?:@)`)
	case "re.fullmatch":
		return firstMatch(`^(?:@)$`)
	case "re.search":
		return firstMatch(`@`)
	case "re.findall":
		return func(t *Thread, a Args) Value {
			args := t.Unpack(a, 2, "pattern", "string")
			s := t.newSearch(args[0], args[1])
			t.requireRegular(s.groups <= 1)
			var texts []string
			for spans := range s.all() {
				start, end := spans[2*s.groups], spans[2*s.groups+1]
				texts = append(texts, s.text[max(start, 0):max(end, 0)])
			}
			return t.NewList(t.strings(texts))
		}
	case "re.split":
		return func(t *Thread, a Args) Value {
			args := t.Unpack(a, 2, "pattern", "string")
			s := t.newSearch(args[0], args[1])
			t.requireRegular(s.groups == 0)
			return t.NewList(t.strings(s.split()))
		}
	case "re.sub":
		return func(t *Thread, a Args) Value {
			args := t.Unpack(a, 3, "pattern", "repl", "string")
			s := t.newSearch(args[0], args[2])
			if f, ok := args[1].(*Function); ok {
				return s.replaceBy(f)
			}
			with, ok := t.known(args[1]).(Str)
			t.requireRegular(ok && !strings.Contains(string(with), `\`))
			return t.join(with, t.strings(s.split()))
		}
	}
	return nil
}

func firstMatch(form string) function {
	return func(t *Thread, a Args) Value {
		args := t.Unpack(a, 2, "pattern", "string")
		s := t.newSearch(args[0], args[1])
		re := s.compile(form)
		if spans := s.find(re, 0); spans != nil {
			return &found{re, s.text, spans}
		}
		return None
	}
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

// A search is a pattern and the text to look for it in. It pays for each character
// as the matcher reads it, since a search for all matches may read the rest of the
// text again for each one.
type search struct {
	t             *Thread
	pattern, text string
	groups        int
	size          int // the instructions of the pattern's program, which bound the work on one character
	at            int // the next character to read
}

func (t *Thread) newSearch(pattern, text Value) *search {
	t.requireRegular(t.known(pattern).Type() == "str")
	s := &search{t: t, pattern: t.String(pattern, "the pattern"), text: t.String(text, "the text to search")}
	t.Spend(generatorSteps + compileSteps*len(s.pattern) + len(s.text)/bytesPerStep)
	parsed, err := syntax.Parse(s.pattern, syntax.Perl)
	sameSyntax := !strings.Contains(s.pattern, "[:") && !strings.Contains(s.pattern, "{,")
	plainText := !strings.ContainsFunc(s.text, func(r rune) bool { return r > unicode.MaxASCII || r < ' ' && r != '\t' })
	t.requireRegular(err == nil && sameSyntax && plainText && !repeatsEmpty(parsed))
	s.groups, s.size = parsed.MaxCap(), programSize(parsed)
	return s
}

// repeatsEmpty reports whether an expression repeats a part that may match no text.
// Python and Go end such a loop at different rounds.
func repeatsEmpty(re *syntax.Regexp) bool {
	repeats := re.Op == syntax.OpStar || re.Op == syntax.OpPlus || re.Op == syntax.OpRepeat
	return repeats && mayBeEmpty(re.Sub[0]) || slices.ContainsFunc(re.Sub, repeatsEmpty)
}

func mayBeEmpty(re *syntax.Regexp) bool {
	switch re.Op {
	case syntax.OpLiteral, syntax.OpCharClass, syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		return false
	case syntax.OpCapture, syntax.OpPlus, syntax.OpAlternate:
		return slices.ContainsFunc(re.Sub, mayBeEmpty)
	case syntax.OpRepeat:
		return re.Min == 0 || mayBeEmpty(re.Sub[0])
	case syntax.OpConcat:
		return !slices.ContainsFunc(re.Sub, func(sub *syntax.Regexp) bool { return !mayBeEmpty(sub) })
	}
	return true
}

// compileSteps is the cost of compiling a byte of a pattern, or an instruction of its program.
const compileSteps = 16

// programSize estimates how many instructions an expression compiles to.
func programSize(re *syntax.Regexp) int {
	size := 1
	if re.Op == syntax.OpLiteral {
		size = len(re.Rune)
	}
	for _, sub := range re.Sub {
		size += programSize(sub)
	}
	if re.Op == syntax.OpRepeat {
		size *= max(re.Min, re.Max, 1)
	}
	return size
}

// compile returns the expression that form makes of the pattern, which stands at its "@".
func (s *search) compile(form string) *regexp.Regexp {
	s.t.Spend(compileSteps * s.size)
	re, err := regexp.Compile(strings.Replace(form, "@", s.pattern, 1))
	s.t.requireRegular(err == nil)
	return re
}

// ReadRune gives the matcher its next character.
func (s *search) ReadRune() (r rune, size int, err error) {
	if s.at == len(s.text) {
		return 0, 0, io.EOF
	}
	s.t.Spend(s.size * (1 + s.groups/bytesPerStep))
	s.at++
	return rune(s.text[s.at-1]), 1, nil
}

// find returns the offsets of the first match from start on and of its groups, or nil.
func (s *search) find(re *regexp.Regexp, start int) []int {
	s.at = start
	spans := re.FindReaderSubmatchIndex(s)
	for i := range spans {
		if spans[i] >= 0 {
			spans[i] += start
		}
	}
	return spans
}

// all yields the matches that do not overlap. None may be empty, since the two
// languages differ on those.
func (s *search) all() iter.Seq[[]int] {
	return func(yield func([]int) bool) {
		// A later search starts a character early, so that "^" and "\b" see what stands before.
		first, later := s.compile(`@`), s.compile(`.(?:@)`)
		s.t.requireRegular(!first.MatchString(""))
		for spans := s.find(first, 0); spans != nil; {
			s.t.requireRegular(spans[0] < spans[1])
			if !yield(spans) {
				return
			}
			spans = s.find(later, spans[1]-1)
			if spans != nil {
				spans[0]++
			}
		}
	}
}

// split returns the text between the matches.
func (s *search) split() (pieces []string) {
	end := 0
	for spans := range s.all() {
		pieces = append(pieces, s.text[end:spans[0]])
		end = spans[1]
	}
	return append(pieces, s.text[end:])
}

// replaceBy returns the text with what f makes of each match in its place.
func (s *search) replaceBy(f *Function) Value {
	var pieces []Value
	re, end := s.compile(`@`), 0
	for spans := range s.all() {
		with := s.t.call1(f, &found{re, s.text, spans})
		s.t.requireRegular(with.Type() == "str")
		pieces = append(pieces, Str(s.text[end:spans[0]]), with)
		end = spans[1]
	}
	return s.t.join(Str(""), append(pieces, Str(s.text[end:])))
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
