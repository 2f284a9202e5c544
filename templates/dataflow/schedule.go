package dataflow

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/dag/pipeline"
)

const day = 24 * time.Hour

// timing returns the arguments of a DAG that say when it runs. They depend on
// whether its tasks use the run's date.
func (c *compiler) timing(f *flow) dag.Dict {
	// No run is made up for, so any day in the past will do. But no backfill reaches before it.
	year := 2024
	if f.dated {
		year = 1970
	}
	return dag.Dict{
		{Key: "schedule", Value: c.schedule(f)},
		{Key: "start_date", Value: call("datetime", "datetime", dag.List{dag.Int(year), dag.Int(1), dag.Int(1)}, nil)},
		{Key: "catchup", Value: dag.Bool(false)},
		// Two runs would share their working tables.
		{Key: "max_active_runs", Value: dag.Int(1)},
	}
}

// schedule returns when a dataflow runs: as its read connectors say, and whenever
// any feed that it reads is updated.
func (c *compiler) schedule(f *flow) dag.Value {
	var assets dag.List
	for _, feed := range f.feeds() {
		assets = append(assets, asset(feed))
	}
	var updated dag.Value = assets
	if len(assets) > 1 {
		updated = call("airflow.sdk", "AssetAny", assets, nil)
	}
	clock := c.clock(f)
	if p := f.intervalUser; p != nil && clock == nil {
		c.report(dag.Warningf(p.origin.Pos, "empty-interval", "%s uses the run's interval, which starts where it ends, since %s has no period", p.address, f.address).
			WithRemedy("Give a read connector update_periodical, or use {{ ds }}."))
	}
	switch {
	case clock == nil && assets == nil:
		return dag.Null{}
	case clock == nil:
		return updated
	case assets == nil && !f.dated:
		return clock
	case assets == nil:
		return f.timetable(clock)
	default:
		return call("airflow.sdk", "AssetOrTimeSchedule", nil, dag.Dict{{Key: "timetable", Value: f.timetable(clock)}, {Key: "assets", Value: updated}})
	}
}

// timetable returns that of a clock. A dataflow that uses dates runs at the end of
// each interval and has the date of its start; Airflow 3's default has no intervals.
func (f *flow) timetable(clock dag.Value) dag.Value {
	kind := "TriggerTimetable"
	if f.dated {
		kind = "DataIntervalTimetable"
	}
	if _, isCron := clock.(dag.String); isCron {
		return call("airflow.sdk", "Cron"+kind, dag.List{clock}, dag.Dict{{Key: "timezone", Value: dag.String("UTC")}})
	}
	return call("airflow.sdk", "Delta"+kind, dag.List{clock}, nil)
}

// feeds returns the feeds that a dataflow subscribes to, each once.
func (f *flow) feeds() (feeds []*part) {
	seen := map[*part]bool{}
	for _, p := range f.parts {
		if _, ok := p.definition.(*pipeline.DataFeedConnector); ok && len(p.parents) > 0 && !seen[p.parents[0]] {
			seen[p.parents[0]] = true
			feeds = append(feeds, p.parents[0])
		}
	}
	return feeds
}

// clock returns the cron expression or timedelta of the read connectors, or nil.
func (c *compiler) clock(f *flow) dag.Value {
	var (
		chosen *part
		when   pipeline.Periodical
		mixed  bool
	)
	plain := func(p pipeline.Periodical) bool { return p.Cron == "" && p.Offset == 0 }
	for _, p := range f.parts {
		r, _ := p.definition.(*pipeline.ReadConnector)
		switch {
		case r == nil || r.UpdatePeriodical == nil || *r.UpdatePeriodical == when:
		case chosen == nil:
			chosen, when = p, *r.UpdatePeriodical
		case !plain(when) || !plain(*r.UpdatePeriodical):
			c.report(p.refusef("update_periodical", "its schedule differs from that of %q, and a DAG has only one", chosen.id).
				WithRemedy("Give both the same, or move one to a dataflow of its own and read it through a feed."))
		default:
			mixed = true
			if r.UpdatePeriodical.Period < when.Period {
				chosen, when = p, *r.UpdatePeriodical
			}
		}
	}
	if mixed {
		c.report(dag.Warningf(chosen.origin.Of("update_periodical"), "shortest-period", "the read connectors of %s have different periods, and all are read at the shortest, that of %q", f.address, chosen.id).
			WithRemedy("To read one less often, move it to a dataflow of its own."))
	}
	switch {
	case chosen == nil:
		return nil
	case plain(when):
		return timedelta(when.Period)
	case when.Cron != "":
		return dag.String(when.Cron)
	}
	cron, ok := cronOf(when)
	if !ok {
		c.report(chosen.refusef("update_periodical.offset", "an offset needs whole minutes, and a period that divides an hour or a day").WithRemedy("Write the schedule as cron."))
	}
	return dag.String(cron)
}

func timedelta(d time.Duration) dag.Value {
	unit, name := time.Microsecond, "microseconds"
	for i, larger := range []time.Duration{time.Second, time.Minute, time.Hour, day} {
		if d%larger == 0 {
			unit, name = larger, []string{"seconds", "minutes", "hours", "days"}[i]
		}
	}
	return call("datetime", "timedelta", nil, dag.Dict{{Key: name, Value: dag.Int(d / unit)}})
}

// cronOf returns a period with an offset as cron, since a timedelta has no offset.
func cronOf(p pipeline.Periodical) (string, bool) {
	moments := func(cycle, unit time.Duration) string {
		var list []string
		for at := p.Offset; at < cycle; at += p.Period {
			list = append(list, strconv.Itoa(int(at/unit)))
		}
		return strings.Join(list, ",")
	}
	switch {
	case p.Offset%time.Minute != 0 || p.Period%time.Minute != 0:
	case time.Hour%p.Period == 0:
		return moments(time.Hour, time.Minute) + " * * * *", true
	case day%p.Period == 0 && p.Period%time.Hour == 0:
		return fmt.Sprintf("%d %s * * *", p.Offset%time.Hour/time.Minute, moments(day, time.Hour)), true
	}
	return "", false
}

// refuseEndlessTriggers finds dataflows that feed each other. Their components need
// form no cycle, but each run of one DAG would start the other.
func (c *compiler) refuseEndlessTriggers() {
	var b dag.Builder
	for _, f := range c.flows {
		b.Add(dag.Node{ID: f.address, Pos: f.Origin.Pos})
		for _, feed := range f.feeds() {
			b.Chain(feed.flow.address, f.address)
		}
	}
	_, err := b.Build()
	for _, d := range dag.DiagnosticsOf(err) {
		c.report(dag.Errorf(d.Pos, "not-compilable", "these dataflows would start each other without end, since %s", d.Message).
			WithRemedy("Move what reads the feed to a dataflow of its own."))
	}
}
