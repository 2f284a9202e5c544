package dataproc

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/model"
	"github.com/dagmorph/dagmorph/internal/airflow/text"
	"github.com/dagmorph/dagmorph/internal/platform/queue"
	"github.com/dagmorph/dagmorph/internal/platform/source"
	"github.com/dagmorph/dagmorph/internal/platform/target"
	"github.com/dagmorph/dagmorph/templates/spark"
)

// This file reads the tasks that create clusters.

func readCreate(r *source.Reading, t *source.Task) {
	config := message(t, "cluster_config")
	if t.Argument("virtual_cluster_config") != nil {
		t.Unsupported("Describe a cluster of machines in cluster_config.", "its virtual_cluster_config puts it on Kubernetes, for which no size is known")
	} else if config == nil {
		config = configOfKeywords(r, t)
	}
	fields := t.Description("cluster_config", config)
	c := describe(t, fields)
	fields.KeepRest(&c)
	fields.Close()
	labels := t.Description("labels", t.Argument("labels"))
	c.Labels = labels.Rest()
	labels.Close()

	c.ID = t.ID
	c.Name = t.Argument("cluster_name")
	c.Shared = isSameInEachRun(t.Usual(c.Name))
	r.CheckName(t, cmp.Or(c.Name, dag.Value(dag.Null{})))
	t.Cluster = r.Create(t, policy(c))
	t.Op = queue.Create{Cluster: t.Cluster.Cluster, Until: queue.Ready}
}

// isSameInEachRun reports whether a name is sure to hold nothing of the run.
func isSameInEachRun(name dag.Value) bool {
	return !slices.ContainsFunc(text.Of(name).Holes(), func(part dag.Value) bool {
		_, isVariable := text.Variable(part)
		return !isVariable && !sharedToken.MatchString(text.Show(part))
	})
}

// sharedToken matches the digits that the target derives from a name or from the id of a DAG.
var sharedToken = regexp.MustCompile(`^\{\{ *macros\.uuid\.uuid5\(macros\.uuid\.NAMESPACE_URL, \(?(dag\.dag_id ~ )?('[^']*'|"[^"]*")\)`)

// describe reads a ClusterConfig.
func describe(t *source.Task, config *source.Fields) spark.Cluster {
	c := spark.Cluster{Applications: []string{"spark"}, Dynamic: true}
	c.Master = machines(t, config.Dict("master_config"))
	c.Master.Count = dag.Int(1)
	c.Workers = machines(t, config.Dict("worker_config"))
	c.Workers.Count = cmp.Or(c.Workers.Count, dag.Value(dag.Int(2)))
	secondary := config.Dict("secondary_worker_config")
	isSpot := !strings.Contains(text.Show(secondary.Take("preemptibility")), "NON_PREEMPTIBLE")
	if extra := machines(t, secondary); extra.Count != nil && extra.Count != dag.Int(0) {
		c.Extra = extra
		c.Extra.CPUs = c.Workers.CPUs
		c.Extra.MemoryGiB = c.Workers.MemoryGiB
		c.Extra.Spot = isSpot
	}
	software(&c, config.Dict("software_config"))

	instances := config.Dict("gce_cluster_config")
	initialization(&c, config.Dicts("initialization_actions"), instances.Dict("metadata"))
	c.IdleSeconds = seconds(config.Dict("lifecycle_config"), "idle_delete_ttl")
	instances.Drop("zone_uri", "network_uri", "subnetwork_uri", "internal_ip_only", "private_ipv6_google_access", "tags",
		"service_account", "service_account_scopes", "shielded_instance_config", "reservation_affinity", "node_group_affinity")
	config.Drop("config_bucket", "temp_bucket", "endpoint_config", "dataproc_metric_config")
	return c
}

// initialization reads the initialization actions, which take their input from the metadata.
func initialization(c *spark.Cluster, actions []*source.Fields, metadata *source.Fields) {
	for _, action := range actions {
		action.Drop("execution_timeout")
		script := action.Take("executable_file")
		isGoogles := googlesScripts.MatchString(text.Of(script).Known)
		name := text.Of(script).Base()
		switch {
		case isGoogles && name == "pip-install.sh":
			listed := text.Of(metadata.Take("PIP_PACKAGES")).Known
			install(c, metadata, "PIP_PACKAGES", strings.Fields(listed))
		case isGoogles:
			action.Lose("Google's initialization action " + name)
		case script != nil:
			c.Bootstrap = append(c.Bootstrap, spark.Shell{Script: script})
		}
	}
}

// install gives a cluster the packages that a setting lists, unless that has more to say to pip.
func install(c *spark.Cluster, from *source.Fields, setting string, listed []string) {
	if slices.ContainsFunc(listed, func(word string) bool { return !source.IsRequirement(word) }) {
		from.Lose("the Python packages in " + setting)
		return
	}
	c.Packages = append(c.Packages, listed...)
}

// googlesScripts matches the initialization actions that work only on Dataproc.
var googlesScripts = regexp.MustCompile(`^gs://(goog-)?dataproc-initialization-actions[-/]`)

// seconds returns a field that is a Duration.
func seconds(f *source.Fields, key string) dag.Value {
	switch v := f.Take(key).(type) {
	case nil:
	case dag.String:
		if n, isNumber := source.Number(dag.String(strings.TrimSuffix(string(v), "s"))); isNumber {
			return dag.Int(n)
		}
		f.Lose(key)
	case dag.Dict:
		return v.Get("seconds")
	default:
		if n, isKnown := model.SecondsOf(v); isKnown {
			return dag.Int(n)
		}
		f.Lose(key + " (known only later)")
	}
	return nil
}

// machines reads an InstanceGroupConfig.
func machines(t *source.Task, group *source.Fields) spark.Machines {
	m := t.Machines(group.Take("machine_type_uri"), group.Take("num_instances"))
	disk := group.Dict("disk_config")
	size, _ := source.Number(disk.Take("boot_disk_size_gb"))
	m.DiskGiB = max(size-target.ImageGiB, 0)
	disk.Drop("boot_disk_type", "num_local_ssds", "local_ssd_interface")
	group.Drop("is_preemptible", "preemptibility", "min_cpu_platform", "min_num_instances")
	return m
}

// software reads a SoftwareConfig.
func software(c *spark.Cluster, config *source.Fields) {
	target.DataprocImages().Named(config.Text("image_version")).Describe(c)
	for _, item := range config.List("optional_components") {
		component := strings.Trim(text.Show(item), `"`)
		component = component[strings.LastIndexByte(component, '.')+1:] // it may be a member of an enumeration
		if application := target.DataprocComponents().Neutral(component); application != "" {
			c.Applications = append(c.Applications, application)
		} else if component != "PIG" { // whose commands every platform with a master runs
			config.Lose("the component " + component)
		}
	}
	for _, e := range config.Entries("properties") {
		prefix, key, _ := strings.Cut(e.Key, ":")
		switch file := target.DataprocFiles().Neutral(prefix + ":"); {
		case e.Key == target.SingleNode:
			if strings.EqualFold(text.Of(e.Value).Known, "true") {
				c.Workers = spark.Machines{Count: dag.Int(0)}
			}
		case e.Key == "dataproc:pip.packages":
			install(c, config, e.Key, strings.Split(text.Of(e.Value).Known, ","))
		case prefix == "spark-env":
			c.Env = c.Env.With(key, e.Value)
		case file == "" || key == "spark.master" || strings.HasPrefix(key, "spark.dataproc."):
			config.Lose("the property " + e.Key)
		default:
			settings, _ := c.Properties.Get(file).(dag.Dict)
			c.Properties = c.Properties.With(file, settings.With(key, e.Value))
		}
	}
}

// generatorArguments returns those of a create operator that [configOfKeywords] reads.
func generatorArguments() []string {
	return []string{
		"master_machine_type", "master_disk_size", "num_masters", "worker_machine_type", "worker_disk_size", "num_workers", "num_preemptible_workers",
		"image_version", "optional_components", "properties", "init_actions_uris", "idle_delete_ttl", "metadata",
	}
}

// configOfKeywords returns the ClusterConfig of a task that describes its cluster in its own
// arguments, as all did in Airflow 1.10. There default_args could give them too.
func configOfKeywords(r *source.Reading, t *source.Task) dag.Dict {
	defaults, _ := r.Header().Attrs.Get("default_args").(dag.Dict)
	keyword := func(name string) dag.Value { return cmp.Or(t.Argument(name), defaults.Get(name)) }
	group := func(role string, count dag.Value) dag.Dict {
		return target.Dict(
			"num_instances", count,
			"machine_type_uri", cmp.Or(keyword(role+"_machine_type"), dag.Value(dag.String("n1-standard-4"))),
			"disk_config", target.Dict("boot_disk_size_gb", keyword(role+"_disk_size")))
	}
	actions := keyword("init_actions_uris")
	if scripts, isWritten := model.Items(actions); isWritten {
		actions = target.Each(scripts, func(script dag.Value) dag.Value { return target.Dict("executable_file", script) })
	}
	metadata := keyword("metadata")
	if _, isOfRequest := model.Items(metadata); isOfRequest { // today's operator sends such pairs as headers
		metadata = nil
	}
	return target.Dict(
		"gce_cluster_config", target.Dict("metadata", metadata),
		"master_config", group("master", nil),
		"worker_config", group("worker", keyword("num_workers")),
		"secondary_worker_config", group("worker", keyword("num_preemptible_workers")),
		"software_config", target.Dict("image_version", keyword("image_version"), "optional_components", keyword("optional_components"), "properties", keyword("properties")),
		"initialization_actions", actions,
		"lifecycle_config", target.Dict("idle_delete_ttl", target.Dict("seconds", keyword("idle_delete_ttl"))),
	)
}
