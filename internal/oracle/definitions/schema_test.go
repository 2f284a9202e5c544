package definitions

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dagmorph/dagmorph/dag/pipeline"
	"github.com/dagmorph/dagmorph/dag/pipeline/state"
	"github.com/dagmorph/dagmorph/internal/oracle"
)

const sample = "../../../dag/pipeline/testdata/everything.yaml"

func TestTheSchemaAgreesWithTheReader(t *testing.T) {
	const placed = "{version: 1, data_service_id: s, dataflow_id: f, component: %s}"
	component := func(fields string) string { return fmt.Sprintf(placed, "{id: 7, "+fields+"}") }
	want, dir := map[string]bool{sample: true}, t.TempDir()
	for i, text := range []string{
		component("kind: transform, operator: {sql: {base64: eA==}}, credentials: one, container_image: spark"),
		component("kind: read_connector, container: {table: t}, pattern: '*', update_periodical: 1h, bytes: csv"),
		component("kind: transform, operator: {sql: x, python: y}"),
		component("kind: transform, operator: {sql: x}, inputs: [a]"),
		component("kind: transform, operator: {sql: x}, driver_size: huge"),
		component("kind: transform, operator: {sql: x}, number_of_executors: -1"),
		component("kind: transform, operator: {sql: {path: x}}"),
		component("kind: read_connector, container: {table: t}, bytes: {}, records: {}"),
		component("kind: write_connector, container: {table: t}"),
		component("kind: reader"),
		component("operator: {sql: x}"),
		"{version: 1, x-shared: 1, data_service: {id: s}}",
		"{version: 2, data_service: {id: s}}",
		"{data_service: {id: s}}",
		"{version: 1, dataflow: {id: f}}",
	} {
		path := filepath.Join(dir, fmt.Sprint(i, ".yaml"))
		require.NoError(t, os.WriteFile(path, []byte(text), 0o666))
		defs, err := pipeline.Read(t.Context(), []string{path}, pipeline.ReadOptions{})
		if err == nil {
			_, err = pipeline.Link(t.Context(), defs)
		}
		want[path] = err == nil
	}
	require.True(t, want[filepath.Join(dir, "0.yaml")] && want[filepath.Join(dir, "1.yaml")])
	application := filepath.Join(dir, "recent.yaml")
	require.NoError(t, os.WriteFile(application, []byte("component: {application: {application_id: simple, config: {a: 1}}}"), 0o666))
	_, err := pipeline.ReadApplication(t.Context(), application, pipeline.ReadOptions{})
	require.NoError(t, err)
	want[application], want[downloaded(t, dir)] = true, true

	cmd := oracle.Airflow3.Command(t, append([]string{"validate.py"}, slices.Collect(maps.Keys(want))...)...)
	cmd.Stdin = strings.NewReader(pipeline.JSONSchema())
	var got map[string]bool
	require.NoError(t, json.Unmarshal(oracle.Output(t, cmd), &got))
	assert.Equal(t, want, got)
}

// downloaded returns the sample's main file after a trip through a store.
func downloaded(t *testing.T, dir string) string {
	defs, err := pipeline.Read(t.Context(), []string{sample}, pipeline.ReadOptions{})
	require.NoError(t, err)
	store, err := state.Open(filepath.Join(dir, "state.db"))
	require.NoError(t, err)
	defer store.Close()
	_, err = state.Applier{Store: store}.Apply(t.Context(), defs)
	require.NoError(t, err)
	_, err = state.Download(t.Context(), store, "shop", dir, state.DownloadOptions{})
	require.NoError(t, err)
	return filepath.Join(dir, "shop.yaml")
}
