package flow

import "github.com/dagmorph/dagmorph/dag"

// A Certificate says how a target graph was made from a source graph. A source
// node that is in no block must be in the target unchanged, under the same id.
type Certificate struct {
	Blocks []Block
	// Added holds the edges between fragments that no source edge accounts for.
	Added []Dependency
	// Outputs holds what stands in the target for Refs of the source.
	Outputs []Output
	// Values says that the graphs are of values: each edge is an operand, and
	// trigger rules and roles play no part. Cover, Operands and Values are then
	// the only conditions, and each block's Routes say where its edges go.
	Values bool
}

// A Block is a set of source nodes, and the fragment that replaces them.
//
// In a graph of values any fragment may be empty. In another graph all must be,
// or none: each block is then a no-op, whose children come to follow its parents.
type Block struct {
	Rule   string // the name of the rule or transformer that made the fragment
	Source []Member
	Target []dag.Index
	// Background holds the further target nodes, for work that the block starts
	// but does not wait for. They may run only if the block does, and must not
	// decide the run's state.
	Background []dag.Index
	Waivers    []Waiver
	// Routes holds, in a graph of values, what becomes of the edges that enter
	// and leave the block.
	Routes []Route
}

// A Route gives one end of a source edge a new place. The other end of New is empty.
//
//   - With a To, that node of the fragment takes Old's value at In and Slot.
//   - With a From, Old leaves the block, and its consumer takes the output Out of
//     that node instead. It is a node of the fragment, or else of the source.
//   - With neither, the fragment does without the operand Old.
type Route struct{ Old, New dag.Edge }

// A Member is a source node of a block, with the places in the fragment where
// its edges attach: an edge u -> v between blocks becomes u.Out × v.In.
type Member struct {
	Node    dag.Index
	In, Out []dag.Index
}

// A Dependency is a target edge that makes explicit an order which the source
// has without an edge, such as that of a queue.
type Dependency struct {
	From, To dag.Index
	Reason   string
}

// An Output is the value that replaces a Ref.
type Output struct {
	Ref   dag.Ref
	Value dag.Value
}

// A Waiver declares that a block behaves differently after the rewrite, and
// excuses it from the conditions listed, if any.
type Waiver struct {
	Reason     string
	Conditions []Condition
}

// A Condition is one of the things that [Check] requires. Its diagnostic
// code is "flow-" and its name.
type Condition string

// The conditions. Cover cannot be waived, nor can a Ref to a missing node.
const (
	// Cover: blocks and fragments partition the two graphs, and the other nodes
	// are equal once their Refs are replaced.
	Cover Condition = "cover"
	// Edges: the edges between fragments are exactly the mapped source edges and
	// the declared dependencies.
	Edges Condition = "edges"
	// Paths: one boundary node of a block reaches another exactly if its image does.
	Paths Condition = "paths"
	// TriggerRules: whatever the states of its parents, and with any one of its
	// own nodes failing, a fragment runs when its block did, and lets the same
	// children run.
	TriggerRules Condition = "trigger-rules"
	// Branches: a branch keeps its children, under their ids.
	Branches Condition = "branches"
	// Values: every Ref resolves, and to a node that runs earlier.
	Values Condition = "values"
	// Operands: an edge with a port or a slot carries a value. None is dropped,
	// merged with another, or bound to another value, and each keeps its place.
	Operands Condition = "operands"
	// RunState: the same failures fail the run.
	RunState Condition = "run-state"
)

// A Verdict is the result of a check.
type Verdict string

// The verdicts, from best to worst.
const (
	Isomorphic Verdict = "isomorphic" // all conditions hold
	Waived     Verdict = "waived"     // they hold but for declared differences
	Broken     Verdict = "broken"     // the target must not be used
)

// And returns the worse of two verdicts.
func (v Verdict) And(other Verdict) Verdict {
	if v == Broken || v == Waived && other != Broken {
		return v
	}
	return other
}
