package emr

import (
	"slices"
	"strconv"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/model"
	"github.com/dagmorph/dagmorph/internal/airflow/text"
	"github.com/dagmorph/dagmorph/internal/source/emr/step"
)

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

// number returns the whole number that v is or spells.
func number(v dag.Value) (int, bool) {
	n, err := strconv.Atoi(text.Of(v).Known)
	return n, err == nil
}

// states returns the states that a sensor's argument lists, or byDefault. A
// single text lists those that it holds, as Python's "in" has it.
func states(n dag.Node, name string, byDefault ...string) (list []string, known bool) {
	v := model.Argument(n, name)
	items, isList := step.Items(v)
	if !isList {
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

// everyStep returns the list of ids over which a step sensor is mapped, if it is
// mapped over nothing else, and otherwise nil.
func everyStep(t *task) dag.Value {
	ids, _ := t.Attrs.Get("step_id").(dag.Expr)
	if t.kind != stepSensorClass || ids.Lang != model.Expand || model.IsMapped(t.Attrs.Without("step_id")) {
		return nil
	}
	return ids.Holes[0]
}
