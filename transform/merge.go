package transform

import (
	"fmt"
	"slices"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/transform/flow"
)

// A merger hands on the settings of several replaced nodes, and reports each that
// is lost or spreads to other work. A node that lives on in the fragment keeps its
// settings to itself. Those of the others go to the nodes that are new.
type merger struct {
	*Rewriter
	successors map[dag.Index]dag.Index // by source node: where it lives on
	taken      map[dag.Index]bool      // the places that are successors
	workers    []dag.Index
	fresh      []dag.Index // the workers that are not taken
	inherited  map[holding]bool
	losses     []loss
}

const conflictRemedy = "Give them the same value, or have the rewrite set it or leave it out."

// A holding is a setting of a node of the fragment.
type holding struct {
	node dag.Index
	key  string
}

// A loss is the first node that loses a setting, and how many more do.
type loss struct {
	node    dag.Index
	setting dag.Entry
	kept    dag.Value // what stands in its place, or nil
	more    int
}

func (rw *Rewriter) newMerger() *merger {
	mg := &merger{Rewriter: rw, workers: rw.workers(), successors: map[dag.Index]dag.Index{}, taken: map[dag.Index]bool{}, inherited: map[holding]bool{}}
	for _, node := range rw.block {
		if place, ok := rw.successor(node); ok {
			mg.successors[node], mg.taken[place] = place, true
		}
	}
	mg.fresh = mg.untaken(mg.workers)
	return mg
}

// successor returns the node of the fragment that has the class of a replaced one,
// and its id or its outputs.
func (rw *Rewriter) successor(node dag.Index) (dag.Index, bool) {
	p, old := rw.pass, rw.pass.source.Node(node)
	ids := []string{old.ID}
	if o := p.provided[node]; o != nil && o.forward != "" {
		ids = append(ids, o.forward)
	}
	for _, id := range ids {
		if place, ok := p.find(p.currentID(id)); ok && place >= rw.start && p.nodes[place].Class == old.Class {
			return place, true
		}
	}
	return 0, false
}

func (mg *merger) untaken(places []dag.Index) []dag.Index {
	return slices.DeleteFunc(slices.Clone(places), func(place dag.Index) bool { return mg.taken[place] })
}

func (mg *merger) inherit() {
	absorbers := mg.absorbers()
	for _, livingOn := range []bool{true, false} {
		for _, m := range mg.shape.members {
			if _, ok := mg.successors[m.Node]; ok == livingOn {
				mg.handOn(m)
			}
		}
	}
	if len(mg.successors) == len(mg.block) {
		mg.shareWithInserted()
	}
	for _, l := range mg.losses {
		mg.reportLoss(l)
	}
	mg.reportSpread(absorbers)
}

// shareWithInserted gives the new nodes among ones that all live on the settings of how
// work runs, where those agree.
func (mg *merger) shareWithInserted() {
	g := mg.pass.source
	for _, setting := range g.Node(mg.block[0]).Attrs {
		differs := func(node dag.Index) bool { return !dag.Equal(g.Node(node).Attrs.Get(setting.Key), setting.Value) }
		if mg.pass.settings[setting.Key] != Each || slices.ContainsFunc(mg.block, differs) {
			continue
		}
		for _, place := range mg.fresh {
			mg.give(place, setting)
		}
	}
}

// absorbers returns the nodes that may do the work of those that do not live on: the
// new ones, or else the successors that the rewrite has changed.
func (mg *merger) absorbers() (absorbers []dag.Index) {
	if len(mg.fresh) > 0 {
		return mg.fresh
	}
	for _, node := range mg.block {
		place, livesOn := mg.successors[node]
		if livesOn && !dag.Equal(mg.pass.nodes[place].Attrs, mg.pass.source.Node(node).Attrs) {
			absorbers = append(absorbers, place)
		}
	}
	return absorbers
}

// reportSpread warns, once for each setting of how work runs, if an absorber has
// inherited it and so applies it to the work of a node that had none.
func (mg *merger) reportSpread(absorbers []dag.Index) {
	told := map[string]bool{}
	for _, place := range absorbers {
		n := mg.pass.nodes[place]
		for _, setting := range n.Attrs {
			_, isNull := setting.Value.(dag.Null)
			if mg.pass.settings[setting.Key] != Each || isNull || told[setting.Key] || mg.omits(n.ID, setting.Key) {
				continue
			}
			old, ok := mg.absorbedWithout(setting.Key)
			if !ok || !mg.isInherited(holding{place, setting.Key}) {
				continue
			}
			told[setting.Key] = true
			mg.Report(dag.Warningf(dag.Pos{}, "setting-conflict", "%s joins nodes that differ in %s: %v now holds for the work of %s too", mg.name, setting.Key, setting.Value, old.ID).
				At(old).WithRemedy(conflictRemedy))
		}
	}
}

// absorbedWithout returns a replaced node that does work, does not live on, and lacks a setting.
func (mg *merger) absorbedWithout(key string) (dag.Node, bool) {
	for _, node := range mg.block {
		old := mg.pass.source.Node(node)
		_, livesOn := mg.successors[node]
		if !livesOn && !old.Role.Has(dag.Noop) && old.Attrs.Get(key) == nil {
			return old, true
		}
	}
	return dag.Node{}, false
}

func (mg *merger) handOn(m flow.Member) {
	p := mg.pass
	for _, setting := range p.source.Node(m.Node).Attrs {
		place := p.settings[setting.Key]
		if place == 0 {
			continue
		}
		heirs := mg.heirs(m, place)
		for _, heir := range heirs {
			mg.give(heir, setting)
		}
		if kept, lost := mg.loses(setting, heirs); lost {
			mg.noteLoss(loss{node: m.Node, setting: setting, kept: kept})
		}
	}
}

func (mg *merger) heirs(m flow.Member, place Place) []dag.Index {
	if successor, ok := mg.successors[m.Node]; ok {
		return []dag.Index{successor}
	}
	if place == Each {
		return mg.fresh
	}
	heirs := mg.untaken(heirsAt(place, m, nil))
	switch {
	case len(heirs) > 0:
		return heirs
	case len(mg.fresh) == 1:
		return mg.fresh
	case place == Exit: // it follows the work, and does not change how that is done
		return m.Out
	}
	return nil
}

// loses reports whether a setting that has been offered to its heirs is gone although
// the rewrite did not ask for that, and returns what stands in its place.
func (mg *merger) loses(setting dag.Entry, heirs []dag.Index) (kept dag.Value, lost bool) {
	p := mg.pass
	isSettled := func(node dag.Index) bool { return mg.holds(node, setting) || mg.omits(p.nodes[node].ID, setting.Key) }
	if len(heirs) == 0 {
		if len(mg.workers) == 0 || slices.ContainsFunc(mg.workers, isSettled) {
			return nil, false
		}
		return p.nodes[mg.workers[0]].Attrs.Get(setting.Key), true
	}
	for _, heir := range heirs {
		if !isSettled(heir) && mg.isInherited(holding{heir, setting.Key}) {
			return p.nodes[heir].Attrs.Get(setting.Key), true
		}
	}
	return nil, false
}

// isInherited reports whether a node has its value from one that it stands for,
// and not from the rewrite.
func (mg *merger) isInherited(h holding) bool {
	inherited, known := mg.inherited[h]
	if known {
		return inherited
	}
	own := mg.pass.nodes[h.node].Attrs.Get(h.key)
	mg.inherited[h] = slices.ContainsFunc(mg.block, func(node dag.Index) bool {
		successor, livesOn := mg.successors[node]
		return (!livesOn || successor == h.node) && dag.Equal(mg.pass.source.Node(node).Attrs.Get(h.key), own)
	})
	return mg.inherited[h]
}

func (mg *merger) noteLoss(l loss) {
	if i := slices.IndexFunc(mg.losses, func(other loss) bool { return other.setting.Key == l.setting.Key }); i >= 0 {
		mg.losses[i].more++
	} else {
		mg.losses = append(mg.losses, l)
	}
}

func (mg *merger) reportLoss(l loss) {
	old := mg.pass.source.Node(l.node)
	outcome := fmt.Sprintf("%v of %s is lost", l.setting.Value, old.ID)
	if l.kept != nil {
		outcome = fmt.Sprintf("%v is kept, and %s", l.kept, outcome)
	}
	if l.more > 0 {
		outcome += fmt.Sprintf(", and so is the value of %d more", l.more)
	}
	mg.Report(dag.Warningf(dag.Pos{}, "setting-conflict", "%s joins nodes that differ in %s: %s", mg.name, l.setting.Key, outcome).
		At(old).WithRemedy(conflictRemedy))
}
