package spark

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/model"
	"github.com/dagmorph/dagmorph/internal/airflow/templating"
	"github.com/dagmorph/dagmorph/internal/airflow/text"
)

// reportUnknownArguments warns of the arguments of a job that may be locations, since all
// of each, or the start of a path within it, comes from outside the file.
func (r relocation) reportUnknownArguments(job Job) {
	arguments := job.arguments(r.old)
	if job.Shell != nil {
		arguments = append(arguments, valuesOf(job.Shell.Args, r.old)...)
	}
	if job.Hive != nil {
		for _, variable := range job.Hive.Variables {
			arguments = append(arguments, r.old.Text(variable.Value))
		}
	}
	isOther := func(t text.Text) bool { return t.Known != text.Hole && !hasUnknownRoot(t) }
	arguments = slices.DeleteFunc(arguments, isOther)
	r.reportUnmapped("arguments", append(arguments, unknownPlaces(job.settings(r.old))...))
}

// namesPlace matches the name of a setting whose value is a location.
var namesPlace = regexp.MustCompile(`(?i)(dir|directory|path|location|warehouse)$`)

// unknownPlaces returns the values within the settings that look like locations, and
// whose start is known only later.
func unknownPlaces(settings []setting) (places []text.Text) {
	for _, whole := range settings {
		if !strings.Contains(whole.value.Known, text.Hole) {
			continue
		}
		for word := range whole.words() {
			isWholePlace := word.value.Known == text.Hole && namesPlace.MatchString(word.name)
			if isWholePlace || hasUnknownRoot(word.value) {
				places = append(places, word.value)
			}
		}
	}
	return places
}

// hasUnknownRoot reports whether a path's start, or a URL's scheme, is known only later.
func hasUnknownRoot(t text.Text) bool {
	return strings.HasPrefix(t.Known, text.Hole+"/") || strings.HasPrefix(t.Known, text.Hole+"://")
}

// reportUnmapped warns of those of the values that may be locations, and that no entry
// maps. Each starts with a part that is known only later.
func (r relocation) reportUnmapped(kind string, values []text.Text) {
	var unknown []string
	advice := ""
	for _, t := range values {
		if !r.mayBeLocation(t.Holes()[0]) || r.isSettled(t) {
			continue
		}
		if shown := text.Show(t.Value()); !slices.Contains(unknown, shown) {
			unknown = append(unknown, shown)
			advice = cmp.Or(advice, entryAdvice(t))
		}
	}
	if unknown != nil {
		reportOnce(r.rw, dag.Warningf(dag.Pos{}, "storage-unknown", "any location in these %s is not mapped, since they are known only later: %s", kind, strings.Join(unknown, ", ")).
			WithRemedy("If one is a location, make its value name the new storage wherever this DAG is deployed.%s", advice))
	}
}

// entryAdvice returns a sentence on the entry that would cover a text which starts with a
// Variable in a template, or "" for any other text.
func entryAdvice(t text.Text) string {
	start := text.Show(dag.Concat{t.Holes()[0]})
	if !plainVariable.MatchString(start) {
		return ""
	}
	return fmt.Sprintf(" Or give %q an entry under storage in the configuration: its new place, or keep.", start)
}

var plainVariable = regexp.MustCompile(`^\{\{ var\.[\w.]+ \}\}$`)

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

// outsideSources holds what people or other tasks supply to a template: a name of the
// context, with its attribute if only that is meant.
var outsideSources = [][]string{
	{"var"}, {"conn"}, {"params"}, {"dag_run", "conf"}, {"ti", "xcom_pull"}, {"task_instance", "xcom_pull"},
	{"triggering_asset_events"}, {"triggering_dataset_events"},
}

// readsOutside reports whether Jinja code reads what people or other tasks supply.
func (r relocation) readsOutside(code dag.Expr) bool {
	sources := slices.Clip(outsideSources)
	macros, _ := r.rw.Source().Header().Attrs.Get("user_defined_macros").(dag.Dict)
	for _, macro := range macros {
		sources = append(sources, []string{macro.Key})
	}
	for _, source := range sources {
		for use := range templating.Uses(code, source[0]) {
			if slices.Equal(use.Path[:min(len(use.Path), len(source))], source) {
				return true
			}
		}
	}
	return false
}
