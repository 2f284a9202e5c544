package emrserverless

import (
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/platform/source/emr"
	"github.com/dagmorph/dagmorph/internal/platform/target"
	"github.com/dagmorph/dagmorph/templates/spark"
)

// withJava returns conf with the service's own folder for each Java that it names on
// EMR's machines. Those have more versions, other names for them, and maybe other CPUs.
func (c Config) withJava(t target.Task, cluster spark.Cluster, conf dag.Dict) dag.Dict {
	release := target.Describe(t.Usual(c.release(t, cluster))[0])
	for _, key := range []string{"spark.emr-serverless.driverEnv.JAVA_HOME", "spark.executorEnv.JAVA_HOME"} {
		home, _ := conf.Get(key).(dag.String)
		isOfEMR := strings.HasPrefix(string(home), "/usr/lib/jvm/") || strings.HasPrefix(string(home), "/etc/alternatives/")
		if !isOfEMR || c.SparkConf[key] == string(home) {
			continue
		}
		switch version := emr.JavaVersion(string(home)); {
		case version == "", version == "8" && isBefore(release, "7.0"): // the release's own
			conf = conf.Without(key)
		case hasJava(release, version):
			conf = conf.With(key, dag.String(c.javaHome(version)))
		default:
			conf = conf.Without(key)
			t.Differs(release+" has no Java "+version+" there, so JAVA_HOME is left out",
				"Test the jobs on the release's own Java. From emr-6.11.0 on, JAVA_HOME may name Java 8 or 17.")
		}
	}
	return conf
}

func hasJava(release, version string) bool {
	return version == "8" || version == "17" && !isBefore(release, "6.11")
}

func (c Config) javaHome(version string) string {
	if version == "8" {
		version = "1.8.0"
	}
	architecture := "x86_64"
	if c.Application["architecture"] == "ARM64" {
		architecture = "aarch64"
	}
	return "/usr/lib/jvm/java-" + version + "-amazon-corretto." + architecture + "/"
}
