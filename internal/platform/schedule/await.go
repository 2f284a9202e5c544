package schedule

import (
	"slices"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/control"
	"github.com/dagmorph/dagmorph/internal/platform/queue"
)

// This file analyzes the tasks that wait. Each becomes a no-op, which fails only
// by being blocked.

func (f *facts) awaitStep(t *task, op queue.AwaitStep) {
	submitter := f.tasks[op.Submitter]
	if submitter == nil || submitter.refusal != nil {
		return
	}
	j := submitter.awaitedJob(op)
	cancellable := len(j.lane.blockers) > 0 || j.lane.firstStop != nil && j.lane.firstStop.index < j.index
	tellsCancelled := (op.Failed == queue.Succeed) != (op.Cancelled == queue.Succeed)
	if cancellable && tellsCancelled {
		t.report(waitDiffers(t, "it tells a failed step from a cancelled one; it now takes both as it took a failure"))
	}
	if op.Failed == queue.WaitOn || cancellable && op.Cancelled == queue.WaitOn {
		t.report(waitDiffers(t, "it waited on after a failure, and is now blocked by it"))
	}
	if op.Failed == queue.Succeed && submitter.result == (condition{}) && !f.flow.FailureBlocks(submitter.index, t.index) {
		t.report(waitDiffers(t, "it failed if %q was blocked, and now it succeeds", submitter.ID))
	}
	if op.Each {
		f.awaitEach(t, op, submitter)
	} else {
		f.awaitOne(t, op, j)
	}
}

func (f *facts) awaitOne(t *task, op queue.AwaitStep, j *job) {
	submitter, tolerant := j.lane.task, op.Failed == queue.Succeed
	direct := t.Trigger == dag.AllSuccess && f.graph.HasEdge(submitter.index, t.index)
	switch {
	case direct && j.isInline(), submitter.blocks(): // what the submitter becomes waits for it
	case tolerant:
		f.await(t, ended(j))
	case j.lane.neverStops() && !direct: // the skip of the job could outrun the failure
		f.await(t, succeeded(j), submitter.result)
	default:
		f.await(t, succeeded(j))
	}
	f.await(t, f.idOf(t, submitter)...)
	if submitter.blocks() { // the job has ended by the time that the wait begins
		op.Limit = nil
	}
	t.handOver(j.lane.jobs[:j.index+1], op.Limit, !tolerant)
	if submitter.blocks() {
		return
	}

	b := f.backlogAt(t.cluster, t.index)
	laterAwaited := b.any(func(p progress) bool {
		return p.lane == j.lane && p.awaited > j.index+1 || p.awaited > 0 && p.task.index > submitter.index
	})
	if laterAwaited && !j.stops() && !tolerant {
		t.report(waitDiffers(t, "it is blocked as soon as its step fails, where on %s it first waited for later steps", t.cluster.Platform))
	}
	p, _ := b.of(j.lane)
	if p.awaited <= j.index+1 {
		onlyBelowSubmitter := direct && len(f.graph.Parents(t.index)) == 1
		blockable := p.cutShort.includes(byFailure) || b.hasAwaited() || f.severalClusters() && !onlyBelowSubmitter
		p = f.awaited(t, j.lane, j.index+1, blockable)
		if tolerant {
			p.outcome = anyOutcome
		}
	}
	t.leave(f.pruned(b.with(p)))
}

// awaitEach makes one no-op of a task that is mapped over all the steps of another.
func (f *facts) awaitEach(t *task, op queue.AwaitStep, submitter *task) {
	tolerant := op.Failed == queue.Succeed
	runsOnAfterFailure := len(submitter.lanes) > 1
	for _, l := range submitter.lanes {
		for _, j := range l.jobs {
			runsOnAfterFailure = runsOnAfterFailure || !j.stops() && !j.isLast()
			switch {
			case submitter.blocks(): // what the submitter becomes waits for it
			case j.stops() && !j.isLast(): // its failure blocks the next
			case tolerant:
				f.await(t, ended(j))
			default:
				f.await(t, succeeded(j))
			}
		}
		t.handOver(l.jobs, op.Limit, !tolerant)
	}
	if submitter.result != (condition{}) {
		f.await(t, submitter.result)
	}
	f.await(t, f.idOf(t, submitter)...)
	for _, i := range f.graph.Children(t.index) {
		child := f.graph.Node(i)
		_, deletes := queue.TaskOf(child).(queue.Delete) // and so waits for the jobs by itself
		countsParents := slices.Contains([]dag.TriggerRule{dag.OneSuccess, dag.AllFailed, dag.AllDoneMinOneSuccess}, child.Trigger)
		startsSooner := runsOnAfterFailure && !tolerant && !control.NeedsNoFailure(child.Trigger, 2) && !deletes
		several := len(submitter.jobs) > 1 || submitter.runsBatch()
		if several && countsParents || startsSooner {
			t.report(waitDiffers(t, "%q saw one sensor for each step, and now sees one task, which the first failure blocks", child.ID))
		}
	}

	b := f.backlogAt(t.cluster, t.index)
	blockable := runsOnAfterFailure || f.severalClusters() || b.hasAwaited()
	for _, l := range submitter.lanes {
		p := f.awaited(t, l, len(l.jobs), blockable)
		if tolerant {
			p.outcome = anyOutcome
		}
		b = b.with(p)
	}
	t.leave(f.pruned(b))
}

// awaited returns the progress of a lane when t has waited for that many of its
// jobs. Blockable says that a failure can block t while they run.
func (f *facts) awaited(t *task, l *lane, jobs int, blockable bool) progress {
	skippable := f.flow.SkipOrigin(t.index) > l.task.index
	return progress{lane: l, awaited: jobs, cutShort: causeIf(blockable, byFailure) | causeIf(skippable, bySkip)}
}

func (f *facts) awaitCluster(t *task, op queue.AwaitCluster) {
	c := t.cluster
	f.await(t, f.idOf(t, c.creator)...)
	if c.mayFail() && op.Failed == queue.WaitOn {
		t.report(waitDiffers(t, "it waited on when a failing step ended the cluster; it is now blocked by that failure"))
	}
	b := f.backlogAt(c, t.index)
	if op.Until != queue.Ended && op.Ended != queue.Succeed {
		c.liveWaiters = append(c.liveWaiters, t)
		if b.end.by != nil || c.EndsWhenIdle && f.mayFindIdle(t, b) {
			t.report(mayTimeOut(t))
		}
	}
	switch op.Until {
	case queue.Ready: // as it is once it has been created
		for _, p := range b.lanes {
			f.await(t, aliveNow(p)...)
		}
	case queue.Idle:
		f.awaitIdle(t, op, b)
	case queue.Ended: // see awaitEnd
		c.endWaiters = append(c.endWaiters, t)
		t.atStart = b
		t.leave(&backlog{f.emptied(t, b), endedBy(t)})
	}
}

func (f *facts) awaitIdle(t *task, op queue.AwaitCluster, b *backlog) {
	c := t.cluster
	c.idleWaiters = append(c.idleWaiters, t)
	if c.EndsWhenIdle && c.DescribedIn == "" && op.Ended != queue.Succeed {
		t.report(waitDiffers(t, "it waits for an idle cluster, which ends when it is idle; it now waits for the jobs"))
	}
	for _, p := range c.running(b) {
		f.await(t, drained(p))
		t.handOver(p.jobs, op.Limit, false)
	}
	for _, p := range b.lanes {
		if op.Failed != queue.Succeed && (p.toleratesFailure() || p.busy()) {
			f.await(t, aliveAtEnd(p.lane, p.submission == certain)...)
		}
	}
	t.leave(&backlog{f.emptied(t, b), b.end})
}

// emptied returns the progress of the lanes of b when t has waited until all have ended.
func (f *facts) emptied(t *task, b *backlog) (lanes []progress) {
	hasOtherParents := len(f.tellingParents(t.index)) > 1
	for _, p := range b.lanes {
		p = f.awaited(t, p.lane, len(p.jobs), hasOtherParents || p.cutShort.includes(byFailure))
		p.outcome = queueEmptied
		lanes = append(lanes, p)
	}
	return lanes
}

// awaitEnd makes each task that waits for the end of c wait for all its jobs, and
// fail if one of them has ended the cluster.
func (f *facts) awaitEnd(c *cluster) {
	for _, t := range c.endWaiters {
		if !f.checkEnd(t) {
			continue
		}
		op, _ := t.op.(queue.AwaitCluster)
		for _, l := range c.lanes {
			if f.precedes(t, l.task) || l.task.refusal != nil {
				continue
			}
			var conditions []condition
			if op.Failed != queue.Succeed {
				conditions = aliveAtEnd(l, t.isBlockedWith(l))
			}
			if !slices.Contains(conditions, succeeded(l.last())) {
				conditions = append(slices.Clip(conditions), ended(l.last()))
			}
			f.await(t, conditions...)
			if t != l.task {
				t.handOver(l.jobs, op.Limit, false)
			}
		}
	}
}

// isBlockedWith reports whether a task that awaits the cluster's end is sure to
// be blocked if a lane is never submitted.
func (t *task) isBlockedWith(l *lane) bool {
	if t.atStart == nil {
		return l.task == t
	}
	p, known := t.atStart.of(l)
	return known && p.submission == certain
}

// checkEnd reports whether the end for which t waits has a counterpart.
func (f *facts) checkEnd(t *task) bool {
	c := t.cluster
	deletedMeanwhile := slices.ContainsFunc(c.deleters, func(deleter *task) bool { return !f.precedes(t, deleter) })
	deletedBefore := slices.ContainsFunc(c.deleters, func(deleter *task) bool { return f.precedes(deleter, t) })
	mayEnd := c.EndsWhenIdle || c.Description.Existing || c.Description.IdleSeconds != nil || deletedMeanwhile
	switch {
	case c.DescribedIn != "" && len(c.deleters) == 0 && c.stepCount() == 0:
		t.refuse(stepsOutOfSight(t))
	case c.DescribedIn == "" && !mayEnd:
		t.refuse(clusterNeverEnds(t))
	case !c.EndsWhenIdle && !deletedBefore:
		t.report(waitDiffers(t, "it waited until something else ended the cluster; it now waits only for the jobs of this DAG"))
	}
	return t.refusal == nil
}
