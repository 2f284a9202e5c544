package spark

import (
	"regexp"
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/text"
	"github.com/dagmorph/dagmorph/internal/lang/prefilter"
	"github.com/dagmorph/dagmorph/internal/platform/store"
)

var (
	// The properties and variables that name an interpreter, and the values that name one of EMR's own.
	namesProgram   = prefilter.MustCompile(`(^spark\.pyspark\.(driver\.)?python|PYSPARK_(DRIVER_)?PYTHON|JAVA_HOME)$`)
	programOfImage = regexp.MustCompile(`^/(usr/bin|usr/lib/jvm|etc/alternatives)/`)
)

// programs returns properties or variables, less those that name a Python or a Java which
// the platform lacks. One rule holds for all, so that a driver and its executors get the same.
func (f fitting) programs(all dag.Dict) dag.Dict {
	return slices.DeleteFunc(slices.Clone(all), func(e dag.Entry) bool {
		return namesProgram.MatchString(e.Key) && !f.keepsProgram(e.Key, strings.TrimSpace(f.known(e.Value)))
	})
}

func (f fitting) keepsProgram(key, path string) bool {
	isOfEMR := programOfImage.MatchString(path)
	isInArchive := strings.Contains(path, "/") && !strings.HasPrefix(path, "/") && !strings.HasPrefix(path, text.Hole)
	switch {
	case isInArchive, path == "python3", isOfEMR && f.Traits.EMRRuntime:
	case path == "/usr/bin/python3":
		reportOnce(f.rw, dag.Notef(f.node.Pos, "platform-changed", "%s is left out, since %s has its own Python", key, f.Name))
		return false
	case isOfEMR:
		f.warn("emr-not-carried", "Test the jobs with the platform's own, or name another under spark_conf in the configuration.",
			"%s is left out, since %s is a path on the source's machines", key, path)
		return false
	case !f.storage.configured(text.Of(dag.String(path))):
		f.warn("emr-not-carried", "Install it where the jobs run and name its folder under storage in the configuration, or ship it with --archives.",
			"%s names %s, which the source's machines had and %s may lack", key, strings.ReplaceAll(path, text.Hole, "…"), f.Name)
	}
	return true
}

var namesSearchPath = prefilter.MustCompile(`^spark\.(driver|executor)\.extra(Class|Library)Path$`)

// checkSearchPath warns of a URL among the places where a JVM looks for its libraries, as
// when the folder of a jar has been mapped to a bucket. Java passes it over in silence.
func (f fitting) checkSearchPath(key, path string) {
	if namesSearchPath.MatchString(key) && len(store.Find(path)) > 0 {
		f.warn("platform-differs", "A job that has the library among its jars may do without the setting. Otherwise install it on the machines, and mark its folder keep under storage.",
			"%s names a place in object storage, and Java searches only the disk", key)
	}
}
