package properties

import (
	"bytes"
	"context"
	"encoding/json"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/dag/dagtest"
	"github.com/dagmorph/dagmorph/internal/dev/seeded"
	"github.com/dagmorph/dagmorph/internal/oracle"
	"github.com/dagmorph/dagmorph/match"
)

// allMatches returns the nodes of each match, by variable, in sorted order.
func allMatches(t require.TestingT, p *match.Pattern, g *dag.Graph) (all [][]dag.Index) {
	require.NoError(t, p.Each(context.Background(), g, func(m match.Match) bool {
		all = append(all, slices.Clone(m.Indexes()))
		return true
	}), p)
	slices.SortFunc(all, slices.Compare)
	return all
}

// bruteForce tries every way to give the variables different nodes.
func (s sketch) bruteForce(g *dag.Graph, chosen []dag.Index) (all [][]dag.Index) {
	if len(chosen) == len(s.classes) {
		if s.fits(g, chosen) {
			all = append(all, slices.Clone(chosen))
		}
		return all
	}
	for i := range g.Nodes() {
		if !slices.Contains(chosen, i) {
			all = append(all, s.bruteForce(g, append(chosen, i))...)
		}
	}
	return all
}

func (s sketch) fits(g *dag.Graph, nodes []dag.Index) bool {
	for v, from := range nodes {
		if s.classes[v] != "" && !g.Node(from).Class.Is(s.classes[v]) {
			return false
		}
		for w, to := range nodes {
			wanted, present := slices.Contains(s.edges, [2]int{v, w}), slices.Contains(g.Children(from), to)
			if wanted && !present || present && !wanted && !s.extraEdges {
				return false
			}
		}
	}
	return s.closed < 0 || !slices.ContainsFunc(slices.Concat(g.Parents(nodes[s.closed]), g.Children(nodes[s.closed])),
		func(i dag.Index) bool { return !slices.Contains(nodes, i) })
}

func TestVF2EqualsBruteForce(t *testing.T) {
	found := 0
	seeded.Check(t, 3000, func(t *rapid.T) {
		d := drawDice(t)
		g, s := randomGraph(d, rapid.IntRange(0, 9).Draw(t, "nodes")), randomSketch(d, 1+d.IntN(4))
		p := s.compile()
		want := s.bruteForce(g, nil)
		require.Equal(t, want, allMatches(t, p, g), p)
		found += len(want)

		// Select takes short cuts past twins and far-apart nodes. They must lose
		// no match that could still be added.
		selection, err := p.Select(t.Context(), g)
		require.NoError(t, err)
		var chosen [][]dag.Index
		for _, m := range selection.Matches {
			chosen = append(chosen, m.Indexes())
		}
		require.Subset(t, want, chosen)
		require.True(t, contractible(g, chosen))
		for _, other := range want {
			require.False(t, contractible(g, append(slices.Clip(chosen), other)), "%v misses %v", p, other)
		}
	})
	assert.Greater(t, found, 3000)
}

// contractible reports whether the sets are disjoint, and can each become one
// node without a cycle.
func contractible(g *dag.Graph, sets [][]dag.Index) bool {
	var b dag.Builder
	part := map[dag.Index]dag.Handle{}
	for _, set := range sets {
		h := b.Add(g.Node(set[0]))
		for _, i := range set {
			if _, taken := part[i]; taken {
				return false
			}
			part[i] = h
		}
	}
	for i, n := range g.Nodes() {
		if _, taken := part[i]; !taken {
			part[i] = b.Add(n)
		}
		for _, parent := range g.Parents(i) {
			if part[parent] != part[i] {
				b.Link(part[parent], part[i])
			}
		}
	}
	_, err := b.Build()
	return err == nil
}

func TestVF2EqualsNetworkx(t *testing.T) {
	type labelled struct {
		Labels [][]string `json:"labels"`
		Edges  [][2]int   `json:"edges"`
	}
	type problem struct {
		Graph      labelled `json:"graph"`
		Pattern    labelled `json:"pattern"`
		ExtraEdges bool     `json:"extra_edges"`
	}
	var (
		problems []problem
		ours     [][][]dag.Index
	)
	for seed := range uint64(300) {
		d := newDice(seed, 0)
		g := dagtest.Random(seed, dagtest.Shape{Nodes: 10 + d.IntN(25), Reach: d.IntN(8), MaxParents: 2 + d.IntN(3), Classes: classes()})
		s := randomSketch(d, 2+d.IntN(4))
		s.closed = -1 // networkx has no such thing
		next := problem{Pattern: labelled{Edges: s.edges}, ExtraEdges: s.extraEdges}
		for _, class := range s.classes {
			next.Pattern.Labels = append(next.Pattern.Labels, slices.DeleteFunc([]string{class}, func(c string) bool { return c == "" }))
		}
		for i, n := range g.Nodes() {
			next.Graph.Labels = append(next.Graph.Labels, n.Class.Lineage())
			for _, child := range g.Children(i) {
				next.Graph.Edges = append(next.Graph.Edges, [2]int{int(i), int(child)})
			}
		}
		p := s.compile()
		problems = append(problems, next)
		ours = append(ours, allMatches(t, p, g))
	}
	cmd := oracle.Airflow3.Command(t, "subgraphs.py")
	cmd.Stdin = bytes.NewReader(must(json.Marshal(problems)))
	var theirs [][][]dag.Index
	require.NoError(t, json.Unmarshal(oracle.Output(t, cmd), &theirs))
	require.Len(t, theirs, len(ours))
	for seed := range ours {
		assert.Equal(t, theirs[seed], ours[seed], "seed %d", seed)
	}
	assert.Greater(t, len(slices.Concat(theirs...)), 1000)
}
