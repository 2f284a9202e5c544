package control

import (
	"slices"

	"github.com/dagmorph/dagmorph/dag"
)

// An ancestry answers whether a path leads from one node to another. It numbers a
// spanning forest, in which each node hangs from its last parent, so that a chain
// costs constant time; for the rest it searches, and remembers what it has found.
type ancestry struct {
	parents     func(dag.Index) []dag.Index
	start, size []int32 // a node's subtree has the numbers start to start+size-1
	searched    map[[2]dag.Index]bool
}

// newAncestry returns the ancestry of the paths that enter only nodes that pass.
func newAncestry(g *dag.Graph, passes func(rule dag.TriggerRule, parents int) bool) *ancestry {
	a := &ancestry{start: make([]int32, g.Len()), size: slices.Repeat([]int32{1}, g.Len()), searched: map[[2]dag.Index]bool{}}
	a.parents = func(i dag.Index) []dag.Index {
		if parents := g.Parents(i); passes(g.Node(i).Trigger, len(parents)) {
			return parents
		}
		return nil
	}
	for i := dag.Index(g.Len()) - 1; i >= 0; i-- {
		if parents := a.parents(i); len(parents) > 0 {
			a.size[parents[len(parents)-1]] += a.size[i]
		}
	}
	free, roots := make([]int32, g.Len()), int32(0) // the next number below each node, and among the roots
	for i := range dag.Index(g.Len()) {
		next := &roots
		if parents := a.parents(i); len(parents) > 0 {
			next = &free[parents[len(parents)-1]]
		}
		a.start[i] = *next
		free[i] = *next + 1
		*next += a.size[i]
	}
	return a
}

// narrowed returns the ancestry of those paths that enter only nodes that pass. If every
// node with parents does, it returns paths itself.
func narrowed(g *dag.Graph, paths *ancestry, passes func(rule dag.TriggerRule, parents int) bool) *ancestry {
	for i := range dag.Index(g.Len()) {
		if parents := len(g.Parents(i)); parents > 0 && !passes(g.Node(i).Trigger, parents) {
			return newAncestry(g, passes)
		}
	}
	return paths
}

func (a *ancestry) reaches(from, to dag.Index) bool {
	if from >= to {
		return false
	}
	parents := a.parents(to)
	at, direct := slices.BinarySearch(parents, from)
	if direct || a.inTree(from, to) {
		return true
	}
	pair := [2]dag.Index{from, to}
	found, ok := a.searched[pair]
	if !ok {
		found = slices.ContainsFunc(parents[at:], func(parent dag.Index) bool { return a.reaches(from, parent) })
		a.searched[pair] = found
	}
	return found
}

// inTree reports whether the forest alone shows a path, in constant time.
func (a *ancestry) inTree(from, to dag.Index) bool {
	offset := a.start[to] - a.start[from]
	return offset > 0 && offset < a.size[from]
}
