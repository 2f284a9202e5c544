package emr

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/dag/airflow"
	"github.com/dagmorph/dagmorph/internal/airflow/model"
	"github.com/dagmorph/dagmorph/internal/airflow/text"
	"github.com/dagmorph/dagmorph/internal/queue"
)

// This file reads the sensors of steps and of clusters.

// A watch is the states at which a sensor succeeds and fails.
type watch struct{ targets, failures []string }

// readWatch reads the states of a sensor whose class has those defaults.
func (t *task) readWatch(defaults watch) watch {
	for _, name := range []string{"soft_fail", "never_fail", "silent_fail"} {
		if model.MayBeSet(t.Node, name) {
			t.sensorDiffers("its %s is lost: a job that fails or runs out of time now blocks it", name)
		}
	}
	targets, targetsKnown := states(t.Node, "target_states", defaults.targets...)
	failures, failuresKnown := states(t.Node, "failed_states", defaults.failures...)
	if !targetsKnown || !failuresKnown {
		t.refuseUnknown("target_states or failed_states")
	}
	if deferred, _ := model.Flag(t.Node, "deferrable"); deferred && !slices.Equal(targets, defaults.targets) {
		t.sensorDiffers("once deferred it ignored its target_states, and now it follows them")
	}
	return watch{targets, failures}
}

// awaits reports whether the sensor succeeds at any of the states.
func (w watch) awaits(states ...string) bool {
	return slices.ContainsFunc(states, func(state string) bool { return slices.Contains(w.targets, state) })
}

func (w watch) reaction(state string) queue.Reaction {
	switch {
	case w.awaits(state):
		return queue.Succeed
	case slices.Contains(w.failures, state):
		return queue.Fail
	}
	return queue.WaitOn
}

func (t *task) sensorDiffers(format string, args ...any) {
	t.report(t.about(dag.Warningf(t.Pos, "emr-sensor-differs", format, args...)).
		WithRemedy("Check the tasks below it, and say in their trigger rules what should follow a failure."))
}

func (r *reading) readClusterSensor(t *task) {
	w := t.readWatch(watch{[]string{"TERMINATED"}, []string{"TERMINATED_WITH_ERRORS"}})
	op := queue.AwaitCluster{Cluster: t.cluster.Cluster, Ended: w.reaction("TERMINATED"), Failed: w.reaction("TERMINATED_WITH_ERRORS")}
	switch {
	case w.awaits("STARTING", "BOOTSTRAPPING", "RUNNING"):
		op.Until = queue.Ready
	case w.awaits("WAITING"):
		op.Until = queue.Idle
		op.Limit = t.timeLimit()
	default:
		op.Until = queue.Ended
		op.Limit = t.timeLimit()
	}
	t.op = op
}

func (r *reading) readStepSensor(t *task) {
	w := t.readWatch(watch{[]string{"COMPLETED"}, []string{"CANCELLED", "FAILED"}})
	submitter, position := r.findStep(t)
	if submitter == nil {
		return
	}
	steps := submitter.op.(queue.Submit).Steps
	op := queue.AwaitStep{
		Cluster: t.cluster.Cluster, Submitter: submitter.ID, Each: everyStep(t) != nil,
		Failed: w.reaction("FAILED"), Cancelled: w.reaction("CANCELLED"),
	}
	hasJob := len(steps) > 0
	if op.Each {
		op.Step = len(steps) - 1
	} else {
		op.Step, hasJob = slices.BinarySearchFunc(steps, position, func(s queue.Step, position int) int { return s.Position - position })
	}
	if !hasJob {
		return
	}
	if !w.awaits("COMPLETED") || w.awaits("PENDING", "RUNNING") {
		t.sensorDiffers("its target_states are %v; it now waits until the step has ended", w.targets)
	}
	op.Limit = t.timeLimit()
	t.op = op
}

// findStep returns the task that adds the step which a sensor watches, and the
// step's place in its list. The task is nil if either cannot be converted.
func (r *reading) findStep(t *task) (_ *task, position int) {
	id := cmp.Or(everyStep(t), model.Argument(t.Node, "step_id"))
	for part := range dag.Walk(id) {
		from, _ := part.(dag.Ref)
		if producer := r.tasks[from.Node]; producer != nil && producer.refusal != nil && r.precedes(producer, t) {
			return nil, 0 // it follows a task that fails
		}
	}
	ref, _ := pulled(id)
	ref = r.passedOn(ref)
	submitter := r.tasks[ref.Node]
	from, exists := r.Lookup(ref.Node)
	index, indexed := stepIndex(t, ref)

	fail := func(remedy, format string, args ...any) {
		t.refuse(dag.Errorf(t.Pos, "emr-step-id", "the step_id of task %q %s", t.ID, fmt.Sprintf(format, args...)).WithRemedy("%s", remedy))
	}
	const pull = "Write it as {{ ti.xcom_pull(task_ids='add_steps')[0] }}, with the task that adds the step."
	switch missing := r.missingTask(id); {
	case lostBraces(id):
		fail(doubleBraces, neverRendered)
	case missing != "":
		fail(r.nearest(missing, addClass), "comes from task %q, which does not exist", missing)
	case exists && submitter == nil && from.Code == nil:
		fail("If that class extends EmrAddStepsOperator, put its module in the DAG folder; otherwise add the steps with that operator.",
			"comes from %q, whose class %s is not known to add steps", from.ID, from.Class)
	case submitter == nil || submitter.kind != addClass || ref.Key != "":
		fail(pull, "is %v, which is not the result of a task that adds steps", text.Show(id))
	case !indexed:
		fail(pull, "is not one item of the list of ids that %q returns", submitter.ID)
	case !r.precedes(submitter, t):
		fail("Add an edge from that task to the sensor.", "comes from %q, which need not run before it", submitter.ID)
	case submitter.refusal != nil:
	case submitter.cluster != t.cluster:
		fail("Give both tasks the same job_flow_id.", "comes from %q, which adds its steps to another cluster", submitter.ID)
	default:
		count := submitter.op.(queue.Submit).Listed
		if -count <= index && index < count {
			return submitter, (index + count) % count
		}
		fail("Correct the index; -1 is the last step.", "has the index %d, and the steps of %q number %d", index, submitter.ID, count)
	}
	return nil, 0
}

// stepIndex returns the index by which a sensor picks from a list of ids. One that
// is mapped over the whole list ends with the last.
func stepIndex(sensor *task, ids dag.Ref) (index int, ok bool) {
	if everyStep(sensor) != nil {
		return -1, len(ids.Path) == 0
	}
	if len(ids.Path) != 1 {
		return 0, false
	}
	written, ok := ids.Path[0].(dag.Int)
	return int(written), ok
}

// timeLimit returns the limit that a sensor sets on its wait, or nil.
func (t *task) timeLimit() dag.Value {
	timeout, execution := model.Argument(t.Node, "timeout"), model.Argument(t.Node, "execution_timeout")
	if model.Argument(t.Node, "mode") == dag.String("reschedule") {
		execution = nil // it bounds each look, and not the wait
	}
	if timeout == nil && execution == nil {
		return nil
	}
	if model.MayBeSet(t.Node, "soft_fail") {
		t.timeoutLost("with soft_fail it skipped the sensor, and a job that runs out of time fails")
		return nil
	}
	switch v := timeout.(type) {
	case dag.Int, dag.Float:
		return model.Seconds(v)
	case dag.Call:
		if v.Func.String() == "datetime.timedelta" {
			return v
		}
	}
	if execution == nil {
		t.timeoutLost("its timeout is known only later")
		return nil
	}
	// Each retry waited that long again for the same step.
	retries := model.Argument(t.Node, "retries")
	switch count, known := retries.(dag.Int); {
	case !model.MayBeSet(t.Node, "retries"):
		return execution
	case known:
		return airflow.Python("$ * $", execution, count+1)
	}
	return airflow.Python("$ * $", execution, airflow.Python("1 + $", retries))
}

func (t *task) timeoutLost(why string) {
	t.report(dag.Warningf(t.Pos, "emr-timeout-lost", "the time limit of task %q is dropped: %s", t.ID, why).
		WithRemedy("Set dagrun_timeout, or give the sensor an execution_timeout and no soft_fail."))
}
