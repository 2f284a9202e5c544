package workload

import (
	"strconv"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/match"
	"github.com/dagmorph/dagmorph/resolve"
	"github.com/dagmorph/dagmorph/transform"
)

// Tasks is a [Pipeline] as nodes and edges, ready for a builder.
type Tasks struct {
	nodes []dag.Node
	edges []dag.Edge
}

// NewTasks returns a pipeline of about n tasks.
func NewTasks(n int) Tasks {
	var t Tasks
	pipeline := Pipeline(n)
	for i, label := range pipeline.Labels {
		t.nodes = append(t.nodes, dag.Node{ID: label + strconv.Itoa(i), Class: dag.NewClass(label)})
	}
	for _, e := range pipeline.Edges {
		t.edges = append(t.edges, dag.Edge{From: t.nodes[e[0]].ID, To: t.nodes[e[1]].ID})
	}
	return t
}

// Build returns the graph.
func (t Tasks) Build() *dag.Graph {
	var b dag.Builder
	b.Grow(len(t.nodes), 0)
	for _, n := range t.nodes {
		b.Add(n)
	}
	for _, e := range t.edges {
		b.AddEdge(e)
	}
	g, err := b.Build()
	if err != nil {
		panic(err)
	}
	return g
}

// Rewrite returns a template for [Tasks]. Its rule fuses each diamond into one
// task. Its transformers then replace each delete, and split each job in two.
func Rewrite() transform.Template {
	cluster, submit, wait, remove := dag.NewClass("cluster"), dag.NewClass("submit"), dag.NewClass("wait"), dag.NewClass("remove")
	return transform.Template{
		Rules: []transform.Rule{{Name: "fuse", Pattern: Diamond().Compile(), Run: func(rw *transform.Rewriter, m match.Match) error {
			rw.Add(dag.Node{ID: m.Node("v1").ID, Class: cluster})
			return nil
		}}},
		Resolvers: []transform.Resolver{resolve.Class{
			"delete": {Name: "delete", Run: func(rw *transform.Rewriter, n dag.Node) error {
				rw.Add(dag.Node{ID: n.ID, Class: remove})
				return nil
			}},
			"job": {Name: "job", Run: func(rw *transform.Rewriter, n dag.Node) error {
				second := n.ID + "_wait"
				rw.Add(dag.Node{ID: n.ID, Class: submit}, dag.Node{ID: second, Class: wait})
				rw.Chain(n.ID, second)
				return nil
			}},
		}},
	}
}
