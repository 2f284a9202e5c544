package jinja

import (
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
)

// isRunName reports whether Airflow gives the name a value that depends on the
// run's date and on nothing else.
func isRunName(name string) bool {
	return isDateFilter(name) || slices.Contains([]string{"logical_date", "data_interval_start", "data_interval_end", "macros"}, name)
}

// isDateFilter reports whether Airflow has a filter of that name that formats a date.
func isDateFilter(name string) bool {
	return slices.Contains([]string{"ds", "ds_nodash", "ts", "ts_nodash", "ts_nodash_with_tz"}, name)
}

// dateFilter lets the parser pass Airflow's filters, which only Airflow can apply.
func (r *renderer) dateFilter(name string) (params string, run builtinFunc) {
	if r.env.Defer == nil || !isDateFilter(name) {
		return "", nil
	}
	return "", func(r *renderer, _ value, _ []value) value {
		r.refusef("the filter %s on anything but the run's date", name)
		return nil
	}
}

// isDeferred reports whether the name gets its value only when the task runs.
func (r *renderer) isDeferred(s *scope, name string) bool {
	if r.env.Defer == nil || !isRunName(name) {
		return false
	}
	for ; s != nil; s = s.parent {
		if _, hidden := s.vars[name]; hidden {
			return false
		}
	}
	return true
}

func (r *renderer) refuseDeferred(name string) {
	r.stop(dag.Errorf(r.pos, "template-unsupported", "%s has no value until the task runs, so it can only be printed", name).
		WithRemedy("Use it within {{ }}, as in {{ macros.ds_add(ds, -1) }}, and leave conditions to SQL."))
}

// print returns the text of a print statement. An expression that needs the run's
// date is handed to Defer, with the values of its other variables written out.
func (r *renderer) print(st *printStmt, s *scope) string {
	needsRun := false
	for i, t := range st.tokens {
		needsRun = needsRun || isVariable(st.tokens, i) && r.isDeferred(s, t.text)
	}
	if !needsRun {
		return r.str(r.eval(st.value, s))
	}
	var code strings.Builder
	for i, t := range st.tokens {
		if i > 0 && spaceBetween(st.tokens[i-1], t) {
			code.WriteByte(' ')
		}
		if isVariable(st.tokens, i) && !r.isDeferred(s, t.text) {
			code.WriteString("(" + r.repr(r.lookup(s, t.text)) + ")")
		} else {
			code.WriteString(t.text)
		}
	}
	return r.env.Defer(code.String())
}

func spaceBetween(left, right token) bool {
	isOperand := func(t token) bool { return t.isName() || t.kind == literal }
	return isOperand(left) && isOperand(right) || left.is(",") || left.is("|") || right.is("|")
}

// isVariable reports whether token i is a name other than a keyword, an
// attribute, a filter, a test or that of an argument.
func isVariable(tokens []token, i int) bool {
	at := func(i int, text string) bool { return 0 <= i && i < len(tokens) && tokens[i].is(text) }
	keywords := []string{"and", "or", "not", "in", "is", "if", "else", "true", "false", "none", "True", "False", "None"}
	isMember := at(i-1, ".") || at(i-1, "|")
	isTest := at(i-1, "is") || at(i-1, "not") && at(i-2, "is")
	return tokens[i].isName() && !slices.Contains(keywords, tokens[i].text) && !isMember && !isTest && !at(i+1, "=")
}
