package jinja

import (
	"errors"
	"math"
	"strconv"
	"strings"

	"github.com/dagmorph/dagmorph/internal/lang/python/str"
)

// percent is Python's format % operand.
func (r *renderer) percent(format string, operand value) string {
	args, isTuple := plain(operand).(tuple)
	if !isTuple {
		args = tuple{operand}
	}
	var b strings.Builder
	for format != "" {
		c, rest, err := str.CutConversion(format)
		if errors.Is(err, str.ErrIncomplete) {
			r.failf("%v", err)
		} else if err != nil {
			r.refusef("%v", err)
		}
		format = rest
		r.write(&b, c.Before)
		if !c.Found {
			continue
		}
		if c.Keyed {
			v, ok := r.get(r.mapping(operand), c.Key)
			if !ok {
				r.defined(r.absent(operand, c.Key, ""))
			}
			args = tuple{v}
		}
		if len(args) == 0 {
			r.failf("the format needs more values than it is given")
		}
		r.write(&b, r.convert(c, args[0]))
		args = args[1:]
	}
	if len(args) > 0 && !is[*dict](operand) {
		r.failf("the format is given more values than it needs")
	}
	return b.String()
}

func (r *renderer) convert(c str.Conversion, v value) string {
	switch {
	case c.Repr:
		v = r.repr(v)
	case c.Spec.Verb == 's':
		v = r.str(v)
	case c.Spec.Verb == 'd' && is[float64](v):
		v = r.truncate(v.(float64))
	}
	return r.layOut(c.Spec, v)
}

func (r *renderer) layOut(spec str.Spec, v value) (text string) {
	r.reserve(spec.Size())
	var ok bool
	switch v := r.defined(v).(type) {
	case string:
		text, ok = spec.Text(v)
	case float64:
		text, ok = spec.Float(v)
	default:
		text, ok = spec.Int(r.integer(v))
	}
	if !ok {
		r.refusef("this format of a %s", typeName(v))
	}
	return text
}

// width returns an argument that says how wide a text is to be.
func (r *renderer) width(v value) int { return int(max(0, min(r.integer(v), math.MaxInt32))) }

// braceFormat is Python's str.format, for fields that are plain names or numbers.
func (r *renderer) braceFormat(format string, a arguments) string {
	var b strings.Builder
	automatic, manual := 0, false
	for format != "" {
		f, rest, err := str.CutField(format)
		if err != nil {
			r.failf("%v", err)
		}
		format = rest
		r.write(&b, f.Before)
		if !f.Found {
			continue
		}
		if strings.ContainsAny(f.Name, ".[{") || f.Conversion != "" {
			r.refusef("more than a name in the field {%.30s}", f.Name)
		}
		v, ok := r.get(a.named, f.Name)
		if f.Name == "" {
			v, ok = r.item(tuple(a.positional), int64(automatic))
			automatic++
		} else if place, err := strconv.ParseUint(f.Name, 10, 31); err == nil {
			v, ok = r.item(tuple(a.positional), int64(place))
			manual = true
		}
		if !ok || manual && automatic > 0 {
			r.failf("the format has no value for {%.30s}", f.Name)
		}
		r.write(&b, r.braceValue(f.Spec, v))
	}
	return b.String()
}

func (r *renderer) braceValue(written string, v value) string {
	if written == "" {
		return r.str(v)
	}
	spec, ok := str.ParseSpec(written)
	if !ok {
		r.refusef("the format {:%.30s}", written)
	}
	return r.layOut(spec, v)
}
