package target

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/dag/airflow"
	"github.com/dagmorph/dagmorph/internal/airflow/model"
	"github.com/dagmorph/dagmorph/internal/platform/capacity"
	"github.com/dagmorph/dagmorph/templates/spark"
)

// CPUs returns the smallest of the ascending sizes that has the CPUs and the
// memory of m, where each CPU comes with that many GiB. Failing that it returns
// the largest size.
func CPUs(m spark.Machines, gibPerCPU int, sizes ...int) int {
	i := slices.IndexFunc(sizes, func(cpus int) bool { return cpus >= m.CPUs && cpus*gibPerCPU >= m.MemoryGiB })
	if i < 0 {
		i = len(sizes) - 1
	}
	return sizes[i]
}

// HighMemory reports whether m has more memory for its CPUs than a
// general-purpose machine, which has 4 GiB for each on every cloud.
func HighMemory(m spark.Machines) bool { return m.MemoryGiB > 4*m.CPUs }

// Worker returns a machine that can take the place of any of a cluster's workers.
func Worker(c spark.Cluster) spark.Machines {
	if m := largest([]spark.Machines{c.Workers, c.Extra}); m.CPUs > 0 {
		return m
	}
	return c.Master
}

// largest returns the most that a machine of the groups has of each thing.
func largest(groups []spark.Machines) (most spark.Machines) {
	for _, m := range groups {
		if n, isNumber := Number(m.Count); n > 0 || !isNumber {
			most.CPUs = max(most.CPUs, m.CPUs)
			most.MemoryGiB = max(most.MemoryGiB, m.MemoryGiB)
			most.DiskGiB = max(most.DiskGiB, m.DiskGiB)
		}
	}
	return most
}

// ExtraGroups returns the groups of a cluster's workers that only compute.
func ExtraGroups(c spark.Cluster) []spark.Machines {
	if c.ExtraGroups != nil || c.Extra.Count == nil {
		return c.ExtraGroups
	}
	return []spark.Machines{c.Extra}
}

// WorkerGroups returns all the groups of a cluster's workers.
func WorkerGroups(c spark.Cluster) []spark.Machines {
	return append([]spark.Machines{c.Workers}, ExtraGroups(c)...)
}

// workersOf returns the machines that run a cluster's executors.
func workersOf(c spark.Cluster) []spark.Machines {
	if n, isNumber := Number(c.Workers.Count); isNumber && n == 0 && c.Extra.Count == nil {
		c.Master.Count = dag.Int(1)
		return []spark.Machines{c.Master}
	}
	return WorkerGroups(c)
}

// Typed returns count machines of a type, whose size is zero unless its name tells.
func Typed(machineType, count dag.Value) spark.Machines {
	name, _ := machineType.(dag.String)
	m := spark.Machines{Count: count}
	m.CPUs, m.MemoryGiB = capacity.Machine(string(name))
	return m
}

// Resized returns groups of a cluster, counted in machines of the type that stands
// for its [Worker]: as many as have their CPUs and their memory. A type that is larger
// than that worker does not make them fewer. A group of unknown size or number stays.
func Resized(c spark.Cluster, machineType string, groups ...spark.Machines) (resized []spark.Machines) {
	each := Worker(c)
	if cpus, memory := capacity.Machine(machineType); cpus > 0 {
		each.CPUs = min(each.CPUs, cpus)
		each.MemoryGiB = min(each.MemoryGiB, memory)
	}
	var cpus, memory int
	for _, m := range groups {
		if n, _ := Number(m.Count); n > 0 && m.CPUs > 0 && min(each.CPUs, each.MemoryGiB) > 0 {
			cpus += n * m.CPUs
			memory += n * m.MemoryGiB
		} else {
			resized = append(resized, m)
		}
	}
	if cpus == 0 {
		return resized
	}
	each.Count = dag.Int(max(DivideUp(cpus, each.CPUs), DivideUp(memory, each.MemoryGiB)))
	return append(resized, each)
}

// DivideUp returns a / b, rounded up.
func DivideUp(a, b int) int { return (a + b - 1) / b }

// Number returns the whole number that v is or spells.
func Number(v dag.Value) (int, bool) {
	if n, isInt := v.(dag.Int); isInt && dag.Int(int(n)) == n {
		return int(n), true
	}
	text, _ := Text(v).(dag.String)
	if text == "" {
		return 0, false
	}
	n, err := strconv.Atoi(string(text))
	return n, err == nil
}

// Count returns the sum of the machines in the groups, raised to least. It is a
// number, or Python for one if Airflow learns it on parsing the file. It is nil
// if no group has a count, or if only the run tells: platforms take no text here.
func (t Task) Count(least int, groups ...spark.Machines) dag.Value {
	var (
		known   int
		counted bool
		later   dag.Value
	)
	for _, m := range groups {
		n, isNumber := Number(m.Count)
		switch {
		case m.Count == nil:
			continue
		case isNumber:
			known += n
		case Rendered(m.Count):
			t.Dropped("a number of machines that only the run tells", []string{Describe(m.Count)},
				"Set the number of workers in the configuration.")
			return nil
		case later == nil:
			later = airflow.Python("int($)", m.Count)
		default:
			later = airflow.Python("$ + int($)", later, m.Count)
		}
		counted = true
	}
	switch {
	case !counted:
		return nil
	case later == nil:
		return dag.Int(max(least, known))
	case known > 0:
		later = airflow.Python("$ + $", later, dag.Int(known))
	}
	if least > known {
		later = airflow.Python("max($, $)", dag.Int(least), later)
	}
	return later
}

// Workers returns the configured number of workers, or else the [Task.Count] of
// the groups, or else two.
func (t Task) Workers(configured, least int, groups ...spark.Machines) dag.Value {
	if configured > 0 {
		return dag.Int(configured)
	}
	return cmp.Or(t.Count(least, groups...), dag.Value(dag.Int(2)))
}

// Rendered reports whether v is known only when Airflow renders a template.
func Rendered(v dag.Value) bool {
	for part := range dag.Walk(v) {
		switch part := part.(type) {
		case dag.Ref:
			return true
		case dag.Expr:
			if part.Lang != model.Python {
				return true
			}
		}
	}
	return false
}
