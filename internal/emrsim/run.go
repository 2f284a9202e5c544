// Package emrsim runs a graph as Airflow would, on a model of EMR, so that tests
// can compare a DAG of EMR tasks with the neutral tasks that it is lowered to.
// It shares no code with that lowering, and the suite in internal/oracle/emr
// compares it with real Airflow.
//
// Time passes only in steps and jobs: all else that can happen does so before
// the next of them ends.
package emrsim

import (
	"slices"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/templates/spark"
)

// A Scenario says how the work of a run goes.
type Scenario struct {
	Failing   string         // the name of a step, or the id of a task
	Durations map[string]int // by the name of a step; 1 if missing
	// SkipsFirst makes a skip reach a task before a failure that races with it.
	SkipsFirst bool
}

// An Outcome is what can be seen of a run.
type Outcome struct {
	Steps  map[string][]string // by cluster: the steps that were started, in order
	States map[string]State    // by task
	// Seen holds, for each of the user's tasks that ran, the steps that had ended by then.
	Seen    map[string][]string
	Failed  bool
	Running []string // the created clusters that are left
	// Lost holds the jobs that were sent to a cluster that was not there, or from
	// under which it was deleted.
	Lost []string
}

// A run is a DAG run in progress.
type run struct {
	*dag.Graph
	Scenario
	Outcome
	states   []State
	waits    []func() State // by running node: its state now
	clusters map[string]*cluster
	stepsOf  map[string][]*step // the XCom of each task that has added steps
	ended    []string
}

// Run runs g to its end. A task that would wait for ever times out.
func Run(g *dag.Graph, s Scenario) Outcome {
	r := &run{
		Graph: g, Scenario: s, states: make([]State, g.Len()), waits: make([]func() State, g.Len()),
		clusters: map[string]*cluster{}, stepsOf: map[string][]*step{},
		Outcome: Outcome{Steps: map[string][]string{}, States: map[string]State{}, Seen: map[string][]string{}},
	}
	for {
		for r.schedule() {
		}
		if r.tick() {
			continue
		}
		stuck := slices.Index(r.states, running)
		if stuck < 0 {
			break
		}
		r.states[stuck] = Failed
	}
	counts := func(i dag.Index) bool { return !g.Node(i).Role.Has(dag.Teardown) || g.Node(i).Role.Has(dag.FailsRun) }
	for i, n := range g.Nodes() {
		r.States[n.ID] = r.states[i]
		r.Failed = r.Failed || r.states[i].Bad() && counts(i) && !slices.ContainsFunc(g.Children(i), counts)
	}
	for id, c := range r.clusters {
		if c.end == "" && c.created {
			r.Running = append(r.Running, id)
		}
	}
	slices.Sort(r.Running)
	return r.Outcome
}

// schedule takes each task as far as it can go now, and reports whether any moved.
func (r *run) schedule() (moved bool) {
	for i, n := range r.Nodes() {
		before := r.states[i]
		if before == waiting {
			if r.states[i] = r.decide(i); r.states[i] == running {
				r.waits[i] = r.start(n)
			}
		}
		if r.states[i] == running {
			r.states[i] = r.waits[i]()
		}
		if r.states[i] == before {
			continue
		}
		if moved = true; r.states[i] == Success && n.Role.Has(dag.Branch) {
			r.branch(i)
		}
		for later := i + 1; r.SkipsFirst && int(later) < r.Len(); later++ {
			if r.states[later] == waiting && r.decide(later) == Skipped {
				r.states[later] = Skipped
			}
		}
	}
	return moved
}

// branch skips the children that neither are nor follow the first that its code returns.
func (r *run) branch(i dag.Index) {
	id, _ := r.Node(i).Code.Returns[0].(dag.String)
	chosen, _ := r.Index(string(id))
	followed := map[dag.Index]bool{chosen: true}
	for node := range r.Nodes() {
		followed[node] = followed[node] || slices.ContainsFunc(r.Parents(node), func(parent dag.Index) bool { return followed[parent] })
	}
	for _, child := range r.Children(i) {
		if !followed[child] && r.states[child] == waiting && !r.Node(child).Role.Has(dag.Teardown) {
			r.states[child] = Skipped
		}
	}
}

func now(s State) func() State { return func() State { return s } }

// start starts a task, and returns the function that tells how it fares.
func (r *run) start(n dag.Node) func() State {
	if n.ID == r.Failing && !n.Role.Has(dag.Noop) {
		return now(Failed)
	}
	switch task := spark.TaskOf(n).(type) {
	case spark.CreateCluster:
		r.clusters[task.Cluster.ID] = &cluster{id: task.Cluster.ID, created: true, keepAlive: true, places: r.Len()}
		return now(Success)
	case spark.DeleteCluster:
		if c := r.clusters[task.Cluster.ID]; c != nil {
			for _, s := range c.unfinished() {
				r.Lost = append(r.Lost, s.name)
			}
			c.terminate(terminated)
		}
		return now(Success)
	case spark.Job:
		return r.startJob(task)
	}
	if wait := r.startEMR(n); wait != nil {
		return wait
	}
	r.Seen[n.ID] = slices.Clone(r.ended)
	return now(Success)
}

// startJob starts a job at once, even without its cluster, as platforms do that have none.
func (r *run) startJob(job spark.Job) func() State {
	s, c := &step{name: text(job.Name), action: "CONTINUE"}, r.clusters[job.Cluster.ID]
	if c == nil || c.end != "" {
		if !job.Cluster.Existing {
			r.Lost = append(r.Lost, s.name)
		}
		c = &cluster{id: job.Cluster.ID, keepAlive: true, places: r.Len()}
		r.clusters[c.id] = c
	}
	c.steps = append(c.steps, s)
	return func() State { return sense(s.state(), []string{completed}, []string{failed, cancelled}) }
}
