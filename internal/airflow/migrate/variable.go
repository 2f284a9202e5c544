package migrate

import (
	"slices"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/catalog"
	"github.com/dagmorph/dagmorph/internal/lang/python/syntax"
)

// This file keeps code catching a Variable that is not set. Airflow 2 raises KeyError for one. In a
// task and while a DAG is parsed, Airflow 3 raises runtimeError, also from airflow.models.Variable.

const runtimeError = "airflow.sdk.exceptions.AirflowRuntimeError"

// keepCatching adds runtimeError to what a try statement or contextlib.suppress catches, if it needs that.
func (e *editor) keepCatching(n syntax.Node) {
	if !e.losesContext() {
		return
	}
	switch n := n.(type) {
	case *syntax.Try:
		for _, h := range n.Handlers {
			if h.Type == nil || e.addRuntimeError(n.Body, classesOf(h.Type), h.Type) {
				return
			}
		}
	case *syntax.With:
		for _, item := range n.Items {
			if call, ok := item.Context.(*syntax.Call); ok && syntax.LastName(call.Func) == "suppress" {
				e.addRuntimeError(n.Body, call.Args, nil)
			}
		}
	}
}

func classesOf(caught syntax.Expr) []syntax.Expr {
	if several, ok := caught.(*syntax.Tuple); ok {
		return several.Elts
	}
	return []syntax.Expr{caught}
}

// addRuntimeError reports whether some classes take the error for a Variable that body misses, and makes
// them do so in Airflow 3 too. They are all that caught names, unless that is nil.
func (e *editor) addRuntimeError(body []syntax.Stmt, classes []syntax.Expr, caught syntax.Expr) (takes bool) {
	find := func(names ...string) int {
		return slices.IndexFunc(classes, func(class syntax.Expr) bool { return slices.Contains(names, syntax.LastName(class)) })
	}
	if find("Exception", "BaseException", "AirflowRuntimeError") >= 0 {
		return true
	}
	i := find("KeyError", "LookupError")
	if i < 0 {
		return false
	}
	variable := e.requiredVariable(body)
	if variable == nil {
		return true
	}
	if s := variable.statement; s != nil && !slices.Contains(e.file.Body, s.Stmt) {
		e.report(dag.Warningf(e.posOf(classes[i]), "variable-error", "Airflow 3 raises AirflowRuntimeError for a Variable that is not set, which this does not catch").
			WithRemedy("Give Variable.get a default, or import Variable at the top of the file."))
		return true
	}
	both := e.file.Text(classes[i]) + ", " + e.importAnew(variable, runtimeError)
	if classes[i] == caught {
		both = "(" + both + ")"
	}
	e.replace(classes[i].Extent(), both)
	return true
}

// requiredVariable returns the import of Variable if some code, or a top-level function that it
// calls, asks for one without a default. Otherwise it returns nil.
func (e *editor) requiredVariable(body []syntax.Stmt) (variable *binding) {
	inspectAll(body, func(n syntax.Node) bool {
		call, isCall := n.(*syntax.Call)
		if variable != nil || !isCall {
			return variable == nil
		}
		if b, steps := e.steps(call.Func); b != nil {
			if catalog.Canonical(steps[len(steps)-1].qualified) == "airflow.sdk.Variable.get" && !hasDefault(call) {
				variable = b
			}
		} else if name, ok := call.Func.(*syntax.Name); ok {
			variable = e.requiredBy(name.ID)
		}
		return true
	})
	return variable
}

func hasDefault(get *syntax.Call) bool {
	return len(get.Args) > 1 || slices.ContainsFunc(get.Keywords, func(k *syntax.Keyword) bool { return k.Name == "default_var" })
}

// requiredBy is requiredVariable for the top-level function with a name, if there is one.
func (e *editor) requiredBy(function string) *binding {
	if e.unsearched == nil {
		e.unsearched, e.requirers = map[string]*syntax.FuncDef{}, map[string]*binding{}
		for _, s := range e.file.Body {
			if f, ok := s.(*syntax.FuncDef); ok {
				e.unsearched[f.Name.ID] = f
			}
		}
	}
	if f := e.unsearched[function]; f != nil {
		delete(e.unsearched, function)
		e.requirers[function] = e.requiredVariable(f.Body)
	}
	return e.requirers[function]
}
