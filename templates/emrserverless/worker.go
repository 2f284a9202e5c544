package emrserverless

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/target"
	"github.com/dagmorph/dagmorph/templates/spark"
)

// This file fits the driver and the executors to the workers that the service has.
// Their number is left to it: an application grows with its jobs.

// A workerSize is a number of vCPUs, with the most memory that goes with it.
type workerSize struct{ cores, memoryGiB int }

func workerSizes() []workerSize { return []workerSize{{1, 8}, {2, 16}, {4, 30}, {8, 60}, {16, 120}} }

// What a driver or an executor has unless its job says otherwise.
const (
	defaultCores     = 4
	defaultMemoryMiB = 14 << 10
	leastDiskGiB     = 20
	mostDiskGiB      = 200
)

// sized returns a job's properties with sizes that the service takes.
func sized(t target.Task, cluster spark.Cluster, conf dag.Dict) (dag.Dict, error) {
	machine := target.Worker(cluster)
	setsSize := conf.Get("spark.executor.cores") != nil || conf.Get("spark.executor.memory") != nil
	if target.HighMemory(machine) && !setsSize {
		conf = conf.With("spark.executor.memory", dag.String("27g")) // all that four cores may have, less the overhead
	}
	for _, role := range []string{"driver", "executor"} {
		var err error
		if conf, err = fit(t, conf, "spark."+role+"."); err != nil {
			return nil, err
		}
	}
	// A shuffle spills to the disk, so each core keeps its share of it. EMR's own default is 16 GiB.
	cores, isKnown := coresOf(conf, "spark.executor.")
	if machine.CPUs > 0 && isKnown {
		share := cores * cmp.Or(machine.DiskGiB, 16*machine.CPUs) / machine.CPUs
		disk := fmt.Sprintf("%dG", min(max(share, leastDiskGiB), mostDiskGiB))
		conf = target.Dict("spark.emr-serverless.executor.disk", disk, conf)
	}
	return conf, nil
}

// fit returns conf with the cores and the memory of a worker that holds the driver or
// an executor, whose properties start with the prefix. Fewer cores are better than
// more, since each task then keeps its share of the memory.
func fit(t target.Task, conf dag.Dict, prefix string) (dag.Dict, error) {
	cores, coresKnown := coresOf(conf, prefix)
	memory, memoryKnown := memoryOf(conf, prefix)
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
	chosen := sizes[0]
	for _, s := range sizes {
		if s.cores <= cores {
			chosen = s
		}
	}
	if chosen.cores == cores {
		return conf, nil
	}
	if chosen.cores > cores && prefix == "spark.executor." {
		t.Report(dag.Warningf(t.Node.Pos, "platform-worker-size", "the executors of task %q get %d cores in place of %d, since no smaller worker of EMR Serverless has their memory; more tasks now share it",
			t.Node.ID, chosen.cores, cores).WithRemedy("Set spark.executor.cores to %d, and spark.task.cpus if each task needs as much as before.", chosen.cores))
	} else {
		t.Changed("%scores is %d in place of %d, to fit a worker of EMR Serverless", prefix, chosen.cores, cores)
	}
	return conf.With(prefix+"cores", dag.String(strconv.Itoa(chosen.cores))), nil
}

func coresOf(conf dag.Dict, prefix string) (cores int, known bool) {
	if v := conf.Get(prefix + "cores"); v != nil {
		return target.Number(v)
	}
	return defaultCores, true
}

// memoryOf returns the MiB of a heap and its overhead.
func memoryOf(conf dag.Dict, prefix string) (total int, known bool) {
	heap := defaultMemoryMiB
	if v := conf.Get(prefix + "memory"); v != nil {
		if heap, known = mebibytes(v); !known {
			return 0, false
		}
	}
	if v := conf.Get(prefix + "memoryOverhead"); v != nil {
		overhead, known := mebibytes(v)
		return heap + overhead, known
	}
	factor := 0.1
	if v := conf.Get(prefix + "memoryOverheadFactor"); v != nil {
		var err error
		if factor, err = strconv.ParseFloat(target.Describe(v), 64); err != nil {
			return 0, false
		}
	}
	return heap + max(384, int(float64(heap)*factor)), true
}

// mebibytes reads a size as Spark does.
func mebibytes(v dag.Value) (size int, known bool) {
	written, _ := v.(dag.String)
	number := strings.TrimSuffix(strings.ToLower(strings.TrimSpace(string(written))), "b")
	digits := strings.TrimRight(number, "kmgt")
	n, err := strconv.Atoi(digits)
	kibibytes, isUnit := map[string]int{"k": 1, "": 1 << 10, "m": 1 << 10, "g": 1 << 20, "t": 1 << 30}[number[len(digits):]]
	return n * kibibytes >> 10, err == nil && isUnit
}
