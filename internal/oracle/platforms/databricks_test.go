package platforms

import "github.com/dagmorph/dagmorph/templates/databricks"

func databricksScenarios() []scenario {
	return []scenario{neutral("databricks", databricks.Template(databricks.Config{}), []step{
		{id: "jar", task: jarJob(), want: want{"run": `{"run_name": "totals", "tasks": [{
			"task_key": "jar",
			"spark_jar_task": {"main_class_name": "acme.Main", "parameters": ["--in", "s3://lake/in"]},
			"libraries": [{"jar": "s3://lake/app.jar"}, {"jar": "s3://lake/lib.jar"}, {"maven": {"coordinates": "a:b:1"}}, {"maven": {"coordinates": "c:d:2"}}],
			"new_cluster": {
				"spark_version": "15.4.x-scala2.12", "node_type_id": "r5d.2xlarge", "driver_node_type_id": "m5d.xlarge", "num_workers": "5",
				"spark_conf": {"spark.hadoop.hive.note": "it's \"$x\"", "spark.speculation": "true", "spark.executor.memory": "4g"},
				"data_security_mode": "SINGLE_USER", "aws_attributes": {"availability": "SPOT_WITH_FALLBACK", "first_on_demand": "4"},
				"spark_env_vars": {"STAGE": "test"}, "custom_tags": {"Cost Center": "Data Team"}}}]}`}},
		{id: "words", task: pythonJob("s3://lake/job.py", hard()), check: unchangedAt("run/tasks/0/spark_python_task/parameters")},
	})}
}
