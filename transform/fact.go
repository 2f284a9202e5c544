package transform

import "github.com/dagmorph/dagmorph/dag"

// An Analysis computes something about the whole source graph of a pass, once,
// for all the transformers that ask. It is known by its address.
type Analysis[T any] struct {
	Run func(*dag.Graph) T
}

// Of returns the result for the graph that rw reads.
func (a *Analysis[T]) Of(rw *Rewriter) T {
	return *remember(rw.pass, a, func() *T { return new(a.Run(rw.pass.source)) })
}

func remember[T any](p *pass, key any, compute func() *T) *T {
	if p.memo[key] == nil {
		p.memo[key] = compute()
	}
	return p.memo[key].(*T)
}

// A Fact is a value that flows down the edges of the source graph during one
// pass, from the node that sets it to the next that does. It is how a job learns
// of the cluster made above it. A Fact is known by its address.
type Fact[T comparable] struct {
	Name string // for messages: "cluster"
}

// Set gives the fact a value below the nodes that rw replaces.
func (f *Fact[T]) Set(rw *Rewriter, value T) {
	flow := f.flow(rw.pass)
	flow.settings = append(flow.settings, setting[T]{value, rw.block[0]})
	for _, node := range rw.block {
		flow.below[node] = reaching{int32(len(flow.settings))}
	}
}

// Get returns the value that reaches the nodes that rw replaces, if one does. It
// never guesses: if different values do, the error names where two come from.
// All calls of a pass together take linear time.
func (f *Fact[T]) Get(rw *Rewriter) (value T, ok bool, err error) {
	p, flow := rw.pass, f.flow(rw.pass)
	for ; flow.done < len(p.order); flow.done++ {
		if node := p.order[flow.done]; flow.below[node][0] == 0 {
			flow.below[node] = flow.above(p, node)
		}
	}
	r := flow.above(p, rw.block...)
	switch {
	case r[0] == 0:
		return value, false, nil
	case r[1] == 0:
		return flow.settings[r[0]-1].value, true, nil
	}
	origin := func(i int) string { return p.source.Node(flow.settings[r[i]-1].node).ID }
	return value, false, dag.Errorf(dag.Pos{}, "ambiguous-fact", "%s could take its %s from %s or from %s", rw.first().ID, f.Name, origin(0), origin(1)).
		WithRemedy("Have it name the one that is meant.")
}

func (f *Fact[T]) flow(p *pass) *factFlow[T] {
	return remember(p, f, func() *factFlow[T] { return &factFlow[T]{below: make([]reaching, p.source.Len())} })
}

// A factFlow is the state of a Fact in one pass.
type factFlow[T comparable] struct {
	settings []setting[T]
	below    []reaching // by source node: what reaches its children
	done     int        // how much of pass.order is entered in below
}

type setting[T comparable] struct {
	value T
	node  dag.Index
}

// A reaching holds up to two settings with different values, as their places
// plus one.
type reaching [2]int32

// above returns what reaches nodes from their other parents.
func (f *factFlow[T]) above(p *pass, nodes ...dag.Index) (r reaching) {
	for _, node := range nodes {
		for _, parent := range p.source.Parents(node) {
			if !p.handled(parent) {
				continue
			}
			for _, s := range f.below[parent] {
				if r[0] == 0 {
					r[0] = s
				} else if s != 0 && f.settings[s-1].value != f.settings[r[0]-1].value {
					r[1] = s
				}
			}
		}
	}
	return r
}
