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
		e.report(UncaughtVariable(e.posOf(body[0])))
		return true
	}
	both := e.file.Text(classes[i]) + ", " + e.importAnew(variable, runtimeError)
	if classes[i] == caught {
		both = "(" + both + ")"
	}
	e.replace(classes[i].Extent(), both)
	return true
}

// UncaughtVariable returns the warning for a block whose handler no longer catches a Variable that is not set.
func UncaughtVariable(block dag.Pos) dag.Diagnostic {
	return dag.Warningf(block, "variable-error", "Airflow 3 raises AirflowRuntimeError for a Variable that is not set, which the handler around this does not catch").
		WithRemedy("Give Variable.get a default, or catch Exception.")
}

// requiredVariable returns the import of Variable if some code asks for one without a default, or
// names a function or a method of the file that does. Otherwise it returns nil.
func (e *editor) requiredVariable(body []syntax.Stmt) (variable *binding) {
	hasDefault := map[syntax.Expr]bool{}
	inspectAll(body, func(n syntax.Node) bool {
		if variable != nil {
			return false
		}
		switch n := n.(type) {
		case *syntax.Call:
			hasDefault[n.Func] = len(n.Args) > 1 || keywordOf(n, "default_var") != nil
		case syntax.Expr:
			b, steps := e.steps(n)
			if b == nil {
				variable = e.requiredBy(syntax.LastName(n))
			} else if catalog.Canonical(steps[len(steps)-1].qualified) == "airflow.sdk.Variable.get" && !hasDefault[n] {
				variable = b
			}
		}
		return true
	})
	return variable
}

// requiredBy is requiredVariable for the file's functions and methods with a name.
func (e *editor) requiredBy(name string) *binding {
	if e.unsearched == nil {
		e.unsearched, e.requirers = map[string][]syntax.Stmt{}, map[string]*binding{}
		inspectAll(e.file.Body, func(n syntax.Node) bool {
			if f, ok := n.(*syntax.FuncDef); ok {
				e.unsearched[f.Name.ID] = append(e.unsearched[f.Name.ID], f.Body...)
			}
			return true
		})
	}
	if bodies := e.unsearched[name]; bodies != nil {
		delete(e.unsearched, name)
		e.requirers[name] = e.requiredVariable(bodies)
	}
	return e.requirers[name]
}
