package writer

import (
	"regexp"
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/migrate"
	"github.com/dagmorph/dagmorph/internal/airflow/templating"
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
	w.checkParams(p.args.Get("params"))
	if w.upgrades() && w.runsOnAssets(p.args.Get("schedule")) {
		w.checkUndated(p)
	}
	w.checkPrintedDates(p)
	if w.changesEra() {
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

// changesEra reports whether only one of the source and the output is for Airflow 3.
func (w *writer) changesEra() bool { return (w.source.Era >= 3) != (w.major >= 3) }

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

// runsOnAssets reports whether a schedule starts runs when assets are updated.
func (w *writer) runsOnAssets(schedule dag.Value) bool {
	schedule = w.resolve(schedule)
	if list, ok := schedule.(dag.List); ok {
		return len(list) > 0
	}
	for v := range dag.Walk(schedule) {
		if c, ok := w.resolve(v).(dag.Call); ok && strings.HasPrefix(c.Func.String(), "airflow.sdk.Asset") {
			return true
		}
	}
	return false
}

// checkUndated warns of the tasks that use the date of a run that assets start, which has none in Airflow 3.
func (w *writer) checkUndated(p *plan) {
	for i := range p.tasks {
		t := &p.tasks[i]
		if key := w.datedKey(t); key != "" {
			w.focus(t)
			w.report(dag.Warningf(w.pos, "no-logical-date", "task %q uses %s, which a run that a dataset starts has in Airflow 2, and not in Airflow 3", t.ID, key).
				WithRemedy("Use dag_run.run_after or triggering_asset_events in the source."))
		}
	}
	w.node, w.pos = "", p.graph.Header().Pos
}

// datedKey returns a key of the context that needs a logical date, and that a task's
// templates use or the user's code for it names; or "".
func (w *writer) datedKey(t *task) string {
	for use := range templating.Uses(t.Attrs) {
		if i := slices.IndexFunc(use.Path[:min(2, len(use.Path))], migrate.IsDated); i == 0 || i > 0 && use.Path[0] == "dag_run" {
			return use.Path[i]
		}
	}
	queue := slices.AppendSeq([]string{t.Class.Name()}, localNames(t.Attrs))
	for seen := map[string]bool{}; len(queue) > 0; queue = queue[1:] {
		if seen[queue[0]] {
			continue
		}
		seen[queue[0]] = true
		for _, d := range w.source.Definitions {
			if !slices.Contains(d.Binds, queue[0]) {
				continue
			}
			words := pythonWord.FindAllString(d.Code, -1)
			if i := slices.IndexFunc(words, migrate.IsDated); i >= 0 {
				return words[i]
			}
			queue = append(queue, d.Uses...)
		}
	}
	return ""
}

var pythonWord = regexp.MustCompile(`\w+`)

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
