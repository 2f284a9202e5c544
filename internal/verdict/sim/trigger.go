package sim

import "github.com/dagmorph/dagmorph/dag"

// A State is that of a task.
type State uint8

// The states.
const (
	Waiting State = iota
	Running
	Success
	Failed
	UpstreamFailed
	Skipped
)

// String returns Airflow's name for the state.
func (s State) String() string {
	return [...]string{"none", "running", "success", "failed", "upstream_failed", "skipped"}[s]
}

// Bad reports whether the task failed, or was blocked by a failure.
func (s State) Bad() bool { return s == Failed || s == UpstreamFailed }

// A tally counts tasks by the state in which they have ended.
type tally struct{ success, failed, blocked, skipped int32 }

func (t *tally) add(s State, count int32) {
	switch s {
	case Success:
		t.success += count
	case Failed:
		t.failed += count
	case UpstreamFailed:
		t.blocked += count
	case Skipped:
		t.skipped += count
	}
}

func (t tally) ended() int32 { return t.success + t.failed + t.blocked + t.skipped }

// decide applies a trigger rule to the parents that have ended, of so many. As in
// Airflow, many rules decide before all have.
func decide(rule dag.TriggerRule, t tally, parents int32) State {
	if parents == 0 || rule == dag.Always {
		return Running
	}
	if early := decideEarly(rule, t); early != Waiting {
		return early
	}
	if t.ended() < parents {
		return Waiting
	}
	allSkipped := t.skipped == parents
	switch {
	case rule == dag.OneFailed, rule == dag.OneDone,
		rule == dag.OneSuccess && allSkipped,
		rule == dag.NoneFailedMinOneSuccess && allSkipped,
		rule == dag.AllDoneMinOneSuccess && t.skipped > 0:
		return Skipped
	case rule == dag.OneSuccess, rule == dag.AllDoneMinOneSuccess && t.success == 0:
		return UpstreamFailed
	}
	return Running
}

// decideEarly returns what a rule makes of a task whatever its other parents do, or Waiting.
func decideEarly(rule dag.TriggerRule, t tally) State {
	bad := t.failed + t.blocked
	needsNoFailure := rule == dag.AllSuccess || rule == dag.NoneFailed || rule == dag.NoneFailedMinOneSuccess
	switch {
	case needsNoFailure && bad > 0:
		return UpstreamFailed
	case (rule == dag.AllSuccess || rule == dag.NoneSkipped) && t.skipped > 0,
		rule == dag.AllFailed && t.success+t.skipped > 0,
		rule == dag.AllSkipped && t.success+bad > 0:
		return Skipped
	case rule == dag.OneSuccess && t.success > 0,
		rule == dag.OneFailed && bad > 0,
		rule == dag.OneDone && t.success+t.failed > 0:
		return Running
	}
	return Waiting
}

// decide returns what becomes of a waiting task now.
func (r *Run) decide(i dag.Index) State {
	rule := r.rules[i]
	state := decide(rule, r.tasks[i].parents, r.parents[i])
	if state != Running || rule != dag.AllDoneSetupSuccess {
		return state
	}
	// A teardown needs one of its setups to have succeeded.
	var setups tally
	for _, parent := range r.Graph.Parents(i) {
		if r.roles[parent].Has(dag.Setup) {
			setups.add(r.tasks[parent].state, 1)
		}
	}
	return decide(dag.OneSuccess, setups, setups.ended())
}

// heldBy returns the tasks that cannot run unless a setup has succeeded, whatever
// their rules: those below it, and above its teardowns if it has any.
func (p *Program) heldBy(setup dag.Index) []dag.Index {
	if held, ok := p.held[setup]; ok {
		return held
	}
	g := p.Graph
	var teardowns []dag.Index
	for _, child := range g.Children(setup) {
		if g.Node(child).Role.Has(dag.Teardown) {
			teardowns = append(teardowns, child)
		}
	}
	last := dag.Index(g.Len())
	if len(teardowns) > 0 {
		last = teardowns[len(teardowns)-1]
	}
	isBefore := reachable(teardowns, g.Parents, func(i dag.Index) bool { return i > setup })
	var held []dag.Index
	// A further setup is held too, and then holds what lies below it.
	goesOn := func(i dag.Index) bool { return i <= last && (i == setup || !g.Node(i).Role.Has(dag.Setup)) }
	for i := range reachable([]dag.Index{setup}, g.Children, goesOn) {
		n := g.Node(i)
		isFree := i == setup || n.Role.Has(dag.Teardown) || n.Trigger == dag.Always
		if !isFree && (len(teardowns) == 0 || isBefore[i]) {
			held = append(held, i)
		}
	}
	p.held[setup] = held
	return held
}

// reachable returns the nodes to which next leads from the start, through those
// for which goesOn is true.
func reachable(start []dag.Index, next func(dag.Index) []dag.Index, goesOn func(dag.Index) bool) map[dag.Index]bool {
	seen := map[dag.Index]bool{}
	open := append([]dag.Index(nil), start...)
	for len(open) > 0 {
		i := open[len(open)-1]
		open = open[:len(open)-1]
		if seen[i] {
			continue
		}
		seen[i] = true
		if goesOn(i) {
			open = append(open, next(i)...)
		}
	}
	return seen
}
