package schedule

import (
	"slices"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/platform/queue"
)

// This file analyzes the tasks that put steps into a queue.

func (f *facts) create(t *task) {
	t.placeRetries()
	for _, l := range t.lanes {
		f.link(l, &backlog{})
		l.chain([]condition{submitted(t)})
	}
	b := t.enqueue(&backlog{})
	t.result = submitted(t)
	if t.blocks() {
		t.cluster.endWaiters = append(t.cluster.endWaiters, t)
		t.result = finished(t)
		b = &backlog{end: endedBy(t)}
	}
	if len(b.lanes) > 0 || b.end.by != nil {
		t.leave(b)
	}
}

func (f *facts) submit(t *task, op queue.Submit) {
	b := f.backlogAt(t.cluster, t.index)
	if b.end.sure {
		t.refuse(clusterGone(t, b.end.by))
		return
	}
	t.placeRetries()
	t.placeLimit(op.Limit)
	if b.end.by != nil || t.cluster.EndsWhenIdle && f.mayFindIdle(t, b) {
		t.report(clusterMayEnd(t))
	}
	if len(t.lanes) > 0 {
		b = f.joinQueue(t, b)
	}
	accepted, turn := f.admission(t, b)
	t.inline = f.inlineJobs(t)
	first := slices.Concat(accepted, turn)
	if t.inline == 0 {
		f.await(t, accepted...)
		first = append([]condition{submitted(t)}, turn...)
	} else {
		t.gated = len(first) > 0 && !f.takesParents(t)
		f.checkSkip(t, first)
	}
	for _, l := range t.lanes {
		l.chain(first)
	}

	switch {
	case t.inline > 0 && op.Waits:
		t.result = succeeded(t.lanes[0].last())
	case t.inline > 0:
		t.noteLateSignals()
	case op.Waits && len(t.jobs) > 0:
		t.result = finished(t)
		for _, j := range t.jobs {
			if !j.stops() || j.isLast() { // the failure of any other blocks the next
				t.checks = append(t.checks, succeeded(j))
			}
		}
	default:
		t.result = submitted(t)
	}
	t.leave(t.enqueue(b))
}

// inlineJobs returns how many of a task's jobs its children can simply wait for,
// which makes a plain chain. They can if they would wait for those jobs anyway, and
// be blocked by the failure of any.
func (f *facts) inlineJobs(t *task) int {
	if len(t.lanes) != 1 || t.Role != 0 && len(t.jobs) > 1 {
		return 0
	}
	count := len(t.jobs)
	switch {
	case t.blocks():
	case t.runsLists(): // without a list it is skipped, and so must they be
		count = 1
	default:
		count = f.watchedByAllChildren(t)
	}
	followed := t.jobs[:min(count, len(t.jobs)-1)]
	if slices.ContainsFunc(followed, func(j *job) bool { return !j.stops() }) {
		return 0
	}
	return count
}

// watchedByAllChildren returns for how many of a task's jobs each child waits.
func (f *facts) watchedByAllChildren(t *task) int {
	children := f.graph.Children(t.index)
	if len(children) == 0 {
		return 0
	}
	count := len(t.jobs)
	for _, i := range children {
		child := f.tasks[f.graph.Node(i).ID]
		if child == nil || child.Trigger != dag.AllSuccess || child.Role != 0 {
			return 0
		}
		op, awaitsStep := child.op.(queue.AwaitStep)
		if !awaitsStep || op.Submitter != t.ID || op.Failed == queue.Succeed {
			return 0
		}
		count = min(count, op.Step+1)
	}
	return count
}

// chain says what the jobs of a lane wait for. The first runs if all of first
// come true; each other when the one before it has ended, if the queue has not
// been cancelled by then.
func (l *lane) chain(first []condition) {
	uncancelled := first
	for i, j := range l.jobs {
		switch {
		case i == 0 || l.jobs[i-1].stops():
			j.awaits = uncancelled
		case l.neverStops():
			j.trigger = dag.OneDone
			j.awaits = []condition{succeeded(l.jobs[i-1])}
		default:
			j.awaits = append(slices.Clip(uncancelled), ended(l.jobs[i-1]))
		}
		if j.stops() {
			uncancelled = []condition{succeeded(j)}
		}
	}
}

// joinQueue returns the backlog that t's steps join, and warns where the DAG
// leaves their place open.
func (f *facts) joinQueue(t *task, b *backlog) *backlog {
	c, previous := t.cluster, t.cluster.submitter
	overlap := func(other *task) {
		t.report(stepsOverlap(t, other))
		c.overlapped = other
	}
	isOrdered := func(other *task) bool { return f.precedes(other, t) || f.flow.Exclusive(other.index, t.index) }
	if c.overlapped != nil && c.serial() && !isOrdered(c.overlapped) {
		overlap(c.overlapped)
	}
	switch {
	case previous == nil:
	case !c.serial():
		if c.stepCount() > c.Slots && (b.any(c.mayBeBusy) || !f.precedes(previous, t)) {
			overlap(previous)
		}
	case b.any(func(p progress) bool { return p.submission == racing }):
		overlap(previous)
	case isOrdered(previous):
	case f.startTogether(previous, t):
		t.report(orderChosen(t, previous))
		if previous.siblings == nil {
			previous.siblings = &siblings{}
		}
		t.siblings = previous.siblings
		t.siblings.last = t
		p := progress{lane: previous.lanes[0]}
		if b.any(progress.toleratesFailure) {
			p.outcome = anyOutcome
		}
		if f.flow.BelowBranch(t.index) { // it may choose t without previous
			p.submission = uncertain
		}
		return &backlog{lanes: []progress{p}}
	default:
		overlap(previous)
	}
	return b
}

// mayFindIdle reports whether the queue may have run empty when t starts with b,
// since t has waited for the work there or for that of another cluster.
func (f *facts) mayFindIdle(t *task, b *backlog) bool {
	if t.cluster.DescribedIn != "" { // of which it has been warned
		return false
	}
	if len(b.lanes) > 0 && !b.any(t.cluster.mayBeBusy) {
		return true
	}
	waiter := f.lastWaits[t.index].off(t.cluster)
	return waiter != nil && t.cluster.creator != nil && !f.precedes(waiter, t.cluster.creator)
}

func (c *cluster) mayBeBusy(p progress) bool { return p.busy() || !c.serial() && len(p.ahead) > 0 }

func (f *facts) startTogether(a, b *task) bool {
	sameParents := slices.Equal(f.graph.Parents(a.index), f.graph.Parents(b.index))
	return sameParents && a.Trigger == b.Trigger && f.flow.SameArm(a.index, b.index)
}

// admission returns what must come true for the cluster to accept t's steps, and
// what else must for their turn to come. It links t's lanes to those before them.
func (f *facts) admission(t *task, b *backlog) (accepted, turn []condition) {
	var blockers []condition
	for _, p := range b.lanes {
		accepted = append(accepted, aliveNow(p)...)
		sawCancelling := p.awaitedAStop() || p.awaited > 0 && len(p.blockers) > 0
		if p.overtaken && p.toleratesFailure() && sawCancelling {
			t.report(cancelsOtherwise(t, p.task))
		}
		if !t.cluster.serial() || !p.busy() || len(t.lanes) == 0 {
			continue
		}
		own := blockersOf(t, p)
		blockers = append(blockers, own...)
		if !slices.Equal(own, []condition{succeeded(p.last())}) {
			turn = append(turn, drained(p))
		}
	}
	for _, l := range t.lanes {
		f.link(l, b)
		l.blockers = blockers
	}
	accepted = append(accepted, f.idOf(t, t.cluster.creator)...)
	return accepted, append(turn, blockers...)
}

// awaitedAStop reports whether a job that stops the lane has been waited for.
func (p progress) awaitedAStop() bool { return p.firstStop != nil && p.awaited > p.firstStop.index }

// blockersOf returns the conditions that all come true unless a step of p, or one
// before it, cancels t's steps. That takes a failure after t has submitted them.
func blockersOf(t *task, p progress) []condition {
	stopPending := p.lastStop != nil && p.awaited <= p.lastStop.index
	// A step that failed before t submitted cancels none of t's steps, but the jobs
	// cannot tell when it did.
	mayHaveStopped := p.firstStop != nil && (p.cutShort.includes(byFailure) || stopPending && p.awaitedAStop())
	if p.toleratesFailure() && mayHaveStopped || p.submission != certain && len(p.blockers) > 0 {
		t.report(cancelsOtherwise(t, p.task))
	}
	switch {
	case stopPending && p.submission == certain:
		return []condition{succeeded(p.lastStop)}
	case stopPending:
		return []condition{survived(p.firstStop, p.lastStop)}
	case p.awaited > 0:
		return nil
	case p.submission == certain:
		return p.blockers
	}
	// The lanes ahead may be skipped too, which cancels nothing.
	blockers := slices.Clone(p.blockers)
	for i, c := range blockers {
		if c.kind == jobSucceeded {
			blockers[i] = survived(c.job.lane.firstStop, c.job)
		}
	}
	return blockers
}

// link tells a lane of the backlog that it joins.
func (f *facts) link(l *lane, b *backlog) {
	l.predecessors = b.lanes
	l.ahead = l.task.cluster.unfinished(b, true)
	for _, p := range b.lanes {
		p.hasSuccessor = true
	}
	l.mayAbandon = len(l.ahead) > 0 && b.any(func(p progress) bool {
		skippedSince := f.flow.SkipOrigin(l.task.index) > p.task.index
		return p.awaited > 0 || p.mayAbandon || skippedSince || f.severalClusters()
	})
	l.aliveBefore = aliveOfPredecessors(l, func(p progress) []condition { return aliveAfter(p.last()) })
	l.aliveAtSubmission = aliveOfPredecessors(l, func(p progress) []condition {
		p.outcome = anyOutcome
		return aliveNow(p)
	})
}

// enqueue returns the backlog as it is when t has submitted its steps to b.
func (t *task) enqueue(b *backlog) *backlog {
	if len(t.lanes) == 0 {
		return b
	}
	t.cluster.lanes = append(t.cluster.lanes, t.lanes...)
	t.cluster.submitter = t
	b = &backlog{}
	for _, l := range t.lanes {
		p := progress{lane: l}
		if t.blocks() {
			p.awaited = len(l.jobs)
			p.cutShort = causeIf(t.inline == 0, byFailure)
		}
		b.lanes = append(b.lanes, p)
	}
	return b
}
