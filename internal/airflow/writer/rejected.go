package writer

import (
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/catalog"
	"github.com/dagmorph/dagmorph/internal/airflow/model"
)

// This file warns of arguments that an older Airflow took, and the chosen one rejects when it loads the file.

// checkValue checks an argument that every operator takes.
func (w *writer) checkValue(t *task, arg dag.Entry) {
	switch arg.Key {
	case "params":
		w.checkParams(arg.Value)
	case "resources":
		if _, own := t.operator.base.Arg("container_resources"); own {
			w.checkResources(arg.Value)
		}
	}
	given := typesOf(arg.Value)
	if given == nil || !t.operator.known {
		return
	}
	wanted := catalog.Types(arg.Key, w.major)
	if len(wanted) == 0 || slices.ContainsFunc(given, func(name string) bool { return slices.Contains(wanted, name) }) {
		return
	}
	// Airflow turns these into numbers before it checks them.
	if arg.Key != "retries" && arg.Key != "start_date" && arg.Key != "end_date" {
		w.report(dag.Warningf(w.whereSet(arg), "argument-type", "Airflow %d wants a %s for %s, and will not load a %s", w.major, wanted[0], arg.Key, given[0]).
			WithRemedy("Change the value in the source."))
	}
}

// whereSet returns the place of the DAG if its default_args have an argument, which then
// gets one finding for all the tasks, and otherwise that of the task.
func (w *writer) whereSet(arg dag.Entry) dag.Pos {
	header := w.dag.graph.Header()
	defaults, _ := w.resolve(header.Attrs.Get("default_args")).(dag.Dict)
	if dag.Equal(defaults.Get(arg.Key), arg.Value) {
		return header.Pos
	}
	return w.pos
}

// typesOf returns the Python types of which a literal is an instance, its own first.
func typesOf(v dag.Value) []string {
	switch v.(type) {
	case dag.Bool:
		return []string{"bool", "int"}
	case dag.Int:
		return []string{"int"}
	case dag.Float:
		return []string{"float"}
	case dag.String:
		return []string{"str", "Sequence", "Iterable"}
	case dag.List:
		return []string{"list", "Sequence", "Iterable"}
	case dag.Dict:
		return []string{"dict", "Iterable"}
	}
	return nil
}

// checkResources warns of the resources of a pod, as early Kubernetes providers took them.
func (w *writer) checkResources(v dag.Value) {
	entries, isDict := v.(dag.Dict)
	_, none := v.(dag.Null)
	if !none && (!isDict || len(entries.Without("cpus", "ram", "disk", "gpus")) > 0) {
		w.report(dag.Warningf(w.pos, "argument-type", "current Kubernetes providers do not take those of a pod as resources, so the file will not load").
			WithRemedy("Give container_resources a V1ResourceRequirements in the source."))
	}
}

// checkParams warns of a param that JSON cannot hold.
func (w *writer) checkParams(params dag.Value) {
	entries, _ := params.(dag.Dict)
	for _, param := range entries {
		if what := w.notJSON(param.Value); what != "" && w.upgrades() {
			w.report(dag.Warningf(w.pos, "argument-type", "Airflow 3 wants params that JSON can hold, and will not load the %s in %q", what, param.Key).
				WithRemedy("Make it text or a number in the source, or move it to user_defined_macros."))
		}
	}
}

// notJSON names a part of v that is sure not to be JSON, or returns "".
func (w *writer) notJSON(v dag.Value) string {
	name, isNamed := v.(dag.Symbol)
	if isNamed && w.checkedJSON[name] {
		return "" // one finding serves all its uses
	}
	if isNamed {
		w.checkedJSON[name] = true
	}
	var parts []dag.Value
	switch v := w.resolve(v).(type) {
	case dag.List:
		parts = v
	case dag.Dict:
		for _, e := range v {
			parts = append(parts, e.Value)
		}
	case dag.Expr:
		if v.Lang == model.Python && strings.HasPrefix(v.Text[0], "lambda") {
			return "function"
		}
	case dag.Call:
		name := catalog.Canonical(v.Func.String())
		if slices.Contains([]string{"datetime", "pendulum", "pathlib", "decimal"}, root(name)) || name == "set" || strings.HasSuffix(name, ".days_ago") {
			return symbolOf(name).Name
		}
		if name == "airflow.sdk.Param" {
			parts = append(parts, v.Args[:min(1, len(v.Args))]...)
			parts = append(parts, v.Kwargs.Get("default"))
		}
	}
	for _, part := range parts {
		if what := w.notJSON(part); what != "" {
			return what
		}
	}
	return ""
}
