package emr

import (
	"slices"

	"github.com/dagmorph/dagmorph/dag"
)

// acceptsFailure reports whether a step sensor passes when its step fails.
func acceptsFailure(sensor *task) bool {
	targets, _ := states(sensor.Node, "target_states")
	return slices.Contains(targets, "FAILED")
}

// lowerStepSensor makes the sensor a no-op below the job that it watches.
func (p *plan) lowerStepSensor(t *task) {
	p.begin(t, dag.NewNoop(t.ID))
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
	cancellable := j.lane.inherited || slices.ContainsFunc(j.lane.jobs[:j.index], (*job).stops)
	switch {
	case !slices.Contains(targets, "COMPLETED") || slices.Contains(targets, "RUNNING") || slices.Contains(targets, "PENDING"):
		t.sensorDiffers("its target_states are %v; it now waits until the step has ended", targets)
	case cancellable && accepts != slices.Contains(targets, "CANCELLED"), !accepts && !slices.Contains(failures, "FAILED"):
		t.sensorDiffers("it tells a failed step from a cancelled one, or waits on after a failure; it now takes both as it takes its target_states %v", targets)
	}
	if never, _ := flag(t.Node, "never_fail"); never {
		t.sensorDiffers("never_fail skipped it when the step failed; it is now blocked by that failure")
	}

	s, _ := q.find(j.lane)
	direct := t.Trigger == dag.AllSuccess && p.HasEdge(t.watched.index, t.index)
	switch {
	case accepts:
		p.hold(t, "_seen", p.ended(j.node))
	case direct && !j.background: // its parent is that job, or follows it
	case j.Trigger == dag.OneDone && j.index > 0 && !direct:
		// Such a job is skipped if it was never submitted, for whatever reason.
		p.hold(t, "_seen", j.node, t.watched.nodes[0])
	default:
		p.hold(t, "_seen", j.node)
	}
	t.handOver(j.lane.jobs[:j.index+1], !accepts)

	if s.finished <= j.index+1 {
		s = standing{lane: j.lane, finished: j.index + 1, lenient: accepts, early: !direct || len(p.Parents(t.index)) > 1}
	}
	t.cluster.leave(t, q.with(s))
}

func (t *task) sensorDiffers(format string, args ...any) {
	t.report(t.about(dag.Warningf(dag.Pos{}, "emr-sensor-differs", format, args...)).
		WithRemedy("Check the tasks below it, and say in their trigger rules what should follow a failure."))
}

// lowerClusterSensor makes the sensor a no-op below whatever the cluster must
// have done to reach the state that it waits for.
func (p *plan) lowerClusterSensor(t *task) {
	p.begin(t, dag.NewNoop(t.ID))
	c, q := t.cluster, p.queueAt(t.cluster, t.index)
	targets, known := states(t.Node, "target_states", "TERMINATED")
	waitsFor := func(states ...string) bool {
		return slices.ContainsFunc(states, func(state string) bool { return slices.Contains(targets, state) })
	}
	switch {
	case !known:
		t.refuse(unknownSetting(t, "target_states"))
	case waitsFor("STARTING", "BOOTSTRAPPING", "RUNNING"): // the cluster is ready when it has been created
		for _, s := range q.lanes {
			if s.lenient {
				p.hold(t, "_seen", p.alive(s.lane, false)...)
			}
		}
	case waitsFor("WAITING"):
		idle := &queue{ender: q.ender}
		for _, s := range c.unfinished(q) {
			p.hold(t, "_seen", p.drained(s.lane))
			t.handOver(s.jobs, false)
		}
		for _, s := range q.lanes {
			if !waitsFor("TERMINATED_WITH_ERRORS") && (s.lenient || s.running()) {
				p.hold(t, "_seen", p.alive(s.lane, !s.unsure)...)
			}
			idle.lanes = append(idle.lanes, standing{lane: s.lane, finished: len(s.jobs), lenient: true})
		}
		c.leave(t, idle)
	default:
		c.endWaiters = append(c.endWaiters, t)
		t.before = q
		c.leave(t, &queue{ender: t})
	}
}
