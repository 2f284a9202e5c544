package draw

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"github.com/dagmorph/dagmorph/dag"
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
		if boxOf[i] = at.closed; at.closed == nil {
			boxOf[i] = b.add(at.frame, &box{id: n.ID, lines: caption(n), role: n.Role})
		} else {
			at.closed.nodes++
		}
		for _, parent := range g.Parents(i) {
			for e := range g.EdgesBetween(parent, i) {
				if a := (arrow{boxOf[parent], boxOf[i], edgeLabel(e)}); a.from != a.to && !seen[a] {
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
		at.closed = b.add(at.frame, &box{lines: []string{visible(id)}})
	default:
		inner := &frame{number: number, label: visible(id)}
		at.frame.frames = append(at.frame.frames, inner)
		at.frame = inner
	}
	b.places[id] = at
	return at
}

// caption returns a node's id, then its class and trigger rule unless they are
// the zero ones.
func caption(n dag.Node) []string {
	lines := []string{visible(n.ID)}
	if class := cmp.Or(n.Class.ShortName(), n.Class.Name()); class != "" {
		lines = append(lines, visible(class))
	}
	if n.Trigger != dag.AllSuccess {
		lines = append(lines, n.Trigger.String())
	}
	return lines
}

// edgeLabel returns "label: out → in[slot]", less the empty parts.
func edgeLabel(e dag.Edge) string {
	ports := e.In
	if e.Slot != 0 {
		ports += fmt.Sprintf("[%d]", e.Slot)
	}
	if e.Out != "" {
		ports = strings.TrimSuffix(e.Out+" → "+ports, " ")
	}
	if e.Label != "" && ports != "" {
		ports = ": " + ports
	}
	return visible(e.Label + ports)
}

// longestText is how many characters of one text a picture shows.
const longestText = 200

// visible returns s as one line that every format can hold.
func visible(s string) string {
	return elide(strings.Map(func(r rune) rune {
		switch {
		case r < ' ':
			return '␀' + r
		case unicode.In(r, unicode.Cc, unicode.Zl, unicode.Zp, unicode.Bidi_Control, unicode.Noncharacter_Code_Point):
			return unicode.ReplacementChar
		}
		return r
	}, s), longestText)
}

// elide cuts the middle out of s if it has more than limit characters.
func elide(s string, limit int) string {
	if len(s) <= limit {
		return s
	}
	runes := []rune(s)
	if len(runes) <= limit {
		return s
	}
	return string(runes[:limit/2]) + "…" + string(runes[len(runes)-(limit-1)/2:])
}
