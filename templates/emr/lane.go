package emr

import (
	"cmp"

	"github.com/dagmorph/dagmorph/templates/emr/internal/step"
)

// A job is a step of the source as a node of the result.
type job struct {
	*node
	action  step.Action
	lane    *lane
	index   int  // in the lane
	watched bool // whether it has got the settings of a task that waits for it

	// fatal is the last job of the lane, up to this one, whose failure ends the
	// cluster. Between firstFatal and that, no other kind of failure stops the lane.
	fatal, firstFatal *job
	alive             []*node        // see plan.aliveAfter
	survived          map[*job]*node // see plan.survived
}

// stops reports whether the job's failure cancels the steps behind it.
func (j *job) stops() bool { return j.action != step.Continue }

// A lane is jobs of one task that run one after the other. A task has one lane,
// unless its cluster runs several steps at once.
type lane struct {
	task *task
	jobs []*job
	// firstStop and lastStop are the first and the last job that stops, if any does.
	firstStop, lastStop *job

	// after is the queue to which the lane is submitted, and behind holds the
	// lanes that may be unfinished when it is, or when a failure keeps it from that.
	after, behind []standing
	superseded    bool // whether another lane joins a queue that holds it
	// strands says that a failing step or a skip can keep the lane from being
	// submitted while those run on.
	strands bool
	// Unless every one of inherited succeeds, a lane before it has cancelled this one.
	inherited []*node
	// skips says that the later jobs are skipped, and not blocked, if the first is blocked.
	skips bool

	drained              *node
	alive, aliveAtSubmit func() []*node
}

func (l *lane) add(j *job) {
	if j.lane, j.index = l, len(l.jobs); j.index > 0 {
		j.fatal, j.firstFatal = l.tail().fatal, l.tail().firstFatal
	}
	if j.action == step.Terminate {
		if j.fatal == nil || j.fatal != l.lastStop {
			j.firstFatal = j
		}
		j.fatal = j
	}
	if l.jobs = append(l.jobs, j); j.stops() {
		l.firstStop, l.lastStop = cmp.Or(l.firstStop, j), j
	}
}

func (l *lane) tail() *job { return l.jobs[len(l.jobs)-1] }
