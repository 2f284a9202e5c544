package schedule

import (
	"cmp"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/platform/queue"
)

// A job is a step, with what it must wait for once nothing queues it.
type job struct {
	*queue.Step
	lane   *lane
	index  int  // in the lane
	isGate bool // see batch.go

	awaits   []condition
	trigger  dag.TriggerRule
	settings dag.Dict // those that it does not inherit from its task
	watched  bool     // whether it has got the settings of a task that waits for it

	// fatal is the last job of the lane, up to this one, whose failure ends the
	// cluster. Between firstFatal and that, no other kind of failure stops the lane.
	fatal, firstFatal *job
	alive             []condition // see aliveAfter
}

// stops reports whether the job's failure cancels the steps behind it.
func (j *job) stops() bool { return j.OnFailure != queue.Continue }

func (j *job) isInline() bool { return j.index < j.lane.task.inline }

// isEntry reports whether the job takes the place of its task, with its id.
func (j *job) isEntry() bool { return j.isInline() && j.index == 0 && !j.lane.task.gated }

func (j *job) isLast() bool { return j == j.lane.last() }

// A lane is jobs of one task that run one after the other. A task has one lane,
// unless its cluster runs several steps at once.
type lane struct {
	task *task
	jobs []*job
	// firstStop and lastStop are the first and the last job that stops, if any does.
	firstStop, lastStop *job

	// predecessors is the backlog to which the lane is submitted. Ahead holds the
	// lanes that may be unfinished then, or when a failure keeps it from being submitted.
	predecessors, ahead []progress
	hasSuccessor        bool
	// mayAbandon says that a failing step or a skip can keep the lane from being
	// submitted while those ahead run on.
	mayAbandon bool
	// Unless all blockers succeed, a lane ahead has cancelled this one.
	blockers []condition

	// These ask whether the cluster has outlived the predecessors, and those of
	// their steps that had ended at the submission. See aliveOfPredecessors.
	aliveBefore, aliveAtSubmission func() []condition
}

// deal makes a job of each step, and deals the jobs out to lanes.
func (t *task) deal(steps []queue.Step) {
	slots := t.cluster.Slots
	for i := range steps {
		if i < slots {
			t.lanes = append(t.lanes, &lane{task: t})
		}
		j := &job{Step: &steps[i]}
		t.lanes[i%slots].add(j)
		t.jobs = append(t.jobs, j)
		t.cluster.steps[j.OnFailure]++
	}
	if len(t.lanes) > 1 && len(steps) > len(t.lanes) {
		t.report(fixedLanes(t))
	}
}

func (l *lane) add(j *job) {
	j.lane = l
	j.index = len(l.jobs)
	if j.index > 0 {
		j.fatal = l.last().fatal
		j.firstFatal = l.last().firstFatal
	}
	if j.OnFailure == queue.Terminate {
		if j.fatal == nil || j.fatal != l.lastStop {
			j.firstFatal = j
		}
		j.fatal = j
	}
	if j.stops() {
		l.firstStop = cmp.Or(l.firstStop, j)
		l.lastStop = j
	}
	l.jobs = append(l.jobs, j)
}

func (l *lane) last() *job { return l.jobs[len(l.jobs)-1] }

// neverStops reports whether nothing cancels a later job of the lane once the
// first has run. Each then needs only the rule one_done, by which it is skipped,
// and not blocked, if the first is blocked.
func (l *lane) neverStops() bool { return l.lastStop == nil && len(l.blockers) == 0 && len(l.jobs) > 1 }
