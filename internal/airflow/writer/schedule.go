package writer

import (
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
)

// planHeader settles the arguments of DAG(...).
func (w *writer) planHeader(p *plan) {
	attrs := p.graph.Header().Attrs
	p.args = w.adaptArguments("airflow.sdk.DAG", attrs)
	if _, known := attrs.Get("default_args").(dag.Dict); known || p.defaults != nil {
		p.args = p.args.Without("default_args")
		if params := p.hint().Get("params"); params != nil && p.args.Get("params") == nil {
			p.args = p.args.With("params", params)
		}
	}
	for _, arg := range p.args {
		w.noteCallable(arg)
	}
	if (w.source.Era >= 3) != (w.major >= 3) {
		w.keepSchedule(p)
	}
	if p.defaults != nil {
		p.args = p.args.With("default_args", p.defaults)
	}
	options, _ := p.args.Get("jinja_environment_kwargs").(dag.Dict)
	for _, option := range options {
		if strings.HasSuffix(option.Key, "_string") || strings.HasSuffix(option.Key, "_prefix") {
			w.report(dag.Warningf(w.pos, "jinja-syntax", "the DAG sets Jinja's %s, but its templates are read and written with the usual signs", option.Key).
				WithRemedy("Check the templated arguments of the output, or drop the setting."))
		}
	}
}

// keepSchedule spells out what the source's version of Airflow took for granted,
// and the chosen one takes otherwise:
//
//	                     Airflow 1 and 2              Airflow 3
//	no schedule          daily                        never
//	no catchup           true                         false
//	cron, or a period    runs when an interval ends   runs at the time, with no interval
func (w *writer) keepSchedule(p *plan) {
	from2 := w.source.Era < 3
	schedule := p.args.Get("schedule")
	if schedule == nil {
		schedule = dag.Null{}
		if from2 && p.startDate() != nil {
			schedule = dag.Call{Func: symbolOf("datetime.timedelta"), Kwargs: dag.Dict{{Key: "days", Value: dag.Int(1)}}}
			w.report(dag.Notef(w.pos, "schedule-kept", "the DAG has no schedule, which before Airflow 3 meant daily, so that is written out"))
		}
	}
	p.args = p.args.With("schedule", w.timetable(p, schedule))

	if _, never := schedule.(dag.Null); !never && p.args.Get("catchup") == nil {
		catchup := from2 && p.startDate() != nil
		p.args = p.args.With("catchup", dag.Bool(catchup))
		if catchup {
			w.report(dag.Notef(w.pos, "schedule-kept", "the DAG does not set catchup, which before Airflow 3 meant true, so that is written out").
				WithRemedy("If your Airflow turns catchup_by_default off, set catchup=False in the source."))
		}
	}
}

// startDate returns the start date of the DAG, or nil.
func (p *plan) startDate() dag.Value {
	for _, v := range []dag.Value{p.args.Get("start_date"), p.defaults.Get("start_date")} {
		if _, none := v.(dag.Null); v != nil && !none {
			return v
		}
	}
	// Airflow 1 was content with a date on each task.
	if len(p.tasks) > 0 {
		date := p.tasks[0].Attrs.Get("start_date")
		if date != nil && !slices.ContainsFunc(p.tasks, func(t task) bool { return !dag.Equal(t.Attrs.Get("start_date"), date) }) {
			p.args = p.args.With("start_date", date)
			return date
		}
	}
	return nil
}

// timetable returns the schedule that means in the chosen version what the given
// one meant in the source's.
func (w *writer) timetable(p *plan, schedule dag.Value) dag.Value {
	kind := "Trigger"
	if w.source.Era < 3 {
		kind = "DataInterval"
	}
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
		for v := range dag.Walk(known) {
			if c, ok := w.resolve(v).(dag.Call); ok && strings.HasPrefix(c.Func.String(), "airflow.sdk.Asset") {
				return schedule
			}
		}
	}
	w.report(dag.Warningf(w.pos, "schedule-changed", "if the schedule is a cron string or a period, ds and the data interval of each run differ between Airflow 2 and 3").
		WithRemedy("Give the source a timetable such as Cron%sTimetable, or set create_cron_data_intervals in Airflow 3.", kind))
	return schedule
}

// resolve returns what v is defined as, if it names a definition with a known value.
func (w *writer) resolve(v dag.Value) dag.Value {
	if s, ok := v.(dag.Symbol); ok && s.Module == "" {
		if ds := w.definitions.byName[s.Name]; len(ds) == 1 && ds[0].Value != nil {
			return ds[0].Value
		}
	}
	return v
}

// timeZone returns the zone that Airflow takes from a start date, or nil if that
// is not known. A date without one is in Airflow's default zone, taken to be UTC.
func (w *writer) timeZone(start dag.Value) dag.Value {
	utc := dag.String("UTC")
	var zone dag.Value
	for v := range dag.Walk(w.resolve(start)) {
		switch v := w.resolve(v).(type) {
		case dag.Symbol:
			if v.Module == "" && zone == nil {
				return nil
			}
		case dag.Expr:
			if source := strings.Join(v.Text, ""); strings.Contains(source, "tz") || strings.Contains(source, "timezone") || strings.Contains(source, "localize") {
				return nil
			}
		case dag.Call:
			given, known := zoneOf(v)
			if !known && zone == nil {
				return nil
			}
			if given != nil && zone == nil {
				if zone = w.zoneName(given); zone == nil {
					return nil
				}
			}
		}
	}
	if zone == nil {
		return utc
	}
	return zone
}

// zoneOf returns the time zone that a call to a function of dates is given.
func zoneOf(c dag.Call) (zone dag.Value, known bool) {
	name := c.Func.String()
	if !slices.Contains([]string{"datetime", "pendulum", "dateutil"}, root(name)) && !strings.HasSuffix(name, ".days_ago") && !strings.Contains(name, ".timezone.") {
		return nil, false
	}
	for _, key := range []string{"tz", "tzinfo"} {
		if zone := c.Kwargs.Get(key); zone != nil {
			return zone, true
		}
	}
	switch name[strings.LastIndexByte(name, '.')+1:] {
	case "now", "today", "yesterday", "tomorrow":
		if len(c.Args) > 0 {
			return c.Args[0], true
		}
	case "parse", "fromisoformat", "make_aware", "instance":
		date, _ := append(slices.Clip(c.Args), nil)[0].(dag.String)
		return nil, date != "" && len(date) <= len("2006-01-02T15:04:05")
	}
	return nil, len(c.Args) < 8 // the eighth argument of datetime is its zone
}

// zoneName returns what a timetable accepts for a time zone, or nil.
func (w *writer) zoneName(zone dag.Value) dag.Value {
	switch known := w.resolve(zone).(type) {
	case dag.String:
		return known
	case dag.Symbol:
		if known.Module != "" && strings.EqualFold(known.Name[strings.LastIndexByte(known.Name, '.')+1:], "utc") {
			return dag.String("UTC")
		}
	case dag.Call:
		makers := []string{"pendulum.timezone", "pendulum.tz.timezone", "pytz.timezone", "zoneinfo.ZoneInfo", "dateutil.tz.gettz"}
		if slices.Contains(makers, known.Func.String()) && len(known.Args) == 1 {
			return known.Args[0]
		}
	}
	return nil
}
