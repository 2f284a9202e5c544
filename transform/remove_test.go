package transform_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/dag/dagtest"
	"github.com/dagmorph/dagmorph/match"
	"github.com/dagmorph/dagmorph/transform"
	"github.com/dagmorph/dagmorph/transform/flow"
)

func remove(rw *transform.Rewriter, _ dag.Node) error {
	rw.Remove()
	return nil
}

func TestRemoveLeavesANoopOnlyWhereTheFlowNeedsOne(t *testing.T) {
	ruled := func(id string, rule dag.TriggerRule) dag.Node { return dag.Node{ID: id, Trigger: rule} }
	anyOf, alert, always := ruled("c", dag.OneSuccess), ruled("c", dag.OneFailed), ruled("c", dag.AllDone)
	branch, outlets := dag.Node{ID: "p", Role: dag.Branch}, with("a", "outlets", dag.String("sales"))
	keptOutlets := dag.NewNoop("a")
	keptOutlets.Attrs = outlets.Attrs
	for name, c := range map[string]struct {
		source, want *dag.Graph
		note         string
	}{
		"a join":           {sketch("[p, q] >> a >> b >> [c, d]"), sketch("[p, q] >> [c, d]"), ""},
		"the ends":         {sketch("a >> p >> b"), sketch("p"), ""},
		"before an alert":  {sketch("[p, q] >> a >> c", alert), sketch("[p, q] >> c", alert), ""},
		"after one parent": {sketch("p >> a >> c", anyOf), sketch("p >> c", anyOf), ""},
		"after two":        {sketch("[p, q] >> a >> b >> c", anyOf), sketch("[p, q] >> b >> c", anyOf, dag.NewNoop("b")), "c has the rule one_success"},
		"with a rule":      {sketch("p >> a >> c", ruled("a", dag.AllDone)), sketch("p >> a >> c", noop("a", dag.AllDone)), "a has the rule all_done"},
		"chosen":           {sketch("p >> a >> b >> c", branch), sketch("p >> a >> c", branch, dag.NewNoop("a")), "the branch p chooses a"},
		"failing the run":  {sketch("p >> [a, c]", always), sketch("p >> [a, c]", always, dag.NewNoop("a")), "the run may succeed after a failure of p"},
		"with a setting":   {sketch("p >> a", outlets), sketch("p >> a", keptOutlets), "a holds the setting outlets"},
		"with ports":       {program("d D; a Id d.rem; o Out d.quot a"), program("d D; o Out d.quot d.rem"), ""},
	} {
		t.Run(name, func(t *testing.T) {
			template := at("a b", remove)
			template.Settings = map[string]transform.Place{"outlets": transform.Exit}
			result := apply(t, c.source, template)
			assert.Empty(t, dagtest.Diff(c.want, result.Graph))
			assert.Equal(t, flow.Isomorphic, result.Verdict)
			if c.note == "" {
				assert.Empty(t, result.Diagnostics)
				return
			}
			require.Len(t, result.Diagnostics, 1)
			assert.Equal(t, "noop-kept", result.Diagnostics[0].Code)
			assert.Contains(t, result.Diagnostics[0].Message, c.note)
		})
	}
}

func TestTheCheckerSeesAWrongBypass(t *testing.T) {
	source := sketch("p >> a >> c; q", dag.NewNoop("a"))
	cert := flow.Certificate{Blocks: []flow.Block{{Source: []flow.Member{{Node: 1}}}}}
	for target, want := range map[string]flow.Verdict{"p >> c; q": flow.Isomorphic, "p; c; q": flow.Broken, "[p, q] >> c": flow.Broken} {
		verdict, _ := flow.Check(source, sketch(target), cert)
		assert.Equal(t, want, verdict, target)
	}
	verdict, _ := flow.Check(sketch("p >> a >> c; q"), sketch("p >> c; q"), cert)
	assert.Equal(t, flow.Broken, verdict, "a does work")
}

func TestSweep(t *testing.T) {
	// The fusion needs the first sweep, and makes work for the last.
	source := program("x In; w In; c Conv x w; unused Neg c; more Neg unused; r Relu c; o Out r")
	template := transform.Template{Values: true, Live: match.Class("Out"), Rules: []transform.Rule{
		rule("Conv >> Relu", func(rw *transform.Rewriter, m match.Match) {
			rw.Add(op("r", "ConvRelu"))
			rw.Drop(m.Inputs("Conv")[1])
		}, match.Private("Conv")),
	}}
	result := apply(t, source, template)
	assert.Equal(t, "o Out r; r ConvRelu x; x In", listing(result.Graph))
	_, rules := result.Became("w")
	assert.Equal(t, []string{"sweep"}, rules)

	template.Rules = []transform.Rule{rule("Out", adding())}
	_, err := transform.Apply(t.Context(), source, template)
	assert.ErrorContains(t, err, "o is live, and no node that replaces it is")

	_, err = transform.Apply(t.Context(), source, transform.Template{Live: match.Class("Out")})
	assert.ErrorContains(t, err, "needs Values")
}
