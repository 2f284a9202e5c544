package transform

import (
	"reflect"
	"slices"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/match"
	"github.com/dagmorph/dagmorph/transform/flow"
)

// A Result is a rewritten graph, with the record of how it came about.
type Result struct {
	Source      *dag.Graph // what Apply was given
	Graph       *dag.Graph
	Verdict     flow.Verdict // the worst of any pass and any validation
	Passes      []Pass
	Unmatched   []string // the rules that ran and had no match, in any round
	Validations []Validation
	Diagnostics dag.Diagnostics // those of the validations too
	Records     []any           // what the passes have given to [Rewriter.Record], in order
}

// A Validation is what a template's Validate has found.
type Validation struct {
	Verdict     flow.Verdict // "" if it gives none
	Diagnostics dag.Diagnostics
	// If it ran the graphs, it did so in that many of the possible scenarios.
	Scenarios, Possible int
}

// A Pass is the work of one rule in one round, or of one template's resolvers. A
// sweep is a pass too, and so is taking out the no-ops that [Rewriter.Remove] leaves.
type Pass struct {
	Name           string // of the rule or the template
	Source, Target *dag.Graph
	Certificate    flow.Certificate
	Verdict        flow.Verdict
	Declined       []match.Declined

	// These hold, by node, its place in Certificate.Blocks plus one, or 0. They
	// are nil if there are no blocks.
	blockOfSource, blockOfTarget []int32
}

// unchanged returns the record of a pass that has rewritten nothing.
func unchanged(name string, g *dag.Graph, declined []match.Declined) Pass {
	return Pass{Name: name, Source: g, Target: g, Verdict: flow.Isomorphic, Declined: declined}
}

// checked returns the record of a pass, and what the checker finds in it.
func checked(name string, source, target *dag.Graph, cert flow.Certificate) (Pass, dag.Diagnostics) {
	p := Pass{
		Name: name, Source: source, Target: target, Certificate: cert,
		blockOfSource: make([]int32, source.Len()), blockOfTarget: make([]int32, target.Len()),
	}
	for b, block := range cert.Blocks {
		for _, m := range block.Source {
			p.blockOfSource[m.Node] = int32(b + 1)
		}
		for _, node := range block.Target {
			p.blockOfTarget[node] = int32(b + 1)
		}
		for _, node := range block.Background {
			p.blockOfTarget[node] = int32(b + 1)
		}
	}
	var found dag.Diagnostics
	p.Verdict, found = flow.Check(source, target, cert)
	return p, found
}

// Changed reports whether Graph differs from Source in a node, an edge or the
// header. It does not after an error, or if the rules only put back what they found.
func (r *Result) Changed() bool { return r.Graph != nil && !sameGraph(r.Source, r.Graph) }

func sameGraph(a, b *dag.Graph) bool {
	if a == b {
		return true
	}
	if a.Len() != b.Len() || !reflect.DeepEqual(a.Header(), b.Header()) {
		return false
	}
	for i, n := range a.Nodes() {
		twin, ok := b.Index(n.ID)
		if !ok || !sameNode(n, b.Node(twin)) || len(a.Parents(i)) != len(b.Parents(twin)) {
			return false
		}
		for _, parent := range a.Parents(i) {
			from, ok := b.Index(a.Node(parent).ID)
			if !ok || !slices.Equal(slices.Collect(a.EdgesBetween(parent, i)), slices.Collect(b.EdgesBetween(from, twin))) {
				return false
			}
		}
	}
	return true
}

// sameNode compares all but the positions of two nodes.
func sameNode(a, b dag.Node) bool {
	return a.ID == b.ID && a.Class == b.Class && a.Trigger == b.Trigger && a.Role == b.Role && a.Group == b.Group &&
		dag.Equal(a.Attrs, b.Attrs) && reflect.DeepEqual(a.Code, b.Code) && samePayload(a.Payload, b.Payload)
}

// samePayload also knows a payload that is copied. DeepEqual does not, if it holds a func or a NaN.
func samePayload(a, b any) bool {
	isCopy := reflect.ValueOf(a) == reflect.ValueOf(b)
	return isCopy || reflect.DeepEqual(a, b)
}

// Became returns the ids of the nodes that a source node became, and the rules
// and transformers that did it, in the order in which they ran. For a node that
// was only copied, that is its own id and no rules. One that was removed has no ids.
func (r *Result) Became(id string) (ids, rules []string) {
	if _, ok := r.Source.Index(id); !ok {
		return nil, nil
	}
	ids = []string{id}
	for _, p := range r.Passes {
		ids, rules = p.follow(ids, rules, p.Source, p.blockOfSource, func(b flow.Block) []string {
			return idsOf(p.Target, slices.Concat(b.Target, b.Background))
		})
	}
	return ids, rules
}

// Origin returns the ids of the source nodes that a node of the result came
// from, and the rules and transformers that made it, in the order in which they ran.
func (r *Result) Origin(id string) (ids, rules []string) {
	last := r.Source
	if len(r.Passes) > 0 {
		last = r.Passes[len(r.Passes)-1].Target
	}
	if _, ok := last.Index(id); !ok {
		return nil, nil
	}
	ids = []string{id}
	for _, p := range slices.Backward(r.Passes) {
		ids, rules = p.follow(ids, rules, p.Target, p.blockOfTarget, func(b flow.Block) (ids []string) {
			for _, m := range b.Source {
				ids = append(ids, p.Source.Node(m.Node).ID)
			}
			return ids
		})
	}
	slices.Reverse(rules)
	return ids, rules
}

// follow maps ids of one side of the pass to the other, and adds the rules met.
func (p Pass) follow(ids, rules []string, side *dag.Graph, blockOf []int32, across func(flow.Block) []string) (_, _ []string) {
	if blockOf == nil {
		return ids, rules
	}
	var mapped []string
	met := map[int32]bool{}
	for _, id := range ids {
		node, _ := side.Index(id)
		if b := blockOf[node]; b == 0 {
			mapped = append(mapped, id)
		} else if !met[b] {
			met[b] = true
			block := p.Certificate.Blocks[b-1]
			mapped = append(mapped, across(block)...)
			if !slices.Contains(rules, block.Rule) {
				rules = append(rules, block.Rule)
			}
		}
	}
	return mapped, rules
}

func idsOf(g *dag.Graph, nodes []dag.Index) []string {
	slices.Sort(nodes)
	ids := make([]string, len(nodes))
	for i, node := range nodes {
		ids[i] = g.Node(node).ID
	}
	return ids
}
