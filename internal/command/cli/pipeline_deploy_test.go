package cli

import (
	"bytes"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dagmorph/dagmorph/dag/pipeline"
	"github.com/dagmorph/dagmorph/dag/pipeline/state"
)

// The first release did not know every spelling of a secret, so its states may hold one.
func TestAStoredSecretIsNotCompiled(t *testing.T) {
	location, dags := filepath.Join(t.TempDir(), "state.db"), filepath.Join(t.TempDir(), "dags")
	store, err := state.Open(location)
	require.NoError(t, err)
	require.NoError(t, store.Commit(t.Context(), "", []state.Record{
		{Address: "s", Kind: pipeline.KindDataService, Definition: `{"id":"s"}`},
		{Address: "s/f", Kind: pipeline.KindDataflow, Definition: `{"id":"f"}`},
		{Address: "s/f/a", Kind: pipeline.KindTransform, Definition: `{"id":"a","connection":"db",` +
			`"operator":{"sql":"SELECT '{{ p }}'"},"parameters":{"p":"jdbc:oracle:thin:scott/hunter2@host"}}`},
	}, nil))
	require.NoError(t, store.Close())

	var output bytes.Buffer
	status := Run(t.Context(), []string{"pipeline", "compile", "--state", location, "-o", dags}, nil, &output, &output)
	assert.Equal(t, 1, status)
	assert.Contains(t, output.String(), "[inline-secret]")
	assert.Contains(t, output.String(), "s/f/a")
	assert.NotContains(t, output.String(), "hunter2")
	assert.NoDirExists(t, dags)
}
