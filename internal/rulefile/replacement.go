package rulefile

import (
	"cmp"
	"slices"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/transform"
)

// A replacement is what a rule has made of one match.
type replacement struct {
	*rewrite
	rw      *transform.Rewriter
	members []member
	nodes   []dag.Node // one for each of the rule's tasks, as it is before sealing
	settled [][]string // by node: the arguments that the rule has set or left out
}

// review refuses or reports the changes that the flow check does not see.
func (p replacement) review() error {
	for _, m := range p.members {
		if err := p.checkTeardown(m); err != nil {
			return err
		}
		p.keepTeardowns(m)
	}
	if err := p.checkMapping(); err != nil {
		return err
	}
	p.reportRenamed()
	for place := range p.nodes {
		p.reportMerge(place)
	}
	return nil
}

// workOf returns the matched tasks whose work the new task at a place does.
func (p replacement) workOf(place int) (done []member) {
	for _, m := range p.members {
		if slices.Contains(p.heirs(m), place) {
			done = append(done, m)
		}
	}
	return done
}

// heirs returns the new tasks that do the work of a matched one: its copies, or else those
// that take its arguments, or else all that may do something new. Among the latter
// two kinds, one that has its id is the only heir.
func (p replacement) heirs(m member) []int {
	if m.Role.Has(dag.Noop) {
		return nil
	}
	if copies := p.workers(func(t task) bool { return t.copies(m) }); copies != nil {
		return copies
	}
	heirs := p.workers(func(t task) bool { return t.takesFrom(m) })
	if heirs == nil {
		heirs = p.workers(task.changesWork)
	}
	if namesake := p.placeOf(m.ID); slices.Contains(heirs, namesake) {
		return []int{namesake}
	}
	return heirs
}

// successor returns the heir that is a matched task's own work: the one with its
// id, or else the only one.
func (p replacement) successor(m member) (place int, ok bool) {
	heirs := p.heirs(m)
	if namesake := p.placeOf(m.ID); slices.Contains(heirs, namesake) {
		return namesake, true
	}
	if len(heirs) != 1 {
		return 0, false
	}
	return heirs[0], true
}

// exits returns the new tasks from which the edges to a matched task's outside children
// leave. There are none if a no-op joins the last tasks.
func (p replacement) exits(m member) []int {
	if i := slices.IndexFunc(p.wires, func(w wire) bool { return w.variable == m.variable }); i >= 0 {
		return p.wires[i].out
	}
	last := p.ends(0)
	if len(last) > 1 && p.isSealed(p.members) {
		return nil
	}
	return last
}

// workers returns the new tasks that pass a test and are not no-ops.
func (p replacement) workers(test func(task) bool) (places []int) {
	for place, t := range p.tasks {
		if test(t) && !p.nodes[place].Role.Has(dag.Noop) {
			places = append(places, place)
		}
	}
	return places
}

// placeOf returns the place of the new task with an id, or -1.
func (p replacement) placeOf(id string) int {
	return slices.IndexFunc(p.nodes, func(n dag.Node) bool { return n.ID == id })
}

// takesFrom reports whether t refers to what a matched task works on. The settings
// that every operator has are no part of that.
func (t task) takesFrom(m member) bool {
	return slices.ContainsFunc(t.reads, func(ref reference) bool {
		if ref.variable != m.variable || !slices.Contains([]string{argsField, inputField, selfField}, ref.field) {
			return false
		}
		if len(ref.path) == 0 {
			return true
		}
		name, _ := ref.path[0].(dag.String)
		return !isCommon(string(name))
	})
}

// changesWork reports whether t is more than a copy with other settings.
func (t task) changesWork() bool {
	return t.class != "" || slices.ContainsFunc(t.args, func(a argument) bool { return !isCommon(a.name) })
}

// index returns where a matched task stands in the source.
func (p replacement) index(m member) dag.Index {
	i, _ := p.rw.Source().Index(m.ID)
	return i
}

// earliest returns the matched task that comes first in the source.
func (p replacement) earliest() member {
	return slices.MinFunc(p.members, func(a, b member) int { return cmp.Compare(p.index(a), p.index(b)) })
}

// isMatched reports whether the rule replaces a task of the source.
func (p replacement) isMatched(n dag.Node) bool {
	return slices.ContainsFunc(p.members, func(m member) bool { return m.ID == n.ID })
}
