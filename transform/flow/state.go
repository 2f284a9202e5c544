package flow

import (
	"strings"

	"github.com/dagmorph/dagmorph/dag"
)

// A states is a set of the ways in which nodes have ended. No trigger rule
// counts its parents, so the set of their states is all that it needs.
type states uint16

const (
	success states = 1 << iota
	failed
	upstreamFailed
	skipped

	anyState = success | failed | upstreamFailed | skipped
	bad      = failed | upstreamFailed

	// The states of setups stand a second time, shifted left by setupShift.
	setupShift = 4
	// notChosen means that a branch has skipped the node, whatever its rule.
	notChosen states = 1 << (2 * setupShift)
	// heldBack means that a setup above it has failed.
	heldBack = notChosen << 1
)

// asParent returns s as the children of a node with that role see it.
func (s states) asParent(role dag.Role) states {
	if role.Has(dag.Setup) {
		return s | s<<setupShift
	}
	return s
}

func (s states) String() string {
	var names []string
	for i, name := range []string{"success", "failed", "upstream_failed", "skipped"} {
		if s&(1<<i) != 0 {
			names = append(names, name)
		}
	}
	return strings.Join(names, " and ")
}

// decide returns success if a node with that rule runs once its parents have
// ended so, and otherwise the state that it is given without running.
func decide(rule dag.TriggerRule, parents states) states {
	has := func(s states) bool { return parents&s != 0 }
	runIf := func(condition bool, otherwise states) states {
		if condition {
			return success
		}
		return otherwise
	}
	switch {
	case has(notChosen):
		return skipped
	case parents == 0:
		return success
	case has(bad) && passesOnFailure(rule):
		return upstreamFailed
	}
	switch rule {
	case dag.AllSuccess, dag.NoneSkipped:
		return runIf(!has(skipped), skipped)
	case dag.AllFailed:
		return runIf(!has(success|skipped), skipped)
	case dag.AllSkipped:
		return runIf(!has(success|bad), skipped)
	case dag.OneFailed:
		return runIf(has(bad), skipped)
	case dag.OneDone:
		return runIf(has(success|failed), skipped)
	case dag.NoneFailedMinOneSuccess:
		return runIf(has(success), skipped)
	case dag.AllDoneMinOneSuccess:
		if has(skipped) {
			return skipped
		}
		return runIf(has(success), upstreamFailed)
	case dag.AllDoneSetupSuccess:
		return decide(dag.OneSuccess, parents>>setupShift)
	case dag.OneSuccess:
		if !has(success | bad) {
			return skipped
		}
		return runIf(has(success), upstreamFailed)
	}
	return success // AllDone, NoneFailed, Always
}

// passesOnFailure reports whether any failed parent blocks a node with that rule.
func passesOnFailure(rule dag.TriggerRule) bool {
	return rule == dag.AllSuccess || rule == dag.NoneFailed || rule == dag.NoneFailedMinOneSuccess
}
