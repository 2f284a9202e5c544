package target

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/dag/airflow"
	"github.com/dagmorph/dagmorph/internal/airflow/model"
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

// Worker returns the machines that do most of a cluster's work.
func Worker(c spark.Cluster) spark.Machines {
	for _, m := range []spark.Machines{c.Workers, c.Extra} {
		if m.CPUs > 0 {
			return m
		}
	}
	return c.Master
}

// Number returns the whole number that v is or spells.
func Number(v dag.Value) (int, bool) {
	text, _ := Text(v).(dag.String)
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
