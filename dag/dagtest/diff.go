package dagtest

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"github.com/google/go-cmp/cmp"

	"github.com/dagmorph/dagmorph/dag"
)

// Diff returns how two graphs differ, with "-" before what only want has and
// "+" before what only got has, or "" if they are equal.
//
// Nodes and groups are paired by id. Source positions do not count, and neither
// does the order of nodes, edges, groups or a Dict's entries. Payloads are
// compared by go-cmp, with opts.
func Diff(want, got *dag.Graph, opts ...cmp.Option) string {
	return cmp.Diff(outline(want), outline(got), opts...)
}

// EquateGraphs returns an option by which go-cmp compares graphs as [Diff]
// does, wherever they stand within other values.
func EquateGraphs() cmp.Option { return cmp.Transformer("Graph", outline) }

// graph, group, node and code say what a graph says, in the maps and strings
// whose differences go-cmp prints well.
type (
	graph struct {
		Name   string
		Attrs  map[string]any
		Groups map[string]group
		Nodes  map[string]node
		Edges  map[string]struct{} // in a slice, go-cmp would show unchanged edges as moved
	}
	group struct {
		Parent string
		Attrs  map[string]any
	}
	node struct {
		Class     string
		Ancestors []string
		Trigger   string
		Role      dag.Role
		Group     string
		Attrs     map[string]any
		Code      *code
		Payload   any
	}
	code struct {
		Name           string
		Calls          []string
		Reads, Returns []any
	}
)

func outline(g *dag.Graph) *graph {
	if g == nil {
		return nil
	}
	header := g.Header()
	out := &graph{
		Name: header.Name, Attrs: plainDict(header.Attrs),
		Groups: map[string]group{}, Nodes: map[string]node{}, Edges: map[string]struct{}{},
	}
	for _, gr := range header.Groups {
		out.Groups[gr.ID] = group{gr.Parent, plainDict(gr.Attrs)}
	}
	for _, n := range g.Nodes() {
		out.Nodes[n.ID] = outlineNode(n)
	}
	for e := range g.Edges() {
		out.Edges[outlineEdge(e)] = struct{}{}
	}
	return out
}

func outlineNode(n dag.Node) node {
	out := node{
		Class:     n.Class.Name(),
		Ancestors: append([]string(nil), n.Class.Lineage()[1:]...),
		Trigger:   n.Trigger.String(),
		Role:      n.Role,
		Group:     n.Group,
		Attrs:     plainDict(n.Attrs),
		Payload:   n.Payload,
	}
	if c := n.Code; c != nil {
		out.Code = &code{c.Name, append([]string(nil), c.Calls...), plainList(c.Reads), plainList(c.Returns)}
	}
	return out
}

// outlineEdge returns "from:out >> to:in[slot] (label)", less the empty parts.
func outlineEdge(e dag.Edge) string {
	end := func(id, port string) string {
		if port == "" {
			return word(id)
		}
		return word(id) + ":" + word(port)
	}
	s := end(e.From, e.Out) + " >> " + end(e.To, e.In)
	if e.Slot != 0 {
		s += fmt.Sprintf("[%d]", e.Slot)
	}
	if e.Label != "" {
		s += " (" + word(e.Label) + ")"
	}
	return s
}

// word quotes s if it could be mistaken for the punctuation around it.
func word(s string) string {
	if strings.ContainsFunc(s, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("_-.", r)
	}) {
		return strconv.Quote(s)
	}
	return s
}

// A value is a dag.Value that is compared and printed whole.
type value struct{ dag.Value }

func (v value) Equal(other value) bool { return dag.Equal(v.Value, other.Value) }

func plain(v dag.Value) any {
	switch v := v.(type) {
	case nil:
		return nil
	case dag.String:
		return string(v)
	case dag.Int:
		return int64(v)
	case dag.Bool:
		return bool(v)
	case dag.List:
		return plainList(v)
	case dag.Dict:
		return plainDict(v)
	}
	return value{v}
}

func plainList[V dag.Value](values []V) (items []any) {
	for _, v := range values {
		items = append(items, plain(v))
	}
	return items
}

func plainDict(d dag.Dict) map[string]any {
	if len(d) == 0 {
		return nil
	}
	entries := make(map[string]any, len(d))
	for _, e := range d {
		entries[e.Key] = plain(e.Value)
	}
	return entries
}
