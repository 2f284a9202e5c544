package platforms

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/templates/local"
	"github.com/dagmorph/dagmorph/templates/spark"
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
	}, sensors()[3:])}
}
