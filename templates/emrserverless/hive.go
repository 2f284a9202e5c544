package emrserverless

import (
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/platform/target"
	"github.com/dagmorph/dagmorph/templates/spark"
)

// hiveRun returns the run of a Hive script. An application has one engine, and those
// that stand for clusters have Spark, so it goes to one of the user's.
func (c Config) hiveRun(t target.Task, job spark.Job) (run, error) {
	hive := job.Hive
	if hive.Script == nil {
		return run{}, t.Refuse("takes a Hive query only as a file on S3", "Put the query there, and run it with -f.")
	}
	ofCluster, _ := job.Cluster.Properties.Get("hive-site").(dag.Dict)
	properties := target.Prefixed("", target.Merge(ofCluster, hive.Properties))
	var inConfiguration, onLine dag.Dict
	for _, e := range properties {
		if hasRoom(inConfiguration, e) {
			inConfiguration = append(inConfiguration, e)
		} else {
			onLine = append(onLine, e)
		}
	}
	variables := target.Prefixed("", hive.Variables)
	for _, e := range slices.Concat(variables, onLine) {
		if needsQuotes(e) {
			return run{}, refuseQuotes(t, e.Key)
		}
	}
	t.Dropped("the cluster's configuration files", filesBesideHives(job.Cluster),
		"Set what the script needs of them with -hiveconf, or in the runtimeConfiguration of your application for Hive.")
	if !slices.ContainsFunc(properties, namesMetastore) {
		t.Report(dag.Warningf(t.Node.Pos, "platform-dropped", "task %q loses the cluster's metastore on EMR Serverless: its tables are now those of the Glue Data Catalog, which outlast the run", t.Node.ID).
			WithRemedy("Check that the script can find its tables there from an earlier run, and that the Spark jobs which read them use Glue too."))
	}
	t.Needs("Hive scripts need an application of the type HIVE, whose hive.exec.scratchdir and hive.metastore.warehouse.dir are on S3")
	return run{
		application: target.SettingOrVariable(c.HiveApplicationID, "emr_serverless_hive_application_id"),
		driver: target.Dict("hive", target.Dict(
			"query", target.Text(hive.Script),
			"parameters", target.Joined(slices.Concat(target.Assignments("--hivevar", variables), target.Assignments("--hiveconf", onLine)), " "))),
		classification: "hive-site",
		properties:     inConfiguration,
	}, nil
}

// filesBesideHives returns the cluster's configuration files that Hive may read, but for its own.
func filesBesideHives(c spark.Cluster) (files []string) {
	for _, file := range c.Properties {
		if file.Key != "hive-site" && !strings.HasPrefix(file.Key, "spark") {
			files = append(files, file.Key)
		}
	}
	return files
}

func namesMetastore(property dag.Entry) bool {
	return slices.Contains([]string{"hive.metastore.client.factory.class", "hive.metastore.uris", "javax.jdo.option.ConnectionURL"}, property.Key)
}
