package dataproc

import (
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/platform/target"
	"github.com/dagmorph/dagmorph/templates/spark"
)

// name returns the cluster's name, of at most 51 characters.
func name(cluster spark.Cluster) dag.Value {
	const limit = 51
	if cluster.Existing {
		return target.Text(cluster.Name)
	}
	if text, known := cluster.Name.(dag.String); cluster.Shared && known && string(text) == target.Slug(string(text), "-", limit) {
		return text
	}
	return dag.Join(dag.String(target.ClusterSlug(cluster, "-", limit-len("-")-target.TokenLength)+"-"), target.ClusterToken(cluster))
}

// create relies on the operator, which takes a cluster of that name if there is one.
func (c Config) create(t target.Task, cluster spark.Cluster) error {
	t.Provide(name(cluster))
	if c.Create != nil {
		t.WarnOfTimeout(cluster)
		t.DropBootstrap(cluster, "Have your own operator run them.")
		t.Offer(cluster, target.Offer{})
		return t.WriteOwn(c.Create, name(cluster))
	}
	image := c.image(cluster)
	if c.ImageVersion == "" && image.Name == target.UsualImage {
		t.Needs("Google supports image %s until 2027-03-31; set image_version in the configuration for a later one", target.UsualImage)
	}
	properties := properties(t, cluster)
	workers, secondary := c.workers(t, cluster)
	if workers == nil {
		properties = properties.With(target.SingleNode, dag.String("true"))
	}
	actions := initializationActions(t, cluster)
	config := target.Dict(
		"master_config", c.masterGroup(cluster.Master),
		"worker_config", workers,
		"secondary_worker_config", secondary,
		"software_config", target.Dict(
			"image_version", target.Setting(image.Name),
			"optional_components", components(t, cluster, image),
			"properties", properties,
		),
		"lifecycle_config", lifecycle(t, t.IdleSeconds(cluster)),
		target.Configured(c.ClusterConfig),
	)
	config = target.Dict(config, "initialization_actions", target.After(config.Get("initialization_actions"), actions))
	t.Offer(cluster, c.offer(cluster, config))
	return t.Write(createOperator, "cluster_name", name(cluster), "cluster_config", config, "labels", labels(t, cluster.Labels), c.place(t), c.deferral())
}

func (c Config) delete(t target.Task, cluster spark.Cluster) error {
	if c.Delete != nil {
		return t.WriteOwn(c.Delete, name(cluster))
	}
	return t.Write(deleteOperator, "cluster_name", name(cluster), c.place(t), c.deferral())
}

func properties(t target.Task, cluster spark.Cluster) dag.Dict {
	var all dag.Dict
	var dropped []string
	for _, file := range cluster.Properties {
		prefix := target.DataprocFiles().Own(file.Key)
		if settings, isDict := file.Value.(dag.Dict); isDict && prefix != "" {
			all = target.Merge(all, target.Prefixed(prefix, settings))
		} else {
			dropped = append(dropped, file.Key)
		}
	}
	t.Dropped("configuration files", dropped, "Set what you need of them under cluster_config.software_config.properties.")
	return append(all, target.Prefixed("spark-env:", cluster.Env)...)
}

func components(t target.Task, cluster spark.Cluster, image target.Runtime) (components dag.List) {
	var missing []string
	for _, application := range cluster.Applications {
		if component := dag.Value(dag.String(target.DataprocComponents().Own(application))); !target.IsEmpty(component) {
			if !slices.Contains(components, component) {
				components = append(components, component)
			}
		} else if !slices.Contains([]string{"hadoop", "spark", "hive", "pig", "tez", "ganglia", "hue"}, application) {
			missing = append(missing, application)
		}
	}
	t.Dropped("applications", missing, "Install those that a job needs with initialization_actions under cluster_config.")
	// Commands need Pig, which images from 2.3 on leave out unless asked.
	if image.IsAtLeast("2.3") {
		components = append(components, dag.String("PIG"))
	}
	return components
}

func lifecycle(t target.Task, idle dag.Value) dag.Dict {
	const fiveMinutes, twoWeeks = 5 * 60, 14 * 24 * 60 * 60
	if idle == nil {
		return nil
	}
	seconds, known := target.Number(idle)
	if !known {
		t.Dropped("an idle time that is not a plain number", []string{target.Describe(idle)}, "Set lifecycle_config.idle_delete_ttl under cluster_config.")
		return nil
	}
	return target.Dict("idle_delete_ttl", target.Dict("seconds", min(max(seconds, fiveMinutes), twoWeeks)))
}

// labels keeps what fits RFC 1035. The operator adds one more, to at most 32.
func labels(t target.Task, all dag.Dict) (kept dag.Dict) {
	var dropped []string
	for _, e := range all {
		key := target.Slug(e.Key, "-", 63)
		value, known := target.Text(e.Value).(dag.String)
		if !known || len(kept) == 31 || kept.Get(key) != nil {
			dropped = append(dropped, e.Key)
			continue
		}
		words := strings.Join(target.Words(string(value)), "-")
		kept = kept.With(key, dag.String(strings.TrimRight(words[:min(len(words), 63)], "-")))
	}
	t.Dropped("tags that cannot be made into valid labels", dropped, "Set them as labels under defaults.DataprocCreateClusterOperator.")
	return kept
}
