package schedule

import (
	"fmt"
	"slices"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/platform/queue"
)

// This file words the findings. Their codes are released, and so start with "emr"
// whichever source has the queue. [Options.Remedies] adds the advice that names
// arguments of that source's operators.

func (t *task) report(d dag.Diagnostic) {
	d = d.At(t.Node)
	if !slices.Contains(t.findings, d) {
		t.findings = append(t.findings, d)
	}
}

func (t *task) refuse(d dag.Diagnostic) {
	d = d.At(t.Node)
	t.refusal = &d
}

func clusterGone(t, ender *task) dag.Diagnostic {
	return dag.Errorf(t.Pos, "emr-cluster-gone", "task %q adds steps after %q, by when the cluster has ended", t.ID, ender.ID)
}

func clusterNeverEnds(t *task) dag.Diagnostic {
	return dag.Errorf(t.Pos, "emr-cluster-never-ends",
		"task %q waits for the end of a cluster that is kept alive and that nothing terminates before it, so on %s it can only time out",
		t.ID, t.cluster.Platform)
}

func stepsOutOfSight(t *task) dag.Diagnostic {
	return dag.Errorf(t.Pos, "emr-steps-unknown", "task %q waits for the work of a cluster whose steps can only be in %s", t.ID, t.cluster.DescribedIn)
}

func failsFast(t *task) dag.Diagnostic {
	return dag.Errorf(t.Pos, "emr-fail-fast", "the run went on after a failing step of task %q, which fail_fast does not allow a job", t.ID)
}

func idMissing(t, producer *task) dag.Diagnostic {
	return dag.Warningf(t.Pos, "emr-id-missing",
		"task %q may start although %q was skipped; on %s it then fails for lack of an id, and now it is skipped",
		t.ID, producer.ID, t.cluster.Platform).
		WithRemedy("Give it a trigger rule by which it is skipped too.")
}

func idTooEarly(t, producer *task) dag.Diagnostic {
	return dag.Warningf(t.Pos, "emr-id-missing",
		"task %q may start before %q has ended; on %s it then fails for lack of an id, and now it may wait for that", t.ID, producer.ID, t.cluster.Platform).
		WithRemedy("Give it, and the tasks between the two, a trigger rule that waits for all parents.")
}

func blockedInsteadOfSkipped(t *task, skipper dag.Node) dag.Diagnostic {
	return dag.Warningf(t.Pos, "emr-failure-differs",
		"where task %q was skipped after a failure, by way of %q, that failure may now block it instead", t.ID, skipper.ID).
		WithRemedy("Check the tasks below it, and whether the run should then fail.")
}

func skippedInsteadOfBlocked(t, creator *task) dag.Diagnostic {
	return dag.Warningf(t.Pos, "emr-failure-differs",
		"where %q is skipped and a failure elsewhere blocks task %q, that failure may no longer reach the tasks below it, or fail the run", creator.ID, t.ID).
		WithRemedy("Give it a trigger rule by which it is skipped too.")
}

func cancelsOtherwise(t, earlier *task) dag.Diagnostic {
	return dag.Warningf(t.Pos, "emr-failure-differs",
		"task %q may start after a failure or a skip, while earlier steps are still queued; if one of those fails, its steps may be cancelled otherwise than on %s",
		t.ID, t.cluster.Platform).
		WithRemedy("Wait for the last step of %q before this task.", earlier.ID)
}

func stepsOverlap(t, other *task) dag.Diagnostic {
	return dag.Warningf(t.Pos, "emr-steps-overlap",
		"the steps of %q and %q share a queue on %s, in an order that the DAG leaves open; they may now run at once, and a failure of one cancels none of the other's",
		other.ID, t.ID, t.cluster.Platform).
		WithRemedy("If they must not overlap, add an edge between the two tasks, or put both in a pool with one slot.")
}

func clusterMayEnd(t *task) dag.Diagnostic {
	return dag.Warningf(t.Pos, "emr-cluster-may-end",
		"on %s the cluster may have ended before task %q adds its steps, and the task then failed; its jobs are now started all the same",
		t.cluster.Platform, t.ID)
}

func clusterStays(c *cluster) dag.Diagnostic {
	return dag.Warningf(dag.Pos{}, "emr-cluster-stays",
		"a failing step ended the existing cluster %q on %s; a failing job leaves it running", c.Description.ID, c.Platform).
		WithRemedy("If it should go, terminate it in a task with the rule one_failed.")
}

func cleanupSkipped(t *task, skipper dag.Node) dag.Diagnostic {
	return dag.Warningf(t.Pos, "emr-cluster-stays",
		"a failing step ended the cluster of task %q on %s; where %q skips the tasks below it, a failing job now leaves it running",
		t.ID, t.cluster.Platform, skipper.ID).
		WithRemedy("If it should always go, terminate it in a teardown.")
}

func deleteWaits(t, submitter *task) dag.Diagnostic {
	does := "can cancel"
	if t.op.(queue.Delete).FailsIfBusy {
		does = "fails if it finds"
	}
	return dag.Warningf(t.Pos, "emr-terminate-waits",
		"on %s, task %q %s steps of %q that have not ended; it now waits for them", t.cluster.Platform, t.ID, does, submitter.ID)
}

func deletedAlready(t, deleter *task) dag.Diagnostic {
	return dag.Warningf(t.Pos, "emr-cluster-may-end", "on %s, task %q fails if %q has run before it, and now it succeeds", t.cluster.Platform, t.ID, deleter.ID).
		WithRemedy("Remove one of the two tasks.")
}

func deleteRaces(t, submitter *task) dag.Diagnostic {
	return dag.Warningf(t.Pos, "emr-terminate-races",
		"task %q can end the cluster before the steps of %q have ended; %s cancelled those, and jobs now fail or, on a platform without clusters, run on",
		t.ID, submitter.ID, t.cluster.Platform).
		WithRemedy("Put it below a task that waits for those steps, with the rule all_done.")
}

func waitDiffers(t *task, format string, args ...any) dag.Diagnostic {
	return dag.Warningf(t.Pos, "emr-sensor-differs", "task %q: %s", t.ID, fmt.Sprintf(format, args...)).
		WithRemedy("Check the tasks below it, and say in their trigger rules what should follow a failure.")
}

func mayTimeOut(t *task) dag.Diagnostic {
	return waitDiffers(t, "the cluster may end before it sees the state that it waits for, so that on %s it times out; it now goes on", t.cluster.Platform)
}

func retriesDiffer(t *task) dag.Diagnostic {
	return dag.Warningf(t.Pos, "emr-retries-differ", "a retry of task %q ran all its steps again; now only the job that failed is tried again", t.ID).
		WithRemedy("Check that each step can run again by itself.")
}

func retriesWithin(t *task) dag.Diagnostic {
	return dag.Warningf(t.Pos, "emr-retries-differ",
		"task %q now tries each failed list of steps again by itself, after a fixed retry_delay; Airflow sees one try, so nothing tells of a retry, and none follows the loss of a worker", t.ID).
		WithRemedy("If you need Airflow's own retries, make the tasks in a loop.")
}

func retryCallbackLost(t *task) dag.Diagnostic {
	return dag.Warningf(t.Pos, "emr-callback-lost",
		"the on_retry_callback of task %q ran when its step had failed, and can no longer fire: the job now fails in the task's place", t.ID).
		WithRemedy("If it runs the step again, have the task that adds the step wait for it, and give that task the retries.")
}

func hookLost(t *task, hook string) dag.Diagnostic {
	return dag.Warningf(t.Pos, "emr-callback-lost", "the %s of task %q now belongs to an empty task, which Airflow does not run", hook, t.ID).
		WithRemedy("Move that code to a task of its own.")
}

func alertLost(t *task, setting string) dag.Diagnostic {
	return dag.Warningf(t.Pos, "emr-callback-lost",
		"the %s of task %q is lost: the job that now fails in its place has that of another task", setting, t.ID).
		WithRemedy("Give the tasks that wait for that step the same %s.", setting)
}

func alertReplaced(t, submitter *task, setting string) dag.Diagnostic {
	return dag.Warningf(t.Pos, "emr-callback-lost",
		"the %s of task %q is lost: its job now fails in place of task %q, and has that task's", setting, submitter.ID, t.ID).
		WithRemedy("Give both tasks the same %s.", setting)
}

func poolDropped(t *task) dag.Diagnostic {
	return dag.Notef(t.Pos, "emr-pool", "the pool of task %q is dropped, since an empty task takes no slot", t.ID).
		WithRemedy("To limit how many jobs run at once, give the pool to the task that submits them.")
}

func taskInTemplate(t *task, use string) dag.Diagnostic {
	return dag.Warningf(t.Pos, "emr-template-task", "a step of task %q renders %s, which now belongs to the job's own task", t.ID, use).
		WithRemedy("Write the value out, or pass it in params.")
}

func orderChosen(t, first *task) dag.Diagnostic {
	return dag.Notef(t.Pos, "emr-order-chosen",
		"%s runs the steps of %q and %q one at a time, in either order; those of %[2]q now run first", t.cluster.Platform, first.ID, t.ID).
		WithRemedy("Add an edge between the two tasks to choose the order.")
}

func fixedLanes(t *task) dag.Diagnostic {
	return dag.Notef(t.Pos, "emr-concurrency", "task %q runs its %d steps in %d fixed lanes, where %s gives each step the first place that is free",
		t.ID, len(t.jobs), len(t.lanes), t.cluster.Platform)
}

func unwatched(t *task) dag.Diagnostic {
	return dag.Notef(t.Pos, "emr-unwatched",
		"nothing waited for the last step of task %q; the run now lasts until its job ends, and still succeeds if that fails", t.ID)
}

func cleanedUp(t *task) dag.Diagnostic {
	return dag.Notef(t.Pos, "emr-cleanup",
		"%s could end the cluster of task %q by itself, so a teardown now deletes it after its jobs, however they end", t.cluster.Platform, t.ID)
}

func notLeftBehind(t *task) dag.Diagnostic {
	d := dag.Notef(t.Pos, "emr-cleanup",
		"what task %q creates on %s costs nothing if it is left behind; a cluster does, so a teardown now deletes it after its jobs", t.ID, t.cluster.Platform)
	if t.cluster.stepCount() == 0 && len(t.cluster.deleters) == 0 {
		d.Severity = dag.Warning
		d = d.WithRemedy("It has no jobs here. If other DAGs use it, create a lasting cluster for them, and name that under clusters in the configuration.")
	}
	return d
}

func noRetries(t *task) dag.Diagnostic {
	return dag.Notef(t.Pos, "emr-retries", "the jobs of task %q get no retries, since its retries never ran a failed step again", t.ID)
}

func signalMoved(t *task, setting string) dag.Diagnostic {
	return dag.Notef(t.Pos, "emr-signal", "the %s of task %q fired once its steps were submitted; now it fires when their jobs have succeeded", setting, t.ID)
}

func timeoutDropped(t *task) dag.Diagnostic {
	return dag.Notef(t.Pos, "emr-timeout", "the execution_timeout of task %q bounded only its call of %s, and is dropped", t.ID, t.cluster.Platform)
}

func timeoutMoved(t *task) dag.Diagnostic {
	return dag.Notef(t.Pos, "emr-timeout", "the time limit of task %q is now the execution_timeout of each job that it waits for", t.ID)
}

func timeoutHidden(t *task) dag.Diagnostic {
	return dag.Warningf(t.Pos, "emr-timeout-lost",
		"task %q failed at its time limit; that limit now ends a job whose failure does not fail the task, so the tasks below it may still run", t.ID).
		WithRemedy("If they must not, have a failure of each job that it waits for fail the task, or set dagrun_timeout in place of the limit.")
}
