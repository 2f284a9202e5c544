package emr

import (
	"cmp"
	"slices"

	"github.com/dagmorph/dagmorph/dag"
)

// A standing is what is known of a lane when some task starts.
type standing struct {
	*lane
	finished int // how many of its jobs have been waited for
	// passed says that another lane of the queue comes after this one.
	passed bool

	// How the wait went: a failure can cut it short, a skip can leave it out, or it
	// lasts until the cluster is idle, whatever fails there.
	early, optional, idle bool

	// What the trigger rules since then allow: that the task starts although the
	// lane was never submitted, although a job that was waited for has failed, or
	// before the lane is submitted.
	unsure, lenient, racing bool
}

// open reports whether jobs of the lane may yet be running.
func (s standing) open() bool {
	return !s.passed && (s.finished < len(s.jobs) || s.lenient && s.early && (!s.idle || s.unsure))
}

// running reports whether jobs of the lane, or before it, may yet be running.
func (s standing) running() bool { return s.open() || !s.passed && s.unsure && len(s.behind) > 0 }

// A queue is what is known of a cluster's steps when some task starts, or ends.
// It holds only the lanes submitted last: each knows those before it. Queues are
// immutable, and a chain of tasks shares one.
type queue struct {
	lanes []standing
	ender *task // the task before this point that saw the cluster end
}

func (q *queue) find(l *lane) (standing, bool) {
	if i := slices.IndexFunc(q.lanes, func(s standing) bool { return s.lane == l }); i >= 0 {
		return q.lanes[i], true
	}
	return standing{lane: l}, false
}

// sawEnd reports whether each of the lanes is known to have ended by a wait of its own.
func (q *queue) sawEnd(lanes []standing) bool {
	return !slices.ContainsFunc(lanes, func(before standing) bool {
		s, _ := q.find(before.lane)
		s.passed = false
		return s.running()
	})
}

// longestQueue is how many steps EMR lets wait or run on one cluster.
const longestQueue = 256

// with returns q with s as the standing of its lane.
func (q *queue) with(s standing) *queue {
	lanes := slices.DeleteFunc(slices.Clone(q.lanes), func(old standing) bool { return old.lane == s.lane })
	if len(lanes) > longestQueue { // forgetting that a lane has ended only makes a task wait for it again
		if at := slices.IndexFunc(lanes, func(old standing) bool { return old.superseded && !old.running() }); at >= 0 {
			lanes = slices.Delete(lanes, at, at+1)
		}
	}
	return &queue{append(lanes, s), q.ender}
}

// leave records the queue as it is when t has succeeded.
func (c *cluster) leave(t *task, q *queue) {
	c.queues[t.index], c.first = q, min(c.first, t.index)
}

// queueAfter returns the queue of c when node i has succeeded.
func (p *plan) queueAfter(c *cluster, i dag.Index) *queue {
	if i < c.first {
		return &queue{}
	}
	if c.queues[i] == nil {
		c.queues[i] = p.queueAt(c, i)
	}
	return c.queues[i]
}

// queueAt returns the queue of c when node i starts.
func (p *plan) queueAt(c *cluster, i dag.Index) *queue {
	rule, parents := p.Node(i).Trigger, p.tellingParents(i)
	if len(parents) == 1 && (rule == dag.AllSuccess || rule == dag.OneSuccess) {
		return p.queueAfter(c, parents[0])
	}
	if rule == dag.OneSuccess && p.alternatives(parents) {
		rule = dag.NoneFailedMinOneSuccess
	}
	var (
		merged  queue
		places  = map[*lane]int{}
		known   []int // by lane: to how many parents
		waitAll = needsAllEnded(rule, len(parents))
	)
	for _, parent := range parents {
		q := p.queueAfter(c, parent)
		if q.ender != nil && waitAll && (rule == dag.AllSuccess || p.skipOf[q.ender.index] < 0) {
			merged.ender = q.ender
		}
		for _, s := range q.lanes {
			if s.optional && !needsNoSkip(rule, len(parents)) {
				s.finished = 0
			}
			if at, seen := places[s.lane]; seen {
				merged.lanes[at] = merged.lanes[at].join(s, waitAll)
				known[at]++
			} else {
				places[s.lane], merged.lanes, known = len(merged.lanes), append(merged.lanes, s), append(known, 1)
			}
		}
	}
	for at := range merged.lanes {
		s := &merged.lanes[at]
		// Most rules decide at the first parent that fails.
		s.early = s.early || s.finished > 0 && len(parents) > 1 && rule != dag.AllDone && rule != dag.AllDoneSetupSuccess
		if !waitAll && (rule == dag.Always || known[at] < len(parents)) { // another parent may start the task first
			s.finished, s.racing = 0, rule != dag.OneFailed
		}
		s.unsure = s.unsure || rule != dag.AllSuccess
		s.lenient = s.lenient || !needsNoFailure(rule, len(parents))
	}
	return p.pruned(&merged)
}

// join returns what a task knows from two parents, if it waits for both or for either.
func (s standing) join(other standing, both bool) standing {
	if !both {
		s.finished, s.early = min(s.finished, other.finished), s.early || other.early || s.finished != other.finished
		s.lenient, s.racing = s.lenient || other.lenient, s.racing || other.racing
		return s
	}
	if other.finished > s.finished {
		s, other = other, s
	}
	if other.finished == s.finished {
		s.lenient, s.early = s.lenient && other.lenient, s.early && other.early
	}
	s.unsure, s.racing = s.unsure && other.unsure, s.racing && other.racing
	return s
}

// tellingParents returns the parents of a node, less those that tell it nothing
// more than the last does, as the task does whose result it is given.
func (p *plan) tellingParents(i dag.Index) []dag.Index {
	parents := p.Parents(i)
	if rule := p.Node(i).Trigger; len(parents) < 2 || rule == dag.OneSuccess || rule == dag.OneDone {
		return parents
	}
	last := parents[len(parents)-1]
	return slices.DeleteFunc(slices.Clone(parents), func(parent dag.Index) bool {
		return p.failures.inTree(parent, last) && p.skips.inTree(parent, last)
	})
}

// pruned returns q without the lanes that later ones stand for. Of those that
// have been waited for, the last stays, since its failure can be known early.
func (p *plan) pruned(q *queue) *queue {
	if len(q.lanes) < 2 || q.lanes[0].task.cluster.concurrency > 1 {
		return q
	}
	slices.SortStableFunc(q.lanes, func(a, b standing) int { return cmp.Compare(a.task.index, b.task.index) })
	last := q.lanes[len(q.lanes)-1].task
	var waited *lane
	for i, s := range q.lanes {
		if q.lanes[i].passed = p.submitsBefore(s.task, last); q.lanes[i].passed && s.finished > 0 {
			waited = s.lane
		}
	}
	q.lanes = slices.DeleteFunc(q.lanes, func(s standing) bool { return s.passed && s.lane != waited })
	return q
}

// submitsBefore reports whether a's steps are queued before those of a later task b.
func (p *plan) submitsBefore(a, b *task) bool {
	if eldest := cmp.Or(a.eldest, a); a != b && eldest.youngest != nil {
		return b.eldest == eldest || p.precedes(a, b) || p.precedes(eldest.youngest, b)
	}
	return p.precedes(a, b)
}

// drained returns a node that succeeds when a lane, and all before it, has ended.
func (p *plan) drained(s standing) *node {
	l := s.lane
	if !s.unsure || len(l.behind) == 0 {
		return p.ended(l.tail().node)
	}
	if l.drained == nil {
		parents := []*node{l.tail().node}
		for _, before := range l.behind {
			parents = append(parents, p.drained(standing{lane: before.lane, unsure: true}))
		}
		l.drained = p.noop(l.task, l.tail().ID+"_drained", dag.AllDone, parents...)
	}
	return l.drained
}

// unfinished returns the lanes that may yet be running in q, and with blocked also
// those that may be if the task that has q is blocked or skipped. Where steps run
// one at a time, the end of a lane is also that of all before it.
func (c *cluster) unfinished(q *queue, blocked bool) (lanes []standing) {
	seen := map[*lane]bool{}
	for _, s := range q.lanes {
		seen[s.lane] = true
	}
	for open := slices.Clone(q.lanes); len(open) > 0; open = open[1:] {
		s := open[0]
		if s.running() || blocked && !s.passed && (s.early || s.optional || s.strands) {
			lanes = append(lanes, s)
		}
		if c.concurrency == 1 || blocked && s.running() {
			continue
		}
		for _, before := range s.behind {
			if !seen[before.lane] {
				seen[before.lane], open = true, append(open, before)
			}
		}
	}
	return lanes
}
