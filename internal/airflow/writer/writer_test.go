package writer_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/dag/airflow"
	"github.com/dagmorph/dagmorph/internal/airflow/writer/writertest"
	"github.com/dagmorph/dagmorph/internal/dev/golden"
)

// TestCases compares the output for each version of Airflow, and the findings
// after it, with the case's want/ files. internal/oracle/output loads them.
func TestCases(t *testing.T) {
	golden.Run(t, "testdata", func(t *testing.T, c golden.Case) {
		f, err := airflow.Read(t.Context(), c.Folder(), writertest.Source, airflow.ReadOptions{})
		require.NoError(t, err)
		for _, major := range []int{3, 2} {
			out, findings, err := airflow.Write(t.Context(), f, airflow.WriteOptions{Airflow: major})
			if err != nil {
				findings = dag.DiagnosticsOf(err)
			}
			for _, d := range findings {
				out = fmt.Appendf(out, "# %d: %s [%s]\n", d.Pos.Line, d.Message, d.Code)
			}
			c.Expect(t, fmt.Sprintf("want/airflow%d", major), string(out))
		}
	})
}

// Write reads its output again, and fails if any text has changed.
func TestAnyTextStaysText(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		ids := rapid.SliceOfNDistinct(writertest.ID(), 1, 4, rapid.ID).Draw(t, "ids")
		texts := rapid.SliceOfN(writertest.Text(), len(ids), len(ids)).Draw(t, "texts")
		g, err := writertest.TextGraph(ids, texts)
		require.NoError(t, err)
		_, _, err = airflow.Write(t.Context(), &airflow.File{DAGs: []*dag.Graph{g}}, airflow.WriteOptions{From: texts[0], Template: texts[0]})
		require.NoError(t, err)
	})
}
