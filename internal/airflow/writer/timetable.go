package writer

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/model"
)

// timetableKind returns the word by which the timetables of the source's Airflow differ from the others.
func timetableKind(era int) string {
	if era < 3 {
		return "DataInterval"
	}
	return "Trigger"
}

// timetable returns the schedule that means in the chosen version what the given
// one meant in the source's.
func (w *writer) timetable(p *plan, schedule dag.Value) dag.Value {
	kind := timetableKind(w.source.Era)
	switch known := w.resolve(schedule).(type) {
	case dag.Null, dag.List:
		return schedule
	case dag.String:
		if known == "@once" || known == "@continuous" {
			return schedule
		}
		if zone := w.timeZone(p.startDate()); zone != nil {
			return dag.Call{Func: symbolOf("airflow.sdk.Cron" + kind + "Timetable"), Args: []dag.Value{schedule}, Kwargs: dag.Dict{{Key: "timezone", Value: zone}}}
		}
	case dag.Call:
		switch name := known.Func.String(); {
		case slices.Contains([]string{"datetime.timedelta", "pendulum.duration", "dateutil.relativedelta.relativedelta"}, name):
			return dag.Call{Func: symbolOf("airflow.sdk.Delta" + kind + "Timetable"), Args: []dag.Value{schedule}}
		case strings.HasSuffix(name, "Timetable") || strings.HasPrefix(name, "airflow.sdk.Asset"):
			return schedule
		}
	case dag.Expr:
		if len(known.Holes) == 2 && (known.Text[1] == " | " || known.Text[1] == " & ") {
			return schedule // only assets combine so
		}
		if w.runsOnAssets(known) {
			return schedule
		}
	}
	start := p.startDate()
	if start == nil {
		start = dag.Null{}
	}
	helper := dag.Expr{Lang: model.Function, Text: []string{TimetableFunction(w.source.Era)}}
	return dag.Expr{Lang: model.Python, Text: []string{"", "(", ", ", ")"}, Holes: []dag.Value{helper, schedule, start}}
}

// TimetableFunction returns one that gives a schedule the meaning that it has in a major
// version of Airflow. It is for a schedule or a time zone that is known only when the file loads.
func TimetableFunction(era int) string {
	return fmt.Sprintf(`def as_in_airflow_%[1]d(schedule, start_date):
    """Give a cron string or a period the runs that it has in Airflow %[1]d."""
`, max(era, 2)) + timetableBody(era)
}

func timetableBody(era int) string {
	kind := timetableKind(era)
	return fmt.Sprintf(`    import pendulum
    from airflow.settings import TIMEZONE
    from airflow.timetables.%[2]s import (
        Cron%[1]sTimetable,
        Delta%[1]sTimetable,
    )

    if hasattr(schedule, "days"):
        return Delta%[1]sTimetable(schedule)
    if not isinstance(schedule, str) or schedule in ("@once", "@continuous"):
        return schedule
    if isinstance(start_date, str):
        start_date = pendulum.parse(start_date, tz=TIMEZONE)
    aware = start_date and start_date.tzinfo
    zone = pendulum.instance(start_date).timezone if aware else TIMEZONE
    return Cron%[1]sTimetable(schedule, timezone=zone)`, kind, strings.ToLower(strings.TrimPrefix(kind, "Data")))
}

// argumentsFunction returns one that does the work of keepSchedule when the file loads, for all the arguments of a DAG.
func (w *writer) argumentsFunction() string {
	defaults := `    schedule = arguments.get("schedule")
    arguments.setdefault("catchup", False)`
	if w.upgrades() {
		defaults = `    from datetime import timedelta

    schedule = timedelta(days=1) if "start_date" in dated else None
    for name in ("schedule", "schedule_interval", "timetable"):
        schedule = arguments.pop(name, schedule)
    if "concurrency" in arguments:
        arguments["max_active_tasks"] = arguments.pop("concurrency")
    for name in ("default_view", "orientation", "full_filepath", "sla_miss_callback"):
        arguments.pop(name, None)
    arguments.setdefault("catchup", "start_date" in dated)`
	}
	nested := strings.ReplaceAll("\n"+timetableBody(w.source.Era), "\n ", "\n     ")
	return fmt.Sprintf(`def runs_of_airflow_%[1]d(**arguments):
    """Return the arguments that give a DAG the runs that it has in Airflow %[1]d."""

    def timetable(schedule, start_date):%[2]s

    dated = {**(arguments.get("default_args") or {}), **arguments}
%[3]s
    return {**arguments, "schedule": timetable(schedule, dated.get("start_date"))}`, max(w.source.Era, 2), nested, defaults)
}
