package writer

import (
	"slices"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/reader"
)

// A run is one execution of a call that makes a task or a DAG, with what it is to make.
type run struct {
	plan  *plan
	site  *reader.Site
	sites reader.Sites

	have  dag.Node // the task that it makes now; of a DAG, only the ID and the Attrs
	isDAG bool
	// isForwarded says that the site is a call of a function that hands its keywords on.
	isForwarded bool
	// isSuperseded says that the call names a class which is gone, and was read as its successor.
	isSuperseded bool
	want         *task          // nil if the task goes
	added        []*task        // the new tasks that come after it
	links        []*reader.Site // if the task goes, those that make its edges

	variables map[string]string // of want and added, by id
	computed  []string          // the unknown values whose computation the new code has taken over
}

func (r *run) wasComputedHere(name string) bool {
	_, here := r.site.Computes(name)
	return here
}

// takeComputation reports whether new code may compute a value that the old call
// did. A task's may do so once; a DAG only looks at the time zone of its date again.
func (r *run) takeComputation(name string) bool {
	first := !slices.Contains(r.computed, name)
	if first {
		r.computed = append(r.computed, name)
	}
	return first || r.isDAG
}

// isReplaced reports whether more than the values of arguments change.
func (r *run) isReplaced() bool {
	return r.want == nil || len(r.added) > 0 || r.want.Class != r.have.Class || r.want.ID != r.have.ID || r.want.Role != r.have.Role
}

// runsOf returns the runs of a plan in the current reading. The DAG's run comes first.
// The stages that have the same reading share them, so one that changes them uses takeRuns.
func (e *editor) runsOf(p *plan) []*run {
	if e.runs[p] == nil {
		e.runs[p] = e.findRuns(p)
	}
	return e.runs[p]
}

// takeRuns returns runs of a plan that no later stage will see.
func (e *editor) takeRuns(p *plan) []*run {
	runs := e.runsOf(p)
	delete(e.runs, p)
	return runs
}

// findRuns pairs what the reading has with what a plan wants.
func (e *editor) findRuns(p *plan) []*run {
	g, sites := e.current(p)
	ofTasks := make([]*run, g.Len())
	for i, n := range g.Nodes() {
		ofTasks[i] = &run{plan: p, site: sites.Task(n.ID), sites: sites, have: n, want: p.lookup(n.ID)}
	}
	byID := func(id string) *run {
		if i, found := g.Index(id); found {
			return ofTasks[i]
		}
		return nil
	}
	byPos := byOriginalPos(ofTasks)
	for i := range p.tasks {
		t := &p.tasks[i]
		if byID(t.ID) != nil {
			continue
		}
		host := hostOf(p, dag.Index(i), byID, byPos[t.Pos])
		switch {
		case host == nil:
			e.giveUp(p.graph.Header().Pos, "the new task %q has no place beside an old one", t.ID)
		case host.want == nil:
			host.want = t
		default:
			host.added = append(host.added, t)
		}
	}
	if slices.ContainsFunc(ofTasks, (*run).goes) {
		for edge, site := range sites.Edges() {
			byID(edge.From).noteLink(site)
			byID(edge.To).noteLink(site)
		}
	}
	ofDAG := &run{plan: p, site: sites.DAG(), sites: sites, isDAG: true, have: dag.Node{ID: g.Header().Name, Attrs: g.Header().Attrs}}
	return append([]*run{ofDAG}, ofTasks...)
}

func (r *run) goes() bool { return r.want == nil }

// noteLink notes a site that makes an edge of the run's task. r may be nil.
func (r *run) noteLink(site *reader.Site) {
	if r != nil && r.goes() {
		r.links = append(r.links, site)
	}
}

// byOriginalPos groups the runs of tasks by the positions of those tasks in the source.
func byOriginalPos(runs []*run) map[dag.Pos][]*run {
	byPos := map[dag.Pos][]*run{}
	for _, r := range runs {
		original, _ := r.plan.original.Lookup(r.have.ID)
		byPos[original.Pos] = append(byPos[original.Pos], r)
	}
	return byPos
}

// hostOf returns the run after which to make a new task: that of the task from which
// it descends, which is among those at its position, or else that of a neighbour.
func hostOf(p *plan, i dag.Index, byID func(string) *run, atPos []*run) *run {
	t := &p.tasks[i]
	for end := len(t.ID) - 1; end > 0; end-- {
		if r := byID(t.ID[:end]); r != nil && r.have.Group == t.Group && len(atPos) > 0 && r.site.Span() == atPos[0].site.Span() {
			return r
		}
	}
	candidates := slices.Clone(atPos)
	for _, neighbour := range slices.Concat(p.graph.Parents(i), p.graph.Children(i)) {
		if r := byID(p.tasks[neighbour].ID); r != nil {
			candidates = append(candidates, r)
		}
	}
	for _, r := range candidates {
		if r.have.Group == t.Group {
			return r
		}
	}
	return nil
}

// makesTasksInTheOpen reports whether the DAG file makes its DAGs itself, and each task by a call
// that lies in no loop, no function and no other call. Then no task is nested, and none has rows.
func (e *editor) makesTasksInTheOpen() bool {
	isHidden := func(r *run) bool {
		isOwn := r.site.Path() == e.origin.Path
		return !isOwn || !r.isDAG && (r.site.Caller() != nil || !standsInTheOpen(r.site.File().Body, r.site.Span()))
	}
	return !slices.ContainsFunc(e.plans, func(p *plan) bool { return slices.ContainsFunc(e.runsOf(p), isHidden) })
}
