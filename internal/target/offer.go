package target

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/capacity"
	"github.com/dagmorph/dagmorph/templates/spark"
	"github.com/dagmorph/dagmorph/transform"
)

// An Offer is what a platform gives in place of a cluster. What it leaves out is not compared.
type Offer struct {
	// Workers run the executors. On a single node, that is the master.
	Workers []spark.Machines
	// Executors says that Workers are the executors themselves, and not whole machines.
	Executors bool
	// JobSized says that the job asks for that size, so that it never had the whole cluster.
	JobSized bool
	// Largest bounds one executor, where the machines of Workers do not.
	Largest spark.Machines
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
	before, after := total(workersOf(c)), total(o.Workers)
	before.Spark, before.Scala, before.Java = c.SparkVersion, c.ScalaVersion, c.JavaVersion
	after.Spark, after.Scala, after.Java = o.Runtime.Spark, o.Runtime.Scala, o.Runtime.Java
	change := capacity.Change{Cluster: c.ID, Before: before, After: after}
	if isUnknown := before == after && before == (capacity.Size{}); isUnknown || changes.Of(t.r)[change] {
		return
	}
	changes.Of(t.r)[change] = true
	change.Cluster, change.Task = cmp.Or(c.ID, t.Node.ID), t.Node.ID
	t.r.Record(change)

	if t.first("runtime of " + c.ID) {
		t.checkRuntime(c, o.Runtime)
	}
	subject := "the workers"
	if len(o.Workers) > 0 && after.Workers == 0 { // their number is known only later, and is the source's
		subject, before, after = "each of the workers", one(Worker(c)), one(largest(o.Workers))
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

// checkFit warns if an executor of a job had room on the source's workers, and has none on the new ones.
func (t Task) checkFit(job spark.Job) {
	o, isOffered := offers.Of(t.r)[job.Cluster.ID]
	if job.Spark == nil || !isOffered {
		return
	}
	room := o.Largest
	if room.CPUs == 0 && !o.Executors {
		room = largest(o.Workers)
		room.MemoryGiB = room.MemoryGiB * 7 / 8 // the system and the daemons take the rest
	}
	conf := Conf(nil, job)
	for i, e := range conf {
		conf[i].Value = t.Usual(e.Value)[0]
	}
	cores, _ := Number(conf.Get("spark.executor.cores"))
	mib := ExecutorMiB(conf, 10)
	exceeds := func(m spark.Machines) bool { return m.CPUs > 0 && (cores > m.CPUs || mib > 1024*m.MemoryGiB) }
	if !exceeds(room) || exceeds(Worker(job.Cluster)) {
		return
	}
	var wants []string
	if cores > 0 {
		wants = append(wants, strconv.Itoa(cores)+" cores")
	}
	if mib > 0 {
		wants = append(wants, strconv.Itoa(divideUp(mib, 1024))+" GiB with its overhead")
	}
	t.Report(dag.Warningf(t.Node.Pos, "platform-executor-size", "an executor of task %q needs %s, and on %s it can have at most %s",
		t.Node.ID, strings.Join(wants, " and "), t.platform.Title, one(room).Amount()).
		WithRemedy("Give the job smaller executors, or choose larger machines in the configuration."))
}

// ExecutorMiB returns the memory that one executor takes, or 0 if conf does not tell.
// Unless conf sets the overhead, that is a percentage of the heap.
func ExecutorMiB(conf dag.Dict, percent int) int {
	const leastOverhead = 384
	heap := mebibytes(conf.Get("spark.executor.memory"))
	if heap == 0 {
		return 0
	}
	factor, _ := Text(conf.Get("spark.executor.memoryOverheadFactor")).(dag.String)
	if share, err := strconv.ParseFloat(string(factor), 64); err == nil {
		percent = int(100 * share)
	}
	overhead := cmp.Or(
		mebibytes(conf.Get("spark.executor.memoryOverhead")),
		mebibytes(conf.Get("spark.yarn.executor.memoryOverhead")),
		max(leastOverhead, heap*percent/100))
	return heap + overhead + mebibytes(conf.Get("spark.executor.pyspark.memory"))
}

var amountOfMemory = regexp.MustCompile(`^(\d{1,9})(?:([kmgt])b?)?$`)

// mebibytes reads a size as Spark does, or returns 0.
func mebibytes(v dag.Value) int {
	text, _ := Text(v).(dag.String)
	m := amountOfMemory.FindStringSubmatch(strings.ToLower(strings.TrimSpace(string(text))))
	if m == nil {
		return 0
	}
	n, _ := strconv.Atoi(m[1])
	return n << (10 * strings.Index("kmgt", cmp.Or(m[2], "m"))) >> 10
}
