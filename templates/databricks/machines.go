package databricks

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/dag/airflow"
	"github.com/dagmorph/dagmorph/internal/platform/target"
	"github.com/dagmorph/dagmorph/templates/spark"
)

func (c Config) runtime(cluster spark.Cluster) target.Runtime {
	if version, isSet := c.NewCluster["spark_version"].(string); isSet {
		c.Runtime = version
	}
	return target.DatabricksRuntimes().Choose(cluster, "runtime", c.Runtime)
}

// workers returns as many as keep the cluster's capacity.
func (c Config) workers(t target.Task, cluster spark.Cluster) dag.Value {
	groups := target.WorkerGroups(cluster)
	if c.NodeType == "" {
		groups = target.Resized(cluster, c.nodeType(target.Worker(cluster)), groups...)
	}
	return t.Workers(c.Workers, 0, groups...)
}

// nodeType returns a machine with a local disk, which Spark's shuffles need.
func (c Config) nodeType(m spark.Machines) string {
	if c.NodeType != "" {
		return c.NodeType
	}
	families, gibPerCPU := map[string]string{"aws": "m5d.%dxlarge", "azure": "Standard_D%dds_v5", "gcp": "n2-standard-%d"}, 4
	if target.HighMemory(m) {
		families, gibPerCPU = map[string]string{"aws": "r5d.%dxlarge", "azure": "Standard_E%dds_v5", "gcp": "n2-highmem-%d"}, 8
	}
	size := target.CPUs(m, gibPerCPU, 4, 8, 16, 32, 48, 64)
	if c.Cloud == "aws" {
		size /= 4
	}
	return strings.Replace(fmt.Sprintf(families[c.Cloud], size), ".1xlarge", ".xlarge", 1)
}

// offer reads a new cluster as it is written, since new_cluster may change any of it.
func (c Config) offer(cluster spark.Cluster, written dag.Dict) target.Offer {
	count := cmp.Or(target.At(written, "autoscale", "max_workers"), written.Get("num_workers"))
	if dag.Equal(count, dag.Int(0)) {
		count = dag.Int(1) // the driver does the work
	}
	workers := target.Typed(written.Get("node_type_id"), count)
	driver := target.Typed(cmp.Or(written.Get("driver_node_type_id"), written.Get("node_type_id")), nil)
	return target.Offer{Master: driver, Workers: []spark.Machines{workers}, SizeKeys: "node_type or workers", Runtime: c.runtime(cluster)}
}

// initScripts come from the storage of the workspace's own cloud.
func (c Config) initScripts(t target.Task, cluster spark.Cluster) (scripts dag.List) {
	store := map[string]struct{ scheme, field string }{"aws": {"s3", "s3"}, "azure": {"abfss", "abfss"}, "gcp": {"gs", "gcs"}}[c.Cloud]
	for _, action := range t.Bootstrap(cluster, target.StartScripts{Name: "an init script", Schemes: []string{store.scheme}}) {
		place := target.Dict("destination", target.Text(action.Script))
		if c.Cloud == "aws" {
			place = place.With("region", airflow.Jinja("var.value.aws_region")) // Databricks needs that of the bucket
		}
		scripts = append(scripts, target.Dict(store.field, place))
	}
	return scripts
}
