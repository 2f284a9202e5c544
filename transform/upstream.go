package transform

import (
	"iter"
	"slices"

	"github.com/dagmorph/dagmorph/dag"
)

// A Fragment is what some source nodes have become in the pass in hand. A node
// that was copied is a fragment of its own.
type Fragment struct {
	Source []string // the ids of the replaced nodes
	// Nodes holds the new nodes as they were added and sealed. Their Refs are not
	// yet substituted.
	Nodes []dag.Node
}

// Became returns what a source node has become, if it has been handled yet, as
// every ancestor has.
func (rw *Rewriter) Became(id string) (Fragment, bool) {
	node, ok := rw.pass.source.Index(id)
	if !ok || !rw.pass.handled(node) {
		return Fragment{}, false
	}
	return rw.pass.fragment(node), true
}

// Parents yields what the parents of the replaced nodes have become, each
// fragment once.
func (rw *Rewriter) Parents() iter.Seq[Fragment] { return rw.walk(false) }

// Upstream yields what all their ancestors have become, nearest first. Walking to
// the end from every node costs quadratic time; a [Fact] does not.
func (rw *Rewriter) Upstream() iter.Seq[Fragment] { return rw.walk(true) }

func (rw *Rewriter) walk(deep bool) iter.Seq[Fragment] {
	return func(yield func(Fragment) bool) {
		p, queue := rw.pass, slices.Clone(rw.block)
		seen := map[dag.Index]bool{}
		for _, node := range queue {
			seen[node] = true
		}
		for ; len(queue) > 0; queue = queue[1:] {
			for _, parent := range p.source.Parents(queue[0]) {
				if seen[parent] {
					continue
				}
				for _, node := range p.unit(parent) {
					seen[node] = true
					if deep {
						queue = append(queue, node)
					}
				}
				if !yield(p.fragment(parent)) {
					return
				}
			}
		}
	}
}

// unit returns the source nodes that were handled together with node.
func (p *pass) unit(node dag.Index) (nodes []dag.Index) {
	if p.blockOf[node] == 0 {
		return []dag.Index{node}
	}
	for _, m := range p.cert.Blocks[p.blockOf[node]-1].Source {
		nodes = append(nodes, m.Node)
	}
	return nodes
}

func (p *pass) fragment(node dag.Index) Fragment {
	start, size := p.sameID[node]-1, 1
	if b := p.blockOf[node]; b != 0 {
		block := p.cert.Blocks[b-1]
		if len(block.Target) == 0 {
			return Fragment{Source: idsOf(p.source, p.unit(node))}
		}
		start = block.Target[0]
		size = len(block.Target) + len(block.Background)
		if len(block.Background) > 0 {
			start = min(start, block.Background[0])
		}
	}
	nodes := make([]dag.Node, size)
	for i := range nodes {
		nodes[i] = p.node(start + dag.Index(i))
	}
	return Fragment{idsOf(p.source, p.unit(node)), nodes}
}
