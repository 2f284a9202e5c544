package emr

import (
	"slices"

	"github.com/dagmorph/dagmorph/dag"
)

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
			if g.Node(parent).Role.Has(dag.Branch) && len(g.Parents(i)) == 1 { // a join may run with any choice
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
func (p *plan) exclusive(a, b dag.Index) bool {
	_, branch := meet(p.arms[a], p.arms[b])
	if branch < 0 {
		return false
	}
	code := p.Node(branch).Code
	return code == nil || !slices.ContainsFunc(code.Returns, func(v dag.Value) bool {
		list, ok := v.(dag.List)
		return ok && len(list) > 1
	})
}

// alternatives reports whether each of the nodes excludes the next.
func (p *plan) alternatives(nodes []dag.Index) bool {
	for i := 1; i < len(nodes); i++ {
		if !p.exclusive(nodes[i-1], nodes[i]) {
			return false
		}
	}
	return true
}
