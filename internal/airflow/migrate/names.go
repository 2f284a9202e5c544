package migrate

import (
	"maps"
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/catalog"
	"github.com/dagmorph/dagmorph/internal/python/syntax"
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
func Home(qualified string, major int) (dag.Symbol, bool) {
	// Airflow 3's Connection for tasks lacks most methods of this one, which it keeps.
	if qualified == "airflow.models.Connection" || qualified == "airflow.models.connection.Connection" {
		return dag.Symbol{Module: strings.TrimSuffix(qualified, ".Connection"), Name: "Connection"}, true
	}
	return catalog.Import(qualified, major)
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
	parts := strings.Split(qualified, ".")
	return major >= 3 && len(parts) > 1 && parts[0] == "airflow" && !Known(qualified) &&
		slices.Contains([]string{"contrib", "operators", "sensors", "hooks"}, parts[1])
}

func usesDatabase(qualified string) bool {
	switch catalog.Canonical(qualified) {
	case "airflow.settings.Session", "airflow.utils.session.provide_session", "airflow.utils.session.create_session",
		"airflow.utils.db.provide_session", "airflow.utils.db.create_session",
		"airflow.sdk.Variable.setdefault", "airflow.sdk.Variable.update":
		return true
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

// adaptCall renames and removes the keyword arguments of a call to Airflow.
func (e *editor) adaptCall(call *syntax.Call) {
	callee := e.canonical(call.Func)
	if callee == "" {
		return
	}
	op, isOperator := catalog.Lookup(callee)
	for _, k := range call.Keywords {
		if k.Name == "" {
			continue
		}
		name := Argument(callee, k.Name, e.Major)
		if isOperator {
			if current, renamed := op.Renamed(k.Name); renamed {
				name = current
			} else if op.Removed(k.Name) {
				name = ""
			}
		}
		switch {
		case name == "":
			e.removeKeyword(k)
		case name != k.Name:
			e.replace(syntax.Span{Start: k.Start, End: k.Start + len(k.Name)}, name)
		}
	}
}

// removeKeyword removes an argument with the comma after it, and its line if it has one.
func (e *editor) removeKeyword(k *syntax.Keyword) {
	source, span := e.file.Source, k.Span
	if rest := strings.TrimLeft(source[span.End:], " \t\n"); strings.HasPrefix(rest, ",") {
		span.End = len(source) - len(strings.TrimLeft(rest[1:], " "))
	}
	if start := e.lineStart(span.Start); strings.TrimSpace(source[start:span.Start]) == "" && source[span.End] == '\n' {
		span = syntax.Span{Start: start, End: span.End + 1}
	}
	e.replace(span, "")
}

func sortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }
