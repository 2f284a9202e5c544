// Package control tells what the edges, trigger rules and branches of a DAG
// guarantee in every run: which task precedes which, which cannot both run, and
// where skips and failures lead.
package control

import (
	"slices"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/catalog"
)

// Flow holds the facts of one graph. It is not for several goroutines at once.
type Flow struct {
	g *dag.Graph
	// The paths of any kind, those along which a failure or a skip is passed on, and
	// those on which each task waits for the one before it to end.
	paths, failures, skips, ends *ancestry
	endsBefore                   map[[2]dag.Index]bool

	arms          []*arm
	skipOrigins   []dag.Index
	failsRun      []bool
	shortCircuits []dag.Index
}

// Never is the [Flow.SkipOrigin] of a task that nothing skips.
const Never dag.Index = -1

// Of returns the facts of g, in linear time. SkipsItself tells the tasks that
// may end as skipped once they have started, as a sensor with soft_fail does.
func Of(g *dag.Graph, skipsItself func(dag.Node) bool) *Flow {
	paths := newAncestry(g, func(dag.TriggerRule, int) bool { return true })
	f := &Flow{
		g:          g,
		paths:      paths,
		failures:   narrowed(g, paths, NeedsNoFailure),
		skips:      narrowed(g, paths, NeedsNoSkip),
		ends:       narrowed(g, paths, NeedsAllEnded),
		endsBefore: map[[2]dag.Index]bool{},
	}
	f.arms = findArms(g, f.paths)
	f.findSkipOrigins(skipsItself)
	f.findShortCircuits()
	f.findFailsRun()
	return f
}

// Precedes reports whether a is an ancestor of b.
func (f *Flow) Precedes(a, b dag.Index) bool { return f.paths.reaches(a, b) }

// FailureBlocks reports whether a failure of a is sure to keep b from running.
func (f *Flow) FailureBlocks(a, b dag.Index) bool { return f.failures.reaches(a, b) }

// SkipReaches reports whether a skip of a is sure to keep b from running.
func (f *Flow) SkipReaches(a, b dag.Index) bool { return f.skips.reaches(a, b) }

// EndsBefore reports whether b starts only when a has ended. A rule such as
// one_success lets another parent start it sooner.
func (f *Flow) EndsBefore(a, b dag.Index) bool {
	if a >= b || f.ends.inTree(a, b) {
		return a < b
	}
	pair := [2]dag.Index{a, b}
	ends, known := f.endsBefore[pair]
	if known {
		return ends
	}
	rule, parents := f.g.Node(b).Trigger, f.g.Parents(b)
	follows := func(parent dag.Index) bool { return parent == a || f.EndsBefore(a, parent) }
	switch {
	case NeedsAllEnded(rule, len(parents)):
		ends = f.g.HasEdge(a, b) || slices.ContainsFunc(parents, follows)
	case rule != dag.Always:
		ends = len(parents) > 0 && !slices.ContainsFunc(parents, func(parent dag.Index) bool { return !follows(parent) })
	}
	f.endsBefore[pair] = ends
	return ends
}

// Requires reports, in constant time, whether b is known to run only after a has
// succeeded. It may miss a case.
func (f *Flow) Requires(b, a dag.Index) bool {
	return f.failures.inTree(a, b) && f.skips.inTree(a, b)
}

// SkipOrigin returns the last task at which a skip that reaches i may begin, or [Never].
func (f *Flow) SkipOrigin(i dag.Index) dag.Index { return f.skipOrigins[i] }

// ShortCircuit returns the last task above i that can skip all below it, whatever
// their rules, or [Never]. The other facts of skips leave those tasks out.
func (f *Flow) ShortCircuit(i dag.Index) dag.Index { return f.shortCircuits[i] }

// MayBeSkipped reports whether the DAG provides for skipping i.
func (f *Flow) MayBeSkipped(i dag.Index) bool { return f.skipOrigins[i] != Never }

// FailsRun reports whether a failure of i is sure to fail the run.
func (f *Flow) FailsRun(i dag.Index) bool { return f.failsRun[i] }

// IsLeaf reports whether i is among the tasks whose states decide that of the run.
func (f *Flow) IsLeaf(i dag.Index) bool {
	decides := func(task dag.Index) bool { return DecidesRun(f.g.Node(task).Role) }
	return decides(i) && !slices.ContainsFunc(f.g.Children(i), decides)
}

// BelowBranch reports whether a parent can skip i, whatever its rule.
func (f *Flow) BelowBranch(i dag.Index) bool {
	return slices.ContainsFunc(f.g.Parents(i), func(parent dag.Index) bool { return skipsChildren(f.g.Node(parent)) })
}

// skipsChildren reports whether a task can skip its children, and leaves the tasks
// below those to their rules. A short circuit does so only if it is told to.
func skipsChildren(n dag.Node) bool {
	return n.Role.Has(dag.Branch) || n.Attrs.Get("ignore_downstream_trigger_rules") == dag.Bool(false)
}

// AlwaysRuns reports whether nothing can block or skip i.
func (f *Flow) AlwaysRuns(i dag.Index) bool {
	n := f.g.Node(i)
	if n.Role.Has(dag.Teardown) {
		return true
	}
	return n.Trigger == dag.AllDone && !f.BelowBranch(i) && f.ShortCircuit(i) == Never
}

func (f *Flow) findSkipOrigins(skipsItself func(dag.Node) bool) {
	f.skipOrigins = make([]dag.Index, f.g.Len())
	for i, n := range f.g.Nodes() {
		parents := f.g.Parents(i)
		last, allMaySkip := Never, true
		for _, parent := range parents {
			last = max(last, f.skipOrigins[parent])
			allMaySkip = allMaySkip && f.MayBeSkipped(parent)
		}
		skipsByRule := SkipsByOutcome(n.Trigger) && len(parents) > 0
		switch {
		case skipsByRule || f.BelowBranch(i) || skipsItself(n):
			f.skipOrigins[i] = i
		case NeedsNoSkip(n.Trigger, len(parents)), allMaySkip && NeedsNoSkip(n.Trigger, 1):
			f.skipOrigins[i] = last
		default:
			f.skipOrigins[i] = Never
		}
	}
}

func (f *Flow) findFailsRun() {
	f.failsRun = make([]bool, f.g.Len())
	for i := dag.Index(f.g.Len()) - 1; i >= 0; i-- {
		f.failsRun[i] = f.failsRun[i] || f.IsLeaf(i)
		parents := f.g.Parents(i)
		// A branch may skip the task before it learns of another parent's failure.
		skipMayWin := len(parents) > 1 && f.BelowBranch(i)
		if !f.failsRun[i] || skipMayWin || !NeedsNoFailure(f.g.Node(i).Trigger, len(parents)) {
			continue
		}
		for _, parent := range parents {
			f.failsRun[parent] = true
		}
	}
}

func (f *Flow) findShortCircuits() {
	isShortCircuit := make([]bool, len(f.g.Classes()))
	for c, class := range f.g.Classes() {
		operator, _ := catalog.Of(class)
		isShortCircuit[c] = operator.Skips
	}
	f.shortCircuits = slices.Repeat([]dag.Index{Never}, f.g.Len())
	for i := range dag.Index(f.g.Len()) {
		last := f.shortCircuits[i]
		if isShortCircuit[f.g.ClassOf(i)] && !skipsChildren(f.g.Node(i)) {
			last = i
		}
		for _, child := range f.g.Children(i) {
			f.shortCircuits[child] = max(f.shortCircuits[child], last)
		}
	}
}
