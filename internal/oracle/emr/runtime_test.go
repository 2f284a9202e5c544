package emr

import (
	"fmt"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/dag/airflow"
	"github.com/dagmorph/dagmorph/dag/dagtest"
	"github.com/dagmorph/dagmorph/internal/oracle"
	"github.com/dagmorph/dagmorph/internal/platform/target"
	"github.com/dagmorph/dagmorph/templates/dataproc"
	"github.com/dagmorph/dagmorph/templates/emr"
	"github.com/dagmorph/dagmorph/templates/hdinsight"
	"github.com/dagmorph/dagmorph/templates/local"
	"github.com/dagmorph/dagmorph/templates/spark"
	"github.com/dagmorph/dagmorph/transform"
)

// A lowering is what a step becomes on a platform.
type lowering struct {
	Class     string
	Arguments map[string]any
	Warnings  []string // those of reading the step
	Refusal   string
}

// TestStepsAtRunTime holds the two implementations of steps to one set of cases: a
// step that only the run tells must get the operator, to the last argument, that it
// gets when it is written out, or be refused as well.
func TestStepsAtRunTime(t *testing.T) {
	t.Parallel()
	oracle.Airflow3.Bin(t)
	shared := spark.Config{
		Clusters: map[string]string{"j-1": "standing"},
		Storage:  map[string]string{"s3://b/in": "gs://new/in", "s3://b/old": spark.Keep, "/mnt/out": "/data/out", "hdfs:///work": "gs://new/work"},
	}
	conf := map[string]string{"spark.a": "of all jobs", "spark.executor.cores": "2", "spark.dynamicAllocation.maxExecutors": "10"}
	defaults := func(class string) spark.Defaults { return spark.Defaults{class: {"doc": "configured"}} }
	steps := stepCases(t)
	for name, platform := range map[string]transform.Template{
		"dataproc":  dataproc.Template(dataproc.Config{Config: shared, Region: "west", SparkConf: conf, Defaults: defaults("DataprocSubmitJobOperator")}),
		"hdinsight": hdinsight.Template(hdinsight.Config{Config: shared, StorageAccount: "acme", SparkConf: conf, Defaults: defaults("SSHOperator")}),
		"local":     local.Template(local.Config{Config: shared, Root: "/srv", ExamplesJar: "/examples.jar", SparkConf: conf, Defaults: defaults("BashOperator")}),
	} {
		t.Run(name, func(t *testing.T) {
			template := emr.Template(emr.Config{}).Then(platform)
			runner, err := addSteps(t, dag.Join(airflow.Jinja("var.value.steps")), template)
			must(t, err)
			task := runner.Graph.Node(0).Attrs
			var got []lowering
			call(t, "runtime.py", map[string]any{
				"Function":  task.Get("python_callable").(dag.Expr).Text[0],
				"Arguments": plain(task.Get("op_kwargs").(dag.Dict).Without("steps")),
				"Steps":     plain(steps),
			}, &got)

			refused := 0
			for i, step := range steps {
				want := lower(t, step, template)
				if said := fmt.Sprint(got[i].Refusal, got[i].Warnings); strings.Contains(said, password) {
					t.Errorf("%q shows its secret: %s", plain(step), said)
				}
				if want.Refusal == byPlatform && got[i].Refusal != "" {
					got[i].Refusal = byPlatform
				}
				if diff := cmp.Diff(want, got[i].withHiddenOf(want), cmpopts.EquateEmpty()); diff != "" {
					t.Errorf("%q (-Go +Python):\n%s", plain(step), diff)
				}
				if want.Refusal != "" {
					refused++
				}
			}
			t.Logf("%d steps, of which %d are refused", len(steps), refused)
			if refused == 0 || refused > len(steps)*2/3 {
				t.Error("that tests too little")
			}
		})
	}
}

// withHiddenOf returns l with the messages of want, where they differ only in what the run hides behind "…".
func (l lowering) withHiddenOf(want lowering) lowering {
	reveal := func(said, whole string) string {
		if regexp.MustCompile(`(?s)^` + strings.ReplaceAll(regexp.QuoteMeta(said), "…", ".*") + `$`).MatchString(whole) {
			return whole
		}
		return said
	}
	l.Refusal = reveal(l.Refusal, want.Refusal)
	for i := range min(len(l.Warnings), len(want.Warnings)) {
		l.Warnings[i] = reveal(l.Warnings[i], want.Warnings[i])
	}
	return l
}

// password is in some steps, and must be in no message of the run.
const password = "hunter2"

// byPlatform stands for the reason why a platform refuses a job, which each side words in its own way.
const byPlatform = "the platform cannot run it"

func addSteps(t *testing.T, steps dag.Value, template transform.Template) (*transform.Result, error) {
	add := dag.Node{ID: "add", Class: airflow.Class("airflow.providers.amazon.aws.operators.emr.EmrAddStepsOperator"),
		Attrs: target.Dict("job_flow_id", "j-1", "steps", steps, "wait_for_completion", true)}
	return transform.Apply(t.Context(), dagtest.Sketch("", add), template)
}

// lower returns what the conversion makes of a step that is written out.
func lower(t *testing.T, step dag.Value, template transform.Template) (l lowering) {
	result, _ := addSteps(t, dag.List{step}, template)
	for _, d := range result.Diagnostics {
		_, message, ofStep := strings.Cut(d.Message, "step 1 (a step): ")
		switch {
		case d.Severity == dag.Error && ofStep:
			return lowering{Refusal: message}
		case d.Severity == dag.Error:
			return lowering{Refusal: byPlatform}
		case strings.Contains(d.Message, "only EMRFS reads"):
			l.Warnings = append(l.Warnings, d.Message)
		case ofStep: // the run does not print properties, which may be credentials
			l.Warnings = append(l.Warnings, regexp.MustCompile(`Properties \{.*\} `).ReplaceAllString(message, "Properties "))
		}
	}
	if n := result.Graph.Node(0); !n.Role.Has(dag.Noop) {
		l.Class = n.Class.ShortName()
		l.Arguments = plain(n.Attrs.Without("pre_execute")).(map[string]any)
	}
	return l
}

// plain returns a value as package json reads it.
func plain(v dag.Value) any {
	switch v := v.(type) {
	case dag.String:
		return string(v)
	case dag.Int:
		return float64(v)
	case dag.Bool:
		return bool(v)
	case dag.Null:
		return nil
	case dag.List:
		items := []any{}
		for _, item := range v {
			items = append(items, plain(item))
		}
		return items
	case dag.Dict:
		fields := map[string]any{}
		for _, e := range v {
			fields[e.Key] = plain(e.Value)
		}
		return fields
	}
	return v.String()
}

// stepCases returns the cases of package step, with a word in place of each template,
// and seeded variations of them.
func stepCases(t *testing.T) (steps dag.List) {
	data, err := os.ReadFile("../../platform/source/step/testdata/steps.txt")
	must(t, err)
	var lines [][]string
	for line := range strings.SplitSeq(regexp.MustCompile(`\{\{.*?\}\}`).ReplaceAllString(string(data), "rendered"), "\n") {
		if line != "" && line[0] != '#' && line[0] != '\t' {
			lines = append(lines, strings.Split(line, " | "))
		}
	}
	random := rand.New(rand.NewPCG(3, 4))
	others := slices.Concat(lines...)
	places := []string{
		"s3://b/in/a.csv", "S3A://my.bucket", "s3://b/inner/", "s3://b/old/x.py", "hdfs:///work/a", "hdfs:///a.jar", "file:///mnt/out/", "/mnt/out", "/tmp/a.py",
		"--in=s3://b/in,s3n://c/d", "it's $x\\", "two\nlines\r", "relative", "https://host/a.jar",
	}
	written := len(lines)
	for i := range 12 * written {
		words := slices.Clone(lines[i%written])
		at, place := random.IntN(len(words)), places[random.IntN(len(places))]
		switch random.IntN(5) {
		case 0:
			words = slices.Insert(words, at+1, others[random.IntN(len(others))])
		case 1:
			words = append(words, place)
		case 2:
			if words[0] != "bash" {
				words = []string{"bash", "-c", strings.Join(words, " ")}
			}
		default:
			words[at] = regexp.MustCompile(`(s3:/|hdfs:)?/[^ ]*|\w+\.py`).ReplaceAllLiteralString(words[at], place)
		}
		lines = append(lines, words)
	}
	for _, line := range []string{
		"spark-submit --conf spark.db.password=$ a.py", "TOKEN=$ run", "/usr/bin/run --token $",
		"spark-submit | --conf | spark.db.password $ | a.py", "spark-submit | --conf | $ | a.py", "spark-submit | --conf spark.db.password $", "spark-submit | -p$",
		"spark-submit | --properties-file | https://me:$@host/a | a.py", "s3-dist-cp | $", "s3-dist-cp | -Dfs.s3a.secret.key=$ | --src | /a | --dest | /b",
		"hive | $", "hive | -p$ | -e", "hive | -d | $", "aws | s3 | cp | $ | s3://b/a", "aws | s3 | cp | s3://me:$@b/* | /a", "aws | s3 | rm | s3://b/a?key=$",
		"hadoop | fs | -ls | hdfs://me:$@host/a", "hadoop | fs | -ls | $",
	} {
		lines = append(lines, strings.Split(strings.ReplaceAll(line, "$", password), " | "))
	}
	for _, line := range []string{
		"spark-submit --num-executors 30 --conf spark.dynamicAllocation.minExecutors=20 s3://b/a.py",
		"spark-submit --num-executors 30 --conf spark.dynamicAllocation.enabled=False s3://b/a.py",
		"spark-submit --jars s3://b/x.jar --conf spark.yarn.dist.jars=s3://b/x.jar,s3://b/y.jar --conf spark.yarn.dist.pyFiles=s3://b/z.zip s3://b/a.py",
		"spark-submit --conf spark.yarn.dist.archives=s3://b/e.tgz#e --conf spark.yarn.appMasterEnv.PYSPARK_PYTHON=./e/bin/python s3://b/a.py",
		"spark-submit --conf spark.yarn.appMasterEnv.PYSPARK_PYTHON=/usr/bin/python3.11 --conf spark.yarn.appMasterEnv.JAVA_HOME=/opt/jdk s3://b/a.py",
		"spark-submit --conf spark.yarn.dist.files=hdfs:///f --conf spark.hadoop.fs.s3.canned.acl=Private s3://b/a.py",
		"hadoop fs -Dfs.s3.canned.acl=Private -Dfs.s3.maxRetries=9 -cp s3://b/a s3://b/c",
	} {
		lines = append(lines, strings.Fields(line))
	}
	for range 100 {
		lines = append(lines, append([]string{"spark-submit"}, randomCommandLine(random)...))
	}
	for i, words := range lines {
		if !strings.HasSuffix(words[0], ".jar") {
			words = slices.Insert(words, 0, "command-runner.jar")
		}
		var args dag.List
		for _, word := range words[1:] {
			args = append(args, dag.String(word))
		}
		work := target.Dict("Jar", words[0], "Args", args)
		if i >= written && i%7 == 0 {
			work = target.Dict(work, "MainClass", []string{"a.Main", "org.apache.spark.Main"}[i%2], "Properties", dag.List{target.Dict("Key", "spark.b", "Value", "c d")})
		}
		steps = append(steps, target.Dict("Name", "a step", "ActionOnFailure", "CONTINUE", "HadoopJarStep", work))
	}
	return steps
}
