package schedule

import (
	"unicode/utf8"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/key"
	"github.com/dagmorph/dagmorph/transform"
)

// A fragment is what one task is becoming. Some nodes form a chain from an entry,
// which has the task's id, to an exit, for which the task's children wait. The
// others are in the background.
type fragment struct {
	*emitter
	rw   *transform.Rewriter
	task *task

	own  map[string]bool // whether each of its nodes is in the chain
	exit string
	// Whether each end of the chain is more than a no-op.
	entryWorks, exitWorks bool
	// blockable says that a failure can show at the exit as upstream_failed.
	blockable bool
	// toleratesFailure says that it has a node which runs after a failure.
	toleratesFailure bool
}

// begin adds the entry. The engine gives it the task's trigger rule.
func (fr *fragment) begin(n dag.Node) {
	n.ID = fr.task.ID
	fr.addToChain(n)
}

// extend adds a node to the chain, under a new id that is made from its own.
func (fr *fragment) extend(n dag.Node) {
	n.ID = fr.newID(n.ID)
	fr.addToChain(n)
}

func (fr *fragment) addToChain(n dag.Node) {
	fr.rw.Add(n)
	fr.own[n.ID] = true
	if fr.task.timeIsUnbounded() || fr.task.runsLists() {
		fr.rw.Omit(n.ID, "execution_timeout")
	}
	works := !n.Role.Has(dag.Noop)
	if fr.exit == "" {
		fr.entryWorks = works
	} else {
		fr.rw.Chain(fr.exit, n.ID)
	}
	fr.blockable = fr.blockable || fr.exitWorks
	fr.exit = n.ID
	fr.exitWorks = works
}

// start adds a node in the background, and returns the new id that is made from its own.
func (fr *fragment) start(n dag.Node) string {
	n.ID = fr.newID(n.ID)
	fr.addToBackground(n)
	return n.ID
}

func (fr *fragment) addToBackground(n dag.Node) {
	fr.rw.Background(n)
	fr.own[n.ID] = false
	if !fr.task.blocks() && !n.Role.Has(dag.Noop) {
		fr.rw.Omit(n.ID, "execution_timeout")
	}
	if n.Trigger != dag.AllSuccess && n.Trigger != dag.AllDoneSetupSuccess {
		fr.toleratesFailure = true
	}
}

// startNoop adds a no-op in the background, which stands beside the task of which it tells.
func (fr *fragment) startNoop(subject *task, id string, trigger dag.TriggerRule) string {
	n := dag.NewNoop(id)
	n.Trigger = trigger
	n.Group = subject.Group
	n.Pos = subject.Pos
	return fr.start(n)
}

// absorbFailure keeps the failure of a node in the background from failing the run.
func (fr *fragment) absorbFailure(subject *task, id string) {
	fr.link(id, fr.startNoop(subject, id+"_ended", dag.AllDone))
}

// hold makes the chain wait for what the task awaits.
func (fr *fragment) hold(suffix string) {
	t := fr.task
	if len(t.awaits) == 0 {
		return
	}
	if !fr.takesParents(t) {
		fr.extend(dag.NewNoop(t.ID + suffix))
	}
	fr.follow(fr.exit, t.awaits...)
}

// follow makes a node wait for conditions.
func (fr *fragment) follow(id string, conditions ...condition) {
	for _, c := range conditions {
		fr.link(fr.nodeFor(c), id)
	}
}

func (fr *fragment) link(from, to string) {
	fromInChain, hasFrom := fr.own[from]
	toInChain, hasTo := fr.own[to]
	if toInChain && !fromInChain {
		fr.blockable = true
	}
	if hasFrom && hasTo {
		fr.rw.Chain(from, to)
		return
	}
	fr.rw.Depend(dag.Edge{From: from, To: to}, "the queue of the cluster "+fr.task.cluster.Description.ID)
}

// nodeFor returns the id of the node that stands for a condition. The first task
// to need one that must be spelled out adds the no-op.
func (fr *fragment) nodeFor(c condition) string {
	if c.kind == jobSucceeded {
		return fr.idOfJob(c.job)
	}
	if id, ok := fr.ids[c]; ok {
		return id
	}
	base := c.subject().ID
	if c.job != nil {
		base = fr.idOfJob(c.job)
	}
	definition := c.definition()
	id := fr.startNoop(c.subject(), base+definition.suffix, definition.trigger)
	fr.ids[c] = id
	fr.follow(id, definition.operands...)
	if c.canFail() && !fr.observed[c] {
		fr.absorbFailure(c.subject(), id)
	}
	return id
}

// newID returns base, or base with a number, as an id that no other node has.
func (fr *fragment) newID(base string) string {
	const roomForNumber = 10
	longest := key.Task.Longest() - roomForNumber
	if utf8.RuneCountInString(base) > longest {
		base = string([]rune(base)[:longest])
	}
	return fr.rw.NewID(base)
}
