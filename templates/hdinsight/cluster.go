package hdinsight

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/dag/airflow"
	"github.com/dagmorph/dagmorph/internal/lang/shell"
	"github.com/dagmorph/dagmorph/internal/platform/target"
	"github.com/dagmorph/dagmorph/templates/spark"
)

// name returns the cluster's name. It is a host name, unique in all of Azure,
// and its first six characters must be unique within a virtual network, so the
// token comes first. Within such a network it may have 45 characters.
func (c *converter) name(cluster spark.Cluster) dag.Value {
	if cluster.Existing {
		return cluster.Name
	}
	const limit = 45 - len("h") - target.TokenLength
	var scope []dag.Value
	if c.Create == nil || c.ResourceGroup != "" {
		scope = append(scope, c.resourceGroup)
	}
	return dag.Join(dag.String("h"), target.ClusterToken(cluster, scope...), dag.String(target.ClusterSlug(cluster, "", limit)))
}

// whichEnv returns the variables for the flags that name a cluster. Values reach az
// through the environment, so that the log of the command shows none of them.
func (c *converter) whichEnv(name dag.Value) dag.Dict {
	return target.Dict("CLUSTER_NAME", target.Text(name), c.scope)
}

// An input is a flag of az, with the variable that holds its value.
type input struct {
	flag     dag.Value
	variable dag.Entry
}

func newInput(flag, variable string, value dag.Value) input {
	return input{dag.String(flag + `="$` + variable + `"`), dag.Entry{Key: variable, Value: target.Text(value)}}
}

// accessInputs returns the inputs that give each cluster its storage and its users.
func (c *converter) accessInputs() []input {
	inputs := []input{newInput("--storage-account", "STORAGE_ACCOUNT", c.storageAccount)}
	if c.DataLake {
		identity := target.SettingOrVariable(c.ManagedIdentity, "hdinsight_managed_identity")
		inputs = append(inputs, newInput("--storage-account-managed-identity", "IDENTITY", identity))
	}
	inputs = append(inputs,
		newInput("--http-user", "HTTP_USER", connection(c.LivyConnID, "login")),
		newInput("--http-password", "HTTP_PASSWORD", connection(c.LivyConnID, "password")),
		newInput("--ssh-user", "SSH_USER", connection(c.SSHConnID, "login")))
	if c.SSHPublicKey != "" {
		return append(inputs, newInput("--ssh-public-key", "SSH_PUBLIC_KEY", target.Setting(c.SSHPublicKey)))
	}
	return append(inputs, newInput("--ssh-password", "SSH_PASSWORD", connection(c.SSHConnID, "password")))
}

// settle starts the script that creates a cluster. A retry, or a later run of a shared
// cluster, may find one there: it waits for Azure's work on that, and removes it if it
// has failed. `az hdinsight wait` would not do, since it succeeds when it times out.
// Status 3 is az's for a resource that does not exist.
const settle = `set -e
settle() {
  while :; do
    state=$(az hdinsight show WHICH \
      --query properties.provisioningState --output tsv) || [ $? = 3 ]
    case $state in ""|Succeeded|Failed|Canceled) return ;; esac
    sleep 30
  done
}
settle
case $state in Failed|Canceled) az hdinsight delete WHICH --yes ;; esac
`

func (c *converter) create(t target.Task, cluster spark.Cluster) error {
	name := c.name(cluster)
	t.Provide(name)
	t.WarnOfTimeout(cluster)
	if c.Create != nil {
		t.DropBootstrap(cluster, "Have your own operator run them.")
		t.Offer(cluster, target.Offer{})
		return t.WriteOwn(c.Create, name)
	}
	t.ReportOnce(c.needsAz)
	machines := c.machines(t, cluster)
	env := c.whichEnv(name)
	lines := dag.List{dag.String("az hdinsight create " + c.which)}
	flag := func(name string, words ...dag.Value) {
		if len(words) > 0 && words[0] != nil {
			lines = append(lines, shell.Format(name+" %s", dag.List(words)))
		}
	}
	give := func(inputs ...input) {
		env = slices.Grow(env, len(inputs))
		for _, in := range inputs {
			if in.variable.Value != nil {
				lines = append(lines, in.flag)
				env = append(env, in.variable)
			}
		}
	}

	flag("--type spark --version", machines.version)
	flag("--headnode-size", machines.head)
	flag("--workernode-size", machines.worker)
	give(newInput("--workernode-count", "WORKERS", machines.count))
	give(c.access...)
	flag("--cluster-configurations", configurations(t, cluster))
	flag("--tags", tags(t, cluster.Labels)...)
	if len(c.CreateFlags) > 0 {
		var words dag.List
		for _, word := range c.CreateFlags {
			words = append(words, cmp.Or(target.Setting(word), dag.Value(dag.String(""))))
		}
		lines = append(lines, shell.Format("%s", words))
	}
	lines = append(lines, dag.String("--output none"))
	reportLosses(t, cluster)

	script := dag.Join(
		c.settle,
		dag.String("if [ \"$state\" != Succeeded ]; then\n  "),
		target.Joined(lines, " \\\n    "),
		dag.String("\n  settle\n"),
		dag.String(`  [ "$state" = Succeeded ] || { echo "The cluster's state is $state." >&2; exit 1; }`),
		dag.String("\nfi\n"),
		c.scriptActions(t, cluster),
		dag.String(`echo $CLUSTER_NAME`))
	return t.Write(bashOperator, "bash_command", script, "env", env, "append_env", true)
}

// delete relies on Azure, for which deleting what does not exist is a success.
func (c *converter) delete(t target.Task, cluster spark.Cluster) error {
	if c.Delete != nil {
		return t.WriteOwn(c.Delete, c.name(cluster))
	}
	t.ReportOnce(c.needsAz)
	env := c.whichEnv(c.name(cluster))
	return t.Write(bashOperator, "bash_command", "az hdinsight delete "+c.which+" --yes", "env", env, "append_env", true)
}

func connection(id, field string) dag.Value {
	if strings.Trim(id, "abcdefghijklmnopqrstuvwxyz_") == "" {
		return airflow.Jinja("conn." + id + "." + field)
	}
	return airflow.Jinja("conn[$]."+field, dag.String(id))
}

// configurations returns, as JSON, the files that HDInsight names as Hadoop does.
// Spark's defaults go with each job instead, since their file's name here
// changes with the version.
func configurations(t target.Task, cluster spark.Cluster) dag.Value {
	known := []string{"capacity-scheduler", "core-site", "hdfs-site", "hive-site", "mapred-site", "tez-site", "yarn-site"}
	var kept dag.Dict
	var dropped []string
	for _, file := range cluster.Properties {
		settings, isDict := file.Value.(dag.Dict)
		switch {
		case isDict && slices.Contains(known, file.Key):
			kept = append(kept, dag.Entry{Key: file.Key, Value: inContainer(target.Prefixed("", settings))})
		case !isDict || file.Key != target.SparkDefaults:
			dropped = append(dropped, file.Key)
		}
	}
	t.Dropped("configuration files", dropped, "Pass what you need of them under create_flags or spark_conf.")
	if kept == nil {
		return nil
	}
	return asJSON(kept)
}

func asJSON(v dag.Value) dag.Value {
	switch v := v.(type) {
	case dag.String:
		text, _ := json.Marshal(string(v))
		return dag.String(text)
	case dag.Dict:
		var members dag.List
		for _, e := range v {
			members = append(members, dag.Join(asJSON(dag.String(e.Key)), dag.String(": "), asJSON(e.Value)))
		}
		return dag.Join(dag.String("{"), cmp.Or(target.Joined(members, ", "), dag.Value(dag.String(""))), dag.String("}"))
	}
	return airflow.Jinja("$ | string | tojson", v)
}

func tags(t target.Task, labels dag.Dict) (words dag.List) {
	var dropped []string
	for _, e := range labels {
		if e.Key == "" || e.Key[0] == '-' || strings.ContainsAny(e.Key, `<>%&\?/=`) {
			dropped = append(dropped, e.Key)
			continue
		}
		words = append(words, dag.Join(dag.String(e.Key+"="), target.Text(e.Value)))
	}
	t.Dropped("tags whose names Azure forbids", dropped, "Rename them.")
	return words
}

func reportLosses(t target.Task, cluster spark.Cluster) {
	var missing []string
	for _, application := range cluster.Applications {
		if !slices.Contains([]string{"hadoop", "spark", "hive", "livy", "tez", "zookeeper", "zeppelin", "ganglia", "hue"}, application) {
			missing = append(missing, application)
		}
	}
	t.Dropped("applications", missing, "Install those that a job needs with a script action.")
	if cluster.IdleSeconds != nil {
		t.Dropped("its deletion when idle", []string{target.Describe(cluster.IdleSeconds) + " seconds"},
			"HDInsight has no such timer. Make sure that a task deletes the cluster after every failure too.")
	}
	if cluster.Workers.Spot || cluster.Extra.Spot || cluster.Master.Spot {
		t.Changed("HDInsight has no spot machines, so all are at the regular price")
	}
}
