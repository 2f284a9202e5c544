package schedule

import (
	"slices"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/platform/queue"
	"github.com/dagmorph/dagmorph/internal/platform/runner"
)

// This file schedules a batch: a list of steps that is known only when the DAG runs.
//
// One job runs them all. What a failure does to the queue depends on the step, so
// that job only tells how each has ended. Gates follow it in its lane: jobs that do
// no work, and that fail if a step with their action has failed. To the rest of the
// analysis the lane is like any other.

func (t *task) runsBatch() bool { return len(t.jobs) > 0 && t.jobs[0].Job.Steps != nil }

// runsLists reports whether the task was mapped over lists of steps. Its one job then
// applies the task's retries and time limit to each list, and must have none itself.
func (t *task) runsLists() bool { return t.runsBatch() && t.jobs[0].Job.Steps.Mapped }

// dealBatch makes the lane of a batch, with those gates that some task can tell from none.
func (f *facts) dealBatch(t *task, batch queue.Step) {
	c := t.cluster
	var gates []queue.Action
	if c.serial() {
		othersSubmit := c.users.submitters > 1
		needsDeleting := !c.EndsWhenIdle && !c.Description.Existing && !c.users.alwaysDeleted
		if othersSubmit {
			gates = append(gates, queue.Cancel)
		}
		if othersSubmit || c.users.awaited || needsDeleting {
			gates = append(gates, queue.Terminate)
		}
		c.steps[queue.Cancel]++
		c.steps[queue.Terminate]++
		if batch.Job.Steps.Mapped && sparesCluster(batch.Job.Steps.List) {
			c.sparing++
		}
	}
	c.steps[queue.Continue]++

	switch {
	case batch.Job.Steps.Waits || !c.serial(): // the gates must run after its failure
		batch.OnFailure = queue.Continue
	case len(gates) > 0 && !c.Description.Shared: // it has run no step, which whoever waits must see
		batch.OnFailure = queue.Terminate
	default:
		batch.OnFailure = queue.Cancel
	}
	l := &lane{task: t}
	l.add(&job{Step: &batch})
	for _, action := range gates {
		l.add(&job{Step: &queue.Step{OnFailure: action}, isGate: true})
	}
	t.lanes = []*lane{l}
	t.jobs = slices.Clone(l.jobs)
}

// sparesCluster reports whether it is written out, of every step within lists of them,
// that its failure leaves the cluster running.
func sparesCluster(steps dag.Value) bool {
	switch steps := steps.(type) {
	case dag.List:
		return !slices.ContainsFunc(steps, func(v dag.Value) bool { return !sparesCluster(v) })
	case dag.Dict:
		action, _ := steps.Get("ActionOnFailure").(dag.String)
		return action == "CONTINUE" || action == "CANCEL_AND_WAIT"
	}
	return false
}

// users tells what the tasks of a graph do with a cluster.
type users struct {
	submitters    int  // how many give it steps
	awaited       bool // whether one waits for a state of it
	alwaysDeleted bool
}

// countUser enters a task among the users of its cluster.
func (f *facts) countUser(t *task) {
	u := &t.cluster.users
	if len(stepsOf(t.op)) > 0 {
		u.submitters++
	}
	switch op := t.op.(type) {
	case queue.Create:
		u.awaited = u.awaited || op.Until == queue.Ended
	case queue.AwaitCluster:
		u.awaited = true
	case queue.Delete:
		u.alwaysDeleted = u.alwaysDeleted || f.flow.AlwaysRuns(t.index)
	}
}

func stepsOf(op queue.Task) []queue.Step {
	switch op := op.(type) {
	case queue.Create:
		return op.Steps
	case queue.Submit:
		return op.Steps
	}
	return nil
}

// awaitedJob returns the job for which a task waits that awaits a step of t. The
// last step of a batch does not succeed if a gate fails.
func (t *task) awaitedJob(op queue.AwaitStep) *job {
	if t.runsBatch() && op.Index == -1 {
		return t.lanes[0].last()
	}
	return t.jobs[op.Step]
}

// gateSuffix returns the end of a gate's id.
func gateSuffix(gate *job) string {
	if gate.OnFailure == queue.Cancel {
		return "_not_cancelled"
	}
	return "_not_terminated"
}

func (fr *fragment) nodeOfGate(gate *job) dag.Node {
	check := runner.Check{Runner: fr.idOfJob(gate.lane.jobs[0]), Ends: []string{"COMPLETED", "CANCELLED"}, Action: "TERMINATE_CLUSTER"}
	if gate.OnFailure == queue.Cancel {
		check.Action = "CANCEL_AND_WAIT"
	}
	n := check.Node(fr.idOfJob(gate))
	n.Attrs = append(n.Attrs, gate.settings...)
	if gate.lane.jobs[0].Job.Steps.Waits { // that job has told of the failure
		n.Attrs = n.Attrs.With("on_failure_callback", dag.Null{}).With("email", dag.Null{})
	}
	return n
}

// checkBatch writes a task that awaits a step of a batch.
func (fr *fragment) checkBatch(op queue.AwaitStep, batch *job) {
	t := fr.task
	check := runner.Check{Runner: fr.idOfJob(batch), Ends: []string{"COMPLETED"}}
	if op.Failed == queue.Succeed {
		check.Ends = append(check.Ends, "FAILED")
	}
	if op.Cancelled == queue.Succeed {
		check.Ends = append(check.Ends, "CANCELLED")
	}
	if !op.Each {
		check.Index = &op.Index
	}
	if len(t.awaits) == 0 || fr.takesParents(fr.task) {
		fr.begin(check.Node(t.ID))
	} else {
		fr.begin(dag.NewNoop(t.ID))
		fr.extend(check.Node(t.ID + "_seen"))
	}
	fr.follow(fr.exit, t.awaits...)
}
