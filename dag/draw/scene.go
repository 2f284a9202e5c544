package draw

import (
	"cmp"
	"strconv"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/message/caption"
)

// Options adjusts a picture. The zero value shows every node, left to right.
type Options struct {
	// Closed reports whether a group is shown as one unit, in place of a frame
	// around its nodes. If it is nil, every group is open.
	Closed func(dag.Group) bool
	// TopDown makes the edges point down.
	TopDown bool
}

// A scene is what a picture shows, in no particular format.
type scene struct {
	root   frame
	boxes  []*box
	arrows []arrow
}

// A frame is an open group, or the picture as a whole.
type frame struct {
	number int
	label  string
	frames []*frame
	boxes  []*box
}

// A box is a node, or a closed group.
type box struct {
	number int
	id     string // the node's; "" for a group
	lines  []string
	role   dag.Role
	nodes  int // how many a closed group holds
}

type arrow struct {
	from, to *box
	label    string
}

// A place is where the nodes of a group go: into a frame, or else into one box.
type place struct {
	frame  *frame
	closed *box
}

type sceneBuilder struct {
	scene
	options Options
	groups  map[string]dag.Group
	places  map[string]place
}

func newScene(g *dag.Graph, options Options) *scene {
	b := &sceneBuilder{options: options, groups: map[string]dag.Group{}}
	b.places = map[string]place{"": {frame: &b.root}}
	for _, group := range g.Header().Groups {
		b.groups[group.ID] = group
	}
	boxOf := make([]*box, g.Len())
	seen := map[arrow]bool{}
	for i, n := range g.Nodes() {
		at := b.placeOf(n.Group)
		boxOf[i] = at.closed
		if at.closed == nil {
			boxOf[i] = b.add(at.frame, &box{id: n.ID, lines: linesOf(n), role: n.Role})
		} else {
			at.closed.nodes++
		}
		for _, parent := range g.Parents(i) {
			for e := range g.EdgesBetween(parent, i) {
				if a := (arrow{boxOf[parent], boxOf[i], caption.Edge(e)}); a.from != a.to && !seen[a] {
					seen[a] = true
					b.arrows = append(b.arrows, a)
				}
			}
		}
	}
	for _, box := range b.boxes {
		if box.nodes > 0 {
			box.lines = append(box.lines, "group of "+strconv.Itoa(box.nodes))
		}
	}
	return &b.scene
}

func (b *sceneBuilder) add(f *frame, box *box) *box {
	box.number = len(b.boxes)
	b.boxes, f.boxes = append(b.boxes, box), append(f.boxes, box)
	return box
}

func (b *sceneBuilder) placeOf(id string) place {
	if at, ok := b.places[id]; ok {
		return at
	}
	number := len(b.places)
	b.places[id] = b.places[""] // ends the search if groups hold each other
	group := b.groups[id]
	group.ID = id
	at := b.placeOf(group.Parent)
	switch {
	case at.closed != nil:
	case b.options.Closed != nil && b.options.Closed(group):
		at.closed = b.add(at.frame, &box{lines: []string{caption.Visible(id)}})
	default:
		inner := &frame{number: number, label: caption.Visible(id)}
		at.frame.frames = append(at.frame.frames, inner)
		at.frame = inner
	}
	b.places[id] = at
	return at
}

// linesOf returns a node's id, then its class and trigger rule unless they are
// the zero ones.
func linesOf(n dag.Node) []string {
	lines := []string{caption.Visible(n.ID)}
	if class := cmp.Or(n.Class.ShortName(), n.Class.Name()); class != "" {
		lines = append(lines, caption.Visible(class))
	}
	if n.Trigger != dag.AllSuccess {
		lines = append(lines, n.Trigger.String())
	}
	return lines
}
