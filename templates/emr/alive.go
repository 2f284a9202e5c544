package emr

import (
	"slices"
	"sync"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/templates/emr/internal/step"
)

// The functions here return nodes of which one is blocked if a failing step has
// ended the cluster, and which all succeed otherwise.

// aliveAtEnd asks that of a lane and of all before it. Sure says that whoever
// asks is blocked anyway if the lane's first job is.
func (p *plan) aliveAtEnd(s standing, sure bool) []*node {
	if sure && s.tail().fatal != nil && s.tail().firstFatal == s.firstStop && len(s.after) == 0 {
		return []*node{s.tail().fatal.node}
	}
	return p.aliveAfter(s.tail())
}

// aliveNow asks that of the steps that are known to have ended.
func (p *plan) aliveNow(s standing) []*node {
	switch {
	case !s.lenient:
		return nil
	case s.finished > 0:
		return p.aliveAfter(s.jobs[s.finished-1])
	}
	return s.aliveAtSubmit()
}

// aliveAfter asks that of a job and of all before it.
func (p *plan) aliveAfter(j *job) []*node {
	l, first, last := j.lane, j.firstFatal, j.fatal
	if last == nil {
		return l.alive()
	}
	if last.alive == nil {
		before := l.alive
		if first.index > 0 {
			before = func() []*node { return p.aliveAfter(l.jobs[first.index-1]) }
		}
		last.alive = p.joined(l.task, append([]*node{p.survived(first, last)}, before()...))
	}
	return last.alive
}

// link tells a lane of the queue that it joins. The nodes that ask about that
// queue are made only if something needs them.
func (p *plan) link(l *lane, q *queue) {
	ask := func(of func(standing) []*node) func() []*node {
		return sync.OnceValue(func() (nodes []*node) {
			if l.task.cluster.actions[step.Terminate] > 0 {
				for _, s := range q.lanes {
					nodes = append(nodes, of(s)...)
				}
			}
			return p.joined(l.task, nodes)
		})
	}
	l.after, l.behind = q.lanes, l.task.cluster.unfinished(q, true)
	for _, s := range q.lanes {
		s.superseded = true
	}
	l.strands = len(l.behind) > 0 && slices.ContainsFunc(q.lanes, func(s standing) bool {
		return s.finished > 0 || s.strands || p.skipOf[l.task.index] > s.task.index || len(p.clusters) > 1
	})
	l.alive = ask(func(s standing) []*node { return p.aliveAfter(s.tail()) })
	l.aliveAtSubmit = ask(func(s standing) []*node {
		s.lenient = true
		return p.aliveNow(s)
	})
}

// joined returns a few nodes that all succeed if all of nodes do.
func (p *plan) joined(t *task, nodes []*node) []*node {
	if len(nodes) <= 2 {
		return nodes
	}
	return []*node{p.noop(t, t.ID+"_cluster_alive", dag.AllSuccess, nodes...)}
}

// survived returns a node that is blocked only if a job from first to last has
// itself failed, and not if they were blocked or skipped. One that fails must
// block the last.
func (p *plan) survived(first, last *job) *node {
	if last.survived[first] == nil {
		unrun := p.watch(p.watch(first.node, dag.OneDone, "_ran"), dag.AllSkipped, "_not")
		if last.survived == nil {
			last.survived = map[*job]*node{}
		}
		last.survived[first] = p.noop(last.owner, last.ID+"_survived", dag.OneSuccess, last.node, unrun)
	}
	return last.survived[first]
}
