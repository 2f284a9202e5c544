package emr

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"github.com/dagmorph/dagmorph/templates/spark"
)

// A release is the first of those that have the same versions.
type release struct {
	major, minor       int
	spark, scala, java string
}

func releaseOf(label string) release {
	var major, minor int
	label = strings.Replace(strings.ToLower(strings.TrimSpace(label)), "emr-spark-", "emr-", 1)
	if _, err := fmt.Sscanf(label, "emr-%d.%d", &major, &minor); err != nil {
		return release{}
	}
	for _, since := range []release{
		{9, 0, "", "", ""},
		{8, 0, "4.0", "2.13", "17"},
		{7, 0, "3.5", "2.12", "17"},
		{6, 12, "3.4", "2.12", "8"}, {6, 8, "3.3", "2.12", "8"}, {6, 6, "3.2", "2.12", "8"}, {6, 3, "3.1", "2.12", "8"}, {6, 1, "3.0", "2.12", "8"},
		{6, 0, "2.4", "2.12", "8"},
		{5, 20, "2.4", "2.11", "8"}, {5, 13, "2.3", "2.11", "8"}, {5, 8, "2.2", "2.11", "8"}, {5, 3, "2.1", "2.11", "8"}, {5, 0, "2.0", "2.11", "8"},
		{4, 3, "1.6", "2.10", "7"},
	} {
		if major > since.major || major == since.major && minor >= since.minor {
			return since
		}
	}
	return release{}
}

// SparkVersion returns the Spark of an EMR release such as "emr-6.11.0", or "".
func SparkVersion(releaseLabel string) string { return releaseOf(releaseLabel).spark }

// SetVersions gives a cluster those versions of an EMR release that it lacks.
func SetVersions(c *spark.Cluster, releaseLabel string) {
	r := releaseOf(releaseLabel)
	c.SparkVersion = cmp.Or(c.SparkVersion, r.spark)
	c.ScalaVersion = cmp.Or(c.ScalaVersion, r.scala)
	c.JavaVersion = cmp.Or(c.JavaVersion, r.java)
}

var javaHome = regexp.MustCompile(`(?:java|jre|jdk)[-_](?:1\.)?(\d+)`)

// JavaVersion returns the version in a path such as /usr/lib/jvm/java-1.8.0 or /usr/lib/jvm/jre-17, or "".
func JavaVersion(home string) string {
	if version := javaHome.FindStringSubmatch(home); version != nil {
		return version[1]
	}
	return ""
}
