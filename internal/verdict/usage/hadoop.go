package usage

import (
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
)

// This file knows the clients of a Hadoop cluster's own services: HDFS, Hive and YARN.

// IsHadoop reports whether a canonical name lies in a library for one of them.
func IsHadoop(name string) bool {
	libraries := []string{
		provider + "apache.hive.", provider + "apache.hdfs.", "airflow.hooks.hive_hooks.", "airflow.hooks.hdfs_hook.", "airflow.macros.hive.",
		"hdfs.", "snakebite.", "pyhive.hive.", "hmsclient.", "pyarrow.hdfs.", "pyarrow.fs.HadoopFileSystem", "skein.",
	}
	return slices.ContainsFunc(libraries, func(start string) bool { return strings.HasPrefix(name, start) })
}

func mayRunHadoop(script string) bool {
	programs := []string{"hadoop", "hdfs", "yarn", "hive", "beeline"}
	return slices.ContainsFunc(programs, func(program string) bool { return strings.Contains(script, program) })
}

// hadoopCommands returns the uses of the commands of a script that run such a client.
func hadoopCommands(script string) (uses []dag.Use) {
	if !mayRunHadoop(script) {
		return nil
	}
	clients := []string{"hadoop fs", "hadoop jar", "hadoop distcp", "hdfs dfs", "yarn jar", "yarn application", "hive -e", "hive -f", "beeline"}
	for _, words := range commands(script) {
		for _, client := range clients {
			if runs(words, client) {
				uses = append(uses, dag.Use{Kind: Hadoop, Name: client, Sure: true})
			}
		}
	}
	return uses
}
