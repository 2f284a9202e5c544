package emr

import (
	"slices"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/catalog"
)

// What a trigger rule promises of each parent of a task that starts, given how
// many parents it has.

func anyRule(dag.TriggerRule, int) bool { return true }

// needsNoFailure reports whether no parent has failed or been blocked by a failure.
func needsNoFailure(rule dag.TriggerRule, parents int) bool {
	switch rule {
	case dag.AllSuccess, dag.NoneFailed, dag.NoneFailedMinOneSuccess:
		return true
	}
	return parents == 1 && (rule == dag.OneSuccess || rule == dag.AllDoneMinOneSuccess)
}

// needsNoSkip reports whether no parent has been skipped.
func needsNoSkip(rule dag.TriggerRule, parents int) bool {
	switch rule {
	case dag.AllSuccess, dag.NoneSkipped, dag.AllFailed, dag.AllDoneMinOneSuccess:
		return true
	case dag.OneSuccess, dag.OneFailed, dag.OneDone, dag.NoneFailedMinOneSuccess:
		return parents == 1
	}
	return false
}

// needsAllEnded reports whether every parent has ended.
func needsAllEnded(rule dag.TriggerRule, parents int) bool {
	return rule != dag.Always && (parents == 1 || rule != dag.OneSuccess && rule != dag.OneFailed && rule != dag.OneDone)
}

// skipsByOutcome reports whether a rule can skip a task of which no parent is skipped.
func skipsByOutcome(rule dag.TriggerRule) bool {
	return rule == dag.OneFailed || rule == dag.AllFailed || rule == dag.AllSkipped || rule == dag.OneDone
}

// findSkips returns, by node, the last node at which a skip that reaches it may
// begin, or -1 if the DAG does not provide for skipping it.
func findSkips(g *dag.Graph) []dag.Index {
	origins := make([]dag.Index, g.Len())
	for i, n := range g.Nodes() {
		last, all := dag.Index(-1), true
		for _, parent := range g.Parents(i) {
			last, all = max(last, origins[parent]), all && origins[parent] >= 0
		}
		switch soft, _ := flag(n, "soft_fail"); {
		case soft || belowBranch(g, i) || skipsByOutcome(n.Trigger) && len(g.Parents(i)) > 0:
			origins[i] = i
		case needsNoSkip(n.Trigger, len(g.Parents(i))), all && needsNoSkip(n.Trigger, 1):
			origins[i] = last
		default:
			origins[i] = -1
		}
	}
	return origins
}

// findFailsRun returns, by node, whether its failure is sure to fail the run.
func findFailsRun(g *dag.Graph) []bool {
	fails := make([]bool, g.Len())
	for i := dag.Index(g.Len()) - 1; i >= 0; i-- {
		parents := g.Parents(i)
		if fails[i] = fails[i] || isLeaf(g, i); fails[i] && needsNoFailure(g.Node(i).Trigger, len(parents)) && (len(parents) == 1 || !belowBranch(g, i)) {
			for _, parent := range parents {
				fails[parent] = true
			}
		}
	}
	return fails
}

// isLeaf reports whether a node is among those whose states decide that of the run.
func isLeaf(g *dag.Graph, i dag.Index) bool {
	return counts(g.Node(i).Role) && !slices.ContainsFunc(g.Children(i), func(child dag.Index) bool { return counts(g.Node(child).Role) })
}

// counts reports whether a task with that role counts for the state of the run.
func counts(role dag.Role) bool { return !role.Has(dag.Teardown) || role.Has(dag.FailsRun) }

// belowBranch reports whether a branch can skip a node, whatever its rule.
func belowBranch(g *dag.Graph, i dag.Index) bool {
	return slices.ContainsFunc(g.Parents(i), func(parent dag.Index) bool { return g.Node(parent).Role.Has(dag.Branch) })
}

// findShortCircuit returns the first node that can skip all below it, whatever
// their rules, or g.Len().
func findShortCircuit(g *dag.Graph) dag.Index {
	first := dag.Index(g.Len())
	for c, class := range g.Classes() {
		if operator, _ := catalog.Of(class); operator.Skips && !operator.Role.Has(dag.Branch) {
			first = min(first, g.OfClass(c)[0])
		}
	}
	return first
}
