package page

import (
	"slices"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/transform"
)

// A comparison is what the page's script knows of one rewrite.
type comparison struct {
	Source  int    `json:"source"` // its picture
	Passes  []step `json:"passes"`
	Caption string `json:"caption"` // of the last picture
}

// A step pairs the tasks of two pictures. Each task is in one piece.
type step struct {
	Before  int `json:"before"`
	After   int `json:"after"`
	Pairing int `json:"pairing"`
}

type piece struct {
	Rule   string      `json:"rule,omitempty"`   // "" for a task that was copied
	Edited bool        `json:"edited,omitempty"` // the written file has it otherwise than the source
	From   []dag.Index `json:"from"`
	To     []dag.Index `json:"to"`
}

const mostTasks, mostEdges = 5_000, 20_000

// compare returns nil if a graph is too large for a browser to show well. If the
// entry has a written graph, a last step leads to that.
func (b *builder) compare(e Entry, passes []transform.Pass) *comparison {
	source, written := e.Result.Source, e.After.Graph
	hasLargeTarget := slices.ContainsFunc(passes, func(p transform.Pass) bool { return tooLarge(p.Target) })
	if tooLarge(source) || hasLargeTarget || written != nil && tooLarge(written) {
		return nil
	}
	before := b.newPicture(source, e.Before)
	c := &comparison{Source: b.picture(before), Passes: []step{}, Caption: "result"}
	last, shown := source, c.Source
	for _, p := range passes {
		next := step{Before: shown, Pairing: b.pairing(piecesOf(p))}
		isShown := !b.trial || written == nil
		if len(p.Certificate.Blocks) > 0 && isShown {
			shown = b.picture(b.newPicture(p.Target, Side{}))
		}
		last, next.After = p.Target, shown
		c.Passes = append(c.Passes, next)
	}
	if written == nil {
		return c
	}
	after := b.newPicture(written, e.After)
	isEdited := func(id string, now dag.Index) bool {
		was, existed := source.Index(id)
		return !existed || !before.Tasks[was].equal(after.Tasks[now])
	}
	c.Passes = append(c.Passes, step{shown, b.picture(after), b.pairing(piecesByID(last, written, isEdited))})
	c.Caption = "as written"
	if b.trial {
		c.Caption = "as it would be written"
	}
	return c
}

// piecesByID pairs the tasks that two graphs have under the same id.
func piecesByID(planned, written *dag.Graph, isEdited func(id string, now dag.Index) bool) []piece {
	pieces := []piece{}
	for now, n := range written.Nodes() {
		next := piece{Edited: isEdited(n.ID, now), From: []dag.Index{}, To: []dag.Index{now}}
		if i, ok := planned.Index(n.ID); ok {
			next.From = append(next.From, i)
		}
		pieces = append(pieces, next)
	}
	for i, n := range planned.Nodes() {
		if _, ok := written.Index(n.ID); !ok {
			pieces = append(pieces, piece{Edited: true, From: []dag.Index{i}, To: []dag.Index{}})
		}
	}
	return pieces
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
			next.From = append(next.From, m.Node)
			replaced[m.Node] = true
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
