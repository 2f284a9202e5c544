package properties

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/dag/dagtest"
	"github.com/dagmorph/dagmorph/match"
	"github.com/dagmorph/dagmorph/resolve"
	"github.com/dagmorph/dagmorph/transform"
	"github.com/dagmorph/dagmorph/transform/flow"
)

// These are the inputs on which airflow-ditto 0.0.1.2 crashes or gives a wrong
// graph, as far as they concern matching and the engine.

func initial(letter string) match.Matcher {
	return match.Func("starts with "+letter, func(n dag.Node) bool { return strings.HasPrefix(n.ID, letter) })
}

// fuse replaces each match with one node, named after all that it replaces. A
// variable matches the ids that start with its first letter.
func fuse(pattern string, variables ...string) transform.Template {
	vars := match.Vars{}
	for _, v := range variables {
		vars[v] = initial(v[:1])
	}
	return transform.Template{Rules: []transform.Rule{{
		Name: "fuse", Pattern: match.MustCompile(pattern, vars),
		Run: func(rw *transform.Rewriter, m match.Match) error {
			var id string
			for _, v := range variables {
				id += m.Node(v).ID
			}
			rw.Add(dag.Node{ID: id})
			return nil
		},
	}}}
}

// when runs a transformer on the nodes whose ids start with letter.
func when(letter string, run func(*transform.Rewriter, dag.Node) error) transform.Resolver {
	return resolve.When(initial(letter), transform.Transformer{Name: letter, Run: run})
}

func resolving(resolvers ...transform.Resolver) transform.Template {
	return transform.Template{Name: "test", Resolvers: resolvers}
}

// split replaces a node with two that have other ids.
func split(rw *transform.Rewriter, _ dag.Node) error {
	rw.Add(dag.Node{ID: "submit"}, dag.Node{ID: "wait"})
	rw.Chain("submit", "wait")
	return nil
}

func using(id, producer string) dag.Node {
	return dag.Node{ID: id, Attrs: dag.Dict{{Key: "input", Value: dag.Ref{Node: producer}}}}
}

func TestDittosFailures(t *testing.T) {
	sketch := dagtest.Sketch
	entry := func(rule dag.TriggerRule) dag.Node { n := dag.NewNoop("x"); n.Trigger = rule; return n }
	branch, terminate := dag.Node{ID: "b", Role: dag.Branch}, dag.Node{ID: "terminate", Trigger: dag.AllDone}
	noRetries := dag.Dict{{Key: "retries", Value: dag.Int(0)}, {Key: "soft_fail", Value: dag.Bool(false)}}
	inheriting := resolving(when("x", split))
	inheriting.Settings = map[string]transform.Place{"retries": transform.Each, "soft_fail": transform.Each}
	forwarding := resolving(when("x", func(rw *transform.Rewriter, n dag.Node) error {
		rw.Forward(n.ID, "wait")
		return split(rw, n)
	}))

	for name, c := range map[string]struct {
		source   *dag.Graph
		template transform.Template
		want     *dag.Graph
		note     string
	}{
		"a symmetric pattern": {sketch("p >> [a1, a2] >> b"), fuse("[a, aa] >> b", "a", "aa", "b"), sketch("p >> a1a2b"), ""},
		"overlapping matches": {sketch("a1 >> a2 >> a3"), fuse("a >> aa", "a", "aa"), sketch("a1a2 >> a3"),
			"{a: a2, aa: a3} is declined: it shares a2 with the earlier match"},
		"two matches, one feeding the other": {sketch("a1 >> b1 >> a2 >> b2"), fuse("a >> b", "a", "b"), sketch("a1b1 >> a2b2"), ""},
		"a path leaves the match and enters it again": {sketch("a >> b; a >> p >> b"), fuse("a >> b", "a", "b"), sketch("a >> b; a >> p >> b"),
			"a path leaves it and enters it again: a -> p -> b"},
		"a transformer makes nothing": {sketch("p >> x >> c"), resolving(when("x", func(*transform.Rewriter, dag.Node) error { return nil })),
			sketch("p >> x >> c", dag.NewNoop("x")), ""},
		"a branch's child is expanded": {sketch("b >> [x, y]", branch), resolving(when("x", split)),
			sketch("b >> [x, y]; x >> submit >> wait", branch, dag.NewNoop("x")), ""},
		"a branch's child is renamed": {sketch("b >> [x, y]", branch), resolving(when("x", func(rw *transform.Rewriter, _ dag.Node) error {
			rw.Add(dag.Node{ID: "other"})
			return nil
		})), sketch("b >> [x, y]; x >> other", branch, dag.NewNoop("x")), ""},
		"one_failed on an expanded task": {sketch("[p, q] >> x >> c", dag.Node{ID: "x", Trigger: dag.OneFailed}), resolving(when("x", split)),
			sketch("[p, q] >> x >> submit >> wait >> c", entry(dag.OneFailed)), ""},
		"all_done on an expanded task": {sketch("[p, q] >> x >> c", dag.Node{ID: "x", Trigger: dag.AllDone}), resolving(when("x", split)),
			sketch("[p, q] >> x >> submit >> wait >> c", entry(dag.AllDone)), ""},
		"another task uses a replaced task's output": {sketch("x >> c", using("c", "x")), forwarding,
			sketch("x >> submit >> wait >> c", dag.NewNoop("x"), using("c", "wait")), ""},
		"settings that are zero or false": {sketch("x", dag.Node{ID: "x", Attrs: noRetries}), inheriting,
			sketch("x >> submit >> wait", dag.NewNoop("x"), dag.Node{ID: "submit", Attrs: noRetries}, dag.Node{ID: "wait", Attrs: noRetries}), ""},
		"the last task keeps its rule": {sketch("step >> terminate", terminate), resolving(when("t", func(rw *transform.Rewriter, n dag.Node) error {
			rw.Add(dag.Node{ID: "delete"})
			return nil
		})), sketch("step >> delete", dag.Node{ID: "delete", Trigger: dag.AllDone}), ""},
	} {
		t.Run(name, func(t *testing.T) {
			before := string(must(c.source.MarshalJSON()))
			for range 2 { // a template serves again, and leaves its source as it was
				result, err := transform.Apply(t.Context(), c.source, c.template)
				require.NoError(t, err)
				assert.Equal(t, flow.Isomorphic, result.Verdict)
				assert.Empty(t, dagtest.Diff(c.want, result.Graph))
				assert.Equal(t, c.note != "", len(result.Diagnostics) == 1, result.Diagnostics)
				assert.Contains(t, result.Diagnostics.Error(), c.note)
				assert.Equal(t, before, string(must(c.source.MarshalJSON())))
			}
		})
	}
}

func TestDittosSilentMistakesAreErrors(t *testing.T) {
	cleanUp := when("t", func(rw *transform.Rewriter, n dag.Node) error {
		rw.Add(dag.Node{ID: n.ID, Trigger: dag.AllDone})
		return nil
	})
	steps := when("x", func(rw *transform.Rewriter, n dag.Node) error {
		rw.Provide(dag.Ref{Node: n.ID}, dag.List{dag.String("only")})
		return nil
	})
	second := dag.Node{ID: "c", Attrs: dag.Dict{{Key: "step", Value: dag.Ref{Node: "x", Path: []dag.Value{dag.Int(1)}}}}}
	for _, c := range []struct {
		source   *dag.Graph
		resolver transform.Resolver
		want     string
	}{
		{dagtest.Sketch("step >> terminate"), cleanUp, "if step ends failed, work is done only in the target"},
		{dagtest.Sketch("x >> c", using("c", "x")), when("x", split), "c uses x.output, but x replaces x with something that has no such output"},
		{dagtest.Sketch("x >> c", second), steps, "the index 1 is out of range for a list of 1"},
	} {
		_, err := transform.Apply(t.Context(), c.source, resolving(c.resolver))
		assert.ErrorContains(t, err, c.want)
	}
}

// A job finds its cluster however deep the join above it is, takes the one that
// it names, and is never left to guess.
func TestEachJobFindsItsOwnCluster(t *testing.T) {
	cluster := &transform.Fact[dag.String]{Name: "cluster"}
	template := resolving(
		when("c", func(rw *transform.Rewriter, n dag.Node) error {
			cluster.Set(rw, dag.String("new-"+n.ID))
			rw.Provide(dag.Ref{Node: n.ID}, dag.String("new-"+n.ID))
			return nil
		}),
		when("j", func(rw *transform.Rewriter, n dag.Node) (err error) {
			var name dag.Value
			if ref, ok := dag.AsRef(n.Attrs.Get("input")); ok {
				name, err = rw.Output(ref)
			} else {
				name, _, err = cluster.Get(rw)
			}
			rw.Add(dag.Node{ID: n.ID, Attrs: dag.Dict{}.With("cluster", name)})
			return err
		}))
	clusters := func(g *dag.Graph) (found []string) {
		result, err := transform.Apply(t.Context(), g, template)
		if err != nil {
			return []string{dag.DiagnosticsOf(err)[0].Message}
		}
		for _, n := range result.Graph.Nodes() {
			if name := n.Attrs.Get("cluster"); name != nil {
				found = append(found, fmt.Sprint(n.ID, " on ", name))
			}
		}
		return found
	}
	assert.Equal(t, []string{`job on "new-c"`}, clusters(dagtest.Sketch("start >> job; start >> p >> q >> c >> r >> job")))
	assert.Equal(t, []string{`j1 on "new-c2"`, `j2 on "new-c1"`}, clusters(dagtest.Sketch("[c1, c2] >> [j1, j2]", using("j1", "c2"), using("j2", "c1"))))
	assert.Equal(t, []string{"job could take its cluster from c1 or from c2"}, clusters(dagtest.Sketch("[c1, c2] >> job")))
	assert.Equal(t, []string{`j cannot rewrite job: there is no node "c3"`}, clusters(dagtest.Sketch("[c1, c2] >> job", using("job", "c3"))))
}

// Ditto walks every path, of which twenty diamonds have a million.
func TestChainedDiamonds(t *testing.T) {
	const diamonds = 2000
	var chains strings.Builder
	for i := range diamonds {
		fmt.Fprintf(&chains, "j%d >> [a%[1]d, b%[1]d] >> j%d\n", i, i+1)
	}
	result, err := transform.Apply(t.Context(), dagtest.Sketch(chains.String()), fuse("[a, b] >> j", "a", "b", "j"))
	require.NoError(t, err)
	assert.Equal(t, diamonds+1, result.Graph.Len())
}
