package migrate

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/catalog"
	"github.com/dagmorph/dagmorph/internal/lang/python/splice"
	"github.com/dagmorph/dagmorph/internal/lang/python/syntax"
)

const (
	daysAgo       = "airflow.utils.dates.days_ago"
	applyDefaults = "airflow.utils.decorators.apply_defaults"
)

// Known reports whether the catalogue knows what became of a qualified name.
func Known(qualified string) bool {
	return catalog.Known(qualified) || catalog.Canonical(qualified) != qualified
}

// Home returns where a major version of Airflow has a qualified name, if it does.
// A name that works there as it is written stays, be it deprecated.
func Home(qualified string, major int) (dag.Symbol, bool) {
	if home, works := catalog.AsWritten(qualified, major); works {
		return home, true
	}
	return catalog.Import(qualified, major)
}

// isOldVariable reports whether a name lies within the Variable of Airflow 2, which Airflow 3
// keeps beside its own, with its arguments and its methods.
func isOldVariable(qualified string) bool {
	return strings.HasPrefix(qualified, "airflow.models.") && strings.HasPrefix(catalog.Canonical(qualified), "airflow.sdk.Variable")
}

// Shim returns a definition, under the given name, of a function that Airflow 3
// dropped, or "" if there is none.
func Shim(qualified, name string) string {
	switch catalog.Canonical(qualified) {
	case daysAgo:
		return "def " + name + `(n, hour=0, minute=0, second=0, microsecond=0):
    """Return a time of day n days ago, in UTC. Airflow 3 dropped this function."""
    import pendulum

    return pendulum.today("UTC").subtract(days=n).at(hour, minute, second, microsecond)`
	case applyDefaults:
		return "def " + name + `(init):
    """Do nothing: BaseOperator applies default_args. Airflow 3 dropped this function."""
    return init`
	}
	return ""
}

// Doubtful reports whether a name that the catalogue lacks lies in a package that
// Airflow 3 removed or emptied.
func Doubtful(qualified string, major int) bool {
	rest, isAirflows := strings.CutPrefix(qualified, "airflow.")
	top, _, _ := strings.Cut(rest, ".")
	if major < 3 || !isAirflows || !slices.Contains([]string{"contrib", "operators", "sensors", "hooks"}, top) {
		return false
	}
	isKeptModule := strings.Count(rest, ".") <= 1 && !catalog.LacksModule(qualified, 3)
	return !Known(qualified) && !isKeptModule
}

func usesDatabase(qualified string) bool {
	canonical := catalog.Canonical(qualified)
	switch canonical {
	case "airflow.settings.Session", "airflow.utils.session.provide_session", "airflow.utils.session.create_session",
		"airflow.utils.db.provide_session", "airflow.utils.db.create_session":
		return true
	}
	if member, ok := strings.CutPrefix(canonical, "airflow.sdk.Variable."); ok {
		viaTaskRunner := member == "setdefault" || member == "update" // they only call get and set
		return catalog.Variable.Removed(member) && !(viaTaskRunner && isOldVariable(qualified))
	}
	return strings.HasSuffix(qualified, ".DagRun.find")
}

// Argument returns the name that a major version of Airflow has for a keyword
// argument of one of its classes or functions, or "" if it has none. The
// argument may be named as in any version; callee is canonical.
func Argument(callee, name string, major int) string {
	type change struct{ in2, in3 string }
	var changes []change
	switch callee {
	case "airflow.sdk.Variable.get":
		changes = []change{{"default_var", "default"}}
	case "airflow.sdk.AssetOrTimeSchedule":
		changes = []change{{"datasets", "assets"}}
	case "airflow.sdk.DAG", "airflow.sdk.dag":
		switch name {
		case "schedule_interval", "timetable":
			return "schedule"
		case "concurrency":
			return "max_active_tasks"
		}
		changes = []change{
			{"fail_stop", "fail_fast"}, {"default_view", ""}, {"orientation", ""}, {"full_filepath", ""}, {"sla_miss_callback", ""},
			{"", "allowed_run_types"}, {"", "deadline"}, {"", "disable_bundle_versioning"}, {"", "rerun_with_latest_version"},
		}
	case "airflow.sdk.TaskGroup", "airflow.sdk.task_group":
		changes = []change{{"", "doc_md"}, {"", "group_display_name"}}
	case catalog.BaseOperator:
		changes = []change{{"sla", ""}, {"", "render_template_as_native_obj"}, {"", "retry_policy"}}
	}
	for _, c := range changes {
		if name == c.in2 || name == c.in3 {
			if major == 2 {
				return c.in2
			}
			return c.in3
		}
	}
	return name
}

// Tolerates reports whether a major version of Airflow still takes an old keyword for one of its
// classes or functions, so that it may stay. The callee is canonical.
func Tolerates(callee, keyword string, major int) bool {
	const python = "airflow.providers.standard.operators.python.PythonOperator"
	if major != 2 {
		return false
	}
	if callee == "airflow.sdk.DAG" || callee == "airflow.sdk.dag" {
		return keyword == "schedule_interval" || keyword == "timetable" || keyword == "concurrency"
	}
	op, _ := catalog.Lookup(callee)
	return keyword == "provide_context" && (op.Name == python || slices.Contains(op.Ancestors, python))
}

// adaptCall renames and removes the keyword arguments of a call to Airflow, or to an operator of the user's.
func (e *editor) adaptCall(call *syntax.Call) {
	if len(call.Keywords) == 0 {
		return
	}
	qualified := e.qualified(call.Func)
	if isOldVariable(qualified) {
		return
	}
	callee := catalog.Canonical(qualified)
	class, ofBase := e.constructed(call)
	op, isOperator := e.operatorOf(class)
	if callee == "" && !isOperator {
		return
	}
	isAirflows := e.qualified(class) != ""
	isForeign := !isAirflows && e.classes[syntax.LastName(class)] == nil
	for _, k := range call.Keywords {
		if k.Name == "" && isOperator && e.losesContext() && isAirflows {
			e.adaptSpread(op, k.Value)
		}
		isRejected := k.Name == "provide_context" && e.file.Text(k.Value) != "True" // Airflow 2 takes no other value
		if k.Name == "" || Tolerates(cmp.Or(op.Name, callee), k.Name, e.Major) && !isRejected {
			continue
		}
		name := Argument(callee, k.Name, e.Major)
		current, renamed := op.Renamed(k.Name)
		// Airflow 1.10 let any operator be given provide_context.
		dropped := op.Removed(k.Name) || k.Name == "provide_context"
		if isForeign && dropped && isOperator {
			e.warnOfForeign(class, k)
			continue
		}
		if isOperator && (renamed || dropped) && !e.keepsArgument(class, ofBase, k.Name) {
			name = ""
			if renamed {
				name = e.nameOf(op, current)
			}
		}
		switch {
		case name == "":
			e.removeArgument(k)
		case name != k.Name:
			e.replace(syntax.Span{Start: k.Start, End: k.Start + len(k.Name)}, name)
		}
	}
}

// nameOf returns what the chosen Airflow calls an argument of an operator, given its current name.
func (e *editor) nameOf(op catalog.Operator, current string) string {
	if arg, _ := op.Arg(current); e.Major == 2 && arg.In2 != "" {
		return arg.In2
	}
	return current
}

// warnOfForeign warns of a dropped argument of an operator from another module, which may take it itself.
func (e *editor) warnOfForeign(class syntax.Expr, k *syntax.Keyword) {
	if e.losesContext() {
		e.report(dag.Warningf(e.posOf(k), "old-argument", "Airflow 3 rejects %s, unless %s takes it itself", k.Name, syntax.LastName(class)).
			WithRemedy("Remove it from the source."))
	}
}

func (e *editor) removeArgument(argument syntax.Node) {
	e.edits = append(e.edits, splice.RemoveItem(e.file, argument.Extent()))
}

func sortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }
