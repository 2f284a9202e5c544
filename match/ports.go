package match

import (
	"fmt"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
)

// ports is what a pattern asks of an edge. The zero value lets any edge pass.
type ports struct {
	out, in string
	slot    int
	slotted bool
}

// entering returns the part that concerns the edge's target.
func (p ports) entering() ports {
	p.out = ""
	return p
}

// join reports whether such an edge leads from one node to the other.
func (p ports) join(g *dag.Graph, from, to dag.Index) bool {
	if p == (ports{}) {
		return g.HasEdge(from, to)
	}
	for e := range g.EdgesBetween(from, to) {
		if p.admits(e) {
			return true
		}
	}
	return false
}

// joinOnly reports whether no other edges than such lead from one node to the other.
func (p ports) joinOnly(g *dag.Graph, from, to dag.Index) bool {
	for e := range g.EdgesBetween(from, to) {
		if !p.admits(e) {
			return false
		}
	}
	return true
}

func (p ports) admits(e dag.Edge) bool {
	return (p.out == "" || p.out == e.Out) && (p.in == "" || p.in == e.In) && (!p.slotted || p.slot == e.Slot)
}

// excludes reports whether no edge can pass both p and q.
func (p ports) excludes(q ports) bool {
	differ := func(a, b string) bool { return a != "" && b != "" && a != b }
	return differ(p.out, q.out) || differ(p.in, q.in) || p.slotted && q.slotted && p.slot != q.slot
}

// String completes the sentence "an edge that ...".
func (p ports) String() string {
	var parts []string
	if p.out != "" {
		parts = append(parts, "leaves the port "+p.out)
	}
	if p.in != "" {
		parts = append(parts, "enters the port "+p.in)
	}
	if p.slotted {
		parts = append(parts, fmt.Sprint("has the slot ", p.slot))
	}
	return strings.Join(parts, " and ")
}
