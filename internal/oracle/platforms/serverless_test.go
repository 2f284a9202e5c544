package platforms

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/command/convert"
	"github.com/dagmorph/dagmorph/internal/oracle"
	"github.com/dagmorph/dagmorph/internal/platform/target"
	"github.com/dagmorph/dagmorph/templates/emrserverless"
	"github.com/dagmorph/dagmorph/templates/spark"
)

// A serverlessRun is what came of a DAG on moto.
type serverlessRun struct {
	Tasks    map[string]string
	Requests []struct {
		Operation string
		Body      json.RawMessage
		Async     bool // whether a trigger sent it
	}
	Applications []string // their states at the end
	Jobs         []string // each with its name and its state
}

func (r serverlessRun) bodies(operation string) (bodies []json.RawMessage) {
	for _, request := range r.Requests {
		if request.Operation == operation {
			bodies = append(bodies, request.Body)
		}
	}
	return bodies
}

func (r serverlessRun) arguments(t *testing.T, job int) []string {
	var body struct {
		JobDriver struct {
			SparkSubmit struct{ EntryPointArguments []string }
		}
	}
	require.NoError(t, json.Unmarshal(r.bodies("StartJobRun")[job], &body))
	return body.JobDriver.SparkSubmit.EntryPointArguments
}

// emrSource is a DAG for EMR, with a cluster's name and the names of its steps to fill in.
const emrSource = `
from datetime import timedelta

from airflow.providers.amazon.aws.operators.emr import EmrAddStepsOperator, EmrCreateJobFlowOperator, EmrTerminateJobFlowOperator
from airflow.sdk import DAG

CLUSTER = {
    "Name": %[1]q, "ReleaseLabel": "emr-6.10.1", "Tags": [{"Key": "Day", "Value": "{{ ds }}"}],
    "Configurations": [{"Classification": "spark-hive-site", "Properties": {
        "hive.metastore.client.factory.class": "com.amazonaws.glue.catalog.metastore.AWSGlueDataCatalogHiveClientFactory"}}],
    "Instances": {"InstanceCount": 3, "SlaveInstanceType": "m5.xlarge", "KeepJobFlowAliveWhenNoSteps": True},
}
ARGS = ["spark-submit", "--class", "acme.Main", "--jars", "s3://lake/lib.jar", "--executor-cores", "5", "s3://lake/app.jar", "{{ ds }}"]

with DAG(%[1]q, default_args={"aws_conn_id": "production", "region_name": "eu-west-1"}) as dag:
    create = EmrCreateJobFlowOperator(task_id="create", job_flow_overrides=CLUSTER, retries=1, retry_delay=timedelta(0))
    end = EmrTerminateJobFlowOperator(task_id="end", job_flow_id=create.output, trigger_rule="all_done")
    for name in %[2]q.split():
        step = {"Name": name, "ActionOnFailure": "CONTINUE", "HadoopJarStep": {"Jar": "command-runner.jar", "Args": ARGS}}
        last = EmrAddStepsOperator(task_id=name, job_flow_id=create.output, steps=[step], wait_for_completion=True)
        last >> end
`

// fromEMR converts emrSource as the command does.
func fromEMR(t *testing.T, cluster, steps, config string) []byte {
	dir := t.TempDir()
	source, configFile := filepath.Join(dir, "source.py"), filepath.Join(dir, "config.yaml")
	require.NoError(t, os.WriteFile(source, fmt.Appendf(nil, emrSource, cluster, steps), 0o644))
	require.NoError(t, os.WriteFile(configFile, []byte(config), 0o644))
	template, err := convert.LoadTemplate("emr-serverless", configFile, convert.TemplateOptions{})
	require.NoError(t, err)
	var output, findings strings.Builder
	report, err := convert.Run(t.Context(), convert.Options{Paths: []string{source}, Stdout: &output, Template: template, Airflow: 3, Strict: true})
	require.NoError(t, err)
	report.Print(&findings)
	require.False(t, report.Failed(), findings.String())
	return []byte(output.String())
}

func serverlessWords(t *testing.T, native bool) []byte {
	template := emrserverless.Template(emrserverless.Config{
		Config: spark.Config{Storage: map[string]string{"s3://lake/in": "s3://moved/in"}}, ConnID: "production", Region: "eu-west-1",
	})
	late := pythonJob("s3://lake/job.py", list("written"))
	late.Spark.ArgList = lateWords("--in=s3://lake/in/a")
	return neutralWith(fmt.Sprint("words_", native), target.Dict("render_template_as_native_obj", native), template,
		step{id: "create", task: spark.CreateCluster{Cluster: cluster()}},
		step{id: "words", task: pythonJob("s3://lake/job.py", hard())},
		step{id: "late", task: late},
		step{id: "delete", task: spark.DeleteCluster{Cluster: cluster()}},
		step{id: "delete_again", task: spark.DeleteCluster{Cluster: cluster()}},
	).source(t, 3)
}

// abandonedJob deletes an application in which a Hive script still runs.
func abandonedJob(t *testing.T) []byte {
	template := emrserverless.Template(emrserverless.Config{
		HiveApplicationID: "{{ ti.xcom_pull(task_ids='create') }}",
		ConnID:            "production", Region: "eu-west-1",
		Defaults: spark.Defaults{"EmrServerlessStartJobOperator": {"wait_for_completion": false}},
	})
	job := on(cluster(), spark.Job{Name: dag.String("endless"), Hive: &spark.Hive{Script: dag.String("s3://lake/a.hql"), Variables: target.Dict("DAY", "1")}})
	return neutral("abandoned", template, []step{
		{id: "create", task: spark.CreateCluster{Cluster: cluster()}},
		{id: "job", task: job},
		{id: "delete", task: spark.DeleteCluster{Cluster: cluster()}},
	}).source(t, 3)
}

func runOnMoto(t *testing.T, sources map[string][]byte) (runs map[string]serverlessRun) {
	home := t.TempDir()
	result := filepath.Join(home, "result.json")
	cmd := oracle.Amazon.Command(t, "run_serverless.py", result)
	cmd.Env = append(cmd.Env, "AIRFLOW_HOME="+home)
	for i, word := range words() {
		cmd.Env = append(cmd.Env, fmt.Sprintf("WORD%d=%s", i, word))
	}
	require.NoError(t, os.Mkdir(filepath.Join(home, "scenarios"), 0o755))
	for name, source := range sources {
		require.NoError(t, os.WriteFile(filepath.Join(home, "scenarios", name+".py"), source, 0o644))
	}
	log, err := cmd.CombinedOutput()
	t.Cleanup(func() {
		if t.Failed() {
			t.Log(string(log))
		}
	})
	require.NoError(t, err)
	data, err := os.ReadFile(result)
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(data, &runs))
	return runs
}

func TestServerless(t *testing.T) {
	t.Parallel()
	runs := runOnMoto(t, map[string][]byte{
		"faults":    fromEMR(t, "half-made", "cleared flaky fails killed", ""),
		"deferred":  fromEMR(t, "deferred", "job fails", "defaults: {EmrServerlessStartJobOperator: {deferrable: true, waiter_delay: 1}}"),
		"abandoned": abandonedJob(t),
		"words":     serverlessWords(t, false),
		"native":    serverlessWords(t, true),
	})
	const ended, success = "TERMINATED", "success"

	t.Run("requests", func(t *testing.T) {
		r := runs["deferred"]
		assert.JSONEq(t, `{"type": "SPARK", "releaseLabel": "emr-6.10.0", "tags": {"Day": "2026-01-01"}}`,
			without(t, r.bodies("CreateApplication")[0], "name", "clientToken"))
		assert.JSONEq(t, `{
			"name": "job", "executionRoleArn": "arn:aws:iam::123456789012:role/jobs", "executionTimeoutMinutes": 10080,
			"jobDriver": {"sparkSubmit": {"entryPoint": "s3://lake/app.jar", "entryPointArguments": ["2026-01-01"],
				"sparkSubmitParameters": "--class acme.Main --conf spark.jars=s3://lake/lib.jar"}},
			"configurationOverrides": {"applicationConfiguration": [{"classification": "spark-defaults", "properties": {
				"spark.executor.cores": "4", "spark.emr-serverless.executor.disk": "64G",
				"spark.hadoop.hive.metastore.client.factory.class": "com.amazonaws.glue.catalog.metastore.AWSGlueDataCatalogHiveClientFactory"}}]}}`,
			without(t, r.bodies("StartJobRun")[0], "applicationId", "clientToken"))
	})
	t.Run("a half-made application, a clear, a 5xx, a failure and a kill", func(t *testing.T) {
		r := runs["faults"]
		assert.Subset(t, r.Tasks, want{"create": success, "cleared": success, "flaky": success, "fails": failed, "killed": failed, "end": success})
		assert.ElementsMatch(t, []string{"cleared SUCCESS", "cleared SUCCESS", "flaky SUCCESS", "fails FAILED", "killed CANCELLED"}, r.Jobs)
		assert.Equal(t, []string{ended}, r.Applications)
		assert.Less(t, r.first("CancelJobRun"), r.first("ListJobRuns"), "the killed task cancels its job, before the last task would")
	})
	t.Run("deferrable", func(t *testing.T) {
		r := runs["deferred"]
		assert.Subset(t, r.Tasks, want{"create": success, "job": success, "fails": failed, "end": success})
		for _, request := range r.Requests {
			assert.Equal(t, request.Operation == "GetJobRun", request.Async, request.Operation)
		}
	})
	t.Run("deleting cancels what runs", func(t *testing.T) {
		assert.Equal(t, []string{"endless CANCELLED"}, runs["abandoned"].Jobs)
		assert.Equal(t, []string{ended}, runs["abandoned"].Applications)
	})
	for _, name := range []string{"words", "native"} {
		t.Run(name, func(t *testing.T) {
			r := runs[name]
			require.Equal(t, want{"create": success, "words": success, "late": success, "delete": success, "delete_again": success}, r.Tasks)
			_, given := hardArguments()
			assert.Equal(t, given, r.arguments(t, 0))
			assert.Equal(t, slices.Concat([]string{"written", "--in=s3://moved/in/a"}, words()), r.arguments(t, 1))
		})
	}
}

// first returns the place of the first request for an operation, or that after the last.
func (r serverlessRun) first(operation string) int {
	for i, request := range r.Requests {
		if request.Operation == operation {
			return i
		}
	}
	return len(r.Requests)
}

// without returns a JSON object less the members that differ from run to run.
func without(t *testing.T, object json.RawMessage, keys ...string) string {
	var members map[string]any
	require.NoError(t, json.Unmarshal(object, &members))
	for _, key := range keys {
		delete(members, key)
	}
	rest, err := json.Marshal(members)
	require.NoError(t, err)
	return string(rest)
}
