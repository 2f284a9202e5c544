package eval

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/dagmorph/dagmorph/internal/python/repr"
)

// Str returns str(v): a Str or a *Text.
func (t *Thread) Str(v Value) Value {
	if method := t.special(v, "__str__"); method != nil {
		return t.Str(t.Call(method, Args{}))
	}
	switch x := Native(v).(type) {
	case Str, *Text:
		return x
	case *Unknown:
		if text := t.momentText(x); text != "" {
			return text
		}
		return &Text{Parts: []Value{x}}
	case HasText:
		return x.Text(t)
	case *Instance:
		if args, _ := Sequence(x.Field("args")); x.Class.exception && len(args) == 1 && x.Class.Name != "KeyError" {
			return t.Str(args[0])
		}
		if x.Class.enum {
			// Before Python 3.11, format() gave the value of any mixed member.
			if x.Class.mixed && !slices.ContainsFunc(x.Class.Bases, func(b Value) bool { return IsKnown(b) }) {
				return t.Str(Plain(x))
			}
			return t.concat(Str(x.Class.Name+"."), x.Field("name"))
		}
	}
	return t.Repr(v)
}

// Repr returns repr(v): a Str or a *Text.
func (t *Thread) Repr(v Value) Value {
	if method := t.special(v, "__repr__"); method != nil {
		return t.Str(t.Call(method, Args{}))
	}
	defer t.Descend()()
	join := func(open string, parts []Value, close string) Value {
		return t.concat(Str(open), t.join(Str(", "), parts), Str(close))
	}
	reprs := func(items []Value) []Value {
		parts, size := make([]Value, len(items)), 0
		for i, item := range items {
			parts[i] = t.Repr(item)
			s, _ := parts[i].(Str)
			size += len(s)
			t.checkSize(size)
		}
		return parts
	}
	switch v := v.(type) {
	case NoneType:
		return Str("None")
	case Bool:
		if v {
			return Str("True")
		}
		return Str("False")
	case Int:
		return Str(strconv.FormatInt(int64(v), 10))
	case Float:
		return Str(repr.Float(float64(v)))
	case Str:
		t.Spend(len(v) / 4)
		return Str(repr.String(string(v)))
	case *List:
		return join("[", reprs(v.Items), "]")
	case *Tuple:
		if len(v.Items) == 1 && v.class == nil {
			return join("(", reprs(v.Items), ",)")
		} else if v.class == nil {
			return join("(", reprs(v.Items), ")")
		}
	case *Dict:
		parts := reprs(v.Keys())
		if v.IsSet && v.Len() == 0 {
			return Str("set()")
		}
		for i, value := range reprs(v.values()) {
			if !v.IsSet {
				parts[i] = t.concat(parts[i], Str(": "), value)
			}
		}
		if v.missing == nil {
			return join("{", parts, "}")
		}
	case *Unknown, *Text:
		return t.Str(t.Defer(t.builtin("repr"), Args{Pos: []Value{v}}, true))
	}
	t.Unsupported("the text of %s", Describe(v))
	return nil
}

func (t *Thread) join(separator Value, items []Value) Value {
	parts := make([]Value, 0, 2*len(items))
	for i, item := range items {
		if i > 0 {
			parts = append(parts, separator)
		}
		if item = Plain(item); IsKnown(item) && !isString(item) {
			t.Raise("TypeError", "sequence item %d: expected str instance, %s found", i, item.Type())
		}
		parts = append(parts, item)
	}
	return t.concat(parts...)
}

// formatField returns the text of "{v!conversion:spec}".
func (t *Thread) formatField(v Value, conversion byte, spec Value) (text Value) {
	switch conversion {
	case 's':
		v = t.Str(v)
	case 'r':
		v = t.Repr(v)
	case 'a':
		v = t.call1(t.builtin("ascii"), v)
	}
	if method := t.special(v, "__format__"); method != nil {
		return t.Str(t.call1(method, spec))
	}
	if spec == Str("") {
		return t.Str(v)
	}
	return t.Str(t.Call(t.builtin("format"), Args{Pos: []Value{v, spec}}))
}

// A layout is a parsed format specification.
type layout struct {
	fill              rune
	align, sign, kind byte
	grouping          string
	width, precision  int // -1 if left out
}

func (t *Thread) parseLayout(spec string) layout {
	l, rest := layout{fill: ' '}, spec
	take := func(set string) byte {
		if rest == "" || !strings.Contains(set, rest[:1]) {
			return 0
		}
		c := rest[0]
		rest = rest[1:]
		return c
	}
	if r, size := utf8.DecodeRuneInString(rest); len(rest) > size && strings.Contains("<>^=", rest[size:size+1]) {
		l.fill, rest = r, rest[size:]
	}
	l.align, l.sign = take("<>^="), take("+- ")
	if take("0") != 0 && l.fill == ' ' {
		l.fill, l.align = '0', cmp.Or(l.align, '0')
	}
	l.width, l.precision = t.cutNumber(&rest), -1
	if c := take(",_"); c != 0 {
		l.grouping = string(c)
	}
	if take(".") != 0 {
		l.precision = t.cutNumber(&rest)
	}
	if l.kind = take("sdfexXob%"); rest != "" || l.grouping != "" && l.fill == '0' {
		t.Unsupported("the format %q", spec)
	}
	return l
}

// cutNumber takes the digits that *s starts with. It returns -1 if there are none.
func (t *Thread) cutNumber(s *string) int {
	rest := strings.TrimLeft(*s, "0123456789")
	digits := (*s)[:len(*s)-len(rest)]
	if *s = rest; digits == "" {
		return -1
	}
	n, _ := strconv.Atoi(digits) // which saturates
	t.allocateText(n)
	return n
}

func (t *Thread) layOut(v Value, l layout) Str {
	v = t.known(Plain(v))
	if s, ok := v.(Str); ok && (l.kind == 0 || l.kind == 's') {
		if runes := []rune(s); l.precision >= 0 && l.precision < len(runes) {
			s = Str(runes[:l.precision])
		}
		if l.align == 0 || l.align == '0' {
			l.align = '<'
		}
		return l.pad("", string(s))
	}
	n, isInt := asInt(v)
	f, isNumber := asFloat(v)
	precision := l.precision
	if precision < 0 {
		precision = 6
	}
	var digits string
	switch base := strings.IndexByte("..b.....o.d.....x", l.kind|0x20); {
	case !isNumber || math.IsInf(f, 0) || math.IsNaN(f):
	case isInt && l.kind == 0:
		digits = strconv.FormatInt(int64(n), 10)
	case isInt && base > 1 && (l.grouping == "" || base == 10):
		digits = strconv.FormatInt(int64(n), base)
	case !isInt && base > 1:
		t.Raise("ValueError", "unknown format code '%c' for a float", l.kind)
	case l.kind == 'f' || l.kind == 'e':
		digits = strconv.FormatFloat(f, l.kind, precision, 64)
	case l.kind == '%':
		digits = strconv.FormatFloat(100*f, 'f', precision, 64) + "%"
	case l.kind == 0 && l.precision < 0:
		digits = repr.Float(f)
	}
	if digits == "" {
		t.Unsupported("this format of a %s", v.Type())
	}
	if l.kind == 'X' {
		digits = strings.ToUpper(digits)
	}
	sign := ""
	if rest, negative := strings.CutPrefix(digits, "-"); negative {
		sign, digits = "-", rest
	} else if l.sign == '+' || l.sign == ' ' {
		sign = string(l.sign)
	}
	for i := len(digits) - len(strings.TrimLeft(digits, "0123456789")) - 3; i > 0 && l.grouping != ""; i -= 3 {
		digits = digits[:i] + l.grouping + digits[i:]
	}
	return l.pad(sign, digits)
}

func (l layout) pad(sign, body string) Str {
	gap := max(l.width-utf8.RuneCountInString(body)-len(sign), 0)
	fill := func(n int) string { return strings.Repeat(string(l.fill), n) }
	switch l.align {
	case '<':
		return Str(sign + body + fill(gap))
	case '^':
		return Str(fill(gap/2) + sign + body + fill(gap-gap/2))
	case '=', '0':
		return Str(sign + fill(gap) + body)
	}
	return Str(fill(gap) + sign + body)
}
