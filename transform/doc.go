// Package transform rewrites graphs, and checks each rewrite with package flow.
//
// A [Transformer] replaces one node, and a [Rule] replaces each match of a
// pattern. Both describe the replacement, called a fragment, to a [Rewriter].
// A [Template] lists rules and the resolvers that find transformers, and [Apply]
// runs it. The source graph is never changed.
//
// # Sealing
//
// The engine joins a fragment to the rest of the graph. It gives it one entry,
// which takes the trigger rule of what it replaces, and one exit, and adds the
// no-ops that this needs. Where one node becomes several, the entry keeps its id
// unless the transformer gave that id to another node. An empty fragment becomes
// a no-op, so that order is kept. [Rewriter.Wire] turns all this off.
//
// # Outputs
//
// A dag.Ref in a fragment names a node of the source, unless its Target field is
// set. Replacing a node replaces its outputs, so whatever other nodes use of
// them must be given with [Rewriter.Provide] or [Rewriter.Forward]. A node that
// keeps its id and its class keeps its outputs.
//
// # Graphs of values
//
// An edge with a port or a slot carries a value. In any template, a rewrite that
// would drop such an operand, merge it with another, or bind it to another value
// is an error that names it.
//
// A template with Values set takes every edge for an operand, and seals nothing.
// A rule says where operands go with [Rewriter.Feed], [Rewriter.Route] and
// [Rewriter.Drop], and what the consumers read with [Rewriter.Replace], Route,
// Provide and Forward. It need not say what is plain to see:
//
//   - A fragment of one node takes the operands of a replaced node. It also takes
//     those of a replaced chain, in order, if each link is a first operand.
//   - Otherwise, a node with the id and the class of a replaced one keeps its
//     operands, unless it is given others.
//   - The uses of the last replaced node go to the fragment's last node, unless an
//     earlier one has its id. If the fragment is empty, they go to the only operand
//     that is not dropped, unless they name another output than it does.
//   - The uses of another replaced node stay if it is added again unchanged. So do
//     those that are left when a rule moves some uses of such a node.
//
// The first two hold only if the operands that are dropped come last at their port.
// The first does not move those of a node that is added again, in a chain of several classes.
package transform
