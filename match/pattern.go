package match

import (
	"fmt"
	"iter"
	"maps"
	"math/bits"
	"slices"

	"github.com/dagmorph/dagmorph/dag"
)

// A Pattern is a connected DAG of named variables, each of which stands for one
// node. It is immutable and safe for concurrent use.
//
// A match is node-induced unless [ExtraEdges] is given: its nodes are joined by
// the pattern's edges and by no others.
type Pattern struct {
	text       string
	vars       []variable
	extraEdges bool
	closed     varSet
	guards     []guard
	stepLimit  int64
}

type variable struct {
	name              string
	matcher           Matcher
	parents, children varSet
}

type guard struct {
	description string
	test        func(Match) bool
}

// A varSet is a set of a pattern's variables, by their place in Pattern.vars.
type varSet uint64

// maxVars leaves one bit of a varSet to stand for no variable.
const maxVars = 63

const defaultStepLimit = 500_000_000

func only(v int) varSet         { return 1 << v }
func (s varSet) has(v int) bool { return s&only(v) != 0 }
func (s varSet) len() int       { return bits.OnesCount64(uint64(s)) }
func (s varSet) first() int     { return bits.TrailingZeros64(uint64(s)) }

func (s varSet) all() iter.Seq[int] {
	return func(yield func(int) bool) {
		for ; s != 0 && yield(s.first()); s &= s - 1 {
		}
	}
}

// Vars gives the matcher of each variable of a pattern.
type Vars map[string]Matcher

// An Option changes what a pattern matches.
type Option struct{ apply func(*Pattern) error }

// ExtraEdges lets the nodes of a match have edges among them that the pattern
// lacks.
func ExtraEdges() Option {
	return Option{func(p *Pattern) error { p.extraEdges = true; return nil }}
}

// Closed requires that the named variables have no edge to or from a node
// outside the match.
func Closed(names ...string) Option {
	return Option{func(p *Pattern) error {
		for _, name := range names {
			v := p.lookup(name)
			if v < 0 {
				return fmt.Errorf("the closed variable %q is not in the pattern", name)
			}
			p.closed |= only(v)
		}
		return nil
	}}
}

// Where adds a guard, which can compare the nodes of a match with each other.
// The description states what it requires.
func Where(description string, test func(Match) bool) Option {
	return Option{func(p *Pattern) error { p.guards = append(p.guards, guard{description, test}); return nil }}
}

// StepLimit sets how many nodes one search may try, in place of 500 million.
// A search that needs more fails with [ErrStepLimit].
func StepLimit(steps int64) Option {
	return Option{func(p *Pattern) error {
		if steps <= 0 {
			return fmt.Errorf("the step limit is %d, and must be positive", steps)
		}
		p.stepLimit = steps
		return nil
	}}
}

// Compile returns the pattern that text describes. The text is one or more
// chains, parted by semicolons or newlines. A chain is variables, or lists of
// them in brackets, joined by >> or <<:
//
//	a >> [b, c] >> d; e >> d
//
// There may be 63 variables, and vars must hold exactly those.
func Compile(text string, vars Vars, options ...Option) (*Pattern, error) {
	p := &Pattern{text: text, stepLimit: defaultStepLimit}
	if err := p.compile(vars, options); err != nil {
		return nil, fmt.Errorf("pattern %q: %w", text, err)
	}
	return p, nil
}

// MustCompile is [Compile] for patterns that are written in the program. It
// panics on a mistake.
func MustCompile(text string, vars Vars, options ...Option) *Pattern {
	p, err := Compile(text, vars, options...)
	if err != nil {
		panic(err)
	}
	return p
}

func (p *Pattern) compile(vars Vars, options []Option) error {
	if err := p.parse(); err != nil {
		return err
	}
	for i := range p.vars {
		v := &p.vars[i]
		if v.matcher = vars[v.name]; v.matcher.class == nil {
			return fmt.Errorf("the variable %q has no matcher", v.name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(vars)) {
		if p.lookup(name) < 0 {
			return fmt.Errorf("the variable %q has a matcher but is not in the pattern", name)
		}
	}
	for _, option := range options {
		if err := option.apply(p); err != nil {
			return err
		}
	}
	return p.checkShape()
}

// checkShape requires that the pattern be connected and acyclic.
func (p *Pattern) checkShape() error {
	var b dag.Builder
	for i, v := range p.vars {
		b.Add(dag.Node{ID: v.name})
		for child := range v.children.all() {
			b.Link(dag.Handle(i), dag.Handle(child))
		}
	}
	if _, err := b.Build(); err != nil {
		return fmt.Errorf("%s", dag.DiagnosticsOf(err)[0].Message)
	}
	reached := only(0)
	for range p.vars {
		for v := range reached.all() {
			reached |= p.vars[v].parents | p.vars[v].children
		}
	}
	if reached.len() < len(p.vars) {
		return fmt.Errorf("no edges join %q to %q; a pattern must be connected", p.vars[(^reached).first()].name, p.vars[0].name)
	}
	return nil
}

func (p *Pattern) lookup(name string) int {
	return slices.IndexFunc(p.vars, func(v variable) bool { return v.name == name })
}

// twins reports whether exchanging the nodes of two variables always turns a
// match into a match.
func (p *Pattern) twins(a, b int) bool {
	v, w := p.vars[a], p.vars[b]
	return len(p.guards) == 0 && v.parents == w.parents && v.children == w.children &&
		p.closed.has(a) == p.closed.has(b) && v.matcher.same(w.matcher)
}

// String returns the text that the pattern was compiled from.
func (p *Pattern) String() string { return p.text }
