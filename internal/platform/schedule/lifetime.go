package schedule

import (
	"slices"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/control"
	"github.com/dagmorph/dagmorph/internal/platform/queue"
)

// This file analyzes how clusters end.

// delete makes the deletion wait for the jobs that are submitted before it.
func (f *facts) delete(t *task, op queue.Delete) {
	c := t.cluster
	b := f.backlogAt(c, t.index)
	// Unless a failure stops all the work that there is, some may outlive it.
	workOutlivesFailure := c.steps[queue.Continue] > 0 && c.stepCount() > 1 || f.severalClusters()
	meantToCancel := t.Trigger == dag.OneFailed || t.Trigger == dag.AllFailed
	for _, p := range c.running(b) {
		mayCancel := !p.allAwaited() || p.mayRun() && workOutlivesFailure
		mayCancelAhead := p.submission != certain && p.mayAbandon
		switch {
		case meantToCancel:
			if workOutlivesFailure && (p.mayRun() || p.mayAbandon) {
				t.report(deleteRaces(t, p.task))
			}
		case mayCancel, mayCancelAhead:
			if mayCancel || !b.sawEnd(p.ahead) {
				t.report(deleteWaits(t, p.task))
			}
			t.awaits = append(t.awaits, drained(p))
		}
	}
	if !t.Role.Has(dag.Teardown) && t.Trigger != dag.OneDone && !op.MayBeGone {
		f.requireCluster(t)
	}
	if op.Resumes {
		c.stoppers = append(c.stoppers, t)
		return
	}
	c.deleters = append(c.deleters, t)
	t.leave(&backlog{b.lanes, endedBy(t)})
}

// requireCluster keeps the failure of a task that ends a cluster which was never
// created. A deletion succeeds then, which must neither start its children nor
// turn the run green.
func (f *facts) requireCluster(t *task) {
	creator := t.cluster.creator
	created := f.idOf(t, creator)
	if created == nil {
		return
	}
	runFailsAnyway := f.flow.FailsRun(creator.index) && !f.flow.MayBeSkipped(creator.index)
	if len(f.graph.Children(t.index)) > 0 || !runFailsAnyway {
		t.checks = created
		f.checkSkip(t, created)
		outrunsSkip := f.flow.MayBeSkipped(creator.index) && !f.flow.SkipReaches(creator.index, t.index)
		if outrunsSkip && f.severalClusters() && control.NeedsNoFailure(t.Trigger, len(f.graph.Parents(t.index))) {
			t.report(skippedInsteadOfBlocked(t, creator))
		}
	}
}

// findRaces warns of the tasks that end c, or wait until it is idle, in no set
// order with a task that adds steps. It notes the steps that nothing waits for.
func (f *facts) findRaces(c *cluster) {
	followed := map[*task]bool{}
	for _, l := range c.lanes {
		for _, p := range l.predecessors {
			followed[p.task] = followed[p.task] || f.precedes(p.task, l.task)
		}
	}
	endIsAwaited := len(c.deleters)+len(c.endWaiters) > 0
	var all, last []*task
	for _, l := range c.lanes {
		all = append(all, l.task)
		if followed[l.task] {
			continue
		}
		last = append(last, l.task)
		if !l.task.blocks() && !l.last().watched && !endIsAwaited {
			l.task.report(unwatched(l.task))
		}
	}
	for _, t := range slices.Concat(c.deleters, c.stoppers) {
		rivals := last
		if t.op.(queue.Delete).Resumes { // steps may follow it
			rivals = all
		}
		if rival := f.unorderedWith(t, rivals); rival != nil {
			t.report(deleteRaces(t, rival))
		}
		if deleter := f.mayPrecede(c.deleters, t); deleter != nil && c.FreeWhenIdle {
			t.report(deletedAlready(t, deleter))
		}
	}
	for _, t := range c.liveWaiters {
		if stopper := f.mayPrecede(c.stoppers, t); stopper != nil {
			t.report(waitDiffers(t, "it failed if %q had stopped the cluster, and now it goes on", stopper.ID))
		}
		if f.unorderedWith(t, c.deleters) != nil {
			t.report(mayTimeOut(t))
		}
	}
	for _, t := range c.idleWaiters {
		if rival := f.unorderedWith(t, last); rival != nil {
			t.report(waitDiffers(t, "it also waited for the steps of %q if those came first, and now it does not", rival.ID))
		}
	}
}

// unorderedWith returns one of the others that may run before t or after it, or nil.
func (f *facts) unorderedWith(t *task, others []*task) *task {
	for _, other := range others {
		ordered := f.precedes(other, t) || f.precedes(t, other)
		if !ordered && !f.flow.Exclusive(other.index, t.index) {
			return other
		}
	}
	return nil
}

// mayPrecede returns one of the others that may run before t, or nil.
func (f *facts) mayPrecede(others []*task, t *task) *task {
	for _, other := range others {
		if other != t && !f.precedes(t, other) && !f.flow.Exclusive(other.index, t.index) {
			return other
		}
	}
	return nil
}

// A cleanup deletes a cluster that ended in the source without a task.
type cleanup struct {
	// If onFailure is set, it runs only when one of these fails. Otherwise it is a
	// teardown, which follows all the jobs.
	onFailure []condition
}

func (f *facts) planCleanup(c *cluster) {
	t := c.creator
	if t == nil {
		mayEnd := c.steps[queue.Terminate] > c.sparing
		if c.Description.Existing && mayEnd && len(c.lanes) > 0 {
			c.lanes[0].task.report(clusterStays(c))
		}
		return
	}
	alwaysDeleted := slices.ContainsFunc(c.deleters, func(deleter *task) bool { return f.flow.AlwaysRuns(deleter.index) })
	if t.refusal != nil || alwaysDeleted {
		return
	}
	if c.FreeWhenIdle {
		t.report(notLeftBehind(t))
		c.cleanup = &cleanup{}
		return
	}
	if !c.EndsWhenIdle && !c.mayFail() {
		return
	}
	deletedOnSuccess := slices.ContainsFunc(c.deleters, func(deleter *task) bool {
		return f.flow.SkipOrigin(deleter.index) == f.flow.SkipOrigin(t.index) && f.flow.ShortCircuit(deleter.index) == f.flow.ShortCircuit(t.index)
	})
	if c.EndsWhenIdle || deletedOnSuccess && !c.Description.Shared {
		t.report(cleanedUp(t))
		c.cleanup = &cleanup{}
		return
	}

	// The cluster may be meant to outlive the run.
	onlyOwnFailureBlocks := len(c.lanes) == 1 && !f.severalClusters() && !c.Description.Shared
	var alive []condition
	for _, l := range c.lanes {
		alive = append(alive, aliveAtEnd(l, onlyOwnFailureBlocks)...)
	}
	if len(alive) == 0 {
		return
	}
	c.cleanup = &cleanup{onFailure: alive}
	// A short circuit above any of those jobs skips the deletion too.
	for _, l := range c.lanes {
		if skipper := f.flow.ShortCircuit(l.task.index); skipper != f.flow.ShortCircuit(c.lanes[0].task.index) {
			t.report(cleanupSkipped(t, f.graph.Node(max(skipper, f.flow.ShortCircuit(c.lanes[0].task.index)))))
			return
		}
	}
}
