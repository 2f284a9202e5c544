package platforms

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/platform/target"
	"github.com/dagmorph/dagmorph/templates/spark"
)

type want = map[string]string

func list(words ...string) (l dag.List) {
	for _, word := range words {
		l = append(l, dag.String(word))
	}
	return l
}

func cluster() spark.Cluster {
	return spark.Cluster{
		ID: "create", Name: dag.String("2 Sales_Report " + "with a name that is far too long for any platform"), SparkVersion: "3.5",
		Master:  spark.Machines{Count: dag.Int(1), CPUs: 4, MemoryGiB: 16},
		Workers: spark.Machines{Count: dag.Int(3), CPUs: 8, MemoryGiB: 64, DiskGiB: 100},
		Extra:   spark.Machines{Count: dag.Int(2), CPUs: 8, MemoryGiB: 64, Spot: true},
		Properties: target.Dict(
			"spark-defaults", target.Dict("spark.speculation", "true"),
			"hive-site", target.Dict("hive.note", `it's "$x"`)),
		Env:         target.Dict("STAGE", "test"),
		Labels:      target.Dict("Cost Center", "Data Team"),
		IdleSeconds: dag.Int(3600),
	}
}

func on(c spark.Cluster, job spark.Job) spark.Job {
	job.Cluster = c
	return job
}

func jarJob() spark.Job {
	return on(cluster(), spark.Job{Name: dag.String("totals"), Spark: &spark.Application{
		File: dag.String("s3://lake/app.jar"), Language: spark.JVM, Class: dag.String("acme.Main"),
		Args: list("--in", "s3://lake/in"), Jars: list("s3://lake/lib.jar"),
		Conf: target.Dict("spark.executor.memory", "4g", "spark.executor.instances", "6",
			"spark.jars.packages", "a:b:1,c:d:2", "spark.submit.deployMode", "cluster"),
	}})
}

func pythonJob(file string, args dag.List) spark.Job {
	return on(cluster(), spark.Job{Spark: &spark.Application{File: dag.String(file), Language: spark.Python, Args: args}})
}

func inClusterMode(job spark.Job) spark.Job {
	job.Spark.Conf = target.Dict(target.DeployMode, "cluster")
	return job
}

func shellJob(args dag.List) spark.Job {
	return on(cluster(), spark.Job{Shell: &spark.Shell{Args: append(list("program"), args...)}})
}

func copyJob(c spark.Copy) spark.Job { return on(cluster(), spark.Job{Copy: &c}) }

func waitFor(wildcard bool, keys ...string) spark.WaitForObjects {
	w := spark.WaitForObjects{Wildcard: wildcard, Timing: target.Dict("timeout", 0, "poke_interval", 0, "soft_fail", true)}
	for _, key := range keys {
		w.Objects = append(w.Objects, spark.Object{Scheme: "s3", Bucket: dag.String("lake"), Key: dag.String(key)})
	}
	return w
}

// sensors are the steps whose ends show that sensors keep their meaning. The
// objects are those of stores.py.
func sensors() []step {
	return []step{
		{id: "exact", task: waitFor(false, "in/ready.json")},
		{id: "exact_is_no_prefix", task: waitFor(false, "out/done"), state: notFound},
		{id: "prefix", task: waitFor(true, "in/20*")},
		{id: "star_crosses_slashes", task: waitFor(true, "in/*.csv", "in/read?.json")},
		{id: "pattern_is_no_prefix", task: waitFor(true, "out/*.csv"), state: notFound},
		{id: "list_needs_all", task: waitFor(false, "in/ready.json", "in/2026/01"), state: notFound},
	}
}

// ran checks every run of a program.
func ran(program string, runs ...[]string) func(*testing.T, outcome) {
	return func(t *testing.T, o outcome) { assert.Equal(t, runs, o.runs(program)) }
}
