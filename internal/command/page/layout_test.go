package page

import (
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/dag/dagtest"
	"github.com/dagmorph/dagmorph/internal/dev/seeded"
)

func TestTasksNeverOverlapAndEdgesPointDown(t *testing.T) {
	seeded.Check(t, 200, func(t *rapid.T) {
		g := dagtest.Random(rapid.Uint64().Draw(t, "seed"), dagtest.Shape{
			Nodes:   rapid.IntRange(0, 40).Draw(t, "nodes"),
			Reach:   rapid.IntRange(0, 6).Draw(t, "reach"),
			Classes: []dag.Class{{}, dag.NewClass("AClassWithARatherLongName")},
		})
		p := newBuilder().newPicture(g, Side{})
		for i, a := range p.Tasks {
			require.True(t, a.X >= 0 && a.X+a.Width <= p.Width && a.Y+a.Height <= p.Height, "%+v is outside", a)
			for _, b := range p.Tasks[:i] {
				require.True(t, a.Y != b.Y || a.X+a.Width < b.X || b.X+b.Width < a.X, "%+v overlaps %+v", a, b)
			}
		}
		for _, e := range p.Edges {
			require.Less(t, p.Tasks[e.From].Y, p.Tasks[e.To].Y)
		}
	})
}

func TestLayoutUncrossesEdges(t *testing.T) {
	g := dagtest.Sketch("a; b; c; x; y; z; a >> z; b >> y; c >> x")
	p := newBuilder().newPicture(g, Side{})
	for _, e := range p.Edges {
		assert.Equal(t, p.Tasks[e.From].X, p.Tasks[e.To].X)
	}
}

// Every task of a chain leads to its end, so each would need a waypoint in every row.
func TestWaypointsAreLinearInNumber(t *testing.T) {
	const n = 1000
	var b dag.Builder
	for i := range dag.Handle(n) {
		b.Add(dag.Node{ID: strconv.Itoa(int(i))})
		if i < n-1 {
			b.Link(i, i+1)
			b.Link(i, n-1)
		}
	}
	g, err := b.Build()
	require.NoError(t, err)
	assert.Less(t, len(newLayout(g, make([]float64, n)).spots), 30*n)
}
