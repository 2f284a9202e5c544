// Package sim runs a DAG as Airflow would, on a model of the platforms. It is the
// second judge of a conversion, so it shares no code with the passes that lift
// and schedule tasks. The suite in internal/oracle/emr compares it with real Airflow.
//
// [Source] and [Program.Result] make a [Program] of each side, in which the same
// numbers name the same steps and clusters. A [Run] then plays a [Scenario] in
// time that is linear in the size of the graph.
//
// Time passes only in steps: all else that can happen does so before the next of
// them starts or ends.
package sim

import "github.com/dagmorph/dagmorph/dag"

// A Program is a graph, with what each of its tasks does.
type Program struct {
	Graph    *dag.Graph
	Steps    []Step
	Clusters []Cluster

	lists   map[dag.Index]stepList // by task of a source
	actions []action               // by task; nil for one that only succeeds
	choices [][]Choice             // by task; nil for one that has none
	parents []int32                // by task: how many instances its parents have
	// The tasks that each choice skips and each setup holds back, as far as runs have asked.
	skipped map[decision][]dag.Index
	held    map[dag.Index][]dag.Index
}

// A Step is a piece of work of the source.
type Step struct {
	Task     dag.Index // the task of the source that submits it
	Position int       // in that task's list
	Name     string    // for people
	Cluster  int
	StandsIn bool // for steps of a list whose length only the run tells

	written   dag.Value // all that the source says of it, with parameters and with their defaults
	onFailure reaction
}

// A reaction is what a cluster does when a step fails.
type reaction uint8

const (
	goOn reaction = iota
	cancelRest
	shutDown
	byScenario // only the run tells
)

// reactionOf returns the reaction for an ActionOnFailure.
func reactionOf(action string) reaction {
	switch action {
	case "CONTINUE":
		return goOn
	case "CANCEL_AND_WAIT":
		return cancelRest
	}
	return shutDown
}

// A Cluster is a place where steps run.
type Cluster struct {
	Creator string // the id of the task that creates it, or "" if it exists already
	Slots   int    // how many steps run at once

	endsWhenIdle bool
	endsAfterRun bool // it may be left behind, and is then as good as ended
}

// An action is what a task does on a platform.
type action interface {
	// start begins the work of task i.
	start(r *Run, i dag.Index)
	// poll returns how the task fares. While that is Running, it has asked to be
	// woken when that may have changed.
	poll(r *Run, i dag.Index) State
}

// A Platform gives p the steps, clusters and actions of those of its tasks that
// belong to it, and for which converted is true.
type Platform func(p *Program, converted func(dag.Index) bool)

// Source returns the program of a DAG that is to be converted. A task for which
// converted is false is taken to be the user's own, and to succeed.
func Source(g *dag.Graph, converted func(dag.Index) bool, platforms ...Platform) *Program {
	p := newProgram(g)
	for _, read := range platforms {
		read(p, converted)
	}
	for i := range dag.Index(g.Len()) {
		if p.actions[i] == nil {
			p.choices[i] = choicesOf(g, i)
		}
	}
	p.countParents()
	return p
}

func newProgram(g *dag.Graph) *Program {
	return &Program{
		Graph: g, actions: make([]action, g.Len()), choices: make([][]Choice, g.Len()),
		lists: map[dag.Index]stepList{}, skipped: map[decision][]dag.Index{}, held: map[dag.Index][]dag.Index{},
	}
}

// UsesPlatform reports whether a task does more than end by itself.
func (p *Program) UsesPlatform(i dag.Index) bool { return p.actions[i] != nil }

// instances returns to how many tasks Airflow expands a node.
func (p *Program) instances(i dag.Index) int32 {
	if sensor, ok := p.actions[i].(*stepSensor); ok {
		return int32(len(sensor.steps))
	}
	return 1
}

func (p *Program) countParents() {
	p.parents = make([]int32, p.Graph.Len())
	for i := range dag.Index(p.Graph.Len()) {
		for _, child := range p.Graph.Children(i) {
			p.parents[child] += p.instances(i)
		}
	}
}
