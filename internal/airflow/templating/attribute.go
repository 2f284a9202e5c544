package templating

import (
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/model"
)

// ReplaceAttributes puts values in place of the attributes of its own task that a
// split value reads, as task.name, ti.task.name or task.__class__.name. It leaves
// those for which with returns nil.
func ReplaceAttributes(v dag.Value, with func(name string, ofClass bool) dag.Value) dag.Value {
	return dag.Replace(v, func(v dag.Value) dag.Value {
		e, ok := v.(dag.Expr)
		if !ok || !isJinja(e.Lang) || !slices.ContainsFunc(e.Text, mayNameTask) {
			return nil
		}
		var b exprBuilder
		s, at := sourceOfExpr(e), 0
		for tokens, i := range freeNames(tagsOf(e)) {
			last, ofClass, found := attributeAt(tokens, i)
			if !found {
				continue
			}
			value := with(tokens[last].text, ofClass)
			if value == nil {
				continue
			}
			isWhole := i == 0 && last == len(tokens)-1 && e.Lang == model.Jinja
			if isWhole && printsAlike(value) {
				return value
			}
			s.each(span{at, tokens[i].start}, b.text, b.hole)
			b.hole(value)
			at = tokens[last].end
		}
		s.each(span{at, len(s.text)}, b.text, b.hole)
		return b.build(e.Lang)
	})
}

func mayNameTask(code string) bool { return strings.Contains(code, "task") }

// attributeAt returns the index of the name of the task's attribute that is read from token i on.
func attributeAt(tokens []token, i int) (name int, ofClass, found bool) {
	skip := func(member string) bool {
		if textAt(tokens, i+1) != "." || textAt(tokens, i+2) != member {
			return false
		}
		i += 2
		return true
	}
	switch tokens[i].text {
	case "task":
	case "ti", "task_instance":
		if !skip("task") {
			return 0, false, false
		}
	default:
		return 0, false, false
	}
	ofClass = skip("__class__")
	return i + 2, ofClass, textAt(tokens, i+1) == "." && i+2 < len(tokens)
}

// printsAlike reports whether a part of a text gives what Jinja prints for v.
func printsAlike(v dag.Value) bool {
	switch v.(type) {
	case dag.Null, dag.Bool, dag.Float, dag.List, dag.Dict:
		return false
	}
	return true
}
