package emr

import (
	"cmp"
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/jinja"
	"github.com/dagmorph/dagmorph/internal/airflow/text"
	"github.com/dagmorph/dagmorph/internal/suggest"
	"github.com/dagmorph/dagmorph/templates/emr/internal/step"
	"github.com/dagmorph/dagmorph/templates/spark"
)

// A cluster is an EMR cluster that tasks of the graph use.
type cluster struct {
	spark.Cluster
	creator     *task  // nil for an existing cluster
	hidden      string // where its description is, if that is out of sight
	concurrency int
	endsItself  bool
	refused     bool                    // whether one of its tasks cannot be converted
	actions     [step.Terminate + 1]int // how many of its steps have each

	last        *task // the last of those that is lowered
	lanes       []*lane
	enders      []*task  // the tasks that terminate it
	endWaiters  []*task  // those that wait for its end
	idleWaiters []*task  // those that wait until its queue is empty
	users       []string // the user's own tasks that are given its id

	first  dag.Index // no task before this one has touched the queue
	queues map[dag.Index]*queue
}

func (p *plan) newCluster(neutral spark.Cluster, creator *task) *cluster {
	c := &cluster{Cluster: neutral, creator: creator, concurrency: 1, first: dag.Index(p.Len()), queues: map[dag.Index]*queue{}}
	if p.clusters = append(p.clusters, c); creator != nil && neutral.Name != nil {
		p.byName[neutral.Name.String()] = append(p.byName[neutral.Name.String()], c)
	}
	return c
}

// findCluster finds the cluster that a task names. It never chooses between two.
func (p *plan) findCluster(t *task) {
	id, byName := argument(t.Node, "job_flow_id"), false
	if id == nil {
		id, byName = cmp.Or(argument(t.Node, "job_flow_name"), dag.Value(dag.Null{})), true
	}
	if lostBraces(id) {
		t.refuse(dag.Errorf(dag.Pos{}, "emr-cluster-unknown", "the cluster of task %q, %v, %s", t.ID, text.Show(id), neverRendered).WithRemedy(doubleBraces))
		return
	}
	if missing := p.missingTask(id); missing != "" {
		t.refuse(dag.Errorf(dag.Pos{}, "emr-cluster-unknown", "the cluster of task %q comes from task %q, which does not exist", t.ID, missing).
			WithRemedy("%s", p.nearest(missing, createClass)))
		return
	}
	problem := ""
	if ref, ok := pulled(id); ok {
		t.cluster, problem = p.clusterFrom(t, p.passedOn(ref))
	} else if named := p.byName[id.String()]; byName && len(named) > 0 {
		if t.cluster = named[0]; len(named) > 1 {
			t.cluster, problem = nil, "is the name of several clusters"
		}
	} else {
		t.cluster, problem = p.existing(t, id)
	}
	if c := t.cluster; c != nil && c.creator != nil && !p.precedes(c.creator, t) {
		t.cluster, problem = nil, "comes from task "+dag.String(c.ID).String()+", which need not run before it"
	}
	if problem != "" {
		t.refuse(dag.Errorf(dag.Pos{}, "emr-cluster-unknown", "the cluster of task %q, %v, %s", t.ID, text.Show(id), problem).
			WithRemedy("Give it the result of the task that creates the cluster, with an edge from there, or the id of an existing cluster."))
	}
}

const (
	neverRendered = "has single braces, so Airflow never renders it"
	doubleBraces  = "An f-string or .format turns {{ into {. Write {{{{ and }}}} there."
)

// lostBraces reports whether v is a pull whose braces an f-string has halved.
func lostBraces(v dag.Value) bool {
	s, _ := text.Only(v).(dag.String)
	return strings.HasPrefix(strings.TrimSpace(string(s)), "{") && strings.Contains(string(s), "xcom_pull")
}

// missingTask returns the id of a task that v pulls from and that the graph lacks, or "".
func (p *plan) missingTask(v dag.Value) string {
	var ids []string
	if ref, ok := dag.AsRef(v); ok {
		ids = append(ids, p.passedOn(ref).Node)
	}
	for pull := range jinja.Pulls(v) {
		if !pull.OtherDAG {
			ids = append(ids, pull.Tasks...)
		}
	}
	for _, id := range ids {
		if _, exists := p.Index(id); !exists {
			return id
		}
	}
	return ""
}

// nearest returns the advice to name, in place of a missing task, one of that kind.
func (p *plan) nearest(missing, kind string) string {
	const most = 50
	var ids []string
	for c, class := range p.Classes() {
		for _, i := range p.OfClass(c) {
			if !class.Is(kind) || len(ids) == most {
				break
			}
			ids = append(ids, p.Node(i).ID)
		}
	}
	if len(ids) == 0 {
		return "Pull from a task of this DAG; within a task group, its id starts with the group's."
	}
	return suggest.Remedy(missing, ids)
}

// passedOn follows a Ref through the user's tasks that only return what they pull.
func (p *plan) passedOn(ref dag.Ref) dag.Ref {
	for range p.Len() {
		n, _ := p.Lookup(ref.Node)
		if n.Code == nil || len(n.Code.Returns) == 0 || ref.Key != "" {
			break
		}
		next, ok := dag.AsRef(n.Code.Returns[0])
		if !ok || slices.ContainsFunc(n.Code.Returns, func(v dag.Value) bool { return !dag.Equal(v, n.Code.Returns[0]) }) {
			break
		}
		p.passers[n.ID] = true
		next.Path = slices.Concat(next.Path, ref.Path)
		ref = next
	}
	return ref
}

// clusterIn returns the cluster whose id an output of an EMR task is.
func (p *plan) clusterIn(ref dag.Ref) *cluster {
	from := p.tasks[ref.Node]
	if from != nil && len(ref.Path) == 0 && (from.kind == createClass && ref.Key == "" || from.kind == addClass && ref.Key == "job_flow_id") {
		return from.cluster
	}
	return nil
}

// clusterFrom returns the cluster whose id t pulls from another task.
func (p *plan) clusterFrom(t *task, ref dag.Ref) (_ *cluster, problem string) {
	if c := p.clusterIn(ref); c != nil {
		return c, ""
	}
	from, _ := p.Index(ref.Node)
	switch {
	case from >= t.index:
		return nil, "comes from a task that need not run before it"
	case p.tasks[ref.Node] != nil && p.tasks[ref.Node].cluster == nil:
		return nil, "comes from a task that cannot be converted"
	case isEMR(p.Node(from)):
		return nil, "is not the id of a cluster"
	}
	n, sources := p.Node(from), p.clustersKnownTo(from)
	switch {
	case len(sources) == 1 && (sources[0].creator == nil || p.arms[sources[0].creator.index] == p.arms[from]):
		if !p.passers[n.ID] {
			t.report(dag.Warningf(dag.Pos{}, "emr-cluster-assumed", "task %q is taken to pass on the id of the cluster %q, the only one that it is given", n.ID, sources[0].ID).
				WithRemedy("Pull the id from the task that creates the cluster, to leave no doubt."))
		}
		p.passers[n.ID] = true
		return sources[0], ""
	case len(sources) > 0 || slices.ContainsFunc(p.clusters, func(c *cluster) bool { return c.creator != nil && c.creator.index < from }):
		return nil, "comes from code that may choose among clusters"
	}
	return p.existingAs(t, n.ID, dag.String(n.ID), true), ""
}

// clustersKnownTo returns the clusters whose ids reach one of the user's tasks.
func (p *plan) clustersKnownTo(i dag.Index) []*cluster {
	if known, ok := p.known[i]; ok {
		return known
	}
	var known []*cluster
	for _, ref := range inputs(p.Node(i)) {
		more := []*cluster{p.clusterIn(ref)}
		if from, ok := p.Index(ref.Node); more[0] == nil && ok && from < i && p.tasks[ref.Node] == nil {
			more = p.clustersKnownTo(from)
		}
		for _, c := range more {
			if c != nil && len(known) < 2 && !slices.Contains(known, c) {
				known = append(known, c)
			}
		}
	}
	p.known[i] = known
	return known
}

// inputs returns the outputs that a task is given or fetches.
func inputs(n dag.Node) []dag.Ref {
	refs := slices.Collect(n.Refs())
	if n.Code != nil {
		refs = append(refs, n.Code.Reads...)
	}
	return refs
}

// existing returns the cluster with an id or a name that comes from no task.
func (p *plan) existing(t *task, id dag.Value) (_ *cluster, problem string) {
	switch pulls := slices.Collect(jinja.Pulls(id)); {
	case len(pulls) == 1 && len(pulls[0].Tasks) == 1 && pulls[0].DAG != "" && pulls[0].DAG != p.Header().Name:
		key := pulls[0].DAG + "." + pulls[0].Tasks[0]
		return p.existingAs(t, key, dag.String(key), true), ""
	case len(pulls) > 0:
		return nil, "is pulled from a task that cannot be told"
	}
	for v := range dag.Walk(id) {
		if _, ok := v.(dag.Ref); ok {
			return nil, "is computed from the result of a task"
		}
	}
	_, perRun := text.Param(id)
	resolved := text.ParamsOf(p.Graph, t.Node).Resolve(id)
	if variable, ok := text.Variable(resolved); ok {
		return p.existingAs(t, variable, id, perRun), ""
	}
	switch v := text.Only(resolved).(type) {
	case dag.Null:
		return nil, "is missing"
	case dag.String:
		if v == "" || strings.Contains(string(v), "xcom_pull") {
			return nil, "is neither an id nor a template"
		}
		return p.existingAs(t, string(v), id, perRun), ""
	case dag.Symbol:
		return p.existingAs(t, v.Name, id, false), ""
	case dag.Expr:
		return p.existingAs(t, strings.Join(v.Text, "_")+strings.Trim(dag.List(v.Holes).String(), "[]"), id, true), ""
	}
	return p.existingAs(t, text.Only(resolved).String(), id, true), ""
}

// existingAs returns the existing cluster that the configuration knows by key.
func (p *plan) existingAs(t *task, key string, name dag.Value, perRun bool) *cluster {
	if p.existingByKey[key] == nil {
		p.existingByKey[key] = p.newCluster(spark.Cluster{ID: key, Name: name, Existing: true}, nil)
		if perRun {
			t.report(dag.Warningf(dag.Pos{}, "emr-cluster-fixed", "task %q learns its EMR cluster only later, from %s; its jobs now go to one fixed cluster", t.ID, key).
				WithRemedy("Name that cluster under clusters in the configuration, with the key %q; the name may hold Jinja.", key))
		}
	}
	return p.existingByKey[key]
}

// findUsers finds the user's tasks that are given an id of EMR's for more than
// passing it on. A cluster's id has a counterpart, and those of steps have none.
func (p *plan) findUsers() {
	for _, n := range p.Nodes() {
		if p.tasks[n.ID] != nil || p.passers[n.ID] {
			continue
		}
		for _, input := range inputs(n) {
			ref := p.passedOn(input)
			// The engine warns of code that pulls from a replaced task by itself.
			inCode := ref.Node == input.Node && n.Code != nil && slices.ContainsFunc(n.Code.Reads, func(read dag.Ref) bool { return dag.Equal(read, input) })
			if from := p.tasks[ref.Node]; from != nil && from.kind == addClass && ref.Key == "" && !inCode {
				p.stepUsers[n.ID] = from.ID
			}
			c := p.clusterIn(ref)
			if c == nil || c.creator == nil || len(c.users) > 0 && c.users[len(c.users)-1] == n.ID {
				continue
			}
			c.users = append(c.users, n.ID)
			c.creator.findings = append(c.creator.findings,
				dag.Warningf(dag.Pos{}, "emr-cluster-id-used", "task %q uses the id of the EMR cluster of %q, and there is no EMR cluster any more", n.ID, c.ID).At(n).
					WithRemedy("If it calls EMR, change or remove it. A template now gets the platform's name for the cluster."))
		}
	}
}

// jobs returns how many jobs run on c.
func (c *cluster) jobs() int {
	return c.actions[step.Continue] + c.actions[step.Cancel] + c.actions[step.Terminate]
}
