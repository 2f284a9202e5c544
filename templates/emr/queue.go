package emr

import (
	"slices"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/templates/emr/internal/step"
)

// A job is a step of the source as a node of the result.
type job struct {
	*node
	action  step.Action
	lane    *lane
	index   int  // in the lane
	watched bool // whether it has got the settings of a task that waits for it
}

// stops reports whether the job's failure cancels the steps behind it.
func (j *job) stops() bool { return j.action != step.Continue }

// A lane is jobs of one task that run one after the other. A task has one lane,
// unless its cluster runs several steps at once.
type lane struct {
	task *task
	jobs []*job
	// after holds the lanes that were submitted last before this one, and behind
	// those of them that may be unfinished when this one is submitted.
	after, behind []*lane
	// lastStop is the index of the last job that stops, or -1. Unless every one of
	// blockers succeeds, the queue has been cancelled by the end of the lane.
	lastStop int
	blockers []*node
	// inherited says that a lane before this one can cancel it.
	inherited bool

	drained *node
	alive   []*node
	checked bool // whether alive is computed
}

func (l *lane) tail() *job { return l.jobs[len(l.jobs)-1] }

// A standing is what is known of a lane when some task starts.
type standing struct {
	*lane
	finished int // how many of its jobs have ended
	// unsure says that the task may start although the lane was never submitted,
	// and lenient that it may start although a job that was waited for has failed.
	unsure, lenient bool
	// early says that such a failure can end the wait before those jobs have ended.
	early bool
}

// running reports whether jobs of the lane, or before it, may yet be running.
func (s standing) running() bool {
	return s.finished < len(s.jobs) || s.lenient && s.early || s.unsure && len(s.behind) > 0
}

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

// with returns q with s as the standing of its lane.
func (q *queue) with(s standing) *queue {
	lanes := slices.DeleteFunc(slices.Clone(q.lanes), func(old standing) bool { return old.lane == s.lane })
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
	rule, parents := p.Node(i).Trigger, p.Parents(i)
	if len(parents) == 1 && (rule == dag.AllSuccess || rule == dag.OneSuccess) {
		return p.queueAfter(c, parents[0])
	}
	var (
		merged  queue
		places  = map[*lane]int{}
		parts   []int // by lane: how many parents know it
		waitAll = !slices.Contains([]dag.TriggerRule{dag.OneSuccess, dag.OneFailed, dag.OneDone, dag.Always}, rule) || len(parents) == 1 && rule != dag.Always
	)
	for _, parent := range parents {
		q := p.queueAfter(c, parent)
		if q.ender != nil && rule == dag.AllSuccess {
			merged.ender = q.ender
		}
		for _, s := range q.lanes {
			at, known := places[s.lane]
			if !known {
				places[s.lane], merged.lanes, parts = len(merged.lanes), append(merged.lanes, s), append(parts, 1)
				continue
			}
			parts[at]++
			switch old := &merged.lanes[at]; {
			case !waitAll:
				old.finished, old.lenient, old.early = min(old.finished, s.finished), old.lenient || s.lenient, old.early || s.early
			case s.finished > old.finished:
				s.unsure = s.unsure && old.unsure
				*old = s
			case s.finished == old.finished:
				old.unsure, old.lenient, old.early = old.unsure && s.unsure, old.lenient && s.lenient, old.early && s.early
			default:
				old.unsure = old.unsure && s.unsure
			}
		}
	}
	for at := range merged.lanes {
		s := &merged.lanes[at]
		if !waitAll && (rule == dag.Always || parts[at] < len(parents) && p.arms[s.task.index] == p.arms[i]) {
			s.finished = 0 // another parent may start the task first
		}
		// A task that waits for all its parents to succeed is blocked by the first that fails.
		s.early = s.early || len(parents) > 1 && rule != dag.AllDone && rule != dag.AllDoneSetupSuccess
		s.unsure = s.unsure || rule != dag.AllSuccess
		s.lenient = s.lenient || rule != dag.AllSuccess && rule != dag.NoneFailed && rule != dag.NoneFailedMinOneSuccess &&
			(rule != dag.OneSuccess || p.arms[s.task.index] == p.arms[i])
	}
	return &merged
}

// drained returns a node that succeeds when a lane, and all before it, has ended.
func (p *plan) drained(l *lane) *node {
	if len(l.behind) == 0 {
		return p.ended(l.tail().node)
	}
	if l.drained == nil {
		parents := []*node{l.tail().node}
		for _, before := range l.behind {
			parents = append(parents, p.drained(before))
		}
		l.drained = p.noop(l.task, l.tail().ID+"_drained", dag.AllDone, parents...)
	}
	return l.drained
}

// alive returns nodes of which one fails if a step of the lane, or of one before
// it, has ended the cluster. If the lane is sure to be submitted, that may be
// the step's own job.
func (p *plan) alive(l *lane, sure bool) []*node {
	c := l.task.cluster
	if c.actions[step.Terminate] == 0 {
		return nil
	}
	// Where only the end of the cluster can block a job, it is enough to ask the
	// last. Elsewhere a job that was blocked must be told from one that failed.
	simple := len(p.clusters) == 1 && c.actions[step.Cancel] == 0 && (c.actions[step.Continue] == 0 || c.submissions == 1)
	if simple && sure && l.lastStop >= 0 && len(l.after) == 0 {
		return []*node{l.jobs[l.lastStop].node}
	}
	if l.checked {
		return l.alive
	}
	for _, before := range l.after {
		l.alive = append(l.alive, p.alive(before, false)...)
	}
	for _, j := range l.jobs {
		switch {
		case j.action != step.Terminate:
		case !simple:
			notRun := p.watch(p.watch(j.node, dag.OneDone, "_ran"), dag.AllSkipped, "_not")
			l.alive = append(l.alive, p.noop(l.task, j.ID+"_survived", dag.OneSuccess, j.node, notRun))
		case j.index == l.lastStop:
			l.alive = append(l.alive, p.notFailed(j.node))
		}
	}
	if len(l.alive) > 2 {
		l.alive = []*node{p.noop(l.task, l.task.ID+"_cluster_alive", dag.AllSuccess, l.alive...)}
	}
	l.checked = true
	return l.alive
}

// unfinished returns the lanes that may yet be running in q. Where steps run one
// at a time, the end of a lane is also that of all before it.
func (c *cluster) unfinished(q *queue) (lanes []standing) {
	seen := map[*lane]bool{}
	for _, s := range q.lanes {
		seen[s.lane] = true
	}
	for open := slices.Clone(q.lanes); len(open) > 0; open = open[1:] {
		if open[0].running() {
			lanes = append(lanes, open[0])
			continue
		}
		for _, before := range open[0].behind {
			if c.concurrency > 1 && !seen[before] {
				seen[before], open = true, append(open, standing{lane: before})
			}
		}
	}
	return lanes
}
