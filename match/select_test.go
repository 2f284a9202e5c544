package match_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/dag/dagtest"
	"github.com/dagmorph/dagmorph/internal/dev/bench/workload"
	"github.com/dagmorph/dagmorph/match"
)

func TestSelect(t *testing.T) {
	sameDigit := match.Where("same digit", func(m match.Match) bool { return m.Node("a").ID[1:] == m.Node("b").ID[1:] })
	for name, c := range map[string]struct {
		graph   string
		options []match.Option
		want    []string
	}{
		"one feeds the other": {"a1 >> b1 >> a2 >> b2", nil, []string{"{a: a1, b: b1}", "{a: a2, b: b2}"}},
		"overlap": {"a1 >> b1; a2 >> b1", nil, []string{"{a: a1, b: b1}",
			"the match {a: a2, b: b1} is declined: it shares b1 with the earlier match {a: a1, b: b1}"}},
		"not convex": {"a1 >> b1; a1 >> x >> y >> b1", nil, []string{
			"the match {a: a1, b: b1} is declined: a path leaves it and enters it again: a1 -> x -> y -> b1"}},
		"guard":  {"a1 >> b2", []match.Option{sameDigit}, []string{"the match {a: a1, b: b2} is declined: it fails the guard: same digit"}},
		"closed": {"a1 >> b1; a1 >> x; a2 >> b2 >> y", []match.Option{match.Closed("a")}, []string{"{a: a2, b: b2}"}},
		"three close a cycle that no two do": {"a1 >> b1; a2 >> b2; a3 >> b3; a1 >> x1 >> b2; a2 >> x2 >> b3; a3 >> x3 >> b1", nil, []string{
			"{a: a1, b: b1}", "{a: a3, b: b3}",
			"the match {a: a2, b: b2} is declined: together with earlier matches it would close a cycle: a2 -> x2 -> b3 -> a3 -> x3 -> b1 -> a1 -> x1 -> b2"}},
	} {
		t.Run(name, func(t *testing.T) {
			selection, err := match.MustCompile("a >> b", initials("ab"), c.options...).Select(t.Context(), dagtest.Sketch(c.graph))
			require.NoError(t, err)
			var got []string
			for _, m := range selection.Matches {
				got = append(got, m.String())
			}
			for _, d := range selection.Declined {
				got = append(got, d.String())
			}
			assert.Equal(t, c.want, got)
		})
	}
}

// Each graph has astronomically many matches, or invites a quadratic search. The
// step limit holds the search to a few steps for each node.
func TestSelectStaysLinear(t *testing.T) {
	const n = 5000
	fork := workload.Hub(6)
	fork.Labels, fork.Edges = fork.Labels[:7], slices.DeleteFunc(fork.Edges, func(e [2]int) bool { return e[0] != 0 })
	ladder := workload.Labelled{Labels: slices.Concat(slices.Repeat([]string{"a"}, n), slices.Repeat([]string{"b"}, n))}
	for i := range n {
		ladder.Edges = append(ladder.Edges, [2]int{i, n + i})
		if i > 0 {
			ladder.Edges = append(ladder.Edges, [2]int{i - 1, i}, [2]int{n + i - 1, n + i})
		}
	}
	for name, c := range map[string]struct {
		graph, pattern workload.Labelled
		matches        int
	}{
		"a fork on a wide fan-out":         {workload.Hub(n), fork, 1},
		"a fork and join that is too thin": {workload.Hub(n), workload.Hub(6), 0},
		"a fork and join that fits":        {workload.Hub(12), workload.Hub(12), 1},
		"the rungs of a ladder":            {ladder, workload.Labelled{Labels: []string{"a", "b"}, Edges: [][2]int{{0, 1}}}, n},
	} {
		selection, err := c.pattern.Compile(match.StepLimit(40*n)).Select(t.Context(), c.graph.Build())
		require.NoError(t, err, name)
		assert.Len(t, selection.Matches, c.matches, name)
	}
}

// contracts reports whether the graph stays acyclic when each set becomes one node.
func contracts(g *dag.Graph, sets [][]dag.Index) bool {
	var b dag.Builder
	part := map[string]string{}
	for i, set := range sets {
		b.Add(dag.Node{ID: fmt.Sprint(i)})
		for _, node := range set {
			if part[g.Node(node).ID] != "" {
				return false
			}
			part[g.Node(node).ID] = fmt.Sprint(i)
		}
	}
	for _, n := range g.Nodes() {
		if part[n.ID] == "" {
			part[n.ID] = n.ID
			b.Add(n)
		}
	}
	for e := range g.Edges() {
		if part[e.From] != part[e.To] {
			b.Chain(part[e.From], part[e.To])
		}
	}
	_, err := b.Build()
	return err == nil
}

func TestSelectionIsAcyclicAndMaximal(t *testing.T) {
	any3 := match.Vars{"a": match.Any(), "b": match.Any(), "c": match.Any()}
	patterns := []*match.Pattern{
		match.MustCompile("a >> b", match.Vars{"a": match.Class("x"), "b": match.Any()}),
		match.MustCompile("a >> [b, c]", any3), match.MustCompile("[a, b] >> c", any3), match.MustCompile("a >> b >> c", any3, match.ExtraEdges()),
	}
	for seed := range uint64(1000) {
		g := dagtest.Random(seed, dagtest.Shape{Nodes: 20, Classes: []dag.Class{dag.NewClass("x"), dag.NewClass("y")}})
		p := patterns[seed%4]
		selection, err := p.Select(t.Context(), g)
		require.NoError(t, err)
		var sets [][]dag.Index
		for _, m := range selection.Matches {
			sets = append(sets, m.Indexes())
		}
		require.True(t, contracts(g, sets), "seed %d", seed)
		require.NoError(t, p.Each(t.Context(), g, func(m match.Match) bool {
			return assert.False(t, contracts(g, append(slices.Clip(sets), m.Indexes())), "seed %d misses %v", seed, m)
		}))
	}
}

func TestExplain(t *testing.T) {
	never := match.Where("never", func(match.Match) bool { return false })
	for _, c := range []struct {
		graph, at, want string
		options         []match.Option
	}{
		{"a >> b >> c", "b", "b is in the match {a: a, b: b, c: c}", nil},
		{"a >> b >> c >> x", "x", "x is not c: that needs a node that starts with c", nil},
		{"a >> b >> x", "a", "a is not a: for c there is no further node that is a child of b and starts with c", nil},
		{"a >> b >> c; a >> c", "b", "but for the extra edge a -> c", nil},
		{"a >> b >> [c, x]", "a", "b is closed and b has an edge with x", []match.Option{match.Closed("b")}},
		{"a >> b >> c", "c", "fails the guard: never", []match.Option{never}},
		{"a >> [b, x] >> c", "c", "enters it again: a -> x -> c", nil},
	} {
		got, err := match.MustCompile("a >> b >> c", initials("abc"), c.options...).Explain(t.Context(), dagtest.Sketch(c.graph), c.at)
		require.NoError(t, err)
		assert.Contains(t, got, c.want)
	}
}
