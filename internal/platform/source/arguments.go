package source

import (
	"slices"
	"strconv"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/model"
	"github.com/dagmorph/dagmorph/internal/airflow/text"
)

// Pulled returns the output that an id is, through the filters that only pick an
// item or leave an id as it is.
func Pulled(id dag.Value) (dag.Ref, bool) {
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

// Number returns the whole number that v is or spells.
func Number(v dag.Value) (int, bool) {
	n, err := strconv.Atoi(text.Of(v).Known)
	return n, err == nil
}
