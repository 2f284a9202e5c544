package source

import (
	"cmp"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/dag/airflow"
	"github.com/dagmorph/dagmorph/internal/airflow/model"
)

// This file reads the limits that tasks set on their waits.

// PollingLimit returns the time for which a task waits for each step, if it sets a
// number of attempts and that ends the wait before its execution_timeout does.
func (t *Task) PollingLimit(attempts, delay string, defaultDelay int) dag.Value {
	if model.Argument(t.Node, attempts) == nil {
		return nil
	}
	count, countKnown := Number(model.Argument(t.Node, attempts))
	seconds, delayKnown := Number(cmp.Or(model.Argument(t.Node, delay), dag.Value(dag.Int(defaultDelay))))
	timeout := model.Argument(t.Node, "execution_timeout")
	if countKnown && delayKnown {
		limit, _ := Sooner(timeout, count*seconds)
		return limit
	}
	if timeout == nil {
		t.TimeoutLost(attempts + " is known only later")
	}
	return nil
}

// Sooner returns so many seconds as a timedelta if there is no limit, or if they end
// before it. Otherwise it returns nil, and whether the two could be compared.
func Sooner(limit dag.Value, seconds int) (_ dag.Value, compared bool) {
	if before, known := model.SecondsOf(limit); limit != nil && (!known || before <= seconds) {
		return nil, known
	}
	return model.Seconds(dag.Int(seconds)), true
}

// TimeLimit returns the limit that a sensor sets on its wait, or nil.
func (t *Task) TimeLimit() dag.Value {
	timeout, execution := model.Argument(t.Node, "timeout"), model.Argument(t.Node, "execution_timeout")
	if model.Argument(t.Node, "mode") == dag.String("reschedule") {
		execution = nil // it bounds each look, and not the wait
	}
	if timeout == nil && execution == nil {
		return nil
	}
	if model.MayBeSet(t.Node, "soft_fail") {
		t.TimeoutLost("with soft_fail it skipped the sensor, and a job that runs out of time fails")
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
		t.TimeoutLost("its timeout is known only later")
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

// TimeoutLost warns that a limit has no job to go to.
func (t *Task) TimeoutLost(why string) {
	t.Report(dag.Warningf(t.Pos, "emr-timeout-lost", "the time limit of task %q is dropped: %s", t.ID, why).
		WithRemedy("Set dagrun_timeout, or give the sensor an execution_timeout and no soft_fail."))
}
