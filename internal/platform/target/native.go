package target

import (
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/dag/airflow"
	"github.com/dagmorph/dagmorph/internal/airflow/catalog"
	"github.com/dagmorph/dagmorph/internal/airflow/model"
	"github.com/dagmorph/dagmorph/internal/platform/runner"
)

// This file keeps text what it is under native rendering, which reads each rendered
// string as a Python literal if it can: "{{ ds_nodash }}" gives a number. The writer
// does the same for text that is known.

// keepText returns an operator's arguments, such that each text renders to a string.
func (t Task) keepText(class dag.Class, arguments dag.Dict) dag.Dict {
	if native, _ := model.RendersNatively(t.r.Source().Header(), t.Node); !native {
		return arguments
	}
	operator, _ := catalog.Of(class)
	kept := slices.Clone(arguments)
	for i, e := range kept {
		if operator.IsTemplated(e.Key) || Rendered(e.Value) {
			kept[i].Value = dag.Replace(e.Value, quoted)
		}
	}
	return kept
}

// quoted returns, for text, a template that renders to its Python literal. It returns
// nil for a value whose items are to be looked at.
func quoted(v dag.Value) dag.Value {
	switch v := v.(type) {
	case dag.List:
		return nil
	case dag.Dict:
		if runner.Spliced(v) != nil {
			return v // a list, which the task takes in either form
		}
		return nil
	case dag.Expr:
		if v.Lang == model.Jinja {
			return quoted(dag.Join(v))
		}
	case dag.Concat:
		switch {
		case !mayStartLiteral(Head(v)):
			return v
		case slices.ContainsFunc(v, holdsTags):
			// What a block renders is read as a literal too, unless it starts like none.
			return dag.Join(tags("{% set text_ %}~"), v, tags("{% endset %}"), airflow.Jinja("text_[1:] | pprint"))
		case len(v) == 1:
			// The filter string would keep the class of tojson's result, which pprint shows.
			return dag.Join(airflow.Jinja("('' ~ $) | pprint", v[0]))
		}
		return dag.Join(airflow.Jinja("$ | pprint", v))
	}
	return v
}

func tags(source string) dag.Value {
	return dag.Expr{Lang: model.JinjaTemplate, Text: []string{source}}
}

// holdsTags reports whether a part of a text may be a stretch of template, which
// cannot be an operand. What the DAG's file computes is one.
func holdsTags(part dag.Value) bool {
	switch part := part.(type) {
	case dag.String, dag.Ref:
		return false
	case dag.Expr:
		return part.Lang == model.JinjaTemplate || part.Lang == model.Python
	}
	return true
}

// mayStartLiteral reports whether some Python literal starts with head.
func mayStartLiteral(head string) bool {
	head = strings.ToLower(strings.TrimLeft(strings.Join(strings.Fields(head), ""), "+-."))
	starts := strings.Fields(`0 1 2 3 4 5 6 7 8 9 ( [ { # \ true false none set(`)
	for _, prefix := range []string{"", "b", "r", "u", "br", "rb"} {
		starts = append(starts, prefix+`'`, prefix+`"`)
	}
	return slices.ContainsFunc(starts, func(start string) bool {
		return strings.HasPrefix(head, start) || strings.HasPrefix(start, head)
	})
}
