package spark

import "github.com/dagmorph/dagmorph/dag"

// A Job runs one program to its end. Exactly one of Spark, Hadoop, Copy, FS,
// Hive, Shell and Steps is set. A job has no result.
type Job struct {
	Name    dag.Value // for people; any text
	Cluster Cluster

	Spark  *Application
	Hadoop *Hadoop
	Copy   *Copy
	FS     dag.List // the arguments of `hadoop fs`, such as -rm -r PATH
	Hive   *Hive
	Shell  *Shell
	Steps  *Steps

	// Storage is the mapping that the task must apply to Steps or to an ArgList, since
	// no pass can. Only a [Platform]'s functions are given it.
	Storage dag.Value
}

// An Application is what spark-submit runs.
type Application struct {
	// File is the main jar or script. A path without a scheme lies on the
	// master's disk. File is nil if Class is one of the examples that come with
	// Spark, whose jar only the platform can find.
	File     dag.Value
	Language Language
	Class    dag.Value // nil for a script, or a jar whose manifest names it
	Args     dag.List
	// ArgList holds the arguments that follow Args, if even their number is known only
	// when the DAG loads or runs. It gives a list, or the text of one as Python prints it.
	ArgList dag.Value

	Jars, PyFiles, Files, Archives dag.List

	// Conf holds the job's own Spark properties, which override the cluster's
	// "spark-defaults". Each flag of spark-submit that has no field here stands
	// as its property: spark.executor.memory, spark.executor.instances,
	// spark.jars.packages, spark.app.name, spark.submit.deployMode and so on.
	// The master is the platform's to choose, and is never among them.
	Conf      dag.Dict
	ProxyUser dag.Value

	Image dag.Value // the container image to run in
	Env   dag.Dict  // environment variables of the driver and the executors
	// Secrets maps environment variables to the names of credentials that the
	// platform holds. It never holds a credential itself.
	Secrets dag.Dict
}

// A Language is what an [Application] is written in.
type Language string

// The languages. Spark tells them by the ending of the main file, so the
// language is "" if that ending is known only later and nothing else tells.
const (
	JVM    Language = "jvm"
	Python Language = "python"
	R      Language = "r"
)

// Hadoop is what `hadoop jar` runs.
type Hadoop struct {
	Jar        dag.Value // a URL, or a path on the master's disk
	Class      dag.Value // nil if the manifest or the first argument names it
	Args       dag.List
	Properties dag.Dict // Java system properties of the main program
}

// A Copy copies files. From and To are Hadoop paths: "file://" is the master's
// disk, and a path without a scheme lies in the cluster's own file system.
// Files that exist already are overwritten.
type Copy struct {
	From, To dag.Value
	// Tree makes it copy what the folder From holds into the folder To, as
	// `distcp -overwrite` does; if From is a file, that is copied into To.
	// Without Tree, From is one file, and To is its new name or a folder.
	Tree bool
	// Pattern is a Java regular expression that a file's whole URL must match.
	Pattern dag.Value
	// Move makes it delete what it has copied.
	Move bool
	// MayBeEmpty makes a Tree do nothing, and succeed, if no file lies below From:
	// an object store has no empty folders.
	MayBeEmpty bool
}

// Hive runs HiveQL. Exactly one of Script and Query is set.
type Hive struct {
	Script     dag.Value // a URL, or a path on the master's disk
	Query      dag.Value
	Variables  dag.Dict // as with --hivevar
	Properties dag.Dict // as with --hiveconf
}

// Shell runs a program on the master. No shell splits or expands its words.
type Shell struct {
	// Script is the URL or path of a program to fetch and run with Args.
	// Without it, the first of Args is the program.
	Script dag.Value
	Args   dag.List
}
