package jinja

import (
	"strings"

	"github.com/dagmorph/dagmorph/internal/lang/sqltext"
)

// sqlFilter returns the filters that dagmorph adds to Jinja's own.
func sqlFilter(name string) (params string, run builtinFunc) {
	switch name {
	case "sql_value":
		return "backslash?", func(r *renderer, v value, a []value) value { return r.sqlValue(v, r.truth(a[0])) }
	case "sql_identifier":
		return "quote?", func(r *renderer, v value, a []value) value {
			quote := r.text(or(a[0], `"`))
			if quote != `"` && quote != "`" {
				r.failf("the quote of sql_identifier is a double quote or a backtick")
			}
			parts := []value{v}
			if is[*list](v) || is[tuple](v) {
				parts = r.items(v)
			}
			return r.join(parts, ".", func(part value) string {
				name := r.sqlText(part)
				if name == "" {
					r.failf("an SQL identifier cannot be empty")
				}
				return sqltext.Quote(name, quote)
			})
		}
	}
	return "", nil
}

func (r *renderer) sqlValue(v value, backslash bool) string {
	r.enter()
	defer r.leave()
	switch v := plain(r.defined(v)).(type) {
	case string:
		if backslash {
			v = r.replace(v, `\`, `\\`, -1)
		}
		return sqltext.String(r.sqlText(v))
	case *list, tuple, *generator, *view, *numbers:
		items := r.items(v)
		if len(items) == 0 {
			r.failf("SQL has no empty list of values")
		}
		return "(" + r.join(items, ", ", func(item value) string { return r.sqlValue(item, backslash) }) + ")"
	case nil, bool, int64, float64:
		text, _ := sqltext.Literal(r.toDAG(v))
		return text
	}
	r.failf("a %s is not an SQL value", typeName(v))
	return ""
}

func (r *renderer) sqlText(v value) string {
	s := r.text(v)
	if strings.Contains(s, "\x00") {
		r.failf("cannot quote the result of ref, which is quoted already, or text with a NUL character")
	}
	return s
}
