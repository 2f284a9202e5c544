package emr

import (
	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/model"
	"github.com/dagmorph/dagmorph/internal/platform/queue"
	"github.com/dagmorph/dagmorph/internal/platform/source"
)

// This file reads the task that changes how many steps a cluster runs at once. The
// edges can spell out one such number for each cluster, so the change must come
// before all the steps. What is left of the task only needs its cluster to be there.

func readModify(_ *source.Reading, t *source.Task) {
	c := t.Cluster
	switch slots, known := source.Number(model.Argument(t.Node, "step_concurrency_level")); {
	case !known || slots < 1:
		t.RefuseUnknown("step_concurrency_level")
	case slots == c.Slots:
	case len(c.Submitters) > 0:
		t.Refuse(changesLate(t, c.Submitters[0]))
	case c.Changer != nil:
		t.Refuse(changesLate(t, c.Changer))
	default:
		c.Slots = slots
		c.Changer = t
		t.Report(dag.Notef(t.Pos, "emr-concurrency", "task %q becomes an empty task; its limit of %d at once now holds only for any jobs that this DAG gives its cluster", t.ID, slots))
	}
	t.Op = queue.AwaitCluster{Cluster: c.Cluster, Until: queue.Ready, Ended: queue.Fail, Failed: queue.Fail}
}

// noteSteps enters a task that gives its cluster steps.
func (r reading) noteSteps(t *source.Task, steps []queue.Step) {
	if len(steps) == 0 {
		return
	}
	c := t.Cluster
	c.Submitters = append(c.Submitters, t)
	if c.Changer == nil {
		return
	}
	switch changer := c.Changer; {
	case !r.Flow.Precedes(changer.Index, t.Index):
		changer.Refuse(changesLate(changer, t))
	case !r.Flow.SkipReaches(changer.Index, t.Index):
		changer.Refuse(mayNotChange(changer, t, "is skipped"))
	case !r.Flow.FailureBlocks(changer.Index, t.Index):
		changer.Refuse(mayNotChange(changer, t, "fails"))
	}
}

func mayNotChange(t, other *source.Task, outcome string) dag.Diagnostic {
	return dag.Errorf(t.Pos, "emr-concurrency-changes", "task %q changes how many steps its cluster runs at once, and task %q may run even if it %s; edges can spell out only one such number", t.ID, other.ID, outcome).
		WithRemedy("Set StepConcurrencyLevel where the cluster is created, or let the tasks that add steps run only after this one has succeeded.")
}

func changesLate(t, other *source.Task) dag.Diagnostic {
	return dag.Errorf(t.Pos, "emr-concurrency-changes", "task %q changes how many steps its cluster runs at once, after or beside task %q; edges can spell out only one such number", t.ID, other.ID).
		WithRemedy("Set StepConcurrencyLevel where the cluster is created, or change it once, above all the tasks that add steps.")
}
