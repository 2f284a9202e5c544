package emr

import (
	"fmt"
	"slices"
	"sync"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/dag/airflow"
	"github.com/dagmorph/dagmorph/internal/platform/keep"
	"github.com/dagmorph/dagmorph/internal/platform/source"
	"github.com/dagmorph/dagmorph/match"
	"github.com/dagmorph/dagmorph/transform"
	"github.com/dagmorph/dagmorph/transform/flow"
)

// sharedAttr marks a create task that stands for a whole check for the cluster.
const sharedAttr = "reuse_cluster"

// CheckClusterRule returns the rule for DAGs that create their cluster only if
// it is not running:
//
//	check >> [create, exists] >> get
//
// Creating a shared cluster succeeds on every platform if it is there already,
// so the four tasks become one.
func CheckClusterRule(config Config, kept keep.List) transform.Rule {
	pattern := match.MustCompile("check >> [create, exists] >> get", match.Vars{
		"check":  looksForCluster(config),
		"create": match.Subclass(createClass),
		"exists": hasRole("does nothing", dag.Noop),
		"get":    match.Func("fetches an XCom", fetchesXCom),
	}, match.Closed("create", "exists"),
		match.Where("the branch has no other child, and the last task no other parent", func(m match.Match) bool {
			return len(m.Graph().Children(m.Index("check"))) == 2 && len(m.Graph().Parents(m.Index("get"))) == 2
		}),
		match.Where("the last task runs after either choice", func(m match.Match) bool {
			rule := m.Node("get").Trigger
			return rule == dag.OneSuccess || rule == dag.NoneFailed || rule == dag.NoneFailedMinOneSuccess || rule == dag.AllDone
		}))
	clusterRefs := &transform.Analysis[map[string][]dag.Ref]{Run: findClusterRefs}
	return transform.Rule{Name: "check-cluster", Pattern: pattern, Run: func(rw *transform.Rewriter, m match.Match) error {
		isKept := func(i dag.Index) bool { return kept.Task(m.Graph(), m.Graph().Node(i).ID) }
		if slices.ContainsFunc(m.Indexes(), isKept) {
			rw.Keep()
		} else {
			mergeCheck(rw, m, clusterRefs.Of(rw))
		}
		return nil
	}}
}

// looksForCluster matches a branch whose code asks whether a cluster is running.
func looksForCluster(config Config) match.Matcher {
	known := []string{"check_for_existing_emr_cluster", "get_cluster_id_by_name", "list_clusters", "describe_cluster"}
	var checks []match.Matcher
	for _, name := range append(known, config.ClusterChecks...) {
		checks = append(checks, match.Calls(name))
	}
	return match.And(hasRole("is a branch", dag.Branch), match.Or(checks...))
}

func hasRole(description string, role dag.Role) match.Matcher {
	return match.Func(description, func(n dag.Node) bool { return n.Role.Has(role) })
}

// checkMerged names the edge that has kept the rule from merging a task that
// creates a cluster with the check above it.
func (r reading) checkMerged(create *source.Task) {
	for _, check := range r.Parents(create.Index) {
		if !r.Node(check).Role.Has(dag.Branch) || !looksForCluster(r.config).Matches(r.Node(check)) {
			continue
		}
		if from, to, get, ok := r.strayEdge(check, create.Index); ok {
			create.Report(dag.Warningf(create.Pos, "emr-check-not-merged",
				"the edge %s >> %s keeps the check %q for a running cluster from being merged into task %q",
				r.Node(from).ID, r.Node(to).ID, r.Node(check).ID, create.ID).
				WithRemedy("Put the tasks that go before above %q, and those that follow below %q.", r.Node(check).ID, r.Node(get).ID))
		}
	}
}

// strayEdge returns an edge that check >> [create, exists] >> get has beyond those
// into check and out of get, and the task get.
func (r reading) strayEdge(check, create dag.Index) (from, to, get dag.Index, ok bool) {
	for _, exists := range r.Children(check) {
		join := slices.IndexFunc(r.Children(exists), func(child dag.Index) bool { return r.HasEdge(create, child) })
		if exists == create || join < 0 {
			continue
		}
		get = r.Children(exists)[join]
		isStray := func(i dag.Index) bool { return i != check && i != create && i != exists && i != get }
		for _, member := range []dag.Index{check, create, exists} {
			if i := slices.IndexFunc(r.Children(member), isStray); i >= 0 {
				return member, r.Children(member)[i], get, true
			}
		}
		for _, member := range []dag.Index{create, exists, get} {
			if i := slices.IndexFunc(r.Parents(member), isStray); i >= 0 {
				return r.Parents(member)[i], member, get, true
			}
		}
	}
	return 0, 0, 0, false
}

func fetchesXCom(n dag.Node) bool {
	for range n.Refs() {
		return n.Code != nil
	}
	return match.Calls("xcom_pull").Matches(n)
}

// choosesOne reports whether a branch's code returns nothing but single ids.
func choosesOne(branch dag.Node) bool {
	return len(branch.Code.Returns) > 0 && !slices.ContainsFunc(branch.Code.Returns, func(v dag.Value) bool {
		_, single := v.(dag.String)
		return !single
	})
}

func isNone(v dag.Value) bool { return dag.Equal(v, dag.Null{}) }

// findClusterRefs returns, by task, its outputs that are used as the id of a cluster.
func findClusterRefs(g *dag.Graph) map[string][]dag.Ref {
	refs := map[string][]dag.Ref{}
	for _, n := range g.Nodes() {
		ref, ok := source.Pulled(n.Attrs.Get("job_flow_id"))
		if ok && !slices.ContainsFunc(refs[ref.Node], func(old dag.Ref) bool { return dag.Equal(old, ref) }) {
			refs[ref.Node] = append(refs[ref.Node], ref)
		}
	}
	return refs
}

// settingsOfWork returns the settings that are about a task's own work, and so go when it is dropped.
var settingsOfWork = sync.OnceValue(func() (settings []string) {
	for setting, place := range airflow.Settings() {
		if place != transform.Exit {
			settings = append(settings, setting)
		}
	}
	return settings
})

func mergeCheck(rw *transform.Rewriter, m match.Match, clusterRefs map[string][]dag.Ref) {
	create, check, get := m.Node("create"), m.Node("check"), m.Node("get")
	create.Attrs = create.Attrs.With(sharedAttr, dag.Bool(true))
	create.Trigger = check.Trigger
	rw.Add(create)
	rw.Omit(create.ID, settingsOfWork()...)
	rw.Provide(dag.Ref{Node: get.ID}, dag.Ref{Node: create.ID, Target: true})
	for _, n := range []dag.Node{check, get} {
		for _, ref := range clusterRefs[n.ID] {
			rw.Provide(ref, dag.Ref{Node: create.ID, Target: true})
		}
	}
	switch {
	case get.Trigger == dag.AllDone:
		rw.Waive(fmt.Sprintf("%s ran whatever went before, and the tasks below it are now blocked if %s fails", get.ID, create.ID), flow.TriggerRules, flow.RunState)
	case get.Trigger == dag.OneSuccess && !choosesOne(check), slices.ContainsFunc(check.Code.Returns, isNone):
		rw.Waive(fmt.Sprintf("%s is taken to choose exactly one of its two children, which its code does not show", check.ID), flow.TriggerRules, flow.RunState)
	}
	rw.Report(dag.Notef(check.Pos, "emr-check-merged", "tasks %q, %q and %q only find a running cluster, and are dropped: %q now reuses its cluster if that is there",
		check.ID, m.Node("exists").ID, get.ID, create.ID).WithRemedy("If their code does more, move that to a task of its own."))
}
