package kubernetes

import (
	"github.com/dagmorph/dagmorph/internal/platform/target"
	"github.com/dagmorph/dagmorph/templates/spark"
)

// Config adapts the conversion to one Kubernetes cluster. The zero Config works:
// what only the user can know is then read from Airflow Variables. [Sample]
// explains each setting and gives its default.
type Config struct {
	spark.Config `yaml:",inline"`

	ConnID         string `yaml:"kubernetes_conn_id"`
	Namespace      string `yaml:"namespace"`
	ServiceAccount string `yaml:"service_account"`
	Image          string `yaml:"image"`
	SparkVersion   string `yaml:"spark_version"`

	Spec      map[string]any    `yaml:"spec"`
	SparkConf map[string]string `yaml:"spark_conf"`
	Defaults  spark.Defaults    `yaml:"defaults"`
}

// Validate reports each setting that cannot work.
func (c Config) Validate() error {
	return target.Validate(c, submitOperator)
}

// Sample is a configuration file that explains Kubernetes' own settings.
const Sample = `## Where applications run. Default: as shown, which is what the Spark operator's
## Helm chart sets up.
# kubernetes_conn_id: kubernetes_default
# namespace: default
# service_account: spark-operator-spark

## The image with Spark and the connector for your storage, and its version of Spark.
## Default: the Variable spark_image; the source's version, or else 3.5.
# image: registry.example.com/spark:3.5.6
# spark_version: 3.5.6

## Laid over the spec of each SparkApplication.
# spec:
#   imagePullSecrets: [registry]
#   executor: {nodeSelector: {pool: spark}}

## The Spark properties of every job that does not set its own.
# spark_conf:
#   spark.sql.shuffle.partitions: "400"

## More arguments for each task of an operator.
# defaults:
#   SparkKubernetesOperator: {startup_timeout_seconds: 1800}
`
