package target

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/text"
	"github.com/dagmorph/dagmorph/templates/spark"
)

// This file tells whether a job's driver and executors still fit their machines.

// checkFit warns if an executor of a job had room on the source's workers, and has none on the new ones.
func (t Task) checkFit(job spark.Job) {
	o, isOffered := offers.Of(t.r)[job.Cluster.ID]
	if job.Spark == nil || !isOffered || o.Executors {
		return
	}
	conf := t.usualConf(Conf(nil, job))
	cores, _ := Number(conf.Get("spark.executor.cores"))
	mib, _ := MemoryMiB(conf, "executor", 10)
	room := o.roomOnWorker()
	if !exceeds(room, cores, mib) || exceeds(Worker(job.Cluster), cores, mib) {
		return
	}
	var wants []string
	if cores > 0 {
		wants = append(wants, strconv.Itoa(cores)+" cores")
	}
	if mib > 0 {
		wants = append(wants, strconv.Itoa(DivideUp(mib, 1024))+" GiB with its overhead")
	}
	t.Report(dag.Warningf(t.Node.Pos, "platform-executor-size", "an executor of task %q needs %s, and on %s it can have at most %s",
		t.Node.ID, strings.Join(wants, " and "), t.platform.Title, one(room).Amount()).
		WithRemedy("Give the job smaller executors, or choose larger machines in the configuration."))
}

// FitDriver warns if a job's driver had room on the source, and has none where it now
// runs with conf: on a worker of the last [Offer], or on its master.
func (t Task) FitDriver(job spark.Job, conf dag.Dict, onWorker bool) {
	fits := func(conf dag.Dict, master, worker spark.Machines, onWorker bool) bool {
		conf = t.usualConf(conf)
		if !onWorker { // no container bounds it there
			return !exceeds(master, 0, Mebibytes(conf.Get("spark.driver.memory")))
		}
		cores, _ := Number(conf.Get("spark.driver.cores"))
		mib, _ := MemoryMiB(conf, "driver", 10)
		return !exceeds(worker, cores, mib)
	}
	o, own := offers.Of(t.r)[job.Cluster.ID], Conf(nil, job)
	fitted := fits(own, job.Cluster.Master, Worker(job.Cluster), t.InClusterMode(own))
	if !fitted || fits(conf, o.Master, o.roomOnWorker(), onWorker) {
		return
	}
	place, room := "the master", o.Master
	if onWorker {
		place = "a worker"
		room = o.roomOnWorker()
	}
	t.Report(dag.Warningf(t.Node.Pos, "platform-driver-size", "the driver of task %q runs on %s on %s, where it can have at most %s, which is less than it asks for",
		t.Node.ID, place, t.platform.Title, one(room).Amount()).
		WithRemedy("Give the job a smaller driver, or choose a larger machine for %s in the configuration.", place))
}

// InClusterMode reports whether conf has YARN start the driver.
func (t Task) InClusterMode(conf dag.Dict) bool {
	return dag.Equal(Text(t.usualConf(conf).Get(DeployMode)), dag.String("cluster"))
}

// usualConf returns conf as it is in a run that overrides no parameter.
func (t Task) usualConf(conf dag.Dict) dag.Dict {
	return text.ParamsOf(t.r.Source(), t.Node).Resolve(conf).(dag.Dict)
}

func (o Offer) roomOnWorker() spark.Machines {
	room := largest(o.Workers)
	room.MemoryGiB = room.MemoryGiB * 7 / 8 // the system and the daemons take the rest
	return room
}

func exceeds(m spark.Machines, cores, mib int) bool {
	return m.CPUs > 0 && (cores > m.CPUs || mib > 1024*m.MemoryGiB)
}

// MemoryMiB returns the memory that the "driver" or an "executor" takes, or 0 if conf gives
// no heap. Unless conf sets the overhead, that is a percentage of the heap. The sum is not
// exact if a part of it is known only later.
func MemoryMiB(conf dag.Dict, role string, percent float64) (total int, exact bool) {
	const leastOverhead = 384
	prefix := "spark." + role + "."
	heap := Mebibytes(conf.Get(prefix + "memory"))
	if heap == 0 {
		return 0, false
	}
	exact = true
	if factor := conf.Get(prefix + "memoryOverheadFactor"); factor != nil {
		share, err := strconv.ParseFloat(Describe(factor), 64)
		exact = err == nil
		if exact {
			percent = 100 * share
		}
	}
	overhead := max(leastOverhead, int(float64(heap)*percent/100))
	if own := cmp.Or(conf.Get(prefix+"memoryOverhead"), conf.Get("spark.yarn."+role+".memoryOverhead")); own != nil {
		overhead = cmp.Or(Mebibytes(own), overhead)
		exact = Mebibytes(own) > 0
	}
	return heap + overhead + Mebibytes(conf.Get(prefix+"pyspark.memory")), exact
}

var amountOfMemory = regexp.MustCompile(`^(\d{1,9})(?:([kmgt])b?)?$`)

// Mebibytes reads a size as Spark does, or returns 0.
func Mebibytes(v dag.Value) int {
	amount, _ := Text(v).(dag.String)
	m := amountOfMemory.FindStringSubmatch(strings.ToLower(strings.TrimSpace(string(amount))))
	if m == nil {
		return 0
	}
	n, _ := strconv.Atoi(m[1])
	return n << (10 * strings.Index("kmgt", cmp.Or(m[2], "m"))) >> 10
}
