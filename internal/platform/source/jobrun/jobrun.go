// Package jobrun reads the job runs of EMR Serverless and of EMR on EKS, which are
// asked for in nearly the same words. A job run is a step without a queue: it starts
// at once, and its failure touches no other.
package jobrun

import (
	"cmp"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/model"
	"github.com/dagmorph/dagmorph/internal/airflow/text"
	"github.com/dagmorph/dagmorph/internal/platform/queue"
	"github.com/dagmorph/dagmorph/internal/platform/source"
	"github.com/dagmorph/dagmorph/internal/platform/source/emr"
	"github.com/dagmorph/dagmorph/internal/platform/source/step"
	"github.com/dagmorph/dagmorph/templates/spark"
)

// Place returns the policy of an application or a virtual cluster.
func Place(platform string, description spark.Cluster) queue.Cluster {
	return queue.Cluster{Description: description, Platform: platform, Slots: queue.Unlimited, FreeWhenIdle: true}
}

// Remedies is as in [source.Platform].
func Remedies() map[string]string {
	return map[string]string{
		"emr-cluster-gone":    "Start the job before the application is deleted.",
		"emr-terminate-waits": "Give the job wait_for_completion=True, and put this task directly below it.",
		"emr-fail-fast":       "Drop fail_fast, or give the job wait_for_completion=True.",
		"emr-unwatched":       "To have such a failure fail the run, give the job wait_for_completion=True.",
		"emr-retries":         "To retry the job, give it wait_for_completion=True.",
	}
}

// A Run is the request of a task that starts a job run.
type Run struct {
	emr.Settings
	Waits bool
	Limit dag.Value // the time that the job may take, or nil

	task   *source.Task
	scope  step.Scope
	native bool // whether a template may give a list
}

// Read reads the arguments that the operators of both platforms have, but for the driver.
func Read(r *source.Reading, t *source.Task) *Run {
	params := text.ParamsOf(r.Graph, t.Node)
	run := &Run{Settings: emr.Settings{Params: params, Target: r.Target}, task: t, scope: step.Scope{Params: params, Definition: r.Definition}}
	run.Name = model.Argument(t.Node, "name")
	run.Waits = t.Attrs.Get("wait_for_completion") == nil || t.Flag("wait_for_completion")
	native, known := model.RendersNatively(r.Header(), t.Node)
	run.native = native || !known

	run.Dropped = append(run.Dropped, "execution_role_arn")
	for _, e := range run.Entries("configuration_overrides", model.Argument(t.Node, "configuration_overrides")) {
		switch e.Key {
		case "applicationConfiguration":
			run.Configurations(e)
		case "monitoringConfiguration":
			run.Dropped = append(run.Dropped, e.Key)
		default:
			run.Lost = append(run.Lost, e.Key)
		}
	}
	for _, name := range []string{"client_request_token", "openlineage_inject_parent_job_info", "openlineage_inject_transport_info"} {
		if model.MayBeSet(t.Node, name) && t.Attrs.Get(name) != dag.String("") {
			run.Lost = append(run.Lost, name)
		}
	}
	if t.Attrs.Get("cancel_on_kill") == dag.Bool(false) {
		run.Lost = append(run.Lost, "cancel_on_kill=False")
	}
	return run
}

// A Driver reads one kind of job_driver.
type Driver func(run *Run, fields dag.Value) (spark.Job, error)

// Submit reads the job with the driver that its key names, and lifts the task.
func (run *Run) Submit(drivers map[string]Driver) {
	t := run.task
	job, err := run.drive(drivers)
	if err != nil {
		t.Refuse(t.About(dag.DiagnosticsOf(err)[0]))
		return
	}
	job.Name = run.Name
	run.Report(t, "task")
	place := t.Cluster.Cluster
	place.Description.SparkVersion = cmp.Or(run.SparkVersion, place.Description.SparkVersion)
	place.Description.ScalaVersion = cmp.Or(run.ScalaVersion, place.Description.ScalaVersion)
	place.Description.JavaVersion = cmp.Or(run.JavaVersion, place.Description.JavaVersion)
	t.Op = queue.Submit{Cluster: place, Steps: []queue.Step{{Job: job, OnFailure: queue.Continue}}, Listed: 1, Waits: run.Waits, Limit: run.Limit}
}

func (run *Run) drive(drivers map[string]Driver) (spark.Job, error) {
	v := model.Argument(run.task.Node, "job_driver")
	kinds, isDict := v.(dag.Dict)
	switch {
	case !isDict:
		return spark.Job{}, run.scope.NotKnown("its job_driver is", v)
	case len(kinds) != 1:
		return spark.Job{}, invalid("its job_driver has %d keys, and takes one", len(kinds))
	case drivers[kinds[0].Key] == nil:
		return spark.Job{}, Unsupported("its job_driver has %s", kinds[0].Key)
	}
	return drivers[kinds[0].Key](run, kinds[0].Value)
}

// Await lifts a sensor whose argument holds the id of a job run, and that fails with it.
func Await(r *source.Reading, t *source.Task, argument string, limit dag.Value) {
	t.CheckSensor()
	id := source.StepID{Argument: argument, Value: model.Argument(t.Node, argument), Remedy: "Give it the output of the task that starts the job."}
	switch submitter, ref := r.Submitter(t, id); {
	case submitter == nil:
	case len(ref.Path) > 0:
		t.Refuse(id.Wrong(t, id.Remedy, "is only a part of the id that %q returns", submitter.ID))
	default:
		t.Op = queue.AwaitStep{Cluster: t.Cluster.Cluster, Submitter: submitter.ID, Failed: queue.Fail, Cancelled: queue.Fail, Limit: limit}
	}
}

func invalid(format string, args ...any) dag.Diagnostic {
	return dag.Errorf(dag.Pos{}, "emr-step-invalid", format, args...).WithRemedy("Correct the job: it cannot run on EMR either.")
}

// Unsupported returns the error for a part of a request that only EMR understands.
func Unsupported(format string, args ...any) dag.Diagnostic {
	return dag.Errorf(dag.Pos{}, "emr-step-unsupported", format+", which has no counterpart off EMR", args...).
		WithRemedy("Do without it, write a rule that converts the task, or list the task under keep in the configuration.")
}
