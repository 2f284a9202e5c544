package eval

import (
	"slices"
	"strconv"

	"github.com/dagmorph/dagmorph/internal/lang/python/repr"
	"github.com/dagmorph/dagmorph/internal/lang/python/str"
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
		if args, _ := Sequence(x.Field("args")); x.Class.exception && len(args) == 1 {
			if slices.Contains(x.Class.mro, t.exceptionClass("KeyError")) {
				return t.Repr(args[0])
			}
			return t.Str(args[0])
		}
		if x.Class.enum {
			// Before Python 3.11, format() gave the value of any mixed member.
			if x.Class.showsValue {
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
		if v.view == nil {
			return join("[", reprs(v.Items), "]")
		}
		if v.view.of.kind != "OrderedDict" {
			return join(v.view.kind+"([", reprs(v.Items), "])")
		}
	case *Tuple:
		if len(v.Items) == 1 && v.class == nil {
			return join("(", reprs(v.Items), ",)")
		} else if v.class == nil {
			return join("(", reprs(v.Items), ")")
		}
	case *Dict:
		if v.kind != "" {
			break
		}
		parts := reprs(v.Keys())
		if v.IsSet && v.Len() == 0 {
			return Str("set()")
		}
		for i, value := range reprs(v.values()) {
			if !v.IsSet {
				parts[i] = t.concat(parts[i], Str(": "), value)
			}
		}
		return join("{", parts, "}")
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
		item = Plain(item)
		if IsKnown(item) && !isString(item) {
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

// formatSpec returns format(v, written).
func (t *Thread) formatSpec(v Value, written string) Str {
	spec, ok := str.ParseSpec(written)
	if !ok {
		t.Unsupported("the format %q", written)
	}
	if member, ok := v.(*Instance); ok && member.IsMember() && !member.Class.showsValue {
		v = t.Str(v)
	}
	return t.layOut(v, spec)
}

func (t *Thread) layOut(v Value, spec str.Spec) Str {
	t.allocateText(spec.Size())
	v = t.known(Plain(v))
	text, ok := "", false
	if s, isString := v.(Str); isString {
		text, ok = spec.Text(string(s))
	} else if n, isInt := asInt(v); isInt {
		text, ok = spec.Int(int64(n))
	} else if f, isFloat := asFloat(v); isFloat {
		if spec.WantsInteger() {
			t.Raise("ValueError", "unknown format code '%c' for a float", spec.Verb)
		}
		text, ok = spec.Float(f)
	}
	if !ok {
		t.Unsupported("this format of a %s", v.Type())
	}
	return Str(text)
}
