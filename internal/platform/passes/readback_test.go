package passes

import (
	"fmt"
	"slices"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/dag/airflow"
	"github.com/dagmorph/dagmorph/internal/platform/target"
	"github.com/dagmorph/dagmorph/templates/databricks"
	"github.com/dagmorph/dagmorph/templates/dataproc"
	"github.com/dagmorph/dagmorph/templates/kubernetes"
	"github.com/dagmorph/dagmorph/templates/spark"
	"github.com/dagmorph/dagmorph/transform"
)

// TestReadBack has a target write each kind of job to a file. The source of the same name must find that job there.
func TestReadBack(t *testing.T) {
	text := func(s string) dag.Value { return dag.String(s) }
	words := dag.List{
		text("it's \"$HOME\" $$ $(DAY) \\n \r \n."), text("report.json"), text(""), dag.Join(text("day="), airflow.Jinja("ds")),
		dag.Join(airflow.Jinja("params.title")), dag.Join(text("'"), airflow.Jinja("params.a ~ 'b' if ds else 'c'")),
		dag.Join(dag.Call{Func: dag.Symbol{Module: "os", Name: "getenv"}, Args: dag.List{text("STAGE")}}),
	}
	files := func(names ...string) (list dag.List) {
		for _, name := range names {
			list = append(list, text("gs://jobs/"+name))
		}
		return list
	}
	script, jar := files("a.py")[0], files("a.jar")[0]
	conf, env := target.Dict("spark.speculation", "true", "spark.jars.packages", "a:b:1,c:d:2"), target.Dict("STAGE", "a $b")
	applications := []spark.Job{
		{Spark: &spark.Application{File: script, Language: spark.Python, Args: words, PyFiles: files("a.whl"), Jars: files("b.jar"), Env: env}},
		{Spark: &spark.Application{File: jar, Language: spark.JVM, Class: text("acme.Main"), Jars: files("b.jar"), Conf: conf}},
		{Spark: &spark.Application{Language: spark.JVM, Class: text("org.apache.spark.examples.SparkPi")}},
		{Spark: &spark.Application{File: script, Language: spark.Python, Args: words[:1], ArgList: dag.Join(airflow.Jinja("params.rest"))}},
	}
	withFiles := []spark.Job{
		{Spark: &spark.Application{File: files("a.R")[0], Language: spark.R, Files: files("a.conf"), Archives: files("a.zip#a")}},
		{Spark: &spark.Application{File: jar, Language: spark.JVM, ProxyUser: text("etl"), Args: words, Conf: conf, Env: env}},
	}
	withSecret := spark.Job{Spark: &spark.Application{File: script, Language: spark.Python, Secrets: target.Dict("TOKEN", "etl")}}
	from, to := dag.Join(text("gs://lake/"), airflow.Jinja("params.table"), text("/")), text("gs://lake/out/")
	commands := []spark.Job{
		{Shell: &spark.Shell{Args: append(dag.List{text("echo")}, words...)}},
		{Shell: &spark.Shell{Script: files("set up.sh")[0], Args: words}},
		{Hadoop: &spark.Hadoop{Jar: jar, Class: text("acme.Count"), Args: words}},
		{Hadoop: &spark.Hadoop{Jar: jar, Args: words, Properties: target.Dict("mode", "a 'b'")}},
		{Hive: &spark.Hive{Script: files("a.hql")[0], Variables: env, Properties: target.Dict("hive.exec.parallel", "true")}},
		{FS: dag.List{text("-rm"), text("-r"), to}},
		{Copy: &spark.Copy{From: files("a.csv")[0], To: files("b/a.csv")[0]}},
		{Copy: &spark.Copy{From: from, To: to, Tree: true}},
		{Copy: &spark.Copy{From: from, To: to, Tree: true, MayBeEmpty: true, Move: true}},
		{Copy: &spark.Copy{From: from, To: to, Tree: true, Pattern: text(`.*\.csv`)}},
		{Copy: &spark.Copy{From: from, To: text("file:///data/"), Tree: true}},
	}
	for name, c := range map[string]struct {
		template transform.Template
		jobs     [][]spark.Job
	}{
		"dataproc":   {dataproc.Template(dataproc.Config{}), [][]spark.Job{applications, withFiles, commands}},
		"databricks": {databricks.Template(databricks.Config{}), [][]spark.Job{applications, {withSecret}}},
		"kubernetes": {kubernetes.Template(kubernetes.Config{}), [][]spark.Job{applications, withFiles, {withSecret}}},
	} {
		for i, want := range slices.Concat(c.jobs...) {
			t.Run(fmt.Sprint(name, i), func(t *testing.T) {
				got := readBack(t, name, c.template, want)
				if app := got.Spark; app != nil { // less what the target adds for its platform
					app.Conf = app.Conf.Without(target.DeployMode, "spark.jars.ivy", "spark.executor.instances")
				}
				assert.Equal(t, spelled(want), spelled(got))
			})
		}
	}
}

// spelled returns the work of a job, whatever the order of its properties.
func spelled(job spark.Job) map[string]string {
	fields := map[string]string{}
	var add func(path string, v dag.Value)
	add = func(path string, v dag.Value) {
		entries, isDict := v.(dag.Dict)
		if !isDict {
			fields[path] = v.String()
		}
		for _, e := range entries {
			add(path+"/"+e.Key, e.Value)
		}
	}
	job.Cluster = spark.Cluster{}
	add("", job.Node("job").Attrs)
	return fields
}

func readBack(t *testing.T, source string, template transform.Template, job spark.Job) spark.Job {
	job.Cluster = spark.Cluster{PerJob: true}
	b := dag.Builder{Header: dag.Header{Name: "case"}}
	b.Add(job.Node("job"))
	g, err := b.Build()
	require.NoError(t, err)
	lowered, err := transform.Apply(t.Context(), g, template)
	require.NoError(t, err)
	code, _, err := airflow.Write(t.Context(), &airflow.File{DAGs: []*dag.Graph{lowered.Graph}}, airflow.WriteOptions{})
	require.NoError(t, err)

	file, err := airflow.Read(t.Context(), fstest.MapFS{"case.py": {Data: code}}, "case.py", airflow.ReadOptions{})
	require.NoError(t, err)
	sources, err := From(Config{}, []string{source}, "")
	require.NoError(t, err)
	lifted, err := transform.Apply(t.Context(), file.DAGs[0], New(Config{}.Options, sources).Template())
	require.NoError(t, err, "%s", code)
	for _, d := range lifted.Diagnostics {
		assert.True(t, d.Severity == dag.Note || d.Code == "emr-shell-step", d)
	}
	return spark.TaskOf(lifted.Graph.Node(0)).(spark.Job)
}
