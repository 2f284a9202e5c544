package dag

// A Node is one unit of work. Only ID is required.
type Node struct {
	ID      string
	Class   Class
	Attrs   Dict
	Trigger TriggerRule
	Role    Role
	Group   string // the id of the innermost Group that holds the node
	Code    *Code  // what is known of the user code that the node runs, or nil
	Pos     Pos
	Payload any // the caller's own data, which dagmorph carries and never reads
}

// NoopClass names the class of the nodes that [NewNoop] makes.
const NoopClass = "dagmorph.Noop"

var noopClass = NewClass(NoopClass)

// NewNoop returns a node that only orders other nodes.
func NewNoop(id string) Node {
	return Node{ID: id, Class: noopClass, Role: Noop}
}

// A Role is a set of ways in which a node steers the flow of a run.
type Role uint8

// The roles. A node with none does some work, which may fail.
const (
	Noop     Role = 1 << iota // does no work, so cannot fail
	Branch                    // chooses by id which of its children run
	Setup                     // prepares what a teardown removes
	Teardown                  // cleans up, and does not decide the run's state
	FailsRun                  // with Teardown: decides the run's state after all
)

// Has reports whether r includes every role of other.
func (r Role) Has(other Role) bool { return r&other == other }

// Code describes the user code that a node runs, as far as reading it tells.
type Code struct {
	// Name is the qualified name of the callable itself.
	Name string
	// Calls holds the qualified names that its body calls, directly or through
	// the user's other functions. A method of an unknown object is ".name".
	Calls []string
	// Reads holds the outputs that the code fetches by itself. Unlike a Ref in
	// an attribute, these cannot be redirected by a rewrite.
	Reads []Ref
	// Returns holds each value that the code may return; an [Expr] stands for
	// one that is not known.
	Returns []Value
	// Origin lets the reader that made it find the code again, to answer what a
	// rule asks of it. It is no part of the JSON form.
	Origin any
}

// An Edge makes To wait for From. Two nodes may be joined by several edges
// that differ in their ports or slots. A plain edge beside such edges says nothing
// more and is dropped, unless it is slot 0 beside further slots of the unnamed port.
type Edge struct {
	From, To string
	Out, In  string // the ports that the edge leaves and enters, if any
	Slot     int    // the edge's place among the ordered inputs of port In
	Label    string
}

// A Group is a named set of nodes, which may lie within another group.
type Group struct {
	ID     string
	Parent string
	Attrs  Dict
}

// A Header holds what a graph says of itself, apart from nodes and edges.
type Header struct {
	Name   string
	Attrs  Dict
	Groups []Group // a node may also name a group that is not listed
	Pos    Pos
	// Uses holds what the code that the graph names needs outside it, under keys
	// that its reader chooses. It is kept here, and not in the nodes, since a
	// rewrite may hand that code from one node to another.
	Uses map[string][]Use
}

// A Use is a place where code needs something outside the graph.
type Use struct {
	Kind string // such as a service that it calls
	Name string // what it calls or names there
	Sure bool   // whether that is more than a guess from names
	Pos  Pos
}
