package sim

import "github.com/dagmorph/dagmorph/dag"

// This file is the model of a cluster and its queue.

type clusterState struct {
	up      bool
	stopped bool // until the next step is submitted
	// Once it has ended, ender is the task that ended it, or one of the causes below.
	ended bool
	ender dag.Index

	queue    []int // the steps, of which those from next on have not started
	next     int
	running  int
	changed  bool
	watchers []dag.Index
}

// What ends a cluster if no task does.
const (
	byIdleness dag.Index = -1 - iota
	byFailure
)

func (c *clusterState) busy() bool { return c.running > 0 || c.next < len(c.queue) }

type stepState struct {
	phase          phase
	started, ended Time
	owner          dag.Index // the task that has submitted it
	orphaned       bool      // it ran without its cluster, or that was deleted under it
	isDelayed      bool
	watchers       []dag.Index
}

type phase uint8

const (
	stepUnsubmitted phase = iota
	stepPending
	stepRunning
	stepCompleted
	stepFailed
	stepCancelled
)

func (r *Run) startCluster(c int) {
	r.clusters[c].up = true
	r.touch(c)
}

// touch notes that the state of a cluster may have changed.
func (r *Run) touch(c int) {
	state := &r.clusters[c]
	if !state.changed {
		state.changed = true
		r.changed = append(r.changed, c)
	}
	state.watchers = r.wakeAll(state.watchers)
}

// wakeAll wakes the tasks, and returns their list emptied.
func (r *Run) wakeAll(tasks []dag.Index) []dag.Index {
	for _, i := range tasks {
		r.wake(i)
	}
	return tasks[:0]
}

// submit adds the steps of a task to the queue of a cluster.
func (r *Run) submit(task dag.Index, c int, steps []int) {
	state := &r.clusters[c]
	if state.busy() && len(steps) > 0 {
		r.note(task, Queued)
		r.note(r.steps[state.queue[len(state.queue)-1]].owner, Queued)
	}
	for _, s := range steps {
		r.steps[s].phase = stepPending
		r.steps[s].owner = task
	}
	state.queue = append(state.queue, steps...)
	r.touch(c)
}

// startSteps fills the free places of the clusters, and ends those that are idle.
func (r *Run) startSteps() {
	for _, c := range r.changed {
		state := &r.clusters[c]
		for state.next < len(state.queue) && state.running < r.Clusters[c].Slots {
			state.next++
			r.startStep(state.queue[state.next-1])
		}
		if state.up && !state.busy() && r.Clusters[c].endsWhenIdle {
			r.endCluster(c, byIdleness)
		}
		state.changed = false
	}
	r.changed = r.changed[:0]
}

func (r *Run) startStep(s int) {
	r.clusters[r.Steps[s].Cluster].running++
	r.steps[s].started = r.tick()
	r.setPhase(s, stepRunning)
	if s != r.scenario.Failing && !r.steps[s].isDelayed {
		r.working = append(r.working, s)
	}
}

func (r *Run) setPhase(s int, p phase) {
	r.steps[s].phase = p
	r.steps[s].watchers = r.wakeAll(r.steps[s].watchers)
}

func (r *Run) endSteps() {
	for _, s := range r.working {
		if r.steps[s].phase == stepRunning {
			r.endStep(s, Success)
		}
	}
	r.working = r.working[:0]
}

func (r *Run) endStep(s int, state State) {
	c := r.Steps[s].Cluster
	r.clusters[c].running--
	r.steps[s].ended = r.tick()
	r.touch(c)
	if state == Success {
		r.setPhase(s, stepCompleted)
		return
	}
	r.setPhase(s, stepFailed)
	switch r.reactionTo(r.Steps[s]) {
	case cancelRest:
		r.cancelSteps(c)
	case shutDown:
		r.endCluster(c, byFailure)
	}
}

// cancelSteps cancels those of a cluster that have not ended.
func (r *Run) cancelSteps(c int) {
	state := &r.clusters[c]
	for _, s := range state.queue {
		if phase := r.steps[s].phase; phase == stepPending || phase == stepRunning {
			r.setPhase(s, stepCancelled)
		}
	}
	state.queue = state.queue[:0]
	state.next = 0
	state.running = 0
}

func (r *Run) endCluster(c int, ender dag.Index) {
	state := &r.clusters[c]
	if !state.up {
		return
	}
	if ender >= 0 && state.busy() {
		r.note(ender, CutWorkShort)
	}
	r.cancelSteps(c)
	state.up = false
	state.ended = true
	state.ender = ender
	r.touch(c)
}
