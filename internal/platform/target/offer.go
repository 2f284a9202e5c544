package target

import (
	"cmp"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/platform/capacity"
	"github.com/dagmorph/dagmorph/templates/spark"
	"github.com/dagmorph/dagmorph/transform"
)

// An Offer is what a platform gives in place of a cluster. What it leaves out is not compared.
type Offer struct {
	// Workers run the executors. On a single node, that is the master.
	Workers []spark.Machines
	// Master runs the drivers that no worker does.
	Master spark.Machines
	// Limit bounds the sum of the workers, where they come and go with the jobs.
	Limit capacity.Size
	// Executors says that Workers are the executors themselves, and not whole machines.
	Executors bool
	// JobSized says that the job asks for that size, so that it never had the whole cluster.
	JobSized bool
	// SizeKeys names the keys of the configuration that change the size.
	SizeKeys string
	Runtime  Runtime
}

// offers holds the last offer for each cluster, and changes the sizes that are on record.
var (
	offers  = &transform.Analysis[map[string]Offer]{Run: func(*dag.Graph) map[string]Offer { return map[string]Offer{} }}
	changes = &transform.Analysis[map[capacity.Change]bool]{Run: func(*dag.Graph) map[capacity.Change]bool { return map[capacity.Change]bool{} }}
)

// Offer declares what takes the place of a cluster, for this job and those that follow.
// That goes into the report, with a warning of whatever falls short of the source.
func (t Task) Offer(c spark.Cluster, o Offer) {
	offers.Of(t.r)[c.ID] = o
	before, after := total(workersOf(c)), cmp.Or(o.Limit, total(o.Workers))
	before.Spark = c.SparkVersion
	before.Scala = c.ScalaVersion
	before.Java = c.JavaVersion
	after.Spark = o.Runtime.Spark
	after.Scala = o.Runtime.Scala
	after.Java = o.Runtime.Java
	change := capacity.Change{Cluster: c.ID, Before: before, After: after}
	if isUnknown := before == after && before == (capacity.Size{}); isUnknown || changes.Of(t.r)[change] {
		return
	}
	changes.Of(t.r)[change] = true
	change.Cluster = cmp.Or(c.ID, t.Node.ID)
	change.Task = t.Node.ID
	t.r.Record(change)

	if t.first("runtime of " + c.ID) {
		t.checkRuntime(c, o.Runtime)
	}
	subject := "the workers"
	if len(o.Workers) > 0 && after.Workers == 0 { // their number is known only later, and is the source's
		subject = "each of the workers"
		before = one(Worker(c))
		after = one(largest(o.Workers))
	}
	if isUnsized := len(o.Workers) > 0 && after.Cores == 0; isUnsized && before.Cores > 0 && !o.Executors {
		t.Report(dag.Notef(t.Node.Pos, "platform-unchecked", "the capacity of task %q was not checked, since the size of its machines on %s is not known", t.Node.ID, t.platform.Title).
			WithRemedy("Check that they hold the jobs' drivers and executors: %s had %s.", subject, before.Amount()))
	}
	if !o.JobSized && o.fallsShort(before, after) {
		t.Report(dag.Warningf(t.Node.Pos, "platform-capacity", "%s of task %q had %s, against %s on %s",
			subject, t.Node.ID, before.Amount(), after.Amount(), t.platform.Title).
			WithRemedy("Raise %s in the configuration, or check that the jobs can do with less.", o.SizeKeys))
	}
}

// fallsShort reports whether the cores or the memory fall by a quarter or more.
func (o Offer) fallsShort(before, after capacity.Size) bool {
	if before.Cores == 0 || after.Cores == 0 {
		return false
	}
	if o.Executors {
		before.MemoryGiB = before.MemoryGiB * 3 / 4 // the rest of a machine was never the executors'
	}
	return 4*after.Cores <= 3*before.Cores || 4*after.MemoryGiB <= 3*before.MemoryGiB
}

func one(m spark.Machines) capacity.Size {
	return capacity.Size{Workers: 1, Cores: m.CPUs, MemoryGiB: m.MemoryGiB}
}

// total sums the groups. A sum is zero if one of its parts is unknown.
func total(groups []spark.Machines) (sum capacity.Size) {
	allSized := true
	for _, m := range groups {
		n, isNumber := Number(m.Count)
		if !isNumber {
			return capacity.Size{}
		}
		allSized = allSized && (m.CPUs > 0 || n == 0)
		sum.Workers += n
		sum.Cores += n * m.CPUs
		sum.MemoryGiB += n * m.MemoryGiB
	}
	if !allSized {
		return capacity.Size{Workers: sum.Workers}
	}
	return sum
}
