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
package transform
