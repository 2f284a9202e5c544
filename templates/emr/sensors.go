package emr

import (
	"slices"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/templates/emr/internal/step"
)

// acceptsFailure reports whether a step sensor passes when its step fails.
func acceptsFailure(sensor *task) bool {
	targets, _ := states(sensor.Node, "target_states")
	return slices.Contains(targets, "FAILED")
}

// beginSensor makes a sensor a no-op, which fails only by being blocked.
func (p *plan) beginSensor(t *task) {
	p.begin(t, dag.NewNoop(t.ID))
	t.keepPast()
	for _, name := range []string{"soft_fail", "never_fail", "silent_fail"} {
		if set, known := flag(t.Node, name); set || !known {
			t.sensorDiffers("its %s is lost: a job that fails now blocks it", name)
		}
	}
	if deferred, _ := flag(t.Node, "deferrable"); deferred && !defaultTargets(t) {
		t.sensorDiffers("once deferred it ignored its target_states, and now it follows them")
	}
}

func defaultTargets(sensor *task) bool {
	targets, _ := states(sensor.Node, "target_states")
	return len(targets) == 0 || slices.Equal(targets, []string{"COMPLETED"}) || slices.Equal(targets, []string{"TERMINATED"})
}

// lowerStepSensor makes the sensor a no-op below the job that it watches.
func (p *plan) lowerStepSensor(t *task) {
	p.beginSensor(t)
	if t.watched == nil || t.watched.refusal != nil || t.watched.jobs[t.position] == nil {
		return
	}
	j, q := t.watched.jobs[t.position], p.queueAt(t.cluster, t.index)
	targets, known := states(t.Node, "target_states", "COMPLETED")
	failures, knownToo := states(t.Node, "failed_states", "CANCELLED", "FAILED")
	if !known || !knownToo {
		t.refuse(unknownSetting(t, "target_states or failed_states"))
		return
	}
	accepts := acceptsFailure(t)
	cancellable := len(j.lane.inherited) > 0 || j.lane.firstStop != nil && j.lane.firstStop.index < j.index
	switch {
	case !slices.Contains(targets, "COMPLETED") || slices.Contains(targets, "RUNNING") || slices.Contains(targets, "PENDING"):
		t.sensorDiffers("its target_states are %v; it now waits until the step has ended", targets)
	case cancellable && accepts != slices.Contains(targets, "CANCELLED"), !accepts && !slices.Contains(failures, "FAILED"):
		t.sensorDiffers("it tells a failed step from a cancelled one, or waits on after a failure; it now takes both as it takes its target_states %v", targets)
	}

	if everyStep(t) != nil {
		p.watchEvery(t, q)
		return
	}
	s, _ := q.find(j.lane)
	direct := t.Trigger == dag.AllSuccess && p.HasEdge(t.watched.index, t.index)
	switch {
	case direct && !j.background, t.watched.blocking: // what the task that adds the step became waits for it
	case accepts:
		p.hold(t, "_seen", p.ended(j.node))
	case j.lane.skips && !direct: // that skip could outrun the failure
		p.hold(t, "_seen", j.node, t.watched.result)
	default:
		p.hold(t, "_seen", j.node)
	}
	p.hold(t, "_seen", p.needs(t, t.watched)...)
	t.handOver(j.lane.jobs[:j.index+1], !accepts)

	if t.watched.blocking {
		return
	}
	// An earlier wait can block this one, and a later step can outlast this one.
	early, late := s.early || len(p.clusters) > 1 && (!direct || len(p.Parents(t.index)) > 1), false
	for _, other := range q.lanes {
		early = early || other.finished > 0
		late = late || other.lane == j.lane && other.finished > j.index+1 || other.finished > 0 && other.task.index > t.watched.index
	}
	if late && !j.stops() && !accepts {
		t.sensorDiffers("it is blocked as soon as its step fails, where on EMR it first waited for later steps")
	}
	if s.finished <= j.index+1 {
		s = p.waited(t, j.lane, j.index+1)
		s.lenient, s.early = accepts, early
	}
	t.cluster.leave(t, p.pruned(q.with(s)))
}

// watchEvery makes one no-op of a sensor that is mapped over all the steps of a task.
func (p *plan) watchEvery(t *task, q *queue) {
	submitter, accepts := t.watched, acceptsFailure(t)
	early := len(submitter.lanes) > 1 // whether a failure blocks it while other jobs run on
	for _, l := range submitter.lanes {
		for _, j := range l.jobs {
			switch early = early || !j.stops() && j != l.tail(); {
			case j.stops() && j != l.tail():
			case accepts:
				p.hold(t, "_seen", p.ended(j.node))
			default:
				p.hold(t, "_seen", j.node)
			}
		}
		t.handOver(l.jobs, !accepts)
	}
	if submitter.result != nil {
		p.hold(t, "_seen", submitter.result)
	}
	for _, child := range p.Children(t.index) {
		n := p.Node(child)
		several := len(submitter.jobs) > 1 && (n.Trigger == dag.OneSuccess || n.Trigger == dag.AllFailed || n.Trigger == dag.AllDoneMinOneSuccess)
		if several || early && !accepts && !needsNoFailure(n.Trigger, 2) && !n.Class.Is(terminateClass) {
			t.sensorDiffers("%q saw one sensor for each step, and now sees one task, which the first failure blocks", n.ID)
		}
	}
	early = early || len(p.clusters) > 1 || slices.ContainsFunc(q.lanes, func(s standing) bool { return s.finished > 0 })
	for _, l := range submitter.lanes {
		s := p.waited(t, l, len(l.jobs))
		s.lenient, s.early = accepts, early
		q = q.with(s)
	}
	t.cluster.leave(t, p.pruned(q))
}

// waited returns the standing of a lane when t has waited for that many of its jobs.
func (p *plan) waited(t *task, l *lane, jobs int) standing {
	return standing{lane: l, finished: jobs, optional: p.skipOf[t.index] > l.task.index}
}

func (t *task) sensorDiffers(format string, args ...any) {
	t.report(t.about(dag.Warningf(dag.Pos{}, "emr-sensor-differs", format, args...)).
		WithRemedy("Check the tasks below it, and say in their trigger rules what should follow a failure."))
}

// lowerClusterSensor makes the sensor a no-op below whatever the cluster must
// have done to reach the state that it waits for.
func (p *plan) lowerClusterSensor(t *task) {
	p.beginSensor(t)
	c, q := t.cluster, p.queueAt(t.cluster, t.index)
	targets, known := states(t.Node, "target_states", "TERMINATED")
	waitsFor := func(states ...string) bool {
		return slices.ContainsFunc(states, func(state string) bool { return slices.Contains(targets, state) })
	}
	p.hold(t, "_seen", p.needs(t, c.creator)...)
	failures, knownToo := states(t.Node, "failed_states", "TERMINATED_WITH_ERRORS")
	if c.actions[step.Terminate] > 0 && knownToo && !slices.Contains(failures, "TERMINATED_WITH_ERRORS") && !waitsFor("TERMINATED_WITH_ERRORS") {
		t.sensorDiffers("it waited on when a failing step ended the cluster; it is now blocked by that failure")
	}
	switch {
	case !known:
		t.refuse(unknownSetting(t, "target_states"))
	case waitsFor("STARTING", "BOOTSTRAPPING", "RUNNING"): // the cluster is ready when it has been created
		for _, s := range q.lanes {
			p.hold(t, "_seen", p.aliveNow(s)...)
		}
	case waitsFor("WAITING"):
		if c.idleWaiters = append(c.idleWaiters, t); c.endsItself && c.hidden == "" && !waitsFor("TERMINATED") {
			t.sensorDiffers("it waits for the state WAITING of a cluster that ends when it is idle; it now waits for the jobs")
		}
		idle := &queue{ender: q.ender}
		for _, s := range c.unfinished(q, false) {
			p.hold(t, "_seen", p.drained(s))
			t.handOver(s.jobs, false)
		}
		for _, s := range q.lanes {
			if !waitsFor("TERMINATED_WITH_ERRORS") && (s.lenient || s.running()) {
				p.hold(t, "_seen", p.aliveAtEnd(s, !s.unsure)...)
			}
			ended := p.waited(t, s.lane, len(s.jobs))
			ended.lenient, ended.idle, ended.early = true, true, s.early || len(p.tellingParents(t.index)) > 1
			idle.lanes = append(idle.lanes, ended)
		}
		c.leave(t, idle)
	default:
		c.endWaiters = append(c.endWaiters, t)
		t.before = q
		c.leave(t, &queue{ender: t})
	}
}
