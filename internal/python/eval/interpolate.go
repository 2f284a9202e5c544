package eval

import (
	"strconv"
	"strings"

	"github.com/dagmorph/dagmorph/internal/python/repr"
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
	for {
		i := strings.IndexAny(s, "{}")
		if i < 0 {
			return f.t.concat(append(parts, Str(s))...)
		}
		if i+1 < len(s) && s[i+1] == s[i] {
			parts, s = append(parts, Str(s[:i+1])), s[i+2:]
			continue
		}
		end, depth := i, 0
		for ; end < len(s); end++ {
			if depth += strings.Count(s[end:end+1], "{") - strings.Count(s[end:end+1], "}"); depth <= 0 {
				break
			}
		}
		if end == len(s) || depth < 0 {
			f.t.Raise("ValueError", "single '%c' encountered in format string", s[i])
		}
		parts, s = append(parts, Str(s[:i]), f.field(s[i+1:end])), s[end+1:]
	}
}

func (f *formatter) field(field string) Value {
	t := f.t
	name, spec, _ := strings.Cut(field, ":")
	name, conversion, _ := strings.Cut(name, "!")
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
	return t.formatField(v, (conversion + "\x00")[0], f.format(spec))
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
	for {
		before, rest, found := strings.Cut(format, "%")
		if parts = append(parts, Str(before)); !found {
			break
		}
		if strings.HasPrefix(rest, "%") {
			parts, format = append(parts, Str("%")), rest[1:]
			continue
		}
		if key, after, closed := strings.Cut(rest, ")"); strings.HasPrefix(rest, "(") && closed {
			args, rest = []Value{t.index(operand, Str(key[1:]))}, after
		}
		if len(args) == 0 {
			t.Raise("TypeError", "not enough arguments for format string")
		}
		parts, args, format = append(parts, t.convert(&rest, args[0])), args[1:], rest
	}
	if _, mapping := operand.(*Dict); len(args) > 0 && !mapping {
		t.Raise("TypeError", "not all arguments converted during string formatting")
	}
	return t.concat(parts...)
}

// convert formats v by the conversion that *spec starts with, and takes that away.
func (t *Thread) convert(spec *string, v Value) Value {
	l := layout{fill: ' ', align: '>', precision: -1}
	rest := strings.TrimLeft(*spec, "-+ 0")
	flags := (*spec)[:len(*spec)-len(rest)]
	if l.width = t.cutNumber(&rest); strings.HasPrefix(rest, ".") {
		rest = rest[1:]
		l.precision = max(t.cutNumber(&rest), 0)
	}
	if rest == "" {
		t.Raise("ValueError", "incomplete format")
	}
	l.kind, *spec = rest[0], rest[1:]
	switch l.kind {
	case 's', 'r':
		if v, l.kind = t.formatField(v, l.kind, Str("")), 's'; l.width < 0 && l.precision < 0 {
			return v
		}
	case 'd', 'i':
		if _, number := asFloat(v); !number || l.precision >= 0 {
			t.mismatch(v, "the operand of %d", "a number")
		}
		v, l.kind = t.call1(t.builtin("int"), v), 'd'
	case 'f', 'e', 'x', 'X', 'o':
	default:
		t.Unsupported("the conversion %%%c", l.kind)
	}
	if strings.Contains(flags, "-") {
		l.align = '<'
	} else if strings.Contains(flags, "0") && l.kind != 's' {
		l.fill, l.align = '0', '='
	}
	if strings.Contains(flags, "+") {
		l.sign = '+'
	} else if strings.Contains(flags, " ") {
		l.sign = ' '
	}
	return t.layOut(v, l)
}
