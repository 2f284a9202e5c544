package spark

import "github.com/dagmorph/dagmorph/dag"

// A Cluster is where jobs run. Every task that concerns a cluster carries its
// whole description, so a platform without clusters can size each job from it.
// The zero Cluster leaves the place to the platform.
type Cluster struct {
	// ID tells the clusters of one graph apart: it is the id of the task that
	// creates the cluster, or what the source calls an existing one.
	ID string
	// Name is the source's name for the cluster, which may break the platform's
	// rules. For an existing cluster a Platform's functions get the platform's
	// own name or id instead, to be used as it is.
	Name dag.Value
	// Existing marks a cluster that no task of the graph creates.
	Existing bool
	// Shared marks a cluster that later runs reuse: its name must be the same
	// in every run, and creating it succeeds if it is there already. Any other
	// cluster belongs to one run.
	Shared bool
	// PerJob, on a cluster without an ID, asks for one that starts and ends with
	// the job. A platform that has none such uses its default cluster. On an
	// existing cluster it does the same, unless [Config.Clusters] names that.
	PerJob bool
	// Disk is set if the cluster holds files that no task of the graph has put there, on
	// a disk and in its HDFS. It says on which disk.
	Disk Disk

	SparkVersion string   // such as "3.5"; "" if unknown
	ScalaVersion string   // such as "2.12"
	JavaVersion  string   // such as "17"
	Applications []string // in lower case: "spark", "hive"

	// Release is the source's release label, and Access holds the arguments by which
	// its operators reach AWS, such as aws_conn_id. See [Traits].
	Release dag.Value
	Access  dag.Dict

	Master  Machines
	Workers Machines // those that hold HDFS; Count is 0 on a single-node cluster
	Extra   Machines // workers that only compute
	// ExtraGroups holds the groups that Extra sums up, if they differ in size. Extra is
	// then as many of the largest machines as have the capacity of them all.
	ExtraGroups []Machines
	// Dynamic says that a job's executors come and go with its work, unless it says otherwise.
	Dynamic bool
	// Bootstrap holds the scripts that each new machine runs before it takes work.
	Bootstrap []Shell
	// Packages holds the requirements, such as "pandas==2.2.3", that pip installs on each new machine.
	Packages []string

	// Properties holds one dag.Dict of settings for each configuration file,
	// named without its ending: "spark-defaults", "yarn-site", "hive-site".
	Properties dag.Dict
	Env        dag.Dict // the variables that spark-env.sh exports
	Labels     dag.Dict
	// IdleSeconds is how long the cluster may stand idle before it is deleted.
	IdleSeconds dag.Value
}

// A Disk is where the files without a scheme lie, on a cluster that stands.
type Disk string

// The disks.
const (
	OwnDisk    Disk = "the old cluster's disk"
	WorkerDisk Disk = "Airflow's worker"
)

// Machines is a group of equal machines.
type Machines struct {
	Count           dag.Value
	CPUs, MemoryGiB int // of each; 0 if unknown
	DiskGiB         int
	Spot            bool // whether they may be taken away at any time
}

// CreateCluster makes a cluster and waits until it takes jobs. Its result is
// the platform's name for the cluster.
type CreateCluster struct{ Cluster Cluster }

// DeleteCluster removes a cluster. It succeeds if the cluster is gone already.
type DeleteCluster struct{ Cluster Cluster }
