package flow

import (
	"reflect"
	"slices"

	"github.com/dagmorph/dagmorph/dag"
)

// checkCover fills in which block each node belongs to, and reports whether the
// other checks can rely on that.
func (c *checker) checkCover() bool {
	c.twin = make([]dag.Index, c.source.Len())
	c.background = make([]bool, c.target.Len())
	mayBeEmpty := c.Values || c.onlyBypasses()
	for b := range c.Blocks {
		if problem := c.assign(blockID(b), mayBeEmpty); problem != "" {
			c.violate(Cover, dag.Node{}, nil, "block %d of the certificate (%s) %s", b, c.Blocks[b].Rule, problem)
		}
	}
	for _, d := range c.Added {
		if !c.target.has(d.From) || !c.target.has(d.To) {
			c.violate(Cover, dag.Node{}, nil, "the dependency %q names a node that the target lacks", d.Reason)
		}
	}
	if len(c.found) == 0 {
		c.pairUntouched()
	}
	return len(c.found) == 0
}

func (s *side) has(node dag.Index) bool { return node >= 0 && int(node) < s.Len() }

// claim puts a node into a block, and reports whether it was free.
func (s *side) claim(node dag.Index, b blockID) bool {
	free := s.has(node) && s.block[node] == untouched
	if free {
		s.block[node] = b
	}
	return free
}

// assign claims the nodes of a block, and returns what is wrong with it, if anything.
func (c *checker) assign(b blockID, mayBeEmpty bool) (problem string) {
	block := &c.Blocks[b]
	if len(block.Source) == 0 || len(block.Target) == 0 && !mayBeEmpty {
		return "is empty on one side"
	}
	for i, nodes := range [][]dag.Index{block.Target, block.Background} {
		for _, node := range nodes {
			if !c.target.claim(node, b) {
				return "names a target node that is missing or taken"
			}
			c.background[node] = i == 1
		}
	}
	foreign := func(node dag.Index) bool { return !c.target.has(node) || !c.inFront(b, node) }
	for _, m := range block.Source {
		if !c.source.claim(m.Node, b) {
			return "names a source node that is missing or taken"
		}
		if slices.ContainsFunc(m.In, foreign) || slices.ContainsFunc(m.Out, foreign) {
			return "attaches " + c.source.id(m.Node) + " outside its fragment"
		}
	}
	return ""
}

// indexMembers fills in c.members, which a graph of values does not need.
func (c *checker) indexMembers() {
	c.members = make([]*Member, c.source.Len())
	for _, block := range c.Blocks {
		for i, m := range block.Source {
			c.members[m.Node] = &block.Source[i]
		}
	}
}

// pairUntouched finds and compares the twin of each node that is in no block.
func (c *checker) pairUntouched() {
	outputs := make(map[string]dag.Value, len(c.Outputs))
	for _, o := range c.Outputs {
		outputs[o.Ref.String()] = o.Value
	}
	substitute := func(v dag.Value) dag.Value {
		if ref, ok := v.(dag.Ref); ok {
			return outputs[ref.String()]
		}
		return nil
	}
	paired := make([]bool, c.target.Len())
	twin := dag.Index(-1)
	for i, n := range c.source.Nodes() {
		if c.source.block[i] != untouched {
			continue
		}
		// Untouched nodes mostly keep their order, which saves looking them up.
		twin++
		ok := c.target.has(twin) && c.target.id(twin) == n.ID
		if !ok {
			twin, ok = c.target.Index(n.ID)
		}
		if !ok || c.target.block[twin] != untouched {
			c.violate(Cover, n, nil, "%s is gone, and no rewrite accounts for it", n.ID)
			continue
		}
		c.twin[i], paired[twin] = twin, true
		if len(outputs) > 0 && len(n.Attrs) > 0 {
			n.Attrs = dag.Replace(n.Attrs, substitute).(dag.Dict)
		}
		if !same(n, c.target.Node(twin)) {
			c.violate(Cover, n, nil, "%s has changed, and no rewrite accounts for it", n.ID)
		}
	}
	for i, ok := range paired {
		if !ok && c.target.block[i] == untouched {
			n := c.target.Node(dag.Index(i))
			c.violate(Cover, n, nil, "%s is new, and no rewrite accounts for it", n.ID)
		}
	}
}

func same(a, b dag.Node) bool {
	return a.Class == b.Class && a.Trigger == b.Trigger && a.Role == b.Role && a.Group == b.Group &&
		(a.Code == b.Code || reflect.DeepEqual(a.Code, b.Code)) && dag.Equal(a.Attrs, b.Attrs)
}
