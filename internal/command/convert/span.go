package convert

import (
	"slices"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/transform"
)

// A Span names the tasks with which the work of a source task starts and ends.
type Span struct {
	First []string `json:"first"`
	Last  []string `json:"last"`
}

// movedTasks follows each source task through the certificates of a rewrite. It
// leaves out those that start and end under their own id.
func movedTasks(result *transform.Result) map[string]Span {
	var moved map[string]Span
	for _, pass := range slices.Backward(result.Passes) {
		moved = movedSince(pass, moved)
	}
	return moved
}

// movedSince returns where the tasks of a pass's source end up, given where those of its target do.
func movedSince(pass transform.Pass, later map[string]Span) map[string]Span {
	ends := func(places []dag.Index, side func(Span) []string) (ids []string) {
		for _, i := range places {
			id := pass.Target.Node(i).ID
			if span, ok := later[id]; ok {
				ids = append(ids, side(span)...)
			} else {
				ids = append(ids, id)
			}
		}
		slices.Sort(ids)
		return slices.Compact(ids)
	}
	staysPut := func(places []dag.Index, id string) bool {
		_, movesLater := later[id]
		return !movesLater && len(places) == 1 && pass.Target.Node(places[0]).ID == id
	}
	moved := make(map[string]Span, len(later))
	for id, span := range later {
		if _, existed := pass.Source.Index(id); existed {
			moved[id] = span
		}
	}
	for _, block := range pass.Certificate.Blocks {
		for _, m := range block.Source {
			id := pass.Source.Node(m.Node).ID
			if staysPut(m.In, id) && staysPut(m.Out, id) {
				continue
			}
			span := Span{ends(m.In, func(s Span) []string { return s.First }), ends(m.Out, func(s Span) []string { return s.Last })}
			if same := []string{id}; slices.Equal(span.First, same) && slices.Equal(span.Last, same) {
				delete(moved, id)
			} else {
				moved[id] = span
			}
		}
	}
	return moved
}

// emptiedTasks returns the source tasks that could fail, and whose work now ends in an
// empty task. Their failures are those of the tasks above that one.
func emptiedTasks(result *transform.Result, moved map[string]Span) map[string]bool {
	isEmpty := func(id string) bool {
		n, _ := result.Graph.Lookup(id)
		return n.Role&dag.Noop != 0
	}
	emptied := map[string]bool{}
	for _, n := range result.Source.Nodes() {
		last := []string{n.ID}
		if span, isMoved := moved[n.ID]; isMoved {
			last = span.Last
		}
		if n.Role&dag.Noop == 0 && slices.ContainsFunc(last, isEmpty) {
			emptied[n.ID] = true
		}
	}
	return emptied
}
