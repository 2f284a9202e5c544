package transform

import (
	"slices"

	"github.com/dagmorph/dagmorph/dag"
)

// This file routes the uses of a fragment of values.

// statedUses routes the uses that Route, Replace, Provide and Forward speak of.
func (r *router) statedUses() {
	for _, route := range r.routing.uses {
		r.routeUse(route.Old, outputOf(route.New))
	}
	for _, replaced := range r.routing.replacements {
		r.replace(replaced.node, outputOf(replaced.value))
	}
	for _, node := range r.block {
		provided := r.pass.provided[node]
		if provided == nil {
			continue
		}
		r.notePassed(provided)
		for _, use := range r.usesOf(node) {
			if ref, ok := r.pass.providedRef(node, use.Out); ok {
				r.routeToRef(use, ref)
			} else if provided.forward != "" {
				r.routeToRef(use, dag.Ref{Node: provided.forward, Key: use.Out, Target: true})
			}
		}
	}
}

// notePassed counts what stands for an output as passed on even if nothing reads
// that, so that a rule means the same wherever it matches.
func (r *router) notePassed(provided *outputs) {
	for _, o := range provided.values {
		if ref, ok := o.Value.(dag.Ref); ok && len(ref.Path) == 0 {
			r.passed.add(output{ref.Node, ref.Key})
		}
	}
}

// replace provides a value for the one output of a node that is used. Refs to that
// output then follow too.
func (r *router) replace(node dag.Index, value output) {
	old := dag.Ref{Node: r.pass.source.Node(node).ID}
	uses := r.usesOf(node)
	if !readOneOutput(uses) {
		r.fail("it replaces %s by one value, but several of its outputs are used; call Provide for each", old.Node)
		return
	}
	if !mayStandFor(value, uses) {
		r.fail("it replaces %s by one value, which need not be its output %s; call Provide for that", old.Node, uses[0].Out)
		return
	}
	if len(uses) > 0 {
		old.Key = uses[0].Out
	}
	_, isNew := r.added(value.node)
	r.Provide(old, dag.Ref{Node: value.node, Key: value.port, Target: isNew})
}

func readOneOutput(uses []dag.Edge) bool {
	return !slices.ContainsFunc(uses, func(e dag.Edge) bool { return e.Out != uses[0].Out })
}

// mayStandFor reports whether a value is plainly meant for uses of one output. A
// named output may be one of several, even where it alone is used.
func mayStandFor(value output, uses []dag.Edge) bool {
	return len(uses) == 0 || uses[0].Out == "" || uses[0].Out == value.port
}

func (r *router) routeToRef(use dag.Edge, ref dag.Ref) {
	_, isNew := r.added(ref.Node)
	node, inSource := r.pass.source.Index(ref.Node)
	if isOfOtherFragment := !isNew && (!inSource || r.pass.blockOf[node] != 0); ref.Target && isOfOtherFragment {
		r.fail("%s cannot read %s, which is of another fragment; name the node of the source", use.To, ref.Node)
		return
	}
	r.routeUse(use, output{ref.Node, ref.Key})
}

// routeUse gives a use its value, unless it has one.
func (r *router) routeUse(use dag.Edge, value output) {
	if r.settled.has(use) {
		return
	}
	_, isNew := r.added(value.node)
	if node, inSource := r.pass.source.Index(value.node); !isNew && (!inSource || r.inBlock(node)) {
		r.fail("%s cannot read %q, which is neither in the fragment nor left in the source", use.To, value.node)
		return
	}
	r.add(use, dag.Edge{From: value.node, Out: value.port})
	r.passed.add(value)
}

func (r *router) defaultUses() {
	g := r.pass.source
	isLast := func(node dag.Index) bool { return !slices.ContainsFunc(g.Children(node), r.inBlock) }
	hasOneLast := !slices.ContainsFunc(r.block[:len(r.block)-1], isLast)
	for _, node := range r.block {
		id, uses := g.Node(node).ID, r.usesOf(node)
		all := len(uses)
		uses = slices.DeleteFunc(uses, func(e dag.Edge) bool { return r.settled.has(e) })
		heir, hasHeir := r.added(id)
		leaves := r.shape.leaves
		// Where the rule moves some uses of a node that it puts back, the others stay.
		isPartlyMoved := r.intact.has(id) && (len(uses) < all || r.pass.provided[node] != nil)
		switch {
		case !isLast(node) || isPartlyMoved:
			if r.intact.has(id) {
				r.forwardUses(uses, id)
			}
		case hasHeir:
			isLeaf := !r.shape.degree[heir-r.start].children
			mayBeSplit := len(leaves) > 1 && !r.intact.has(id) && !readOneOutput(uses)
			if isLeaf && !mayBeSplit {
				r.forwardUses(uses, id)
			}
		case hasOneLast && len(leaves) == 1 && r.intact.has(r.pass.nodes[leaves[0]].ID):
			r.passInnerValue(uses, r.pass.nodes[leaves[0]].ID)
		case hasOneLast && len(leaves) == 1:
			r.forwardUses(uses, r.pass.nodes[leaves[0]].ID)
		case hasOneLast && len(leaves) == 0:
			r.passSoleOperand(uses)
		}
	}
}

func (r *router) forwardUses(uses []dag.Edge, to string) {
	for _, use := range uses {
		r.add(use, dag.Edge{From: to, Out: use.Out})
	}
}

// passInnerValue is for a block whose end is removed, up to a node that stays as it
// was. The uses get what the removed nodes read of that node, if it is one value.
func (r *router) passInnerValue(uses []dag.Edge, kept string) {
	read := slices.DeleteFunc(slices.Concat(r.inputs...), func(e dag.Edge) bool { return e.From != kept })
	if !readOneOutput(read) || !readOneOutput(uses) || !mayStandFor(outputOf(read[0]), uses) {
		return
	}
	for _, use := range uses {
		r.add(use, dag.Edge{From: kept, Out: read[0].Out})
	}
}

// passSoleOperand gives the uses of a removed block its operand, if it has just one.
func (r *router) passSoleOperand(uses []dag.Edge) {
	operands := r.looseOperands()
	if len(operands) != 1 || !readOneOutput(uses) || len(r.passed.items) > 0 {
		return
	}
	r.passed.add(outputOf(operands[0]))
	if !mayStandFor(outputOf(operands[0]), uses) {
		return
	}
	for _, use := range uses {
		r.routeUse(use, outputOf(operands[0]))
	}
}
