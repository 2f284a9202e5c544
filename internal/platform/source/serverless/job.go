package serverless

import (
	"cmp"
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/model"
	"github.com/dagmorph/dagmorph/internal/platform/source"
	"github.com/dagmorph/dagmorph/internal/platform/source/jobrun"
)

// This file reads the tasks that start a job, and those that wait for one.

func readJob(r *source.Reading, t *source.Task) {
	const defaultDelay = 60
	run := jobrun.Read(r, t)
	if run.Waits {
		run.Limit = t.PollingLimit("waiter_max_attempts", "waiter_delay", defaultDelay)
		limitTo(run, t, "waiter_countdown", model.Argument(t.Node, "waiter_countdown"), 1) // of early providers
	}
	if model.MayBeSet(t.Node, "enable_application_ui_links") {
		run.Dropped = append(run.Dropped, "enable_application_ui_links")
	}
	// The operator lays config over the rest of its request.
	for _, e := range run.Entries("config", model.Argument(t.Node, "config")) {
		switch e.Key {
		case "name":
			run.Name = e.Value
		case "executionTimeoutMinutes":
			limitTo(run, t, e.Key, e.Value, 60)
		case "tags", "executionRoleArn", "executionIamPolicy":
			run.Dropped = append(run.Dropped, e.Key)
		case "mode":
			if e.Value != dag.String("BATCH") {
				t.Refuse(t.About(jobrun.Unsupported("its config has the mode %v", e.Value)))
			}
		case "jobDriver", "applicationId":
			t.Refuse(t.About(jobrun.Unsupported("its config has %s", e.Key)))
		default:
			run.Lost = append(run.Lost, e.Key+" of config")
		}
	}
	run.Submit(map[string]jobrun.Driver{"sparkSubmit": jobrun.SparkSubmit, "hive": jobrun.Hive})
}

// limitTo gives a job the limit of a setting, which counts units of so many seconds,
// unless it has one that ends sooner.
func limitTo(run *jobrun.Run, t *source.Task, name string, v dag.Value, unit int) {
	count, known := source.Number(v)
	if v != nil && !known {
		t.TimeoutLost("its " + name + " is known only later")
	}
	if count == 0 { // which is no limit
		return
	}
	soFar := run.Limit
	if run.Waits {
		soFar = cmp.Or(soFar, model.Argument(t.Node, "execution_timeout"))
	}
	sooner, compared := source.Sooner(soFar, count*unit)
	if !compared {
		t.TimeoutLost("its execution_timeout takes the place of its " + name)
	}
	run.Limit = cmp.Or(sooner, run.Limit)
}

// readJobSensor reads a sensor that fails with its job, whatever its target_states.
func readJobSensor(r *source.Reading, t *source.Task) {
	targets := targetStates(t, "SUCCESS")
	isEarly := func(state string) bool {
		return slices.Contains([]string{"SUBMITTED", "QUEUED", "PENDING", "SCHEDULED", "RUNNING"}, state)
	}
	if !slices.Contains(targets, "SUCCESS") || slices.ContainsFunc(targets, isEarly) {
		t.SensorDiffers("its target_states are %s; it now waits until the job has ended", strings.Join(targets, ", "))
	}
	jobrun.Await(r, t, "job_run_id", t.TimeLimit())
}

// targetStates returns those of a sensor, which may be among the hook's constants.
func targetStates(t *source.Task, byDefault ...string) (states []string) {
	written := model.Argument(t.Node, "target_states")
	if written == nil {
		return byDefault
	}
	constants := map[string][]string{
		"JOB_SUCCESS_STATES":         {"SUCCESS"},
		"JOB_FAILURE_STATES":         {"FAILED", "CANCELLING", "CANCELLED"},
		"JOB_TERMINAL_STATES":        {"SUCCESS", "FAILED", "CANCELLING", "CANCELLED"},
		"JOB_INTERMEDIATE_STATES":    {"PENDING", "RUNNING", "SCHEDULED", "SUBMITTED"},
		"APPLICATION_SUCCESS_STATES": {"CREATED", "STARTED"},
	}
	for part := range dag.Walk(written) {
		switch part := part.(type) {
		case dag.String:
			states = append(states, string(part))
		case dag.Symbol:
			held := constants[part.Name[strings.LastIndexByte(part.Name, '.')+1:]]
			if held == nil {
				t.SensorDiffers("its target_states are known only when the file is loaded; it now waits for %s", strings.Join(byDefault, " or "))
				return byDefault
			}
			states = append(states, held...)
		}
	}
	return states
}
