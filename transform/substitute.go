package transform

import (
	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/transform/flow"
)

// addNodes gives the builder the target's nodes. It points each of their Refs into
// the target, once, and enters what it did in the certificate.
func (p *pass) addNodes() {
	p.rewriter.block = nil // every node is handled now
	var consumer dag.Node
	certified := map[string]bool{}
	replace := func(v dag.Value) dag.Value {
		ref, ok := v.(dag.Ref)
		if !ok {
			return nil
		}
		if ref.Target {
			return p.settle(ref)
		}
		value, err := p.replacement(ref)
		if err != nil {
			p.report(dag.Errorf(dag.Pos{}, "missing-output", "%s uses %v, but %v", consumer.ID, ref, err).At(consumer).
				WithRemedy("Stop using that output, or have the rewrite provide a value for it."))
		}
		if value != nil {
			if key := ref.String(); !certified[key] {
				certified[key] = true
				p.cert.Outputs = append(p.cert.Outputs, flow.Output{Ref: ref, Value: value})
			}
		}
		return value
	}
	p.builder.Grow(len(p.nodes), 0)
	for place := range dag.Index(len(p.nodes)) {
		consumer = p.node(place)
		isAsInSource := p.nodes[place] == nil
		for range consumer.Refs() {
			consumer.Attrs = dag.Replace(consumer.Attrs, replace).(dag.Dict)
			isAsInSource = false
			break
		}
		if consumer.Code != nil {
			p.checkReads(consumer)
		}
		if isAsInSource {
			p.builder.Share(p.source, p.copyOf[place])
		} else {
			p.builder.Add(consumer)
		}
	}
}

// replacement returns the final value for a Ref to the source, or nil if the Ref
// can stay as it is.
func (p *pass) replacement(ref dag.Ref) (dag.Value, error) {
	node, ok := p.source.Index(ref.Node)
	if !ok || p.blockOf[node] == 0 {
		return nil, nil
	}
	value, err := p.lookUp(ref, node, 0)
	if err != nil {
		return nil, err
	}
	value = dag.Replace(value, p.settle)
	if dag.Equal(value, ref) {
		return nil, nil
	}
	return value, nil
}

// settle turns a Ref with Target set into a plain Ref of the finished graph.
func (p *pass) settle(v dag.Value) dag.Value {
	ref, ok := v.(dag.Ref)
	if !ok || !ref.Target {
		return nil
	}
	ref.Node = p.currentID(ref.Node)
	ref.Target = false
	return ref
}

// checkReads warns if a node's own code fetches an output that has moved or gone.
func (p *pass) checkReads(n dag.Node) {
	for _, ref := range n.Code.Reads {
		pair := [2]string{n.ID, ref.Node}
		if value, err := p.replacement(ref); (value != nil || err != nil) && !p.warned.has(pair) {
			p.warned.add(pair)
			d := dag.Warningf(dag.Pos{}, "output-read-in-code",
				"the code of %s fetches %v, but %s is replaced and no longer gives that value", n.ID, ref, ref.Node)
			p.report(d.At(n).WithRemedy("Pass the value as an argument of the task, where it can be redirected, or change the code."))
		}
	}
}
