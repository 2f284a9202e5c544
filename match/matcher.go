package match

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
)

// A Matcher tests one node. The zero Matcher matches nothing.
type Matcher struct {
	description string
	// A node must pass both tests. The first is asked once per class of a graph,
	// which is what lets a search start at the rarest. The second may be nil.
	class func(dag.Class) bool
	node  func(dag.Node) bool
	// funcs identifies the caller's tests, of which description proves nothing.
	funcs []*func(dag.Node) bool
}

// Matches reports whether n passes the test.
func (m Matcher) Matches(n dag.Node) bool {
	return m.admits(n.Class) && (m.node == nil || m.node(n))
}

// String describes the test, as in "is a Sensor".
func (m Matcher) String() string {
	if m.class == nil {
		return "matches nothing"
	}
	return m.description
}

func (m Matcher) admits(c dag.Class) bool { return m.class != nil && m.class(c) }

// same reports whether two matchers are known to agree on every node.
func (m Matcher) same(other Matcher) bool {
	return m.description == other.description && slices.Equal(m.funcs, other.funcs)
}

func anyClass(dag.Class) bool { return true }

// named returns a test for whether a qualified name is the one that name means.
func named(name string) func(string) bool {
	if strings.Contains(name, ".") {
		return func(qualified string) bool { return qualified == name }
	}
	return func(qualified string) bool { return qualified[strings.LastIndexByte(qualified, '.')+1:] == name }
}

// Any matches every node.
func Any() Matcher { return Matcher{description: "is any node", class: anyClass} }

// Class matches the nodes of exactly that class.
func Class(name string) Matcher {
	is := named(name)
	return Matcher{description: "has the class " + name, class: func(c dag.Class) bool { return is(c.Name()) }}
}

// Subclass matches the nodes of that class, or of one that descends from it.
func Subclass(name string) Matcher {
	is := named(name)
	return Matcher{description: "is a " + name, class: func(c dag.Class) bool { return slices.ContainsFunc(c.Lineage(), is) }}
}

// Callable matches the nodes whose code is the named function itself.
func Callable(name string) Matcher {
	is := named(name)
	return Matcher{description: "runs " + name, class: anyClass, node: func(n dag.Node) bool {
		return n.Code != nil && is(n.Code.Name)
	}}
}

// Calls matches the nodes whose code is the named function, or calls it at any
// depth.
func Calls(name string) Matcher {
	is := named(name)
	return Matcher{description: "calls " + name, class: anyClass, node: func(n dag.Node) bool {
		return n.Code != nil && (is(n.Code.Name) || slices.ContainsFunc(n.Code.Calls, is))
	}}
}

// ID matches the node with that id.
func ID(id string) Matcher {
	return Matcher{description: fmt.Sprintf("has the id %q", id), class: anyClass, node: func(n dag.Node) bool { return n.ID == id }}
}

// Attr matches the nodes whose attribute key equals value.
func Attr(key string, value dag.Value) Matcher {
	return Func(fmt.Sprintf("has %s = %v", key, value), func(n dag.Node) bool { return dag.Equal(n.Attrs.Get(key), value) })
}

// Func matches the nodes that pass test. The description completes the sentence
// "a node that ..." in explanations.
func Func(description string, test func(dag.Node) bool) Matcher {
	return Matcher{description, anyClass, test, []*func(dag.Node) bool{&test}}
}

// And matches the nodes that all of ms match.
func And(ms ...Matcher) Matcher {
	ms = slices.Clone(ms)
	return combine(ms, " and ",
		func(c dag.Class) bool { return !slices.ContainsFunc(ms, func(m Matcher) bool { return !m.admits(c) }) },
		func(n dag.Node) bool {
			return !slices.ContainsFunc(ms, func(m Matcher) bool { return m.node != nil && !m.node(n) })
		})
}

// Or matches the nodes that any of ms matches.
func Or(ms ...Matcher) Matcher {
	ms = slices.Clone(ms)
	return combine(ms, " or ",
		func(c dag.Class) bool { return slices.ContainsFunc(ms, func(m Matcher) bool { return m.admits(c) }) },
		func(n dag.Node) bool { return slices.ContainsFunc(ms, func(m Matcher) bool { return m.Matches(n) }) })
}

// Not matches the nodes that m does not.
func Not(m Matcher) Matcher {
	not := combine([]Matcher{m}, "",
		func(c dag.Class) bool { return m.node != nil || !m.admits(c) },
		func(n dag.Node) bool { return !m.Matches(n) })
	not.description = "fails the test (" + not.description + ")"
	return not
}

// combine returns a matcher made of ms. It keeps the test of the node only if
// the class does not decide every one of ms.
func combine(ms []Matcher, conjunction string, class func(dag.Class) bool, node func(dag.Node) bool) Matcher {
	combined := Matcher{class: class}
	descriptions := make([]string, len(ms))
	for i, m := range ms {
		descriptions[i] = m.String()
		combined.funcs = append(combined.funcs, m.funcs...)
		if m.node != nil {
			combined.node = node
		}
	}
	combined.description = strings.Join(descriptions, conjunction)
	if len(ms) != 1 {
		combined.description = "(" + combined.description + ")"
	}
	if len(ms) == 0 {
		combined.funcs = append(combined.funcs, &node) // And() and Or() read alike
	}
	return combined
}
