// Package sparksubmit is the source for tasks that run spark-submit: through the
// operator of Spark's provider, or as the command of a BashOperator or an SSHOperator.
package sparksubmit

import (
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/platform/source"
	"github.com/dagmorph/dagmorph/internal/platform/store"
	"github.com/dagmorph/dagmorph/templates/spark"
)

const provider = "airflow.providers.apache.spark."

// Platform returns the source.
func Platform() *source.Platform {
	const title = "spark-submit"
	return &source.Platform{
		Name: "spark-submit", Title: title, Place: "cluster", Work: "job",
		Operators: []source.Operator{
			{
				Class: provider + "operators.spark_submit.SparkSubmitOperator", Role: source.Submits, ID: "conn_id", Default: "spark_default",
				Takes: func(n dag.Node) bool { return !n.Class.Is(provider + "operators.spark_jdbc.SparkJDBCOperator") },
				Reads: slices.Concat(operatorOptions.Arguments(), tracking(), []string{"application", "application_args", "conf", "env_vars"}),
				Read:  readOperator,
			},
			{
				Class: "airflow.providers.standard.operators.bash.BashOperator", Role: source.Submits,
				Takes: isSubmit("bash_command"),
				Reads: []string{"bash_command", "env", "append_env", "output_encoding"},
				Read:  readBash,
			},
			{
				Class: "airflow.providers.ssh.operators.ssh.SSHOperator", Role: source.Submits,
				Takes: isSubmit("command"),
				Reads: slices.Concat(sessionArguments(), []string{"command", "environment", "ssh_conn_id", "remote_host"}),
				Read:  readSSH,
			},
		},
		Owns:     func(class string) bool { return strings.HasPrefix(class, provider) },
		Existing: Cluster(title, spark.WorkerDisk),
		Stores:   store.Buckets(),
	}
}
