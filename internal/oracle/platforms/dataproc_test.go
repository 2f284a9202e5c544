package platforms

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/platform/target"
	"github.com/dagmorph/dagmorph/templates/dataproc"
	"github.com/dagmorph/dagmorph/templates/spark"
)

func dataprocScenarios() []scenario {
	config := dataproc.Config{Config: spark.Config{Clusters: map[string]string{"j-1": "standing"}}}
	return []scenario{neutral("dataproc", dataproc.Template(config), []step{
		{id: "create", task: spark.CreateCluster{Cluster: cluster()}, want: want{"create/labels/cost-center": `"data-team"`, "create/config": `{
			"master_config": {"num_instances": 1, "machine_type_uri": "n2-standard-4"},
			"worker_config": {"num_instances": 3, "machine_type_uri": "n2-highmem-8", "disk_config": {"boot_disk_type": "pd-balanced", "boot_disk_size_gb": 150}},
			"secondary_worker_config": {"num_instances": 2, "preemptibility": "SPOT"},
			"software_config": {"image_version": "2.2-debian12", "properties":
				{"spark:spark.speculation": "true", "hive:hive.note": "it's \"$x\"", "spark-env:STAGE": "test"}},
			"lifecycle_config": {"idle_delete_ttl": "3600s"}}`}},
		{id: "jar", task: jarJob(), want: want{"job/spark_job": `{
			"main_class": "acme.Main", "jar_file_uris": ["gs://lake/app.jar", "gs://lake/lib.jar"], "args": ["--in", "gs://lake/in"],
			"properties": {"spark.executor.memory": "4g", "spark.executor.instances": "6",
				"spark.jars.packages": "a:b:1,c:d:2", "spark.submit.deployMode": "cluster"}}`}},
		{id: "python_words", task: pythonJob("/home/hadoop/job.py", hard()), check: unchangedAt("job/pyspark_job/args"),
			want: want{"job/pyspark_job/main_python_file_uri": `"file:///home/hadoop/job.py"`}},
		{id: "shell_words", task: shellJob(hard()), check: unchangedAt("program/args")},
		{id: "shell_fails", task: shellJob(list("FAIL")), state: failed, want: want{"program/args": `["FAIL"]`}},
		{id: "script", task: on(cluster(), spark.Job{Shell: &spark.Shell{Script: dag.String("s3://lake/set up.sh"), Args: list("a b")}}),
			check: ran("set up.sh", []string{"a b"})},
		{id: "copy_folder", task: copyJob(spark.Copy{From: dag.String("s3://lake/in/"), To: dag.String("/in"), Tree: true}),
			want: want{"job/hadoop_job": `{"main_class": "org.apache.hadoop.tools.DistCp", "args": ["-overwrite", "gs://lake/in/", "/in"]}`}},
		{id: "copy_some", task: copyJob(spark.Copy{From: dag.String("s3://lake/in"), To: dag.String("/in"), Tree: true, Pattern: dag.String(`.*\.csv`)}),
			want: want{"hadoop/args": `["distcp", "-overwrite", "-filters", "filters", "gs://lake/in", "/in"]`}},
		{id: "hive", task: on(spark.Cluster{ID: "j-1", Existing: true}, spark.Job{Hive: &spark.Hive{Query: dag.String("SELECT 1"), Variables: target.Dict("n", 2)}}),
			want: want{"job": `{"placement": {"cluster_name": "standing"}, "hive_job": {"query_list": {"queries": ["SELECT 1"]}, "script_variables": {"n": "2"}}}`}},
		{id: "delete", task: spark.DeleteCluster{Cluster: cluster()}, check: func(t *testing.T, o outcome) {
			assert.Equal(t, o.other["create"].at("create/cluster_name"), o.at("delete/cluster_name"))
		}},
		{id: "delete_again", task: spark.DeleteCluster{Cluster: cluster()}},
	}, sensors())}
}
