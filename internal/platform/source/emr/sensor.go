package emr

import (
	"cmp"
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/model"
	"github.com/dagmorph/dagmorph/internal/platform/queue"
	"github.com/dagmorph/dagmorph/internal/platform/source"
	"github.com/dagmorph/dagmorph/internal/platform/source/step"
)

// This file reads the sensors of steps and of clusters.

// A watch is the states at which a sensor succeeds and fails.
type watch struct{ targets, failures []string }

// readWatch reads the states of a sensor whose class has those defaults.
func readWatch(t *source.Task, defaults watch) watch {
	t.CheckSensor()
	targets, targetsKnown := states(t.Node, "target_states", defaults.targets...)
	failures, failuresKnown := states(t.Node, "failed_states", defaults.failures...)
	if !targetsKnown || !failuresKnown {
		t.RefuseUnknown("target_states or failed_states")
	}
	if deferred, _ := model.Flag(t.Node, "deferrable"); deferred && !slices.Equal(targets, defaults.targets) {
		t.SensorDiffers("once deferred it ignored its target_states, and now it follows them")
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

func (r reading) readClusterSensor(t *source.Task) {
	w := readWatch(t, watch{[]string{"TERMINATED"}, []string{"TERMINATED_WITH_ERRORS"}})
	op := queue.AwaitCluster{Cluster: t.Cluster.Cluster, Ended: w.reaction("TERMINATED"), Failed: w.reaction("TERMINATED_WITH_ERRORS")}
	switch {
	case w.awaits("STARTING", "BOOTSTRAPPING", "RUNNING"):
		op.Until = queue.Ready
	case w.awaits("WAITING"):
		op.Until = queue.Idle
		op.Limit = t.TimeLimit()
	default:
		op.Until = queue.Ended
		op.Limit = t.TimeLimit()
	}
	t.Op = op
}

func (r reading) readStepSensor(t *source.Task) {
	w := readWatch(t, watch{[]string{"COMPLETED"}, []string{"CANCELLED", "FAILED"}})
	submitter, position := r.findStep(t)
	if submitter == nil {
		return
	}
	steps := submitter.Op.(queue.Submit).Steps
	op := queue.AwaitStep{
		Cluster: t.Cluster.Cluster, Submitter: submitter.ID, Each: everyStep(t.Node) != nil,
		Failed: w.reaction("FAILED"), Cancelled: w.reaction("CANCELLED"),
	}
	hasJob := len(steps) > 0
	switch {
	case queue.Batch(steps) != nil:
		op.Index = position
	case op.Each:
		op.Step = len(steps) - 1
	default:
		op.Step, hasJob = slices.BinarySearchFunc(steps, position, func(s queue.Step, position int) int { return s.Position - position })
	}
	if !hasJob {
		return
	}
	if !w.awaits("COMPLETED") || w.awaits("PENDING", "RUNNING") {
		t.SensorDiffers("its target_states are %s; it now waits until the step has ended", strings.Join(w.targets, ", "))
	}
	op.Limit = t.TimeLimit()
	if queue.Batch(steps) != nil && op.Index != -1 && op.Limit != nil {
		t.TimeoutLost("it bounded the wait for one step, and one task now runs them all")
		op.Limit = nil
	}
	t.Op = op
}

// findStep returns the task that adds the step which a sensor watches, and the
// step's place in its list, which may count from the end if only the run tells that list.
// The task is nil if either cannot be converted.
func (r reading) findStep(t *source.Task) (_ *source.Task, position int) {
	const pull = "Write it as {{ ti.xcom_pull(task_ids='add_steps')[0] }}, with the task that adds the step."
	id := source.StepID{Argument: "step_id", Value: cmp.Or(everyStep(t.Node), model.Argument(t.Node, "step_id")), Remedy: pull}
	submitter, ref := r.Submitter(t, id)
	if submitter == nil {
		return nil, 0
	}
	index, indexed := stepIndex(t, ref)
	op := submitter.Op.(queue.Submit)
	count, batch := op.Listed, queue.Batch(op.Steps)
	switch {
	case batch != nil && batch.Mapped:
		t.Refuse(id.Wrong(t, "Give that task wait_for_completion=True in place of the sensor.", "comes from %q, which is mapped and returns a list of ids for each of its lists", submitter.ID))
	case !indexed:
		t.Refuse(id.Wrong(t, pull, "is not one item of the list of ids that %q returns", submitter.ID))
	case batch != nil:
		return submitter, index
	case index < -count || index >= count:
		t.Refuse(id.Wrong(t, "Correct the index; -1 is the last step.", "has the index %d, and the steps of %q number %d", index, submitter.ID, count))
	default:
		return submitter, (index + count) % count
	}
	return nil, 0
}

// stepIndex returns the index by which a sensor picks from a list of ids. One that
// is mapped over the whole list ends with the last.
func stepIndex(sensor *source.Task, ids dag.Ref) (index int, ok bool) {
	if everyStep(sensor.Node) != nil {
		return -1, len(ids.Path) == 0
	}
	if len(ids.Path) != 1 {
		return 0, false
	}
	written, ok := ids.Path[0].(dag.Int)
	return int(written), ok
}

// states returns the states that a sensor's argument lists, or byDefault. A
// single text lists those that it holds, as Python's "in" has it.
func states(n dag.Node, name string, byDefault ...string) (list []string, known bool) {
	v := model.Argument(n, name)
	items, isList := step.Items(v)
	if !isList {
		items = dag.List{v}
	}
	for _, item := range items {
		state, ok := item.(dag.String)
		if !ok {
			return nil, false
		}
		list = append(list, strings.FieldsFunc(string(state), func(r rune) bool { return r == ',' || r == ' ' })...)
	}
	if len(list) == 0 {
		return byDefault, true
	}
	return list, true
}

// everyStep returns the list of ids over which a step sensor is mapped, if it is
// mapped over nothing else, and otherwise nil.
func everyStep(n dag.Node) dag.Value {
	ids, _ := n.Attrs.Get("step_id").(dag.Expr)
	if ids.Lang != model.Expand || model.IsMapped(n.Attrs.Without("step_id")) {
		return nil
	}
	return ids.Holes[0]
}
