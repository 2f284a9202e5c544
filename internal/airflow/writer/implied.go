package writer

import (
	"slices"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/model"
)

// withImpliedEdges returns the graph with an edge to each task from those whose
// XComArgs it takes, wherever that changes nothing about when it runs. Airflow
// passes an object only along an edge, so a task that a rewrite has put between the
// two would otherwise turn the value into text.
func (s subject) withImpliedEdges() *dag.Graph {
	g := s.graph
	var added []dag.Edge
	for consumer, n := range g.Nodes() {
		for _, id := range xcomArgs(n) {
			producer, ok := g.Index(id)
			if ok && !g.HasEdge(producer, consumer) && !s.hadNoEdge(id, n) && edgeIsIdle(g, producer, consumer) {
				added = append(added, dag.Edge{From: id, To: n.ID})
			}
		}
	}
	if added == nil {
		return g
	}
	b := g.Builder()
	for _, e := range added {
		b.AddEdge(e)
	}
	joined, err := b.Build()
	if err != nil {
		panic(err) // each edge follows a path
	}
	return joined
}

// hadNoEdge reports whether the source has both tasks, and n took that XComArg
// there without an edge, as in an argument that Airflow does not render.
func (s subject) hadNoEdge(producer string, n dag.Node) bool {
	if s.original == nil {
		return false
	}
	from, hadProducer := s.original.Index(producer)
	to, hadConsumer := s.original.Index(n.ID)
	return hadProducer && hadConsumer && !s.original.HasEdge(from, to) && slices.Contains(xcomArgs(s.original.Node(to)), producer)
}

// xcomArgs returns the tasks whose whole outputs n takes outside any text.
func xcomArgs(n dag.Node) (producers []string) {
	if !hasRefs(n) {
		return nil
	}
	dag.Replace(n.Attrs.Without(model.Origin), func(v dag.Value) dag.Value {
		if ref, ok := v.(dag.Ref); ok && len(ref.Path) == 0 {
			producers = append(producers, ref.Node)
		}
		if isRunTime(v) {
			return v
		}
		return nil
	})
	return producers
}

func hasRefs(n dag.Node) bool {
	for range n.Refs() {
		return true
	}
	return false
}

// edgeIsIdle reports whether an edge would change nothing. That is so if the consumer
// only minds how its parents fall short of success, and one of them falls short
// whenever the producer does, and in the same way.
func edgeIsIdle(g *dag.Graph, producer, consumer dag.Index) bool {
	isBranch := func(node dag.Index) bool { return g.Node(node).Role.Has(dag.Branch) }
	rule := g.Node(consumer).Trigger
	isTolerant := rule == dag.AllDone || rule == dag.NoneFailed
	if rule != dag.AllSuccess && !isTolerant || isBranch(producer) || isTolerant && g.Node(producer).Role.Has(dag.Setup) {
		return false
	}
	seen := map[dag.Index]bool{}
	for stack := slices.Clone(g.Parents(consumer)); len(stack) > 0; {
		node := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		if node == producer {
			return true
		}
		if node < producer || seen[node] || g.Node(node).Trigger != dag.AllSuccess {
			continue
		}
		// A branch may skip the node, and so hide the producer's failure.
		if isTolerant && slices.ContainsFunc(g.Parents(node), isBranch) {
			continue
		}
		seen[node] = true
		stack = append(stack, g.Parents(node)...)
	}
	return false
}
