package transform

import (
	"slices"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/transform/flow"
)

// inherit gives the fragment the settings of the nodes that it replaces.
func (rw *Rewriter) inherit() {
	p, sh := rw.pass, &rw.shape
	switch {
	case len(p.settings) == 0:
	case len(sh.members) == 1:
		rw.inheritFromOne(sh.members[0])
	default:
		rw.newMerger().inherit()
	}
}

func (rw *Rewriter) inheritFromOne(m flow.Member) {
	p, workers := rw.pass, rw.workers()
	for _, setting := range p.source.Node(m.Node).Attrs {
		place := p.settings[setting.Key]
		if place == 0 {
			continue
		}
		heirs := heirsAt(place, m, workers)
		if place != Each && rw.isTakenOver(m.Node, setting) {
			if place == Exit && len(heirs) == 1 {
				rw.moveToExit(m.Node, setting, heirs[0])
			}
			continue
		}
		for _, heir := range heirs {
			rw.give(heir, setting)
		}
	}
}

// isTakenOver reports whether the fragment has a setting already, so that an heir
// would make it happen twice. The node's successor may have given it a new value.
func (rw *Rewriter) isTakenOver(old dag.Index, setting dag.Entry) bool {
	if successor, ok := rw.successor(old); ok && rw.pass.nodes[successor].Attrs.Get(setting.Key) != nil {
		return true
	}
	return slices.ContainsFunc(rw.shape.front, func(node dag.Index) bool { return rw.holds(node, setting) })
}

func heirsAt(place Place, m flow.Member, workers []dag.Index) []dag.Index {
	switch place {
	case Entry:
		return m.In
	case Exit, Output:
		return m.Out
	}
	return workers
}

// workers returns the nodes of the fragment that are not no-ops. The next call overwrites them.
func (rw *Rewriter) workers() []dag.Index {
	sh := &rw.shape
	sh.workers = append(sh.workers[:0], sh.front...)
	sh.workers = append(sh.workers, sh.back...)
	return slices.DeleteFunc(sh.workers, func(node dag.Index) bool { return rw.pass.nodes[node].Role.Has(dag.Noop) })
}

// moveToExit takes a setting from the copies of a replaced node, and gives it to
// the exit. It stays where it is if the rewrite has put it there on purpose, or if
// the exit will not have it, or may not succeed just when all before it do.
func (rw *Rewriter) moveToExit(old dag.Index, setting dag.Entry, exit dag.Index) {
	p, sh := rw.pass, &rw.shape
	if !rw.holds(exit, setting) && !rw.accepts(exit, setting.Key) {
		return
	}
	var copies []dag.Index
	for _, node := range sh.front {
		n := p.nodes[node]
		isTolerant := n.Trigger != dag.AllSuccess && !slices.Contains(sh.roots, node)
		if isTolerant || n.Role.Has(dag.Branch) {
			return
		}
		if node == exit || !rw.holds(node, setting) {
			continue
		}
		isCopy := n.ID == p.currentID(p.source.Node(old).ID) || n.Class == p.source.Node(old).Class
		if !isCopy || rw.omits(n.ID, setting.Key) {
			return
		}
		copies = append(copies, node)
	}
	if len(copies) == 0 {
		return
	}
	for _, node := range copies {
		p.nodes[node].Attrs = p.nodes[node].Attrs.Without(setting.Key)
	}
	rw.give(exit, setting)
}

func (rw *Rewriter) holds(node dag.Index, setting dag.Entry) bool {
	return dag.Equal(rw.pass.nodes[node].Attrs.Get(setting.Key), setting.Value)
}

func (rw *Rewriter) accepts(node dag.Index, key string) bool {
	n := rw.pass.nodes[node]
	return n.Attrs.Get(key) == nil && !rw.omits(n.ID, key)
}

func (rw *Rewriter) give(node dag.Index, setting dag.Entry) {
	if n := rw.pass.nodes[node]; rw.accepts(node, setting.Key) {
		n.Attrs = n.Attrs.With(setting.Key, setting.Value)
	}
}

// An omission is a setting that a call of Rewriter.Omit names.
type omission struct{ id, setting string }

func (rw *Rewriter) omits(id, setting string) bool {
	return slices.ContainsFunc(rw.omitted, func(o omission) bool { return o.setting == setting && rw.pass.currentID(o.id) == id })
}
