package schedule

import (
	"slices"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/model"
	"github.com/dagmorph/dagmorph/internal/platform/queue"
)

// This file finds the settings that jobs do not simply inherit from their task.

// placeRetries lets a job be tried again only if the source would have run its
// step again. That takes a task that waits for the step, and a cluster that is
// still there or that the task creates anew; any other retry only repeats a call
// of the API.
func (t *task) placeRetries() {
	if !model.MayBeSet(t.Node, "retries") || len(t.jobs) == 0 {
		return
	}
	retried := false
	for _, j := range t.jobs {
		endsCluster := j.OnFailure == queue.Terminate
		onSameCluster := !t.creates() && !endsCluster
		onNewCluster := t.creates() && endsCluster // no other failure fails a creation
		if t.blocks() && !j.isGate && !t.runsLists() && (onSameCluster || onNewCluster) {
			retried = true
		} else {
			j.settings = j.settings.With("retries", dag.Int(0))
		}
	}
	switch {
	case t.runsLists() && t.blocks():
		t.report(retriesWithin(t))
	case !retried:
		t.report(noRetries(t))
	case len(t.jobs) > 1 && !t.runsBatch():
		t.report(retriesDiffer(t))
	}
}

// noteLateSignals tells of the settings that announced a submission, for a task that becomes its jobs.
func (t *task) noteLateSignals() {
	for _, name := range []string{"outlets", "on_success_callback"} {
		value := model.Argument(t.Node, name)
		if value != nil && !dag.Equal(value, dag.List{}) {
			t.report(signalMoved(t, name))
		}
	}
}

// placeLimit gives each job the time for which its task waited for it.
func (t *task) placeLimit(limit dag.Value) {
	for _, j := range t.jobs {
		j.settings = j.settings.With("execution_timeout", limit)
	}
}

// timeIsUnbounded reports whether the execution_timeout of the task bounded only
// a call of the platform's API. What replaces it takes as long as the work does.
func (t *task) timeIsUnbounded() bool {
	switch op := t.op.(type) {
	case queue.Create:
		return op.Until == ""
	case queue.Submit:
		return !op.Waits
	case queue.Delete:
		return !op.Waits
	}
	return false
}

// handOver gives the settings of a task that waits to the jobs that it waits for,
// since those now take its time and fail in its place. A job keeps those of the
// first such task. With failsWithLast, the task fails if the last job fails or is
// cancelled.
func (t *task) handOver(jobs []*job, limit dag.Value, failsWithLast bool) {
	hidesTimeout := false
	for i, j := range slices.Backward(jobs) {
		failsTask := j.OnFailure == queue.Terminate || failsWithLast && (j.stops() || i == len(jobs)-1)
		if failsTask {
			t.handOverAlerts(j)
		}
		if j.watched { // and so are those before it
			break
		}
		j.watched = true
		if j.settings.Get("execution_timeout") == nil {
			j.settings = j.settings.With("execution_timeout", limit)
			hidesTimeout = hidesTimeout || !failsTask || t.outlivesFailure()
		}
	}
	switch {
	case limit == nil:
	case hidesTimeout:
		t.report(timeoutHidden(t))
	default:
		t.report(timeoutMoved(t))
	}
}

// outlivesFailure reports whether a task that waits succeeds even if a step fails.
func (t *task) outlivesFailure() bool {
	switch op := t.op.(type) {
	case queue.AwaitStep:
		return op.Failed == queue.Succeed
	case queue.AwaitCluster:
		return op.Failed == queue.Succeed
	}
	return false
}

// handOverAlerts gives a job that fails in place of t the ways in which t told of its failure.
func (t *task) handOverAlerts(j *job) {
	if model.Argument(t.Node, "on_retry_callback") != nil && model.MayBeSet(t.Node, "retries") {
		t.report(retryCallbackLost(t))
	}
	submitter := j.lane.task
	alertsByItself := submitter.creates() && !submitter.blocks() // the creation stays a task, with its own settings
	for _, name := range []string{"on_failure_callback", "email", "email_on_failure"} {
		value, taken, own := t.Attrs.Get(name), j.settings.Get(name), model.Argument(submitter.Node, name)
		if taken == nil && name == "on_failure_callback" && submitter.blocks() {
			taken = own
		}
		switch {
		case taken == nil:
			j.settings = j.settings.With(name, value)
			replacesOwn := value != nil && own != nil && !dag.Equal(value, own)
			if replacesOwn && !alertsByItself {
				t.report(alertReplaced(t, submitter, name))
			}
		case model.Argument(t.Node, name) != nil && !dag.Equal(value, taken):
			t.report(alertLost(t, name))
		}
	}
}

// notePool tells of the pool of a task that becomes a no-op, unless all tasks have that.
func (fr *fragment) notePool() {
	defaults, _ := fr.graph.Header().Attrs.Get("default_args").(dag.Dict)
	pool := model.Argument(fr.task.Node, "pool")
	if pool != nil && !dag.Equal(pool, defaults.Get("pool")) {
		fr.rw.Report(poolDropped(fr.task))
	}
}

// pastSettings returns the settings by which a task waits for earlier runs.
func pastSettings() []string { return []string{"depends_on_past", "wait_for_downstream"} }

// pastSetting returns the name of a setting by which the task waits for earlier runs, or "".
func (t *task) pastSetting() string {
	for _, name := range pastSettings() {
		if model.MayBeSet(t.Node, name) {
			return name
		}
	}
	return ""
}
