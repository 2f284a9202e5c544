package compare

import (
	"context"
	"slices"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/reader"
	"github.com/dagmorph/dagmorph/internal/platform/passes"
	"github.com/dagmorph/dagmorph/internal/platform/queue"
	"github.com/dagmorph/dagmorph/internal/platform/source"
	"github.com/dagmorph/dagmorph/internal/platform/source/emr"
	"github.com/dagmorph/dagmorph/internal/verdict/sim"
	"github.com/dagmorph/dagmorph/transform"
)

// A workflow is one DAG of one side, in no platform's terms.
type workflow struct {
	*file
	side    int
	written *dag.Graph // as it was read
	graph   *dag.Graph // as the model runs it
	program *sim.Program
	classes map[string]reader.Digest // by task

	works   []*work // in topological order
	byTask  map[dag.Index][]*work
	signals []*signal
	// unread holds the reasons why it is not known what some tasks do.
	unread dag.Diagnostics
	// uncompared holds what the lift leaves out, and which has no bearing on what runs or when.
	uncompared dag.Diagnostics
	// ofMachines holds the settings of clusters that the lift leaves out.
	ofMachines dag.Diagnostics

	sources   []passes.Source
	createsOn map[string]bool        // the titles of the platforms on which lifted tasks create clusters
	deleters  map[string][]dag.Index // the lifted tasks that delete a cluster, by its id
}

// A work is a job, or a task that does something and is none of a platform's.
type work struct {
	dag.Node // the task, or that which submits the job
	task     dag.Index
	job      *job // nil for a task
	title    string
	// program tells, roughly, what it runs. Work that differs is paired by it.
	program string
	facets  []facet
	twin    *work // on the other side
}

func (w *workflow) id() string { return w.written.Header().Name }

// platforms returns that of each job.
func (w *workflow) platforms() (titles []string) {
	for _, k := range w.works {
		if k.job != nil {
			titles = append(titles, k.job.cluster.Platform)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(titles)))
}

func newWorkflow(side int, f *file, g *dag.Graph) *workflow {
	return &workflow{
		file: f, side: side, written: g, graph: g, classes: f.ClassDigests(g.Header().Name),
		byTask: map[dag.Index][]*work{}, createsOn: map[string]bool{}, deleters: map[string][]dag.Index{},
	}
}

// unlifted returns a DAG in which no task is taken for a platform's.
func unlifted(side int, f *file, g *dag.Graph) *workflow {
	w := newWorkflow(side, f, g)
	w.program = sim.Source(g, func(dag.Index) bool { return false })
	for i, n := range g.Nodes() {
		w.addTask(i, n)
	}
	return w
}

// lift reads the tasks of all platforms in a DAG.
func lift(ctx context.Context, side int, f *file, g *dag.Graph, c config) *workflow {
	w := newWorkflow(side, f, g)
	plain, managed := w.withoutGenerated(g)
	sources, result, err := liftAll(ctx, plain, c, false)
	found := result.Diagnostics
	if err != nil { // so that the other tasks are compared
		sources, result, err = liftAll(ctx, plain, c, true)
	}
	if err != nil {
		whole := unlifted(side, f, g)
		whole.unread = dag.DiagnosticsOf(err)
		return whole
	}
	pass := result.Passes[len(result.Passes)-1]
	w.graph, w.sources = pass.Source, sources
	w.sortFindings(found, pass.Target)
	liftedAs := func(i dag.Index) dag.Node {
		n, _ := pass.Target.Lookup(w.graph.Node(i).ID)
		return n
	}
	var models []sim.Platform
	for _, s := range sources {
		models = append(models, s.Model)
	}
	w.program = sim.Source(w.graph, func(i dag.Index) bool { return liftedAs(i).Class.Is(queue.Class) }, models...)

	jobs := newJobReader(ctx, w, pass.Target, managed)
	for i, n := range w.graph.Nodes() {
		lifted := liftedAs(i)
		wait, isWait := w.waitOf(n, lifted)
		switch task := queue.TaskOf(lifted); {
		case task != nil:
			jobs.add(i, task)
			w.addSignals(i, n)
		case isWait:
			w.addWait(i, n, wait)
		case lifted.Role.Has(dag.Noop):
			w.addSignals(i, n)
		default:
			w.addTask(i, n)
		}
	}
	jobs.finish()
	return w
}

func liftAll(ctx context.Context, g *dag.Graph, c config, partial bool) ([]passes.Source, *transform.Result, error) {
	told := passes.Config{
		Options: source.Options{Partial: partial, KeepsOwn: true},
		EMR:     emr.Config{Connections: c.EMR.Connections, ClusterChecks: c.EMR.ClusterChecks},
	}
	sources := passes.Sources(told)
	result, err := transform.Apply(ctx, g, passes.New(told.Options, sources).Lift)
	return sources, result, err
}

func (w *workflow) add(k *work) {
	k.facets = append(k.facets, w.parameters(k)...)
	w.works = append(w.works, k)
	w.byTask[k.task] = append(w.byTask[k.task], k)
}

// nearest returns the work above a task, with no other work between.
func (w *workflow) nearest(i dag.Index) (works []*work) {
	seen := map[dag.Index]bool{}
	for open := slices.Clone(w.graph.Parents(i)); len(open) > 0; open = open[1:] {
		if above := open[0]; !seen[above] {
			seen[above] = true
			works = append(works, w.byTask[above]...)
			if len(w.byTask[above]) == 0 {
				open = append(open, w.graph.Parents(above)...)
			}
		}
	}
	return works
}
