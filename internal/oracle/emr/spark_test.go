package emr

import (
	"math/rand/v2"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/dag/airflow"
	"github.com/dagmorph/dagmorph/dag/dagtest"
	"github.com/dagmorph/dagmorph/internal/oracle"
	"github.com/dagmorph/dagmorph/templates/emr"
	"github.com/dagmorph/dagmorph/templates/spark"
	"github.com/dagmorph/dagmorph/transform"
)

func needJava(t *testing.T) {
	oracle.Airflow3.Bin(t)
	if _, err := exec.LookPath("java"); err != nil {
		oracle.Unavailable(t, "java")
	}
}

// TestExample runs what `make example-spark` does.
func TestExample(t *testing.T) {
	t.Parallel()
	if got := runExample(t); got != bestCustomers {
		t.Errorf("the report is\n%s\nand not\n%s", got, bestCustomers)
	}
}

const bestCustomers = "customer,The shop's best in $\nAda,150\nCleo,110\n"

// TestDataprocExample runs the same jobs from a DAG for Dataproc.
func TestDataprocExample(t *testing.T) {
	t.Parallel()
	got := runExample(t, "orders_dataproc", "../../../examples/spark/orders_dataproc.py", "--from", "dataproc", "--to", "local")
	if got != bestCustomers {
		t.Errorf("the report is\n%s\nand not\n%s", got, bestCustomers)
	}
}

// TestPlannedExample runs what `make example-planned` does. Each step reads what the last wrote.
func TestPlannedExample(t *testing.T) {
	t.Parallel()
	const folder = "../../../examples/planned/"
	got := strings.Fields(runExample(t, "planned_totals", folder+"dags", "--to", folder+"rules.yaml"))
	slices.Sort(got)
	want := []string{`{"customer":"Ada","dollars":150}`, `{"customer":"Ben","dollars":90}`, `{"customer":"Cleo","dollars":110}`}
	if !slices.Equal(got, want) {
		t.Errorf("the totals are\n%s\nand not\n%s", got, want)
	}
}

// runExample returns what examples/spark/run.sh prints for the arguments after its folder.
func runExample(t *testing.T, arguments ...string) string {
	needJava(t)
	bin := t.TempDir()
	oracle.Output(t, exec.CommandContext(t.Context(), "go", "build", "-o", bin, "../../../cmd/dagmorph"))
	cmd := exec.CommandContext(t.Context(), "sh", "-c", `PATH="$0:$PATH" ../../../examples/spark/run.sh "$@"`, bin, filepath.Join(t.TempDir(), "run"))
	cmd.Args = append(cmd.Args, arguments...)
	cmd.Env = oracle.Airflow3.Command(t).Env
	return string(oracle.Output(t, cmd))
}

// A submission is what spark-submit makes of its arguments.
type submission struct {
	Refused     bool
	File, Class string
	Args        []string
	Properties  map[string]string
}

// TestSubmitArguments compares our reading of random command lines with Spark's own.
func TestSubmitArguments(t *testing.T) {
	t.Parallel()
	needJava(t)
	random := rand.New(rand.NewPCG(1, 2))
	lines := make([][]string, 400)
	for i := range lines {
		lines[i] = randomCommandLine(random)
	}
	var wanted []submission
	call(t, "submit.py", lines, &wanted)
	refused := 0
	for i, line := range lines {
		if diff := cmp.Diff(wanted[i], readSubmission(t, line), cmpopts.EquateEmpty()); diff != "" {
			t.Errorf("spark-submit %q (-Spark +dagmorph):\n%s", line, diff)
		}
		if wanted[i].Refused {
			refused++
		}
	}
	if refused == 0 || refused > len(lines)/2 {
		t.Errorf("Spark refuses %d of %d lines, so they test too little", refused, len(lines))
	}
}

func randomCommandLine(random *rand.Rand) (words []string) {
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	for range random.IntN(5) {
		option := strings.Split(pick(
			"--class|a.Main", "--class|b.Main", "--name|my job", "--name|--class", "--deploy-mode|cluster", "--deploy-mode|client", "--master|yarn",
			"--executor-memory|2g", "--executor-memory|3g", "--driver-memory|1g", "--executor-cores|2", "--driver-cores|2", "--num-executors|4", "--queue|etl",
			"--jars|s3://b/a.jar,s3://b/b.jar", "--jars|s3://b/c.jar", "--py-files|s3://b/lib.zip", "--files|s3://b/a.conf", "--archives|s3://b/env.tgz#env",
			"--packages|g:a:1", "--exclude-packages|g:b", "--repositories|file:///repository", "--driver-java-options|-Da=1 -Db=2", "--driver-class-path|/lib",
			"--conf|spark.executor.memory=5g", "--conf|spark.jars=s3://b/d.jar", "--conf|spark.a=x=y", "-c|spark.a=", "--conf|spark.app.name=other",
			"--conf|spark.submit.deployMode=cluster", "--supervise", "--conf|nothing", "--jar|a.jar", "-x",
		), "|")
		if len(option) == 2 && random.IntN(3) == 0 {
			option = []string{option[0] + "=" + option[1]}
		}
		words = append(words, option...)
	}
	words = append(words, pick("s3://b/job.py", "s3://b/job.jar"))
	for range random.IntN(4) {
		words = append(words, pick("--class", "--conf", "a=b", "two words", "", "-v", "--", "$HOME"))
	}
	return words
}

func readSubmission(t *testing.T, line []string) submission {
	args := dag.List{dag.String("spark-submit")}
	for _, word := range line {
		args = append(args, dag.String(word))
	}
	step := dag.Dict{{Key: "HadoopJarStep", Value: dag.Dict{{Key: "Jar", Value: dag.String("command-runner.jar")}, {Key: "Args", Value: args}}}}
	add := dag.Node{ID: "add", Class: airflow.Class("airflow.providers.amazon.aws.operators.emr.EmrAddStepsOperator"), Attrs: dag.Dict{
		{Key: "job_flow_id", Value: dag.String("j-1")}, {Key: "steps", Value: dag.List{step}}, {Key: "wait_for_completion", Value: dag.Bool(true)},
	}}
	return submissionOf(transform.Apply(t.Context(), dagtest.Sketch("", add), emr.Template(emr.Config{})))
}

// submissionOf returns the one job of a conversion's result.
func submissionOf(result *transform.Result, err error) submission {
	if err != nil {
		return submission{Refused: true}
	}
	app := spark.TaskOf(result.Graph.Node(0)).(spark.Job).Spark
	texts := func(values ...dag.Value) (all []string) {
		for _, v := range values {
			s, _ := v.(dag.String)
			all = append(all, string(s))
		}
		return all
	}
	s := submission{File: texts(app.File)[0], Class: texts(app.Class)[0], Args: texts(app.Args...), Properties: map[string]string{}}
	for _, e := range app.Conf {
		s.Properties[e.Key] = texts(e.Value)[0]
	}
	for key, files := range map[string]dag.List{"spark.jars": app.Jars, "spark.submit.pyFiles": app.PyFiles, "spark.files": app.Files, "spark.archives": app.Archives} {
		if files != nil {
			s.Properties[key] = strings.Join(texts(files...), ",")
		}
	}
	return s
}
