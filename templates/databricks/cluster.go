package databricks

import (
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/text"
	"github.com/dagmorph/dagmorph/internal/platform/target"
	"github.com/dagmorph/dagmorph/templates/spark"
)

// cluster returns the field of a task that says where it runs.
func (c Config) cluster(t target.Task, job spark.Job, conf dag.Dict) dag.Dict {
	app, cluster := job.Spark, job.Cluster
	env := target.DriverEnv(job)
	t.WarnOfPasswords(env)
	for _, secret := range app.Secrets {
		scope := target.SettingOrVariable(c.SecretScope, "databricks_secret_scope")
		env = env.With(secret.Key, dag.Join(dag.String("{{secrets/"), scope, dag.String("/"), secretKey(t, secret.Value), dag.String("}}")))
	}
	if cluster.Existing {
		var names []string
		for _, e := range slices.Concat(conf, env) {
			names = append(names, e.Key)
		}
		t.Dropped("settings that a run cannot change on an existing cluster", names, "Set them on that cluster.")
		t.DropImage(app)
		return target.Dict("existing_cluster_id", target.Text(cluster.Name))
	}

	if c.NewCluster == nil {
		t.Needs("each new cluster needs access to the jobs' storage, such as an instance profile or a policy under new_cluster in the configuration")
	}
	// Databricks starts one executor on each worker, with all that it has.
	var ignored []string
	conf = slices.DeleteFunc(slices.Clone(conf), func(e dag.Entry) bool {
		if e.Key == "spark.executor.instances" || strings.HasPrefix(e.Key, "spark.dynamicAllocation.") {
			ignored = append(ignored, e.Key)
			return true
		}
		return false
	})
	if ignored != nil {
		t.Changed("the number of workers decides the number of executors, so these are left out: %s", strings.Join(ignored, ", "))
	}

	workers, tags := c.workers(t, cluster), target.Prefixed("", cluster.Labels)
	if tags.Get("Name") != nil {
		t.Changed("the tag Name is left out, since Databricks needs it for itself")
		tags = tags.Without("Name")
	}
	if dag.Equal(workers, dag.Int(0)) {
		conf = target.Dict(conf, "spark.master", "local[*]", "spark.databricks.cluster.profile", "singleNode")
		tags = target.Dict(tags, "ResourceClass", "SingleNode")
	}
	worker, driver := c.nodeType(target.Worker(cluster)), c.nodeType(cluster.Master)
	if driver == worker || cluster.Master.CPUs == 0 {
		driver = ""
	}
	written := target.Dict(
		"spark_version", target.Setting(c.runtime(cluster).Name),
		"node_type_id", target.Setting(worker),
		"driver_node_type_id", driver,
		"num_workers", workers,
		"spark_conf", conf,
		"spark_env_vars", env,
		"docker_image", target.Dict("url", target.Text(app.Image)),
		"custom_tags", tags,
		"data_security_mode", "SINGLE_USER", // new workspaces refuse a cluster without one
		c.market(cluster),
		target.Configured(c.NewCluster),
	)
	written = target.Dict(written, "init_scripts", target.After(written.Get("init_scripts"), c.initScripts(t, cluster)))
	t.Offer(cluster, c.offer(cluster, written))
	t.FitDriver(job, conf, false)
	return target.Dict("new_cluster", written)
}

// secretKey returns the key of a secret in its scope. One of Kubernetes may be NAME:KEY, and
// Databricks allows no colon.
func secretKey(t target.Task, secret dag.Value) dag.Value {
	name, part, hasPart := text.Of(secret).Cut(":")
	if !hasPart {
		return secret
	}
	key := dag.Join(name.Value(), dag.String("."), part.Value())
	t.Needs("the secret scope must hold %s under the key %s", target.Describe(secret), target.Describe(key))
	return key
}

// market returns the field that keeps machines on demand unless the source's were
// spot machines. Left to itself, Databricks on AWS takes spot machines.
func (c Config) market(cluster spark.Cluster) dag.Dict {
	if c.Cloud != "aws" {
		return nil
	}
	regular, known := target.Number(cluster.Workers.Count)
	attributes := target.Dict("availability", "ON_DEMAND")
	switch { // the driver counts as the first machine
	case cluster.Workers.Spot:
		attributes = target.Dict("availability", "SPOT_WITH_FALLBACK", "first_on_demand", 1)
	case cluster.Extra.Spot && known:
		attributes = target.Dict("availability", "SPOT_WITH_FALLBACK", "first_on_demand", 1+regular)
	}
	return target.Dict("aws_attributes", attributes)
}
