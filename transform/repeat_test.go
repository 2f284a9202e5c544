package transform_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/dev/bench/workload"
	"github.com/dagmorph/dagmorph/match"
	"github.com/dagmorph/dagmorph/transform"
)

// turning returns a repeating rule that gives nodes another class.
func turning(old, now string) transform.Rule {
	r := rule(old, func(rw *transform.Rewriter, m match.Match) { rw.Add(op(m.Node(old).ID, now)) })
	r.Name, r.Repeat = old+"-to-"+now, true
	return r
}

func TestAChainHalvesInEachRound(t *testing.T) {
	for _, values := range []bool{false, true} {
		result := apply(t, workload.Chain(1000), workload.Merge(values))
		require.Equal(t, 1, result.Graph.Len())
		assert.Equal(t, dag.Int(1000), result.Graph.Node(0).Attrs.Get("steps"))
		assert.Len(t, result.Passes, 11)
		assert.Empty(t, result.Diagnostics, "what overlapped in one round was merged in another")
		assert.True(t, result.Changed())
	}
}

func TestNeighboursRepeatTogether(t *testing.T) {
	once := turning("Z", "Z")
	once.Repeat = false
	for want, rules := range map[string][]transform.Rule{
		"a D": {turning("C", "D"), turning("B", "C"), turning("A", "B")},
		"a C": {turning("C", "D"), once, turning("B", "C"), turning("A", "B")},
	} {
		assert.Equal(t, want, listing(apply(t, program("a A"), transform.Template{Rules: rules}).Graph))
	}
}

func TestPuttingBackIsNoChange(t *testing.T) {
	same := rule("A", func(rw *transform.Rewriter, m match.Match) {
		rw.Report(dag.Warningf(dag.Pos{}, "odd", "it is odd"))
		rw.Add(m.Node("A"))
	})
	same.Repeat = true
	assert.False(t, apply(t, program("x In; a A x x"), transform.Template{Rules: []transform.Rule{same}}).Changed())

	withCode := op("a", "A")
	withCode.Payload = struct{ Eval func() }{func() {}}
	assert.False(t, apply(t, sketch("x >> a", withCode), transform.Template{Rules: []transform.Rule{same}}).Changed())

	result := apply(t, program("x In; a A x x"), transform.Template{Rules: []transform.Rule{same, turning("In", "Const")}})
	assert.True(t, result.Changed())
	assert.Len(t, result.Diagnostics, 1, "a finding of each round stands once")

	swap := rule("Sub", func(rw *transform.Rewriter, m match.Match) {
		rw.Add(m.Node("Sub"))
		rw.Feed("s", m.Inputs("Sub")[1], m.Inputs("Sub")[0])
	})
	assert.True(t, apply(t, program("x In; y In; s Sub x y"), transform.Template{Values: true, Rules: []transform.Rule{swap}}).Changed())
}

func TestTheLimitNamesTheRulesThatGoRound(t *testing.T) {
	_, err := transform.Apply(t.Context(), program("a Start"), transform.Template{Rules: []transform.Rule{
		turning("C", "A"), turning("B", "C"), turning("Start", "A"), turning("Idle", "A"), turning("A", "B"),
	}})
	assert.ErrorContains(t, err, "by: C-to-A, B-to-C, A-to-B [repeat-limit]")
}

func TestTheLimitStopsGrowthButNotProgress(t *testing.T) {
	double := rule("A", func(rw *transform.Rewriter, m match.Match) {
		id := rw.NewID("a")
		rw.Add(m.Node("A"), op(id, "A"))
		rw.Chain(m.Node("A").ID, id)
	})
	double.Repeat = true
	result, err := transform.Apply(t.Context(), program("a A"), transform.Template{RepeatLimit: 20, Rules: []transform.Rule{double}})
	assert.ErrorContains(t, err, "[repeat-limit]")
	assert.Less(t, result.Passes[len(result.Passes)-1].Target.Len(), 20_000)

	parts := []string{"n0 Sum"}
	for i := range 30 {
		parts = append(parts, fmt.Sprintf("n%d Step n%d", i+1, i))
	}
	absorb := rule("Sum >> Step", func(rw *transform.Rewriter, m match.Match) { rw.Add(m.Node("Sum")) })
	absorb.Repeat = true
	result = apply(t, program(strings.Join(parts, ";")), transform.Template{RepeatLimit: 2, Rules: []transform.Rule{absorb}})
	assert.Equal(t, "n0 Sum", listing(result.Graph))
}

func TestSlowProgressOnALargeGraphIsRefused(t *testing.T) {
	first := rule("task", func(rw *transform.Rewriter, m match.Match) {
		if len(m.Inputs("task")) > 0 {
			rw.Keep()
			return
		}
		rw.Remove()
	})
	first.Repeat = true
	result, err := transform.Apply(t.Context(), workload.Chain(5000), transform.Template{RepeatLimit: 2, Rules: []transform.Rule{first}})
	assert.ErrorContains(t, err, "after 5 rounds")
	assert.Contains(t, result.Diagnostics[0].Remedy, "raise the template's RepeatLimit")
}

func TestAKeptMatchBlocksNoOther(t *testing.T) {
	result := apply(t, program("x In; a Relu x; b Relu a; c Relu b"), transform.Template{Rules: []transform.Rule{
		rule("Relu1 >> Relu2", func(rw *transform.Rewriter, m match.Match) {
			rw.Report(dag.Notef(dag.Pos{}, "seen", "%v", m))
			if m.Node("Relu1").ID == "a" {
				rw.Keep()
				return
			}
			rw.Add(m.Node("Relu2"))
		}),
	}})
	assert.Equal(t, "a Relu x; c Relu a; x In", listing(result.Graph))
	var seen []string
	for _, d := range result.Diagnostics {
		if d.Code == "seen" {
			seen = append(seen, d.Node)
		}
	}
	assert.Equal(t, []string{"a", "b"}, seen)
}

func TestKeptMatchesAroundAHubAreEachTriedOnce(t *testing.T) {
	const spokes = 200
	parts := []string{"hub Hub"}
	for i := range spokes {
		parts = append(parts, fmt.Sprintf("s%d Spoke hub", i))
	}
	runs := 0
	result := apply(t, program(strings.Join(parts, ";")), transform.Template{Rules: []transform.Rule{
		rule("Hub >> Spoke", func(rw *transform.Rewriter, _ match.Match) {
			runs++
			rw.Keep()
		}),
	}})
	assert.False(t, result.Changed())
	assert.Equal(t, spokes, runs)
}
