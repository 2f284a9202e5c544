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
	t := portTable{start: make([]int32, nodes+1), names: append([]edgeNames{{}}, names.list...)}
	edgeAt := func(place Index) (e portedEdge) {
		if int(place) < len(ports) {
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
	rows := newAdjacency(nodes, len(links)) // by target: the places of its links
	for _, l := range links {
		rows.count(l.to)
	}
	rows.allot()
	for place, l := range links {
		rows.put(l.to, Index(place))
	}
	t.edges = make([]portedEdge, 0, len(ports))
	for to := range Index(nodes) {
		for _, place := range rows.of(to) {
			if e := edgeAt(place); !e.plain() || slotted[links[place]] {
				t.edges = append(t.edges, e)
			}
		}
		if row := t.edges[t.start[to]:]; len(row) > 1 {
			slices.SortFunc(row, t.compare)
			t.edges = t.edges[:int(t.start[to])+len(slices.Compact(row))]
		}
		t.start[to+1] = int32(len(t.edges))
	}
	return t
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
