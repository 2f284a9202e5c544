// Package resolve finds the transformer for a node: by its class, by the nearest
// of its ancestors, or by what its code calls. A template tries its resolvers in
// order.
//
// As in package match, a name without a dot also stands for any qualified name
// that ends in it.
package resolve

import (
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/match"
	"github.com/dagmorph/dagmorph/transform"
)

// Class resolves a node by the name of its own class.
type Class map[string]transform.Transformer

// Resolve implements [transform.Resolver].
func (r Class) Resolve(n dag.Node) (transform.Transformer, bool) { return first(r, n.Class.Name()) }

// Ancestral resolves a node by its class, or else by its nearest ancestor that
// has an entry.
type Ancestral map[string]transform.Transformer

// Resolve implements [transform.Resolver].
func (r Ancestral) Resolve(n dag.Node) (transform.Transformer, bool) {
	return first(r, n.Class.Lineage()...)
}

// Call resolves a node by the function that it runs, or else by the first
// function with an entry that this one calls, at any depth.
type Call map[string]transform.Transformer

// Resolve implements [transform.Resolver].
func (r Call) Resolve(n dag.Node) (transform.Transformer, bool) {
	if n.Code == nil {
		return transform.Transformer{}, false
	}
	return first(r, slices.Concat([]string{n.Code.Name}, n.Code.Calls)...)
}

func first(entries map[string]transform.Transformer, names ...string) (t transform.Transformer, ok bool) {
	for _, name := range names {
		if t, ok = entries[name]; !ok {
			t, ok = entries[name[strings.LastIndexByte(name, '.')+1:]]
		}
		if ok {
			break
		}
	}
	return t, ok
}

// When returns a resolver that gives t for the nodes that m matches.
func When(m match.Matcher, t transform.Transformer) transform.Resolver { return when{m, t} }

type when struct {
	matcher     match.Matcher
	transformer transform.Transformer
}

func (r when) Resolve(n dag.Node) (transform.Transformer, bool) {
	return r.transformer, r.matcher.Matches(n)
}
