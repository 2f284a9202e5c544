package platforms

import (
	"path/filepath"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/dag/airflow"
	"github.com/dagmorph/dagmorph/templates"
	"github.com/dagmorph/dagmorph/templates/hdinsight"
	"github.com/dagmorph/dagmorph/templates/local"
	"github.com/dagmorph/dagmorph/templates/spark"
	"github.com/dagmorph/dagmorph/transform"
)

// The copies are made for real, one of them by Spark's own file system shell.
func localScenarios() []scenario {
	copied := func(path string) func(*testing.T, outcome) {
		return func(t *testing.T, o outcome) { assert.FileExists(t, filepath.Join(o.home, "storage", path)) }
	}
	return []scenario{neutral("local", local.Template(local.Config{}), []step{
		{id: "jar", task: jarJob(), check: func(t *testing.T, o outcome) {
			lake := "file://" + o.home + "/storage/lake"
			ran("spark-submit", []string{
				"--master", "local[*]", "--conf", `spark.hadoop.hive.note=it's "$x"`, "--conf", "spark.speculation=true",
				"--jars", lake + "/lib.jar", "--packages", "a:b:1,c:d:2", "--num-executors", "6", "--executor-memory", "4g",
				"--name", "totals", "--class", "acme.Main", lake + "/app.jar", "--in", lake + "/in",
			})(t, o)
		}},
		{id: "submit_words", task: pythonJob("s3://lake/job.py", hard()), check: unchangedAt("spark-submit/args")},
		{id: "shell_words", task: shellJob(hard()), check: unchangedAt("program/args")},
		{id: "shell_fails", task: shellJob(list("FAIL")), state: failed, want: want{"program/args": `["FAIL"]`}},
		{id: "copy_folder", task: copyJob(spark.Copy{From: dag.String("s3://lake/in"), To: dag.String("s3://other/my copy"), Tree: true}),
			check: copied("other/my copy/2026/01/part-0.csv")},
		{id: "copy_file_into_folder", task: copyJob(spark.Copy{From: dag.String("s3://lake/in/ready.json"), To: dag.String("s3://other/new"), Tree: true}),
			check: copied("other/new/ready.json")},
		{id: "copy_glob", task: copyJob(spark.Copy{From: dag.String("s3://lake/in/*.json"), To: dag.String("s3://other/some/")}),
			check: copied("other/some/ready.json")},
		{id: "no_lists_of_steps", task: on(standing(), spark.Job{Steps: &spark.Steps{List: dag.String("[]"), Mapped: true}}), state: "skipped"},
		{id: "killed_steps", state: failed, check: ran("program", []string{"KILL"}), task: on(standing(), spark.Job{Steps: &spark.Steps{List: dag.List{
			emrStep("CONTINUE", list("sh", "-c", "program KILL; program survived")),
			emrStep("CONTINUE", list("program", "next")),
		}}})},
	}, sensors()[3:]), readBack()}
}

// readBack converts once more what the target hdinsight writes: a job that it runs over SSH, and one that Livy runs.
func readBack() scenario {
	const name = "read_back"
	first := neutral(name, hdinsight.Template(hdinsight.Config{}), []step{
		{id: "ssh", task: pythonJob("/job.py", hard()), check: unchangedAt("spark-submit/args")},
		{id: "livy", task: pythonJob("s3://lake/job.py", list("two words", "$HOME")), check: func(t *testing.T, o outcome) {
			assertEndsWith(t, []string{"file://" + o.home + "/storage/lake/job.py", "two words", "$HOME"}, texts(o.at("spark-submit/args")))
		}},
	})
	return scenario{name: name, steps: first.steps, source: func(t *testing.T, major int) []byte {
		file, err := airflow.Read(t.Context(), fstest.MapFS{"first.py": {Data: first.source(t, major)}}, "first.py", airflow.ReadOptions{})
		require.NoError(t, err)
		target, err := templates.Lookup("local")
		require.NoError(t, err)
		template, err := target.New(templates.Options{From: []string{"spark-submit", "livy"}})
		require.NoError(t, err)
		result, err := transform.Apply(t.Context(), file.DAGs[0], template)
		require.NoError(t, err)
		file.DAGs[0] = result.Graph
		source, _, err := airflow.Write(t.Context(), file, airflow.WriteOptions{Airflow: major})
		require.NoError(t, err)
		return source
	}}
}
