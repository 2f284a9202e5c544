package match

import (
	"fmt"
	"iter"
	"maps"
	"math/bits"
	"slices"

	"github.com/dagmorph/dagmorph/dag"
)

// A Pattern is a connected DAG of named variables, each of which stands for a
// node or a chain of nodes. It is immutable and safe for concurrent use.
//
// A match is node-induced unless [ExtraEdges] is given: the nodes that it
// replaces are joined by the pattern's edges and by no others.
type Pattern struct {
	text   string
	vars   []variable
	shapes []*shape // in the order of preference
	plain  bool     // whether VF2 alone can search for it

	chains, tails            varSet // the first ends of chains, and the last
	closed, private, context varSet // these hold only the first end of a chain
	extraEdges               bool
	guards                   []guard
	comparisons              []comparison
	stepLimit                int64
}

// A variable is bound to one node. A chain is two of one name, for its ends.
type variable struct {
	name        string
	matcher     Matcher
	first, last int   // the ends of its chain, or else itself
	link        ports // of the edges within its chain
}

type comparison struct {
	description string
	a, b        int
	test        func(a, b dag.Node) bool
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
	return Option{func(p *Pattern) error { return p.mark(&p.closed, "closed", names) }}
}

// Private requires that the named variables have no child outside the match, so
// that nothing else uses their results.
func Private(names ...string) Option {
	return Option{func(p *Pattern) error { return p.mark(&p.private, "private", names) }}
}

// Context names the variables that are matched but not replaced. Any number of
// selected matches may share such a node, and none of them replaces it. It may
// have edges with the rest of the match that the pattern lacks.
//
// Two of these variables may be bound to one node, as the operands of x*x are,
// unless they could then stand for the same edge.
func Context(names ...string) Option {
	return Option{func(p *Pattern) error { return p.mark(&p.context, "context", names) }}
}

func (p *Pattern) mark(set *varSet, what string, names []string) error {
	for _, name := range names {
		v := p.lookup(name)
		if v < 0 {
			return fmt.Errorf("the %s variable %q is not in the pattern", what, name)
		}
		*set |= only(v)
	}
	return nil
}

// Compare adds a guard on two variables. Unlike one of [Where], it prunes the
// search as soon as both are bound. It must hold for each node of a chain, and
// holds if either variable is absent. A chain that is compared with itself has
// each node compared with the next.
func Compare(description, a, b string, test func(a, b dag.Node) bool) Option {
	return Option{func(p *Pattern) error {
		var both varSet
		if err := p.mark(&both, "compared", []string{a, b}); err != nil {
			return err
		}
		if a == b && both&p.chains == 0 {
			return fmt.Errorf("the variable %q is compared with itself, but is no chain", a)
		}
		p.comparisons = append(p.comparisons, comparison{description, p.lookup(a), p.lookup(b), test})
		return nil
	}}
}

// Where adds a guard that sees the whole match. The description states what it
// requires.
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
// lines, parted by semicolons or newlines. A line is variables, or lists of
// them in brackets, joined by >> or <<:
//
//	a >> [b, c] >> d; e >> d
//
// These say more:
//
//	a >> b[1]         the edge has the slot 1
//	a.quot >> b:arg   it leaves the port quot, and enters the port arg
//	a >> b? >> c      b is optional: without it, the pattern is a >> c
//	a >> b+ >> c      b is a chain of one node or more
//	a >> b* >> c      b is an optional chain
//	a >> b | a >> c   either of two patterns
//
// In a chain, each node is the only child of the one before it, and that is its
// only parent. If the chain names a slot or a port, as b[0]+ does, its links must
// have those, and its nodes may have parents at others.
//
// There may be 63 variables, of which a chain counts as two, and vars must hold
// exactly those. Eight in each alternative may be optional.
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
	alternatives, err := p.parse()
	if err != nil {
		return err
	}
	for i := range p.vars {
		v := &p.vars[i]
		v.matcher = vars[v.name]
		if v.matcher.class == nil {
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
	if err := p.addTails(); err != nil {
		return err
	}
	for _, a := range alternatives {
		if err := p.expand(a); err != nil {
			return err
		}
	}
	p.plain = len(p.shapes) == 1 && p.shapes[0].vars.len() == len(p.vars) &&
		p.chains|p.private|p.context == 0 && len(p.comparisons) == 0 &&
		!slices.ContainsFunc(p.shapes[0].edges, func(e edge) bool { return e.ports != ports{} })
	return nil
}

// addTails gives each chain the variable for its last node.
func (p *Pattern) addTails() error {
	if len(p.vars)+p.chains.len() > maxVars {
		return fmt.Errorf("a pattern may have %d variables, and a chain counts as two", maxVars)
	}
	for v := range p.chains.all() {
		p.vars[v].last = len(p.vars)
		p.tails |= only(len(p.vars))
		p.vars = append(p.vars, p.vars[v])
	}
	return nil
}

// ends returns both ends of the chain that v is an end of, or else v alone.
func (p *Pattern) ends(v int) varSet { return only(p.vars[v].first) | only(p.vars[v].last) }

// isContext reports whether v, or the chain that it is an end of, is context.
func (p *Pattern) isContext(v int) bool { return p.context.has(p.vars[v].first) }

// comparedWith returns the variables with which v is compared.
func (p *Pattern) comparedWith(v int) (others varSet) {
	for _, c := range p.comparisons {
		if c.a == v {
			others |= only(c.b)
		}
		if c.b == v {
			others |= only(c.a)
		}
	}
	return others
}

func (p *Pattern) lookup(name string) int {
	return slices.IndexFunc(p.vars, func(v variable) bool { return v.name == name })
}

// String returns the text that the pattern was compiled from.
func (p *Pattern) String() string { return p.text }
