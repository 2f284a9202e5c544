package emr

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/dagmorph/dagmorph/dag/airflow"
	"github.com/dagmorph/dagmorph/internal/platform/passes"
	"github.com/dagmorph/dagmorph/transform"
)

// TestSparkSubmitSource compares our reading of random tasks with what Spark makes of
// the words that SparkSubmitOperator, or bash, gives it.
func TestSparkSubmitSource(t *testing.T) {
	t.Parallel()
	needJava(t)
	random := rand.New(rand.NewPCG(3, 4))
	var tasks []map[string]any
	for range 60 {
		tasks = append(tasks, randomOperator(random), map[string]any{"bash_command": randomCommand(random)})
	}
	var lines [][]string
	var wanted []submission
	call(t, "sources.py", tasks, &lines)
	call(t, "submit.py", lines, &wanted)
	accepted := 0
	for i, task := range tasks {
		if diff := cmp.Diff(wanted[i], readTask(t, task), cmpopts.EquateEmpty()); diff != "" {
			t.Errorf("%q (-Spark +dagmorph):\n%s", task, diff)
		}
		if !wanted[i].Refused {
			accepted++
		}
	}
	if accepted < len(tasks)*2/3 {
		t.Errorf("Spark takes only %d of %d tasks, so they test too little", accepted, len(tasks))
	}
}

func randomOperator(random *rand.Rand) map[string]any {
	pick := func(choices ...any) any { return choices[random.IntN(len(choices))] }
	arguments := map[string]any{"application": pick("s3://b/job.py", "s3://b/job.jar"), "name": "my job"}
	for _, choices := range [][]any{
		{"conf", map[string]any{"spark.a": "x=y", "spark.b": true, "spark.c": 0.5, "spark.d": nil}, map[string]any{"spark.executor.memory": "5g", "spark.jars": "s3://b/d.jar"}},
		{"application_args", []string{"--class", "two words", ""}, []string{}},
		{"files", "s3://b/a.conf", ""}, {"py_files", "s3://b/lib.zip"}, {"archives", "s3://b/env.tgz#env"}, {"jars", "s3://b/a.jar,s3://b/b.jar"},
		{"driver_class_path", "/lib"}, {"java_class", "a.Main"}, {"packages", "g:a:1"}, {"exclude_packages", "g:b"}, {"repositories", "file:///repository"},
		{"executor_cores", 2, 0}, {"num_executors", 4, "3"}, {"executor_memory", "2g"}, {"driver_memory", "1g"},
		{"yarn_queue", "etl"}, {"deploy_mode", "cluster", "client"}, {"verbose", false},
	} {
		if random.IntN(3) == 0 {
			arguments[choices[0].(string)] = pick(choices[1:]...)
		}
	}
	return arguments
}

// randomCommand returns a random command line, with each word quoted in one of the shell's ways.
func randomCommand(random *rand.Rand) string {
	escaper := strings.NewReplacer(" ", `\ `, "$", `\$`)
	command := "spark-submit"
	for _, word := range randomCommandLine(random) {
		half := len(word) / 2
		forms := []string{"'" + word + "'", `"` + strings.ReplaceAll(word, "$", `\$`) + `"`, escaper.Replace(word[:half]) + "'" + word[half:] + "'"}
		command += []string{" ", "\t ", " \\\n  "}[random.IntN(3)] + forms[random.IntN(len(forms))]
	}
	return command + []string{"", "\n", " # the end"}[random.IntN(3)]
}

// readTask returns what we make of a task with those arguments.
func readTask(t *testing.T, arguments map[string]any) submission {
	class := "apache.spark.operators.spark_submit import SparkSubmitOperator"
	if arguments["bash_command"] != nil {
		class = "standard.operators.bash import BashOperator"
	}
	written, err := json.Marshal(arguments)
	must(t, err)
	source := fmt.Appendf(nil, `from airflow.sdk import DAG
from airflow.providers.%s as Task
true, false, null = True, False, None
with DAG("case"):
    Task(task_id="job", **%s)
`, class, written)
	file, err := airflow.Read(t.Context(), fstest.MapFS{"case.py": {Data: source}}, "case.py", airflow.ReadOptions{})
	must(t, err)
	sources, err := passes.From(passes.Config{}, []string{"spark-submit"}, "")
	must(t, err)
	return submissionOf(transform.Apply(t.Context(), file.DAGs[0], passes.New(passes.Config{}.Options, sources).Template()))
}
