package dataproc

import (
	"cmp"
	"fmt"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/platform/target"
	"github.com/dagmorph/dagmorph/templates/spark"
)

func (c Config) image(cluster spark.Cluster) target.Runtime {
	return target.DataprocImages().Choose(cluster, "image_version", c.ImageVersion)
}

// workers returns the primary and the secondary workers, which are nil on a single node.
// Both have one machine type, so each gets as many machines as keep its capacity.
func (c Config) workers(t target.Task, cluster spark.Cluster) (primary, secondary dag.Dict) {
	machine := machineType(c.WorkerType, target.Worker(cluster))
	core, extra := []spark.Machines{cluster.Workers}, target.ExtraGroups(cluster)
	if c.WorkerType == "" {
		core = target.Resized(cluster, machine, core...)
		extra = target.Resized(cluster, machine, extra...)
	}
	count := t.Workers(c.Workers, 0, core...)
	if dag.Equal(count, dag.Int(0)) && cluster.Extra.Count == nil {
		return nil, nil
	}
	if n, known := target.Number(count); known && n < 2 {
		t.Changed("the cluster gets two workers, the fewest that Dataproc allows beside a master")
	}
	count = t.Workers(c.Workers, 2, core...)
	primary = target.Dict("num_instances", count, "machine_type_uri", target.Setting(machine), "disk_config", disk(cluster.Workers, count))

	count = t.Count(0, extra...)
	if count == nil || dag.Equal(count, dag.Int(0)) {
		return primary, nil
	}
	kind := "NON_PREEMPTIBLE"
	if cluster.Extra.Spot {
		kind = "SPOT"
	}
	return primary, target.Dict("num_instances", count, "preemptibility", kind, "disk_config", disk(cluster.Extra, count))
}

func (c Config) masterGroup(m spark.Machines) dag.Dict {
	return target.Dict("num_instances", 1, "machine_type_uri", target.Setting(machineType(c.MasterType, m)), "disk_config", disk(m, m.Count))
}

func machineType(configured string, m spark.Machines) string {
	if configured != "" || m.CPUs == 0 {
		return configured
	}
	family, gibPerCPU := "standard", 4
	if target.HighMemory(m) {
		family, gibPerCPU = "highmem", 8
	}
	return fmt.Sprintf("n2-%s-%d", family, target.CPUs(m, gibPerCPU, 2, 4, 8, 16, 32, 48, 64, 80, 96, 128))
}

// disk returns the disk of each of count machines, which together hold what m's did.
// It adds room for the image, which shares the one disk with the data. The default
// type is slow unless the disk is large.
func disk(m spark.Machines, count dag.Value) dag.Dict {
	size := m.DiskGiB
	if size == 0 {
		return nil
	}
	before, _ := target.Number(m.Count)
	if after, _ := target.Number(count); after > 0 {
		size = max(size, size*before/after)
	}
	return target.Dict("boot_disk_type", "pd-balanced", "boot_disk_size_gb", size+target.ImageGiB)
}

// offer reads a ClusterConfig as it is written, since cluster_config may change any of it.
func (c Config) offer(cluster spark.Cluster, config dag.Dict) target.Offer {
	group := func(name string) spark.Machines {
		machine := cmp.Or(target.At(config, name, "machine_type_uri"), target.At(config, "worker_config", "machine_type_uri"))
		return target.Typed(machine, cmp.Or(target.At(config, name, "num_instances"), dag.Value(dag.Int(0))))
	}
	workers := []spark.Machines{group("worker_config"), group("secondary_worker_config")}
	if config.Get("worker_config") == nil {
		workers = []spark.Machines{group("master_config")}
	}
	if image := target.At(target.Configured(c.ClusterConfig), "software_config", "image_version"); image != nil {
		c.ImageVersion = target.Describe(image)
	}
	return target.Offer{Master: group("master_config"), Workers: workers, SizeKeys: "worker_type or workers", Runtime: c.image(cluster)}
}

func initializationActions(t target.Task, cluster spark.Cluster) (actions dag.List) {
	for _, action := range t.Bootstrap(cluster, target.StartScripts{Name: "an initialization action", Schemes: []string{"gs"}}) {
		// By default a script has ten minutes, where EMR sets no such limit.
		actions = append(actions, target.Dict("executable_file", target.Text(action.Script), "execution_timeout", target.Dict("seconds", 3600)))
	}
	return actions
}

// checkMaven warns of a job that fetches packages, on a cluster whose network is the default.
func (c Config) checkMaven(t target.Task, job spark.Job) {
	conf := target.Conf(c.SparkConf, job)
	fetches := conf.Get("spark.jars.packages") != nil && conf.Get("spark.jars.ivySettings") == nil
	isOurs := c.Create == nil && !job.Cluster.Existing
	if fetches && isOurs && c.ClusterConfig["gce_cluster_config"] == nil && c.image(job.Cluster).IsAtLeast("2.2") {
		t.Differs("its packages come from Maven, to which a cluster has no route from image 2.2 on",
			"Under cluster_config.gce_cluster_config, name a subnetwork with Cloud NAT or set internal_ip_only: false. Or put the jars into storage.")
	}
}
