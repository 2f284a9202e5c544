package source

import (
	"fmt"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/model"
	"github.com/dagmorph/dagmorph/internal/airflow/text"
)

// This file reads what the sensors of all platforms share.

// SensorArguments returns those that every sensor takes.
func SensorArguments() []string {
	return []string{"poke_interval", "timeout", "mode", "soft_fail", "silent_fail", "never_fail", "exponential_backoff", "max_wait"}
}

// CheckSensor warns of the settings by which a sensor is skipped and does not fail.
func (t *Task) CheckSensor() {
	for _, name := range []string{"soft_fail", "never_fail", "silent_fail"} {
		if model.MayBeSet(t.Node, name) {
			t.SensorDiffers("its %s is lost: a job that fails or runs out of time now blocks it", name)
		}
	}
}

// SensorDiffers warns of a way in which the edges do not wait as the sensor did.
func (t *Task) SensorDiffers(format string, args ...any) {
	t.Report(t.About(dag.Warningf(t.Pos, "emr-sensor-differs", format, args...)).
		WithRemedy("Check the tasks below it, and say in their trigger rules what should follow a failure."))
}

// A StepID is the argument by which a sensor names its step.
type StepID struct {
	Argument string
	Value    dag.Value
	Remedy   string // how to write it
}

// Wrong returns the error for an id that names no step.
func (id StepID) Wrong(sensor *Task, remedy, format string, args ...any) dag.Diagnostic {
	return dag.Errorf(sensor.Pos, "emr-step-id", "the %s of task %q %s", id.Argument, sensor.ID, fmt.Sprintf(format, args...)).WithRemedy("%s", remedy)
}

// Submitter returns the task that submits the step which a sensor watches, and the
// part of its result that the id is. The task is nil if either cannot be converted.
func (r *Reading) Submitter(t *Task, id StepID) (*Task, dag.Ref) {
	for part := range dag.Walk(id.Value) {
		from, _ := part.(dag.Ref)
		if producer := r.tasks[from.Node]; producer != nil && producer.Refused() && r.precedes(producer, t) {
			return nil, dag.Ref{} // it follows a task that fails
		}
	}
	ref, _ := Pulled(id.Value)
	ref = r.passedOn(ref)
	submitter := r.tasks[ref.Node]
	from, exists := r.Lookup(ref.Node)
	p := t.Platform

	fail := func(remedy, format string, args ...any) { t.Refuse(id.Wrong(t, remedy, format, args...)) }
	switch missing := r.missingTask(id.Value); {
	case lostBraces(id.Value):
		fail(doubleBraces, neverRendered)
	case missing != "":
		fail(r.nearest(missing, p.class(Submits)), "comes from task %q, which does not exist", missing)
	case exists && submitter == nil && from.Code == nil:
		fail("If that class extends "+p.class(Submits).ShortName()+", put its module in the DAG folder; otherwise add the "+p.Work+"s with that operator.",
			"comes from %q, whose class %s is not known to add %ss", from.ID, from.Class, p.Work)
	case submitter == nil || !submitter.is(Submits) || ref.Key != "":
		fail(id.Remedy, "is %v, which is not the result of a task that adds %ss", text.Show(id.Value), p.Work)
	case !r.precedes(submitter, t):
		fail("Add an edge from that task to the sensor.", "comes from %q, which need not run before it", submitter.ID)
	case submitter.Refused():
	case submitter.Cluster != t.Cluster:
		fail("Give both tasks the same "+t.operator.ID+".", "comes from %q, which adds its %ss to another %s", submitter.ID, p.Work, p.Place)
	default:
		return submitter, ref
	}
	return nil, dag.Ref{}
}
