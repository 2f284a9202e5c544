package eval

import (
	"errors"
	"strconv"
	"strings"

	"github.com/dagmorph/dagmorph/internal/lang/python/repr"
	"github.com/dagmorph/dagmorph/internal/lang/python/str"
)

// A formatter carries out str.format.
type formatter struct {
	t    *Thread
	args Args
	next int // the argument that "{}" takes
}

func (f *formatter) format(s string) Value {
	defer f.t.Descend()()
	var parts []Value
	for s != "" {
		field, rest, err := str.CutField(s)
		if err != nil {
			f.t.Raise("ValueError", "%v", err)
		}
		parts = append(parts, Str(field.Before))
		if field.Found {
			parts = append(parts, f.field(field))
		}
		s = rest
	}
	return f.t.concat(parts...)
}

func (f *formatter) field(field str.Field) Value {
	t, name := f.t, field.Name
	cut := func() (word string) {
		end := strings.IndexAny(name+".", ".[")
		word, name = name[:end], name[end:]
		return word
	}
	first := cut()
	position, err := strconv.Atoi(first)
	if first == "" {
		position = f.next
		f.next++
	} else if err != nil {
		position = -1
	}
	v := f.args.Get(position, first)
	if v == nil && position < 0 {
		t.Raise("KeyError", "%s", repr.String(first))
	} else if v == nil {
		t.Raise("IndexError", "replacement index %d out of range", position)
	}
	for name != "" {
		if name[0] == '.' {
			name = name[1:]
			v = t.Attr(v, t.identifier(cut()))
			continue
		}
		var key string
		key, name, _ = strings.Cut(name[1:], "]")
		if n, err := strconv.ParseUint(key, 10, 63); err == nil {
			v = t.index(v, Int(n))
		} else {
			v = t.index(v, Str(key))
		}
	}
	return t.formatField(v, (field.Conversion + "\x00")[0], f.format(field.Spec))
}

// percent returns "format % operand".
func (t *Thread) percent(format string, operand Value) Value {
	args := []Value{operand}
	if tuple, ok := operand.(*Tuple); ok {
		args = tuple.Items
	} else if _, unknown := operand.(*Unknown); unknown && strings.Count(strings.ReplaceAll(format, "%%", ""), "%") != 1 {
		t.Undecided(operand, "the text") // it may be a tuple
	}
	var parts []Value
	for format != "" {
		c, rest, err := str.CutConversion(format)
		if errors.Is(err, str.ErrIncomplete) {
			t.Raise("ValueError", "%v", err)
		} else if err != nil {
			t.Unsupported("%v", err)
		}
		format = rest
		parts = append(parts, Str(c.Before))
		if !c.Found {
			continue
		}
		if c.Keyed {
			args = []Value{t.index(operand, Str(c.Key))}
		}
		if len(args) == 0 {
			t.Raise("TypeError", "not enough arguments for format string")
		}
		parts = append(parts, t.convert(c, args[0]))
		args = args[1:]
	}
	if len(args) > 0 && !mayGoUnused(operand) {
		t.Raise("TypeError", "not all arguments converted during string formatting")
	}
	return t.concat(parts...)
}

// mayGoUnused reports whether "%" takes its operand for a mapping, as it does whatever
// has items to look up but a tuple or a string.
func mayGoUnused(operand Value) bool {
	kind := operand.Type()
	return kind == "dict" || kind == "list" || kind == "range"
}

func (t *Thread) convert(c str.Conversion, v Value) Value {
	switch {
	case c.Repr:
		v = t.formatField(v, 'r', Str(""))
	case c.Spec.Verb == 's':
		v = t.formatField(v, 's', Str(""))
	case c.Spec.Verb == 'd':
		if _, number := asFloat(v); !number {
			t.mismatch(v, "the operand of %d", "a number")
		}
		v = t.call1(t.builtin("int"), v)
	}
	if c.IsPlain() {
		return v // which may be known only in part
	}
	return t.layOut(v, c.Spec)
}
