package emr

import (
	"slices"

	"github.com/dagmorph/dagmorph/dag"
)

// An ancestry answers whether one node precedes another. It numbers a spanning
// forest, in which each node hangs from its last parent, so that a chain costs
// constant time; for the rest it searches, and remembers what it has found.
type ancestry struct {
	*dag.Graph
	start, size []int32 // a node's subtree has the numbers start to start+size-1
	searched    map[[2]dag.Index]bool
}

func newAncestry(g *dag.Graph) ancestry {
	a := ancestry{g, make([]int32, g.Len()), slices.Repeat([]int32{1}, g.Len()), map[[2]dag.Index]bool{}}
	for i := dag.Index(g.Len()) - 1; i >= 0; i-- {
		if parents := g.Parents(i); len(parents) > 0 {
			a.size[parents[len(parents)-1]] += a.size[i]
		}
	}
	free, roots := make([]int32, g.Len()), int32(0) // the next number below each node, and among the roots
	for i := range dag.Index(g.Len()) {
		next := &roots
		if parents := g.Parents(i); len(parents) > 0 {
			next = &free[parents[len(parents)-1]]
		}
		a.start[i], free[i] = *next, *next+1
		*next += a.size[i]
	}
	return a
}

func (a ancestry) reaches(from, to dag.Index) bool {
	if from >= to {
		return false
	}
	if offset := a.start[to] - a.start[from]; offset >= 0 && offset < a.size[from] || a.HasEdge(from, to) {
		return true
	}
	pair := [2]dag.Index{from, to}
	found, ok := a.searched[pair]
	if !ok {
		found = slices.ContainsFunc(a.Parents(to), func(parent dag.Index) bool { return a.reaches(from, parent) })
		a.searched[pair] = found
	}
	return found
}

// An arm is one child of a branch, with the nodes that run only if it is chosen.
type arm struct {
	branch dag.Index
	outer  *arm // that of the branch itself
	depth  int
}

// findArms returns the innermost arm of each node, or nil if it has none.
func findArms(g *dag.Graph) []*arm {
	arms := make([]*arm, g.Len())
	for i, n := range g.Nodes() {
		for at, parent := range g.Parents(i) {
			own := arms[parent]
			if g.Node(parent).Role.Has(dag.Branch) {
				own = &arm{parent, own, own.level() + 1}
			}
			switch {
			case at == 0, n.Trigger == dag.AllSuccess && own.level() > arms[i].level():
				arms[i] = own
			case n.Trigger != dag.AllSuccess:
				arms[i], _ = meet(arms[i], own)
			}
		}
	}
	return arms
}

func (a *arm) level() int {
	if a == nil {
		return 0
	}
	return a.depth
}

// meet returns the innermost arm that holds both a and b, and the branch at which
// they part there, or -1 if they do not lie in two arms of one branch.
func meet(a, b *arm) (common *arm, branch dag.Index) {
	for branch = -1; a != b; {
		switch {
		case a.level() > b.level():
			a = a.outer
		case a.level() < b.level():
			b = b.outer
		default:
			if branch = -1; a.branch == b.branch {
				branch = a.branch
			}
			a, b = a.outer, b.outer
		}
	}
	return a, branch
}

// exclusive reports whether a branch that chooses one child keeps two tasks from
// both running.
func (p *plan) exclusive(a, b *task) bool {
	_, branch := meet(p.arms[a.index], p.arms[b.index])
	if branch < 0 {
		return false
	}
	code := p.Node(branch).Code
	return code == nil || !slices.ContainsFunc(code.Returns, func(v dag.Value) bool {
		list, ok := v.(dag.List)
		return ok && len(list) > 1
	})
}
