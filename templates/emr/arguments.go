package emr

import (
	"slices"
	"strconv"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/model"
	"github.com/dagmorph/dagmorph/internal/airflow/text"
	"github.com/dagmorph/dagmorph/templates/emr/internal/step"
)

// argument returns an argument of a task, or nil if it is missing or None.
func argument(n dag.Node, name string) dag.Value {
	v := n.Attrs.Get(name)
	if _, none := v.(dag.Null); none {
		return nil
	}
	return v
}

// pulled returns the output that an id is, through the filters that only pick an
// item or leave an id as it is.
func pulled(id dag.Value) (dag.Ref, bool) {
	code, filtered := text.Only(id).(dag.Expr)
	if !filtered {
		return dag.AsRef(id)
	}
	if code.Lang != model.Jinja || len(code.Holes) != 1 || strings.TrimSpace(code.Text[0]) != "" {
		return dag.Ref{}, false
	}
	ref, ok := code.Holes[0].(dag.Ref)
	for filter := range strings.SplitSeq(code.Text[1], "|") {
		switch strings.TrimSpace(filter) {
		case "", "trim", "string":
		case "first":
			ref.Path = append(slices.Clip(ref.Path), dag.Int(0))
		case "last":
			ref.Path = append(slices.Clip(ref.Path), dag.Int(-1))
		default:
			ok = false
		}
	}
	if !ok {
		return dag.Ref{}, false
	}
	return ref, true
}

// flag returns an argument that is false by default, and whether it is known.
func flag(n dag.Node, name string) (set, known bool) { return truth(argument(n, name)) }

func truth(v dag.Value) (set, known bool) {
	switch v := v.(type) {
	case nil:
		return false, true
	case dag.Bool:
		return bool(v), true
	case dag.Int:
		return v != 0, true
	}
	return false, false
}

// number returns the whole number that v is or spells.
func number(v dag.Value) (int, bool) {
	n, err := strconv.Atoi(text.Of(v).Known)
	return n, err == nil
}

// states returns the states that a sensor's argument lists, or byDefault. A
// single text lists those that it holds, as Python's "in" has it.
func states(n dag.Node, name string, byDefault ...string) (list []string, known bool) {
	v := argument(n, name)
	items, isList := step.Items(v)
	if set, ok := v.(dag.Expr); !isList && ok && set.Lang == model.Python && set.Text[0] == "{" {
		items = set.Holes
	} else if !isList {
		items = dag.List{v}
	}
	for _, item := range items {
		state, ok := item.(dag.String)
		if !ok {
			return nil, false
		}
		list = append(list, strings.FieldsFunc(string(state), func(r rune) bool { return r == ',' || r == ' ' })...)
	}
	if len(list) == 0 {
		return byDefault, true
	}
	return list, true
}

// mapped reports whether the task is expanded when the DAG runs.
func mapped(n dag.Node) bool {
	return slices.ContainsFunc(n.Attrs, func(e dag.Entry) bool {
		expr, _ := e.Value.(dag.Expr)
		return e.Key == model.ExpandKwargs || expr.Lang == model.Expand
	})
}

// everyStep returns the list of ids over which a step sensor is mapped, if it is
// mapped over nothing else, and otherwise nil.
func everyStep(t *task) dag.Value {
	ids, _ := t.Attrs.Get("step_id").(dag.Expr)
	if t.kind != stepSensorClass || ids.Lang != model.Expand || mapped(dag.Node{Attrs: t.Attrs.Without("step_id")}) {
		return nil
	}
	return ids.Holes[0]
}
