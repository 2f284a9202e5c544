package emrserverless

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/platform/capacity"
	"github.com/dagmorph/dagmorph/internal/platform/target"
	"github.com/dagmorph/dagmorph/templates/spark"
)

// This file fits the driver and the executors to the workers that the service has.
// Unless a job sets their number, an application grows with its work.

// A workerSize is a number of vCPUs, with the most memory that goes with it.
type workerSize struct{ cores, memoryGiB int }

func workerSizes() []workerSize { return []workerSize{{1, 8}, {2, 16}, {4, 30}, {8, 60}, {16, 120}} }

// What a driver or an executor has unless its job says otherwise.
const (
	defaultCores     = 4
	defaultMemory    = "14g"
	defaultExecutors = 3
	leastDiskGiB     = 20
	mostDiskGiB      = 200
)

// sized returns a job's properties with sizes that the service takes.
func (c Config) sized(t target.Task, job spark.Job, conf dag.Dict) (dag.Dict, error) {
	machine := target.Worker(job.Cluster)
	setsSize := conf.Get("spark.executor.cores") != nil || conf.Get("spark.executor.memory") != nil
	if target.HighMemory(machine) && !setsSize {
		conf = conf.With("spark.executor.memory", dag.String("27g")) // all that four cores may have, less the overhead
	}
	asked := conf
	for _, role := range []string{"driver", "executor"} {
		var err error
		if conf, err = fit(t, conf, role); err != nil {
			return nil, err
		}
	}
	conf = recounted(t, job, asked, conf)
	c.checkLimit(t, job.Cluster, conf)
	// A shuffle spills to the disk, so each core keeps its share of it. EMR's own default is 16 GiB.
	cores, isKnown := coresOf(conf, "executor")
	if machine.CPUs > 0 && isKnown {
		share := cores * cmp.Or(machine.DiskGiB, 16*machine.CPUs) / machine.CPUs
		disk := fmt.Sprintf("%dG", min(max(share, leastDiskGiB), mostDiskGiB))
		conf = target.Dict("spark.emr-serverless.executor.disk", disk, conf)
	}
	return conf, nil
}

// fit returns conf with the cores and the memory of a worker that holds the "driver" or
// an "executor". Fewer cores are better than
// more, since each task then keeps its share of the memory.
func fit(t target.Task, conf dag.Dict, role string) (dag.Dict, error) {
	prefix := "spark." + role + "."
	cores, coresKnown := coresOf(conf, role)
	memory, memoryKnown := memoryOf(conf, role)
	if !coresKnown || !memoryKnown {
		t.Needs("a size that is known only later must be one of EMR Serverless: 1, 2, 4, 8 or 16 cores, with at most 7.5 GiB for each")
		return conf, nil
	}
	if conf.Get(prefix+"memory") == nil && cores < 2 {
		// The service's default is too much for one core.
		return conf.With(prefix+"memory", dag.String("7g")), nil
	}
	sizes := slices.DeleteFunc(workerSizes(), func(s workerSize) bool { return s.memoryGiB<<10 < memory })
	if len(sizes) == 0 {
		return nil, t.Refuse(fmt.Sprintf("has no worker above 120 GiB, and %smemory with its overhead is %d GiB", prefix, memory>>10),
			"Ask for less memory, and fewer cores to go with it.")
	}
	perTask := 1
	if role == "executor" {
		perTask = coresPerTask(conf, cores)
	}
	sizes = slices.DeleteFunc(sizes, func(s workerSize) bool { return s.cores < perTask })
	if len(sizes) == 0 {
		return nil, t.Refuse(fmt.Sprintf("has no worker above 16 cores, and a task may need %d", perTask), "Set spark.task.cpus to 16 or less.")
	}
	chosen := sizes[0]
	for _, s := range sizes {
		if s.cores <= cores {
			chosen = s
		}
	}
	if chosen.cores == cores {
		return conf, nil
	}
	if role == "executor" && chosen.cores/perTask > max(1, cores/perTask) {
		t.Report(dag.Warningf(t.Node.Pos, "platform-worker-size", "the executors of task %q get %d cores in place of %d, since no smaller worker of EMR Serverless has their memory; more tasks now share it",
			t.Node.ID, chosen.cores, cores).WithRemedy("Set spark.executor.cores to %d, and spark.task.cpus if each task needs as much as before.", chosen.cores))
	} else {
		t.Changed("%scores is %d in place of %d, to fit a worker of EMR Serverless", prefix, chosen.cores, cores)
	}
	return conf.With(prefix+"cores", dag.String(strconv.Itoa(chosen.cores))), nil
}

// recounted returns conf with as many executors as run the tasks that those of asked ran at
// once. A number from the configuration counts the service's workers already.
func recounted(t target.Task, job spark.Job, asked, conf dag.Dict) dag.Dict {
	coresBefore, _ := coresOf(asked, "executor")
	cores, _ := coresOf(conf, "executor")
	perTask := coresPerTask(asked, coresBefore)
	before, after := coresBefore/perTask, cores/perTask
	own := target.Conf(nil, job)
	for _, key := range append(target.StartingExecutors(), target.MaxExecutors) {
		switch n, isKnown := target.Number(own.Get(key)); {
		case own.Get(key) == nil, after == 0, after >= before:
		case isKnown:
			n = min(target.DivideUp(n*before, after), math.MaxInt32)
			conf = conf.With(key, dag.String(strconv.Itoa(n)))
			t.Changed("%s grows to %d, so that as many tasks run at once", key, n)
		default:
			t.Report(dag.Warningf(t.Node.Pos, "platform-capacity", "the executors of task %q get %d cores in place of %d, and %s is known only later", t.Node.ID, cores, coresBefore, key).
				WithRemedy("Raise that number to make up for it."))
		}
	}
	if most, _ := target.Number(conf.Get(target.MaxExecutors)); 0 < most && most < defaultExecutors {
		conf = target.Dict("spark.executor.instances", strconv.Itoa(most), "spark.dynamicAllocation.initialExecutors", strconv.Itoa(most), conf)
	}
	return target.Capped(conf)
}

var amount = regexp.MustCompile(`^(\d{1,9}) ?[A-Za-z]*$`)

// limit returns the maximumCapacity of a new application, or zeros.
func (c Config) limit() capacity.Size {
	read := func(key string) int {
		written, _ := target.Text(target.At(target.Configured(c.Application), "maximumCapacity", key)).(dag.String)
		n, _ := strconv.Atoi(amount.ReplaceAllString(string(written), "$1"))
		return n
	}
	if cores, memory := read("cpu"), read("memory"); cores > 0 && memory > 0 {
		return capacity.Size{Cores: cores, MemoryGiB: memory}
	}
	return capacity.Size{}
}

// checkLimit warns of a job that cannot start within its application's maximumCapacity.
func (c Config) checkLimit(t target.Task, cluster spark.Cluster, conf dag.Dict) {
	limit := c.limit()
	if limit.Cores == 0 || cluster.Existing {
		return
	}
	var needed capacity.Size
	for _, role := range []string{"driver", "executor"} {
		cores, _ := coresOf(conf, role)
		mib, _ := memoryOf(conf, role)
		needed.Cores += cores
		needed.MemoryGiB += target.DivideUp(mib, 1024)
	}
	if needed.Cores > limit.Cores || needed.MemoryGiB > limit.MemoryGiB {
		t.Report(dag.Warningf(t.Node.Pos, "platform-executor-size", "the driver and one executor of task %q need %s, and their application can have at most %s",
			t.Node.ID, needed.Amount(), limit.Amount()).
			WithRemedy("Raise maximumCapacity under application in the configuration, or make them smaller."))
	}
}

func coresOf(conf dag.Dict, role string) (cores int, known bool) {
	if v := conf.Get("spark." + role + ".cores"); v != nil {
		return target.Number(v)
	}
	return defaultCores, true
}

// coresPerTask returns spark.task.cpus. One that is known only later may be all of an executor's cores.
func coresPerTask(conf dag.Dict, cores int) int {
	set := conf.Get("spark.task.cpus")
	n, isKnown := target.Number(set)
	if set != nil && !isKnown {
		n = cores
	}
	return max(1, n)
}

func memoryOf(conf dag.Dict, role string) (mib int, known bool) {
	return target.MemoryMiB(target.Dict("spark."+role+".memory", defaultMemory, conf), role, 10)
}
