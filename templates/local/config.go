package local

import (
	"errors"
	"strings"

	"github.com/dagmorph/dagmorph/internal/platform/target"
	"github.com/dagmorph/dagmorph/templates/spark"
)

// Config adapts the conversion to one machine. The zero Config works: what only
// the user can know is then read from Airflow Variables. [Sample] explains each
// setting and gives its default.
type Config struct {
	spark.Config `yaml:",inline"`

	Root        string            `yaml:"root"`
	ConnID      string            `yaml:"conn_id"`
	ExamplesJar string            `yaml:"examples_jar"`
	SparkConf   map[string]string `yaml:"spark_conf"`
	Defaults    spark.Defaults    `yaml:"defaults"`
}

// Validate reports each setting that cannot work.
func (c Config) Validate() error {
	absolute := c.Root == "" || strings.HasPrefix(c.Root, "/") || strings.HasPrefix(c.Root, "{{")
	return errors.Join(
		target.Validate(c, bashOperator, submitOperator),
		target.Invalid(!absolute, "root", "must be an absolute path"),
	)
}

// Sample is a configuration file that explains the local platform's own settings.
const Sample = `## The folder that holds a folder for each S3 bucket that "storage" does not map.
## Default: the Variable local_storage_root.
# root: /srv/data

## The connection whose host is Spark's master, such as local[*].
# conn_id: spark_default

## Spark's own examples, if a job runs one. Default: the Variable spark_examples_jar.
# examples_jar: /opt/spark/examples/jars/spark-examples.jar

## The Spark properties of every job that does not set its own.
# spark_conf:
#   spark.sql.shuffle.partitions: "8"

## More arguments for each task of an operator.
# defaults:
#   SparkSubmitOperator: {verbose: true}
`
