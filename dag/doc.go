// Package dag holds the graph that every other dagmorph package reads or
// writes: nodes with classes and attributes, edges with optional ports, the
// values that attributes take, and located diagnostics. It knows no platform.
//
// A [Builder] collects nodes and edges and makes an immutable [Graph]. The
// graph numbers its nodes densely in topological order, so an algorithm can
// keep its state in slices indexed by [Index].
//
// Graphs share their slices with whoever built or reads them. Treat every
// slice that reaches or leaves a graph as read-only; [Dict.With] and
// [Dict.Without] return changed copies.
package dag
