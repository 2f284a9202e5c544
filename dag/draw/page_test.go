package draw_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/dag/dagtest"
	"github.com/dagmorph/dagmorph/dag/draw"
	"github.com/dagmorph/dagmorph/transform"
)

// What the page does in a browser is tested in internal/oracle/pictures.

func pageOf(t *testing.T, files ...draw.File) string {
	var page strings.Builder
	require.NoError(t, draw.Page(&page, "report", files...))
	return page.String()
}

func TestPageShowsEachDiagnosticOnce(t *testing.T) {
	ofResult, ofFile := dag.Notef(dag.Pos{}, "a", "of the result"), dag.Notef(dag.Pos{}, "b", "of the file")
	page := pageOf(t, draw.File{
		Results:     []*transform.Result{{Graph: dagtest.Sketch("a"), Diagnostics: dag.Diagnostics{ofResult}}, nil},
		Diagnostics: dag.Diagnostics{ofFile, ofResult},
	})
	assert.Equal(t, 1, strings.Count(page, "of the result"))
	assert.Equal(t, 1, strings.Count(page, "of the file"))
}

func TestPageLeavesOutPicturesPastItsLimit(t *testing.T) {
	for nodes, drawn := range map[int]bool{5000: true, 5001: false} {
		result, err := transform.Apply(t.Context(), dagtest.Random(1, dagtest.Shape{Nodes: nodes, Reach: 9}), transform.Template{})
		require.NoError(t, err)
		page := pageOf(t, draw.File{Results: []*transform.Result{result}})
		assert.Equal(t, drawn, strings.Contains(page, `"pictures"`))
		assert.Equal(t, !drawn, strings.Contains(page, "too large to draw"))
	}
}

func TestPageOfNothing(t *testing.T) {
	assert.Contains(t, pageOf(t), "There is nothing to show.")
}
