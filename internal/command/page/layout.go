package page

import (
	"cmp"
	"math"
	"slices"

	"github.com/dagmorph/dagmorph/dag"
)

// A layout places a graph in rows, top down, in Sugiyama's manner: an edge that
// spans rows gets a waypoint in each, every row is ordered to lessen crossings,
// and then everything moves as near to its neighbours as its row allows.
type layout struct {
	spots  []spot        // the nodes by index, then the waypoints
	rows   [][]int       // each holds spots, left to right
	routes map[hop][]int // the spots along each edge, with both its ends
	width  float64
}

type hop struct{ from, to dag.Index }

// A spot is a node or a waypoint. Its x is that of its middle.
type spot struct {
	row          int
	x, width     float64
	above, below []int
}

const (
	spotGap = 20.0
	sweeps  = 8
	// waypointsPerItem bounds the waypoints, which could otherwise number nodes
	// times edges. Edges past the bound are drawn straight.
	waypointsPerItem = 8
)

// newLayout lays out g, whose nodes have the given widths, in O(n log n) time.
func newLayout(g *dag.Graph, widths []float64) *layout {
	l := &layout{routes: map[hop][]int{}}
	for i, row := range rowsOf(g) {
		l.add(row, widths[i])
	}
	spare := waypointsPerItem * g.Len()
	for from := range g.Nodes() {
		for _, to := range g.Children(from) {
			spare += waypointsPerItem
			route := []int{int(from)}
			if first, last := l.spots[from].row+1, l.spots[to].row; last-first <= spare {
				for row := first; row < last; row++ {
					route = append(route, l.add(row, 0))
					spare--
				}
			}
			l.route(hop{from, to}, append(route, int(to)))
		}
	}
	for _, row := range l.rows {
		l.spread(row)
	}
	for sweep := range sweeps {
		l.sweep(sweep%2 == 0)
	}
	l.sweep(true)
	l.alignLeft()
	return l
}

// rowsOf puts each node just below its lowest parent, and then each root just
// above its highest child.
func rowsOf(g *dag.Graph) []int {
	rows := make([]int, g.Len())
	for i := range g.Nodes() {
		for _, parent := range g.Parents(i) {
			rows[i] = max(rows[i], rows[parent]+1)
		}
	}
	for i := range g.Nodes() {
		if children := g.Children(i); len(g.Parents(i)) == 0 && len(children) > 0 {
			rows[i] = rows[slices.MinFunc(children, func(a, b dag.Index) int { return rows[a] - rows[b] })] - 1
		}
	}
	return rows
}

func (l *layout) add(row int, width float64) int {
	for len(l.rows) <= row {
		l.rows = append(l.rows, nil)
	}
	l.rows[row] = append(l.rows[row], len(l.spots))
	l.spots = append(l.spots, spot{row: row, width: width})
	return len(l.spots) - 1
}

func (l *layout) route(h hop, route []int) {
	l.routes[h] = route
	for i, lower := range route[1:] {
		upper := route[i]
		l.spots[upper].below = append(l.spots[upper].below, lower)
		l.spots[lower].above = append(l.spots[lower].above, upper)
	}
}

// sweep visits the rows in one direction, and moves each spot towards the mean
// of its neighbours in the row just visited.
func (l *layout) sweep(down bool) {
	rows := slices.Backward(l.rows)
	if down {
		rows = slices.All(l.rows)
	}
	for _, row := range rows {
		for _, i := range row {
			s := &l.spots[i]
			neighbours := s.below
			if down {
				neighbours = s.above
			}
			if len(neighbours) > 0 {
				s.x = 0
				for _, n := range neighbours {
					s.x += l.spots[n].x
				}
				s.x /= float64(len(neighbours))
			}
		}
		slices.SortStableFunc(row, func(a, b int) int { return cmp.Compare(l.spots[a].x, l.spots[b].x) })
		l.spread(row)
	}
}

// spread moves the spots of a row apart until none overlap, by the least sum of
// squares. Less the room that its predecessors need, each x must be no smaller
// than the one before, so pooling adjacent violators solves it in linear time.
func (l *layout) spread(row []int) {
	type pool struct{ sum, size float64 }
	var pools []pool
	offsets := make([]float64, len(row))
	for k, i := range row {
		if k > 0 {
			offsets[k] = offsets[k-1] + spotGap + (l.spots[row[k-1]].width+l.spots[i].width)/2
		}
		next := pool{l.spots[i].x - offsets[k], 1}
		for n := len(pools) - 1; n >= 0 && pools[n].sum/pools[n].size > next.sum/next.size; n-- {
			next, pools = pool{next.sum + pools[n].sum, next.size + pools[n].size}, pools[:n]
		}
		pools = append(pools, next)
	}
	k := 0
	for _, p := range pools {
		for range int(p.size) {
			l.spots[row[k]].x = p.sum/p.size + offsets[k]
			k++
		}
	}
}

func (l *layout) alignLeft() {
	left := math.Inf(1)
	for _, s := range l.spots {
		left = min(left, s.x-s.width/2)
	}
	for i := range l.spots {
		s := &l.spots[i]
		s.x = math.Round(s.x - left)
		l.width = max(l.width, s.x+s.width/2)
	}
}
