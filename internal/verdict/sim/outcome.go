package sim

import (
	"slices"

	"github.com/dagmorph/dagmorph/dag"
)

// This file tells what can be seen of a run that has been played.

// An Incident is a set of things that have happened to a task in a run.
type Incident uint8

// The incidents.
const (
	// CutWorkShort: it ended a cluster before the steps there had ended, or before
	// they were submitted.
	CutWorkShort Incident = 1 << iota
	// LackedID: it failed, since the task whose id it pulls had not succeeded.
	LackedID
	// FoundClusterEnded: it could not add its steps, since the cluster had ended.
	FoundClusterEnded
	// Queued: its steps shared the queue with those of another task.
	Queued
	// SawFailure: a step that it awaited failed or was cancelled, or ended the cluster.
	SawFailure
	// LeftEarly: it stopped waiting for a step that had not ended.
	LeftEarly
	// TimedOut: it waited for what never came.
	TimedOut
	// AwaitedCluster: it waited for a cluster to be idle, or to end.
	AwaitedCluster
)

func (r *Run) note(i dag.Index, incident Incident) { r.tasks[i].incidents |= incident }

// Had reports whether any of the incidents has happened to a task.
func (r *Run) Had(i dag.Index, incidents Incident) bool { return r.tasks[i].incidents&incidents != 0 }

// State returns that in which a task has ended.
func (r *Run) State(i dag.Index) State { return r.tasks[i].state }

// Started returns when a task started.
func (r *Run) Started(i dag.Index) Time { return r.tasks[i].started }

// Ended returns when a task ended, whether or not it had started.
func (r *Run) Ended(i dag.Index) Time { return r.tasks[i].ended }

// Deciders returns the tasks that have made a choice, in the order in which they did.
func (r *Run) Deciders() []dag.Index { return r.deciders }

// StepStarted returns when a step started.
func (r *Run) StepStarted(s int) Time { return r.steps[s].started }

// StepEnded returns when a step succeeded or failed. One that is cancelled never does.
func (r *Run) StepEnded(s int) Time { return r.steps[s].ended }

// Orphaned reports whether a job was sent to a cluster that was not there, or that
// was deleted under it.
func (r *Run) Orphaned(s int) bool { return r.steps[s].orphaned }

// IsUp reports whether a cluster is left running.
func (r *Run) IsUp(c int) bool { return r.clusters[c].up }

// EndedItself reports whether a cluster has ended without a task.
func (r *Run) EndedItself(c int) bool { return r.clusters[c].ended && r.clusters[c].ender < 0 }

// WasDeleted reports whether a task has ended a cluster.
func (r *Run) WasDeleted(c int) bool { return r.clusters[c].ended && r.clusters[c].ender >= 0 }

// Deletes reports whether a task is one that ends a cluster.
func (p *Program) Deletes(i dag.Index) bool {
	switch p.actions[i].(type) {
	case *terminateJobFlow, *stopApplication:
		return true
	}
	return false
}

// Failed reports whether the run has failed.
func (r *Run) Failed() bool {
	for i := range dag.Index(len(r.tasks)) {
		if r.FailsRun(i) {
			return true
		}
	}
	return false
}

// FailsRun reports whether a task makes the run fail. Its leaves decide that, and
// teardowns are none unless they ask to be.
func (r *Run) FailsRun(task dag.Index) bool {
	decides := func(i dag.Index) bool { return !r.roles[i].Has(dag.Teardown) || r.roles[i].Has(dag.FailsRun) }
	return r.tasks[task].state.Bad() && decides(task) && !slices.ContainsFunc(r.Graph.Children(task), decides)
}
