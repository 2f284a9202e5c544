package transform

import (
	"slices"

	"github.com/dagmorph/dagmorph/dag"
)

// inherit gives the fragment the settings of the nodes that it replaces.
func (rw *Rewriter) inherit() {
	p, sh := rw.pass, &rw.shape
	if len(p.settings) == 0 {
		return
	}
	var given dag.Dict // with several replaced nodes: the first value of each setting
	for _, m := range sh.members {
		old := p.source.Node(m.Node)
		if len(sh.members) > 1 && rw.survives(old.ID) {
			continue // it keeps its settings to itself
		}
		for _, setting := range old.Attrs {
			var heirs []dag.Index
			switch place := p.settings[setting.Key]; {
			case place == 0:
				continue
			case place == Entry:
				heirs = m.In
			case place == Exit:
				heirs = m.Out
			default:
				heirs = slices.DeleteFunc(slices.Concat(sh.front, sh.back), func(heir dag.Index) bool { return p.nodes[heir].Role.Has(dag.Noop) })
			}
			first := given.Get(setting.Key)
			if first == nil && len(sh.members) > 1 {
				given = append(given, setting)
			}
			lost := false
			for _, heir := range heirs {
				n := &p.nodes[heir]
				if own := n.Attrs.Get(setting.Key); own != nil {
					lost = lost || dag.Equal(own, first) && !dag.Equal(own, setting.Value)
				} else if (len(sh.members) == 1 || !rw.survives(n.ID)) && !rw.omits(n.ID, setting.Key) {
					n.Attrs = n.Attrs.With(setting.Key, setting.Value)
				}
			}
			if lost {
				rw.Report(dag.Warningf(dag.Pos{}, "setting-conflict", "%s joins nodes that differ in %s: %v is kept, and %v of %s is lost",
					rw.name, setting.Key, first, setting.Value, old.ID).At(old).WithRemedy("Give them the same value, or set it in the rewrite."))
			}
		}
	}
}

// An omission is a setting that a call of Rewriter.Omit names.
type omission struct{ id, setting string }

func (rw *Rewriter) omits(id, setting string) bool {
	return slices.ContainsFunc(rw.omitted, func(o omission) bool { return o.setting == setting && rw.pass.currentID(o.id) == id })
}

// survives reports whether the fragment has a node with the id and the class of
// one that it replaces.
func (rw *Rewriter) survives(id string) bool {
	node, ok := rw.replaces(id)
	if !ok {
		return false
	}
	_, ok = rw.pass.survivor(node)
	return ok
}
