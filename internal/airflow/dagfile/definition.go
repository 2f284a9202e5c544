package dagfile

import (
	"context"
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/model"
	"github.com/dagmorph/dagmorph/internal/airflow/text"
	"github.com/dagmorph/dagmorph/internal/lang/python/syntax"
	"github.com/dagmorph/dagmorph/internal/verdict/usage"
)

// Definition returns what the file computes for a [dag.Symbol] without a module,
// and where. The value is nil if that is not known.
func (f *File) Definition(name string) (dag.Value, dag.Pos) {
	if f.origin != nil {
		for _, d := range slices.Backward(f.origin.Source.Definitions) {
			if !slices.Contains(d.Binds, name) {
				continue
			}
			if d.Value == nil {
				return assigned(d.Code, name), d.Pos
			}
			return d.Value, d.Pos
		}
	}
	return nil, dag.Pos{}
}

// assigned returns what code last assigns to name, or nil.
func assigned(code, name string) (value dag.Value) {
	module, err := syntax.Parse(context.Background(), []byte(code), syntax.Limits{Size: syntax.AnySize})
	if err != nil {
		return nil
	}
	for _, statement := range module.Body {
		syntax.Inspect(statement, func(n syntax.Node) bool {
			if a, ok := n.(*syntax.Assign); ok && len(a.Targets) == 1 && a.Value != nil && module.Text(a.Targets[0]) == name {
				value = dag.Expr{Lang: model.Python, Text: []string{module.Text(a.Value)}}
			}
			return true
		})
	}
	return value
}

// withDefinitions returns g with the expression behind each variable that stands
// for a part of some task's steps. A template sees only the variable's name, which
// the reader may have made up, and shows the expression if it refuses the task.
func (f *File) withDefinitions(g *dag.Graph) *dag.Graph {
	h := g.Header()
	defined := map[dag.Symbol]bool{}
	for _, n := range g.Nodes() {
		for v := range dag.Walk(dag.List{n.Attrs.Get("steps"), n.Attrs.Get("job_flow_overrides")}) {
			variable, ok := v.(dag.Symbol)
			if !ok || variable.Module != "" || defined[variable] {
				continue
			}
			defined[variable] = true
			value, pos := f.Definition(variable.Name)
			if value == nil {
				continue
			}
			const depth = 3
			expression := strings.Join(strings.Fields(text.Show(f.spelledOut(value, depth))), " ")
			if h.Uses == nil {
				h.Uses = map[string][]dag.Use{}
			}
			key := usage.Key(variable)
			h.Uses[key] = append(slices.Clip(h.Uses[key]), dag.Use{Kind: usage.Computed, Name: expression, Sure: true, Pos: pos})
		}
	}
	return g.WithHeader(h)
}

// spelledOut returns v with the file's names replaced by their definitions, to
// the given depth, and with the module before each function.
func (f *File) spelledOut(v dag.Value, depth int) dag.Value {
	return dag.Replace(v, func(v dag.Value) dag.Value {
		switch v := v.(type) {
		case dag.Symbol:
			if value, _ := f.Definition(v.Name); value != nil && v.Module == "" && depth > 0 {
				return f.spelledOut(value, depth-1)
			}
		case dag.Call:
			return dag.Call{
				Func:   dag.Symbol{Name: strings.TrimPrefix(v.Func.Module+"."+v.Func.Name, ".")},
				Args:   f.spelledOut(dag.List(v.Args), depth).(dag.List),
				Kwargs: f.spelledOut(v.Kwargs, depth).(dag.Dict),
			}
		}
		return nil
	})
}
