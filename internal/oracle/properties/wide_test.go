package properties

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"pgregory.net/rapid"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/dev/seeded"
	"github.com/dagmorph/dagmorph/match"
	"github.com/dagmorph/dagmorph/transform"
	"github.com/dagmorph/dagmorph/transform/flow"
)

// randomFan returns a graph in which a fork, more arms than the checker keeps, and
// a join stand between p and c. The pattern matches all of those.
func randomFan(d dice) (*dag.Graph, *match.Pattern) {
	var b dag.Builder
	vars := match.Vars{}
	var lines []string
	add := func(n dag.Node, odds int) {
		n.Payload = n.ID
		if d.oneIn(odds) {
			n.Trigger = d.trigger()
		}
		b.Add(n)
		vars[n.ID] = match.ID(n.ID)
	}
	fork := dag.Node{ID: "fork"}
	if d.oneIn(2) {
		fork.Role, fork.Code = dag.Branch, &dag.Code{Name: fork.ID}
	}
	add(fork, 6)
	add(dag.Node{ID: "join"}, 2)
	for i := range 4 + d.IntN(2) {
		arm := []string{"fork"}
		for k := range 1 + d.IntN(4)/3 {
			arm = append(arm, fmt.Sprintf("arm%d_%d", i, k))
			add(dag.Node{ID: arm[k+1]}, 12)
		}
		arm = append(arm, "join")
		b.Chain(arm...)
		lines = append(lines, strings.Join(arm, " >> "))
	}
	pattern := match.MustCompile(strings.Join(lines, "; "), vars)
	b.Add(dag.Node{ID: "p", Payload: "p"})
	b.Add(dag.Node{ID: "c", Payload: "c", Trigger: []dag.TriggerRule{dag.AllSuccess, d.trigger()}[d.IntN(2)]})
	b.Chain("p", "fork")
	b.Chain("join", "c")
	return must(b.Build()), pattern
}

// The checker contracts chains and drops like arms, and the simulation does neither.
func TestIsomorphicRewritesOfWideBlocksRunAlike(t *testing.T) {
	var accepted, refused int
	seeded.Check(t, 300, func(t *rapid.T) {
		d := drawDice(t)
		g, pattern := randomFan(d)
		rule := transform.Rule{Pattern: pattern, Run: func(rw *transform.Rewriter, m match.Match) error {
			block := slices.Sorted(slices.Values(m.Indexes()))
			f := nearCopy(d, rw, block)
			if d.oneIn(3) {
				f = &fragment{nodes: []dag.Node{{ID: "merged"}}}
			}
			f.describeTo(rw, block)
			return nil
		}}
		result, _ := transform.Apply(t.Context(), g, transform.Template{Rules: []transform.Rule{rule}})
		if result.Verdict != flow.Isomorphic {
			refused++
			return
		}
		accepted++
		p := result.Passes[0]
		if how := difference(d, p.Source, p.Target, p.Certificate); how != "" {
			t.Fatalf("called isomorphic, but %s\n%s", how, describePass(p.Source, p.Target, p.Certificate))
		}
	})
	assert.Greater(t, accepted, 100)
	assert.Greater(t, refused, 30)
}
