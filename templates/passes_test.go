package templates_test

import (
	"encoding/json"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/dag/airflow"
	"github.com/dagmorph/dagmorph/dag/dagtest"
	"github.com/dagmorph/dagmorph/templates"
	"github.com/dagmorph/dagmorph/transform"
)

func TestTheGraphOfEachPassIsPlainData(t *testing.T) {
	file, err := airflow.Read(t.Context(), os.DirFS("../examples/dags"), "sales_report.py", airflow.ReadOptions{})
	require.NoError(t, err)
	for _, name := range []string{"dataproc", "hdinsight"} {
		builtIn, _ := templates.Lookup(name)
		template, err := builtIn.New(templates.Options{})
		require.NoError(t, err)
		result, err := transform.Apply(t.Context(), file.DAGs[0], template)
		require.NoError(t, err)
		require.NotEmpty(t, result.Passes)

		for _, pass := range result.Passes {
			for _, n := range pass.Target.Nodes() {
				require.Nil(t, n.Payload, "%s after %s", n.ID, pass.Name)
			}
			encoded, err := json.Marshal(pass.Target)
			require.NoError(t, err)
			decoded, err := dag.ParseJSON[any](pass.Name, encoded)
			require.NoError(t, err)
			assert.Empty(t, dagtest.Diff(pass.Target, decoded), pass.Name)
		}
	}
}
