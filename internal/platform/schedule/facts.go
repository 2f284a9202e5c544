package schedule

import (
	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/control"
	"github.com/dagmorph/dagmorph/internal/airflow/model"
	"github.com/dagmorph/dagmorph/internal/platform/queue"
	"github.com/dagmorph/dagmorph/templates/spark"
)

// facts is what the analysis finds of a graph.
type facts struct {
	graph     *dag.Graph
	flow      *control.Flow
	tasks     map[string]*task // those of package queue, by id
	clusters  []*cluster
	lastWaits []waiters // by node
	// observed holds the conditions whose failure is passed on to a task that
	// counts for the state of the run.
	observed map[condition]bool
}

// A task is a node of package queue, with what is known of it.
type task struct {
	dag.Node
	index   dag.Index
	op      queue.Task
	cluster *cluster

	jobs  []*job // one for each step that it submits
	lanes []*lane
	// inline is how many of the jobs stand between the task's parents and its
	// children. The others run beside them.
	inline int
	// gated says that the trigger rule, or a branch's choice, needs a no-op of its
	// own, since the first job has further parents.
	gated    bool
	siblings *siblings // nil if it has none

	// awaits holds what the task waits for beside its parents, and checks what must
	// also have succeeded for it to count as a success.
	awaits, checks []condition
	// result succeeds if the task has returned its ids. It is zero if nothing does
	// but the jobs themselves.
	result  condition
	atStart *backlog // of a task that awaits the end of the cluster

	refusal  *dag.Diagnostic
	findings dag.Diagnostics
}

// blocks reports whether the task waits for the steps that it submits.
func (t *task) blocks() bool {
	switch op := t.op.(type) {
	case queue.Create:
		return op.Until == queue.Ended
	case queue.Submit:
		return op.Waits
	}
	return false
}

func (t *task) creates() bool {
	_, ok := t.op.(queue.Create)
	return ok
}

// siblings are tasks with the same parents. They submit at one moment, so they
// are given the order of the file.
type siblings struct{ last *task }

// A cluster is a queue that tasks of the graph use.
type cluster struct {
	queue.Cluster
	creator *task                // nil if no task creates it
	steps   map[queue.Action]int // how many of its steps have each
	sparing int                  // how many of those that count as Terminate are mapped lists known to have no such step
	users   users

	lanes       []*lane
	submitter   *task    // the last so far
	overlapped  *task    // the last with which another's steps are in no set order
	deleters    []*task  // the tasks that end it
	stoppers    []*task  // those that stop it until the next step
	endWaiters  []*task  // those that wait for its end
	idleWaiters []*task  // those that wait until its queue is empty
	liveWaiters []*task  // those that wait for a state which it has only before its end
	cleanup     *cleanup // nil if it needs none

	firstUse dag.Index              // no task before this one has touched the queue
	backlogs map[dag.Index]*backlog // when each task has succeeded, as far as asked
}

func (c *cluster) serial() bool { return c.Slots == 1 }

// mayFail reports whether a failing step can end the cluster.
func (c *cluster) mayFail() bool { return c.steps[queue.Terminate] > 0 }

func (c *cluster) stepCount() int {
	return c.steps[queue.Continue] + c.steps[queue.Cancel] + c.steps[queue.Terminate]
}

// analyze returns the facts of g.
func analyze(g *dag.Graph) *facts {
	f := &facts{graph: g, flow: control.Of(g, skipsItself), tasks: map[string]*task{}, observed: map[condition]bool{}}
	tasks := f.collect()
	f.findLastWaits()
	for _, t := range tasks {
		switch op := t.op.(type) {
		case queue.Create:
			f.create(t)
		case queue.Submit:
			f.submit(t, op)
		case queue.AwaitStep:
			f.awaitStep(t, op)
		case queue.AwaitCluster:
			f.awaitCluster(t, op)
		case queue.Delete:
			f.delete(t, op)
		}
		if t.timeIsUnbounded() && model.Argument(t.Node, "execution_timeout") != nil {
			t.report(timeoutDropped(t))
		}
	}
	for _, c := range f.clusters {
		f.findRaces(c)
		f.awaitEnd(c)
		f.planCleanup(c)
	}
	for _, t := range tasks {
		f.observeWaits(t)
	}
	return f
}

func skipsItself(n dag.Node) bool {
	if wait, ok := spark.TaskOf(n).(spark.WaitForObjects); ok {
		n.Attrs = wait.Timing
	}
	set, _ := model.Flag(n, "soft_fail")
	return set
}

// collect returns the tasks in topological order, each with its cluster and its jobs.
func (f *facts) collect() (tasks []*task) {
	type key struct {
		id       string
		existing bool
	}
	clusters := map[key]*cluster{}
	for i, n := range f.graph.Nodes() {
		op := queue.TaskOf(n)
		if op == nil {
			continue
		}
		on := op.On()
		k := key{on.Description.ID, on.Description.Existing}
		if clusters[k] == nil {
			clusters[k] = &cluster{
				Cluster: on, steps: map[queue.Action]int{},
				firstUse: dag.Index(f.graph.Len()), backlogs: map[dag.Index]*backlog{},
			}
			f.clusters = append(f.clusters, clusters[k])
		}
		t := &task{Node: n, index: i, op: op, cluster: clusters[k]}
		if t.cluster.users.submitters == 0 { // until then, a task may change the policy
			t.cluster.Slots = on.Slots
		}
		if t.creates() {
			t.cluster.creator = t
		}
		f.countUser(t)
		f.tasks[n.ID] = t
		tasks = append(tasks, t)
	}
	for _, t := range tasks {
		if steps := stepsOf(t.op); queue.Batch(steps) != nil {
			f.dealBatch(t, steps[0])
		} else {
			t.deal(steps)
		}
	}
	return tasks
}

// precedes reports whether a is an ancestor of b.
func (f *facts) precedes(a, b *task) bool { return f.flow.Precedes(a.index, b.index) }

// takesParents reports whether the node with t's id can wait for more. Further parents would
// change the meaning of any other rule, and a branch skips no child that follows its choice.
func (f *facts) takesParents(t *task) bool {
	return t.Trigger == dag.AllSuccess && !f.flow.BelowBranch(t.index)
}

// severalClusters reports whether a failure elsewhere can block a task while the
// steps of its own cluster run on.
func (f *facts) severalClusters() bool { return len(f.clusters) > 1 }

// observeWaits enters what t and its jobs wait for in f.observed.
func (f *facts) observeWaits(t *task) {
	decides := control.DecidesRun(t.Role)
	f.observe(t.awaits, decides)
	f.observe(t.checks, decides)
	for _, j := range t.jobs {
		f.observe(j.awaits, decides || !j.isInline())
	}
	if cleanup := t.cluster.cleanup; t.creates() && cleanup != nil && cleanup.onFailure != nil {
		f.observe(cleanup.onFailure, true)
		f.observe([]condition{submitted(t)}, true)
	}
}

// observe enters conditions for which a node waits. The no-ops that spell
// conditions out always count for the state of the run.
func (f *facts) observe(conditions []condition, decidesRun bool) {
	for _, c := range conditions {
		_, seen := f.observed[c]
		f.observed[c] = f.observed[c] || decidesRun
		if !seen {
			f.observe(c.definition().operands, true)
		}
	}
}
