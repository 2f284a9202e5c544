package writer

import (
	"slices"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/model"
)

// This file deals with the values over which a task is mapped. Airflow renders those
// that are written out as it would the argument that gets them. Of those from XCom it
// renders none, unless they come through expand_kwargs().

func isExpanded(v dag.Value) bool {
	e, _ := v.(dag.Expr)
	return e.Lang == model.Expand
}

// mappedValues returns what an expanded argument is mapped over.
func mappedValues(v dag.Value) dag.Value { return v.(dag.Expr).Holes[0] }

// over returns the place of the values over which an argument at p is mapped. Any
// argument can be mapped over an XComArg, templated or not.
func (p place) over(values dag.Value) place {
	switch values.(type) {
	case dag.List, dag.Dict:
	default:
		p.late = true
	}
	return p
}

// renameInKwargs adapts the templates among what expand_kwargs() is given.
func (w *writer) renameInKwargs(t *task, v dag.Value) dag.Value {
	return dag.Replace(v, func(v dag.Value) dag.Value {
		switch v := v.(type) {
		case dag.List:
			return nil
		case dag.Dict:
			args := slices.Clone(v)
			for i, arg := range args {
				if t.operator.decorator != "" || slices.Contains(t.operator.Fields, arg.Key) || t.mayRender(arg.Key) {
					args[i].Value = w.renameInText(arg.Value)
				}
			}
			return args
		}
		return v
	})
}
