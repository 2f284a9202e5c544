package platforms

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/dag/airflow"
	"github.com/dagmorph/dagmorph/internal/airflow/model"
	"github.com/dagmorph/dagmorph/internal/platform/target"
	"github.com/dagmorph/dagmorph/templates/databricks"
	"github.com/dagmorph/dagmorph/templates/dataproc"
	"github.com/dagmorph/dagmorph/templates/hdinsight"
	"github.com/dagmorph/dagmorph/templates/kubernetes"
	"github.com/dagmorph/dagmorph/templates/local"
	"github.com/dagmorph/dagmorph/templates/spark"
)

// lifecycleScenarios put each platform's tasks through what course.py has for their ids.
func lifecycleScenarios() []scenario {
	shared := spark.Config{Clusters: map[string]string{"j-1": "standing"}}
	deferrable := func(operator string, more map[string]any) spark.Defaults {
		more["deferrable"] = true
		return spark.Defaults{operator: more}
	}
	keepsPods := spark.Defaults{"SparkKubernetesOperator": {"delete_on_termination": false}}
	falteringSteps := on(standing(), spark.Job{Steps: &spark.Steps{Waits: true, List: dag.List{emrStep("CONTINUE", list("spark-submit", "s3://lake/job.py"))}}})
	return []scenario{
		neutral("troubled_hdinsight", hdinsight.Template(hdinsight.Config{Config: shared}), troubled("livy")),
		neutral("troubled_hdinsight_steps", hdinsight.Template(hdinsight.Config{Config: shared}), []step{falters("livy", falteringSteps)}),
		neutral("troubled_dataproc", dataproc.Template(dataproc.Config{Config: shared}), troubled("job"), []step{{
			id: "half_made", task: spark.CreateCluster{Cluster: cluster()}, check: called("create", "delete", "create"),
			arguments: target.Dict("retries", 1, "retry_delay", model.Seconds(dag.Int(0))),
		}}),
		neutral("troubled_databricks", databricks.Template(databricks.Config{Config: shared}), troubled("run")),
		neutral("troubled_kubernetes", kubernetes.Template(kubernetes.Config{}), troubled("application")),
		neutral("troubled_kubernetes_kept", kubernetes.Template(kubernetes.Config{Defaults: keepsPods}), []step{cleared("application")}),
		neutral("troubled_local", local.Template(local.Config{}), []step{
			cleared("spark-submit"),
			// Unless it is ended, the program succeeds.
			{id: "killed", task: plainJob("KILL"), state: failed, check: called("spark-submit")},
			{id: "killed_command", task: shellJob(list("KILL")), state: failed, check: called("program")},
		}),

		neutral("deferred_dataproc", dataproc.Template(dataproc.Config{
			Config: shared, Project: "acme", Defaults: deferrable("DataprocSubmitJobOperator", map[string]any{"polling_interval_seconds": 1})}), deferred("job")),
		neutral("deferred_databricks", databricks.Template(databricks.Config{
			Config: shared, Defaults: deferrable("DatabricksSubmitRunOperator", map[string]any{"polling_period_seconds": 1})}), deferred("run")),
		neutral("deferred_kubernetes", kubernetes.Template(kubernetes.Config{
			Defaults: deferrable("SparkKubernetesOperator", map[string]any{"poll_interval": 1})}), deferred("application")),
	}
}

func plainJob(args ...string) spark.Job {
	job := pythonJob("s3://lake/job.py", list(args...))
	job.Cluster = standing()
	return job
}

// troubled returns the steps for a platform whose stand-in records a job as submit.
func troubled(submit string) []step {
	return []step{
		cleared(submit),
		falters(submit, plainJob()),
		{id: "killed", task: plainJob(), state: failed, check: called(submit, "cancel")},
	}
}

func cleared(submit string) step {
	return step{id: "cleared", task: plainJob(), check: called(submit, submit)}
}

func falters(submit string, job spark.Job) step {
	return step{id: "falters", task: job, check: func(t *testing.T, o outcome) {
		called(submit)(t, o)
		assert.NotNil(t, o.at("fault"))
	}}
}

func deferred(submit string) []step {
	return []step{
		{id: "deferred", task: plainJob(), check: called(submit, "deferral")},
		{id: "deferred_fails", task: plainJob("FAIL"), state: failed, check: called(submit, "deferral")},
	}
}

// called checks the order and the number of a task's calls to those places.
func called(want ...string) func(*testing.T, outcome) {
	return func(t *testing.T, o outcome) {
		var got []string
		for _, call := range o.Calls {
			if slices.Contains(want, call.To) {
				got = append(got, call.To)
			}
		}
		assert.Equal(t, want, got)
	}
}

// nativeScenarios show that native rendering turns no argument into another value.
func nativeScenarios() []scenario {
	shared := spark.Config{Clusters: map[string]string{"j-1": "standing"}}
	native := target.Dict("render_template_as_native_obj", true)
	job := func(path string) step {
		// Unlike a plain string, the result of tojson has a class of its own.
		args := append(dag.List{dag.Join(airflow.Jinja("[1] | tojson"))}, hard()...)
		job := inClusterMode(on(standing(), pythonJob("s3://lake/job.py", args)))
		return step{id: "words", task: job, check: func(t *testing.T, o outcome) {
			_, want := hardArguments()
			assertEndsWith(t, append([]string{"[1]"}, want...), texts(o.at(path)))
		}}
	}
	command := step{id: "command", task: on(standing(), shellJob(hard())), check: unchangedAt("program/args")}
	counted := cluster()
	counted.Workers.Count = dag.Join(airflow.Jinja("2 + 1"))
	counted.Extra = spark.Machines{}
	create := step{id: "create", task: spark.CreateCluster{Cluster: counted}, check: func(t *testing.T, o outcome) {
		assert.Contains(t, slices.Concat(o.runs("az")...), "--workernode-count=3")
	}}
	return []scenario{
		neutralWith("native_hdinsight", native, hdinsight.Template(hdinsight.Config{Config: shared}), job("livy/args"), command, create),
		neutralWith("native_dataproc", native, dataproc.Template(dataproc.Config{Config: shared}), job("job/pyspark_job/args"), command),
		neutralWith("native_databricks", native, databricks.Template(databricks.Config{Config: shared}), job("run/tasks/0/spark_python_task/parameters")),
		neutralWith("native_kubernetes", native, kubernetes.Template(kubernetes.Config{}), job("application/received")),
		neutralWith("native_local", native, local.Template(local.Config{}), job("spark-submit/args"), command),
		convertedFile("testdata/native.py", "command_native", "dataproc", "clusters: {j-1: standing}\n",
			step{id: "text", want: want{"job/pyspark_job/args": `["20240306", "'quoted'", "10"]`}},
			step{id: "listed", want: want{"job/pyspark_job/args": `["20240306", "20240306", "10", "11", "it's", "[\"a\"]", "true", "a", "2024", "2024"]`}}),
	}
}
