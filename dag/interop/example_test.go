package interop_test

import (
	"fmt"
	"log"

	"github.com/dominikbraun/graph"
	"gonum.org/v1/gonum/graph/path"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/dag/dagtest"
	"github.com/dagmorph/dagmorph/dag/interop"
)

func ExampleView() {
	g := dagtest.Sketch("fetch >> clean >> enrich >> store; clean >> store")
	view := interop.View(g)
	store, _ := g.Index("store")
	shortest, _ := path.DijkstraFrom(view.Node(0), view).To(int64(store))
	for _, n := range shortest {
		fmt.Println(n.(interop.Node).Node().ID)
	}
	// Output:
	// fetch
	// clean
	// store
}

func ExampleFromDominikbraun() {
	type job struct{ name, tool string }
	jobs := graph.New(func(j job) string { return j.name }, graph.Directed())
	_ = jobs.AddVertex(job{"image", "docker"})
	_ = jobs.AddVertex(job{"server", "go"})
	_ = jobs.AddEdge("server", "image")

	g, err := interop.FromDominikbraun(jobs, func(j job) dag.Node { return dag.Node{Class: dag.NewClass(j.tool)} })
	if err != nil {
		log.Fatal(err)
	}
	for _, n := range g.Nodes() {
		fmt.Println(n.ID, n.Class, n.Payload)
	}
	// Output:
	// server go {server go}
	// image docker {image docker}
}
