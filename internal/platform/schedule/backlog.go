package schedule

import (
	"cmp"
	"slices"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/control"
)

// A backlog is what is known of a cluster's queue when some task starts, or ends.
// It flows down the edges. It holds only the lanes submitted last, since each
// knows those before it. Backlogs are immutable, and a chain of tasks shares one.
type backlog struct {
	lanes []progress
	end   end
}

// An end tells of a task before some point that has seen the cluster end.
type end struct {
	by   *task // nil if there is none
	sure bool  // whether that task has ended by then, and was not skipped
}

func endedBy(t *task) end { return end{t, true} }

// of returns the progress of a lane, if the backlog holds it.
func (b *backlog) of(l *lane) (progress, bool) {
	i := slices.IndexFunc(b.lanes, func(p progress) bool { return p.lane == l })
	if i < 0 {
		return progress{lane: l}, false
	}
	return b.lanes[i], true
}

func (b *backlog) any(holds func(progress) bool) bool { return slices.ContainsFunc(b.lanes, holds) }

// hasAwaited reports whether some job has been waited for, and so may have blocked the task.
func (b *backlog) hasAwaited() bool {
	return b.any(func(p progress) bool { return p.awaited > 0 })
}

// sawEnd reports whether each of the lanes is known to have ended by a wait of its own.
func (b *backlog) sawEnd(lanes []progress) bool {
	for _, earlier := range lanes {
		p, _ := b.of(earlier.lane)
		p.overtaken = false
		if p.busy() {
			return false
		}
	}
	return true
}

// with returns b with p as the progress of its lane.
func (b *backlog) with(p progress) *backlog {
	// Beyond this, a backlog forgets that a lane has ended. That only makes a task
	// wait for it again.
	const longest = 256
	lanes := slices.DeleteFunc(slices.Clone(b.lanes), func(old progress) bool { return old.lane == p.lane })
	if len(lanes) > longest {
		done := slices.IndexFunc(lanes, func(old progress) bool { return old.hasSuccessor && !old.busy() })
		if done >= 0 {
			lanes = slices.Delete(lanes, done, done+1)
		}
	}
	return &backlog{append(lanes, p), b.end}
}

// leave records the backlog as it is when t has succeeded.
func (t *task) leave(b *backlog) {
	t.cluster.backlogs[t.index] = b
	t.cluster.firstUse = min(t.cluster.firstUse, t.index)
}

// backlogAfter returns the backlog of c when node i has succeeded.
func (f *facts) backlogAfter(c *cluster, i dag.Index) *backlog {
	if i < c.firstUse {
		return &backlog{}
	}
	if c.backlogs[i] == nil {
		c.backlogs[i] = f.backlogAt(c, i)
	}
	return c.backlogs[i]
}

// backlogAt returns the backlog of c when node i starts.
func (f *facts) backlogAt(c *cluster, i dag.Index) *backlog {
	rule, parents := f.graph.Node(i).Trigger, f.tellingParents(i)
	if len(parents) == 1 && (rule == dag.AllSuccess || rule == dag.OneSuccess) {
		return f.backlogAfter(c, parents[0])
	}
	if rule == dag.OneSuccess && f.flow.Alternatives(parents) {
		rule = dag.NoneFailedMinOneSuccess
	}
	merged, knownTo := f.merge(c, rule, parents)
	waitsForAll := control.NeedsAllEnded(rule, len(parents))
	// Most rules decide at the first parent that fails, while another may be running.
	severalRun := len(parents) > 1 && !f.flow.Alternatives(parents)
	decidesEarly := severalRun && rule != dag.AllDone && rule != dag.AllDoneSetupSuccess
	for at := range merged.lanes {
		p := &merged.lanes[at]
		p.cutShort |= causeIf(decidesEarly && p.awaited > 0, byFailure)
		otherParentStartsIt := !waitsForAll && (rule == dag.Always || knownTo[at] < len(parents))
		switch {
		case otherParentStartsIt && rule == dag.OneFailed:
			p.awaited, p.submission = 0, uncertain
		case otherParentStartsIt:
			p.awaited, p.submission = 0, racing
		case rule != dag.AllSuccess:
			p.submission = max(p.submission, uncertain)
		}
		if !control.NeedsNoFailure(rule, len(parents)) {
			p.outcome = anyOutcome
		}
	}
	return f.pruned(merged)
}

// merge returns what the parents of a task with a rule know together, and for
// each lane how many of them know of it.
func (f *facts) merge(c *cluster, rule dag.TriggerRule, parents []dag.Index) (merged *backlog, knownTo []int) {
	merged = &backlog{}
	waitsForAll := control.NeedsAllEnded(rule, len(parents))
	join := either
	if waitsForAll {
		join = both
	}
	places := map[*lane]int{}
	for _, parent := range parents {
		b := f.backlogAfter(c, parent)
		if b.end.by != nil && !merged.end.sure {
			hasRun := rule == dag.AllSuccess || !f.flow.MayBeSkipped(b.end.by.index)
			merged.end = end{b.end.by, b.end.sure && waitsForAll && hasRun}
		}
		for _, p := range b.lanes {
			if p.cutShort.includes(bySkip) && !control.NeedsNoSkip(rule, len(parents)) {
				p.awaited = 0
			}
			if at, seen := places[p.lane]; seen {
				merged.lanes[at] = join(merged.lanes[at], p)
				knownTo[at]++
				continue
			}
			places[p.lane] = len(merged.lanes)
			merged.lanes = append(merged.lanes, p)
			knownTo = append(knownTo, 1)
		}
	}
	return merged, knownTo
}

// tellingParents returns the parents of a node, less those that tell it nothing
// more than the last does, as the task does whose result it is given.
func (f *facts) tellingParents(i dag.Index) []dag.Index {
	parents, rule := f.graph.Parents(i), f.graph.Node(i).Trigger
	if len(parents) < 2 || rule == dag.OneSuccess || rule == dag.OneDone {
		return parents
	}
	last := parents[len(parents)-1]
	return slices.DeleteFunc(slices.Clone(parents), func(parent dag.Index) bool { return f.flow.Requires(last, parent) })
}

// pruned returns b without the lanes that later ones stand for. Of those that
// have been waited for, the last stays, since its failure can be known early.
func (f *facts) pruned(b *backlog) *backlog {
	if len(b.lanes) < 2 || !b.lanes[0].task.cluster.serial() {
		return b
	}
	slices.SortStableFunc(b.lanes, func(p, q progress) int { return cmp.Compare(p.task.index, q.task.index) })
	last := b.lanes[len(b.lanes)-1].task
	var lastAwaited *lane
	for i := range b.lanes {
		p := &b.lanes[i]
		p.overtaken = f.submitsBefore(p.task, last)
		if p.overtaken && p.awaited > 0 {
			lastAwaited = p.lane
		}
	}
	b.lanes = slices.DeleteFunc(b.lanes, func(p progress) bool { return p.overtaken && p.lane != lastAwaited })
	return b
}

// submitsBefore reports whether a's steps are queued before those of a later task b.
func (f *facts) submitsBefore(a, b *task) bool {
	switch {
	case a == b:
		return false
	case a.siblings == nil:
		return f.precedes(a, b)
	}
	return a.siblings == b.siblings || f.precedes(a, b) || f.precedes(a.siblings.last, b)
}

// running returns the lanes that may yet be running when a task starts with b.
func (c *cluster) running(b *backlog) []progress { return c.unfinished(b, false) }

// unfinished returns the lanes that may yet be running in b, and with orBlocked
// also those that may be if the task that has b is blocked or skipped. Where
// steps run one at a time, the end of a lane is also that of all before it.
func (c *cluster) unfinished(b *backlog, orBlocked bool) (lanes []progress) {
	seen := map[*lane]bool{}
	for _, p := range b.lanes {
		seen[p.lane] = true
	}
	for open := slices.Clone(b.lanes); len(open) > 0; open = open[1:] {
		p := open[0]
		outlastsBlock := orBlocked && !p.overtaken && (p.cutShort != 0 || p.mayAbandon)
		if p.busy() || outlastsBlock {
			lanes = append(lanes, p)
		}
		if c.serial() || orBlocked && p.busy() {
			continue
		}
		for _, earlier := range p.ahead {
			if !seen[earlier.lane] {
				seen[earlier.lane] = true
				open = append(open, earlier)
			}
		}
	}
	return lanes
}
