package target

// This file holds what a target shares with the source of the same name.

// UsualImage is the image of Dataproc that a cluster gets unless its jobs need another.
const UsualImage = "2.2-debian12"

// DataprocImages returns Dataproc's image versions.
func DataprocImages() Runtimes {
	return Runtimes{
		{Name: "1.3", Spark: "2.3", Scala: "2.11", Java: "8", Spare: true},
		{Name: "1.4", Spark: "2.4", Scala: "2.11", Java: "8", Spare: true},
		{Name: "1.5", Spark: "2.4", Scala: "2.12", Java: "8", Spare: true},
		{Name: "2.0", Spark: "3.1", Scala: "2.12", Java: "8", Spare: true},
		{Name: "2.1", Spark: "3.3", Scala: "2.12", Java: "11", Spare: true},
		{Name: UsualImage, Spark: "3.5", Scala: "2.12", Java: "11"},
		{Name: "2.3", Spark: "3.5", Scala: "2.12", Java: "11", Spare: true},
		{Name: "3.0", Spark: "4.0", Scala: "2.13", Java: "17"},
	}
}

// A Synonym pairs a name of package spark with a platform's.
type Synonym struct{ Neutral, Own string }

// Synonyms may have a name twice. The first entry for it counts.
type Synonyms []Synonym

// Own returns the platform's name for a neutral one, or "".
func (all Synonyms) Own(neutral string) string {
	for _, s := range all {
		if s.Neutral == neutral {
			return s.Own
		}
	}
	return ""
}

// Neutral returns the neutral name for one of the platform's, or "".
func (all Synonyms) Neutral(own string) string {
	for _, s := range all {
		if s.Own == own {
			return s.Neutral
		}
	}
	return ""
}

// DataprocFiles returns the configuration files, with the prefixes of their cluster properties.
func DataprocFiles() Synonyms {
	return Synonyms{
		{SparkDefaults, "spark:"}, {"capacity-scheduler", "capacity-scheduler:"}, {"core-site", "core:"}, {"hdfs-site", "hdfs:"},
		{"hive-site", "hive:"}, {"spark-hive-site", "hive:"}, {"mapred-site", "mapred:"}, {"tez-site", "tez:"}, {"yarn-site", "yarn:"},
		{"spark-log4j", "spark-log4j:"},
	}
}

// DataprocComponents returns the applications that are optional components on Dataproc.
func DataprocComponents() Synonyms {
	return Synonyms{
		{"flink", "FLINK"}, {"hudi", "HUDI"}, {"jupyterhub", "JUPYTER"}, {"trino", "TRINO"}, {"presto", "TRINO"},
		{"zeppelin", "ZEPPELIN"}, {"zookeeper", "ZOOKEEPER"},
	}
}

const (
	// ImageGiB is the room that Dataproc's image takes on the one disk of a machine.
	ImageGiB = 50
	// SingleNode is the property that lets a cluster of Dataproc have no workers.
	SingleNode = "dataproc:dataproc.allow.zero.workers"
	// FsShell and DistCp are the main classes of `hadoop fs` and `hadoop distcp`.
	FsShell = "org.apache.hadoop.fs.FsShell"
	DistCp  = "org.apache.hadoop.tools.DistCp"
)

// DataprocMaster returns the machine on which a Pig job runs a command.
func DataprocMaster() Host {
	return Host{FS: "hadoop fs", SparkHome: "/usr/lib/spark", DistCp: true, MakeFolder: Mkdir}
}

// PigStart and PigEnd enclose a script in a query of Pig's. Its sh joins its words and
// gives them to sh -c, and fails if that does. It unquotes all words but the first, so a
// "true" leads. PigFilter is the Jinja filter that does what [PigEscapes] says.
const (
	PigStart  = "sh true '&& "
	PigEnd    = "'"
	PigFilter = "pig_text"
)

// PigEscapes returns the pairs that escape a script there. Pig would take a bare $ for one
// of its parameters. It reads \r as a line feed, so the shell makes that character, which
// a script holds only within single quotes.
func PigEscapes() []string {
	return []string{`\`, `\\`, `'`, `\'`, "$", `\$`, "\n", `\n`, "\r", `\'"\$(printf \'\\r\')"\'`}
}

// DatabricksRuntimes returns Databricks' runtimes with long support.
func DatabricksRuntimes() Runtimes {
	return Runtimes{
		{Name: "7.3", Spark: "3.0", Scala: "2.12", Java: "8", Spare: true},
		{Name: "9.1", Spark: "3.1", Scala: "2.12", Java: "8", Spare: true},
		{Name: "10.4", Spark: "3.2", Scala: "2.12", Java: "8", Spare: true},
		{Name: "11.3", Spark: "3.3", Scala: "2.12", Java: "8", Spare: true},
		{Name: "12.2", Spark: "3.3", Scala: "2.12", Java: "8", Spare: true},
		{Name: "13.3", Spark: "3.4", Scala: "2.12", Java: "8", Spare: true},
		{Name: "14.3", Spark: "3.5", Scala: "2.12", Java: "8", Spare: true},
		{Name: "15.4.x-scala2.12", Spark: "3.5", Scala: "2.12", Java: "8"},
		{Name: "16.4.x-scala2.12", Spark: "3.5", Scala: "2.12", Java: "17"},
		{Name: "17.3.x-scala2.13", Spark: "4.0", Scala: "2.13", Java: "17"},
	}
}

// PodSizings returns the sizes that a SparkApplication has in its "driver" or its "executor".
func PodSizings(role string) []Sizing {
	fields := []string{"instances", "cores", "memory", "memoryOverhead"}
	if role == "driver" {
		fields = fields[1:]
	}
	var sizings []Sizing
	for _, field := range fields {
		sizings = append(sizings, Sizing{Property: "spark." + role + "." + field, Field: field})
	}
	return sizings
}

// PackageFields returns the properties that name packages, with their fields in the deps of a SparkApplication.
func PackageFields() Synonyms {
	return Synonyms{{"spark.jars.packages", "packages"}, {"spark.jars.excludes", "excludePackages"}, {"spark.jars.repositories", "repositories"}}
}
