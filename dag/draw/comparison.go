package draw

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/transform"
)

// A comparison is what the page's script knows of one rewrite.
type comparison struct {
	Pictures []picture `json:"pictures"` // the source, then the target of each pass that changed it
	Passes   []step    `json:"passes"`
}

// A step pairs the tasks of two pictures. Each task is in one piece.
type step struct {
	Before int     `json:"before"`
	After  int     `json:"after"`
	Pieces []piece `json:"pieces"`
}

type piece struct {
	Rule string      `json:"rule,omitempty"` // "" for a task that was copied
	From []dag.Index `json:"from"`
	To   []dag.Index `json:"to"`
}

// A picture is a graph laid out, in CSS pixels.
type picture struct {
	Width      float64 `json:"width"`
	Height     float64 `json:"height"`
	TaskHeight float64 `json:"taskHeight"`
	Tasks      []task  `json:"tasks"`
	Edges      []line  `json:"edges"`
}

type task struct {
	ID      string      `json:"id"`
	Class   string      `json:"class"`
	Trigger string      `json:"trigger,omitempty"`
	Kind    string      `json:"kind"`
	Facts   [][2]string `json:"facts"`
	X       float64     `json:"x"`
	Y       float64     `json:"y"`
	Width   float64     `json:"width"`
}

type line struct {
	From  dag.Index `json:"from"`
	To    dag.Index `json:"to"`
	Path  string    `json:"path"`
	Label string    `json:"label,omitempty"`
	X     float64   `json:"x,omitempty"` // of the label
	Y     float64   `json:"y,omitempty"`
}

const (
	mostTasks, mostEdges = 5_000, 20_000
	longestValue         = 2_000

	margin, taskHeight, rowHeight = 20.0, 42.0, 76.0
)

// compare returns nil if a graph is too large for a browser to show well.
func compare(source *dag.Graph, passes []transform.Pass) *comparison {
	graphs, c := []*dag.Graph{source}, &comparison{Passes: []step{}}
	for _, p := range passes {
		before := len(graphs) - 1
		if len(p.Certificate.Blocks) > 0 {
			graphs = append(graphs, p.Target)
		}
		c.Passes = append(c.Passes, step{Before: before, After: len(graphs) - 1})
	}
	if slices.ContainsFunc(graphs, tooLarge) {
		return nil
	}
	for i, p := range passes {
		c.Passes[i].Pieces = piecesOf(p)
	}
	for _, g := range graphs {
		c.Pictures = append(c.Pictures, newPicture(g))
	}
	return c
}

func tooLarge(g *dag.Graph) bool {
	edges := 0
	for i := range g.Nodes() {
		edges += len(g.Children(i))
	}
	return g.Len() > mostTasks || edges > mostEdges
}

func piecesOf(p transform.Pass) []piece {
	pieces := []piece{}
	replaced := make([]bool, p.Source.Len())
	for _, b := range p.Certificate.Blocks {
		next := piece{Rule: b.Rule, To: slices.Concat(b.Target, b.Background)}
		for _, m := range b.Source {
			next.From, replaced[m.Node] = append(next.From, m.Node), true
		}
		pieces = append(pieces, next)
	}
	for i, n := range p.Source.Nodes() {
		if same, ok := p.Target.Index(n.ID); ok && !replaced[i] {
			pieces = append(pieces, piece{From: []dag.Index{i}, To: []dag.Index{same}})
		}
	}
	return pieces
}

func newPicture(g *dag.Graph) picture {
	p := picture{TaskHeight: taskHeight, Tasks: make([]task, g.Len()), Edges: []line{}}
	widths := make([]float64, g.Len())
	for i, n := range g.Nodes() {
		p.Tasks[i] = newTask(n)
		widths[i] = p.Tasks[i].Width
	}
	l := newLayout(g, widths)
	p.Width, p.Height = l.width+2*margin, top(max(len(l.rows)-1, 0))+taskHeight+margin
	for from := range g.Nodes() {
		p.Tasks[from].X, p.Tasks[from].Y = margin+l.spots[from].x-widths[from]/2, top(l.spots[from].row)
		for _, to := range g.Children(from) {
			p.Edges = append(p.Edges, newLine(g, l, hop{from, to}))
		}
	}
	return p
}

func top(row int) float64 { return margin + float64(row)*rowHeight }

func newTask(n dag.Node) task {
	t := task{ID: n.ID, Class: n.Class.ShortName(), Facts: [][2]string{}}
	if n.Trigger != dag.AllSuccess {
		t.Trigger = n.Trigger.String()
	}
	switch {
	case n.Role.Has(dag.Branch):
		t.Kind = "branch"
	case n.Role.Has(dag.Noop):
		t.Kind = "noop"
	case n.Role.Has(dag.Setup):
		t.Trigger = strings.TrimSpace("setup " + t.Trigger)
	case n.Role.Has(dag.Teardown):
		t.Trigger = "teardown"
	}
	// The factors are the widths of a character in the style sheet's three fonts.
	width := func(text string, factor float64) float64 { return float64(utf8.RuneCountInString(text)) * factor }
	t.Width = math.Ceil(min(max(width(t.ID, 7.3), width(t.Class, 6), width(t.Trigger, 5.6), 60), 300)) + 22

	for _, fact := range [][2]string{{"class", n.Class.Name()}, {"at", n.Pos.String()}, {"group", n.Group}, {"trigger rule", n.Trigger.String()}} {
		if fact[1] != "" {
			t.Facts = append(t.Facts, fact)
		}
	}
	for _, e := range dag.Redact(n.Attrs).(dag.Dict) {
		t.Facts = append(t.Facts, [2]string{e.Key, elide(fmt.Sprint(e.Value), longestValue)})
	}
	return t
}

func newLine(g *dag.Graph, l *layout, h hop) line {
	route := l.routes[h]
	var path strings.Builder
	var x, y float64
	for i, at := range route {
		s := l.spots[at]
		nextX, nextY := margin+s.x, top(s.row)
		if i == 0 {
			fmt.Fprintf(&path, "M%.0f %.0f", nextX, nextY+taskHeight)
		} else {
			if i == len(route)-1 { // edges that meet at a task enter it apart
				nextX += min(max((x-nextX)/8, -s.width/3), s.width/3)
			}
			fmt.Fprintf(&path, "C%.0f %.0f %.0f %.0f %.0f %.0f", x, y+18, nextX, nextY-24, nextX, nextY-5)
			if i < len(route)-1 {
				fmt.Fprintf(&path, "V%.0f", nextY+taskHeight)
			}
		}
		x, y = nextX, nextY+taskHeight
	}
	out := line{From: h.from, To: h.to, Path: path.String()}
	var labels []string
	for e := range g.EdgesBetween(h.from, h.to) {
		labels = append(labels, edgeLabel(e))
	}
	if out.Label = strings.Join(labels, ", "); out.Label != "" {
		a, b := l.spots[route[0]], l.spots[route[1]]
		out.X, out.Y = margin+(a.x+b.x)/2, (top(a.row)+taskHeight+top(b.row))/2
	}
	return out
}
