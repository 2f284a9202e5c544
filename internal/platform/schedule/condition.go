package schedule

import (
	"slices"
	"sync"

	"github.com/dagmorph/dagmorph/dag"
)

// A condition is a statement about the queue for which a task can wait. It comes
// true, fails or is skipped as a task does. The simplest are the success of a job
// or a task; the others are spelled out by no-ops, as their definitions say.
type condition struct {
	kind       conditionKind
	task       *task
	first, job *job
	parts      *[]condition // of clusterAlive
}

type conditionKind uint8

const (
	_ conditionKind = iota
	jobSucceeded
	taskSubmitted // its steps are in the queue, or its cluster is there
	taskFinished  // it has awaited them
	jobEnded      // in any way
	laneDrained   // the job has ended, and so have the lanes ahead of it
	jobRan        // it has succeeded or failed, and was not blocked or skipped
	jobNeverRan
	jobsSurvived // no job from the first to this one has itself failed
	clusterAlive
)

func succeeded(j *job) condition  { return condition{kind: jobSucceeded, job: j} }
func submitted(t *task) condition { return condition{kind: taskSubmitted, task: t} }
func finished(t *task) condition  { return condition{kind: taskFinished, task: t} }
func ended(j *job) condition      { return condition{kind: jobEnded, job: j} }

// survived fails only if a job from first to last has itself failed, and not if
// they were blocked or skipped. One that fails must block the last.
func survived(first, last *job) condition {
	return condition{kind: jobsSurvived, first: first, job: last}
}

// drained comes true when a lane has ended, and all before it.
func drained(p progress) condition {
	// The end of its last job tells that, unless the lane is blocked before its turn.
	if p.submission == certain || len(p.ahead) == 0 {
		return ended(p.last())
	}
	return condition{kind: laneDrained, job: p.last()}
}

// A definition spells a condition as a no-op that has a trigger rule and parents.
type definition struct {
	suffix   string // of its id, after that of the job or the task
	trigger  dag.TriggerRule
	operands []condition
}

// definition returns how to spell c. It is zero for a job or a task.
func (c condition) definition() definition {
	switch c.kind {
	case jobEnded:
		return definition{"_ended", dag.AllDone, []condition{succeeded(c.job)}}
	case laneDrained:
		operands := []condition{succeeded(c.job)}
		for _, p := range c.job.lane.ahead {
			operands = append(operands, drained(progress{lane: p.lane, submission: uncertain}))
		}
		return definition{"_drained", dag.AllDone, operands}
	case jobRan:
		return definition{"_ran", dag.OneDone, []condition{succeeded(c.job)}}
	case jobNeverRan:
		return definition{"_ran_not", dag.AllSkipped, []condition{{kind: jobRan, job: c.job}}}
	case jobsSurvived:
		return definition{"_survived", dag.OneSuccess, []condition{succeeded(c.job), {kind: jobNeverRan, job: c.first}}}
	case clusterAlive:
		return definition{"_cluster_alive", dag.AllSuccess, *c.parts}
	}
	return definition{}
}

// subject returns the task of which c speaks.
func (c condition) subject() *task {
	if c.job != nil {
		return c.job.lane.task
	}
	return c.task
}

func (c condition) canFail() bool { return c.kind != jobEnded && c.kind != laneDrained }

// The functions below return conditions of which one fails if a failing step has
// ended the cluster, and which all come true otherwise.

// aliveAtEnd asks that of a lane and of all before it. Blocked says that whoever
// asks is blocked anyway if the lane's first job is.
func aliveAtEnd(l *lane, blocked bool) []condition {
	last := l.last()
	onlyFatalStops := last.fatal != nil && last.firstFatal == l.firstStop
	if blocked && onlyFatalStops && len(l.predecessors) == 0 {
		return []condition{succeeded(last.fatal)}
	}
	return aliveAfter(last)
}

// aliveNow asks that of the steps that are known to have ended.
func aliveNow(p progress) []condition {
	switch {
	case p.outcome == allSucceeded:
		return nil
	case p.awaited > 0:
		return aliveAfter(p.jobs[p.awaited-1])
	}
	return p.aliveAtSubmission()
}

// aliveAfter asks that of a job and of all before it.
func aliveAfter(j *job) []condition {
	l, first, last := j.lane, j.firstFatal, j.fatal
	if last == nil {
		return l.aliveBefore()
	}
	if last.alive != nil {
		return last.alive
	}
	parts := []condition{survived(first, last)}
	if first.index > 0 {
		parts = append(parts, aliveAfter(l.jobs[first.index-1])...)
	} else {
		parts = append(parts, l.aliveBefore()...)
	}
	last.alive = conjunction(l.task, parts)
	return last.alive
}

// aliveOfPredecessors returns the function that asks that of each lane to which l
// is submitted. Few lanes are ever asked, so the answer is worked out on demand.
func aliveOfPredecessors(l *lane, ask func(progress) []condition) func() []condition {
	return sync.OnceValue(func() []condition {
		if !l.task.cluster.mayFail() {
			return nil
		}
		var parts []condition
		for _, p := range l.predecessors {
			parts = append(parts, ask(p)...)
		}
		return conjunction(l.task, parts)
	})
}

// conjunction returns at most two conditions that come true if all parts do.
func conjunction(t *task, parts []condition) []condition {
	if len(parts) <= 2 {
		return slices.Clip(parts)
	}
	return []condition{{kind: clusterAlive, task: t, parts: &parts}}
}
