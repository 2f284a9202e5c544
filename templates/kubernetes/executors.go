package kubernetes

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/platform/target"
	"github.com/dagmorph/dagmorph/templates/spark"
)

const (
	instancesKey = "spark.executor.instances"
	coresKey     = "spark.executor.cores"
	memoryKey    = "spark.executor.memory"
	dynamic      = "spark.dynamicAllocation."
)

// withExecutors returns conf with the number and the size of the executors, where it lacks them.
func withExecutors(t target.Task, cluster spark.Cluster, conf dag.Dict) dag.Dict {
	count, size := executorsLike(t, cluster, conf)
	isCounted := count != nil
	if !isCounted {
		count = dag.Int(2)
	}
	if isDynamic(cluster, conf, isCounted) {
		var limit dag.Value
		count, limit = withinBounds(count, conf)
		if !isCounted {
			limit = nil
		}
		// Without YARN's shuffle service, Spark refuses to start unless it tracks shuffles.
		conf = target.Dict(dynamic+"enabled", "true", dynamic+"shuffleTracking.enabled", "true", dynamic+"maxExecutors", target.Text(limit), conf)
	}
	return target.Dict(instancesKey, target.Text(count), size, conf)
}

// executorsLike returns one executor in place of each worker. Three eighths of the
// memory are left for Python and other overhead. A job that sizes executors itself
// gets as many as the workers would hold by their CPUs. The count is nil if unknown.
func executorsLike(t target.Task, cluster spark.Cluster, conf dag.Dict) (count dag.Value, size dag.Dict) {
	worker := target.Worker(cluster)
	cores, _ := target.Number(conf.Get(coresKey))
	if conf.Get(coresKey) == nil && conf.Get(memoryKey) != nil {
		cores = coresBeside(conf, worker)
	}
	if cores <= 0 || cores > worker.CPUs {
		cores = worker.CPUs
	}
	if conf.Get(instancesKey) == nil || !target.Rendered(cluster.Workers.Count) {
		count = t.Count(1, target.Resized(cluster, "", target.WorkerGroups(cluster)...)...)
	}
	if cores == 0 {
		return count, nil
	}
	if n, known := target.Number(count); known {
		count = dag.Int(n * (worker.CPUs / cores))
	}
	return count, target.Dict(coresKey, target.Text(dag.Int(cores)), memoryKey, fmt.Sprintf("%dg", max(1, worker.MemoryGiB*cores*5/(worker.CPUs*8))))
}

// coresBeside returns the cores of an executor for which conf gives only the memory. YARN
// fills a worker by memory, so its CPUs are shared among as many executors as that holds.
func coresBeside(conf dag.Dict, worker spark.Machines) int {
	const usual = 4 // on EMR
	least, _ := target.Number(conf.Get("spark.task.cpus"))
	mib, _ := target.MemoryMiB(conf, "executor", 10)
	if mib == 0 {
		return max(least, usual)
	}
	if conf.Get(instancesKey) != nil || conf.Get(target.MaxExecutors) != nil { // more of them cannot make up for fewer cores
		least = max(least, usual)
	}
	held := max(1, worker.MemoryGiB*1024*3/4/mib)
	cores := max(least, target.DivideUp(worker.CPUs, held), 1)
	for cores < worker.CPUs && worker.CPUs%cores != 0 { // or some would stand idle
		cores++
	}
	return cores
}

// isDynamic reports whether the number of a job's executors may follow its work. Where
// that was only the cluster's default, it needs a bound: Kubernetes may have no end of nodes.
func isDynamic(cluster spark.Cluster, conf dag.Dict, isCounted bool) bool {
	if enabled := conf.Get(dynamic + "enabled"); enabled != nil {
		return !strings.EqualFold(strings.TrimSpace(target.Describe(enabled)), "false")
	}
	isTuned := slices.ContainsFunc(conf, func(e dag.Entry) bool { return strings.HasPrefix(e.Key, dynamic) })
	return isTuned || cluster.Dynamic && isCounted
}

// withinBounds returns how many executors a job starts with, and the most that it gets
// unless it says. Spark refuses to start with more than the most.
func withinBounds(count dag.Value, conf dag.Dict) (start, limit dag.Value) {
	n, isNumber := target.Number(count)
	if own := conf.Get(dynamic + "maxExecutors"); own != nil {
		if most, isKnown := target.Number(own); isKnown && isNumber && most > 0 {
			return dag.Int(min(n, most)), own
		}
		return nil, own
	}
	for _, key := range []string{instancesKey, dynamic + "minExecutors", dynamic + "initialExecutors"} {
		switch least, isKnown := target.Number(conf.Get(key)); {
		case conf.Get(key) == nil:
		case !isKnown || !isNumber:
			return nil, nil
		default:
			n = max(n, least)
		}
	}
	if !isNumber {
		return count, count
	}
	return count, dag.Int(n)
}

// offer reads the executors of a spec as it is written, since the configuration may change any of it.
func (c Config) offer(job spark.Job, spec dag.Dict) target.Offer {
	conf, _ := spec.Get("sparkConf").(dag.Dict)
	for field, key := range map[string]string{"instances": instancesKey, "cores": coresKey, "memory": memoryKey, "memoryOverhead": memoryKey + "Overhead"} {
		conf = target.Dict(conf, key, target.At(spec, "executor", field))
	}
	overhead := 10.0
	if kind(job.Spark) != "Scala" {
		overhead = 40
	}
	executors := spark.Machines{Count: conf.Get(instancesKey)}
	if isDynamic(spark.Cluster{}, conf, false) {
		executors.Count = conf.Get(dynamic + "maxExecutors")
	}
	if mib, _ := target.MemoryMiB(conf, "executor", overhead); mib > 0 {
		executors.MemoryGiB = (mib + 512) / 1024
		executors.CPUs, _ = target.Number(cmp.Or(conf.Get(coresKey), dag.Value(dag.Int(1))))
	}
	own := target.Conf(nil, job)
	isOwn := func(key string) bool { return own.Get(key) != nil }
	_, isBounded := c.SparkConf[target.MaxExecutors]
	isCapped := isBounded && !isOwn(target.MaxExecutors) && isDynamic(spark.Cluster{}, conf, false)

	// The image is the user's, and only spark_version tells anything of it.
	runtime := target.Runtimes{{Spark: job.Cluster.SparkVersion}, {Name: c.SparkVersion, Spark: c.SparkVersion, Spare: true}}
	return target.Offer{
		Workers:   []spark.Machines{executors},
		Executors: true,
		JobSized:  !isCapped && slices.ContainsFunc([]string{instancesKey, coresKey, memoryKey, dynamic + "maxExecutors"}, isOwn),
		SizeKeys:  "the executors under spark_conf or spec",
		Runtime:   runtime.Choose(job.Cluster, "spark_version", c.SparkVersion),
	}
}

// needImages says what the jobs' image and that of the Spark operator must have.
func (c Config) needImages(t target.Task, job spark.Job) {
	app, cluster := job.Spark, job.Cluster
	if app.Image == nil && c.SparkVersion == "" && cluster.ScalaVersion != "" {
		t.Needs("the jobs' image needs Spark %s on Scala %s, with Java %s or later, as their cluster had", cluster.SparkVersion, cluster.ScalaVersion, cluster.JavaVersion)
	}
	for _, file := range t.Usual(slices.Concat(app.Jars, app.PyFiles, app.Files, app.Archives)...) {
		if scheme, _ := target.Scheme(file); !slices.Contains([]string{"", "file", "local", "http", "https", "ftp"}, scheme) {
			t.Needs("the Spark operator's own pod looks up a job's --jars, --py-files, --files and --archives, so its image needs Hadoop's connector for %s://, which the stock image lacks, and the right to read them", scheme)
		}
	}
}
