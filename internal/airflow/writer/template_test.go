package writer

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/model"
)

func TestTemplatesTellSimilarTextsApart(t *testing.T) {
	asJSON := func(d dag.Dict) dag.Value {
		return dag.Expr{Lang: model.Jinja, Text: []string{"", " | tojson"}, Holes: []dag.Value{d}}
	}
	a, b := dag.Entry{Key: "a", Value: dag.Int(1)}, dag.Entry{Key: "b", Value: dag.Int(2)}
	whole := dag.Concat{asJSON(dag.Dict{a, b}), dag.String("x")}
	reordered := dag.Concat{asJSON(dag.Dict{b, a}), dag.String("x")}
	ts := templates{}
	for _, text := range []dag.Concat{whole, whole[:1], reordered, whole} {
		assert.Equal(t, templateOf(text, true), ts.of(text))
	}
	assert.NotEqual(t, ts.of(whole), ts.of(reordered))
}
