package main

import (
	"math/rand/v2"
	"strconv"

	"gonum.org/v1/gonum/graph/simple"
	"gonum.org/v1/gonum/graph/topo"

	"github.com/dagmorph/dagmorph/dag"
)

// build times making and sorting a large graph whose nodes arrive in random order.
func (b *bench) build() {
	const nodes, reach = 1_000_000, 1000
	random := rand.New(rand.NewPCG(1, 1))
	order := random.Perm(nodes)
	edges := make([][2]int, 3*nodes)
	for i := range edges {
		from := random.IntN(nodes - reach)
		edges[i] = [2]int{order[from], order[from+1+random.IntN(reach)]}
	}
	ours := func() any {
		var b dag.Builder
		b.Grow(nodes, len(edges))
		for i := range nodes {
			b.Add(dag.Node{ID: strconv.Itoa(i)})
		}
		for _, e := range edges {
			b.Link(dag.Handle(e[0]), dag.Handle(e[1]))
		}
		return must(b.Build())
	}
	theirs := func() any {
		g := simple.NewDirectedGraph()
		for i := range nodes {
			g.AddNode(simple.Node(i))
		}
		for _, e := range edges {
			g.SetEdge(simple.Edge{F: simple.Node(e[0]), T: simple.Node(e[1])})
		}
		return []any{g, must(topo.Sort(g))}
	}
	const work, peer = "Build and sort 1,000,000 nodes, 3,000,000 edges", "gonum"
	atLeast(4, work, fastest(3, func() { ours() }), peer, fastest(2, func() { theirs() }))
	atLeast(3, "The memory that they keep", retained(ours), peer, retained(theirs))
}
