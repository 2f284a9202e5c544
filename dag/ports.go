package dag

import (
	"cmp"
	"slices"
	"sort"
)

// edgeNames holds the texts of an edge, apart from the ids of its ends.
type edgeNames struct{ out, in, label string }

// A nameTable numbers edgeNames, of which a graph has few. Edges then take little
// room, and hold nothing for the collector to scan. The empty names are number 0.
type nameTable struct {
	list    []edgeNames // from number 1 on
	numbers map[edgeNames]int32
}

func (t *nameTable) number(names edgeNames) int32 {
	if names == (edgeNames{}) {
		return 0
	}
	if last := len(t.list); last > 0 && t.list[last-1] == names {
		return int32(last)
	}
	number, ok := t.numbers[names]
	if !ok {
		if t.numbers == nil {
			t.numbers = map[edgeNames]int32{}
		}
		t.list = append(t.list, names)
		number = int32(len(t.list))
		t.numbers[names] = number
	}
	return number
}

// A portedEdge is an edge into a known node. Its names are a number of a nameTable.
type portedEdge struct {
	from  Index
	names int32
	slot  int
}

// plain reports whether the edge says no more than that its target follows from.
func (e portedEdge) plain() bool { return e.names == 0 && e.slot == 0 }

// A portTable holds what adjacency alone cannot describe: every edge of each pair
// of nodes that is joined by more than a plain edge.
type portTable struct {
	start []int32      // the edges into i are edges[start[i]:start[i+1]]
	edges []portedEdge // those into one node are sorted
	names []edgeNames  // by number
}

// newPortTable takes the ports of the first links. The others are plain.
func newPortTable(nodes int, links []link, ports []portedEdge, names nameTable) portTable {
	if !slices.ContainsFunc(ports, func(e portedEdge) bool { return !e.plain() }) {
		return portTable{}
	}
	t := portTable{names: append([]edgeNames{{}}, names.list...)}
	edgeAt := func(place int) (e portedEdge) {
		if place < len(ports) {
			e = ports[place]
		}
		e.from = links[place].from
		return e
	}
	slotted := map[link]bool{} // the pairs whose plain edge is the first of several slots
	for i, e := range ports {
		if e.slot != 0 && t.names[e.names].in == "" {
			slotted[links[i]] = true
		}
	}
	isListed := func(place int) bool { return !edgeAt(place).plain() || slotted[links[place]] }
	rows := newAdjacency(nodes, 0) // the counting sort by target, whose items are t.edges
	for place, l := range links {
		if isListed(place) {
			rows.count(l.to)
		}
	}
	t.edges = make([]portedEdge, rows.allot())
	for place, l := range links {
		if isListed(place) {
			t.edges[rows.next(l.to)] = edgeAt(place)
		}
	}
	t.start = rows.finished().start
	t.compact()
	return t
}

// compact sorts the edges into each node and drops their repeats, in place.
func (t *portTable) compact() {
	kept := t.edges[:0]
	for to := range len(t.start) - 1 {
		row := t.edges[t.start[to]:t.start[to+1]]
		if len(row) > 1 {
			slices.SortFunc(row, t.compare)
			row = slices.Compact(row)
		}
		t.start[to] = int32(len(kept))
		kept = append(kept, row...)
	}
	t.start[len(t.start)-1] = int32(len(kept))
	t.edges = kept
}

func (t *portTable) compare(a, b portedEdge) int {
	if a.from != b.from {
		return cmp.Compare(a.from, b.from)
	}
	x, y := t.names[a.names], t.names[b.names]
	return cmp.Or(cmp.Compare(x.in, y.in), cmp.Compare(a.slot, b.slot), cmp.Compare(x.out, y.out), cmp.Compare(x.label, y.label))
}

// between returns the edges of a link, or none if it is only a plain edge.
func (t *portTable) between(l link) []portedEdge {
	if t.start == nil {
		return nil
	}
	row := t.edges[t.start[l.to]:t.start[l.to+1]]
	if len(row) == 1 && row[0].from == l.from {
		return row
	}
	first := sort.Search(len(row), func(i int) bool { return row[i].from >= l.from })
	end := first
	for end < len(row) && row[end].from == l.from {
		end++
	}
	return row[first:end]
}
