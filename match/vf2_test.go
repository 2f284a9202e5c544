package match_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/dev/bench/workload"
	"github.com/dagmorph/dagmorph/match"
)

func count(t testing.TB, p *match.Pattern, g *dag.Graph) (n int) {
	require.NoError(t, p.Each(t.Context(), g, func(match.Match) bool { n++; return true }))
	return n
}

// The file holds each workload's matches, induced and with extra edges. Three or
// more of RI, Glasgow, igraph, networkx, rustworkx and vf3lib agree on each count.
func TestCountsAgreeWithOtherSolvers(t *testing.T) {
	want, err := os.ReadFile("testdata/counts.tsv")
	require.NoError(t, err)
	var got []string
	for _, c := range workload.MatcherCases() {
		g := c.Graph.Build()
		got = append(got, fmt.Sprintf("%s\t%d\t%d", c.Name, count(t, c.Pattern.Compile(), g), count(t, c.Pattern.Compile(match.ExtraEdges()), g)))
	}
	assert.ElementsMatch(t, strings.Split(strings.TrimSpace(string(want)), "\n"), got)
}

// The lists of candidates here are long enough for the sieve.
func TestWideFanOutsAgreeWithCounting(t *testing.T) {
	const workers = 80 // after two splits and two joins
	for seed := range uint64(20) {
		random := rand.New(rand.NewPCG(seed, 0))
		g := workload.Labelled{Labels: []string{"split", "split", "join", "join"}}
		edge := map[[2]int]bool{}
		for w := 4; w < 4+workers; w++ {
			g.Labels = append(g.Labels, "work")
			edges := [][2]int{{random.IntN(2), w}, {w, 2 + random.IntN(2)}}
			if w > 4 && random.IntN(8) == 0 {
				edges = append(edges, [2]int{4 + random.IntN(w-4), w})
			}
			for _, e := range edges {
				g.Edges = append(g.Edges, e)
				edge[e] = true
			}
		}
		want := 0
		for a := 4; a < 4+workers; a++ {
			for b := 4; b < 4+workers; b++ {
				sameEnds := edge[[2]int{0, a}] == edge[[2]int{0, b}] && edge[[2]int{a, 2}] == edge[[2]int{b, 2}]
				if a != b && sameEnds && !edge[[2]int{a, b}] && !edge[[2]int{b, a}] {
					want++
				}
			}
		}
		assert.Equal(t, want, count(t, workload.Hub(2).Compile(), g.Build()), "seed %d", seed)
	}
}

func TestEachAllocatesNothingPerMatch(t *testing.T) {
	p := workload.Hub(2).Compile()
	allocations := func(width int) float64 {
		g := workload.Hub(width).Build()
		return testing.AllocsPerRun(1, func() { _ = p.Each(t.Context(), g, func(match.Match) bool { return true }) })
	}
	assert.Equal(t, allocations(30), allocations(300))
}

func TestEachStops(t *testing.T) {
	g, pattern := workload.Hub(1000).Build(), workload.Hub(2)

	seen := 0
	require.NoError(t, pattern.Compile().Each(t.Context(), g, func(match.Match) bool { seen++; return seen < 3 }))
	assert.Equal(t, 3, seen)

	err := pattern.Compile(match.StepLimit(500)).Each(t.Context(), g, func(match.Match) bool { return true })
	assert.ErrorIs(t, err, match.ErrStepLimit)
	assert.ErrorContains(t, err, "after 500 steps")

	ctx, cancel := context.WithCancel(t.Context())
	seen = 0
	err = pattern.Compile().Each(ctx, g, func(match.Match) bool { seen++; cancel(); return true })
	assert.ErrorIs(t, err, context.Canceled)
	assert.Less(t, seen, 100_000)
	_, err = pattern.Compile().Select(ctx, g)
	assert.ErrorIs(t, err, context.Canceled)
}

func BenchmarkEach(b *testing.B) {
	for _, c := range workload.MatcherCases() {
		g, p := c.Graph.Build(), c.Pattern.Compile()
		b.Run(c.Name, func(b *testing.B) {
			for b.Loop() {
				count(b, p, g)
			}
		})
	}
}
