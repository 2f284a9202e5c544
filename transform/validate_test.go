package transform_test

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/dag/dagtest"
	"github.com/dagmorph/dagmorph/match"
	"github.com/dagmorph/dagmorph/transform"
	"github.com/dagmorph/dagmorph/transform/flow"
)

func TestValidateSeesTheEndOfTheChain(t *testing.T) {
	var seen []*dag.Graph
	judge := func(verdict flow.Verdict) transform.Template {
		return transform.Template{Validate: func(_ context.Context, r *transform.Result) transform.Validation {
			seen = append(seen, r.Graph)
			return transform.Validation{Verdict: verdict}
		}}
	}
	source := dagtest.Sketch("a >> b")
	rename := transform.Template{Header: func(dag.Header) dag.Header { return dag.Header{Name: "later"} }}

	result, err := transform.Apply(t.Context(), source, judge(flow.Waived).Then(rename).Extend(judge("")))
	require.NoError(t, err)
	assert.Equal(t, flow.Waived, result.Verdict)
	assert.Equal(t, []*dag.Graph{result.Graph, result.Graph}, seen)

	result, err = transform.Apply(t.Context(), source, judge(flow.Broken))
	require.Error(t, err)
	assert.Nil(t, result.Graph)

	seen = nil
	refuse := transform.Template{Illegal: match.Func("is any", func(dag.Node) bool { return true })}
	_, err = transform.Apply(t.Context(), source, refuse.Then(judge("")))
	assert.ErrorContains(t, err, "not-converted")
	assert.Equal(t, []*dag.Graph{nil}, seen)
}
