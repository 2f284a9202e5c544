package usage

import "github.com/dagmorph/dagmorph/dag"

// This file knows the clients of a Hadoop cluster's own services: HDFS, Hive and YARN.

var (
	hadoopLibraries = []string{
		provider + "apache.hive.", provider + "apache.hdfs.", "airflow.hooks.hive_hooks.", "airflow.hooks.hdfs_hook.", "airflow.macros.hive.",
		"hdfs.", "snakebite.", "pyhive.hive.", "hmsclient.", "pyarrow.hdfs.", "pyarrow.fs.HadoopFileSystem", "skein.",
	}
	hadoopClients = []string{"hadoop fs", "hadoop jar", "hadoop distcp", "hdfs dfs", "yarn jar", "yarn application", "hive -e", "hive -f", "beeline"}
)

// IsHadoop reports whether a canonical name lies in a library for one of them.
func IsHadoop(name string) bool { return startsWithAny(name, hadoopLibraries) }

// hadoopCommands returns the uses of the commands of a script that run such a client.
func hadoopCommands(script string) (uses []dag.Use) {
	for words := range commands(script) {
		line := lineOf(words)
		for _, client := range hadoopClients {
			if line.runs(client) {
				uses = append(uses, dag.Use{Kind: Hadoop, Name: client, Sure: true})
			}
		}
	}
	return uses
}
