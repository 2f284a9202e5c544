package jobrun

import (
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/platform/source/emr"
)

const sparkDefaults = "spark-defaults"

// clientProperties returns, with a prefix, the settings of Hadoop's and Hive's files
// that a job can take for itself. The other files are lost.
func (run *Run) clientProperties(prefix string) (properties dag.Dict) {
	for _, file := range run.Properties {
		settings, _ := file.Value.(dag.Dict)
		switch file.Key {
		case sparkDefaults:
		case "core-site", "hive-site":
			for _, e := range settings {
				properties = properties.With(prefix+e.Key, e.Value)
			}
		default:
			run.Lost = append(run.Lost, "the configuration "+file.Key)
		}
	}
	return properties
}

// Portable returns those Spark properties that mean the same wherever Spark runs. It
// enters the driver's environment in s, and the others as lost.
func Portable(s *emr.Settings, properties dag.Dict) (portable dag.Dict) {
	for _, e := range s.Portable("its Spark properties", nil, properties) {
		_, variable, setsDriverEnv := strings.Cut(e.Key, ".driverEnv.")
		onlyHere := strings.HasPrefix(e.Key, "spark.emr-serverless.") || strings.HasPrefix(e.Key, "spark.kubernetes.")
		switch {
		case onlyHere && setsDriverEnv:
			s.Env = s.Portable("its environment", s.Env, dag.Dict{{Key: variable, Value: e.Value}})
		case onlyHere:
			s.Lost = append(s.Lost, e.Key)
		case e.Key == "spark.executorEnv.JAVA_HOME": // a path in EMR's image
			s.Dropped = append(s.Dropped, e.Key)
		default:
			portable = append(portable, e)
		}
	}
	return portable
}
