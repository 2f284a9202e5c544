package flow

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/dag/dagtest"
)

func TestAncestryAgreesWithASearch(t *testing.T) {
	for seed := range uint64(50) {
		g := dagtest.Random(seed, dagtest.Shape{Nodes: 30})
		a := newAncestry(g)
		for from := range dag.Index(g.Len()) {
			want := closure(g.Children, func(dag.Index) bool { return true }, from)
			for to := range dag.Index(g.Len()) {
				require.Equal(t, want[to], a.reaches(from, to), "seed %d: %d to %d", seed, from, to)
			}
		}
	}
}
