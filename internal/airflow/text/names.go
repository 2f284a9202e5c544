package text

import (
	"iter"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/catalog"
	"github.com/dagmorph/dagmorph/internal/airflow/model"
	"github.com/dagmorph/dagmorph/internal/airflow/templating"
)

// Params holds the parameters that a task sees, its own before its DAG's.
type Params struct{ Task, DAG dag.Dict }

// ParamsOf returns the parameters of a task of g.
func ParamsOf(g *dag.Graph, n dag.Node) Params {
	task, _ := n.Attrs.Get("params").(dag.Dict)
	shared, _ := g.Header().Attrs.Get("params").(dag.Dict)
	return Params{task, shared}
}

// Declared returns the declaration of a parameter, or nil if there is none.
func (p Params) Declared(name string) dag.Value {
	if declared := p.Task.Get(name); declared != nil {
		return declared
	}
	return p.DAG.Get(name)
}

// Resolve returns v as it is in a run that overrides no parameter.
func (p Params) Resolve(v dag.Value) dag.Value {
	if len(p.Task)+len(p.DAG) == 0 {
		return v
	}
	return dag.Replace(v, func(part dag.Value) dag.Value {
		switch part.(type) {
		case dag.List, dag.Dict, dag.String, dag.Int, dag.Bool:
			return nil
		}
		return dag.Replace(part, p.resolvePart)
	})
}

// resolvePart returns what takes the place of a part of a text, or nil to look inside
// it. Even a known part is given back, so that the text around it is joined.
func (p Params) resolvePart(part dag.Value) dag.Value {
	switch part.(type) {
	case dag.List, dag.Dict, dag.Concat:
		return nil
	case dag.String:
		return part
	}
	if name, ok := Param(part); ok {
		switch value := Default(p.Declared(name)).(type) {
		case nil, dag.Null, dag.Bool, dag.Float, dag.List, dag.Dict:
		default:
			return value
		}
	}
	return part
}

// Text returns the text of v in a run that overrides no parameter.
func (p Params) Text(v dag.Value) Text {
	parts, isText := v.(dag.Concat)
	if !isText || len(p.Task)+len(p.DAG) == 0 {
		return Of(p.Resolve(v))
	}
	resolved := make(dag.Concat, len(parts)) // Of needs no joined parts
	for i, part := range parts {
		resolved[i] = p.Resolve(part)
	}
	return Of(resolved)
}

// Default returns the default of a declared parameter: the value itself, or
// what Param(...) is given.
func Default(declared dag.Value) dag.Value {
	call, ok := declared.(dag.Call)
	switch {
	case !ok || catalog.Canonical(call.Func.String()) != "airflow.sdk.Param":
		return declared
	case len(call.Args) > 0:
		return call.Args[0]
	}
	return call.Kwargs.Get("default")
}

// Param returns the name of the parameter that v is.
func Param(v dag.Value) (string, bool) {
	if e, ok := Only(v).(dag.Expr); ok && e.Lang == model.Param {
		name, ok := e.Holes[0].(dag.String)
		return string(name), ok
	}
	return templating.Param(v)
}

// Variable returns the name of the Airflow Variable that v is, whether a template
// or Variable.get reads it.
func Variable(v dag.Value) (string, bool) {
	call, ok := Only(v).(dag.Call)
	if !ok || catalog.Canonical(call.Func.String()) != "airflow.sdk.Variable.get" {
		return templating.Variable(v)
	}
	key := call.Kwargs.Get("key")
	if len(call.Args) > 0 {
		key = call.Args[0]
	}
	name, ok := key.(dag.String)
	return string(name), ok
}

// Only returns the one part of a Concat that has no other, and otherwise v.
func Only(v dag.Value) dag.Value {
	if parts, ok := v.(dag.Concat); ok && len(parts) == 1 {
		return parts[0]
	}
	return v
}

// ParamsIn yields the name of each parameter that v uses.
func ParamsIn(v dag.Value) iter.Seq[string] {
	return func(yield func(string) bool) {
		for use := range templating.Uses(v) {
			if len(use.Path) > 1 && use.Path[0] == "params" && !yield(use.Path[1]) {
				return
			}
		}
		for part := range dag.Walk(v) {
			if e, ok := part.(dag.Expr); ok && len(e.Holes) == 1 {
				if name, ok := Param(e); ok && !yield(name) {
					return
				}
			}
		}
	}
}
