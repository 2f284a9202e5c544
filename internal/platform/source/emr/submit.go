package emr

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/model"
	"github.com/dagmorph/dagmorph/internal/airflow/text"
	"github.com/dagmorph/dagmorph/internal/platform/queue"
	"github.com/dagmorph/dagmorph/internal/platform/source"
	"github.com/dagmorph/dagmorph/internal/platform/source/step"
)

// This file reads the tasks that hand steps to EMR.

func (r reading) readCreate(t *source.Task) {
	params := text.ParamsOf(r.Graph, t.Node)
	overrides, err := step.Literal(model.Argument(t.Node, "job_flow_overrides"), params)
	if err != nil {
		t.Refuse(t.About(dag.DiagnosticsOf(err)[0]))
	}
	connection := cmp.Or(t.Attrs.Get("emr_conn_id"), dag.Value(dag.String("emr_default")))
	request, configured := r.config.Connections[params.Text(connection).Known]
	own, inSight := overrides.(dag.Dict)
	for _, e := range own {
		request = request.With(e.Key, e.Value)
	}
	d := describe(request, params, r.Target)
	d.ID = t.ID
	d.Shared = t.Attrs.Get(sharedAttr) != nil

	c := policy(t, d)
	switch {
	case !inSight && overrides != nil:
		c.DescribedIn = "its job_flow_overrides, which are known only later"
	case !configured && !d.described:
		c.DescribedIn = fmt.Sprintf("the connection %v", text.Show(connection))
	}
	t.Cluster = r.Create(t, c)
	reportLosses(t, d)
	r.checkMerged(t)
	steps, _ := r.readSteps(t, d.steps)
	r.noteSteps(t, steps)
	t.Op = queue.Create{Cluster: t.Cluster.Cluster, Steps: steps, Until: awaitedState(t)}
}

// policy returns a cluster with the policy of its queue.
func policy(t *source.Task, d description) queue.Cluster {
	c := queue.Cluster{Description: d.Cluster, Platform: Title, Slots: 1}
	keepAlive, known := model.Truth(d.keepAlive)
	if !known {
		t.RefuseUnknown("KeepJobFlowAliveWhenNoSteps")
	}
	c.EndsWhenIdle = !keepAlive && (d.described || !d.Shared)
	if d.concurrency == nil {
		return c
	}
	if slots, known := source.Number(d.concurrency); known && slots >= 1 {
		c.Slots = slots
	} else {
		t.RefuseUnknown("StepConcurrencyLevel")
	}
	return c
}

// awaitedState returns the state for which a task that creates a cluster waits, if any.
func awaitedState(t *source.Task) queue.State {
	policy := model.Argument(t.Node, "wait_policy")
	if policy == nil {
		if waits, _ := model.Flag(t.Node, "wait_for_completion"); waits {
			return queue.Ready
		}
		return ""
	}
	switch name := strings.ToUpper(policy.String()); {
	case strings.Contains(name, "WAIT_FOR_STEPS_COMPLETION"):
		return queue.Ended
	case !strings.Contains(name, "WAIT_FOR_COMPLETION"):
		t.RefuseUnknown("wait_policy")
	}
	return queue.Ready
}

// reportLosses tells what the new cluster lacks of the description.
func reportLosses(t *source.Task, d description) {
	switch c := t.Cluster; {
	case c.DescribedIn != "":
		end := "stays after the run"
		if c.EndsWhenIdle {
			end = "is deleted after its last job"
		}
		t.Report(dag.Warningf(t.Pos, "emr-cluster-undescribed",
			"the cluster of task %q is described in %s: it gets the platform's default size, no steps of its own, and %s", t.ID, c.DescribedIn, end).
			WithRemedy("Write the description out in job_flow_overrides, or copy the connection's extras to emr.connections in the configuration."))
	case d.Workers.Count == nil && !d.Target.EMRRuntime: // EMR Serverless takes no number of workers
		t.Report(dag.Notef(t.Pos, "emr-size-default", "the source does not tell how many workers the cluster of task %q has, so it gets the platform's default", t.ID).
			WithRemedy("Write out InstanceCount or InstanceGroups, or set the size in the configuration."))
	}
	d.Report(t, "the cluster of task")
}

func (r reading) readAdd(t *source.Task) {
	op := queue.Submit{Cluster: t.Cluster.Cluster, Waits: t.Flag("wait_for_completion") || t.Flag("deferrable")}
	op.Steps, op.Listed = r.readSteps(t, model.Argument(t.Node, "steps"))
	if op.Listed == 0 && !t.Refused() {
		t.Report(dag.Notef(t.Pos, "emr-no-steps", "task %q has no steps when Airflow has loaded the file, so it becomes an empty task", t.ID).
			WithRemedy("If other code is meant to fill the list, write the steps out in the task."))
	}
	if op.Waits {
		const defaultDelay = 30
		op.Limit = t.PollingLimit("waiter_max_attempts", "waiter_delay", defaultDelay)
	}
	if batch := queue.Batch(op.Steps); batch != nil {
		batch.Waits = op.Waits
		if batch.Mapped && batch.Waits {
			batch.Timeout = model.Argument(t.Node, "execution_timeout")
			if model.MayBeSet(t.Node, "retries") {
				batch.Retries = model.Argument(t.Node, "retries")
			}
		}
		if op.Limit != nil {
			t.TimeoutLost("waiter_max_attempts bounded each step, and one task now runs an unknown number")
			op.Limit = nil
		}
	}
	if model.Argument(t.Node, "execution_role_arn") != nil {
		t.Report(dag.Warningf(t.Pos, "emr-not-carried", "task %q loses its execution_role_arn", t.ID).
			WithRemedy("Give the new cluster's identity the same rights."))
	}
	r.noteSteps(t, op.Steps)
	t.Op = op
}

// readSteps returns those steps of a list that do work, and the length of the list.
func (r reading) readSteps(t *source.Task, list dag.Value) (steps []queue.Step, listed int) {
	all, err := step.List(list, step.Scope{Params: text.ParamsOf(r.Graph, t.Node), Definition: r.Definition})
	if err != nil {
		t.Refuse(t.About(dag.DiagnosticsOf(err)[0]))
	}
	for position, s := range all {
		if s.Debugging {
			t.Report(dag.Notef(t.Pos, "emr-debugging-dropped", "task %q: %s only turns on EMR's console, and is dropped", t.ID, s.Name))
			continue
		}
		if s.Job.Steps != nil {
			return []queue.Step{batch(t, s)}, 1
		}
		lifted := queue.Step{Job: s.Job, OnFailure: action(t, s), Position: position}
		for _, d := range s.Findings {
			d = t.About(d)
			if d.Severity == dag.Error && r.Partial {
				lifted.Refusal = &queue.Refusal{Code: d.Code, Message: d.Message, Remedy: d.Remedy}
			} else {
				t.Report(d)
			}
		}
		steps = slices.Grow(steps, len(all)-position)
		steps = append(steps, lifted)
	}
	return steps, len(all)
}

// batch returns the step that stands for a list which only the run tells.
func batch(t *source.Task, s step.Step) queue.Step {
	for _, d := range s.Findings {
		if d.Severity == dag.Error {
			t.Refuse(t.About(d))
		} else {
			t.Report(t.About(d))
		}
	}
	s.Job.Steps.Concurrent = t.Cluster.Slots > 1
	return queue.Step{Job: s.Job}
}

// action returns what the cluster does when a step of t fails.
func action(t *source.Task, s step.Step) queue.Action {
	switch {
	case t.Cluster.Slots > 1: // no failure stops such a cluster
		if s.Action != "" && s.Action != queue.Continue && t.Class.Is(addClass) {
			t.Refuse(dag.Errorf(t.Pos, "emr-step-invalid", "task %q: %s: EMR adds only CONTINUE steps to a cluster that runs several at once", t.ID, s.Name).
				WithRemedy("Set its ActionOnFailure to CONTINUE, or the StepConcurrencyLevel to 1."))
		}
		return queue.Continue
	case s.Action != "":
		return s.Action
	case s.Findings.Has(dag.Error):
		return queue.Cancel
	}
	t.Report(dag.Warningf(t.Pos, "emr-action-assumed", "task %q: %s has no ActionOnFailure, and is taken to have TERMINATE_CLUSTER", t.ID, s.Name).
		WithRemedy("Set it: EMR's API does not document a default."))
	return queue.Terminate
}
