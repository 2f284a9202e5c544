package emr

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/partial"
	"github.com/dagmorph/dagmorph/transform"
	"github.com/dagmorph/dagmorph/transform/flow"
)

// A fragment is the nodes that one task becomes. Those in front form a chain from
// an entry, which has the task's id and trigger rule, to an exit, for which the
// task's children wait. The others are work that the task only starts.
type fragment struct {
	nodes []*node
	exit  *node
	// result succeeds if the task has pushed the ids that it returns. It is nil
	// if the jobs alone tell that.
	result  *node
	untimed bool // whether no node inherits the execution_timeout
	// tellsFailure says that a child tells a failure from being blocked by one.
	tellsFailure bool
}

// A node is a node of the result.
type node struct {
	dag.Node
	owner      *task
	background bool
	parents    []*node // but for those that the source's edges give an entry
	followed   bool    // whether it is the parent of a node that counts for the run's state

	watchers map[dag.TriggerRule]*node // see plan.watch
}

// begin gives a task its entry.
func (p *plan) begin(t *task, entry dag.Node) *node {
	entry.ID, entry.Trigger = t.ID, t.Trigger
	t.exit = &node{Node: entry, owner: t}
	t.nodes = append(t.nodes, t.exit)
	return t.exit
}

// extend adds a node in front, which becomes the exit.
func (p *plan) extend(t *task, n dag.Node) *node {
	next := p.start(t, n, t.exit)
	next.background, t.exit = false, next
	return next
}

// start adds a node in the background. Its id is made unique.
func (p *plan) start(t *task, n dag.Node, parents ...*node) *node {
	n.ID = p.newID(n.ID)
	started := &node{Node: n, owner: t, background: true}
	t.nodes = append(t.nodes, started)
	started.follow(parents...)
	return started
}

func (n *node) follow(parents ...*node) {
	for _, parent := range parents {
		n.parents = append(n.parents, parent)
		parent.followed = parent.followed || counts(n.Role) && (n.background || counts(n.owner.Role))
	}
}

// hold makes a task wait for more nodes than its parents, and be blocked if one
// of them fails.
func (p *plan) hold(t *task, suffix string, nodes ...*node) {
	if len(nodes) > 0 && len(t.nodes) == 1 && (t.Trigger != dag.AllSuccess || belowBranch(p.Graph, t.index)) { // a branch skips no child that follows its choice
		p.extend(t, dag.NewNoop(t.ID+suffix))
	}
	t.exit.follow(nodes...)
	p.checkSkip(t, nodes)
}

// checkSkip warns if t can be skipped when one of its new parents has failed
// already. No trigger rule lets the skip win then.
func (p *plan) checkSkip(t *task, parents []*node) {
	origin := p.skipOf[t.index]
	if origin < 0 {
		return
	}
	skipper := p.Node(origin)
	for _, n := range parents {
		tooLate := skipsByOutcome(skipper.Trigger) || p.paths.reaches(n.owner.index, origin) && !p.failures.reaches(n.owner.index, origin)
		if n.owner.kind == createClass && !n.background {
			tooLate = skipper.Trigger == dag.OneDone
		}
		if tooLate && n.owner.index < origin && n.Trigger != dag.AllDone {
			t.report(dag.Warningf(dag.Pos{}, "emr-failure-differs", "where task %q was skipped after a failure, by way of %q, that failure may now block it instead", t.ID, skipper.ID).
				WithRemedy("Check the tasks below it, and whether the run should then fail."))
		}
	}
}

// noop adds a no-op in the background, which turns the states of its parents into
// another by a trigger rule.
func (p *plan) noop(t *task, id string, rule dag.TriggerRule, parents ...*node) *node {
	n := dag.NewNoop(id)
	n.Trigger = rule
	return p.start(t, n, parents...)
}

// watch returns the one no-op with that rule whose only parent is n.
func (p *plan) watch(n *node, rule dag.TriggerRule, suffix string) *node {
	if n.watchers == nil {
		n.watchers = map[dag.TriggerRule]*node{}
	}
	if n.watchers[rule] == nil {
		n.watchers[rule] = p.noop(n.owner, n.ID+suffix, rule, n)
	}
	return n.watchers[rule]
}

// ended returns a node that succeeds when n has ended in any way.
func (p *plan) ended(n *node) *node { return p.watch(n, dag.AllDone, "_ended") }

// newID returns base, or base with a number, as an id that no other node has.
func (p *plan) newID(base string) string {
	const longest = 240 // Airflow takes 250 characters
	if runes := []rune(base); len(runes) > longest {
		base = string(runes[:longest])
	}
	for id := base; ; id = base + "_" + strconv.Itoa(p.ids[base]) {
		if _, taken := p.Index(id); !taken && p.ids[id] == 0 {
			p.ids[id] = 1
			return id
		}
		p.ids[base] = max(p.ids[base], 1) + 1
	}
}

// slug returns the name of a step as the end of a task id.
func slug(name string, position int) string {
	const longest = 40
	var id string
	for _, word := range strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') }) {
		if len(id)+len(word) >= longest {
			break
		}
		id += "_" + word
	}
	return cmp.Or(id, "_step_"+strconv.Itoa(position+1))
}

// keepRunState leaves a run's state to the same tasks as before. Leaves decide it,
// so a task that was one must stay one, and a step must not become one.
func (p *plan) keepRunState(t *task) {
	for _, n := range slices.Clone(t.nodes) {
		if n.background && !n.followed && counts(n.Role) && n.Trigger != dag.AllDone {
			p.ended(n)
		}
	}
	if isLeaf(p.Graph, t.index) && t.exit.followed {
		p.extend(t, dag.NewNoop(t.ID+"_result"))
	}
	if failFast, _ := truth(p.Header().Attrs.Get("fail_fast")); failFast && slices.ContainsFunc(t.nodes, func(n *node) bool {
		return n.Trigger != dag.AllSuccess && n.Trigger != dag.AllDoneSetupSuccess
	}) {
		t.report(dag.Errorf(dag.Pos{}, "emr-fail-fast", "the run went on after a failing step of task %q, which fail_fast does not allow a job", t.ID).
			WithRemedy("Drop fail_fast, or give each step CANCEL_AND_WAIT and wait for the last."))
	}
	t.tellsFailure = slices.ContainsFunc(p.Children(t.index), func(child dag.Index) bool { return p.Node(child).Trigger == dag.OneDone })
}

// emit hands a task's fragment to the engine.
func (t *task) emit(rw *transform.Rewriter, config Config) error {
	for _, d := range t.findings {
		rw.Report(d)
	}
	if t.refusal != nil {
		if !config.Partial {
			return *t.refusal
		}
		failing, warning := partial.Task(t.ID, *t.refusal)
		rw.Report(warning)
		rw.Provide(dag.Ref{Node: t.ID}, dag.String(""))
		failing.Trigger = t.Trigger
		t.nodes[0].Node = failing
	} else if t.kind == createClass {
		rw.Forward(t.ID, t.ID)
	} else if t.kind == addClass { // a task that only picks a sensor's step needs a list to pick from
		ids := slices.Repeat(dag.List{dag.String(t.ID)}, len(t.jobs))
		for i, j := range t.jobs {
			if j != nil {
				ids[i] = dag.String(j.ID)
			}
		}
		rw.Provide(dag.Ref{Node: t.ID}, ids)
	}
	if c := t.cluster; t.kind == addClass && c != nil && c.creator != nil {
		rw.Provide(dag.Ref{Node: t.ID, Key: "job_flow_id"}, dag.Ref{Node: c.ID, Target: true})
	}
	canBeBlocked := false // whether a failure can show at the exit as upstream_failed
	for _, n := range t.nodes {
		if t.untimed || n.background && !t.blocking {
			rw.Omit(n.ID, "execution_timeout")
		}
		if n.background {
			rw.Background(n.Node)
		} else {
			rw.Add(n.Node)
			canBeBlocked = canBeBlocked || n != t.exit && !n.Role.Has(dag.Noop) ||
				slices.ContainsFunc(n.parents, func(parent *node) bool { return parent.background || parent.owner != t })
		}
		for _, parent := range n.parents {
			if parent.owner == t {
				rw.Chain(parent.ID, n.ID)
			} else {
				rw.Depend(dag.Edge{From: parent.ID, To: n.ID}, "the queue of the cluster "+t.cluster.ID)
			}
		}
	}
	if name := t.looksBack(); name != "" && len(t.lanes) > 0 && (!t.blocking || t.kind == createClass) {
		rw.Waive("with " + name + ", a job that failed in the last run now holds back this run's, where on EMR only the submitting had to succeed")
	}
	if t.tellsFailure && (canBeBlocked || t.watched != nil) {
		rw.Waive("a child with the rule one_done ran when a step made "+t.ID+" fail, and may now be skipped, since the job fails in its place", flow.TriggerRules)
	}
	return nil
}
