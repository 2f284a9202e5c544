package emrserverless

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/text"
	"github.com/dagmorph/dagmorph/internal/platform/source/emr"
	"github.com/dagmorph/dagmorph/internal/platform/target"
	"github.com/dagmorph/dagmorph/templates/spark"
)

// The provider's operators for applications will not do. The one that creates
// renders no template and makes another application on each try, and the one that
// deletes fails if there is none.
func (c Config) create(t target.Task, cluster spark.Cluster) error {
	if c.ApplicationID != "" {
		checkOwnApplication(t, cluster)
		t.Provide(target.Setting(c.ApplicationID))
		return nil
	}
	if c.Application["networkConfiguration"] == nil {
		t.Needs("without a networkConfiguration under application in the configuration, jobs reach neither your VPC nor the internet")
	}
	request := target.Dict(
		"name", name(cluster),
		"type", "SPARK",
		"releaseLabel", c.release(t, cluster),
		"tags", tags(t, cluster),
		target.Configured(c.Application),
	)
	t.Offer(cluster, target.Offer{
		Limit:     c.limit(),
		Executors: true,
		SizeKeys:  "maximumCapacity under application",
		Runtime:   c.runtime(cluster, request.Get("releaseLabel")),
	})
	t.Provide(dag.Ref{Node: t.Node.ID, Target: true})
	access := c.hookAccess(cluster)
	t.UsesAWSHook(access)
	return t.Write(pythonOperator,
		"python_callable", target.CreateApplication(),
		"op_kwargs", target.Dict("request", request, "access", access),
		"do_xcom_push", true,
	)
}

// checkOwnApplication says what the user's application, whose release is not known, must run.
func checkOwnApplication(t target.Task, cluster spark.Cluster) {
	switch own := (target.Runtime{Name: cluster.SparkVersion}); {
	case cluster.SparkVersion == "":
	case own.IsAtLeast(emr.SparkVersion(firstRelease)):
		t.Needs("the application under application_id needs a release with Spark %s on Scala %s, as the cluster had", cluster.SparkVersion, cluster.ScalaVersion)
	default:
		t.Report(dag.Warningf(t.Node.Pos, "platform-spark-version", "the cluster of task %q has Spark %s on Scala %s, and every application of EMR Serverless has at least Spark 3.2 on Scala 2.12",
			t.Node.ID, cluster.SparkVersion, cluster.ScalaVersion).
			WithRemedy("Rebuild and test the jobs for the release of the application under application_id, and name that as the source's ReleaseLabel."))
	}
}

// firstRelease is the oldest that the service has.
const firstRelease = "emr-6.6.0"

var numberedRelease = regexp.MustCompile(`^emr-\d+\.\d+`)

// isBefore reports whether a label is known to be that of a release before a version.
func isBefore(label, version string) bool {
	return numberedRelease.MatchString(label) && !target.Runtime{Name: label}.IsAtLeast(version)
}

func (c Config) delete(t target.Task, cluster spark.Cluster) error {
	if c.ApplicationID != "" || cluster.Existing {
		t.Changed("an application that the DAG does not create stays, and stops by itself when it is idle")
		return nil
	}
	access := c.hookAccess(cluster)
	t.UsesAWSHook(access)
	return t.Write(pythonOperator,
		"python_callable", target.DeleteApplication(),
		"op_kwargs", target.Dict("name", name(cluster), "access", access),
	)
}

// applicationID returns the id of the application that stands for a cluster.
func (c Config) applicationID(cluster spark.Cluster) dag.Value {
	switch {
	case c.ApplicationID != "":
		return target.Setting(c.ApplicationID)
	case cluster.Existing:
		return target.Text(cluster.Name)
	}
	return dag.Concat{dag.Ref{Node: cluster.ID}}
}

func name(cluster spark.Cluster) dag.Value {
	const longest = 64
	slug := target.ClusterSlug(cluster, "-", longest-1-target.TokenLength)
	return dag.Join(dag.String(slug+"-"), target.ClusterToken(cluster))
}

// access returns the arguments by which an operator reaches the account. The
// provider's waiters give up on any error of the service that the client's own
// retries let through, and leave the job running, so those last for minutes.
func (c Config) access(cluster spark.Cluster) dag.Dict {
	patient := target.Dict("retries", target.Dict("mode", "standard", "max_attempts", 20))
	arguments := target.Dict(cluster.Access, "aws_conn_id", c.ConnID, "region_name", target.Setting(c.Region))
	switch own := arguments.Get("botocore_config").(type) {
	case nil, dag.Null:
		return arguments.With("botocore_config", patient)
	case dag.Dict:
		if own.Get("retries") == nil {
			return arguments.With("botocore_config", target.Merge(own, patient))
		}
	}
	return arguments
}

// hookAccess is access in the words of the provider's hook.
func (c Config) hookAccess(cluster spark.Cluster) dag.Dict {
	arguments := c.access(cluster)
	return arguments.Without("botocore_config").With("config", arguments.Get("botocore_config"))
}

// release returns the label of a cluster's application: the source's own, where
// EMR Serverless has it. It starts at 6.6, and has no patch releases.
func (c Config) release(t target.Task, cluster spark.Cluster) dag.Value {
	if c.Release != "" {
		return target.Setting(c.Release)
	}
	if label, isSet := c.Application["releaseLabel"].(string); isSet {
		return target.Setting(label)
	}
	label := text.Of(t.Usual(cmp.Or(cluster.Release, dag.Value(dag.String(""))))[0])
	var major, minor int
	_, err := fmt.Sscanf(label.Known, "emr-%d.%d", &major, &minor)
	switch {
	case label.Known == "":
		return dag.String(releaseWith(cluster.SparkVersion))
	case err != nil:
		return target.Text(cluster.Release)
	case isBefore(label.Known, firstRelease):
		return dag.String("emr-6.15.0")
	}
	if unpatched := fmt.Sprintf("emr-%d.%d.0", major, minor); unpatched != label.Known {
		return dag.String(unpatched)
	}
	return target.Text(cluster.Release)
}

// runtime returns the versions of the release that an application gets.
func (c Config) runtime(cluster spark.Cluster, label dag.Value) target.Runtime {
	of := func(name string) target.Runtime {
		var versions spark.Cluster
		emr.SetVersions(&versions, name)
		return target.Runtime{Name: name, Spark: versions.SparkVersion, Scala: versions.ScalaVersion, Java: versions.JavaVersion}
	}
	given := of(target.Describe(label))
	namesJava := cluster.Env.Get("JAVA_HOME") != nil
	if namesJava && hasJava(given.Name, cluster.JavaVersion) {
		given.Java = cluster.JavaVersion
	}
	if c.Release == "" {
		return target.Runtimes{given}.Choose(cluster, "release_label", "")
	}
	// The service has every version that a source can have.
	own := target.Runtime{Spark: cluster.SparkVersion, Scala: cluster.ScalaVersion, Java: cluster.JavaVersion}
	return target.Runtimes{own, given}.Choose(cluster, "release_label", given.Name)
}

// releaseWith returns a release for a version of Spark, which may be "".
func releaseWith(sparkVersion string) string {
	switch sparkVersion {
	case "3.2":
		return "emr-6.7.0"
	case "3.3":
		return "emr-6.11.0"
	case "3.4":
		return "emr-6.15.0"
	}
	return "emr-7.5.0"
}

// tagText matches what EMR Serverless takes in a tag, which is less than EC2 does.
var tagText = regexp.MustCompile(`^[A-Za-z0-9 /_.:=+@-]*$`)

func tags(t target.Task, cluster spark.Cluster) (kept dag.Dict) {
	var lost []string
	for _, tag := range target.Prefixed("", cluster.Labels) {
		known := strings.ReplaceAll(text.Of(tag.Value).Known, text.Hole, "")
		if tagText.MatchString(tag.Key + known) {
			kept = append(kept, tag)
		} else {
			lost = append(lost, tag.Key)
		}
	}
	t.Dropped("tags with characters that an application's may not have", lost, "Spell them with ASCII letters, digits, spaces and /_.:=+@-.")
	return kept
}
