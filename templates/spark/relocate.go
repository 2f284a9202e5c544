package spark

import (
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/model"
	"github.com/dagmorph/dagmorph/internal/airflow/text"
	"github.com/dagmorph/dagmorph/internal/platform/record"
	"github.com/dagmorph/dagmorph/internal/platform/store"
	"github.com/dagmorph/dagmorph/resolve"
	"github.com/dagmorph/dagmorph/transform"
)

const storagePass = "storage"

// template returns the stage that maps the storage of every neutral task.
func (s *storage) template(traits Traits) transform.Template {
	mappings := &transform.Analysis[*mapping]{Run: func(g *dag.Graph) *mapping { return s.newMapping(g, traits) }}
	run := func(rw *transform.Rewriter, n dag.Node) error {
		if s.err != nil {
			return s.err
		}
		m := mappings.Of(rw)
		if !m.hasCutover {
			m.hasCutover = true
			m.recordCutover(rw)
		}
		i, _ := rw.Source().Index(n.ID)
		return m.relocate(rw, n, m.tasks[i])
	}
	return transform.Template{
		Name:      storagePass,
		Resolvers: []transform.Resolver{resolve.Ancestral{taskClass: {Name: storagePass, Run: run}}},
	}
}

// A mapping is the state of the storage pass over one graph.
type mapping struct {
	*storage            // the pass's own, with memos
	shared     *storage // for what outlives the pass
	traits     Traits
	tasks      []Task // by node; two steps read each, so neither may change it
	hasCutover bool   // whether the pass has recorded it
}

func (s *storage) newMapping(g *dag.Graph, traits Traits) *mapping {
	m := &mapping{storage: s.withMemos(), shared: s, traits: traits, tasks: make([]Task, g.Len())}
	for i, n := range g.Nodes() {
		m.tasks[i] = TaskOf(n)
	}
	return m
}

// A relocation maps the storage of one task.
type relocation struct {
	*storage
	rw       *transform.Rewriter
	old, new text.Params
}

func (s *storage) relocate(rw *transform.Rewriter, n dag.Node, task Task) error {
	whole := n
	job, _ := task.(Job)
	if job.isLate() {
		n.Attrs = n.Attrs.With(taskAttr, record.Encode(job.withoutLate()))
		task = TaskOf(n)
	}
	r := relocation{storage: s, rw: rw, old: text.ParamsOf(rw.Source(), n)}
	r.new = text.Params{Task: slices.Clone(r.old.Task), DAG: r.mapDAGParams(n)}
	for i, param := range r.new.Task {
		r.new.Task[i].Value = s.mapParam(param.Value)
	}
	moved := n
	if wait, ok := task.(WaitForObjects); ok {
		wait.Objects = slices.Clone(wait.Objects)
		for i, o := range wait.Objects {
			wait.Objects[i] = objectAt(text.Of(r.move(o.URL())))
		}
		moved.Attrs = n.Attrs.With(taskAttr, wait.Node(n.ID).Attrs.Get(taskAttr))
	} else {
		moved.Attrs = n.Attrs.With(taskAttr, r.move(r.deferArgs(n, task)))
	}
	if job.isLate() {
		moved.Attrs = moved.Attrs.With(taskAttr, record.Encode(TaskOf(moved).(Job).withLateOf(job)))
	}
	if r.old.Task != nil {
		moved.Attrs = moved.Attrs.With("params", r.new.Task)
	}
	r.reportUnknown(n, task)
	if dag.Equal(moved.Attrs, whole.Attrs) {
		rw.Keep()
	} else {
		rw.Add(moved)
	}
	return nil
}

// move maps each text within v. Its parameters stay parameters if, with their
// defaults mapped too, the text comes out right. Otherwise, as when one names a
// bucket that has an entry of its own, they give way to their defaults.
func (r relocation) move(v dag.Value) dag.Value {
	return dag.Replace(v, func(v dag.Value) dag.Value {
		switch v.(type) {
		case dag.List, dag.Dict, dag.Int, dag.Bool:
			return nil
		case dag.String:
			return r.mapText(text.Of(v))
		}
		mapped, resolved := r.mapValue(v), r.old.Resolve(v)
		if dag.Equal(resolved, v) || !r.hasEntry(resolved) && countURLs(v) == countURLs(resolved) {
			return mapped
		}
		want := r.mapValue(resolved)
		if dag.Equal(dag.Join(r.new.Resolve(mapped)), dag.Join(want)) {
			return mapped
		}
		reportOnce(r.rw, dag.Warningf(dag.Pos{}, "storage-param-fixed", "%s is mapped by the defaults of its parameters, which a run can no longer override", text.Of(resolved)).
			WithRemedy("To keep that choice, make the whole URL one parameter, and give its bucket a storage entry without Jinja."))
		return want
	})
}

func countURLs(v dag.Value) int { return strings.Count(text.Of(v).Known, "://") }

// mapParam maps the default of a parameter, unless its new place is a template:
// Airflow renders no default.
func (s *storage) mapParam(declared dag.Value) dag.Value {
	mapped := s.mapValue(declared)
	for v := range dag.Walk(mapped) {
		if e, ok := v.(dag.Expr); ok && (e.Lang == model.Jinja || e.Lang == model.JinjaTemplate) {
			return declared
		}
	}
	return mapped
}

// hasEntry reports whether the configuration changes how v is mapped.
func (s *storage) hasEntry(v dag.Value) bool {
	byDefault := storage{bucket: s.bucket, moving: s.moving, places: s.places}
	return !dag.Equal(s.mapValue(v), byDefault.mapValue(v))
}

// mapDAGParams maps those of the DAG's parameters that n uses, in the result's
// header, and returns the parameters with these mapped.
func (r relocation) mapDAGParams(n dag.Node) dag.Dict {
	params := r.old.DAG
	if len(params) == 0 {
		return params
	}
	for name := range text.ParamsIn(n.Attrs.Get(taskAttr)) {
		old := params.Get(name)
		if old == nil || r.old.Task.Get(name) != nil {
			continue
		}
		mapped := r.mapParam(r.old.DAG.Get(name))
		if dag.Equal(mapped, old) {
			continue
		}
		params = params.With(name, mapped)
		r.rw.EditHeader(func(h dag.Header) dag.Header {
			h.Attrs = h.Attrs.With("params", h.Attrs.Get("params").(dag.Dict).With(name, mapped))
			return h
		})
		if other, shared := r.params.Of(r.rw)[name]; shared {
			reportOnce(r.rw, dag.Warningf(dag.Pos{}, "storage-param-shared", "the parameter %s now names the new storage, and task %q uses it too", name, other).
				WithRemedy("Check that this task can work there, or give it a parameter of its own."))
		}
	}
	return params
}

// paramsOfOthers returns, for each parameter that a task other than the neutral
// ones uses, the id of such a task.
func paramsOfOthers(g *dag.Graph) map[string]string {
	users := map[string]string{}
	for _, n := range g.Nodes() {
		if !n.Class.Is(taskClass) {
			for name := range text.ParamsIn(n.Attrs) {
				users[name] = n.ID
			}
		}
	}
	return users
}

// objectAt undoes Object.URL.
func objectAt(url text.Text) Object {
	if strings.HasPrefix(url.Known, "/") {
		return Object{Scheme: "file", Bucket: dag.String(""), Key: url.From(1).Value()}
	}
	scheme, rest, found := url.Cut("://")
	bucket, key, hasKey := rest.Cut("/")
	if !found || !scheme.Complete() || !hasKey {
		return Object{Key: url.Value()}
	}
	return Object{Scheme: scheme.Known, Bucket: bucket.Value(), Key: key.Value()}
}

// reportUnknown warns of each location of a task that may be in a store, but of which
// too little is known to map it.
func (r relocation) reportUnknown(n dag.Node, task Task) {
	if len(r.moving) == 0 && len(r.rules) == 0 {
		return
	}
	var places []dag.Value
	switch task := task.(type) {
	case Job:
		places = task.files()
		r.reportUnknownArguments(task)
	case CreateCluster:
		r.reportUnmapped("settings of the cluster", unknownPlaces(task.Cluster.settings(r.old)))
	case WaitForObjects:
		for _, o := range task.Objects {
			places = append(places, o.URL())
		}
	}
	for _, place := range places {
		if t := r.old.Text(place); strings.HasPrefix(t.Known, text.Hole) && !r.isSettled(t) {
			reportOnce(r.rw, dag.Warningf(dag.Pos{}, "storage-unknown", "the location %v is known only later, so it is not mapped", text.Show(place)).
				WithRemedy("Make sure that its value names the new storage wherever this DAG is deployed.%s", entryAdvice(t)))
		}
	}
	if !slices.ContainsFunc(r.rules, func(rule storageRule) bool { return rule.store != "" && rule.from.Known != "" }) {
		return
	}
	for v := range dag.Walk(r.old.Resolve(n.Attrs)) {
		if parts, ok := v.(dag.Concat); ok {
			r.reportUndecided(text.Of(parts))
		}
	}
}

// reportUndecided warns if an entry may or may not cover the URL in t, depending
// on a part that is known only later.
func (r relocation) reportUndecided(t text.Text) {
	urls := store.Find(t.Known)
	if len(urls) == 0 {
		return
	}
	url := urls[0]
	path := t.From(url.Path)
	known, _, open := strings.Cut(path.Known, text.Hole)
	if slices.ContainsFunc(r.rules, func(rule storageRule) bool {
		return rule.store == url.Store && !rule.from.Complete() && rule.matches(path)
	}) {
		return // the configuration speaks of that very part
	}
	for _, rule := range r.rules {
		switch {
		case rule.store != url.Store || !open:
		case rule.matches(path):
			return
		case rule.from.Complete() && strings.HasPrefix(rule.from.Known, known):
			reportOnce(r.rw, dag.Warningf(dag.Pos{}, "storage-unknown", "only the run tells whether the storage entry %s%s covers %s, so it is not applied", url.Store.Prefix(), rule.from, t.From(url.Start)).
				WithRemedy(`If it should be, add an entry that spells the unknown part as Jinja, as in "%s{{ var.value.bucket }}".`, url.Store.Prefix()))
			return
		}
	}
}
