// Package flow checks that a rewritten graph orchestrates its work as the
// original did. It imports only package dag, so it shares no mistake with the
// engine whose results it judges.
//
// A [Certificate] pairs each block of source nodes with the fragment of target
// nodes that replaces it, and [Check] tests each [Condition] on it.
//
// The check covers orchestration: what waits for what, what runs or is skipped
// when something fails, and how the run ends. It takes two things on trust: that
// a fragment does its block's work, and that each [Dependency] in the
// certificate already held in the source. Of the tasks that a setup holds back
// beyond its children, it considers those that the source had: it does not judge
// a trigger rule that a rewrite brings in below a setup against that setup.
//
// In a graph of values, such as an expression, the check covers the operands:
// that every use has its producer, at the same port and slot.
package flow
