package dag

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
	start := make([]int32, rows+2)
	for _, l := range links {
		start[l.to+2]++
	}
	for i := 2; i < len(start); i++ {
		start[i] += start[i-1]
	}
	items := make([]Index, len(links))
	for _, l := range links {
		items[start[l.to+1]] = l.from
		start[l.to+1]++
	}
	return adjacency{start[:rows+1], items}
}

// transpose returns the adjacency with every link reversed. Its rows are sorted.
func (a adjacency) transpose() adjacency {
	rows := Index(len(a.start) - 1)
	links := make([]link, 0, len(a.items))
	for i := range rows {
		for _, j := range a.of(i) {
			links = append(links, link{i, j})
		}
	}
	return group(int(rows), links)
}

// compact drops the repeats from sorted rows, in place.
func (a adjacency) compact() adjacency {
	kept := int32(0)
	for i := range Index(len(a.start) - 1) {
		row := a.of(i)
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
