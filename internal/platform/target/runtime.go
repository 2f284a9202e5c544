package target

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/templates/spark"
)

// A Runtime is a version of a platform, with the versions of what it runs.
type Runtime struct {
	Name               string
	Spark, Scala, Java string // "" if unknown
	// Spare marks one that only the configuration chooses.
	Spare bool

	key string // that of the configuration which names it
	// accepted says that the configuration names it, and that none comes nearer to the source.
	accepted bool
}

// Runtimes lists a platform's versions, the oldest first.
type Runtimes []Runtime

// Choose returns the runtime that is configured under key, or else the nearest to a cluster's.
func (all Runtimes) Choose(c spark.Cluster, key, configured string) Runtime {
	nearest := all.nearest(c)
	chosen := nearest
	if configured != "" {
		chosen = all.Named(configured)
		chosen.accepted = len(chosen.stepsDown(c)) <= len(nearest.stepsDown(c))
	}
	chosen.key = key
	return chosen
}

// nearest prefers the runtimes for which the cluster's jars were built, and among
// them the oldest that is no step down.
func (all Runtimes) nearest(c spark.Cluster) Runtime {
	candidates := slices.DeleteFunc(slices.Clone(all), func(r Runtime) bool { return r.Spare })
	if alike := slices.DeleteFunc(slices.Clone(candidates), func(r Runtime) bool { return r.needsRebuild(c) }); len(alike) > 0 {
		candidates = alike
	}
	for _, r := range candidates {
		if len(r.stepsDown(c)) == 0 {
			return r
		}
	}
	return candidates[len(candidates)-1]
}

// Named knows a runtime by the first two numbers of its name.
func (all Runtimes) Named(name string) Runtime {
	var found Runtime
	if i := slices.IndexFunc(all, func(r Runtime) bool { return slices.Equal(numbers(r.Name), numbers(name)) }); i >= 0 {
		found = all[i]
	}
	if _, scala, isNamed := strings.Cut(name, "-scala"); isNamed {
		found.Scala = scala
	}
	found.Name = name
	return found
}

// Describe gives a cluster the runtime's versions.
func (r Runtime) Describe(c *spark.Cluster) {
	c.SparkVersion = r.Spark
	c.ScalaVersion = r.Scala
	c.JavaVersion = r.Java
}

// IsAtLeast reports whether its name starts with that version or a later one.
func (r Runtime) IsAtLeast(version string) bool {
	return slices.Compare(numbers(r.Name), numbers(version)) >= 0
}

// numbers returns the first two numbers of a version.
func numbers(version string) (found []int) {
	for digits := range strings.FieldsFuncSeq(version, func(r rune) bool { return r < '0' || r > '9' }) {
		if n, err := strconv.Atoi(digits); err == nil && len(found) < 2 {
			found = append(found, n)
		}
	}
	return found
}

// stepsDown returns "Java 17 to 11" for each part that is older than the cluster's.
func (r Runtime) stepsDown(c spark.Cluster) (steps []string) {
	for _, part := range []struct{ name, from, to string }{
		{"Spark", c.SparkVersion, r.Spark}, {"Scala", c.ScalaVersion, r.Scala}, {"Java", c.JavaVersion, r.Java},
	} {
		if to := numbers(part.to); to != nil && slices.Compare(to, numbers(part.from)) < 0 {
			steps = append(steps, fmt.Sprintf("%s %s to %s", part.name, part.from, part.to))
		}
	}
	return steps
}

// needsRebuild reports whether it has another major version of Spark, or another Scala.
func (r Runtime) needsRebuild(c spark.Cluster) bool {
	from, to := numbers(c.SparkVersion), numbers(r.Spark)
	otherSpark := from != nil && to != nil && from[0] != to[0]
	otherScala := c.ScalaVersion != "" && r.Scala != "" && c.ScalaVersion != r.Scala
	return otherSpark || otherScala
}

// checkRuntime warns if a cluster's jobs may not run on the runtime as they are.
func (t Task) checkRuntime(c spark.Cluster, r Runtime) {
	var d dag.Diagnostic
	switch steps := r.stepsDown(c); {
	case len(steps) > 0:
		d = dag.Warningf(t.Node.Pos, "platform-version-down", "the cluster of task %q steps down on %s %s: %s",
			t.Node.ID, t.platform.Title, r.Name, strings.Join(steps, ", ")).
			WithRemedy("Build the jobs and their libraries for the older versions, and test them. Then set %s in the configuration, to the newest that you can have.", r.key)
	case r.needsRebuild(c):
		d = dag.Warningf(t.Node.Pos, "platform-spark-version", "the cluster of task %q has %s, and on %s it gets %s",
			t.Node.ID, withScala(c.SparkVersion, c.ScalaVersion), t.platform.Title, withScala(r.Spark, r.Scala)).
			WithRemedy("Rebuild and test the jobs for that version, then set %s in the configuration.", r.key)
	default:
		return
	}
	if r.accepted {
		d.Severity, d.Remedy = dag.Note, ""
	}
	t.Report(d)
}

func withScala(sparkVersion, scala string) string {
	name := "Spark " + cmp.Or(sparkVersion, "of an unknown version")
	if scala == "" {
		return name
	}
	return name + " on Scala " + scala
}
