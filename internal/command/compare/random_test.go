package compare

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

// A plan is a random DAG in no platform's terms. Each of its steps runs in some run.
type plan struct {
	*rand.Rand
	steps []*step
}

// A step is a job, or a task of the user's.
type step struct {
	id      string
	kind    stepKind
	rule    string // or "" for the default
	parents []*step
	// isWatched has a job submitted by one task and awaited by another, where the platform can do that.
	isWatched bool
	isJar     bool
}

type stepKind uint8

const (
	aJob stepKind = iota
	aCommand
	aSensor
	aBranch // between the two steps that follow it
)

// randomPlan returns one with at least two jobs of a kind in a row, and a command after them.
func randomPlan(seed uint64) *plan {
	p := &plan{Rand: rand.New(rand.NewPCG(seed, 0))}
	var open []*step // those that others may follow
	if p.IntN(2) == 0 {
		open = append(open, p.add(aSensor, ""))
	}
	first := p.add(aJob, "", open...)
	second := p.add(aJob, "", first)
	second.isJar = first.isJar
	open = append(open, first, second, p.add(aCommand, "", second))
	for range p.IntN(5) {
		parents := slices.Compact([]*step{pick(p, open...), pick(p, open...)})
		rule := pick(p, "", "", "", "all_done", "none_failed", "one_success")
		switch p.IntN(6) {
		case 0:
			p.add(aCommand, "one_failed", parents...)
		case 1:
			branch := p.add(aBranch, rule, parents...)
			left, right := p.add(aCommand, "", branch), p.add(pick(p, aJob, aCommand), "", branch)
			open = append(open, p.add(aCommand, "none_failed_min_one_success", left, right))
		case 2:
			open = append(open, p.add(aCommand, rule, parents...))
		default:
			open = append(open, p.add(aJob, rule, parents...))
		}
	}
	return p
}

func pick[T any](p *plan, choices ...T) T { return choices[p.IntN(len(choices))] }

func (p *plan) add(kind stepKind, rule string, parents ...*step) *step {
	s := &step{fmt.Sprintf("t%02d", len(p.steps)), kind, rule, slices.Clone(parents), p.IntN(2) == 0, p.IntN(3) == 0}
	p.steps = append(p.steps, s)
	return s
}

func (p *plan) where(is func(*step) bool) []*step {
	return slices.DeleteFunc(slices.Clone(p.steps), func(s *step) bool { return !is(s) })
}

// A dialect is how people write for a platform. In its texts, ID stands for the id of
// a step, and WAITS for whether its task does.
type dialect struct {
	name, scheme, imports string
	create, delete        string // the calls for the cluster, if it has one
	script, jar           string // what stands for PROGRAM in job
	job                   string
	watch                 string // the call of a job's sensor, if it has one
}

const (
	jobArguments = `"--in", "STORE://lake/ID_in/{{ ds }}", "--label", "it's ID_label"`
	jobProperty  = `"spark.acme.tag": "ID_tag"`
	scriptURL    = `"STORE://code/ID_main.py"`
	jarURL       = `"STORE://code/ID_main.jar"`
	mainClass    = "acme.ID_main"
)

var dialects = []dialect{
	{
		name: "emr", scheme: "s3",
		imports: `from airflow.providers.amazon.aws.operators.emr import EmrAddStepsOperator, EmrCreateJobFlowOperator, EmrTerminateJobFlowOperator
from airflow.providers.amazon.aws.sensors.emr import EmrStepSensor`,
		create: `EmrCreateJobFlowOperator(job_flow_overrides={"Name": "etl", "ReleaseLabel": "emr-7.2.0", "StepConcurrencyLevel": 20,
        "Instances": {"InstanceCount": 3, "MasterInstanceType": "m5.xlarge", "SlaveInstanceType": "m5.xlarge", "KeepJobFlowAliveWhenNoSteps": True}}`,
		delete: `EmrTerminateJobFlowOperator(job_flow_id="{{ ti.xcom_pull(task_ids='create') }}"`,
		script: scriptURL, jar: `"--class", "` + mainClass + `", ` + jarURL,
		job: `EmrAddStepsOperator(job_flow_id="{{ ti.xcom_pull(task_ids='create') }}", wait_for_completion=WAITS, steps=[{"Name": "ID", "ActionOnFailure": "CONTINUE",
        "HadoopJarStep": {"Jar": "command-runner.jar", "Args": ["spark-submit", "--conf", "spark.acme.tag=ID_tag", PROGRAM, ` + jobArguments + `]}}]`,
		watch: `EmrStepSensor(job_flow_id="{{ ti.xcom_pull(task_ids='create') }}", step_id="{{ ti.xcom_pull(task_ids='ID')[0] }}"`,
	},
	{
		name: "emr-serverless", scheme: "s3",
		imports: `from airflow.providers.amazon.aws.operators.emr import EmrServerlessStartJobOperator
from airflow.providers.amazon.aws.sensors.emr import EmrServerlessJobSensor`,
		script: `"entryPoint": ` + scriptURL + `, "sparkSubmitParameters": "--conf spark.acme.tag=ID_tag"`,
		jar:    `"entryPoint": ` + jarURL + `, "sparkSubmitParameters": "--conf spark.acme.tag=ID_tag --class ` + mainClass + `"`,
		job: `EmrServerlessStartJobOperator(application_id="00fetl", execution_role_arn="etl", wait_for_completion=WAITS,
        job_driver={"sparkSubmit": {PROGRAM, "entryPointArguments": [` + jobArguments + `]}}`,
		watch: `EmrServerlessJobSensor(application_id="00fetl", job_run_id="{{ ti.xcom_pull(task_ids='ID') }}"`,
	},
	{
		name: "emr-eks", scheme: "s3",
		imports: `from airflow.providers.amazon.aws.operators.emr import EmrContainerOperator
from airflow.providers.amazon.aws.sensors.emr import EmrContainerSensor`,
		script: `"entryPoint": ` + scriptURL + `, "sparkSubmitParameters": "--conf spark.acme.tag=ID_tag"`,
		jar:    `"entryPoint": ` + jarURL + `, "sparkSubmitParameters": "--conf spark.acme.tag=ID_tag --class ` + mainClass + `"`,
		job: `EmrContainerOperator(name="ID", virtual_cluster_id="etl", execution_role_arn="etl", release_label="emr-7.2.0-latest", wait_for_completion=WAITS,
        job_driver={"sparkSubmitJobDriver": {PROGRAM, "entryPointArguments": [` + jobArguments + `]}}`,
		watch: `EmrContainerSensor(virtual_cluster_id="etl", job_id="{{ ti.xcom_pull(task_ids='ID') }}"`,
	},
	{
		name: "spark-submit", scheme: "s3",
		imports: `from airflow.providers.apache.spark.operators.spark_submit import SparkSubmitOperator`,
		script:  "application=" + scriptURL, jar: "application=" + jarURL + `, java_class="` + mainClass + `"`,
		job: `SparkSubmitOperator(PROGRAM, conf={` + jobProperty + `}, application_args=[` + jobArguments + `]`,
	},
	{
		name: "livy", scheme: "gs",
		imports: `from airflow.providers.apache.livy.operators.livy import LivyOperator`,
		script:  "file=" + scriptURL, jar: "file=" + jarURL + `, class_name="` + mainClass + `"`,
		job: `LivyOperator(PROGRAM, polling_interval=30, conf={` + jobProperty + `}, args=[` + jobArguments + `]`,
	},
	{
		name: "dataproc", scheme: "gs",
		imports: `from airflow.providers.google.cloud.operators.dataproc import DataprocCreateClusterOperator, DataprocDeleteClusterOperator, DataprocSubmitJobOperator
from airflow.providers.google.cloud.sensors.dataproc import DataprocJobSensor`,
		create: `DataprocCreateClusterOperator(cluster_name="etl-{{ ts_nodash | lower }}", region="us-east1",
        cluster_config={"worker_config": {"num_instances": 2, "machine_type_uri": "n2-standard-4"}}`,
		delete: `DataprocDeleteClusterOperator(cluster_name="etl-{{ ts_nodash | lower }}", region="us-east1"`,
		script: `"pyspark_job": {"main_python_file_uri": ` + scriptURL,
		jar:    `"spark_job": {"main_class": "` + mainClass + `", "jar_file_uris": [` + jarURL + `]`,
		job: `DataprocSubmitJobOperator(region="us-east1", asynchronous=not WAITS, job={"placement": {"cluster_name": "etl-{{ ts_nodash | lower }}"},
        PROGRAM, "properties": {` + jobProperty + `}, "args": [` + jobArguments + `]}}`,
		watch: `DataprocJobSensor(region="us-east1", dataproc_job_id="{{ ti.xcom_pull(task_ids='ID') }}"`,
	},
	{
		name: "databricks", scheme: "s3",
		imports: `from airflow.providers.databricks.operators.databricks import DatabricksSubmitRunOperator`,
		script:  `spark_python_task={"python_file": ` + scriptURL,
		jar:     `libraries=[{"jar": ` + jarURL + `}], spark_jar_task={"main_class_name": "` + mainClass + `"`,
		job: `DatabricksSubmitRunOperator(PROGRAM, "parameters": [` + jobArguments + `]},
        new_cluster={"spark_version": "16.4.x-scala2.12", "node_type_id": "m5d.xlarge", "num_workers": 2, "spark_conf": {` + jobProperty + `}}`,
	},
	{
		name: "kubernetes", scheme: "gs",
		imports: `from airflow.providers.cncf.kubernetes.operators.spark_kubernetes import SparkKubernetesOperator`,
		script:  `"type": "Python", "mainApplicationFile": ` + scriptURL,
		jar:     `"type": "Scala", "mainClass": "` + mainClass + `", "mainApplicationFile": ` + jarURL,
		job: `SparkKubernetesOperator(template_spec={"apiVersion": "sparkoperator.k8s.io/v1beta2", "kind": "SparkApplication", "metadata": {"name": "ID"},
        "spec": {PROGRAM, "mode": "cluster", "sparkConf": {` + jobProperty + `}, "arguments": [` + jobArguments + `]}}`,
	},
}

const preamble = `from datetime import datetime

from airflow.providers.amazon.aws.sensors.s3 import S3KeySensor
from airflow.providers.google.cloud.sensors.gcs import GCSObjectExistenceSensor
from airflow.providers.standard.operators.bash import BashOperator
from airflow.providers.standard.operators.python import BranchPythonOperator
from airflow.sdk import DAG
%s

with DAG("random", schedule="0 3 * * *", start_date=datetime(2025, 1, 1)) as dag:
`

var sensors = map[string]string{
	"s3": `S3KeySensor(bucket_key="s3://lake/ready/{{ ds }}"`,
	"gs": `GCSObjectExistenceSensor(bucket="lake", object="ready/{{ ds }}"`,
}

// write returns the DAG file of a plan. A cluster is created before all else, and deleted once all jobs have ended.
func (d dialect) write(p *plan) string {
	var b strings.Builder
	fmt.Fprintf(&b, preamble, d.imports)
	task := func(id, call, rule string, parents ...string) {
		if rule != "" {
			call += fmt.Sprintf(", trigger_rule=%q", rule)
		}
		fmt.Fprintf(&b, "    %s = %s, task_id=%q)\n", id, call, id)
		for _, parent := range parents {
			fmt.Fprintf(&b, "    %s >> %s\n", parent, id)
		}
	}
	var roots, jobEnds []string
	if d.create != "" {
		task("create", d.create, "")
		roots = []string{"create"}
	}
	ends := map[*step]string{}
	for i, s := range p.steps {
		var parents []string
		for _, parent := range s.parents {
			parents = append(parents, ends[parent])
		}
		if parents == nil {
			parents = roots
		}
		task(s.id, d.call(s, p.steps[i+1:]), s.rule, parents...)
		ends[s] = s.id
		if d.watches(s) {
			ends[s] = s.id + "_watch"
			task(ends[s], strings.ReplaceAll(d.watch, "ID", s.id), "", s.id)
		}
		if s.kind == aJob {
			jobEnds = append(jobEnds, ends[s])
		}
	}
	if d.delete != "" {
		task("delete", d.delete, "all_done", jobEnds...)
		b.WriteString("    delete.as_teardown(setups=create)\n")
	}
	return b.String()
}

func (d dialect) watches(s *step) bool { return s.kind == aJob && s.isWatched && d.watch != "" }

// call returns that of a step's task, without its last arguments.
func (d dialect) call(s *step, following []*step) string {
	switch s.kind {
	case aCommand:
		return fmt.Sprintf(`BashOperator(bash_command="echo %s_words"`, s.id)
	case aSensor:
		return sensors[d.scheme]
	case aBranch:
		return fmt.Sprintf(`BranchPythonOperator(python_callable=lambda ds: %q if ds < "2026" else %q`, following[0].id, following[1].id)
	}
	program, waits := d.script, "True"
	if s.isJar {
		program = d.jar
	}
	if d.watches(s) {
		waits = "False"
	}
	return strings.NewReplacer("ID", s.id, "STORE", d.scheme, "WAITS", waits).Replace(strings.Replace(d.job, "PROGRAM", program, 1))
}
