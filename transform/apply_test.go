package transform_test

import (
	"context"
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/dag/dagtest"
	"github.com/dagmorph/dagmorph/internal/dev/bench/workload"
	"github.com/dagmorph/dagmorph/match"
	"github.com/dagmorph/dagmorph/resolve"
	"github.com/dagmorph/dagmorph/transform"
	"github.com/dagmorph/dagmorph/transform/flow"
)

func TestMistakesAreLocatedErrors(t *testing.T) {
	source := sketch("p >> a >> c", dag.Node{ID: "a", Pos: dag.Pos{File: "f.py", Line: 3}})
	for want, run := range map[string]func(*transform.Rewriter){
		"at-a, rewriting a, panicked: boom [panic]": func(*transform.Rewriter) { panic("boom") },
		`the id "c", which another node has`:        func(rw *transform.Rewriter) { rw.Add(dag.Node{ID: "c"}) },
		`the fragment has no node "p"`:              func(rw *transform.Rewriter) { rw.Chain("p", "a") },
		"form a cycle":                              func(rw *transform.Rewriter) { rw.Add(dag.Node{ID: "x"}); rw.Chain("x", "x") },
		"form a cycle: ":                            func(rw *transform.Rewriter) { rw.Depend(dag.Edge{From: "c", To: "a"}, "why") },
		"a node that the result lacks":              func(rw *transform.Rewriter) { rw.Depend(dag.Edge{From: "z", To: "a"}, "why") },
		`"p" is not among the nodes`:                func(rw *transform.Rewriter) { rw.Forward("p", "a") },
		"both adds nodes and keeps":                 func(rw *transform.Rewriter) { rw.Add(dag.Node{ID: "x"}); rw.Keep() },
		"a waiver needs a reason":                   func(rw *transform.Rewriter) { rw.Waive("") },
		"[flow-trigger-rules]":                      func(rw *transform.Rewriter) { rw.Add(dag.Node{ID: "a", Trigger: dag.AllDone}) },
	} {
		result, err := transform.Apply(t.Context(), source, at("a", func(rw *transform.Rewriter, _ dag.Node) error { run(rw); return nil }))
		assert.ErrorContains(t, err, want)
		assert.ErrorContains(t, err, "f.py:3: error: ", want)
		assert.Nil(t, result.Graph)
		assert.Equal(t, flow.Broken, result.Verdict)
	}
}

func TestAPassReportsEveryFailureButNotTheirEchoes(t *testing.T) {
	result, _ := transform.Apply(t.Context(), sketch("a >> c; b"), at("a b c", func(rw *transform.Rewriter, n dag.Node) error {
		if n.ID == "c" {
			_, err := rw.Output(output("a"))
			return err
		}
		return errors.New("no")
	}))
	require.Len(t, result.Diagnostics, 2)
	assert.Equal(t, "at-b cannot rewrite b: no", result.Diagnostics[1].Message)
}

func TestPanicsOutsideTransformers(t *testing.T) {
	boom := match.Func("panics", func(dag.Node) bool { panic("boom") })
	for want, template := range map[string]transform.Template{
		"a resolver, rewriting a, panicked": {Resolvers: []transform.Resolver{resolve.When(boom, transform.Transformer{})}},
		"the template t panicked":           {Name: "t", Illegal: boom},
		"the rule r panicked": {Rules: []transform.Rule{{
			Name: "r", Pattern: match.MustCompile("a", match.Vars{"a": boom}), Run: func(*transform.Rewriter, match.Match) error { return nil },
		}}},
	} {
		_, err := transform.Apply(t.Context(), sketch("a"), template)
		assert.ErrorContains(t, err, want)
	}
}

func TestCancellation(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	calls := 0
	_, err := transform.Apply(ctx, dagtest.Random(1, dagtest.Shape{Nodes: 1000}), transform.Template{Resolvers: []transform.Resolver{
		resolve.When(match.Any(), transform.Transformer{Run: func(*transform.Rewriter, dag.Node) error { calls++; cancel(); return nil }}),
	}})
	assert.ErrorIs(t, err, context.Canceled)
	assert.Less(t, calls, 100)
}

func TestStagesAndProvenance(t *testing.T) {
	fuse := transform.Template{Rules: []transform.Rule{{
		Name:    "fuse",
		Pattern: match.MustCompile("a >> b", match.Vars{"a": match.ID("a"), "b": match.ID("b")}),
		Run:     func(rw *transform.Rewriter, _ match.Match) error { rw.Add(dag.Node{ID: "x"}); return nil },
	}}}
	template := fuse.Then(at("x", into(sketch("x >> y"))))
	result := apply(t, sketch("a >> b >> c"), template)
	assert.Empty(t, dagtest.Diff(sketch("x >> y >> c"), result.Graph))
	assert.Empty(t, dagtest.Diff(sketch("x >> c"), result.Passes[0].Target))

	both := func(ids, rules []string) [][]string { return [][]string{ids, rules} }
	assert.Equal(t, [][]string{{"x", "y"}, {"fuse", "at-x"}}, both(result.Became("b")))
	assert.Equal(t, [][]string{{"a", "b"}, {"fuse", "at-x"}}, both(result.Origin("y")))
	assert.Equal(t, [][]string{{"c"}, nil}, both(result.Origin("c")))

	template.Illegal = match.ID("y")
	_, err := transform.Apply(t.Context(), sketch("a >> b >> c"), template)
	assert.ErrorContains(t, err, "[not-converted]")
}

func TestALaterPassLeavesAnEarlierOneAsItWas(t *testing.T) {
	source, first := sketch("p >> a >> c"), at("a", into(sketch("x >> y")))
	want := apply(t, source, first).Passes[0]
	got := apply(t, source, first.Then(at("p", into(sketch("q >> r >> s"))))).Passes[0]
	assert.Equal(t, want.Certificate, got.Certificate)
	assert.Empty(t, dagtest.Diff(want.Target, got.Target))
}

func TestAMatchRunsAfterAParentThatStandsLater(t *testing.T) {
	var parents []string
	result := apply(t, sketch("a; p; [a, p] >> b"), transform.Template{Rules: []transform.Rule{{
		Pattern: match.MustCompile("a >> b", match.Vars{"a": match.ID("a"), "b": match.ID("b")}),
		Run: func(rw *transform.Rewriter, m match.Match) error {
			for f := range rw.Parents() {
				parents = append(parents, f.Nodes[0].ID)
			}
			rw.Add(dag.Node{ID: "x"}, dag.Node{ID: "y"})
			rw.Chain("x", "y")
			rw.Wire("a", []string{"x"}, []string{"x"})
			rw.Wire("b", []string{"y"}, []string{"y"})
			return nil
		},
	}}})
	assert.Equal(t, []string{"p"}, parents)
	assert.Empty(t, dagtest.Diff(sketch("[x, p] >> y"), result.Graph))
}

func TestAnAnalysisRunsOncePerPass(t *testing.T) {
	runs := 0
	size := &transform.Analysis[int]{Run: func(g *dag.Graph) int { runs++; return g.Len() }}
	apply(t, sketch("a >> b"), at("a b", func(rw *transform.Rewriter, _ dag.Node) error {
		assert.Equal(t, 2, size.Of(rw))
		return nil
	}))
	assert.Equal(t, 1, runs)
}

func BenchmarkApply(b *testing.B) {
	g, template := workload.NewTasks(100_000).Build(), workload.Rewrite()
	for b.Loop() {
		_, err := transform.Apply(b.Context(), g, template)
		require.NoError(b, err)
	}
}

func TestWhatHasNoNameGetsOne(t *testing.T) {
	template := transform.Template{
		Rules: []transform.Rule{{
			Pattern: match.MustCompile("a", match.Vars{"a": match.Any()}),
			Run:     func(*transform.Rewriter, match.Match) error { return nil },
		}},
		Resolvers: []transform.Resolver{resolve.When(match.Any(), transform.Transformer{
			Run: func(*transform.Rewriter, dag.Node) error { return nil },
		})},
	}
	_, rules := apply(t, sketch("a"), template).Became("a")
	assert.Equal(t, []string{"rules[0]", "unnamed"}, rules)
}
