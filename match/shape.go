package match

import (
	"errors"
	"fmt"
	"slices"

	"github.com/dagmorph/dagmorph/dag"
)

// A shape is one alternative of a pattern, with each optional variable either
// there or struck out. A search looks for one shape at a time.
type shape struct {
	vars              varSet   // with both ends of each chain
	parents, children []varSet // by variable
	edges             []edge
}

// An edge of a shape leaves the last node of a chain, and enters the first.
type edge struct {
	from, to int
	ports    ports
}

// maxOptional bounds the shapes of an alternative, which double with each.
const maxOptional = 8

// expand adds the shapes of an alternative to p, such that an optional variable
// is tried before its absence, and an earlier one before a later.
func (p *Pattern) expand(a alternative) error {
	if mixed := a.vars & p.chains &^ a.chains; mixed != 0 {
		return fmt.Errorf("%q is a chain in one alternative, and must be so in all", p.vars[mixed.first()].name)
	}
	if a.optional.len() > maxOptional {
		return fmt.Errorf("%d variables are optional, and at most %d may be", a.optional.len(), maxOptional)
	}
	if a.vars&^p.context == 0 {
		return errors.New("every variable is context, so there is nothing to replace")
	}
	choices := []varSet{a.vars}
	for _, v := range slices.Backward(slices.Collect(a.optional.all())) {
		for _, present := range choices {
			choices = append(choices, present&^only(v))
		}
	}
	for _, present := range choices {
		if present&^p.context == 0 {
			continue
		}
		sh := p.newShape(a, present)
		// What hangs on an optional variable may be optional too, and goes with it.
		needed := present &^ a.optional
		if present == a.vars {
			needed = present
		}
		if err := p.checkShape(sh, needed); err != nil {
			if absent := a.vars &^ present; absent != 0 {
				return fmt.Errorf("without %q, %w", p.vars[absent.first()].name, err)
			}
			return err
		}
		if p.reach(sh, present.first()) == sh.vars {
			p.shapes = append(p.shapes, sh)
		}
	}
	return nil
}

// newShape reads an alternative as if only the given variables were written.
func (p *Pattern) newShape(a alternative, present varSet) *shape {
	sh := &shape{vars: present, parents: make([]varSet, len(p.vars)), children: make([]varSet, len(p.vars))}
	for v := range present.all() {
		sh.vars |= only(p.vars[v].last)
	}
	for _, l := range a.lines {
		var before []mention // the last term that is left, if the arrows since then agree
		for i, term := range l.terms {
			term = slices.DeleteFunc(slices.Clone(term), func(m mention) bool { return !present.has(m.v) })
			if i > 0 && l.arrows[i-1] == '>' {
				p.link(sh, before, term)
			} else {
				p.link(sh, term, before)
			}
			turns := 0 < i && i < len(l.arrows) && l.arrows[i-1] != l.arrows[i]
			if len(term) > 0 || turns {
				before = term
			}
		}
	}
	return sh
}

func (p *Pattern) link(sh *shape, sources, targets []mention) {
	for _, source := range sources {
		for _, target := range targets {
			e := edge{p.vars[source.v].last, target.v, target.ports}
			e.ports.out = source.ports.out
			sh.edges = append(sh.edges, e)
			sh.children[e.from] |= only(e.to)
			sh.parents[e.to] |= only(e.from)
		}
	}
}

// checkShape requires that a shape be acyclic, and join the needed variables.
func (p *Pattern) checkShape(sh *shape, needed varSet) error {
	var b dag.Builder
	for v := range (sh.vars &^ p.tails).all() {
		b.Add(dag.Node{ID: p.vars[v].name})
	}
	for _, e := range sh.edges {
		b.Chain(p.vars[e.from].name, p.vars[e.to].name)
	}
	if _, err := b.Build(); err != nil {
		return errors.New(dag.DiagnosticsOf(err)[0].Message)
	}
	if needed == 0 {
		return nil
	}
	if apart := needed &^ p.reach(sh, needed.first()); apart != 0 {
		return fmt.Errorf("no edges join %q to %q; a pattern must be connected", p.vars[apart.first()].name, p.vars[needed.first()].name)
	}
	return nil
}

// reach returns the variables that the edges and chains of a shape join to v.
func (p *Pattern) reach(sh *shape, v int) varSet {
	reached := only(v)
	for range p.vars {
		for v := range reached.all() {
			reached |= sh.parents[v] | sh.children[v] | p.ends(v)
		}
	}
	return reached
}

// named reports whether the shape names a port or a slot of an edge at v.
func (sh *shape) named(v int) bool {
	return slices.ContainsFunc(sh.edges, func(e edge) bool { return (e.from == v || e.to == v) && e.ports != ports{} })
}

// rivals reports whether one edge of a graph could serve both variables, were
// they bound to one node.
func (sh *shape) rivals(v, w int) bool {
	for _, e := range sh.edges {
		for _, f := range sh.edges {
			parallel := e.from == v && f.from == w && e.to == f.to || e.to == v && f.to == w && e.from == f.from
			if parallel && !e.ports.excludes(f.ports) {
				return true
			}
		}
	}
	return false
}

// twins reports whether exchanging the nodes of two variables always turns a
// match of the shape into a match.
func (p *Pattern) twins(sh *shape, a, b int) bool {
	both := only(a) | only(b)
	alike := func(set varSet) bool { return set.has(a) == set.has(b) }
	return len(p.guards) == 0 && sh.parents[a] == sh.parents[b] && sh.children[a] == sh.children[b] &&
		both&(p.chains|p.tails) == 0 && p.comparedWith(a)|p.comparedWith(b) == 0 &&
		alike(p.closed) && alike(p.private) && alike(p.context) &&
		!sh.named(a) && !sh.named(b) && p.vars[a].matcher.same(p.vars[b].matcher)
}
