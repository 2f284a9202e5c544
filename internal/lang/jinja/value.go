package jinja

import (
	"fmt"
	"math"
	"unicode/utf8"

	"github.com/dagmorph/dagmorph/dag"
)

// A value is nil for None, a bool, an int64, a finite float64, a string, or one
// of this package's types for the other objects that a template meets.
type value = any

type (
	list  struct{ items []value }
	tuple []value
	// A group is the tuple (grouper, list) that the filter groupby yields.
	group struct{ tuple }
	// numbers is what range returns.
	numbers   struct{ start, step, count int64 }
	namespace struct{ attrs *dict }
	// markup is text that Jinja2 marks as safe for HTML. Some operations on such
	// text escape their other operand; those are refused.
	markup string
)

// An undefined stands for a name, attribute or item that does not exist.
type undefined struct {
	name  string
	owner string // what lacks it; "" for a variable
	pos   dag.Pos
	blank bool // it prints as nothing
}

func is[T any](v any) bool {
	_, ok := v.(T)
	return ok
}

// defined returns v, unless that is undefined.
func (r *renderer) defined(v value) value {
	switch u, ok := v.(*undefined); {
	case !ok:
	case u.blank:
		r.failf("cannot use %s here", u.name)
	case u.owner == "":
		r.stop(dag.Errorf(u.pos, "template-undefined", "the parameter %q is missing", u.name).
			WithRemedy("Add it to the parameters, or give it a default: {{ %s | default(...) }}.", u.name))
	default:
		r.stop(dag.Errorf(u.pos, "template-undefined", "%s has no %s", u.owner, u.name).
			WithRemedy("Supply it, or give it a default with the filter default(...)."))
	}
	return v
}

func typeName(v value) string {
	switch v.(type) {
	case nil, givenNone:
		return "none"
	case bool:
		return "boolean"
	case int64:
		return "whole number"
	case float64:
		return "float"
	case string:
		return "string"
	case markup:
		return "string marked as safe"
	case *list:
		return "list"
	case tuple, *group:
		return "tuple"
	case *dict:
		return "dict"
	case *view:
		return "view of a dict"
	case *numbers:
		return "range"
	case *generator:
		return "generator (add | list)"
	case *namespace:
		return "namespace"
	case *loop:
		return "loop"
	case *module:
		return "template"
	case *undefined:
		return "missing value"
	}
	return "function"
}

func (r *renderer) truth(v value) bool {
	switch v := v.(type) {
	case nil, givenNone, *undefined:
		return false
	case bool:
		return v
	case int64:
		return v != 0
	case float64:
		return v != 0
	case string:
		return v != ""
	case markup:
		return v != ""
	case *list, tuple, *dict, *view, *numbers:
		return r.length(v) > 0
	}
	return true
}

func (r *renderer) length(v value) int64 {
	switch v := r.defined(v).(type) {
	case string, markup:
		return int64(utf8.RuneCountInString(r.text(v)))
	case *dict:
		return int64(v.len())
	case *view:
		return int64(v.dict.len())
	case *numbers:
		return v.count
	}
	items, ok := r.sequence(v)
	if !ok {
		r.failf("a %s has no length", typeName(v))
	}
	return int64(len(items))
}

func asText(v value) (string, bool) {
	s, ok := plain(v).(string)
	return s, ok
}

// plain returns v as the type that it derives from in Python.
func plain(v value) value {
	switch v := v.(type) {
	case markup:
		return string(v)
	case *group:
		return v.tuple
	}
	return v
}

// like returns text, marked as safe if model is.
func like(model value, text string) value {
	if is[markup](model) {
		return markup(text)
	}
	return text
}

func asInt(v value) (int64, bool) {
	if v == true {
		return 1, true
	}
	n, ok := v.(int64)
	return n, ok || v == false
}

func isNumber(v value) bool { return is[int64](v) || is[float64](v) || is[bool](v) }

// text returns an operand that must be a string, and counts the reading of it.
func (r *renderer) text(v value) string {
	s, ok := asText(r.defined(v))
	if !ok {
		r.failf("expected a string, found a %s", typeName(v))
	}
	r.reserve(len(s))
	return s
}

func (r *renderer) integer(v value) int64 {
	n, ok := asInt(r.defined(v))
	if !ok {
		r.failf("expected a whole number, found a %s", typeName(v))
	}
	return n
}

func (r *renderer) intOr(v value, otherwise int64) int64 {
	if v == nil {
		return otherwise
	}
	return r.integer(v)
}

func (r *renderer) float(v value) float64 {
	if f, ok := v.(float64); ok {
		return f
	}
	n, ok := asInt(r.defined(v))
	if !ok {
		r.failf("expected a number, found a %s", typeName(v))
	}
	return float64(n)
}

func (r *renderer) finite(f float64) float64 {
	if math.IsInf(f, 0) || math.IsNaN(f) {
		r.refusef("a number that is not finite")
	}
	return f
}

func (r *renderer) mapping(v value) *dict {
	d, ok := r.defined(v).(*dict)
	if !ok {
		r.failf("expected a dict, found a %s", typeName(v))
	}
	return d
}

func (r *renderer) fromDAG(v dag.Value) value {
	r.enter()
	defer r.leave()
	r.spend(1)
	switch v := v.(type) {
	case nil, dag.Null:
		return nil
	case dag.Bool:
		return bool(v)
	case dag.Int:
		return int64(v)
	case dag.Float:
		return r.finite(float64(v))
	case dag.String:
		if !utf8.ValidString(string(v)) {
			r.failf("the parameter value %.40s is not UTF-8 text", v)
		}
		return string(v)
	case dag.List:
		l := &list{make([]value, len(v))}
		for i, item := range v {
			l.items[i] = r.fromDAG(item)
		}
		return l
	case dag.Dict:
		d := new(dict)
		for _, entry := range v {
			r.put(d, entry.Key, r.fromDAG(entry.Value))
		}
		return d
	}
	r.refusef("the parameter value %s", fmt.Sprint(v))
	return nil
}

// toDAG converts the argument of a [Function].
func (r *renderer) toDAG(v value) dag.Value {
	switch v := plain(r.defined(v)).(type) {
	case nil:
		return dag.Null{}
	case bool:
		return dag.Bool(v)
	case int64:
		return dag.Int(v)
	case float64:
		return dag.Float(v)
	}
	return dag.String(r.text(v))
}
