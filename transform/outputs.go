package transform

import (
	"errors"
	"fmt"
	"slices"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/transform/flow"
)

// outputs holds what stands for the outputs of one replaced node.
type outputs struct {
	values  []flow.Output
	forward string // the target node that has all the others, if any
}

// errFollowsFailure is the error for an output of a node whose own rewrite has
// failed. It is not reported, since its cause is.
var errFollowsFailure = errors.New("its rewrite has failed")

// Provide says what stands in the result for an output of a replaced node. It
// also serves the Refs whose paths go on from that of old: they index value.
func (rw *Rewriter) Provide(old dag.Ref, value dag.Value) {
	if value == nil {
		rw.fail("it provides no value for %v", old)
	} else if o := rw.outputsOf(old.Node); o != nil {
		o.values = append(o.values, flow.Output{Ref: old, Value: value})
	}
}

// Forward says that the node of the result with the id to has all the outputs of
// a replaced node, but for those given to [Rewriter.Provide].
func (rw *Rewriter) Forward(from, to string) {
	if o := rw.outputsOf(from); o != nil {
		o.forward = to
	}
}

// Output returns what stands in the result for an output of an ancestor, in
// constant time. The Refs in it have Target set, and may be used in the fragment.
func (rw *Rewriter) Output(ref dag.Ref) (dag.Value, error) {
	node, ok := rw.pass.source.Index(ref.Node)
	if !ok {
		return nil, fmt.Errorf("there is no node %q", ref.Node)
	}
	if !rw.pass.handled(node) {
		return nil, fmt.Errorf("%s does not run before %s", ref.Node, rw.first().ID)
	}
	return rw.pass.lookUp(ref, node, 0)
}

func (rw *Rewriter) outputsOf(id string) *outputs {
	node, ok := rw.member(id)
	if ok && rw.pass.provided[node] == nil {
		rw.pass.provided[node] = &outputs{}
	}
	if !ok {
		return nil
	}
	return rw.pass.provided[node]
}

// handled reports whether a source node has been copied or replaced yet.
func (p *pass) handled(node dag.Index) bool {
	return p.blockOf[node] != 0 || p.sameID[node] != 0 && !p.rewriter.inBlock(node) || p.failed[node]
}

// survivor returns the node that was added with a source node's id and class.
func (p *pass) survivor(node dag.Index) (dag.Node, bool) {
	old := p.source.Node(node)
	if place, ok := p.find(p.currentID(old.ID)); ok && p.node(place).Class == old.Class {
		return p.node(place), true
	}
	return dag.Node{}, false
}

// lookUp returns the value for a Ref to a source node. Its Refs have Target set.
func (p *pass) lookUp(ref dag.Ref, node dag.Index, depth int) (dag.Value, error) {
	if p.failed[node] {
		return nil, errFollowsFailure
	}
	if depth > p.source.Len() {
		return nil, errors.New("its value is defined in terms of itself")
	}
	o := p.provided[node]
	if p.blockOf[node] == 0 {
		o = &outputs{forward: ref.Node}
	} else if o == nil {
		o = &outputs{}
	}
	best := -1
	for i, v := range o.values {
		if n := len(v.Ref.Path); v.Ref.Key == ref.Key && n <= len(ref.Path) && slices.EqualFunc(v.Ref.Path, ref.Path[:n], dag.Equal) &&
			(best < 0 || n >= len(o.values[best].Ref.Path)) {
			best = i
		}
	}
	if best >= 0 {
		value, err := index(o.values[best].Value, ref.Path[len(o.values[best].Ref.Path):])
		if err != nil {
			return nil, err
		}
		return p.retarget(value, depth+1)
	}
	ref.Target = true
	if o.forward != "" {
		ref.Node = o.forward
	} else if _, ok := p.survivor(node); !ok {
		return nil, fmt.Errorf("%s replaces %s with something that has no such output", p.cert.Blocks[p.blockOf[node]-1].Rule, ref.Node)
	}
	return ref, nil
}

// retarget replaces each Ref to the source within v. One to a node that the
// source lacks, or that is yet to be handled, stays.
func (p *pass) retarget(v dag.Value, depth int) (_ dag.Value, err error) {
	v = dag.Replace(v, func(v dag.Value) dag.Value {
		ref, ok := v.(dag.Ref)
		if !ok || ref.Target || err != nil {
			return nil
		}
		if node, ok := p.source.Index(ref.Node); ok && p.handled(node) {
			v, err = p.lookUp(ref, node, depth)
			return v
		}
		return nil
	})
	return v, err
}

// index returns the part of v that path leads to.
func index(v dag.Value, path []dag.Value) (dag.Value, error) {
	for i, step := range path {
		var part dag.Value
		switch v := v.(type) {
		case dag.Ref:
			v.Path = slices.Concat(v.Path, path[i:])
			return v, nil
		case dag.Dict:
			if key, ok := step.(dag.String); ok {
				part = v.Get(string(key))
			}
		case dag.List:
			if at, ok := step.(dag.Int); ok {
				if size := dag.Int(len(v)); at < -size || at >= size {
					return nil, fmt.Errorf("the index %v is out of range for a list of %d", at, size)
				} else {
					part = v[(at+size)%size]
				}
			}
		}
		if part == nil {
			return nil, fmt.Errorf("%v has no part [%v]", v, step)
		}
		v = part
	}
	return v, nil
}
