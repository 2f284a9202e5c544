package application_test

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/dag/pipeline"
	"github.com/dagmorph/dagmorph/resolve"
	"github.com/dagmorph/dagmorph/templates/application"
	"github.com/dagmorph/dagmorph/transform"
	"github.com/dagmorph/dagmorph/transform/flow"
)

func TestTransformerOnADataflowsGraph(t *testing.T) {
	other := dag.Dict{{Key: "name", Value: dag.String("ledger")}, {Key: "flow", Value: dag.String("books")}}
	parameters := dag.Dict{{Key: "a", Value: dag.String("raw")}, {Key: "b", Value: other}}
	g, err := pipeline.Dataflow{ID: "f", Components: []pipeline.Component{
		&pipeline.ReadConnector{ID: "raw", Container: pipeline.Container{Table: "t"}},
		&pipeline.Application{ID: "d", ApplicationID: "diff", Config: dag.Dict{{Key: "parameters", Value: parameters}}},
		&pipeline.WriteConnector{ID: "out", InputID: "d__flagged", Container: pipeline.Container{Table: "u"}},
	}}.Graph()
	require.NoError(t, err)
	result, err := transform.Apply(t.Context(), g, transform.Template{
		Resolvers: []transform.Resolver{resolve.Class{"application": application.Expander{}.Transformer("s")}},
	})
	require.NoError(t, err)
	assert.Equal(t, flow.Isomorphic, result.Verdict)
	var edges []string
	for e := range result.Graph.Edges() {
		edges = append(edges, e.From+" "+e.To)
	}
	assert.Subset(t, edges, []string{"raw d__a", "books.ledger d__b", "d__a d__diff", "d__b d__diff", "d__diff d__flagged", "d__flagged out"})
	member, _ := result.Graph.Lookup("d__diff")
	assert.Equal(t, "d", member.Group)
}

func TestAReaderGetsTheMemberThatItNames(t *testing.T) {
	parameters := dag.Dict{{Key: "a", Value: dag.String("raw")}, {Key: "b", Value: dag.String("raw")}}
	g, err := pipeline.Dataflow{ID: "f", Components: []pipeline.Component{
		&pipeline.ReadConnector{ID: "raw", Container: pipeline.Container{Table: "t"}},
		&pipeline.Application{ID: "d", ApplicationID: "diff", Config: dag.Dict{{Key: "parameters", Value: parameters}}},
		&pipeline.WriteConnector{ID: "out", InputID: "d__diff", Container: pipeline.Container{Table: "u"}},
	}}.Graph()
	require.NoError(t, err)
	template := transform.Template{Resolvers: []transform.Resolver{resolve.Class{"application": application.Expander{}.Transformer("s")}}}
	_, err = transform.Apply(t.Context(), g, template)
	assert.ErrorContains(t, err, "the operand input[0] of out (from d.diff)")

	template.Values = true
	result, err := transform.Apply(t.Context(), g, template)
	require.NoError(t, err)
	out, _ := result.Graph.Index("out")
	assert.Equal(t, []dag.Edge{{From: "d__diff", To: "out", In: "input"}}, result.Graph.Inputs(out))
}

func TestFaultyKinds(t *testing.T) {
	defs := pipeline.Definitions{DataServices: []pipeline.DataService{{ID: "s", Dataflows: []pipeline.Dataflow{{
		ID: "f", Components: []pipeline.Component{&pipeline.Application{ID: "app", ApplicationID: "mine"}},
	}}}}}
	for want, members := range map[string][]pipeline.Component{
		"makes no member":    nil,
		"cannot be a member": {&pipeline.Transform{ID: "stray"}},
		"panicked":           {nil},
	} {
		kind := func(context.Context, *application.Instance) ([]pipeline.Component, error) { return members, nil }
		_, _, err := application.Expander{Kinds: map[string]application.Kind{"mine": kind}}.Expand(t.Context(), defs)
		assert.ErrorContains(t, err, want)
	}
}

func TestExpandLeavesItsArgumentAlone(t *testing.T) {
	definitions := func() pipeline.Definitions {
		parameters := dag.Dict{
			{Key: "input_table", Value: dag.String("raw")}, {Key: "input_flow", Value: dag.String("host")},
			{Key: "filter_column", Value: dag.String("n")}, {Key: "filter_value", Value: dag.Int(1)},
		}
		return pipeline.Definitions{DataServices: []pipeline.DataService{{ID: "s", Dataflows: []pipeline.Dataflow{
			{ID: "host", Components: []pipeline.Component{&pipeline.ReadConnector{ID: "raw", Container: pipeline.Container{Table: "t"}}}},
			{ID: "f", Components: []pipeline.Component{&pipeline.Application{ID: "app", ApplicationID: "filter", Config: dag.Dict{{Key: "parameters", Value: parameters}}}}},
		}}}}
	}
	defs := definitions()
	expanded, _, err := application.Expander{}.Expand(t.Context(), defs)
	require.NoError(t, err)
	assert.Equal(t, definitions(), defs)
	system, err := pipeline.Link(t.Context(), expanded)
	require.NoError(t, err)
	assert.Equal(t, 4, system.Graph().Len(), "raw, its feed, the connector and the filter")
}
