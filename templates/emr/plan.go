package emr

import (
	"slices"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/model"
)

// A plan says what each EMR task of a graph becomes. It is made for the whole
// graph at once, since a job's edges depend on tasks both above and below it.
type plan struct {
	*dag.Graph
	config Config
	tasks  map[string]*task

	clusters      []*cluster
	byName        map[string][]*cluster // the created ones
	existingByKey map[string]*cluster
	passers       map[string]bool          // the user's tasks that only pass an id on
	stepUsers     map[string]string        // those that are given the ids of steps, with the task that adds them
	known         map[dag.Index][]*cluster // see clustersKnownTo

	inMappedGroup     map[string]bool
	arms              []*arm
	skipOf            []dag.Index // see findSkips
	failsRun          []bool      // see findFailsRun
	firstShortCircuit dag.Index
	// The paths of any kind, and those along which a failure or a skip is passed on.
	paths, failures, skips ancestry
	ids                    map[string]int // the ids given out, with the last number tried after each
}

func newPlan(g *dag.Graph, config Config) *plan {
	p := &plan{
		Graph: g, config: config, tasks: map[string]*task{}, byName: map[string][]*cluster{}, existingByKey: map[string]*cluster{},
		passers: map[string]bool{}, stepUsers: map[string]string{}, known: map[dag.Index][]*cluster{}, inMappedGroup: map[string]bool{},
		arms: findArms(g), skipOf: findSkips(g), failsRun: findFailsRun(g), firstShortCircuit: findShortCircuit(g), ids: map[string]int{},
		paths: newAncestry(g, anyRule), failures: newAncestry(g, needsNoFailure), skips: newAncestry(g, needsNoSkip),
	}
	for _, group := range g.Header().Groups {
		p.inMappedGroup[group.ID] = p.inMappedGroup[group.Parent] || group.Attrs.Get(model.GroupArguments) != nil || group.Attrs.Get(model.ExpandKwargs) != nil
	}
	var tasks []*task
	kinds := []string{createClass, addClass, terminateClass, stepSensorClass, clusterSensorClass}
	for i, n := range g.Nodes() {
		if kind := slices.IndexFunc(kinds, n.Class.Is); kind >= 0 {
			t := &task{Node: n, index: i, kind: kinds[kind]}
			p.tasks[n.ID], tasks = t, append(tasks, t)
			p.read(t)
		}
	}
	p.findUsers()
	for _, t := range tasks {
		p.lower(t)
	}
	for _, c := range p.clusters {
		p.findRaces(c)
		p.awaitEnd(c)
		p.cleanUp(c)
	}
	for _, t := range tasks {
		p.keepRunState(t)
	}
	return p
}

// lower builds a task's fragment. Tasks come in topological order.
func (p *plan) lower(t *task) {
	switch {
	case t.refusal != nil:
		p.begin(t, dag.NewNoop(t.ID)) // emit replaces it
	case t.kind == createClass:
		p.lowerCreate(t)
	case t.kind == addClass:
		p.lowerAdd(t)
	case t.kind == stepSensorClass:
		p.lowerStepSensor(t)
	case t.kind == clusterSensorClass:
		p.lowerClusterSensor(t)
	default:
		p.lowerTerminate(t)
	}
}

// precedes reports whether a is an ancestor of b.
func (p *plan) precedes(a, b *task) bool { return p.paths.reaches(a.index, b.index) }

// needs returns what t must wait for, beside its parents, so as to be blocked if
// the task whose result it pulls has not succeeded. On EMR it then fails for
// lack of an id.
func (p *plan) needs(t, producer *task) []*node {
	if producer == nil {
		return nil
	}
	skipped := p.skipOf[producer.index] >= 0 && !p.skips.reaches(producer.index, t.index)
	if skipped {
		t.report(dag.Warningf(dag.Pos{}, "emr-id-missing", "task %q may start although %q was skipped; on EMR it then fails for lack of an id, and now it is skipped", t.ID, producer.ID).
			WithRemedy("Give it a trigger rule by which it is skipped too."))
	}
	if producer.result != nil && (skipped || !p.failures.reaches(producer.index, t.index)) {
		return []*node{producer.result}
	}
	return nil
}
