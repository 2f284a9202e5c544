package convert

import (
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/dag/airflow"
	"github.com/dagmorph/dagmorph/internal/airflow/text"
)

// spellUnknowns puts the source's expression in place of the name by which a
// refusal calls an unknown value. A template sees only that name, which may be
// one that the reader made up.
func spellUnknowns(file *airflow.File, found dag.Diagnostics) {
	for i, d := range found {
		before, after, ok := strings.Cut(d.Message, text.ComputedOnLoad)
		if !ok {
			continue
		}
		start := strings.LastIndexByte(before, ' ') + 1
		name := before[start:]
		if value, pos := file.Definition(name); value != nil {
			found[i].Message = before[:start] + strings.Join(strings.Fields(text.Show(spelledOut(file, value, 3))), " ") + text.ComputedOnLoad + after
			found[i].Remedy = strings.Replace(d.Remedy, "where "+name+" is assigned", pos.String(), 1)
		}
	}
}

// spelledOut returns v with the file's names replaced by their definitions, to
// the given depth, and with the module before each function.
func spelledOut(file *airflow.File, v dag.Value, depth int) dag.Value {
	return dag.Replace(v, func(v dag.Value) dag.Value {
		switch v := v.(type) {
		case dag.Symbol:
			if value, _ := file.Definition(v.Name); value != nil && v.Module == "" && depth > 0 {
				return spelledOut(file, value, depth-1)
			}
		case dag.Call:
			return dag.Call{
				Func:   dag.Symbol{Name: strings.TrimPrefix(v.Func.Module+"."+v.Func.Name, ".")},
				Args:   spelledOut(file, dag.List(v.Args), depth).(dag.List),
				Kwargs: spelledOut(file, v.Kwargs, depth).(dag.Dict),
			}
		}
		return nil
	})
}
