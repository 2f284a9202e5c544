package transform

import (
	"iter"

	"github.com/dagmorph/dagmorph/dag"
)

// A producer is an output of the target if it is final, and otherwise of the source.
type producer struct {
	output
	final bool
}

// A reading is a value as one block reads it.
type reading struct {
	output
	block int32 // as in pass.blockOf
}

// A producerIndex finds what stands in the target for each value of the source.
type producerIndex struct {
	*pass
	byValue map[output]producer // for the values whose uses all have one producer
	// These are for the other values. A block that reads several producers has the zero one.
	byUse     map[dag.Edge]producer
	byReading map[reading]producer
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
					index.connect(e, e, 0)
				}
			}
		}
	}
	for b, block := range p.cert.Blocks {
		for i := range block.Routes {
			if route := &block.Routes[i]; route.New.To != "" {
				index.connect(route.Old, route.New, int32(b+1))
			}
		}
	}
}

func (p *pass) indexProducers() producerIndex {
	index := producerIndex{p, make(map[output]producer, len(p.cert.Blocks)), map[dag.Edge]producer{}, map[reading]producer{}}
	parted := map[output]bool{}
	for use, now := range p.routedUses() {
		if first, ok := index.byValue[outputOf(*use)]; !ok {
			index.byValue[outputOf(*use)] = now
		} else if first != now {
			parted[outputOf(*use)] = true
		}
	}
	if len(parted) == 0 {
		return index
	}
	for use, now := range p.routedUses() {
		if parted[outputOf(*use)] {
			index.part(*use, now)
		}
	}
	return index
}

// routedUses yields each use that has a route, with its new producer.
func (p *pass) routedUses() iter.Seq2[*dag.Edge, producer] {
	return func(yield func(*dag.Edge, producer) bool) {
		for b, block := range p.cert.Blocks {
			for i := range block.Routes {
				route := &block.Routes[i]
				if route.New.From == "" {
					continue
				}
				node, inSource := p.source.Index(route.New.From)
				if !yield(&route.Old, producer{outputOf(route.New), !inSource || p.blockOf[node] == int32(b+1)}) {
					return
				}
			}
		}
	}
}

// part files a use of a value whose uses go different ways.
func (x producerIndex) part(use dag.Edge, now producer) {
	delete(x.byValue, outputOf(use))
	x.byUse[use] = now
	consumer, _ := x.source.Index(use.To)
	key := reading{outputOf(use), x.blockOf[consumer]}
	if other, ok := x.byReading[key]; ok && other != now {
		now = producer{}
	}
	x.byReading[key] = now
}

// connect adds the edge that brings the value of old to the place that now names,
// which is in the fragment of the block reader.
func (x producerIndex) connect(old, now dag.Edge, reader int32) {
	from := producer{output: outputOf(old)}
	var path []output
	for steps := 0; !from.final; steps++ {
		node, _ := x.source.Index(from.node)
		if x.blockOf[node] == 0 {
			break
		}
		if next, ok := x.byValue[from.output]; ok {
			path = append(path, from.output)
			from = next
		} else if next, ok := x.byUse[old]; ok && steps == 0 {
			from = next
		} else {
			from = x.byReading[reading{from.output, reader}]
		}
		if goesRound := steps > len(x.byValue)+len(x.byReading); from.node == "" || goesRound {
			x.reportNoProducer(old, node)
			return
		}
		reader = x.blockOf[node]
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
