package emr

import (
	"slices"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/templates/emr/internal/step"
	"github.com/dagmorph/dagmorph/templates/spark"
)

// lowerTerminate deletes the cluster, once the jobs submitted before have ended.
func (p *plan) lowerTerminate(t *task) {
	c, q := t.cluster, p.queueAt(t.cluster, t.index)
	// Unless a failure stops all the work that there is, some may outlive it.
	outlives := c.actions[step.Continue] > 0 && c.jobs() > 1 || len(p.clusters) > 1
	var running []*node
	for _, s := range c.unfinished(q, false) {
		switch {
		case t.Trigger == dag.OneFailed || t.Trigger == dag.AllFailed: // it is meant to cut the work short
			if outlives && (s.open() || s.strands) {
				t.report(cutsShort(t, s.task))
			}
		case c.refused && !p.config.Partial: // that may be the task that waits
		case s.finished < len(s.jobs) || s.open() && outlives || s.unsure && s.strands:
			if s.finished < len(s.jobs) || s.open() && outlives || !q.sawEnd(s.behind) {
				t.report(dag.Warningf(dag.Pos{}, "emr-terminate-waits", "on EMR, task %q can cancel steps of %q that have not ended; it now waits for them", t.ID, s.task.ID).
					WithRemedy("Watch the last step directly before it, as with xcom_pull(task_ids=%q)[-1], or remove the steps that should not run.", s.task.ID))
			}
			running = append(running, p.drained(s))
		}
	}
	remove := spark.DeleteCluster{Cluster: c.Cluster}.Node(t.ID + "_delete")
	if len(running) == 0 || t.Trigger == dag.AllSuccess || t.Trigger == dag.AllDone || t.Trigger == dag.AllDoneSetupSuccess {
		p.begin(t, remove).follow(running...)
	} else {
		p.begin(t, dag.NewNoop(t.ID))
		p.extend(t, remove).follow(running...)
	}
	if !t.Role.Has(dag.Teardown) && t.Trigger != dag.OneDone {
		// On EMR the task failed if no cluster had been created. A delete succeeds
		// then, which must neither start its children nor turn the run green.
		created := p.needs(t, c.creator)
		if created != nil && (len(p.Children(t.index)) > 0 || !p.failsRun[c.creator.index] || p.skipOf[c.creator.index] >= 0) {
			p.extend(t, dag.NewNoop(t.ID+"_had_cluster")).follow(created...)
		}
	}
	if waits, _ := flag(t.Node, "deferrable"); !waits {
		t.dropTimeout()
	}
	c.enders = append(c.enders, t)
	c.leave(t, &queue{q.lanes, t})
}

func cutsShort(ender, submitter *task) dag.Diagnostic {
	return dag.Warningf(dag.Pos{}, "emr-terminate-races", "task %q can end the cluster before the steps of %q have ended; EMR cancelled those, and jobs now fail or, on a platform without clusters, run on", ender.ID, submitter.ID).
		WithRemedy("Put it below a task that waits for those steps, with the rule all_done.")
}

// findRaces warns of the tasks that end c, or wait until it is idle, in no set
// order with a task that adds steps. It notes the steps that nothing waits for.
func (p *plan) findRaces(c *cluster) {
	followed := map[*task]bool{}
	for _, l := range c.lanes {
		for _, s := range l.after {
			followed[s.task] = followed[s.task] || p.precedes(s.task, l.task)
		}
	}
	last := slices.DeleteFunc(slices.Clone(c.lanes), func(l *lane) bool { return followed[l.task] })
	for _, l := range last {
		if !l.task.blocking && !l.tail().watched && len(c.enders)+len(c.endWaiters) == 0 && !c.refused {
			l.task.report(dag.Notef(dag.Pos{}, "emr-unwatched", "nothing waited for the last step of task %q; the run now lasts until its job ends, and still succeeds if that fails", l.task.ID).
				WithRemedy("To have such a failure fail the run, add the steps with wait_for_completion=True."))
		}
	}
	for _, t := range slices.Concat(c.enders, c.idleWaiters) {
		at := slices.IndexFunc(last, func(l *lane) bool {
			return !p.precedes(l.task, t) && !p.precedes(t, l.task) && !p.exclusive(l.task.index, t.index)
		})
		switch {
		case at < 0:
		case t.kind == terminateClass:
			t.report(cutsShort(t, last[at].task))
		default:
			t.sensorDiffers("it also waited for the steps of %q if those came first, and now it does not", last[at].task.ID)
		}
	}
}

// awaitEnd makes each task that waits for the end of c wait for all its jobs, and
// fail if one of them has ended the cluster.
func (p *plan) awaitEnd(c *cluster) {
	for _, t := range c.endWaiters {
		ends := c.endsItself || c.Existing || c.IdleSeconds != nil ||
			slices.ContainsFunc(c.enders, func(ender *task) bool { return !p.precedes(t, ender) })
		switch {
		case c.hidden != "" && len(c.enders) == 0 && c.jobs() == 0:
			t.refuse(dag.Errorf(dag.Pos{}, "emr-steps-unknown", "task %q waits for the work of a cluster whose steps can only be in %s", t.ID, c.hidden).
				WithRemedy("Write the steps out in the DAG file, or copy the connection's extras to emr.connections in the configuration."))
			continue
		case !ends && c.hidden == "":
			t.refuse(dag.Errorf(dag.Pos{}, "emr-cluster-never-ends", "task %q waits for the end of a cluster that is kept alive and that nothing terminates before it, so on EMR it can only time out", t.ID).
				WithRemedy(`Set KeepJobFlowAliveWhenNoSteps to False, or wait for target_states=["WAITING"].`))
			continue
		case !c.endsItself && !slices.ContainsFunc(c.enders, func(ender *task) bool { return p.precedes(ender, t) }):
			t.sensorDiffers("it waited until something else ended the cluster; it now waits only for the jobs of this DAG")
		}
		targets, _ := states(t.Node, "target_states")
		for _, l := range c.lanes {
			if p.precedes(t, l.task) {
				continue
			}
			var alive []*node
			if !slices.Contains(targets, "TERMINATED_WITH_ERRORS") {
				s, sure := standing{lane: l}, l.task == t
				if t.before != nil {
					s, sure = t.before.find(l)
				}
				alive = p.aliveAtEnd(s, sure && !s.unsure)
			}
			if !slices.Contains(alive, l.tail().node) {
				alive = append(slices.Clip(alive), p.ended(l.tail().node))
			}
			p.hold(t, "_seen", alive...)
			if t != l.task {
				t.handOver(l.jobs, false)
			}
		}
	}
}

// cleanUp deletes c wherever EMR would have ended it without a task.
func (p *plan) cleanUp(c *cluster) {
	t, fatal := c.creator, c.actions[step.Terminate] > 0
	if t == nil && fatal && len(c.lanes) > 0 {
		c.lanes[0].task.report(dag.Warningf(dag.Pos{}, "emr-cluster-stays", "a failing step ended the existing cluster %q on EMR; a failing job leaves it running", c.ID).
			WithRemedy("If it should go, terminate it in a task with the rule one_failed."))
	}
	if t == nil || t.refusal != nil || !c.endsItself && !fatal || slices.ContainsFunc(c.enders, p.alwaysRuns) {
		return
	}
	remove := spark.DeleteCluster{Cluster: c.Cluster}.Node(t.ID + "_cleanup")
	for _, name := range pastSettings() { // no earlier run may keep a cluster alive
		if t.Attrs.Get(name) != nil {
			remove.Attrs = remove.Attrs.With(name, dag.Bool(false))
		}
	}
	ended := slices.ContainsFunc(c.enders, func(ender *task) bool { return p.skipOf[ender.index] == p.skipOf[t.index] })
	if !c.endsItself && (!ended || c.Shared) { // it may be meant to outlive the run
		var alive []*node
		for _, l := range c.lanes {
			alive = append(alive, p.aliveAtEnd(standing{lane: l}, len(c.lanes) == 1 && len(p.clusters) == 1 && !c.Shared)...)
		}
		if len(alive) > 0 {
			p.start(t, remove, t.nodes[0], p.noop(t, t.ID+"_step_failed", dag.OneFailed, alive...))
		}
		return
	}
	t.report(dag.Notef(dag.Pos{}, "emr-cleanup", "EMR could end the cluster of task %q by itself, so a teardown now deletes it after its jobs, however they end", t.ID))
	remove.Role, remove.Trigger = dag.Teardown, dag.AllDoneSetupSuccess
	teardown := p.start(t, remove, t.nodes[0])
	for _, l := range c.lanes {
		teardown.follow(l.tail().node)
	}
	for _, ender := range c.enders {
		teardown.follow(ender.exit)
	}
	for _, id := range c.users {
		teardown.follow(&node{Node: dag.Node{ID: id}})
	}
}

// alwaysRuns reports whether nothing can block or skip a task.
func (p *plan) alwaysRuns(t *task) bool {
	return t.Role.Has(dag.Teardown) || t.Trigger == dag.AllDone && !belowBranch(p.Graph, t.index) && t.index < p.firstShortCircuit
}
