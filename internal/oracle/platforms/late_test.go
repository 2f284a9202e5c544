package platforms

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/dag/airflow"
	"github.com/dagmorph/dagmorph/internal/platform/runner"
	"github.com/dagmorph/dagmorph/internal/platform/target"
	"github.com/dagmorph/dagmorph/templates/databricks"
	"github.com/dagmorph/dagmorph/templates/dataproc"
	"github.com/dagmorph/dagmorph/templates/hdinsight"
	"github.com/dagmorph/dagmorph/templates/kubernetes"
	"github.com/dagmorph/dagmorph/templates/local"
	"github.com/dagmorph/dagmorph/templates/spark"
	"github.com/dagmorph/dagmorph/transform"
)

// lateScenarios give each platform arguments, and three of them steps, that only the
// run tells. Without native rendering a task gets the text of a list, and with it the list.
func lateScenarios(native bool) []scenario {
	shared := spark.Config{Clusters: map[string]string{"j-1": "standing"}, Storage: map[string]string{"s3://lake/in": "gs://moved/in"}}
	late := func(name string, template transform.Template, steps ...step) scenario {
		return neutralWith(fmt.Sprint("late_", name, "_native_", native), target.Dict("render_template_as_native_obj", native), template, steps...)
	}
	return []scenario{
		late("dataproc", dataproc.Template(dataproc.Config{Config: shared}), lateArguments("job/pyspark_job/args"), lateSteps("job/pyspark_job/args")),
		late("hdinsight", hdinsight.Template(hdinsight.Config{Config: shared}), lateArguments("livy/args"), lateSteps("livy/args")),
		late("local", local.Template(local.Config{Config: shared}), lateArguments("spark-submit/args"), lateSteps("spark-submit/args"), refusedSteps()),
		late("databricks", databricks.Template(databricks.Config{Config: shared}), lateArguments("run/tasks/0/spark_python_task/parameters")),
		late("kubernetes", kubernetes.Template(kubernetes.Config{Config: shared}), lateArguments("application/received")),
	}
}

func standing() spark.Cluster { return spark.Cluster{ID: "j-1", Existing: true} }

// lateWords returns a template of a list that ends with the hard words.
func lateWords(first string) dag.Value {
	all := list(first)
	for _, param := range wordParams() {
		all = append(all, airflow.Jinja("params."+param.Key))
	}
	return dag.Join(airflow.Jinja("$", all))
}

func endsWithLateWords(path string) func(*testing.T, outcome) {
	return func(t *testing.T, o outcome) {
		assertEndsWith(t, slices.Concat([]string{"written", "--in=gs://moved/in/a"}, words()), texts(o.at(path)))
	}
}

func lateArguments(path string) step {
	job := on(standing(), pythonJob("s3://lake/job.py", list("written")))
	job.Spark.ArgList = lateWords("--in=s3://lake/in/a")
	return step{id: "arguments", task: job, check: endsWithLateWords(path)}
}

func emrStep(action string, args dag.Value) dag.Dict {
	return target.Dict("Name", "a step", "ActionOnFailure", action, "HadoopJarStep", target.Dict("Jar", "command-runner.jar", "Args", args))
}

// lateSteps has a step whose failure lets the next run, and one whose failure does not.
func lateSteps(path string) step {
	submit := append(list("spark-submit", "--deploy-mode=cluster", "s3://lake/job.py", "written"), runner.Splice(lateWords("--in=s3://lake/in/a")))
	steps := dag.List{
		emrStep("CONTINUE", list("program", "FAIL")),
		emrStep("CANCEL_AND_WAIT", list("spark-submit", "s3://lake/first.py")),
		emrStep("CANCEL_AND_WAIT", submit),
		emrStep("CANCEL_AND_WAIT", list("program", "FAIL", "again")),
		emrStep("CONTINUE", list("program", "cancelled")),
	}
	return step{id: "steps", task: on(standing(), spark.Job{Steps: &spark.Steps{List: steps}}), check: func(t *testing.T, o outcome) {
		assert.Equal(t, [][]string{{"FAIL"}, {"FAIL", "again"}}, o.runs("program"))
		for len(o.Calls) > 0 && o.at(path) == nil { // on Dataproc, a command is a job too
			o.Calls = o.Calls[:len(o.Calls)-1]
		}
		endsWithLateWords(path)(t, o)
	}}
}

func refusedSteps() step {
	lists := dag.List{dag.List{emrStep("CONTINUE", list("program", "fine"))}, dag.List{emrStep("CONTINUE", list("aws", "glue"))}}
	return step{id: "refused", task: on(standing(), spark.Job{Steps: &spark.Steps{List: lists, Mapped: true}}), state: failed, check: ran("program")}
}
