package text_test

import (
	"testing"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/text"
	"github.com/stretchr/testify/assert"
)

func TestSlicesKeepTheirHoles(t *testing.T) {
	a, b := dag.Ref{Node: "a"}, dag.Ref{Node: "b"}
	whole := text.Of(dag.Join(dag.String("x"), a, dag.String("y"), b, dag.String("z")))
	y := len("x" + text.Hole)
	assert.Equal(t, dag.Join(dag.String("y"), b, dag.String("z")), whole.From(y).Value())
	assert.Equal(t, dag.Join(a, dag.String("y")), whole.Slice(1, y+1).Value())
	assert.True(t, whole.Slice(y, y+1).Complete())
}

func TestValueJoinsAndSpellsNumbers(t *testing.T) {
	a := dag.Ref{Node: "a"}
	assert.Equal(t, dag.Concat{dag.String("x1"), a}, text.Of(dag.Concat{dag.String("x"), dag.Int(1), a}).Value())
	assert.Equal(t, dag.Concat{dag.String("x0.5"), a}, text.Of(dag.Concat{dag.String("x"), dag.Concat{dag.Float(0.5)}, a}).Value())
}

func TestATextSharesNothingWithItsValue(t *testing.T) {
	a := dag.Ref{Node: "a"}
	parts := dag.Concat{a, dag.String("x")}
	changed := text.Of(parts)
	changed.Known += "y"
	assert.Equal(t, dag.Concat{a, dag.String("xy")}, changed.Value())
	changed.Holes()[0] = dag.Null{}
	assert.Equal(t, dag.Concat{a, dag.String("x")}, parts)
}

func TestAConcatThatIsNotJoinedComesOutJoined(t *testing.T) {
	ref := dag.Ref{Node: "a"}
	params := text.Params{DAG: dag.Dict{{Key: "unused", Value: dag.Int(1)}}}
	for _, c := range []struct{ from, want dag.Value }{
		{dag.Concat{dag.String(""), ref}, dag.Concat{ref}},
		{dag.Concat{dag.String("a"), dag.String("b")}, dag.String("ab")},
		{dag.Concat{dag.Int(1)}, dag.String("1")},
	} {
		assert.Equal(t, dag.List{c.want}, params.Resolve(dag.List{c.from}))
		assert.Equal(t, c.want, text.Of(c.from).Value())
	}
}
