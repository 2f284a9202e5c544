// Package databricks is the source for the one-time runs of Databricks. Each of a run's
// tasks has a cluster of its own, or names an existing one.
package databricks

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/text"
	"github.com/dagmorph/dagmorph/internal/platform/queue"
	"github.com/dagmorph/dagmorph/internal/platform/source"
	"github.com/dagmorph/dagmorph/internal/platform/store"
	"github.com/dagmorph/dagmorph/internal/verdict/usage"
	"github.com/dagmorph/dagmorph/templates/spark"
)

const (
	name  = "databricks"
	title = "Databricks"
	// workspace holds the files that have no scheme.
	workspace spark.Disk = "Databricks' workspace or volumes"
)

// Platform returns the source.
func Platform() *source.Platform {
	return &source.Platform{
		Name: name, Title: title, Place: "cluster", Work: "submitted run",
		Operators: []source.Operator{{
			Class: "airflow.providers.databricks.operators.databricks.DatabricksSubmitRunOperator", Role: source.Submits, Read: readRun,
			Reads: append(namedFields(), "json", "wait_for_termination"),
			Drops: []string{
				"databricks_conn_id", "polling_period_seconds", "databricks_retry_limit", "databricks_retry_delay", "databricks_retry_args", "deferrable", "durable",
			},
		}},
		Owns:     func(class string) bool { return usage.PlatformOfImport(class) == name },
		Existing: queue.Cluster{Description: spark.Cluster{Disk: workspace}, Platform: title, Slots: queue.Unlimited},
		Stores:   store.All(),
		Remedies: map[string]string{
			"emr-fail-fast": "Drop fail_fast, or make a task of each job and have it wait.",
			"emr-unwatched": "To have such a failure fail the run, remove wait_for_termination=False.",
			"emr-retries":   "To retry the job, remove wait_for_termination=False.",
		},
	}
}

// namedFields returns the arguments that take the place of the fields of json.
func namedFields() []string {
	return []string{
		"tasks", "spark_jar_task", "spark_python_task", "spark_submit_task", "notebook_task", "pipeline_task", "dbt_task", "new_cluster", "existing_cluster_id",
		"libraries", "environments", "run_name", "timeout_seconds", "idempotency_token", "access_control_list", "git_source", "performance_target",
	}
}

// requestOf returns what the operator submits.
func requestOf(t *source.Task) dag.Value {
	written := t.Argument("json")
	isJSON := json.Valid([]byte(strings.ReplaceAll(text.Of(written).Known, text.Hole, "0")))
	if literal, err := text.Literal(written); err == nil && !isJSON { // the operator takes that too
		written = literal
	}
	written = t.Document("json", written)
	request, isDict := written.(dag.Dict)
	if !isDict && written != nil {
		return written
	}
	for _, field := range namedFields() {
		request = request.With(field, cmp.Or(t.Argument(field), request.Get(field)))
	}
	return request
}

func readRun(r *source.Reading, t *source.Task) {
	request := t.Request("json", requestOf(t))
	runName := request.Take("run_name")
	seconds := request.Take("timeout_seconds")
	request.Drop("access_control_list", "performance_target", "queue")
	if request.Has("git_source") {
		t.Unsupported("Put the code into storage.", "its code comes from a git_source, which only Databricks fetches")
	}
	if token := request.Take("idempotency_token"); token != nil && !strings.Contains(text.Show(token), "uuid4") {
		request.Lose("idempotency_token") // a random one keeps no job from running again
	}
	tasks := []*source.Fields{request}
	if request.Has("tasks") {
		tasks = request.Dicts("tasks")
	}

	var op queue.Submit
	switch len(tasks) {
	case 0:
		t.Unsupported("Give it a task.", "its run has no tasks")
	case 1:
		tasks[0].Take("task_key")
		if seconds == nil || seconds == dag.Int(0) {
			seconds = tasks[0].Take("timeout_seconds")
		}
		job := readTask(r, t, tasks[0])
		job.Name = runName
		op = t.Submit(job)
		op.Limit = t.LimitTo("timeout_seconds", seconds)
	default:
		op = readTasks(r, t, tasks)
		if seconds != nil && seconds != dag.Int(0) {
			request.Lose("timeout_seconds")
		}
	}
	op.Waits = t.Attrs.Get("wait_for_termination") == nil || t.Flag("wait_for_termination")
	if len(tasks) > 1 && !op.Waits {
		t.Unsupported("Remove wait_for_termination=False, or submit a run for each task.", "it does not wait for a run of several tasks")
	}
	request.Close()
	if !t.Refused() {
		t.Report(dag.Notef(t.Pos, "source-defaults-unseen", "task %q loses what Databricks gives every job: dbutils, the workspace's catalog, and Delta Lake as the default format", t.ID).
			WithRemedy("Remove dbutils from its code. Name a metastore and Delta Lake's package under spark_conf in the configuration."))
	}
	t.Op = op
}

// readTasks reads a run of several tasks. A queue can hold those that all start at once,
// or that form one chain.
func readTasks(r *source.Reading, t *source.Task, tasks []*source.Fields) queue.Submit {
	const remedy = "Submit a run for each of its tasks, and give their order in Airflow."
	var steps []queue.Step
	var keys []string
	next := map[string][]int{} // by key, or by "" for the start: the tasks that follow
	for position, task := range tasks {
		key := task.Text("task_key")
		after := ""
		for i, dependency := range task.Dicts("depends_on") {
			after = dependency.Text("task_key")
			if i > 0 {
				t.Unsupported(remedy, "its task %q depends on several others", key)
			}
		}
		if rule := task.Text("run_if"); rule != "" && rule != "ALL_SUCCESS" {
			t.Unsupported(remedy, "its task %q has the run_if %s", key, rule)
		}
		if key == "" || slices.Contains(keys, key) || strings.Contains(key+after, text.Hole) {
			t.Unsupported("Write out a task_key of its own for each.", "its tasks cannot be told apart")
		}
		job := readTask(r, t, task)
		if t.Refused() {
			return queue.Submit{}
		}
		job.Name = dag.String(key)
		job.Cluster = t.Cluster.Description
		if job.Cluster.PerJob {
			job.Cluster.ID += "." + key
		}
		keys = append(keys, key)
		next[after] = append(next[after], position)
		steps = append(steps, queue.Step{Job: job, OnFailure: queue.Continue, Position: position})
	}

	t.OwnCluster(spark.Cluster{})
	op := queue.Submit{Cluster: t.Cluster.Cluster, Listed: len(steps)}
	if len(next[""]) == len(steps) {
		op.Steps = steps
		return op
	}
	op.Cluster.Slots = 1
	for key := ""; len(next[key]) == 1; key = keys[next[key][0]] {
		step := steps[next[key][0]]
		step.OnFailure = queue.Cancel
		op.Steps = append(op.Steps, step)
	}
	if len(op.Steps) < len(steps) {
		t.Unsupported(remedy, "its tasks neither all start at once nor form one chain")
	}
	return op
}
