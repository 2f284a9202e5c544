package jinja

import (
	"github.com/dagmorph/dagmorph/internal/lang/python/str"
)

// testNamed returns what "value is name" applies.
func (r *renderer) testNamed(name string) *builtin {
	if holds := typeTest(name); holds != nil {
		return &builtin{name, "", func(_ *renderer, v value, _ []value) value { return holds(v) }}
	}
	if op := comparisonNamed(name); op != "" {
		return &builtin{name, "(other)", func(r *renderer, v value, a []value) value { return r.compare(op, v, a[0]) }}
	}
	remainderIs := func(r *renderer, v, divisor value, wanted int64) bool {
		r.float(v)
		return r.equal(r.binary("%", v, divisor), wanted)
	}
	switch name {
	case "even":
		return &builtin{name, "", func(r *renderer, v value, _ []value) value { return remainderIs(r, v, int64(2), 0) }}
	case "odd":
		return &builtin{name, "", func(r *renderer, v value, _ []value) value { return remainderIs(r, v, int64(2), 1) }}
	case "divisibleby":
		return &builtin{name, "num", func(r *renderer, v value, a []value) value { return remainderIs(r, v, a[0], 0) }}
	case "sameas":
		return &builtin{name, "other", func(r *renderer, v value, a []value) value {
			if a[0] != nil && !is[bool](a[0]) {
				r.refusef("sameas with anything but none, true or false")
			}
			return v == a[0]
		}}
	case "lower", "upper":
		return &builtin{name, "", func(r *renderer, v value, _ []value) value {
			s := r.str(v)
			if !str.IsASCII(s) {
				r.refusef("the test %s of text that is not ASCII", name)
			}
			return r.changeCase(name, s) == s && r.changeCase("upper", s) != r.changeCase("lower", s)
		}}
	}
	r.refusef("the test %.40q", name)
	return nil
}

func typeTest(name string) func(value) bool {
	isSequence := func(v value) bool {
		switch plain(v).(type) {
		case string, *list, tuple, *dict, *numbers, *undefined:
			return true
		}
		return false
	}
	switch name {
	case "defined":
		return func(v value) bool { return !is[*undefined](v) }
	case "undefined":
		return is[*undefined]
	case "none":
		return func(v value) bool { return v == nil }
	case "true", "false":
		return func(v value) bool { return v == (name == "true") }
	case "boolean":
		return is[bool]
	case "integer":
		return is[int64]
	case "float":
		return is[float64]
	case "number":
		return isNumber
	case "string":
		return func(v value) bool { return is[string](plain(v)) }
	case "mapping":
		return is[*dict]
	case "sequence":
		return isSequence
	case "iterable":
		return func(v value) bool { return isSequence(v) || is[*view](v) || is[*generator](v) || is[*loop](v) }
	case "callable":
		return func(v value) bool { return typeName(v) == "function" || is[*undefined](v) || is[*loop](v) }
	}
	return nil
}

func comparisonNamed(name string) string {
	switch name {
	case "==", "!=", "<", "<=", ">", ">=", "in":
		return name
	case "eq", "equalto":
		return "=="
	case "ne":
		return "!="
	case "lt", "lessthan":
		return "<"
	case "le":
		return "<="
	case "gt", "greaterthan":
		return ">"
	case "ge":
		return ">="
	}
	return ""
}
