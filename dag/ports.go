package dag

import (
	"cmp"
	"slices"
)

// A portTable holds what adjacency alone cannot describe: every edge of each pair
// of nodes that is joined by more than a plain edge.
type portTable struct {
	start []int32      // the edges into i are edges[start[i]:start[i+1]]
	edges []portedEdge // those into one node are sorted
}

type portedEdge struct {
	from           Index
	out, in, label string
	slot           int
}

func (e portedEdge) compare(other portedEdge) int {
	if e.from != other.from {
		return cmp.Compare(e.from, other.from)
	}
	return cmp.Or(cmp.Compare(e.in, other.in), cmp.Compare(e.slot, other.slot),
		cmp.Compare(e.out, other.out), cmp.Compare(e.label, other.label))
}

// newPortTable takes a link for each of edges, followed by those of further plain edges.
func newPortTable(nodes int, edges []Edge, links []link) portTable {
	kept := portedLinks(edges, links)
	if len(kept) == 0 {
		return portTable{}
	}
	rows := group(nodes, kept)
	t := portTable{make([]int32, nodes+1), make([]portedEdge, 0, len(kept))}
	for to := range Index(nodes) {
		for _, place := range rows.of(to) {
			var e Edge
			if int(place) < len(edges) {
				e = edges[place]
			}
			t.edges = append(t.edges, portedEdge{links[place].from, e.Out, e.In, e.Label, e.Slot})
		}
		row := t.edges[t.start[to]:]
		slices.SortFunc(row, portedEdge.compare)
		t.start[to+1] = t.start[to] + int32(len(slices.Compact(row)))
		t.edges = t.edges[:t.start[to+1]]
	}
	return t
}

// portedLinks returns the edges that belong in the table, each as its place in
// links and its target.
func portedLinks(edges []Edge, links []link) (kept []link) {
	slotted := map[link]bool{} // the pairs whose plain edge is the first of several slots
	for i := range edges {
		e := &edges[i]
		if !e.plain() {
			kept = append(kept, link{Index(i), links[i].to})
		}
		if e.In == "" && e.Slot != 0 {
			slotted[links[i]] = true
		}
	}
	if len(slotted) == 0 {
		return kept
	}
	for i, l := range links {
		if isPlain := i >= len(edges) || edges[i].plain(); isPlain && slotted[l] {
			kept = append(kept, link{Index(i), l.to})
		}
	}
	return kept
}

// between returns the edges of a link, or none if it is only a plain edge.
func (t *portTable) between(l link) []portedEdge {
	if t.start == nil {
		return nil
	}
	row := t.edges[t.start[l.to]:t.start[l.to+1]]
	first, _ := slices.BinarySearchFunc(row, l.from, func(e portedEdge, from Index) int { return int(e.from - from) })
	end := first
	for end < len(row) && row[end].from == l.from {
		end++
	}
	return row[first:end]
}
