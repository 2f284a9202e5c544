package flow

import (
	"cmp"
	"slices"

	"github.com/dagmorph/dagmorph/dag"
)

// A use is a Ref: the node that holds it, and the one that it names.
type use struct{ producer, consumer dag.Index }

// isOwn reports whether a node uses its own output, as after a merge with its producer.
func (u use) isOwn() bool { return u.producer == u.consumer }

// checkValues requires that each Ref of the target names an ancestor. It lets
// pass what was wrong in the source already.
func (c *checker) checkValues() {
	s, t := &c.source, &c.target
	late := t.lateUses(func(n dag.Node, ref dag.Ref) {
		if _, existed := s.Index(ref.Node); existed || !c.danglingInSource(ref.Node) {
			c.violate(Values, n, nil, "%s uses %v, but there is no such node", n.ID, ref)
		}
	})
	if len(late) == 0 {
		return
	}
	// A use is excused if one between the same two parts was late before.
	part := func(g *side, node dag.Index) any {
		if g.block[node] == untouched {
			return g.id(node)
		}
		return g.block[node]
	}
	type kind struct {
		producer, consumer any
		isOwn              bool
	}
	kindOf := func(g *side, u use) kind { return kind{part(g, u.producer), part(g, u.consumer), u.isOwn()} }
	excused := map[kind]bool{}
	for _, u := range s.lateUses(func(dag.Node, dag.Ref) {}) {
		excused[kindOf(s, u)] = true
	}
	for _, u := range late {
		if !excused[kindOf(t, u)] {
			c.violate(Values, t.Node(u.consumer), []blockID{t.block[u.consumer], t.block[u.producer]},
				"%s uses the output of %s, which does not run before it", t.id(u.consumer), t.id(u.producer))
		}
	}
}

// danglingInSource reports whether a Ref of the source names that missing node.
func (c *checker) danglingInSource(id string) bool {
	if c.dangling == nil {
		c.dangling = map[string]bool{}
		c.source.lateUses(func(_ dag.Node, ref dag.Ref) { c.dangling[ref.Node] = true })
	}
	return c.dangling[id]
}

// lateUses returns the uses whose producer is not an ancestor of the consumer,
// and tells dangling of each Ref that has no producer.
func (s *side) lateUses(dangling func(dag.Node, dag.Ref)) []use {
	var uses []use
	for consumer, n := range s.Nodes() {
		for ref := range n.Refs() {
			if producer, ok := s.Index(ref.Node); !ok {
				dangling(n, ref)
			} else if !s.HasEdge(producer, consumer) {
				uses = append(uses, use{producer, consumer})
			}
		}
	}
	if len(uses) == 0 {
		return nil
	}
	slices.SortFunc(uses, func(a, b use) int {
		return cmp.Or(cmp.Compare(a.producer, b.producer), cmp.Compare(a.consumer, b.consumer))
	})
	ancestry := newAncestry(s.Graph)
	return slices.DeleteFunc(slices.Compact(uses), func(u use) bool { return !u.isOwn() && ancestry.reaches(u.producer, u.consumer) })
}
