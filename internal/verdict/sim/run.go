package sim

import (
	"slices"

	"github.com/dagmorph/dagmorph/dag"
)

// A Scenario says how the work of a run goes.
type Scenario struct {
	// Failing is the number of the step that fails, or None. It ends only when
	// nothing else can happen, which shows all that does not wait for it.
	Failing int
	// Action is the ActionOnFailure of that step, if only the run tells it.
	Action string
	// Choices holds, by the id of a task, the number of its choice if that is not 0.
	Choices map[string]int
	// SkipsFirst makes a skip reach a task before a failure that races with it.
	SkipsFirst bool
	// Delays holds further work that ends only when nothing else can happen, in this order.
	Delays []Delay
}

// None is the [Scenario.Failing] of a run in which no step fails.
const None = -1

// A Time orders the events of a run. The zero Time is that of what never happens.
type Time int32

// A Run is one of a program. It can be played again and again.
type Run struct {
	*Program
	scenario Scenario
	rules    []dag.TriggerRule
	roles    []dag.Role

	now      Time
	tasks    []taskState
	steps    []stepState
	clusters []clusterState
	woken    indexHeap // the tasks to look at, of which the first in the graph comes first
	changed  []int     // the clusters in which a step may start
	working  []int     // the steps that are running, but for those that end last
	deciders []dag.Index
}

type taskState struct {
	state     State
	isWoken   bool
	incidents Incident
	isDelayed bool
	started   Time
	ended     Time
	parents   tally
	own       tally // of a mapped task: its instances that have ended
	awaited   int   // for how many steps it has waited
}

// NewRun returns a run of p that is yet to be played.
func NewRun(p *Program) *Run {
	n := p.Graph.Len()
	r := &Run{
		Program: p, rules: make([]dag.TriggerRule, n), roles: make([]dag.Role, n),
		tasks: make([]taskState, n), steps: make([]stepState, len(p.Steps)), clusters: make([]clusterState, len(p.Clusters)),
	}
	for i, node := range p.Graph.Nodes() {
		r.rules[i] = node.Trigger
		r.roles[i] = node.Role
	}
	return r
}

// Play runs the DAG to its end. A task that would wait for ever times out.
func (r *Run) Play(s Scenario) {
	r.reset(s)
	for {
		r.settle()
		switch {
		case len(r.changed) > 0:
			r.startSteps()
		case len(r.working) > 0:
			r.endSteps()
		case s.Failing != None && r.steps[s.Failing].phase == stepRunning:
			r.endStep(s.Failing, Failed)
		case r.endDelayed():
		case !r.timeOut():
			r.endLeftBehind()
			return
		}
	}
}

func (r *Run) endLeftBehind() {
	for c, cluster := range r.Clusters {
		if state := &r.clusters[c]; cluster.endsAfterRun && state.up {
			state.up = false
			state.ended = true
			state.ender = byIdleness
		}
	}
}

func (r *Run) reset(s Scenario) {
	r.scenario = s
	r.now = 0
	r.deciders = r.deciders[:0]
	clear(r.tasks)
	for i, old := range r.steps {
		r.steps[i] = stepState{watchers: old.watchers[:0]}
	}
	for c, old := range r.clusters {
		r.clusters[c] = clusterState{up: r.Clusters[c].Creator == "", queue: old.queue[:0], watchers: old.watchers[:0]}
	}
	r.markDelayed()
	for i := range dag.Index(len(r.tasks)) {
		if r.parents[i] == 0 || r.rules[i] == dag.Always {
			r.wake(i)
		}
	}
}

func (r *Run) tick() Time {
	r.now++
	return r.now
}

func (r *Run) wake(i dag.Index) {
	if t := &r.tasks[i]; !t.isWoken && t.state <= Running {
		t.isWoken = true
		r.woken.push(i)
	}
}

// settle takes each task as far as it can go before a step starts or ends.
func (r *Run) settle() {
	for len(r.woken) > 0 {
		i := r.woken.pop()
		r.tasks[i].isWoken = false
		if r.tasks[i].state == Waiting {
			r.consider(i)
		}
		if r.tasks[i].state == Running {
			r.poll(i)
		}
	}
}

func (r *Run) consider(i dag.Index) {
	switch state := r.decide(i); state {
	case Waiting:
	case Running:
		r.tasks[i].state = Running
		r.tasks[i].started = r.tick()
		if r.actions[i] != nil && !r.tasks[i].isDelayed {
			r.actions[i].start(r, i)
		}
	default:
		r.end(i, state)
	}
}

func (r *Run) poll(i dag.Index) {
	switch {
	case r.tasks[i].isDelayed:
	case r.actions[i] != nil:
		if state := r.actions[i].poll(r, i); state != Running {
			r.end(i, state)
		}
	case len(r.choices[i]) > 0:
		r.choose(i)
	default:
		r.end(i, Success)
	}
}

func (r *Run) choose(i dag.Index) {
	d := decision{i, r.scenario.Choices[r.Graph.Node(i).ID]}
	r.deciders = append(r.deciders, i)
	if r.choices[i][d.choice].kind == skipItself {
		r.end(i, Skipped)
		return
	}
	r.endWaiting(r.skippedBy(d), Skipped)
	r.end(i, Success)
}

// endWaiting ends those of the tasks that have not started, all at one moment.
func (r *Run) endWaiting(tasks []dag.Index, state State) {
	tasks = slices.DeleteFunc(slices.Clone(tasks), func(i dag.Index) bool { return r.tasks[i].state != Waiting })
	for _, i := range tasks {
		r.tasks[i].state = state
	}
	for _, i := range tasks {
		r.end(i, state)
	}
}

// end ends a task, with all its instances that have not ended.
func (r *Run) end(i dag.Index, state State) {
	r.tasks[i].state = state
	r.tasks[i].ended = r.tick()
	if state != Success && r.roles[i].Has(dag.Setup) {
		r.endWaiting(r.heldBy(i), max(state, UpstreamFailed))
	}
	r.endInstances(i, state, r.instances(i)-r.tasks[i].own.ended())
}

// endInstances tells the children of a task that so many of its instances have ended.
func (r *Run) endInstances(i dag.Index, state State, count int32) {
	r.tasks[i].own.add(state, count)
	for _, child := range r.Graph.Children(i) {
		r.tasks[child].parents.add(state, count)
		if r.scenario.SkipsFirst && r.tasks[child].state == Waiting && r.decide(child) == Skipped {
			r.end(child, Skipped)
		}
		r.wake(child)
	}
}

// timeOut fails the tasks that are still running, and reports whether there are any.
func (r *Run) timeOut() (found bool) {
	for i := range dag.Index(len(r.tasks)) {
		if r.tasks[i].state == Running {
			r.note(i, TimedOut)
			r.end(i, r.failureOf(i))
			found = true
		}
	}
	return found
}
