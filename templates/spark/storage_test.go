package spark_test

import (
	"strings"
	"testing"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/dag/dagtest"
	"github.com/dagmorph/dagmorph/internal/airflow/templating"
	"github.com/dagmorph/dagmorph/templates/spark"
	"github.com/dagmorph/dagmorph/transform"
)

func split(t *testing.T, template string) dag.Value {
	t.Helper()
	v, err := templating.Split(dag.String(template), templating.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return v
}

// echo is a platform on gs:// whose task for a job holds the job's arguments.
func echo(shared bool) spark.Platform {
	return spark.Platform{
		Name: "echo", HDFS: shared, Disk: shared,
		Bucket: func(bucket dag.Value) dag.Value { return dag.Join(dag.String("gs://"), bucket) },
		Job: func(rw *transform.Rewriter, n dag.Node, job spark.Job) error {
			rw.Add(dag.Node{ID: n.ID, Attrs: dag.Dict{{Key: "args", Value: job.Spark.Args}}})
			return nil
		},
	}
}

func job(id string, file dag.Value, args ...dag.Value) dag.Node {
	return spark.Job{Cluster: spark.Cluster{ID: "create"}, Spark: &spark.Application{File: file, Args: args}}.Node(id)
}

func codes(diagnostics dag.Diagnostics) string {
	var all []string
	for _, d := range diagnostics {
		all = append(all, d.Code)
	}
	return strings.Join(all, " ")
}

func TestStorage(t *testing.T) {
	config := spark.Config{Storage: map[string]string{
		"s3://lake": "abfss://lake@new/", "s3://lake/raw": spark.Keep, "s3://lake/raw/fresh/": "gs://fresh",
		"s3://{{ var.value.logs }}": "gs://logs", "/mnt/shared": "gs://shared",
		"{{ var.json.paths.jobs }}": "s3://code/jobs", "{{ var.value.root }}/in": "gs://in", "{{ var.value.table }}": spark.Keep,
	}}
	params := dag.Dict{
		{Key: "url", Value: dag.String("s3://lake/in")}, {Key: "mapped", Value: dag.String("lake")}, {Key: "plain", Value: dag.String("other")},
	}
	for _, c := range []struct{ from, to, codes string }{
		{"s3://other/a b", "gs://other/a b", ""},
		{"S3A://other", "gs://other", ""},
		{"s3n://lake/x", "abfss://lake@new/x", ""},
		{"s3://lakes/x", "gs://lakes/x", ""},
		{"s3://lake/raw/x", "s3://lake/raw/x", ""},
		{"s3://lake/rawer", "abfss://lake@new/rawer", ""},
		{"s3://lake/raw/fresh/x", "gs://fresh/x", ""},
		{"--in=s3://other/a,s3://lake/b", "--in=gs://other/a,abfss://lake@new/b", ""},
		{`{"path": "s3://other/it's $HOME.json"}`, `{"path": "gs://other/it's $HOME.json"}`, ""},
		{"nos3://other https://s3.example/x", "nos3://other https://s3.example/x", ""},
		{"file:///mnt/shared/x", "gs://shared/x", ""},
		{"s3://other/{{ ds }}/x", "gs://other/{{ ds }}/x", ""},
		{"s3://{{ var.value.logs }}/x", "gs://logs/x", ""},
		{"{{var.json.paths.jobs}}/a.py,{{ var.json.paths.jobs }}/b.py", "s3://code/jobs/a.py,s3://code/jobs/b.py", ""},
		{"--jobs={{ var.json.paths.jobs }}", "--jobs=s3://code/jobs", ""},
		{"{{ var.json.paths.jobs }}", "s3://code/jobs", ""},
		{"{{ var.json.paths.data }}/x", "{{ var.json.paths.data }}/x", "storage-unknown"},
		{"{{ var.value.root }}/in/x", "gs://in/x", ""},
		{"{{ var.value.root }}/input", "{{ var.value.root }}/input", "storage-unknown"},
		{"{{ var.value.table }}/day={{ ds }}", "{{ var.value.table }}/day={{ ds }}", ""},
		{"{{ dag_run.conf.get('in', 's3://other/x') }}", "{{ dag_run.conf.get('in', 'gs://other/x') }}", ""},
		{"{{ params.url }}/x", "{{ params.url }}/x", ""},
		{"s3://{{ params.plain }}/x", "gs://{{ params.plain }}/x", ""},
		{"s3://{{ params.mapped }}/x", "abfss://lake@new/x", "storage-param-fixed"},
		{"s3://{{ var.value.any }}/x", "gs://{{ var.value.any }}/x", "storage-unknown"},
	} {
		n := job("job", dag.String("s3://other/job.py"), split(t, c.from))
		n.Attrs = n.Attrs.With("params", params)
		result, err := transform.Apply(t.Context(), dagtest.Sketch("", n), echo(true).Template(config))
		if err != nil {
			t.Fatal(err)
		}
		got := result.Graph.Node(0).Attrs
		if want := (dag.List{split(t, c.to)}); !dag.Equal(got.Get("args"), want) || codes(result.Diagnostics) != c.codes {
			t.Errorf("%s becomes %v with %q, and not %v with %q", c.from, got.Get("args"), codes(result.Diagnostics), want, c.codes)
		}
		if url := got.Get("params").(dag.Dict).Get("url"); url != dag.String("abfss://lake@new/in") {
			t.Errorf("the parameter url becomes %v", url)
		}
	}
}

func TestStorageOfOtherStores(t *testing.T) {
	all := []string{"s3", "gs", "wasbs", "abfss", "dbfs"}
	entries := map[string]string{"gs://lake/raw": "s3://raw", "wasbs://c@old.net": spark.Keep, "dbfs:/FileStore/": "gs://files", "hdfs://name": "gs://hdfs"}
	onS3 := echo(true)
	onS3.Bucket, onS3.Keeps = nil, []string{"dbfs"}
	onAzure := echo(true)
	onAzure.Bucket = func(name dag.Value) dag.Value { return dag.Join(dag.String("abfss://"), name, dag.String("@new.net")) }
	for _, c := range []struct {
		platform        spark.Platform
		stores          []string
		from, to, codes string
	}{
		{echo(true), nil, "abfss://c@old.net/x dbfs:/x", "abfss://c@old.net/x dbfs:/x", ""},
		{echo(true), []string{"abfss"}, "abfs://c@old.net/x s3://a/x", "gs://c/x s3://a/x", ""},
		{echo(true), all, "gs://lake/x GS://lake/raw/x", "gs://lake/x s3://raw/x", ""},
		{echo(true), all, "wasb://c@old.net/x wasb://d@{{ var.value.a }}.net/x", "wasb://c@old.net/x gs://d/x", ""},
		{echo(true), all, "dbfs:/x,dbfs:///y,dbfs:/FileStore/z", "gs://dbfs/x,gs://dbfs/y,gs://files/z", ""},
		{echo(true), all, "hdfs://name/x hdfs://other/x", "gs://hdfs/x hdfs://other/x", ""},
		{echo(true), all, "abfss:///x", "abfss:///x", "unmapped-location"},
		{echo(true), all, "s3://c/x abfss://c@old.net/x", "gs://c/x gs://c/x", "storage-collision"},
		{onS3, all, "gs://a_b/x gs://a_b/y gs://a.b/x_y", "s3://a_b/x s3://a_b/y s3://a.b/x_y", "storage-name"},
		{onS3, all, "gs://{{ var.value.a_b }}/x", "s3://{{ var.value.a_b }}/x", "storage-unknown"},
		{echo(true), all, "s3://google-ads/x", "gs://google-ads/x", "storage-name"},
		{onAzure, all, "s3://a.b/x gs://a-b/x", "abfss://a.b@new.net/x abfss://a-b@new.net/x", "storage-name"},
		{onS3, all, "gs://spark-lib/a.jar gs://spark-libs/a.jar", "s3://spark-lib/a.jar s3://spark-libs/a.jar", "storage-public"},
		{echo(true), all, "s3://us-east-1.elasticmapreduce/x gs://spark-lib/x", "gs://us-east-1.elasticmapreduce/x gs://spark-lib/x", "storage-public"},
		{onS3, all, "gs://a/x s3a://b/x dbfs:/x", "s3://a/x s3a://b/x dbfs:/x", ""},
	} {
		n := job("job", dag.String("/job.py"), split(t, c.from))
		result, err := transform.Apply(t.Context(), dagtest.Sketch("", n), c.platform.Template(spark.Config{Storage: entries, Stores: c.stores}))
		if err != nil {
			t.Fatal(err)
		}
		got := result.Graph.Node(0).Attrs.Get("args")
		if want := (dag.List{split(t, c.to)}); !dag.Equal(got, want) || codes(result.Diagnostics) != c.codes {
			t.Errorf("%s becomes %v with %q, and not %v with %q", c.from, got, codes(result.Diagnostics), want, c.codes)
		}
	}
}

func TestStorageInParametersOfTheDAG(t *testing.T) {
	use := split(t, "{{ params.input }}")
	params := dag.Dict{{Key: "input", Value: dag.String("s3://lake/in")}, {Key: "other", Value: dag.String("s3://lake/other")}}
	g := dagtest.Sketch("", job("job", dag.String("s3://lake/job.py"), use), dag.Node{ID: "own", Attrs: dag.Dict{{Key: "command", Value: use}}})
	result, err := transform.Apply(t.Context(), g.WithHeader(dag.Header{Attrs: dag.Dict{{Key: "params", Value: params}}}), echo(true).Template(spark.Config{}))
	if err != nil {
		t.Fatal(err)
	}
	want := params.With("input", dag.String("gs://lake/in"))
	if got := result.Graph.Header().Attrs.Get("params"); !dag.Equal(got, want) || codes(result.Diagnostics) != "storage-param-shared unmapped-s3" {
		t.Errorf("the parameters are %v, with %v", got, result.Diagnostics)
	}
}

func TestFilesOnTheCluster(t *testing.T) {
	script, folder := dag.String("s3://lake/job.py"), dag.String("/work")
	for _, c := range []struct {
		name    string
		jobs    []dag.Node
		storage map[string]string
		codes   string
	}{
		{"HDFS", []dag.Node{job("a", script, dag.String("--in=hdfs:///x"))}, nil, "cluster-files"},
		{"a script on the disk", []dag.Node{job("a", dag.String("/home/hadoop/job.py"))}, nil, "cluster-files"},
		{"a folder of two jobs", []dag.Node{job("a", script, folder), job("b", script, folder+"/")}, nil, "cluster-files cluster-files"},
		{"a folder of one job", []dag.Node{job("a", script, folder)}, nil, "cluster-path"},
		{"a mapped folder", []dag.Node{job("a", script, folder), job("b", script, folder)}, map[string]string{"/work": "gs://work"}, ""},
		{"a kept folder", []dag.Node{job("a", script, folder), job("b", script, folder)}, map[string]string{"/work": spark.Keep}, ""},
	} {
		for shared, want := range map[bool]string{false: c.codes, true: ""} {
			result, _ := transform.Apply(t.Context(), dagtest.Sketch("", c.jobs...), echo(shared).Template(spark.Config{Storage: c.storage}))
			if got := codes(result.Diagnostics); got != want {
				t.Errorf("%s, with shared files %v: the findings are %q, and not %q", c.name, shared, got, want)
			}
		}
	}
}

func TestBadStorageEntries(t *testing.T) {
	for _, entries := range []map[string]string{
		{"lake": "gs://lake"}, {"s3://lake": "lake"}, {"s3://{{": "gs://lake"}, {"s3://lake": "gs://a", "s3a://lake/": "gs://b"},
	} {
		if got := codes(dag.DiagnosticsOf(spark.Config{Storage: entries}.Validate())); got != "storage-config" {
			t.Errorf("%v gives %q", entries, got)
		}
	}
}
