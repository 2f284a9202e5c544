package transform_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/dag/dagtest"
	"github.com/dagmorph/dagmorph/match"
	"github.com/dagmorph/dagmorph/transform"
)

func TestRulesWithNoMatchAreNamed(t *testing.T) {
	rename := func(from, to string) transform.Rule {
		return transform.Rule{Name: from, Repeat: true, Pattern: match.MustCompile("n", match.Vars{"n": match.ID(from)}), Run: func(rw *transform.Rewriter, _ match.Match) error {
			rw.Add(dag.Node{ID: to})
			return nil
		}}
	}
	result := apply(t, sketch("a"), transform.Template{Rules: []transform.Rule{rename("b", "c"), rename("typo", "x"), rename("a", "b")}})
	assert.Equal(t, []string{"typo"}, result.Unmatched)
}

func TestKeepingAMatchOffersAnotherOfTheSameNodes(t *testing.T) {
	vars := match.Vars{"n": match.ID("n"), "other": match.Any()}
	for name, c := range map[string]struct {
		pattern *match.Pattern
		takes   string
	}{
		"other context":     {match.MustCompile("other >> n", vars, match.Context("other")), "{other: q, n: n}"},
		"without an option": {match.MustCompile("n >> other?", vars), "{n: n}"},
	} {
		result := apply(t, sketch("[p, q] >> n >> c"), transform.Template{Rules: []transform.Rule{{Pattern: c.pattern, Run: func(rw *transform.Rewriter, m match.Match) error {
			if m.String() == c.takes {
				rw.Add(dag.Node{ID: "x"})
			} else {
				rw.Keep()
			}
			return nil
		}}}})
		assert.Empty(t, dagtest.Diff(sketch("[p, q] >> x >> c"), result.Graph), name)
	}
}

// The child runs however the two end, so only the work itself tells the graphs apart.
func TestMergingLosesNoWorkThatFollowsAFailure(t *testing.T) {
	merge := transform.Template{Rules: []transform.Rule{rule("A >> B", adding(op("a", "Both")))}}
	source := func(trigger dag.TriggerRule) *dag.Graph {
		second := op("b", "B")
		second.Trigger = trigger
		return sketch("a >> b >> c", op("a", "A"), second, dag.Node{ID: "c", Trigger: dag.AllDone})
	}
	for _, trigger := range []dag.TriggerRule{dag.AllDone, dag.OneDone, dag.OneFailed, dag.AllFailed, dag.NoneSkipped} {
		_, err := transform.Apply(t.Context(), source(trigger), merge)
		assert.ErrorContains(t, err, "if a fails, the work that follows it is done only in the source [flow-trigger-rules]", trigger)
	}
	assert.Equal(t, 2, apply(t, source(dag.AllSuccess), merge).Graph.Len())
}
