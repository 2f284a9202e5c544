package leftover

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/model"
	"github.com/dagmorph/dagmorph/internal/airflow/text"
)

// Renamed warns of what a DAG does again, or beside its original, since it has a new
// id. The source is for the given major version of Airflow.
func Renamed(source, result *dag.Graph, sourceAirflow int) (found dag.Diagnostics) {
	from, to := source.Header(), result.Header()
	if from.Name == to.Name {
		return nil
	}
	const setStart = "Set dag.settings.start_date in the configuration to the day of the cutover"
	schedule := to.Attrs.Get("schedule")
	start := startDate(result)
	catchesUp := start != nil && followsClock(schedule, sourceAirflow) && mayCatchUp(to.Attrs.Get("catchup"), sourceAirflow)
	switch {
	case schedule == dag.String("@once"):
		found = append(found, dag.Warningf(from.Pos, "rename-catchup", "the DAG %q has no history as %q, so its schedule @once runs it again", from.Name, to.Name).
			WithRemedy("If it has done its work, keep its id with dag.ids in the configuration."))
	case catchesUp && dag.Equal(start, startDate(source)):
		found = append(found, dag.Warningf(from.Pos, "rename-catchup", "the DAG %q has no history as %q, so catch-up runs every interval since its start_date again", from.Name, to.Name).
			WithRemedy("%s, or dag.settings.catchup to false.", setStart))
	case catchesUp: // the configuration has chosen the start, and only today's date tells how far back that is
		found = append(found, dag.Notef(from.Pos, "rename-catchup", "the DAG %q has no history as %q, so catch-up runs every interval from %s", from.Name, to.Name, dayOf(start)).
			WithRemedy("If that is before the day of the cutover, those intervals run again: move dag.settings.start_date, or set dag.settings.catchup to false."))
	}
	for _, n := range result.Nodes() {
		if assets := outletsOf(n); assets != "" {
			found = append(found, dag.Warningf(n.Pos, "rename-assets", "task %q emits %s from %q too, so what is scheduled on that runs for both it and %q", n.ID, assets, to.Name, from.Name).At(n).
				WithRemedy("Pause the original before you unpause the new DAG. To run the two side by side, give one of them other outlets."))
		}
	}
	return found
}

func startDate(g *dag.Graph) dag.Value {
	header := asNode(g)
	defaults, _ := header.Attrs.Get("default_args").(dag.Dict)
	date := cmp.Or(model.Argument(header, "start_date"), model.Argument(dag.Node{Attrs: defaults}, "start_date"))
	if date == nil && g.Len() > 0 {
		return model.Argument(g.Node(0), "start_date")
	}
	return date
}

// dayOf returns the day of a date that the configuration gives.
func dayOf(date dag.Value) string {
	call, _ := date.(dag.Call)
	if len(call.Args) < 3 {
		return text.Show(date)
	}
	year, _ := call.Args[0].(dag.Int)
	month, _ := call.Args[1].(dag.Int)
	day, _ := call.Args[2].(dag.Int)
	return fmt.Sprintf("%04d-%02d-%02d", int(year), int(month), int(day))
}

// followsClock reports whether a schedule may have intervals in the past.
func followsClock(schedule dag.Value, sourceAirflow int) bool {
	switch schedule := schedule.(type) {
	case nil:
		return sourceAirflow < 3 // daily
	case dag.Null, dag.List:
		return false
	case dag.String:
		return schedule != "@continuous"
	}
	onAssets := false
	for part := range dag.Walk(schedule) {
		call, _ := part.(dag.Call)
		if strings.HasSuffix(call.Func.Name, "OrTimeSchedule") {
			return true
		}
		onAssets = onAssets || strings.HasPrefix(call.Func.Name, "Asset") || strings.HasPrefix(call.Func.Name, "Dataset")
	}
	return !onAssets
}

func mayCatchUp(catchup dag.Value, sourceAirflow int) bool {
	if catchup == nil {
		return sourceAirflow < 3
	}
	set, known := model.Truth(catchup)
	return set || !known
}

// outletsOf names the assets that a task emits, or returns "".
func outletsOf(n dag.Node) string {
	outlets := model.Argument(n, "outlets")
	items, isList := model.Items(outlets)
	if outlets != nil && !isList {
		items = dag.List{outlets}
	}
	var names []string
	for _, item := range items {
		call, _ := item.(dag.Call)
		switch {
		case strings.HasPrefix(call.Func.Module, "airflow.lineage"): // nothing is scheduled on those
			continue
		case len(call.Args) > 0:
			item = call.Args[0]
		}
		names = append(names, text.Show(item))
	}
	return strings.Join(names, ", ")
}
