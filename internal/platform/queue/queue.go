// Package queue defines the tasks to which a source is lifted. They say what the
// source's tasks do, in no platform's terms: steps are submitted to a cluster's
// queue, and a failure shows only to a task that awaits it. Package schedule
// turns them into the blocking tasks of package spark.
package queue

import (
	"math"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/platform/record"
	"github.com/dagmorph/dagmorph/templates/spark"
)

// A Task is a [Create], a [Submit], an [AwaitStep], an [AwaitCluster] or a [Delete].
type Task interface {
	// On returns the cluster that the task concerns.
	On() Cluster
	class() dag.Class
}

// A Cluster is a place with a queue of steps, and the policy of that queue.
type Cluster struct {
	Description spark.Cluster
	Platform    string // the source's name, in messages
	// Slots is how many steps run at once. They start in the order of submission.
	Slots int
	// EndsWhenIdle says that the cluster ends by itself once its queue is empty.
	EndsWhenIdle bool
	// FreeWhenIdle says that it costs nothing without work, so that the source may
	// leave it behind. What is created in its place must go.
	FreeWhenIdle bool
	// DescribedIn says where the description is, if that is out of sight. It may
	// hold further steps.
	DescribedIn string
}

// Unlimited is the Slots of a cluster that starts each step at once.
const Unlimited = math.MaxInt

// A Step is a job in a queue.
type Step struct {
	Job       spark.Job // without a cluster, unless it runs on another than that of its queue
	OnFailure Action
	// Position is the step's place among those that the source's task lists.
	Position int
	// Refusal, in a partial conversion, is why the step has no job.
	Refusal *Refusal
}

// Batch returns the list for which the only one of the steps stands, if only the run
// tells that list, and otherwise nil. Such a step has no action of its own.
func Batch(steps []Step) *spark.Steps {
	if len(steps) != 1 {
		return nil
	}
	return steps[0].Job.Steps
}

// A Refusal is a diagnostic, as far as a node can hold one.
type Refusal struct{ Code, Message, Remedy string }

// An Action is what a cluster does when a step fails.
type Action string

// The actions.
const (
	Continue  Action = "continue"  // run the next step
	Cancel    Action = "cancel"    // cancel the steps that wait
	Terminate Action = "terminate" // cancel them, and end
)

// Create starts a cluster, with the first steps in its queue. Its result is the
// cluster's id.
type Create struct {
	Cluster Cluster
	Steps   []Step
	Until   State // that for which it waits, or "" if it returns at once
	// Users holds the user's own tasks that are given the cluster's id.
	Users []string
}

// Submit adds steps to a queue. Its result is the list of their ids.
type Submit struct {
	Cluster Cluster
	Steps   []Step
	Listed  int // how many steps the source lists, of which some may have no work
	// Waits makes it await each step, and fail if one does not succeed.
	Waits bool
	Limit dag.Value // the time for which it awaits each, or nil
}

// AwaitStep waits until a step has ended.
type AwaitStep struct {
	Cluster   Cluster
	Submitter string // the id of the task that submits the step
	Step      int    // an index of its Steps
	// Index is the step's place within that one's Job.Steps, if it has those; -1 is the last.
	Index int
	// Each makes it one task for each step of the submitter.
	Each              bool
	Failed, Cancelled Reaction
	Limit             dag.Value // the time for which it waits, or nil
}

// AwaitCluster waits until a cluster is in a state.
type AwaitCluster struct {
	Cluster Cluster
	Until   State
	// Ended is its reaction to the cluster's orderly end, and Failed that to a
	// step's failure that has ended the cluster.
	Ended, Failed Reaction
	Limit         dag.Value // the time for which it waits, or nil
}

// Delete ends a cluster, and so cancels the steps that have not ended.
type Delete struct {
	Cluster Cluster
	Waits   bool // until the cluster is gone
	// MayBeGone makes it succeed if the cluster was never created.
	MayBeGone bool
	// FailsIfBusy makes it fail where it would cancel a step.
	FailsIfBusy bool
	// Resumes says that it only stops the cluster, which the next step starts again.
	Resumes bool
}

// A State is one of a cluster.
type State string

// The states.
const (
	Ready State = "ready" // it takes steps
	Idle  State = "idle"  // its queue is empty
	Ended State = "ended"
)

// A Reaction is what a waiting task does on seeing something.
type Reaction string

// The reactions.
const (
	Fail    Reaction = "fail"
	Succeed Reaction = "succeed"
	WaitOn  Reaction = "wait on"
)

// On implements [Task].
func (t Create) On() Cluster { return t.Cluster }

// On implements [Task].
func (t Submit) On() Cluster { return t.Cluster }

// On implements [Task].
func (t AwaitStep) On() Cluster { return t.Cluster }

// On implements [Task].
func (t AwaitCluster) On() Cluster { return t.Cluster }

// On implements [Task].
func (t Delete) On() Cluster { return t.Cluster }

// Class is the ancestor of the classes of the tasks' nodes.
const Class = "queue.Task"

var (
	createClass       = dag.NewClass("queue.Create", Class)
	submitClass       = dag.NewClass("queue.Submit", Class)
	awaitStepClass    = dag.NewClass("queue.AwaitStep", Class)
	awaitClusterClass = dag.NewClass("queue.AwaitCluster", Class)
	deleteClass       = dag.NewClass("queue.Delete", Class)
)

func (Create) class() dag.Class       { return createClass }
func (Submit) class() dag.Class       { return submitClass }
func (AwaitStep) class() dag.Class    { return awaitStepClass }
func (AwaitCluster) class() dag.Class { return awaitClusterClass }
func (Delete) class() dag.Class       { return deleteClass }

// taskAttr is the attribute in which a node holds its task. It is none of
// Airflow's arguments, as "queue" is.
const taskAttr = "queued_task"

// Node returns a task as a node. Airflow's common arguments may be added to it.
func Node(id string, t Task) dag.Node {
	return dag.Node{
		ID:    id,
		Class: t.class(),
		Attrs: dag.Dict{{Key: taskAttr, Value: record.Encode(t)}},
	}
}

// TaskOf returns the task that n holds, or nil if it holds none.
func TaskOf(n dag.Node) Task {
	switch n.Class.Name() {
	case createClass.Name():
		return record.Decode[Create](n.Attrs.Get(taskAttr))
	case submitClass.Name():
		return record.Decode[Submit](n.Attrs.Get(taskAttr))
	case awaitStepClass.Name():
		return record.Decode[AwaitStep](n.Attrs.Get(taskAttr))
	case awaitClusterClass.Name():
		return record.Decode[AwaitCluster](n.Attrs.Get(taskAttr))
	case deleteClass.Name():
		return record.Decode[Delete](n.Attrs.Get(taskAttr))
	}
	return nil
}
