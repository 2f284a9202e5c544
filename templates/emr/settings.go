package emr

import (
	"cmp"
	"slices"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/dag/airflow"
	"github.com/dagmorph/dagmorph/templates/emr/internal/step"
)

// placeRetries lets a job be tried again only if EMR would have run its step
// again. That takes a task that waits for the step, and a cluster that is still
// there; any other retry only repeats a call of the API.
func (t *task) placeRetries(jobs int) {
	if retried, known := flag(t.Node, "retries"); known && !retried || jobs == 0 {
		return
	}
	retried := 0
	for _, j := range t.jobs {
		switch {
		case j == nil:
		case t.blocking && t.kind == addClass && j.action != step.Terminate:
			retried++
		default:
			j.Attrs = j.Attrs.With("retries", dag.Int(0))
		}
	}
	if retried == 0 {
		t.report(dag.Notef(dag.Pos{}, "emr-retries", "the jobs of task %q get no retries, since its retries never ran a failed step again", t.ID).
			WithRemedy("To retry a step, add it with wait_for_completion=True, and with an ActionOnFailure that leaves the cluster running."))
	} else if jobs > 1 {
		t.report(dag.Warningf(dag.Pos{}, "emr-retries-differ", "a retry of task %q ran all its steps again; now only the job that failed is tried again", t.ID).
			WithRemedy("Check that each step can run again by itself."))
	}
}

// placeWaiter gives each job the time for which its task waited for it, if the
// task sets one.
func (t *task) placeWaiter() {
	attempts, delay := argument(t.Node, "waiter_max_attempts"), argument(t.Node, "waiter_delay")
	if !t.blocking || t.kind != addClass || attempts == nil || argument(t.Node, "execution_timeout") != nil {
		return
	}
	count, counted := number(attempts)
	seconds, known := number(cmp.Or(delay, dag.Value(dag.Int(30))))
	if !counted || !known {
		t.timeoutLost("waiter_max_attempts is known only later")
		return
	}
	for _, j := range t.jobs {
		if j != nil {
			j.Attrs = j.Attrs.With("execution_timeout", timedelta(dag.Int(count*seconds)))
		}
	}
}

// dropTimeout drops the execution_timeout of a task that only called EMR's API,
// since what replaces it takes as long as the work does.
func (t *task) dropTimeout() {
	if t.untimed = true; argument(t.Node, "execution_timeout") != nil {
		t.report(dag.Notef(dag.Pos{}, "emr-timeout", "the execution_timeout of task %q bounded only its call of EMR, and is dropped", t.ID))
	}
}

func (t *task) timeoutLost(why string) {
	t.report(dag.Warningf(dag.Pos{}, "emr-timeout-lost", "the time limit of task %q is dropped: %s", t.ID, why).
		WithRemedy("Set dagrun_timeout, or give the sensor an execution_timeout and no soft_fail."))
}

// handOver gives a sensor's settings to the jobs that it waits for, since those
// now take its time and fail in its place. A job keeps those of the first sensor.
// With failsWithLast, the sensor fails if the last job fails or is cancelled.
func (t *task) handOver(jobs []*job, failsWithLast bool) {
	limit := t.timeLimit()
	for i, j := range slices.Backward(jobs) {
		if j.watched {
			break
		}
		j.watched = true
		if limit != nil && j.Attrs.Get("execution_timeout") == nil {
			j.Attrs = j.Attrs.With("execution_timeout", limit)
		}
		if j.action == step.Terminate || failsWithLast && (j.stops() || i == len(jobs)-1) {
			for _, name := range []string{"on_failure_callback", "email", "email_on_failure"} {
				if value := t.Attrs.Get(name); value != nil {
					j.Attrs = j.Attrs.With(name, value)
				}
			}
		}
	}
}

// timeLimit returns the limit that a sensor sets on its wait, or nil.
func (t *task) timeLimit() dag.Value {
	if t.limitRead {
		return t.limit
	}
	t.limitRead = true
	timeout, execution := argument(t.Node, "timeout"), argument(t.Node, "execution_timeout")
	if argument(t.Node, "mode") == dag.String("reschedule") {
		execution = nil // it bounds each look, and not the wait
	}
	retries := argument(t.Node, "retries")
	call, _ := timeout.(dag.Call)
	_, whole := timeout.(dag.Int)
	_, fraction := timeout.(dag.Float)
	switch soft, known := flag(t.Node, "soft_fail"); {
	case timeout == nil && execution == nil:
		return nil
	case soft || !known:
		t.timeoutLost("with soft_fail it skipped the sensor, and a job that runs out of time fails")
	case whole || fraction:
		t.limit = timedelta(timeout)
	case call.Func.String() == "datetime.timedelta":
		t.limit = timeout
	case execution != nil && (retries == nil || retries == dag.Int(0)):
		t.limit = execution
	case execution != nil: // each retry waited that long again for the same step
		tries := airflow.Python("1 + $", retries)
		if count, known := retries.(dag.Int); known {
			tries = count + 1
		}
		t.limit = airflow.Python("$ * $", execution, tries)
	default:
		t.timeoutLost("its timeout is known only later")
	}
	if t.limit != nil {
		t.report(dag.Notef(dag.Pos{}, "emr-timeout", "the time limit of task %q is now the execution_timeout of each job that it waits for", t.ID))
	}
	return t.limit
}

func timedelta(seconds dag.Value) dag.Value {
	return dag.Call{Func: dag.Symbol{Module: "datetime", Name: "timedelta"}, Kwargs: dag.Dict{{Key: "seconds", Value: seconds}}}
}

// pastSettings returns the settings by which a task waits for earlier runs.
func pastSettings() []string { return []string{"depends_on_past", "wait_for_downstream"} }

// looksBack returns the name of a setting by which the task waits for earlier runs, or "".
func (t *task) looksBack() string {
	for _, name := range pastSettings() {
		if set, known := flag(t.Node, name); set || !known {
			return name
		}
	}
	return ""
}

// keepPast gives a sensor's no-op the settings by which the sensor waited for earlier runs.
func (t *task) keepPast() {
	if t.looksBack() != "" {
		for _, name := range append(pastSettings(), "ignore_first_depends_on_past") {
			t.nodes[0].Attrs = t.nodes[0].Attrs.With(name, t.Attrs.Get(name))
		}
	}
}
