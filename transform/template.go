package transform

import (
	"cmp"
	"context"
	"maps"
	"reflect"
	"slices"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/match"
)

// A Transformer replaces one node with the fragment that Run describes.
type Transformer struct {
	Name string // in messages and in the Result; by default the template's
	Run  func(*Rewriter, dag.Node) error
}

// A Resolver finds the transformer for a node. Package resolve has the usual ones.
type Resolver interface {
	Resolve(dag.Node) (Transformer, bool)
}

// A Rule replaces each selected match of Pattern with the fragment that Run
// describes.
//
// A match that Run keeps does not block those that overlap it. To find the ones to
// take instead, the engine may call Run for a match more than once, so Run should
// act only through the Rewriter.
type Rule struct {
	Name    string // in messages and in the Result; by default "rules[0]" and so on
	Pattern *match.Pattern
	Run     func(*Rewriter, match.Match) error
	// Repeat makes the rule run again until it changes nothing. Neighbours in
	// Template.Rules that all repeat do so together: they run in turn, in rounds,
	// until none of them changes anything.
	Repeat bool
}

// A Template is a whole rewrite. It is a plain value, and may be applied to many
// graphs at once if its functions allow that.
type Template struct {
	Name string
	// Rules run first, in order, each as a pass of its own.
	Rules []Rule
	// Resolvers then make one pass, in topological order. The first that knows a
	// node gives its transformer; a node that none knows is copied.
	Resolvers []Resolver
	// Illegal matches the nodes that must not be left after those passes.
	Illegal match.Matcher
	// Settings names the attributes that fragments inherit from what they
	// replace, and says where each goes. An attribute that a new node has stays.
	Settings map[string]Place
	// Header, if not nil, makes the result's header from the source's.
	Header func(dag.Header) dag.Header
	// Validate, if not nil, judges the whole rewrite, which the check of each pass
	// cannot: it is called when the last template of the chain has run. So that
	// one run reports all that it can, it is called after an error too, and the
	// result's Graph is nil then. It must not change the result.
	Validate func(context.Context, *Result) Validation

	// Values says that the graph is one of values, such as an expression or a
	// query plan. Each edge is an operand, trigger rules and roles play no part,
	// and no no-op is ever added. The package comment has the details.
	Values bool
	// Live matches the nodes of a graph of values that are wanted for their own
	// sake, such as its outputs. If it matches any, the nodes that none of them
	// needs are swept away, before the first pass and after each.
	Live match.Matcher
	// RepeatLimit bounds the rounds of rules that repeat; by default it is 100.
	// A round that leaves the graph smaller than ever before counts only in part:
	// by its share of the first size, or of 10,000 nodes if that is more. One that
	// leaves it at several times its first size, and at several thousand nodes,
	// counts several times.
	RepeatLimit int

	earlier []Template // the stages that run before this one
}

// isSet reports whether a template has a matcher. Asking the zero one of each node takes time.
func isSet(m match.Matcher) bool { return !reflect.ValueOf(m).IsZero() }

// A Place is the part of a fragment that inherits a setting.
//
// Only a setting of Each is multiplied. Any other stays on a copy of the node that
// had it, except that one of Exit moves on to what the fragment adds after the copy.
type Place uint8

// The places.
const (
	Entry  Place = iota + 1 // for what decides whether to start
	Exit                    // for what follows success
	Each                    // every node but the no-ops, for how work is run
	Output                  // like Exit, but a copy of the node keeps it: for what is given the node's result
)

// Then returns a template that applies t, and then next to the result. Its
// fields are those of next.
func (t Template) Then(next Template) Template {
	next.earlier = slices.Concat(t.stages(), next.earlier)
	return next
}

// Extend returns t with the rules of own after its own, and with the resolvers
// and settings of own taking precedence. If t is a chain made by [Template.Then],
// these join its first stage, which sees the source's nodes. That stage keeps its
// Values and its Live.
func (t Template) Extend(own Template) Template {
	stages := t.stages()
	first := &stages[0]
	first.Rules = slices.Concat(first.Rules, own.Rules)
	first.Resolvers = slices.Concat(own.Resolvers, first.Resolvers)
	settings := map[string]Place{}
	maps.Copy(settings, first.Settings)
	maps.Copy(settings, own.Settings)
	first.Settings = settings
	first.RepeatLimit = cmp.Or(own.RepeatLimit, first.RepeatLimit)

	last := stages[len(stages)-1]
	last.earlier = slices.Concat(own.earlier, stages[:len(stages)-1])
	return last.Then(Template{Name: t.Name, Illegal: own.Illegal, Header: own.Header, Validate: own.Validate})
}

// stages returns the templates of the chain, in order, none with earlier ones.
func (t Template) stages() []Template {
	earlier := t.earlier
	t.earlier = nil
	return append(slices.Clone(earlier), t)
}
