package schedule

import (
	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/control"
)

// This file gives tasks further things to wait for, and checks what that does to
// their skips.

// idOf returns what t must wait for, beside its parents, so as to be blocked if
// the task whose result it pulls has not succeeded. In the source it then fails
// for lack of an id.
func (f *facts) idOf(t, producer *task) []condition {
	if producer == nil {
		return nil
	}
	outrunsSkip := f.flow.MayBeSkipped(producer.index) && !f.flow.SkipReaches(producer.index, t.index)
	if outrunsSkip {
		t.report(idMissing(t, producer))
	}
	outrunsFailure := !f.flow.FailureBlocks(producer.index, t.index)
	if outrunsFailure && !f.flow.EndsBefore(producer.index, t.index) {
		t.report(idTooEarly(t, producer))
	}
	if producer.result != (condition{}) && (outrunsSkip || outrunsFailure) {
		return []condition{producer.result}
	}
	return nil
}

// await makes t wait for more than its parents, and be blocked if one of those fails.
func (f *facts) await(t *task, conditions ...condition) {
	t.awaits = append(t.awaits, conditions...)
	f.checkSkip(t, conditions)
}

// checkSkip warns if t can be skipped when one of the conditions has failed
// already. No trigger rule lets the skip win then.
func (f *facts) checkSkip(t *task, conditions []condition) {
	origin := max(f.flow.SkipOrigin(t.index), f.flow.ShortCircuit(t.index))
	if origin == control.Never {
		return
	}
	skipper := f.graph.Node(origin)
	for _, c := range conditions {
		subject := c.subject()
		if !c.canFail() || subject.index >= origin {
			continue
		}
		outlivesFailure := f.flow.Precedes(subject.index, origin) && !f.flow.FailureBlocks(subject.index, origin)
		skipsAfterFailure := outlivesFailure || control.SkipsByOutcome(skipper.Trigger)
		if subject.creates() && c == subject.result {
			skipsAfterFailure = skipper.Trigger == dag.OneDone
		}
		if skipsAfterFailure || c.kind == jobSucceeded && f.startsAfterFailure(origin, c.job) {
			t.report(blockedInsteadOfSkipped(t, skipper))
		}
	}
}

// startsAfterFailure reports whether node i waits until a job has ended, and may
// start although it has failed.
func (f *facts) startsAfterFailure(i dag.Index, j *job) bool {
	submitter := j.lane.task
	return f.backlogAt(submitter.cluster, i).any(func(p progress) bool {
		sawEnd := p.lane == j.lane && p.awaited > j.index || p.awaited > 0 && p.task.index > submitter.index
		sawSuccess := !p.toleratesFailure() && (j.stops() || p.lane == j.lane && p.awaited == j.index+1)
		return sawEnd && !sawSuccess
	})
}
