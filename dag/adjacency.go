package dag

import "slices"

// A link is an edge between two numbered nodes.
type link struct{ from, to Index }

// An adjacency holds one list of nodes per row, all in one array.
type adjacency struct {
	start []int32 // row i is items[start[i]:start[i+1]]
	items []Index
}

func (a adjacency) of(i Index) []Index {
	end := a.start[i+1]
	return a.items[a.start[i]:end:end]
}

// group sorts links into one row per target, in linear time. A row holds the
// sources, in the order of links.
func group(rows int, links []link) adjacency {
	a := newAdjacency(rows, len(links))
	for _, l := range links {
		a.count(l.to)
	}
	a.allot()
	for _, l := range links {
		a.put(l.to, l.from)
	}
	return a.finished()
}

// transpose returns the adjacency with every link reversed. Its rows are sorted.
func (a adjacency) transpose() adjacency {
	rows := Index(len(a.start) - 1)
	t := newAdjacency(int(rows), len(a.items))
	for _, j := range a.items {
		t.count(j)
	}
	t.allot()
	for i := range rows {
		for _, j := range a.of(i) {
			t.put(j, i)
		}
	}
	return t.finished()
}

// newAdjacency begins a counting sort, whose steps are count, allot, put and
// finished. Until the last, start has an extra element, and start[row+1] is where
// the row's next item goes.
func newAdjacency(rows, items int) adjacency {
	return adjacency{make([]int32, rows+2), make([]Index, items)}
}

func (a adjacency) count(row Index) { a.start[row+2]++ }

// allot gives each row its room, and returns the number of items.
func (a adjacency) allot() int32 {
	for i := 2; i < len(a.start); i++ {
		a.start[i] += a.start[i-1]
	}
	return a.start[len(a.start)-1]
}

func (a adjacency) put(row, item Index) { a.items[a.next(row)] = item }

// next takes the next free place of a row.
func (a adjacency) next(row Index) int32 {
	a.start[row+1]++
	return a.start[row+1] - 1
}

func (a adjacency) finished() adjacency { return adjacency{a.start[:len(a.start)-1], a.items} }

// compact sorts each row and drops its repeats, in place.
func (a adjacency) compact() adjacency {
	kept := int32(0)
	for i := range Index(len(a.start) - 1) {
		row := a.of(i)
		slices.Sort(row)
		a.start[i] = kept
		for _, j := range row {
			if kept == a.start[i] || a.items[kept-1] != j {
				a.items[kept] = j
				kept++
			}
		}
	}
	a.start[len(a.start)-1] = kept
	a.items = a.items[:kept]
	return a
}
