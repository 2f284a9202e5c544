package main

import (
	"context"
	"log"
	"os"

	"github.com/dagmorph/dagmorph/internal/dev/bench/workload"
	"github.com/dagmorph/dagmorph/transform"
)

// rewrite times one sub-DAG rule, the operator pass and the check of both.
func (b *bench) rewrite() {
	tasks := workload.NewTasks(100_000)
	g := tasks.Build()
	atMost(10, "Rewrite and check 100,000 tasks",
		fastest(7, func() { must(transform.Apply(context.Background(), g, workload.Rewrite())) }),
		"building that graph", fastest(7, func() { tasks.Build() }))

	atMost(1, "Build, rewrite and check 1,000,000 tasks: peak memory", leastUsage(1, must(os.Executable()), millionJob).memory, "the allowance", 4<<30)
}

// merge times a repeating rule that merges the pairs of a chain until one node is left.
func (b *bench) merge() {
	for _, c := range []struct {
		kind   string
		values bool
	}{{"tasks", false}, {"values", true}} {
		template := workload.Merge(c.values)
		cost := func(nodes int) duration {
			chain := workload.Chain(nodes)
			return leastCPU(2, func() {
				if left := must(transform.Apply(context.Background(), chain, template)).Graph.Len(); left != 1 {
					log.Fatalf("%d of %d %s are left", left, nodes, c.kind)
				}
			})
		}
		large, small := inTurns(5, func() duration { return cost(100_000) }, func() duration { return cost(10_000) })
		atMost(13, "Merge a chain of 100,000 "+c.kind+", CPU", large, "10,000", small)
	}
}

// millionJob is the argument with which rewrite runs this program again, so
// that the peak memory is that of one job.
const millionJob = "rewrite-a-million"

func rewriteAMillion() {
	result := must(transform.Apply(context.Background(), workload.NewTasks(1_000_000).Build(), workload.Rewrite()))
	log.Println(result.Verdict)
}
