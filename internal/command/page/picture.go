package page

import (
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/model"
	"github.com/dagmorph/dagmorph/internal/command/excerpt"
	"github.com/dagmorph/dagmorph/internal/message/caption"
)

// A picture is a graph laid out, in CSS pixels.
type picture struct {
	Width  float64 `json:"width"`
	Height float64 `json:"height"`
	Tasks  []task  `json:"tasks"`
	Edges  []line  `json:"edges"`
}

type task struct {
	ID      string   `json:"id"`
	Lines   []string `json:"lines,omitempty"` // of an id that is too long for one
	Class   string   `json:"class"`
	Trigger string   `json:"trigger,omitempty"`
	Kind    string   `json:"kind"`
	At      string   `json:"at,omitempty"`
	Facts   [][2]int `json:"facts"` // a name and a value, among the page's values
	Code    []quoted `json:"code,omitempty"`
	X       float64  `json:"x"`
	Y       float64  `json:"y"`
	Width   float64  `json:"width"`
	Height  float64  `json:"height"`
}

// quoted is some lines of one of the page's texts.
type quoted struct {
	Text int `json:"text"`
	excerpt.Range
	file *excerpt.File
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
	margin, rowGap         = 20.0, 34.0
	taskHeight, lineHeight = 42.0, 16.0
	// An id is wrapped and never cut, since ids often differ only in one word.
	idColumns = 36
)

// newPicture lays out g. Its tasks show their arguments and their code as a side has them.
func (b *builder) newPicture(g *dag.Graph, side Side) picture {
	p := picture{Tasks: make([]task, g.Len()), Edges: []line{}}
	widths := make([]float64, g.Len())
	for i, n := range g.Nodes() {
		if side.Graph != nil {
			if verbatim, ok := side.Graph.Lookup(n.ID); ok {
				n = verbatim
			}
		}
		p.Tasks[i] = newTask(n)
		p.Tasks[i].Facts, p.Tasks[i].Code = b.facts(n), b.code(n, side)
		widths[i] = p.Tasks[i].Width
	}
	l := newLayout(g, widths)
	tops := p.rowTops(l)
	p.Width = l.width + 2*margin
	p.Height = max(tops[len(l.rows)]-rowGap, taskHeight) + margin
	for from := range g.Nodes() {
		p.Tasks[from].X, p.Tasks[from].Y = margin+l.spots[from].x-widths[from]/2, tops[l.spots[from].row]
		for _, to := range g.Children(from) {
			p.Edges = append(p.Edges, p.newLine(g, l, tops, hop{from, to}))
		}
	}
	return p
}

// rowTops returns where each row starts, and where one more would.
func (p picture) rowTops(l *layout) []float64 {
	heights := make([]float64, len(l.rows))
	for i, t := range p.Tasks {
		heights[l.spots[i].row] = max(heights[l.spots[i].row], t.Height)
	}
	tops := []float64{margin}
	for row, height := range heights {
		tops = append(tops, tops[row]+height+rowGap)
	}
	return tops
}

func newTask(n dag.Node) task {
	t := task{ID: n.ID, Class: n.Class.ShortName(), At: n.Pos.String()}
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
	width := func(text string, factor float64) float64 {
		return float64(utf8.RuneCountInString(text)) * factor
	}
	lines := wrap(t.ID)
	t.Width = max(width(t.Class, 6), width(t.Trigger, 5.6), 60)
	for _, line := range lines {
		t.Width = max(t.Width, width(line, 7.3))
	}
	t.Width = math.Ceil(t.Width) + 22
	t.Height = taskHeight + float64(len(lines)-1)*lineHeight
	if len(lines) > 1 {
		t.Lines = lines
	}
	return t
}

// wrap breaks an id after a group's name, or else after a word.
func wrap(id string) (lines []string) {
	rest := []rune(id)
	for len(rest) > idColumns {
		line := string(rest[:idColumns])
		if dot := strings.LastIndexByte(line, '.'); dot > 0 {
			line = line[:dot+1]
		} else if gap := strings.LastIndexAny(line, "_-"); gap > 0 {
			line = line[:gap+1]
		}
		lines = append(lines, line)
		rest = rest[utf8.RuneCountInString(line):]
	}
	return append(lines, string(rest))
}

func (b *builder) facts(n dag.Node) [][2]int {
	facts := [][2]int{}
	add := func(name, value string) {
		if value != "" {
			facts = append(facts, [2]int{b.value(name), b.value(value)})
		}
	}
	add("class", n.Class.Name())
	add("group", n.Group)
	add("trigger_rule", spell(dag.String(n.Trigger.String())))
	for _, e := range b.redact(n.Attrs.Without(model.Constructor)) {
		add(e.Key, spell(e.Value))
	}
	return facts
}

// code returns the call that makes a task, and the function that the task runs.
func (b *builder) code(n dag.Node, side Side) (code []quoted) {
	if f := side.file(n.Pos.File); f != nil && side.Graph != nil {
		code = append(code, quoted{b.text(f), f.Call(n.Pos), f})
	}
	callable, ok := n.Attrs.Get("python_callable").(dag.Symbol)
	if !ok || side.Graph == nil {
		return code
	}
	for i, f := range side.Files {
		module := strings.TrimSuffix(filepath.Base(f.Path), ".py")
		isHome := callable.Module == "" && i == 0 || strings.HasSuffix("."+callable.Module, "."+module)
		if lines, ok := f.Function(callable.Name); ok && isHome {
			return append(code, quoted{b.text(f), lines, f})
		}
	}
	return code
}

// equal reports whether two tasks have the same arguments and the same code.
func (t task) equal(other task) bool {
	sameLines := func(a, b quoted) bool { return slices.Equal(a.file.Lines(a.Range), b.file.Lines(b.Range)) }
	return slices.Equal(t.Facts, other.Facts) && slices.EqualFunc(t.Code, other.Code, sameLines)
}

func (p picture) newLine(g *dag.Graph, l *layout, tops []float64, h hop) line {
	route := l.routes[h]
	var path strings.Builder
	var x, y float64
	for i, at := range route {
		s := l.spots[at]
		nextX, nextY := margin+s.x, tops[s.row]
		if i == 0 {
			fmt.Fprintf(&path, "M%.0f %.0f", nextX, nextY+p.Tasks[h.from].Height)
		} else {
			if i == len(route)-1 { // edges that meet at a task enter it apart
				nextX += min(max((x-nextX)/8, -s.width/3), s.width/3)
			}
			fmt.Fprintf(&path, "C%.0f %.0f %.0f %.0f %.0f %.0f", x, y+18, nextX, nextY-24, nextX, nextY-5)
		}
		x, y = nextX, tops[s.row+1]-rowGap
		if i < len(route)-1 {
			fmt.Fprintf(&path, "V%.0f", y)
		}
	}
	out := line{From: h.from, To: h.to, Path: path.String()}
	var labels []string
	for e := range g.EdgesBetween(h.from, h.to) {
		labels = append(labels, caption.Edge(e))
	}
	out.Label = strings.Join(labels, ", ")
	if out.Label != "" {
		a, b := l.spots[route[0]], l.spots[route[1]]
		out.X, out.Y = margin+(a.x+b.x)/2, (tops[a.row+1]-rowGap+tops[b.row])/2
	}
	return out
}
