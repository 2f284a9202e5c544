package control

import "github.com/dagmorph/dagmorph/dag"

// What a trigger rule promises of each parent of a task that starts, given how
// many parents it has.

// NeedsNoFailure reports whether no parent has failed or been blocked by a failure.
func NeedsNoFailure(rule dag.TriggerRule, parents int) bool {
	switch rule {
	case dag.AllSuccess, dag.NoneFailed, dag.NoneFailedMinOneSuccess:
		return true
	case dag.OneSuccess, dag.AllDoneMinOneSuccess:
		return parents == 1
	}
	return false
}

// NeedsNoSkip reports whether no parent has been skipped.
func NeedsNoSkip(rule dag.TriggerRule, parents int) bool {
	switch rule {
	case dag.AllSuccess, dag.NoneSkipped, dag.AllFailed, dag.AllDoneMinOneSuccess:
		return true
	case dag.OneSuccess, dag.OneFailed, dag.OneDone, dag.NoneFailedMinOneSuccess:
		return parents == 1
	}
	return false
}

// NeedsAllEnded reports whether every parent has ended.
func NeedsAllEnded(rule dag.TriggerRule, parents int) bool {
	switch rule {
	case dag.Always:
		return false
	case dag.OneSuccess, dag.OneFailed, dag.OneDone:
		return parents == 1
	}
	return true
}

// SkipsByOutcome reports whether a rule can skip a task of which no parent is skipped.
func SkipsByOutcome(rule dag.TriggerRule) bool {
	return rule == dag.OneFailed || rule == dag.AllFailed || rule == dag.AllSkipped || rule == dag.OneDone
}

// DecidesRun reports whether a task with that role counts for the state of the run.
func DecidesRun(role dag.Role) bool { return !role.Has(dag.Teardown) || role.Has(dag.FailsRun) }
