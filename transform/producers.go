package transform

import "github.com/dagmorph/dagmorph/dag"

// A producer is an output of the target if it is final, and otherwise of the source.
type producer struct {
	output
	final bool
}

// A producerIndex finds what stands in the target for each value of the source.
type producerIndex struct {
	*pass
	byUse   map[dag.Edge]producer
	byValue map[output]producer // that of the value's first use
}

// mapOperands is mapEdges for a graph of values, where the routes say where edges go.
func (p *pass) mapOperands() {
	index := p.indexProducers()
	edges := 0
	for v := range dag.Index(p.source.Len()) {
		edges += len(p.source.Parents(v))
	}
	p.builder.Grow(0, edges)
	for v := range dag.Index(p.source.Len()) {
		if p.blockOf[v] != 0 {
			continue
		}
		for _, u := range p.source.Parents(v) {
			for e := range p.source.EdgesBetween(u, v) {
				if p.blockOf[u] == 0 {
					p.link(p.sameID[u]-1, p.sameID[v]-1, e)
				} else {
					index.connect(e, e)
				}
			}
		}
	}
	for _, block := range p.cert.Blocks {
		for i := range block.Routes {
			if route := &block.Routes[i]; route.New.To != "" {
				index.connect(route.Old, route.New)
			}
		}
	}
}

func (p *pass) indexProducers() producerIndex {
	index := producerIndex{p, map[dag.Edge]producer{}, make(map[output]producer, len(p.cert.Blocks))}
	for b, block := range p.cert.Blocks {
		for _, route := range block.Routes {
			if route.New.From == "" {
				continue
			}
			node, inSource := p.source.Index(route.New.From)
			now := producer{outputOf(route.New), !inSource || p.blockOf[node] == int32(b+1)}
			if first, ok := index.byValue[outputOf(route.Old)]; !ok {
				index.byValue[outputOf(route.Old)] = now
			} else if first != now {
				index.byUse[route.Old] = now
			}
		}
	}
	return index
}

// connect adds the edge that brings the value of old to the place that now names.
func (x producerIndex) connect(old, now dag.Edge) {
	from, ok := x.byUse[old]
	if !ok {
		from = producer{output: outputOf(old)}
	}
	var path []output
	for !from.final {
		node, _ := x.source.Index(from.node)
		if x.blockOf[node] == 0 {
			break
		}
		path = append(path, from.output)
		from, ok = x.byValue[from.output]
		if goesRound := len(path) > len(x.byValue); !ok || goesRound {
			x.reportNoProducer(old, node)
			return
		}
	}
	from.final = true
	for _, value := range path {
		x.byValue[value] = from // so that a long chain of removed nodes is followed once
	}
	start, _ := x.find(from.node) // the router has refused ids that lead nowhere
	end, _ := x.find(now.To)
	x.link(start, end, dag.Edge{Out: from.port, In: now.In, Slot: now.Slot, Label: old.Label})
}

func (p *pass) reportNoProducer(use dag.Edge, replaced dag.Index) {
	n := p.source.Node(replaced)
	d := dag.Errorf(dag.Pos{}, "missing-output", "%s replaces %s, and leaves no value for %s",
		p.cert.Blocks[p.blockOf[replaced]-1].Rule, n.ID, describeOperand(use))
	p.report(d.At(n).WithRemedy("Match it only where nothing else uses it, or say with Replace, Provide or Route what its uses read."))
}
