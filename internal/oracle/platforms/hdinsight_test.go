package platforms

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/platform/target"
	"github.com/dagmorph/dagmorph/templates/hdinsight"
	"github.com/dagmorph/dagmorph/templates/spark"
)

func hdinsightScenarios() []scenario {
	const lake = "wasbs://lake@account.blob.core.windows.net"
	const password = `pa$$ 'w0rd" of-the-cluster`
	created := func(o outcome) string { return o.other["create"].runs("az")[0][3] }
	return []scenario{neutral("hdinsight", hdinsight.Template(hdinsight.Config{ProxyUser: "etl"}), []step{
		{id: "create", task: spark.CreateCluster{Cluster: cluster()}, check: func(t *testing.T, o outcome) {
			require.Len(t, o.runs("az"), 3)
			assert.Regexp(t, `^h[0-9a-f]{10}[a-z0-9]{1,34}$`, o.runs("az")[1][3])
			assert.Equal(t, []string{
				"--resource-group", "data team", "--type", "spark", "--version", "5.1",
				"--headnode-size", "Standard_E4ads_v5", "--workernode-size", "Standard_E8ads_v5", "--workernode-count=5",
				"--storage-account=account", "--http-user=admin", "--http-password=" + password, "--ssh-user=admin", "--ssh-password=" + password,
				"--cluster-configurations", `{"hive-site": {"hive.note": "it's \"$x\""}}`, "--tags", "Cost Center=Data Team", "--output", "none",
			}, o.runs("az")[1][4:])
		}},
		{id: "create_again", task: spark.CreateCluster{Cluster: cluster()}, check: called("az")},
		{id: "jar", task: jarJob(), want: want{
			"livy/file": `"` + lake + `/app.jar"`, "livy/className": `"acme.Main"`, "livy/jars": `["` + lake + `/lib.jar"]`,
			"livy/args": `["--in", "` + lake + `/in"]`, "livy/executorMemory": `"4g"`, "livy/numExecutors": `6`, "livy/proxyUser": `"etl"`,
			"livy/conf/spark.speculation": `"true"`, "livy/conf/spark.jars.packages": `"a:b:1,c:d:2"`, "livy/conf/spark.executorEnv.STAGE": `"test"`,
		}, check: func(t *testing.T, o outcome) {
			assert.Equal(t, created(o)+".azurehdinsight.net", o.at("livy/host"))
		}},
		{id: "livy_words", task: inClusterMode(pythonJob("s3://lake/job.py", hard())), check: unchangedAt("livy/args")},
		{id: "submit_words", task: pythonJob("/home/hadoop/job.py", hard()), check: unchangedAt("spark-submit/args")},
		{id: "ssh_fails", task: shellJob(list("FAIL")), state: failed, want: want{"program/args": `["FAIL"]`}, check: func(t *testing.T, o outcome) {
			assert.Equal(t, created(o)+"-ssh.azurehdinsight.net", o.at("ssh/host"))
		}},
		{id: "copy", task: copyJob(spark.Copy{From: dag.String("s3://lake/my data"), To: dag.String("hdfs:///in"), Tree: true}),
			check: ran("hadoop", []string{"distcp", "-overwrite", lake + "/my data", "/in"})},
		{id: "hadoop", task: on(cluster(), spark.Job{Hadoop: &spark.Hadoop{
			Jar: dag.String("s3://lake/count.jar"), Class: dag.String("Count"), Args: list("a b"), Properties: target.Dict("note", "c d")}}),
			want: want{"hadoop/args": `["jar", "./count.jar", "Count", "a b"]`, "hadoop/java": `"'-Dnote=c d'"`}},
		{id: "hive", task: on(cluster(), spark.Job{Hive: &spark.Hive{Script: dag.String("s3://lake/q.hql"), Variables: target.Dict("day", "a b")}}),
			check: ran("beeline", []string{"-u", "jdbc:hive2://headnodehost:10001/;transportMode=http", "--hivevar", "day=a b", "-f", "./q.hql"})},
		{id: "delete", task: spark.DeleteCluster{Cluster: cluster()}, check: func(t *testing.T, o outcome) {
			ran("az", []string{"hdinsight", "delete", "--name", created(o), "--resource-group", "data team", "--yes"})(t, o)
		}},
	}, sensors()),
		neutral("hdinsight_lake", hdinsight.Template(hdinsight.Config{DataLake: true, ManagedIdentity: "identity", CreateFlags: []string{"FAIL"}}), append(sensors()[3:],
			step{id: "exact", task: waitFor(false, "in/ready.json")},
			step{id: "missing_folder", task: waitFor(true, "nowhere/*.csv"), state: notFound},
			step{id: "create_fails", task: spark.CreateCluster{Cluster: cluster()}, state: failed, want: want{"az/args/1": `"create"`}},
		)),
	}
}
