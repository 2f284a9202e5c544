package source

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/model"
	"github.com/dagmorph/dagmorph/internal/airflow/templating"
	"github.com/dagmorph/dagmorph/internal/airflow/text"
	"github.com/dagmorph/dagmorph/internal/message/suggest"
	"github.com/dagmorph/dagmorph/internal/platform/queue"
)

// A Cluster is one that tasks of the graph use.
type Cluster struct {
	queue.Cluster
	// Submitters holds the tasks so far that give it steps, and Changer the last that
	// has changed its policy. A platform that needs them keeps them.
	Submitters []*Task
	Changer    *Task

	platform *Platform
	creator  *Task    // nil for an existing cluster
	deleters []*Task  // those that have found it by its name
	perRun   bool     // whether each run may name another existing cluster
	users    []string // the user's own tasks that are given its id
}

// Create enters the cluster that a task creates.
func (r *Reading) Create(t *Task, described queue.Cluster) *Cluster {
	described.Description.Access = r.access(t)
	c := &Cluster{Cluster: described, platform: t.Platform, creator: t}
	r.created = append(r.created, c)
	if name := c.Description.Name; name != nil {
		r.byName[name.String()] = append(r.byName[name.String()], c)
	}
	return c
}

// access returns the arguments by which a task reaches AWS, if the target is there too.
func (r *Reading) access(t *Task) (arguments dag.Dict) {
	if !r.Target.OnAWS {
		return nil
	}
	for _, name := range []string{"aws_conn_id", "region_name", "verify", "botocore_config"} {
		if v := t.Attrs.Get(name); v != nil { // a connection that is None means the worker's own credentials
			arguments = arguments.With(name, v)
		}
	}
	return arguments
}

// clusterArgument returns the id by which a task names its cluster, or the name.
func (t *Task) clusterArgument() (id dag.Value, byName bool) {
	id = model.Argument(t.Node, t.operator.ID)
	if id != nil {
		return id, false
	}
	id = model.Argument(t.Node, t.operator.Name)
	if id == nil && t.operator.Default != "" {
		return dag.String(t.operator.Default), false
	}
	return cmp.Or(id, dag.Value(dag.Null{})), true
}

// FindCluster gives a task the cluster with an id or a name, or refuses it. It never
// chooses between two.
func (r *Reading) FindCluster(t *Task, id dag.Value, byName bool) {
	place := t.Platform.Place
	if lostBraces(id) {
		t.Refuse(dag.Errorf(dag.Pos{}, "emr-cluster-unknown", "the %s of task %q, %v, %s", place, t.ID, text.Show(id), neverRendered).WithRemedy(doubleBraces))
		return
	}
	if missing := r.missingTask(id); missing != "" {
		t.Refuse(dag.Errorf(dag.Pos{}, "emr-cluster-unknown", "the %s of task %q comes from task %q, which does not exist", place, t.ID, missing).
			WithRemedy("%s", r.nearest(missing, t.Platform.class(Creates))))
		return
	}
	problem := ""
	if ref, ok := Pulled(id); ok {
		t.Cluster, problem = r.clusterFrom(t, r.passedOn(ref))
	} else if named := r.byName[id.String()]; byName && len(named) > 0 {
		t.Cluster, problem = onlyOne(named)
	} else {
		t.Cluster, problem = r.existingCluster(t, id)
	}
	if c := t.Cluster; c != nil && c.creator != nil && !r.precedes(c.creator, t) {
		t.Cluster, problem = nil, "comes from task "+dag.String(c.creator.ID).String()+", which need not run before it"
	}
	if c := t.Cluster; c != nil && c.platform != t.Platform {
		t.Cluster, problem = nil, "is an id of "+c.platform.Title
	}
	if problem != "" {
		t.Refuse(dag.Errorf(dag.Pos{}, "emr-cluster-unknown", "the %s of task %q, %v, %s", place, t.ID, text.Show(id), problem).
			WithRemedy("Give it the result of the task that creates the %s, with an edge from there, or the id of an existing %[1]s.", place))
	}
}

func onlyOne(named []*Cluster) (_ *Cluster, problem string) {
	if len(named) > 1 {
		return nil, "is the name of several clusters"
	}
	return named[0], ""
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
func (r *Reading) missingTask(v dag.Value) string {
	var ids []string
	if ref, ok := dag.AsRef(v); ok {
		ids = append(ids, r.passedOn(ref).Node)
	}
	for pull := range templating.Pulls(v) {
		if !pull.OtherDAG {
			ids = append(ids, pull.Tasks...)
		}
	}
	for _, id := range ids {
		if _, exists := r.Index(id); !exists {
			return id
		}
	}
	return ""
}

// nearest returns the advice to name, in place of a missing task, one of that class.
func (r *Reading) nearest(missing string, kind dag.Class) string {
	const most = 50
	var ids []string
	for c, class := range r.Classes() {
		for _, i := range r.OfClass(c) {
			if !class.Is(kind.Name()) || len(ids) == most {
				break
			}
			ids = append(ids, r.Node(i).ID)
		}
	}
	if len(ids) == 0 {
		return "Pull from a task of this DAG; within a task group, its id starts with the group's."
	}
	return suggest.Remedy(missing, ids)
}

// passedOn follows a Ref through the user's tasks that only return what they pull.
func (r *Reading) passedOn(ref dag.Ref) dag.Ref {
	for range r.Len() {
		n, _ := r.Lookup(ref.Node)
		if n.Code == nil || len(n.Code.Returns) == 0 || ref.Key != "" {
			break
		}
		next, ok := dag.AsRef(n.Code.Returns[0])
		if !ok || slices.ContainsFunc(n.Code.Returns, func(v dag.Value) bool { return !dag.Equal(v, n.Code.Returns[0]) }) {
			break
		}
		r.passers[n.ID] = true
		next.Path = slices.Concat(next.Path, ref.Path)
		ref = next
	}
	return ref
}

// clusterIn returns the cluster whose id an output of a platform's task is.
func (r *Reading) clusterIn(ref dag.Ref) *Cluster {
	from := r.tasks[ref.Node]
	if from != nil && len(ref.Path) == 0 && (from.is(Creates) && ref.Key == "" || ref.Key != "" && ref.Key == from.operator.Pushes) {
		return from.Cluster
	}
	return nil
}

// clusterFrom returns the cluster whose id t pulls from another task.
func (r *Reading) clusterFrom(t *Task, ref dag.Ref) (_ *Cluster, problem string) {
	if c := r.clusterIn(ref); c != nil {
		return c, ""
	}
	from, _ := r.Index(ref.Node)
	switch {
	case from >= t.Index:
		return nil, "comes from a task that need not run before it"
	case r.tasks[ref.Node] != nil && r.tasks[ref.Node].Cluster == nil:
		return nil, "comes from a task that cannot be converted"
	case r.isOwned(r.Node(from)):
		return nil, "is another result of that task"
	}
	n, sources := r.Node(from), r.clustersKnownTo(from)
	switch {
	case len(sources) == 1 && (sources[0].creator == nil || r.Flow.SameArm(sources[0].creator.Index, from)):
		if !r.passers[n.ID] {
			t.Report(dag.Warningf(dag.Pos{}, "emr-cluster-assumed", "task %q is taken to pass on the id of the cluster %q, the only one that it is given", n.ID, sources[0].Description.ID).
				WithRemedy("Pull the id from the task that creates the cluster, to leave no doubt."))
		}
		r.passers[n.ID] = true
		return sources[0], ""
	case len(sources) > 0 || r.createsBefore(t.Platform, from):
		return nil, "comes from code that may choose among clusters"
	}
	r.givers[n.ID] = t.Platform
	return r.existingAs(t, n.ID, dag.String(n.ID), true), ""
}

func (r *Reading) isOwned(n dag.Node) bool {
	return slices.ContainsFunc(r.platforms, func(p *Platform) bool { return p.OwnsTask(n) })
}

// createsBefore reports whether a task before i creates a cluster on p.
func (r *Reading) createsBefore(p *Platform, i dag.Index) bool {
	first := slices.IndexFunc(r.created, func(c *Cluster) bool { return c.platform == p })
	return first >= 0 && r.created[first].creator.Index < i
}

// clustersKnownTo returns the clusters whose ids reach one of the user's tasks.
func (r *Reading) clustersKnownTo(i dag.Index) []*Cluster {
	if known, ok := r.known[i]; ok {
		return known
	}
	var known []*Cluster
	for _, ref := range model.Inputs(r.Node(i)) {
		more := []*Cluster{r.clusterIn(ref)}
		if from, ok := r.Index(ref.Node); more[0] == nil && ok && from < i && r.tasks[ref.Node] == nil {
			more = r.clustersKnownTo(from)
		}
		for _, c := range more {
			if c != nil && len(known) < 2 && !slices.Contains(known, c) {
				known = append(known, c)
			}
		}
	}
	r.known[i] = known
	return known
}

// existingCluster returns the cluster with an id or a name that comes from no task.
func (r *Reading) existingCluster(t *Task, id dag.Value) (_ *Cluster, problem string) {
	switch pulls := slices.Collect(templating.Pulls(id)); {
	case len(pulls) == 1 && len(pulls[0].Tasks) == 1 && pulls[0].DAG != "" && pulls[0].DAG != r.Header().Name:
		key := pulls[0].DAG + "." + pulls[0].Tasks[0]
		return r.existingAs(t, key, dag.String(key), true), ""
	case len(pulls) > 0:
		return nil, "is pulled from a task that cannot be told"
	}
	for v := range dag.Walk(id) {
		if _, ok := v.(dag.Ref); ok {
			return nil, "is computed from the result of a task"
		}
	}
	_, perRun := text.Param(id)
	resolved := text.ParamsOf(r.Graph, t.Node).Resolve(id)
	if variable, ok := text.Variable(resolved); ok {
		return r.existingAs(t, variable, id, perRun), ""
	}
	switch v := text.Only(resolved).(type) {
	case dag.Null:
		return nil, "is missing"
	case dag.String:
		if v == "" || strings.Contains(string(v), "xcom_pull") {
			return nil, "is neither an id nor a template"
		}
		return r.existingAs(t, string(v), id, perRun), ""
	case dag.Symbol:
		return r.existingAs(t, v.Name, id, false), ""
	case dag.Expr:
		return r.existingAs(t, strings.Join(v.Text, "_")+strings.Trim(dag.List(v.Holes).String(), "[]"), id, true), ""
	}
	return r.existingAs(t, text.Only(resolved).String(), id, true), ""
}

// existingAs returns the existing cluster that the configuration knows by key.
func (r *Reading) existingAs(t *Task, key string, name dag.Value, perRun bool) *Cluster {
	p := t.Platform
	if c := r.existing[key]; c != nil && c.platform != p {
		key += "@" + p.Name
	}
	if c := r.existing[key]; c != nil {
		c.perRun = c.perRun || perRun
		return c
	}
	described := p.Existing
	described.Description.ID = key
	described.Description.Name = name
	described.Description.Existing = true
	described.Description.Access = r.access(t)
	r.existing[key] = &Cluster{Cluster: described, platform: p, perRun: perRun}
	if perRun {
		keys := strconv.Quote(key)
		if described.Description.PerJob {
			keys += ` or "default"`
		}
		t.Report(dag.Warningf(t.Pos, "emr-cluster-fixed", "task %q learns its %s %s only later, from %s; its jobs now go to one fixed cluster", t.ID, p.Title, p.Place, key).
			WithRemedy("Name that cluster under clusters in the configuration, with the key %s; the name may hold Jinja.", keys))
	}
	return r.existing[key]
}
