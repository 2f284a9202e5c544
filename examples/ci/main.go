// Ci rewrites a graph that has nothing to do with Airflow: the jobs of a build,
// held in dominikbraun/graph. It splits each slow job into shards.
package main

import (
	"context"
	"fmt"
	"log"

	"github.com/dominikbraun/graph"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/dag/interop"
	"github.com/dagmorph/dagmorph/match"
	"github.com/dagmorph/dagmorph/resolve"
	"github.com/dagmorph/dagmorph/transform"
)

type job struct {
	name, command string
	minutes       int
}

func name(j job) string { return j.name }

func pipeline() (graph.Graph[string, job], error) {
	jobs, previous := graph.New(name, graph.Directed()), ""
	for _, j := range []job{{"build", "make", 2}, {"test", "make test", 30}, {"deploy", "make deploy", 1}} {
		err := jobs.AddVertex(j)
		if err == nil && previous != "" {
			err = jobs.AddEdge(previous, j.name)
		}
		if err != nil {
			return nil, err
		}
		previous = j.name
	}
	return jobs, nil
}

// sharding splits each job that takes longer than limit. The engine joins the
// shards to the rest, with a no-op before and after them.
func sharding(limit int) transform.Template {
	slow := match.Func("is slow", func(n dag.Node) bool { return n.Payload.(job).minutes > limit })
	shard := transform.Transformer{Name: "shard", Run: func(rw *transform.Rewriter, n dag.Node) error {
		whole := n.Payload.(job)
		count := (whole.minutes + limit - 1) / limit
		for i := 1; i <= count; i++ {
			id := rw.NewID(fmt.Sprint(n.ID, "-", i))
			rw.Add(dag.Node{ID: id, Payload: job{id, fmt.Sprintf("%s SHARD=%d/%d", whole.command, i, count), whole.minutes / count}})
		}
		return nil
	}}
	return transform.Template{Name: "sharding", Resolvers: []transform.Resolver{resolve.When(slow, shard)}}
}

func jobOf(n dag.Node) job {
	if n.Role.Has(dag.Noop) {
		return job{name: n.ID, command: "true"}
	}
	return n.Payload.(job)
}

func run() error {
	jobs, err := pipeline()
	if err != nil {
		return err
	}
	source, err := interop.FromDominikbraun(jobs, nil)
	if err != nil {
		return err
	}
	result, err := transform.Apply(context.Background(), source, sharding(10))
	if err != nil {
		return err
	}
	sharded, err := interop.ToDominikbraun(result.Graph, name, jobOf, jobs)
	if err != nil {
		return err
	}
	order, err := graph.StableTopologicalSort(sharded, func(a, b string) bool { return a < b })
	if err != nil {
		return err
	}
	for _, id := range order {
		j, err := sharded.Vertex(id)
		if err != nil {
			return err
		}
		fmt.Printf("%s: %s\n", j.name, j.command)
	}
	return nil
}

func main() {
	if err := run(); err != nil {
		log.Fatal(err)
	}
}
