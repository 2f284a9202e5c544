package migrate

import (
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/jinja"
	"github.com/dagmorph/dagmorph/internal/python/syntax"
)

// Successor tells whether Airflow 3 removed a name from the context of tasks. If
// so, operand is the Jinja that gives the same value there, or "" if none does.
func Successor(name string) (operand string, removed bool) {
	switch name {
	case "execution_date":
		return "logical_date", true
	case "next_execution_date":
		return "data_interval_end", true
	case "next_ds":
		return "(data_interval_end | ds)", true
	case "next_ds_nodash":
		return "(data_interval_end | ds_nodash)", true
	case "yesterday_ds":
		return "macros.ds_add(ds, -1)", true
	case "yesterday_ds_nodash":
		return "macros.ds_add(ds, -1).replace('-', '')", true
	case "tomorrow_ds":
		return "macros.ds_add(ds, 1)", true
	case "tomorrow_ds_nodash":
		return "macros.ds_add(ds, 1).replace('-', '')", true
	case "prev_ds", "prev_ds_nodash", "prev_execution_date", "prev_execution_date_success", "conf", "triggering_dataset_events":
		return "", true
	}
	return "", false
}

// Removed returns the warning for a use of a name that Airflow 3 removed from
// the context of tasks.
func Removed(pos dag.Pos, name string) dag.Diagnostic {
	instead, _ := Successor(name[strings.LastIndexByte(name, '.')+1:])
	switch {
	case name == "conf":
		instead = "airflow.configuration.conf, or dag_run.conf for the run's own"
	case name == "triggering_dataset_events":
		instead = "triggering_asset_events"
	case instead == "":
		instead = "data_interval_start or prev_data_interval_start_success"
	}
	return dag.Warningf(pos, "context-removed", "Airflow 3 does not give tasks %s, so this will fail or find nothing", name).
		WithRemedy("Use %s in the source.", instead)
}

// PullWithoutTask returns the warning for an xcom_pull that names no task.
func PullWithoutTask(pos dag.Pos) dag.Diagnostic {
	return dag.Warningf(pos, "pull-without-task", "xcom_pull without task_ids searches every task in Airflow 2, but only the pulling task in Airflow 3").
		WithRemedy("Give it task_ids in the source.")
}

// Leftovers returns a warning for each part of a split template that Airflow 3
// no longer renders as Airflow 2 did. macros holds the DAG's own names.
func Leftovers(pos dag.Pos, v dag.Value, macros dag.Dict) dag.Diagnostics {
	var found dag.Diagnostics
	for use := range jinja.Uses(v) {
		if _, removed := Successor(use.Path[0]); removed && macros.Get(use.Path[0]) == nil {
			found = append(found, Removed(pos, use.Path[0]))
		} else if len(use.Path) > 1 && use.Path[1] == "execution_date" && hasLogicalDate(use.Path[0]) {
			found = append(found, Removed(pos, use.Path[0]+".execution_date"))
		}
	}
	for pull := range jinja.Pulls(v) {
		if pull.NoTask {
			found = append(found, PullWithoutTask(pos))
		}
	}
	return found
}

// LeftoversInText is Leftovers for text that may be a template.
func LeftoversInText(pos dag.Pos, text string) dag.Diagnostics {
	if !strings.Contains(text, "{{") && !strings.Contains(text, "{%") || !mentionsContext(text) {
		return nil
	}
	split, _ := jinja.Split(dag.String(text), jinja.Options{}) // what is not Jinja uses nothing
	return Leftovers(pos, split, nil)
}

func hasLogicalDate(name string) bool {
	return name == "ti" || name == "task_instance" || name == "dag_run"
}

func (s Setting) losesContext() bool { return s.Major >= 3 && s.Era < 3 }

// mentionsContext is a quick test for code that checkContext may find fault with.
func mentionsContext(code string) bool {
	return slices.ContainsFunc([]string{"execution_date", "_ds", "conf", "xcom_pull", "_dataset_events"}, func(word string) bool {
		return strings.Contains(code, word)
	})
}

// checkContext looks for what Airflow 3 no longer gives to the user's functions.
func (e *editor) checkContext(stmt syntax.Stmt) {
	contexts := map[string]bool{"context": true, "ctx": true, "kwargs": true}
	certain := "" // the parameter that is sure to hold the context
	if f, ok := stmt.(*syntax.FuncDef); ok && e.Callable {
		for _, p := range f.Params {
			if p.Kind == syntax.VarKeyword || p.Name == "context" && len(f.Params) == 1 {
				certain = p.Name
			} else if _, removed := Successor(p.Name); removed && p.Name != "conf" && !e.Supplied[p.Name] {
				e.report(Removed(e.posOf(p), p.Name))
			}
		}
	}
	lookUp := func(in, key syntax.Expr) {
		text, ok := key.(*syntax.String)
		if !ok || e.Supplied[text.Value] {
			return
		}
		sure := lastName(in) == certain && certain != ""
		if call, ok := in.(*syntax.Call); ok {
			sure = lastName(call.Func) == "get_current_context"
		}
		if _, removed := Successor(text.Value); sure && text.Value == "execution_date" {
			e.replace(text.Span, strings.Replace(e.file.Text(text), text.Value, "logical_date", 1))
		} else if removed && (sure || contexts[lastName(in)]) {
			e.report(Removed(e.posOf(text), text.Value))
		}
	}
	syntax.Inspect(stmt, func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.Param:
			contexts[n.Name] = contexts[n.Name] || n.Kind == syntax.VarKeyword
		case *syntax.Subscript:
			lookUp(n.X, n.Index)
		case *syntax.Attribute:
			if owner := lastName(n.X); n.Name == "execution_date" && hasLogicalDate(owner) {
				e.report(Removed(e.posOf(n), owner+".execution_date"))
			}
		case *syntax.String:
			e.diagnostics = append(e.diagnostics, LeftoversInText(e.posOf(n), n.Value)...)
		case *syntax.Call:
			method, ok := n.Func.(*syntax.Attribute)
			if ok && method.Name == "get" && len(n.Args) > 0 {
				lookUp(method.X, n.Args[0])
			} else if ok && method.Name == "xcom_pull" && namesNoTask(n) {
				e.report(PullWithoutTask(e.posOf(n)))
			}
		}
		return true
	})
}

// lastName returns the word that ends a name, an attribute or a look-up: "ti"
// for ti, self.ti, context["ti"] and context.get("ti").
func lastName(x syntax.Expr) string {
	switch x := x.(type) {
	case *syntax.Name:
		return x.ID
	case *syntax.Attribute:
		return x.Name
	case *syntax.Subscript:
		if key, ok := x.Index.(*syntax.String); ok {
			return key.Value
		}
	case *syntax.Call:
		if lastName(x.Func) == "get" && len(x.Args) > 0 {
			return lastName(&syntax.Subscript{Index: x.Args[0]})
		}
	}
	return ""
}

func namesNoTask(pull *syntax.Call) bool {
	for _, k := range pull.Keywords {
		if _, none := k.Value.(*syntax.None); k.Name == "" || k.Name == "task_ids" && !none {
			return false
		}
	}
	return len(pull.Args) == 0
}
