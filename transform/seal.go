package transform

import (
	"slices"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/transform/flow"
)

// A shape is a fragment's inner structure. Its slices are reused from one
// fragment to the next.
type shape struct {
	links         [][2]dag.Index // one for each of Rewriter.edges
	front, back   []dag.Index    // the nodes that are not in the background, and those that are
	roots, leaves []dag.Index    // of front
	workers       []dag.Index    // scratch space for Rewriter.workers
	degree        []degree       // by node of the fragment
	members       []flow.Member
}

type degree struct {
	parents, children bool // in front
	starts            bool // whether background nodes other than teardowns follow it
}

// finish joins the fragment to its surroundings, and enters it in the certificate.
func (rw *Rewriter) finish() {
	p, sh := rw.pass, &rw.shape
	var routes []flow.Route
	switch {
	case rw.remove && len(rw.background) > 0:
		rw.fail("it both adds nodes and removes what is there")
	case p.cert.Values:
		routes = rw.route()
	default:
		rw.seal()
	}
	if rw.err != nil {
		return
	}
	for i, l := range sh.links {
		p.link(l[0], l[1], rw.edges[i])
	}
	in, out := p.places.hold(sh.roots...), p.places.hold(sh.leaves...)
	sh.members = sh.members[:0]
	for _, node := range rw.block {
		sh.members = append(sh.members, flow.Member{Node: node, In: in, Out: out})
	}
	for _, w := range rw.wires {
		at, _ := slices.BinarySearch(rw.block, w.node)
		sh.members[at].In, sh.members[at].Out = rw.locals(w.in), rw.locals(w.out)
	}
	if !p.cert.Values {
		rw.checkProvidedUses()
	}
	rw.inherit()
	if p.cert.Blocks == nil {
		const usualBlocks = 16
		p.cert.Blocks = make([]flow.Block, 0, min(p.source.Len(), usualBlocks))
	}
	p.cert.Blocks = append(p.cert.Blocks, flow.Block{
		Rule: rw.name, Source: p.members.hold(sh.members...), Waivers: rw.waivers, Routes: routes,
		Target: p.places.hold(sh.front...), Background: p.places.hold(sh.back...),
	})
	for _, node := range rw.block {
		p.blockOf[node] = int32(len(p.cert.Blocks))
	}
}

// seal gives the fragment one entry and one exit, unless it is wired.
func (rw *Rewriter) seal() {
	if rw.routing.isUsed() {
		rw.fail("Feed, Route, Drop and Replace need a template with Values set")
		return
	}
	if !slices.Contains(rw.background, false) {
		noop := dag.NewNoop(rw.idFor(rw.block[0], "_start"))
		rw.add(noop, false)
		if rw.remove {
			rw.pass.removed = append(rw.pass.removed, noop.ID)
		}
	}
	rw.measure()
	if rw.err == nil && rw.wires == nil {
		rw.sealEntry()
		rw.sealExit()
	}
}

func (rw *Rewriter) locals(ids []string) []dag.Index {
	places := make([]dag.Index, len(ids))
	for i, id := range ids {
		places[i] = rw.local(id)
	}
	return rw.pass.places.hold(places...)
}

// measure fills in rw.shape.
func (rw *Rewriter) measure() {
	sh := &rw.shape
	*sh = shape{sh.links[:0], sh.front[:0], sh.back[:0], sh.roots[:0], sh.leaves[:0], sh.workers,
		append(sh.degree[:0], make([]degree, len(rw.background))...), sh.members}
	for _, e := range rw.edges {
		from, to := rw.local(e.From), rw.local(e.To)
		if rw.err != nil {
			return
		}
		sh.links = append(sh.links, [2]dag.Index{from, to})
		switch u, v := from-rw.start, to-rw.start; {
		case rw.background[u]:
		case !rw.background[v]:
			sh.degree[u].children, sh.degree[v].parents = true, true
		case decidesRun(rw.pass.nodes[to].Role):
			sh.degree[u].starts = true
		}
	}
	for i, d := range sh.degree {
		place := rw.start + dag.Index(i)
		if rw.background[i] {
			sh.back = append(sh.back, place)
			continue
		}
		sh.front = append(sh.front, place)
		if !d.parents {
			sh.roots = append(sh.roots, place)
		}
		if !d.children {
			sh.leaves = append(sh.leaves, place)
		}
	}
	if len(sh.front) > 0 && (len(sh.roots) == 0 || len(sh.leaves) == 0) {
		rw.fail("the edges of the fragment form a cycle")
	}
}

func decidesRun(role dag.Role) bool { return !role.Has(dag.Teardown) || role.Has(dag.FailsRun) }

// idFor returns the id of a replaced node if the fragment has not used it, and
// otherwise a new one made from it.
func (rw *Rewriter) idFor(node dag.Index, suffix string) string {
	id := rw.pass.source.Node(node).ID
	if rw.pass.sameID[node] == 0 {
		return id
	}
	return rw.NewID(id + suffix)
}

// sealEntry leaves the fragment with one root, which has the trigger rule of the
// first replaced node.
func (rw *Rewriter) sealEntry() {
	p, sh, first, old := rw.pass, &rw.shape, rw.block[0], rw.first()
	heir := p.sameID[first] - 1 // the node that has the old id, or -1
	chosenByID := slices.ContainsFunc(p.source.Parents(first), func(parent dag.Index) bool {
		return p.source.Node(parent).Role.Has(dag.Branch)
	})
	expanded := len(rw.block) == 1 && len(sh.front) > 1
	if len(sh.roots) > 1 || sh.roots[0] != heir && (chosenByID || expanded && heir < 0) {
		if heir >= 0 && (chosenByID || p.nodes[heir].Class != old.Class && slices.Contains(sh.roots, heir)) {
			p.renamed[old.ID] = rw.NewID(old.ID + "_run")
			p.nodes[heir].ID, p.sameID[first] = p.renamed[old.ID], 0
			rw.register(heir)
		}
		entry := rw.addNoop(rw.idFor(first, "_start"))
		for _, root := range sh.roots {
			rw.addLink(entry, root)
			if p.nodes[root].Trigger == old.Trigger {
				p.nodes[root].Trigger = dag.AllSuccess
			}
		}
		sh.roots = append(sh.roots[:0], entry)
	}
	if heir >= 0 && heir != sh.roots[0] && !rw.background[heir-rw.start] && p.nodes[heir].Trigger == old.Trigger {
		p.nodes[heir].Trigger = dag.AllSuccess // it is a copy of the old node, and no longer first
	}
	entry := p.nodes[sh.roots[0]]
	if entry.Trigger == dag.AllSuccess {
		entry.Trigger = old.Trigger
	}
	entry.Role |= old.Role & (dag.Teardown | dag.FailsRun)
}

// sealExit leaves the fragment with one leaf. If the last replaced node was a
// leaf of the graph, that stays one, whatever the fragment starts in the background.
func (rw *Rewriter) sealExit() {
	p, sh, last := rw.pass, &rw.shape, rw.block[len(rw.block)-1]
	old := p.source.Node(last)
	hidden := sh.degree[sh.leaves[0]-rw.start].starts && decidesRun(old.Role) &&
		!slices.ContainsFunc(p.source.Children(last), func(child dag.Index) bool { return decidesRun(p.source.Node(child).Role) })
	if len(sh.leaves) > 1 || hidden {
		exit := rw.addNoop(rw.NewID(old.ID + "_done"))
		for _, leaf := range sh.leaves {
			rw.addLink(leaf, exit)
		}
		sh.leaves = append(sh.leaves[:0], exit)
	}
	p.nodes[sh.leaves[0]].Role |= old.Role & dag.Setup
}

func (rw *Rewriter) addNoop(id string) dag.Index {
	place := rw.add(dag.NewNoop(id), false)
	rw.shape.front = append(rw.shape.front, place)
	return place
}

func (rw *Rewriter) addLink(from, to dag.Index) {
	rw.shape.links = append(rw.shape.links, [2]dag.Index{from, to})
	rw.edges = append(rw.edges, dag.Edge{})
}
