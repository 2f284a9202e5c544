package sim

import (
	"slices"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/model"
)

// This file is the model of the Amazon provider's operators for EMR.

// A handle is an id that a task is given: of a cluster, or of steps.
type handle struct {
	cluster int
	from    []dag.Index // the tasks that must have succeeded for the id to be there
}

// resolves reports whether the task has the id, and fails it otherwise.
func (h handle) resolves(r *Run, i dag.Index) bool {
	if slices.ContainsFunc(h.from, func(from dag.Index) bool { return r.State(from) != Success }) {
		r.note(i, LackedID)
		r.end(i, Failed)
		return false
	}
	return true
}

// A watch holds the states at which a sensor succeeds and fails.
type watch struct{ targets, failures []string }

func (w watch) sense(state string) State {
	switch {
	case slices.Contains(w.targets, state):
		return Success
	case slices.Contains(w.failures, state):
		return Failed
	}
	return Running
}

// failureOf returns the state of a sensor that has seen a failure, or timed out.
// With soft_fail, only the latter skips it.
func (r *Run) failureOf(i dag.Index) State {
	n := r.Graph.Node(i)
	softly, _ := model.Flag(n, "soft_fail")
	never, _ := model.Flag(n, "never_fail")
	if never || softly && r.Had(i, TimedOut) {
		return Skipped
	}
	return Failed
}

// senseStep returns how a task fares that waits for a step.
func (r *Run) senseStep(i dag.Index, s int, w watch) State {
	step := &r.steps[s]
	name := [...]string{"", "PENDING", "RUNNING", "COMPLETED", "FAILED", "CANCELLED"}[step.phase]
	state := w.sense(name)
	switch {
	case step.phase > stepCompleted:
		r.note(i, SawFailure)
	case step.phase < stepCompleted && state != Running:
		r.note(i, LeftEarly)
	}
	if state == Running {
		step.watchers = append(step.watchers, i)
	}
	return state
}

// senseCluster returns how a task fares that waits for a state of a cluster.
func (r *Run) senseCluster(i dag.Index, c int, w watch) State {
	cluster := &r.clusters[c]
	name := "WAITING"
	switch {
	case cluster.ended && cluster.ender == byFailure:
		name = "TERMINATED_WITH_ERRORS"
		r.note(i, SawFailure)
	case cluster.ended:
		name = "TERMINATED"
	case slices.ContainsFunc(w.targets, isEarlyState): // every cluster passes through these
		return Success
	case cluster.busy() || r.Clusters[c].endsWhenIdle:
		name = "RUNNING"
	}
	r.note(i, AwaitedCluster)
	state := w.sense(name)
	if state == Running {
		cluster.watchers = append(cluster.watchers, i)
	}
	return state
}

func isEarlyState(state string) bool {
	return state == "STARTING" || state == "BOOTSTRAPPING" || state == "RUNNING"
}

// createJobFlow is EmrCreateJobFlowOperator.
type createJobFlow struct {
	cluster int
	steps   []int
	until   *watch // nil if it does not wait for the cluster's end
}

func (a *createJobFlow) start(r *Run, i dag.Index) {
	r.startCluster(a.cluster)
	r.submit(i, a.cluster, a.steps)
}

func (a *createJobFlow) poll(r *Run, i dag.Index) State {
	if a.until == nil {
		return Success
	}
	return r.senseCluster(i, a.cluster, *a.until)
}

// addSteps is EmrAddStepsOperator.
type addSteps struct {
	handle
	steps []int
	each  *watch // nil if it does not wait for its steps
}

func (a *addSteps) start(r *Run, i dag.Index) {
	if !a.resolves(r, i) {
		return
	}
	cluster := r.clusters[a.cluster]
	if cluster.up {
		r.submit(i, a.cluster, a.steps)
		return
	}
	r.note(i, FoundClusterEnded)
	if cluster.ender >= 0 {
		r.note(cluster.ender, CutWorkShort)
	}
	r.end(i, Failed)
}

func (a *addSteps) poll(r *Run, i dag.Index) State {
	for t := &r.tasks[i]; a.each != nil && t.awaited < len(a.steps); t.awaited++ {
		if state := r.senseStep(i, a.steps[t.awaited], *a.each); state != Success {
			return state
		}
	}
	return Success
}

// stepSensor is EmrStepSensor. If it is mapped, it has one instance for each step.
type stepSensor struct {
	handle
	watch
	steps []int
}

func (a *stepSensor) start(r *Run, i dag.Index) { a.resolves(r, i) }

// poll ends the instances in the order of their steps.
func (a *stepSensor) poll(r *Run, i dag.Index) State {
	t := &r.tasks[i]
	for ; t.awaited < len(a.steps); t.awaited++ {
		switch r.senseStep(i, a.steps[t.awaited], a.watch) {
		case Running:
			return Running
		case Success:
			r.endInstances(i, Success, 1)
		default:
			r.endInstances(i, r.failureOf(i), 1)
		}
	}
	if t.own.success == t.own.ended() {
		return Success
	}
	return r.failureOf(i)
}

// jobFlowSensor is EmrJobFlowSensor.
type jobFlowSensor struct {
	handle
	watch
}

func (a *jobFlowSensor) start(r *Run, i dag.Index) { a.resolves(r, i) }

func (a *jobFlowSensor) poll(r *Run, i dag.Index) State {
	state := r.senseCluster(i, a.cluster, a.watch)
	if state == Failed {
		return r.failureOf(i)
	}
	return state
}

// modifyCluster is EmrModifyClusterOperator. The cluster has its slots from the start.
type modifyCluster struct{ handle }

func (a *modifyCluster) start(r *Run, i dag.Index) {
	if a.resolves(r, i) && !r.clusters[a.cluster].up {
		r.note(i, AwaitedCluster)
		r.end(i, Failed)
	}
}

func (*modifyCluster) poll(*Run, dag.Index) State { return Success }

// terminateJobFlow is EmrTerminateJobFlowOperator.
type terminateJobFlow struct{ handle }

func (a *terminateJobFlow) start(r *Run, i dag.Index) {
	if a.resolves(r, i) {
		r.endCluster(a.cluster, i)
	}
}

func (*terminateJobFlow) poll(*Run, dag.Index) State { return Success }
