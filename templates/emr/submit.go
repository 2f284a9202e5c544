package emr

import (
	"cmp"
	"slices"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/partial"
	"github.com/dagmorph/dagmorph/internal/airflow/text"
	"github.com/dagmorph/dagmorph/templates/emr/internal/step"
	"github.com/dagmorph/dagmorph/templates/spark"
)

func (p *plan) lowerCreate(t *task) {
	p.begin(t, spark.CreateCluster{Cluster: t.cluster.Cluster}.Node(t.ID))
	p.makeJobs(t)
	for _, l := range t.lanes {
		p.link(l, &queue{})
		p.chain(l, 0, []*node{t.exit})
	}
	q := p.enqueue(t, &queue{})
	if t.blocking {
		p.extend(t, dag.NewNoop(t.ID+"_ended"))
		t.cluster.endWaiters, q = append(t.cluster.endWaiters, t), &queue{ender: t}
	}
	if waits, _ := flag(t.Node, "wait_for_completion"); !waits && argument(t.Node, "wait_policy") == nil {
		t.dropTimeout()
	}
	if t.result = t.exit; len(q.lanes) > 0 || q.ender != nil {
		t.cluster.leave(t, q)
	}
}

func (p *plan) lowerAdd(t *task) {
	c, q := t.cluster, p.queueAt(t.cluster, t.index)
	if q.ender != nil {
		t.refuse(dag.Errorf(dag.Pos{}, "emr-cluster-gone", "task %q adds steps after %q, by when the cluster has ended", t.ID, q.ender.ID).
			WithRemedy("Add the steps earlier. A sensor that should only wait until the cluster is ready needs target_states=[\"RUNNING\", \"WAITING\"]."))
		p.lower(t)
		return
	}
	p.makeJobs(t)
	if len(t.lanes) > 0 {
		q = p.joinQueue(t, q)
	}
	accepted, turn := p.conditions(t, q)
	front := p.frontJobs(t)
	if front == 0 || t.Trigger != dag.AllSuccess && len(accepted)+len(turn) > 0 {
		p.begin(t, dag.NewNoop(t.ID))
	}
	if front == 0 {
		p.hold(t, "_accepted", accepted...)
		accepted = []*node{t.exit}
	} else {
		p.checkSkip(t, slices.Concat(accepted, turn))
	}
	for _, l := range t.lanes {
		p.chain(l, front, slices.Concat(accepted, turn))
	}
	if t.blocking && front == 0 && len(t.lanes) > 0 {
		exit := p.extend(t, dag.NewNoop(t.ID+"_finished"))
		for _, j := range t.jobs {
			if j != nil && (!j.stops() || j == j.lane.tail()) {
				exit.follow(j.node)
			}
		}
	}
	if t.blocking || front == 0 {
		t.result = t.exit
	}
	if !t.blocking {
		t.dropTimeout()
	}
	c.leave(t, p.enqueue(t, q))
}

// makeJobs makes a job of each step, and deals the jobs out to the lanes. They are
// not yet in the fragment.
func (p *plan) makeJobs(t *task) {
	t.jobs = make([]*job, len(t.steps))
	count := 0
	for i, s := range t.steps {
		if s.Debugging {
			continue
		}
		s.Job.Cluster = t.cluster.Cluster
		n := s.Job.Node(t.ID + slug(text.Of(s.Job.Name).Known, i))
		for _, d := range s.Findings {
			if d = t.about(d); d.Severity == dag.Error && p.config.Partial {
				n, d = partial.Task(n.ID, d)
			}
			t.report(d)
		}
		if count < t.cluster.concurrency {
			t.lanes = append(t.lanes, &lane{task: t})
		}
		t.jobs[i] = &job{node: &node{Node: n}, action: s.Action}
		t.lanes[count%t.cluster.concurrency].add(t.jobs[i])
		count++
	}
	if len(t.lanes) > 1 && count > len(t.lanes) {
		t.report(dag.Notef(dag.Pos{}, "emr-concurrency", "task %q runs its %d steps in %d fixed lanes, where EMR gives each step the first place that is free", t.ID, count, len(t.lanes)))
	}
	t.placeRetries(count)
	t.placeWaiter()
}

// frontJobs returns how many of a task's jobs its children can simply wait for,
// which makes a plain chain. They can if they would wait for those jobs anyway, and
// be blocked by the failure of any.
func (p *plan) frontJobs(t *task) int {
	if len(t.lanes) != 1 || t.Role != 0 && len(t.lanes[0].jobs) > 1 {
		return 0
	}
	jobs := t.lanes[0].jobs
	count := len(jobs)
	if !t.blocking {
		children := p.Children(t.index)
		if len(children) == 0 {
			return 0
		}
		for _, child := range children {
			sensor := p.tasks[p.Node(child).ID]
			if sensor == nil || sensor.watched != t || t.jobs[sensor.position] == nil || sensor.Trigger != dag.AllSuccess || sensor.Role != 0 || acceptsFailure(sensor) {
				return 0
			}
			count = min(count, t.jobs[sensor.position].index+1)
		}
	}
	if slices.ContainsFunc(jobs[:min(count, len(jobs)-1)], func(j *job) bool { return !j.stops() }) {
		return 0
	}
	return count
}

// chain puts the jobs of a lane into the fragment, that many in front. The first
// runs if all of first succeed; each other when the one before it has ended, if the
// queue has not been cancelled by then.
func (p *plan) chain(l *lane, front int, first []*node) {
	t, open := l.task, first // open holds the nodes that must succeed
	l.skips = l.lastStop == nil && len(l.inherited) == 0 && len(l.jobs) > 1
	for i, j := range l.jobs {
		switch {
		case t.exit == nil:
			j.node = p.begin(t, j.Node)
			j.follow(open...)
		case i < front:
			j.node = p.extend(t, j.Node)
			j.follow(open...)
		case i == 0 || l.jobs[i-1].stops():
			j.node = p.start(t, j.Node, open...)
		case l.skips:
			j.Trigger = dag.OneDone // it runs if the one before it has
			j.node = p.start(t, j.Node, l.jobs[i-1].node)
		default:
			j.node = p.start(t, j.Node, slices.Concat(open, []*node{p.ended(l.jobs[i-1].node)})...)
		}
		if j.stops() {
			open = []*node{j.node}
		}
	}
}

// joinQueue returns the queue that t's steps join. Tasks with the same parents
// submit at one moment, so they are given the order of the file.
func (p *plan) joinQueue(t *task, q *queue) *queue {
	c, last := t.cluster, t.cluster.last
	c.last = t
	busy := slices.ContainsFunc(q.lanes, func(s standing) bool { return s.running() || c.concurrency > 1 && len(s.behind) > 0 })
	switch {
	case last == nil:
	case c.concurrency > 1:
		if c.actions[step.Continue] > c.concurrency && (busy || !p.precedes(last, t)) {
			t.report(overlap(t, last))
		}
	case slices.ContainsFunc(q.lanes, func(s standing) bool { return s.racing }):
		t.report(overlap(t, last))
	case p.precedes(last, t) || p.exclusive(last.index, t.index):
	case last.Trigger == t.Trigger && slices.Equal(p.Parents(last.index), p.Parents(t.index)) && p.arms[last.index] == p.arms[t.index]:
		t.report(dag.Notef(dag.Pos{}, "emr-order-chosen", "EMR runs the steps of %q and %q one at a time, in either order; those of %[1]q now run first", last.ID, t.ID).
			WithRemedy("Add an edge between the two tasks to choose the order."))
		t.eldest = cmp.Or(last.eldest, last)
		t.eldest.youngest = t
		return &queue{lanes: []standing{{lane: last.lanes[0], lenient: slices.ContainsFunc(q.lanes, func(s standing) bool { return s.lenient })}}}
	default:
		t.report(overlap(t, last))
	}
	if c.endsItself && c.hidden == "" && len(q.lanes) > 0 && !busy {
		t.report(dag.Warningf(dag.Pos{}, "emr-cluster-may-end", "task %q adds steps when the queue is empty, by when the cluster may have ended on EMR; it now stays for them", t.ID).
			WithRemedy("Set KeepJobFlowAliveWhenNoSteps, and terminate the cluster in a task."))
	}
	return q
}

func overlap(t, other *task) dag.Diagnostic {
	return dag.Warningf(dag.Pos{}, "emr-steps-overlap", "the steps of %q and %q share a queue on EMR, in an order that the DAG leaves open; they may now run at once, and a failure of one cancels none of the other's", other.ID, t.ID).
		WithRemedy("If they must not overlap, add an edge between the two tasks, or put both in a pool with one slot.")
}

// conditions returns what must succeed for the cluster to accept t's steps, and
// what else must for their turn to come. It links t's lanes to those before them.
func (p *plan) conditions(t *task, q *queue) (accepted, turn []*node) {
	c := t.cluster
	var blockers []*node
	for _, s := range q.lanes {
		accepted = append(accepted, p.aliveNow(s)...)
		if s.passed && s.lenient && s.firstStop != nil && s.finished > s.firstStop.index {
			t.report(cancelsOtherwise(t, s.task))
		}
		if c.concurrency > 1 || !s.running() || len(t.lanes) == 0 {
			continue
		}
		own := p.blockers(t, s)
		if blockers = append(blockers, own...); len(own) != 1 || own[0] != s.tail().node {
			turn = append(turn, p.drained(s))
		}
	}
	for _, l := range t.lanes {
		p.link(l, q)
		l.inherited = blockers
	}
	return append(accepted, p.needs(t, c.creator)...), append(turn, blockers...)
}

// blockers returns the nodes that all succeed unless a step of s, or one before
// it, cancels t's steps. That takes a failure after t has submitted them.
func (p *plan) blockers(t *task, s standing) []*node {
	open := s.lastStop != nil && s.finished <= s.lastStop.index
	inherited := s.inherited
	if s.finished > 0 {
		inherited = nil
	}
	if s.lenient && s.firstStop != nil && (s.early || open && s.finished > s.firstStop.index) || s.unsure && len(s.inherited) > 0 {
		t.report(cancelsOtherwise(t, s.task))
	}
	switch {
	case !open:
		return inherited
	case s.unsure:
		return []*node{p.survived(s.firstStop, s.lastStop)}
	}
	return []*node{s.lastStop.node}
}

func cancelsOtherwise(t, earlier *task) dag.Diagnostic {
	return dag.Warningf(dag.Pos{}, "emr-failure-differs", "task %q may start after a failure or a skip, while earlier steps are still queued; if one of those fails, its steps may be cancelled otherwise than on EMR", t.ID).
		WithRemedy("Wait for the last step of %q before this task.", earlier.ID)
}

// enqueue returns the queue as it is when t has submitted its steps to q.
func (p *plan) enqueue(t *task, q *queue) *queue {
	if len(t.lanes) == 0 {
		return q
	}
	t.cluster.lanes, t.cluster.last = append(t.cluster.lanes, t.lanes...), t
	q = &queue{}
	for _, l := range t.lanes {
		s := standing{lane: l}
		if t.blocking {
			s.finished, s.early = len(l.jobs), t.exit != l.tail().node
		}
		q.lanes = append(q.lanes, s)
	}
	return q
}
