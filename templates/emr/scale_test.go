package emr

import (
	"fmt"
	"runtime"
	"testing"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/transform"
)

// A draft builds a large DAG.
type draft struct {
	dag.Builder
	count int
}

func (d *draft) task(class string, rule dag.TriggerRule, attrs dag.Dict, parents ...string) string {
	d.count++
	id := fmt.Sprint("t", d.count)
	d.Add(dag.Node{ID: id, Class: dag.NewClass(class), Trigger: rule, Attrs: attrs})
	for _, parent := range parents {
		d.Chain(parent, id)
	}
	return id
}

func on(cluster string) dag.Dict {
	return dag.Dict{{Key: "job_flow_id", Value: dag.Ref{Node: cluster}}}
}

func (d *draft) create(concurrency int, parents ...string) string {
	return d.task(createClass, dag.AllSuccess, dag.Dict{{Key: "job_flow_overrides", Value: dag.Dict{
		{Key: "Name", Value: dag.String("same")}, {Key: "StepConcurrencyLevel", Value: dag.Int(concurrency)},
		{Key: "Instances", Value: dag.Dict{{Key: "KeepJobFlowAliveWhenNoSteps", Value: dag.Bool(true)}}},
	}}}, parents...)
}

func (d *draft) add(cluster string, rule dag.TriggerRule, steps int, action string, parents ...string) string {
	list := make(dag.List, steps)
	for i := range list {
		list[i] = sparkStep("same", action)
	}
	return d.task(addClass, rule, on(cluster).With("steps", list), append(parents, cluster)...)
}

func (d *draft) watch(cluster, add string, index int, parents ...string) string {
	return d.task(stepSensorClass, dag.AllSuccess, on(cluster).With("step_id", dag.Ref{Node: add, Path: []dag.Value{dag.Int(index)}}), append(parents, add, cluster)...)
}

func (d *draft) terminate(cluster string, parents ...string) string {
	return d.task(terminateClass, dag.AllDone, on(cluster), append(parents, cluster)...)
}

// largeShapes returns functions that make DAGs of n parts.
func largeShapes() map[string]func(d *draft, n int) {
	chain := func(concurrency int, rule dag.TriggerRule, action string) func(*draft, int) {
		return func(d *draft, n int) {
			cluster := d.create(concurrency)
			last := cluster
			for range n {
				last = d.watch(cluster, d.add(cluster, rule, 1, action, last), 0)
			}
			d.terminate(cluster, last)
		}
	}
	fan := func(concurrency int) func(*draft, int) {
		return func(d *draft, n int) {
			cluster, watches := d.create(concurrency), make([]string, n)
			for i := range watches {
				watches[i] = d.watch(cluster, d.add(cluster, dag.AllSuccess, 1, "CONTINUE"), 0)
			}
			d.terminate(cluster, watches...)
		}
	}
	queued := func(concurrency int) func(*draft, int) {
		return func(d *draft, n int) {
			cluster := d.create(concurrency)
			last, adds := cluster, make([]string, n)
			for i := range adds {
				adds[i] = d.add(cluster, dag.AllSuccess, 1, "CONTINUE", last)
				last = adds[i]
			}
			for _, add := range adds {
				last = d.watch(cluster, add, 0, last)
			}
			d.terminate(cluster, last)
		}
	}
	return map[string]func(*draft, int){
		"chain": chain(1, dag.AllSuccess, "CANCEL_AND_WAIT"), "lenient chain": chain(1, dag.AllDone, "TERMINATE_CLUSTER"),
		"concurrent chain": chain(8, dag.AllSuccess, "CONTINUE"), "fan": fan(1), "concurrent fan": fan(8),
		"queued": queued(1), "concurrent queued": queued(8),
		"clusters in a row": func(d *draft, n int) {
			var last []string
			for range n {
				cluster := d.create(1, last...)
				last = []string{d.terminate(cluster, d.watch(cluster, d.add(cluster, dag.AllSuccess, 1, "TERMINATE_CLUSTER"), 0))}
			}
		},
		"clusters created first": func(d *draft, n int) {
			clusters := make([]string, n)
			for i := range clusters {
				clusters[i] = d.create(1)
			}
			last := clusters[0]
			for _, cluster := range clusters {
				last = d.terminate(cluster, d.watch(cluster, d.add(cluster, dag.AllSuccess, 1, "TERMINATE_CLUSTER", last), 0))
			}
		},
		"steps in one task": func(d *draft, n int) {
			cluster := d.create(1)
			add, watches := d.add(cluster, dag.AllSuccess, n, "CONTINUE"), make([]string, n)
			for i := range watches {
				watches[i] = d.watch(cluster, add, i)
			}
			d.terminate(cluster, watches...)
		},
	}
}

func large(t testing.TB, build func(*draft, int), n int) func() {
	var d draft
	build(&d, n)
	g, err := d.Build()
	if err != nil {
		t.Fatal(err)
	}
	return func() {
		if _, err := transform.Apply(t.Context(), g, Template(Config{})); err != nil {
			t.Fatal(dag.DiagnosticsOf(err)[0])
		}
	}
}

// TestMemoryIsLinear counts the bytes allocated, which unlike time does not vary.
func TestMemoryIsLinear(t *testing.T) {
	for name, build := range largeShapes() {
		var bytes []uint64
		for _, n := range []int{600, 3000} {
			var before, after runtime.MemStats
			lower := large(t, build, n)
			runtime.ReadMemStats(&before)
			lower()
			runtime.ReadMemStats(&after)
			bytes = append(bytes, after.TotalAlloc-before.TotalAlloc)
		}
		if bytes[1] > 7*bytes[0] {
			t.Errorf("%s: five times the tasks take %d times the memory", name, bytes[1]/bytes[0])
		}
	}
}

func BenchmarkLower(b *testing.B) {
	for name, build := range largeShapes() {
		for _, n := range []int{2000, 20000} {
			b.Run(fmt.Sprint(name, "/", n), func(b *testing.B) {
				for lower := large(b, build, n); b.Loop(); {
					lower()
				}
			})
		}
	}
}
