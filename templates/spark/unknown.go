package spark

import (
	"regexp"
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/jinja"
	"github.com/dagmorph/dagmorph/internal/airflow/model"
	"github.com/dagmorph/dagmorph/internal/airflow/text"
)

// reportUnknownArguments warns of the arguments of a job that may be locations,
// since all of each, or all before its first slash, comes from outside the file.
func (r relocation) reportUnknownArguments(job Job) {
	arguments := job.arguments(r.old)
	if job.Shell != nil {
		arguments = append(arguments, valuesOf(job.Shell.Args, r.old)...)
	}
	if job.Hive != nil {
		for _, variable := range job.Hive.Variables {
			arguments = append(arguments, text.Of(r.old.Resolve(variable.Value)))
		}
	}
	var unknown []string
	for _, t := range arguments {
		startsUnknown := t.Known == text.Hole || strings.HasPrefix(t.Known, text.Hole+"/")
		if startsUnknown && r.mayBeLocation(t.Holes()[0]) && dag.Equal(r.mapValue(t.Value()), t.Value()) {
			unknown = append(unknown, text.Show(t.Value()))
		}
	}
	if unknown != nil {
		reportOnce(r.rw, dag.Warningf(dag.Pos{}, "storage-unknown", "any location in these arguments is not mapped, since they are known only later: %s", strings.Join(unknown, ", ")).
			WithRemedy("If one is a location, make its value name the new storage wherever this DAG is deployed."))
	}
}

// timeOrNumber matches Python code that gives a time, its text or a number.
var timeOrNumber = regexp.MustCompile(`^(datetime|time|pendulum|uuid)\.|^(int|float|len|bool)$|\.(strftime|isoformat)\b`)

// mayBeLocation reports whether a value that is known only later may be any text,
// unlike a date or the id of a run or a cluster.
func (r relocation) mayBeLocation(v dag.Value) bool {
	switch v := v.(type) {
	case dag.Ref:
		i, found := r.rw.Source().Index(v.Node)
		return found && !r.rw.Source().Node(i).Class.Is(taskClass)
	case dag.Symbol:
		return true
	case dag.Call:
		return !timeOrNumber.MatchString(v.Func.String())
	case dag.Expr:
		if v.Lang == model.Python {
			return !timeOrNumber.MatchString(v.Text[len(v.Holes)]) && slices.ContainsFunc(v.Holes, r.mayBeLocation)
		}
		return v.Lang == model.Param || r.readsOutside(v) || slices.ContainsFunc(v.Holes, r.mayBeLocation)
	case dag.Concat:
		return slices.ContainsFunc(v, r.mayBeLocation)
	}
	return false
}

// readsOutside reports whether Jinja code reads what people or other tasks supply.
func (r relocation) readsOutside(code dag.Expr) bool {
	// Each source is a name of the context, and the attribute of it, if one is needed.
	sources := [][]string{
		{"var"}, {"conn"}, {"params"}, {"dag_run", "conf"}, {"ti", "xcom_pull"}, {"task_instance", "xcom_pull"},
		{"triggering_asset_events"}, {"triggering_dataset_events"},
	}
	macros, _ := r.rw.Source().Header().Attrs.Get("user_defined_macros").(dag.Dict)
	for _, macro := range macros {
		sources = append(sources, []string{macro.Key})
	}
	for _, source := range sources {
		for use := range jinja.Uses(code, source[0]) {
			if slices.Equal(use.Path[:min(len(use.Path), len(source))], source) {
				return true
			}
		}
	}
	return false
}
