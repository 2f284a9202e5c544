package hdinsight

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/text"
	"github.com/dagmorph/dagmorph/internal/lang/shell"
	"github.com/dagmorph/dagmorph/internal/platform/target"
	"github.com/dagmorph/dagmorph/templates/spark"
)

// machines is what az is told of a cluster's machines. A nil size is left to Azure.
type machines struct{ version, head, worker, count dag.Value }

func (c *converter) machines(t target.Task, cluster spark.Cluster) machines {
	runtime := target.Runtimes{
		{Name: "4.0", Spark: "2.4", Scala: "2.11", Java: "8", Spare: true},
		{Name: "5.0", Spark: "3.1", Scala: "2.12", Java: "8", Spare: true},
		{Name: "5.1", Spark: "3.3", Scala: "2.12", Java: "8"},
	}.Choose(cluster, "version", c.Version)

	worker := size(c.WorkerSize, target.Worker(cluster))
	groups := target.WorkerGroups(cluster)
	if c.WorkerSize == "" {
		groups = target.Resized(cluster, worker, groups...)
	}
	count := cluster.Workers.Count // az takes it as text, so the run may tell it
	if c.Workers != 0 || cluster.Extra.Count != nil || !target.Rendered(count) {
		count = t.Workers(c.Workers, 1, groups...)
	}
	head := cluster.Master
	if n, _ := target.Number(t.Usual(count)[0]); n > 32 {
		head.CPUs = max(head.CPUs, 8) // HDInsight refuses a smaller head for that many
	}
	headSize := size(c.HeadSize, head)
	t.Offer(cluster, target.Offer{
		Master:   target.Typed(dag.String(headSize), nil),
		Workers:  []spark.Machines{target.Typed(dag.String(worker), count)},
		SizeKeys: "worker_size or workers",
		Runtime:  runtime,
	})
	return machines{target.Setting(runtime.Name), target.Setting(headSize), target.Setting(worker), count}
}

// size returns a machine of the E series, which HDInsight offers for Spark.
func size(configured string, m spark.Machines) string {
	if configured != "" || m.CPUs == 0 {
		return configured
	}
	return fmt.Sprintf("Standard_E%dads_v5", target.CPUs(m, 8, 4, 8, 16, 20, 32, 48, 64))
}

// scriptActions returns the lines that run a cluster's bootstrap actions on it. Azure
// lists each that has succeeded, so that a retry or a later run does not repeat it.
func (c *converter) scriptActions(t target.Task, cluster spark.Cluster) dag.Value {
	lines := []dag.Value{dag.String("")}
	for i, action := range t.Bootstrap(cluster, target.StartScripts{Name: "a script action", Schemes: []string{"wasbs", "wasb", "https", "http"}, Arguments: true}) {
		which := strings.Replace(c.which, "--name", "--cluster-name", 1)
		name := fmt.Sprintf("bootstrap-%d", i+1)
		flags := dag.List{dag.Join(dag.String("--script-uri="), blobURL(action.Script))}
		if len(action.Args) > 0 {
			flags = append(flags, dag.Join(dag.String("--script-parameters="), shell.Format("%s", action.Args)))
		}
		lines = append(lines,
			dag.String(`ran=$(az hdinsight script-action list `+which+` --query "[?name=='`+name+`'].name" --output tsv)`+"\n"),
			shell.Format(`test -n "$ran" || az hdinsight script-action execute `+which+" --name "+name+
				" \\\n  --roles headnode workernode --persist-on-success %s --output none\n", flags))
	}
	return dag.Join(lines...)
}

// blobURL returns the address by which a script action knows a file in Blob Storage.
func blobURL(file dag.Value) dag.Value {
	scheme, rest, _ := text.Of(file).Cut("://")
	container, rest, hasHost := rest.Cut("@")
	host, path, _ := rest.Cut("/")
	if !hasHost || !strings.HasPrefix(scheme.Known, "wasb") {
		return target.Text(file)
	}
	return dag.Join(dag.String("https://"), host.Value(), dag.String("/"), container.Value(), dag.String("/"), path.Value())
}

// checkCatalog warns once if Hive and Spark both run on a cluster, and do not see the same tables.
func (c *converter) checkCatalog(t target.Task, job spark.Job) {
	const key = "spark.hadoop.metastore.catalog.default"
	conf := target.Conf(c.SparkConf, target.AnyApplication(job))
	isSet := cmp.Or(conf.Get(key), target.At(job.Cluster.Properties, "hive-site", "metastore.catalog.default")) != nil
	if !isSet && t.MixesHiveAndSpark(job) {
		t.Differs("Hive and Spark have separate catalogs there, so neither sees the tables that the other makes on this cluster",
			"If they share tables, set "+key+": hive under spark_conf in the configuration, and make those tables external.")
	}
}
