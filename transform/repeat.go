package transform

import (
	"cmp"
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
)

// repeat runs rules in turn until each has run once more without changing anything.
// A round takes time linear in the graph's size.
func (a *application) repeat(t Template, rules []Rule) error {
	var (
		budget  = newBudget(t, a.Graph)
		idle    = 0 // the passes since the last change
		last    = make([]lastRun, len(rules))
		earlier = len(a.Diagnostics)
	)
	defer func() { a.Diagnostics = withoutRepeats(a.Diagnostics, earlier) }()
	for round := 1; ; round++ {
		for i, rule := range rules {
			before, first := a.Graph, len(a.Passes)
			if err := a.runRule(t, rule); err != nil {
				return err
			}
			last[i].pass = first
			idle++
			if !sameGraph(before, a.Graph) {
				last[i].changedIn, last[i].changingPass = round, first
				idle = 0
			}
			if idle == len(rules) {
				// What an earlier round declined, a later one may have rewritten.
				for _, run := range last {
					a.noteDeclined(a.Passes[run.pass].Name, a.Passes[run.pass].Declined)
				}
				return nil
			}
		}
		shrinks := budget.spend(a.Graph.Len())
		if budget.left < 0 {
			a.reportLimit(last, round, shrinks)
			return a.Diagnostics
		}
	}
}

// A budget is what is left of Template.RepeatLimit. The result keeps the graph of
// every round, so a round costs by its size, which bounds memory as well as time.
type budget struct {
	left            float64 // in rounds
	first, smallest int     // sizes of the graph
}

func newBudget(t Template, g *dag.Graph) budget {
	const defaultLimit = 100
	return budget{left: float64(cmp.Or(t.RepeatLimit, defaultLimit)), first: g.Len(), smallest: g.Len()}
}

// spend pays for a round that leaves so many nodes, and reports whether they are
// fewer than ever before. Such rounds must end, so a small graph gets many of them.
func (b *budget) spend(size int) (shrinks bool) {
	const smallToShrink, smallToGrow = 10_000, 1000
	if size < b.smallest {
		b.smallest = size
		b.left -= float64(size) / float64(max(b.first, smallToShrink))
		return true
	}
	b.left -= float64(max(1, size/max(b.first, smallToGrow)))
	return false
}

// A lastRun says when a repeating rule last ran, and when it last changed the graph.
type lastRun struct {
	pass, changingPass int // places in Result.Passes
	changedIn          int // the round, or 0
}

// reportLimit names the rules that have changed the graph in the later half of
// the rounds. One that did its work early is no part of the loop.
func (a *application) reportLimit(last []lastRun, rounds int, shrinks bool) {
	var (
		names []string
		at    dag.Node
	)
	for _, run := range last {
		if run.changedIn > rounds/2 {
			p := a.Passes[run.changingPass]
			names = append(names, p.Name)
			at = p.Source.Node(p.Certificate.Blocks[0].Source[0].Node)
		}
	}
	d := dag.Errorf(dag.Pos{}, "repeat-limit", "after %d rounds the graph is still changed, as at %s, by: %s", rounds, at.ID, strings.Join(names, ", "))
	remedy := "Keep these rules from matching what they make, or from undoing each other."
	if shrinks {
		remedy = "The graph shrinks, but by little in each round. Match more at once, or raise the template's RepeatLimit."
	}
	a.Diagnostics = append(a.Diagnostics, d.At(at).WithRemedy("%s", remedy))
}

// withoutRepeats drops each finding from the start-th on that an earlier one of those equals.
func withoutRepeats(found dag.Diagnostics, start int) dag.Diagnostics {
	seen := map[dag.Diagnostic]bool{}
	rest := slices.DeleteFunc(slices.Clone(found[start:]), func(d dag.Diagnostic) bool {
		isRepeat := seen[d]
		seen[d] = true
		return isRepeat
	})
	return append(slices.Clip(found[:start]), rest...)
}
