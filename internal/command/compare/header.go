package compare

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/catalog"
	"github.com/dagmorph/dagmorph/internal/airflow/model"
	"github.com/dagmorph/dagmorph/internal/airflow/text"
	"github.com/dagmorph/dagmorph/internal/verdict/usage"
)

// This file makes the facets of a DAG's own arguments.

func (w *workflow) headerFacets() []facet {
	fs := w.scheduleFacets()
	if w.IsHidden {
		fs.add("setting-differs", "a file that Airflow skips by default", dag.String("it lacks the word airflow or dag"), 0)
	}
	for _, e := range w.graph.Header().Attrs {
		entries, isDict := e.Value.(dag.Dict)
		switch e.Key {
		case "schedule", "timetable", "catchup", "start_date", "end_date":
		case "default_args", "template_searchpath": // the tasks show what these do
		case "tags", "owner_links", "dag_display_name", "default_view", "orientation", "description":
		case "params", "user_defined_macros", "user_defined_filters":
			if !isDict {
				fs.addAs("setting-differs", "the setting "+e.Key, e.Key, e.Value, 0)
			}
			for _, entry := range entries { // a new one is of use only to tasks that differ
				fs.addAs("setting-differs", fmt.Sprintf("the setting %s[%q]", e.Key, entry.Key), entry.Key, text.Default(entry.Value), mayAppear|quietly)
			}
		default:
			isOff := e.Value == (dag.Null{}) || e.Value == dag.Bool(false) && e.Key != "auto_register" && e.Key != "is_paused_upon_creation"
			if !isOff && !usage.IsProse(e.Key) {
				fs.addAs("setting-differs", "the setting "+e.Key, e.Key, e.Value, 0)
			}
		}
	}
	return fs
}

// dateSetting returns the DAG's start_date or end_date, or nil.
func (w *workflow) dateSetting(key string) dag.Value {
	attrs := w.graph.Header().Attrs
	defaults, _ := attrs.Get("default_args").(dag.Dict)
	date := cmp.Or(model.Argument(dag.Node{Attrs: attrs}, key), model.Argument(dag.Node{Attrs: defaults}, key))
	if date == nil && key == "start_date" && w.Source.Era == 1 && w.graph.Len() > 0 { // it was content with one on each task
		return w.graph.Node(0).Attrs.Get(key)
	}
	return date
}

// scheduleFacets spells out what the DAG's version of Airflow takes for granted.
func (w *workflow) scheduleFacets() (fs facets) {
	attrs, isOld := w.graph.Header().Attrs, w.Source.Era < 3
	start := w.dateSetting("start_date")
	schedule := cmp.Or(model.Argument(dag.Node{Attrs: attrs}, "timetable"), attrs.Get("schedule"))
	if schedule == nil && isOld && start != nil {
		schedule = model.Seconds(dag.Int(24 * 60 * 60))
	}
	fs.add("schedule-differs", "the end date", w.dateSetting("end_date"), 0) // a later run has no tasks, whoever starts it
	if schedule == nil || schedule == (dag.Null{}) {
		return fs
	}
	s := speller{workflow: w}
	t := s.timetableOf(w.resolve(schedule))
	fs.add("schedule-differs", scheduleFacet, t.when, staysPut)
	if t.isPeriodic {
		moment := "the time at which the run starts, as in Airflow 3"
		if t.coversInterval {
			moment = "the start of the interval that has just ended, as in Airflow 2"
		}
		fs.add("schedule-differs", "the date of a run", dag.String(moment), 0)
	}
	if t.isCron {
		fs.add("schedule-differs", "the time zone", dag.String(cmp.Or(t.zone, s.zoneOfDate(w.resolve(start)))), 0)
	}
	fs.add("schedule-differs", "the start date", start, 0)
	fs.add("schedule-differs", catchupFacet, cmp.Or(attrs.Get("catchup"), dag.Value(dag.Bool(isOld && start != nil))), 0)
	return fs
}

const (
	scheduleFacet = "the schedule"
	catchupFacet  = "the setting catchup"
)

var onceADay = regexp.MustCompile(`^(\d+ \d+ |@once$)`)

// runsWithinDay reports whether the schedule is known to start several runs in one day.
func (w *workflow) runsWithinDay() bool {
	return slices.ContainsFunc(w.scheduleFacets(), func(f facet) bool {
		if f.name != scheduleFacet {
			return false
		}
		if cron, isCron := f.value.(dag.String); isCron {
			return !onceADay.MatchString(string(cron))
		}
		seconds, isKnown := model.SecondsOf(f.value)
		return isKnown && seconds > 0 && seconds < 24*60*60
	})
}

// catchesUp reports whether the DAG is known to make up for the runs that it has missed.
func (w *workflow) catchesUp() bool {
	return slices.ContainsFunc(w.scheduleFacets(), func(f facet) bool { return f.name == catchupFacet && f.value == dag.Bool(true) })
}

// A timetable is what a schedule comes to.
type timetable struct {
	when                               dag.Value
	isPeriodic, isCron, coversInterval bool
	zone                               string // "" for that of the start date
}

var presets = map[string]string{
	"@hourly": "0 * * * *", "@daily": "0 0 * * *", "@weekly": "0 0 * * 0", "@monthly": "0 0 1 * *",
	"@quarterly": "0 0 1 */3 *", "@yearly": "0 0 1 1 *", "@annually": "0 0 1 1 *",
}

var cronWord = regexp.MustCompile(`[a-z]+|\d+`)

// spellCron returns a cron expression with numbers for names, and without leading zeros.
func spellCron(cron string) string {
	months := strings.Fields("jan feb mar apr may jun jul aug sep oct nov dec")
	days := strings.Fields("sun mon tue wed thu fri sat")
	return cronWord.ReplaceAllStringFunc(strings.Join(strings.Fields(strings.ToLower(cron)), " "), func(word string) string {
		number, err := strconv.Atoi(word)
		switch {
		case slices.Contains(months, word):
			number = slices.Index(months, word) + 1
		case slices.Contains(days, word):
			number = slices.Index(days, word)
		case err != nil:
			return word
		}
		return strconv.Itoa(number)
	})
}

func (s speller) timetableOf(schedule dag.Value) timetable {
	t := timetable{when: schedule, isPeriodic: true, coversInterval: s.Source.Era < 3}
	switch v := schedule.(type) {
	case dag.List: // of assets, all of which it waits for
		t.isPeriodic = false
		t.when = dag.List(slices.SortedFunc(slices.Values(v), func(a, b dag.Value) int { return cmp.Compare(s.spell(a), s.spell(b)) }))
	case dag.String:
		t.isCron = v != "@once" && v != "@continuous"
		t.isPeriodic = t.isCron
		t.when = dag.String(cmp.Or(presets[string(v)], spellCron(string(v))))
	case dag.Expr:
		t.isPeriodic = len(v.Holes) != 2 || v.Text[1] != " | " && v.Text[1] != " & " // only assets combine so
	case dag.Call:
		name := catalog.Canonical(v.Func.String())
		class := strings.TrimPrefix(name, "airflow.sdk.")
		given := slices.Concat(v.Args, dag.List{v.Kwargs.Get("cron"), v.Kwargs.Get("delta"), v.Kwargs.Get("timezone")})
		given = slices.DeleteFunc(given, func(v dag.Value) bool { return v == nil })
		isPlain := len(given) == len(v.Args)+len(v.Kwargs)
		switch p := s.purposeOf(v.Func); {
		case (p == schedulesAsIn2 || p == schedulesAsIn3) && len(v.Args) == 2:
			t = s.timetableOf(v.Args[0])
			t.zone = s.zoneOfDate(v.Args[1])
			t.coversInterval = p == schedulesAsIn2
		case isPlain && len(given) == 2 && (class == "CronDataIntervalTimetable" || class == "CronTriggerTimetable"):
			t = s.timetableOf(given[0])
			t.isCron, t.zone = true, s.zoneName(given[1])
			t.coversInterval = class == "CronDataIntervalTimetable"
		case isPlain && len(given) == 1 && (class == "DeltaDataIntervalTimetable" || class == "DeltaTriggerTimetable"):
			t.when = given[0]
			t.coversInterval = class == "DeltaDataIntervalTimetable"
		case strings.HasPrefix(class, "Asset"):
			t.isPeriodic = false
			if class == "Asset" {
				t.when = dag.List{v}
			}
		default:
			t.isPeriodic = !strings.HasSuffix(class, "Timetable")
		}
	}
	return t
}

const utc = "UTC"

// dateOf returns the moment and the zone of a date that is written out. One without a
// zone is in that of Airflow's configuration, which is taken to be UTC.
func (s speller) dateOf(call dag.Call) (moment, zone string, known bool) {
	makers := []string{"datetime.datetime", "pendulum.datetime", "airflow.utils.timezone.datetime", "airflow.sdk.timezone.datetime"}
	units := []string{"year", "month", "day", "hour", "minute", "second"}
	if !slices.Contains(makers, call.Func.String()) || len(call.Args) > len(units) {
		return "", "", false
	}
	var numbers []any
	for i, unit := range units {
		given := call.Kwargs.Get(unit)
		if i < len(call.Args) {
			given = call.Args[i]
		}
		number, isNumber := given.(dag.Int)
		if given != nil && !isNumber {
			return "", "", false
		}
		numbers = append(numbers, int(number))
	}
	rest := call.Kwargs.Without(units...)
	zone = s.zoneName(cmp.Or(rest.Get("tz"), rest.Get("tzinfo")))
	return fmt.Sprintf("%04d-%02d-%02d %02d:%02d:%02d", numbers...), zone, len(rest.Without("tz", "tzinfo")) == 0
}

// zoneOfDate returns the zone that Airflow takes from a start date.
func (s speller) zoneOfDate(date dag.Value) string {
	call, _ := date.(dag.Call)
	if _, zone, known := s.dateOf(call); known {
		return zone
	}
	if date == nil {
		return utc
	}
	zone := utc
	for part := range dag.Walk(date) {
		call, isCall := part.(dag.Call)
		_, isSymbol := part.(dag.Symbol)
		name := call.Func.String()
		switch given := cmp.Or(call.Kwargs.Get("tz"), call.Kwargs.Get("tzinfo")); {
		case given != nil:
			return s.zoneName(given)
		case name == "pendulum.today" || name == "pendulum.now":
			if len(call.Args) == 1 {
				return s.zoneName(call.Args[0])
			}
			zone = "that of the machine"
		case isSymbol, isCall && !strings.HasPrefix(name, "datetime.") && !strings.HasPrefix(name, "airflow.utils."):
			zone = "that of the start date"
		}
	}
	return zone
}

func (s speller) zoneName(zone dag.Value) string {
	makers := []string{"pendulum.timezone", "pendulum.tz.timezone", "pytz.timezone", "zoneinfo.ZoneInfo", "dateutil.tz.gettz"}
	switch zone := zone.(type) {
	case nil, dag.Null:
		return utc
	case dag.String:
		if strings.EqualFold(string(zone), utc) {
			return utc
		}
		return escaper.Replace(string(zone))
	case dag.Symbol:
		name := zone.String()
		if name == "airflow.settings.TIMEZONE" || zone.Module != "" && strings.HasSuffix(strings.ToUpper(name), "."+utc) {
			return utc
		}
	case dag.Call:
		if slices.Contains(makers, zone.Func.String()) && len(zone.Args) == 1 {
			return s.zoneName(zone.Args[0])
		}
	}
	return s.spell(zone)
}
