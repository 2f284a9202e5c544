package writer

import (
	"cmp"
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/migrate"
	"github.com/dagmorph/dagmorph/internal/lang/python/splice"
	"github.com/dagmorph/dagmorph/internal/lang/python/syntax"
)

// This file edits the arguments of DAG(...) and @dag(...).

func (e *editor) isStaleInDAG(name string) bool {
	return !migrate.Tolerates("airflow.sdk.DAG", name, e.major) && migrate.Argument("airflow.sdk.DAG", name, e.major) != name
}

// patchDAG changes the arguments of DAG(...) or @dag(...).
func (e *editor) patchDAG(c *callSite) {
	e.namePositional(c)
	if e.mayScheduleOtherwise(c) {
		e.adaptOnLoad(c)
		return
	}
	var first *patch
	for _, r := range c.runs {
		e.visit(r)
		p := e.dagPatch(c, r)
		if first != nil && !p.equals(first) || e.readsInputs(c, p.dropped) {
			e.giveUp(r.site.Pos(), "the DAGs that this call makes change in different ways")
			return
		}
		first = p
	}
	e.apply(first, c.call)
}

// positionalNames returns those of the arguments after the id that a run's call gives by position, and Airflow 3 takes only by name.
func (e *editor) positionalNames(r *run) []string {
	call := callAt(r.site)
	if e.major < 3 || r.isForwarded || call == nil || len(call.Args) < 2 {
		return nil
	}
	return []string{"description", "schedule"}[:min(2, len(call.Args)-1)]
}

func (e *editor) namePositional(c *callSite) {
	for i, name := range e.positionalNames(c.runs[0]) {
		e.module.edits = append(e.module.edits, splice.Insert(c.call.Args[i+1].Extent().Start, name+"="))
	}
}

// mayScheduleOtherwise reports whether a call that moves to or from Airflow 3 may be given a schedule, or a
// time zone, of another kind than it has had; or has them in a dict.
func (e *editor) mayScheduleOtherwise(c *callSite) bool {
	if !e.changesEra() {
		return false
	}
	if c.keyword("") != nil {
		return true
	}
	var timing []syntax.Expr
	if len(c.call.Args) > 2 {
		timing = append(timing, c.call.Args[2])
	}
	for _, k := range c.call.Keywords {
		switch migrate.Argument("airflow.sdk.DAG", k.Name, e.major) {
		case "schedule", "start_date":
			timing = append(timing, k.Value)
		case "default_args":
			if c.keyword("start_date") == nil {
				timing = append(timing, startDateIn(k.Value))
			}
		}
	}
	timing = slices.DeleteFunc(timing, func(x syntax.Expr) bool { return x == nil })
	r, from := c.region(), e.originOf(c, timing)
	varies := func(name *syntax.Name) bool {
		return slices.Contains(r.given, name.ID) || slices.Contains(r.derived, name.ID)
	}
	readsVarying := func(x syntax.Expr) bool { return slices.ContainsFunc(syntax.Uses(x).Reads, varies) }
	return slices.ContainsFunc(timing, readsVarying) || from.outside != nil || from.unchecked != nil || from.isIndirect
}

// startDateIn returns the start date in a display of default_args, or nil if that has none; or else all of them.
func startDateIn(defaults syntax.Expr) syntax.Expr {
	display, ok := defaults.(*syntax.Dict)
	if !ok || slices.Contains(display.Keys, nil) {
		return defaults
	}
	for i, key := range display.Keys {
		if name, ok := key.(*syntax.String); ok && name.Value == "start_date" {
			return display.Values[i]
		}
	}
	return nil
}

// adaptOnLoad passes all the keywords of a call through a function that adapts them when the file loads.
func (e *editor) adaptOnLoad(c *callSite) {
	m := e.module
	p := newPatch()
	for i, r := range c.runs {
		e.visit(r)
		if r.plan.isRescheduled() {
			e.giveUp(r.site.Pos(), "the DAG gets another schedule, and this call takes its own from a variable or a dict")
			return
		}
		planned := r.plan.args
		if schedule := planned.Get("schedule"); schedule != nil && !dag.Equal(schedule, dag.Null{}) {
			planned = planned.With("schedule", pythonCode("timetable")) // even if it stays, it is the function's result
		}
		// What else changes, as by a setting of the configuration, is edited as usual.
		r.plan.args = planned.Without(settledOnLoad()...)
		own := e.dagPatch(c, r)
		clear(own.names)
		if i > 0 && !own.equals(p) || e.readsInputs(c, own.dropped) {
			e.giveUp(r.site.Pos(), "the DAGs that this call makes change in different ways")
		}
		p, r.plan.args = own, planned
		if planned.Get("catchup") == nil { // a DAG without a schedule is indifferent to it
			r.plan.args = planned.With("catchup", dag.Bool(e.upgrades() && r.plan.startDate() != nil))
		}
	}
	start := c.call.End - len(")")
	if names := e.positionalNames(c.runs[0]); names != nil {
		start = c.call.Args[1].Extent().Start
	} else if len(c.call.Keywords) > 0 {
		start = c.call.Keywords[0].Start
	}
	opening := splice.Insert(start, "**"+e.function(e.argumentsFunction())+"(")
	m.edits = slices.Insert(m.edits, 0, opening)
	e.apply(p, c.call)
	m.pending = append(m.pending, func() { m.edits = append(m.edits, splice.Insert(c.call.End-len(")"), ")")) })
}

// isRescheduled reports whether a template has changed the source's schedule.
func (p *plan) isRescheduled() bool {
	return p.original != nil && !dag.Equal(p.graph.Header().Attrs.Get("schedule"), p.original.Header().Attrs.Get("schedule"))
}

// settledOnLoad returns the arguments that argumentsFunction settles.
func settledOnLoad() []string { return []string{"schedule", "catchup", "max_active_tasks"} }

func (e *editor) dagPatch(c *callSite, r *run) *patch {
	p := newPatch()
	have := dag.Dict{{Key: "dag_id", Value: dag.String(r.have.ID)}}
	for _, arg := range r.have.Attrs {
		if name := migrate.Argument("airflow.sdk.DAG", arg.Key, e.major); name != "" {
			have = append(have, dag.Entry{Key: name, Value: arg.Value})
		}
	}
	want := append(dag.Dict{{Key: "dag_id", Value: dag.String(r.plan.graph.Header().Name)}}, r.plan.args...)
	given := map[string]syntax.Expr{}
	for i, name := range []string{"dag_id", "description", "schedule"}[:min(3, len(c.call.Args))] {
		given[name] = c.call.Args[i]
	}
	for _, k := range c.call.Keywords {
		name := migrate.Argument("airflow.sdk.DAG", k.Name, e.major)
		if have.Get(name) != nil && want.Get(name) == nil {
			name = ""
		}
		if name != k.Name {
			p.names[k] = name
		}
		given[name] = k.Value
	}
	for _, arg := range want {
		old, x := have.Get(arg.Key), given[arg.Key]
		if dag.Equal(old, arg.Value) {
			continue
		}
		at := place{argument: arg.Key}
		around := e.aroundSource(arg, have, given)
		switch {
		case x == nil:
			p.added = append(p.added, keyword(arg.Key, e.value(cmp.Or(around, arg.Value), at)))
		case around != nil:
			p.values[x] = e.value(around, at)
		default:
			e.change(p, x, old, arg.Value, at)
		}
	}
	return p
}

// aroundSource returns a new id or schedule in terms of the source's expressions, or nil.
func (e *editor) aroundSource(arg dag.Entry, have dag.Dict, given map[string]syntax.Expr) dag.Value {
	x := given[arg.Key]
	switch arg.Key {
	case "dag_id":
		_, isLiteral := x.(*syntax.String)
		before, after, found := strings.Cut(string(arg.Value.(dag.String)), string(have.Get(arg.Key).(dag.String)))
		if x != nil && !isLiteral && found {
			return dag.Join(dag.String(before), e.verbatim(x), dag.String(after))
		}
	case "schedule":
		keeps := false
		v := dag.Replace(arg.Value, func(v dag.Value) dag.Value {
			for _, key := range []string{"schedule", "start_date"} {
				if x := given[key]; x != nil && (dag.Equal(v, have.Get(key)) || dag.Equal(v, e.verbatim(x))) {
					keeps = keeps || key == "schedule"
					return e.verbatim(x)
				}
			}
			return nil
		})
		if keeps {
			return v
		}
	}
	return nil
}
