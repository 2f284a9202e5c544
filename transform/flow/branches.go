package flow

import (
	"slices"

	"github.com/dagmorph/dagmorph/dag"
)

// checkBranches requires that each branch chooses among the same ids as before.
// A branch that a rewrite removes, or adds, must lie within one block.
func (c *checker) checkBranches() {
	s, t := &c.source, &c.target
	accounted := map[dag.Index]bool{}
	for branch := range dag.Index(s.Len()) {
		if !s.role[branch].Has(dag.Branch) {
			continue
		}
		image, ok := c.imageOfBranch(branch)
		if s.hasOutside(branch, s.Children(branch)) && (!ok || !slices.Equal(c.out(branch), []dag.Index{image})) {
			c.violate(Branches, s.Node(branch), []blockID{s.block[branch]},
				"the branch %s is no longer a branch at its fragment's one exit", s.id(branch))
		} else if ok {
			c.compareChoices(branch, image)
		}
		accounted[image] = ok || accounted[image]
	}
	for node := range dag.Index(t.Len()) {
		if t.role[node].Has(dag.Branch) && !accounted[node] && t.hasOutside(node, t.Children(node)) {
			c.violate(Branches, t.Node(node), []blockID{t.block[node]}, "the new branch %s can skip nodes outside its fragment", t.id(node))
		}
	}
}

// imageOfBranch returns the branch of the target that makes a source branch's choice.
func (c *checker) imageOfBranch(branch dag.Index) (dag.Index, bool) {
	b := c.source.block[branch]
	if b == untouched {
		return c.twin[branch], true
	}
	old := c.source.Node(branch)
	for _, node := range c.Blocks[b].Target {
		if n := c.target.Node(node); n.Role.Has(dag.Branch) &&
			(n.ID == old.ID || n.Code != nil && n.Code == old.Code || slices.Contains(c.out(branch), node)) {
			return node, true
		}
	}
	return 0, false
}

func (c *checker) compareChoices(branch, image dag.Index) {
	s, t := &c.source, &c.target
	isChild := func(g *side, parent dag.Index, id string) bool {
		child, ok := g.Index(id)
		return ok && g.HasEdge(parent, child)
	}
	for _, child := range s.Children(branch) {
		if !isChild(t, image, s.id(child)) {
			c.violate(Branches, s.Node(child), []blockID{s.block[child], s.block[branch]},
				"the branch %s chooses by id, and no longer has the child %s", s.id(branch), s.id(child))
		}
	}
	for _, child := range t.Children(image) {
		if !isChild(s, branch, t.id(child)) {
			c.violate(Branches, t.Node(child), []blockID{t.block[child], t.block[image]},
				"the branch %s does not know its new child %s, and would always skip it", t.id(image), t.id(child))
		}
	}
}
