package pipeline_test

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/dag/pipeline"
)

// folder writes the files of an archive.
func folder(t testing.TB, archive string) string {
	dir := t.TempDir()
	require.NoError(t, txtar.Write(txtar.Parse([]byte(archive)), dir))
	return dir
}

func read(t testing.TB, paths ...string) pipeline.Definitions {
	defs, err := pipeline.Read(t.Context(), paths, pipeline.ReadOptions{})
	require.NoError(t, err)
	return defs
}

// The tests of the graph, the schema, the store and downloads rely on this.
func TestTheSampleSetsEveryField(t *testing.T) {
	set := map[string]bool{}
	var visit func(reflect.Value)
	visit = func(v reflect.Value) {
		switch v.Kind() {
		case reflect.Pointer, reflect.Interface:
			visit(v.Elem())
		case reflect.Slice, reflect.Map:
			for _, item := range v.Seq2() {
				visit(item)
			}
		case reflect.Struct:
			for f, field := range v.Fields() {
				if tag := f.Tag.Get("yaml"); tag != "" && tag != "-" {
					name := v.Type().Name() + "." + f.Name
					set[name] = set[name] || !field.IsZero()
					visit(field)
				}
			}
		}
	}
	defs := everything(t)
	visit(reflect.ValueOf([]any{defs.Site, defs.DataServices}))
	assert.Greater(t, len(set), 100)
	for name, isSet := range set {
		assert.True(t, isSet, name)
	}
}

func TestSpellingsOfOneDefinition(t *testing.T) {
	want := only(
		&pipeline.ReadConnector{
			ID: "007", Container: pipeline.Container{Table: "café"}, Pattern: &pipeline.Pattern{Glob: "*.csv"},
			UpdatePeriodical:      &pipeline.Periodical{Period: 24 * time.Hour},
			LastManualRefreshTime: time.Date(2025, 3, 1, 0, 0, 0, 0, time.UTC),
			Bytes:                 &pipeline.FromBytes{Format: "csv", Header: true},
		},
		&pipeline.Transform{ID: "t", InputIDs: []string{"007"}, Operator: pipeline.Operator{SQL: "SELECT\n1\n"}, Runtime: pipeline.Runtime{DriverSize: pipeline.XLarge}},
	)
	for name, archive := range map[string]string{
		"one file": `-- p.yaml --
version: 1
data_service:
  id: s
  dataflows:
    - id: f
      components:
        - {kind: read_connector, id: "007", container: {table: café}, pattern: {glob: "*.csv"}, update_periodical: {period: 24h},
           last_manual_refresh_time: "2025-03-01T01:00:00+01:00", bytes: {format: csv, header: true}}
        - {kind: transform, id: t, input_ids: ["007"], operator: {sql: {base64: U0VMRUNUCjEK}}, driver_size: x-large}
`,
		"a folder, typed loosely on Windows": strings.ReplaceAll("-- a/reader.YML --\n\ufeff"+`version: 1.0
data_service_id: s
dataflow_id: f
x-csv: &csv {format: CSV, header: Yes}
component: {kind: ReadConnector, id: 007, container: {table: café}, pattern: "*.csv", update_periodical: 1 day,
            last_manual_refresh_time: 2025/3/1, bytes: *csv, description: }
-- b/step.yaml --
version: "1"
data_service_id: s
dataflow_id: f
component: {kind: Transform, id: t, input_ids: 007, operator: {sql: {file: ..\code\t.sql}}, driver_size: X_Large}
-- code/t.sql --
`+"\ufeff"+`SELECT
1
-- service.yaml --
version: 1
data_service_id: s
dataflow: {id: f}
---
version: 1
data_service: {id: s}
-- .hidden/other.yaml --
not: ours
`, "\n", "\r\n"),
	} {
		dir := folder(t, archive)
		assert.Empty(t, cmp.Diff(want, read(t, dir, dir)), name)
	}
}

const usesFile = "-- p.yaml --\n{version: 1, data_service_id: s, dataflow_id: f, component: {kind: transform, id: t, operator: {sql: {file: t.sql}}}}\n"

func TestAComponentAloneIsPartial(t *testing.T) {
	s := read(t, folder(t, usesFile+"-- t.sql --\nx")).DataServices[0]
	assert.True(t, s.Partial && s.Dataflows[0].Partial)
}

func TestCodeFilesThatAreRefused(t *testing.T) {
	outside := filepath.Join(folder(t, "-- key --\nsecret"), "key")
	for want, create := range map[string]func(path string) error{
		"lies outside the project": func(path string) error { return os.Symlink(outside, path) },
		"not a regular file":       func(path string) error { return os.Mkdir(path, 0o777) },
		"it is not UTF-8":          func(path string) error { return os.WriteFile(path, []byte("caf\xe9"), 0o666) },
	} {
		dir := folder(t, usesFile)
		require.NoError(t, create(filepath.Join(dir, "t.sql")))
		_, err := pipeline.Read(t.Context(), []string{dir}, pipeline.ReadOptions{})
		assert.ErrorContains(t, err, "p.yaml:1:102: error: ")
		assert.ErrorContains(t, err, want)
	}
}

func TestSizeLimit(t *testing.T) {
	huge := folder(t, usesFile+"-- t.sql --\n")
	require.NoError(t, os.Truncate(filepath.Join(huge, "t.sql"), 1<<40)) // sparse: reading it all would never end
	aliased := folder(t, "-- p.yaml --\nx-a: &a "+strings.Repeat("x", 1000)+"\nx-b: ["+strings.Repeat("*a, ", 1000)+"]")
	for _, dir := range []string{huge, aliased} {
		_, err := pipeline.Read(t.Context(), []string{dir}, pipeline.ReadOptions{MaxSize: 100_000})
		require.Len(t, dag.DiagnosticsOf(err), 1)
		assert.ErrorContains(t, err, "limit of 100000 bytes [definition-size]")
	}
}

func TestWhatWasReadInPartNeverLinks(t *testing.T) {
	defs, err := pipeline.Read(t.Context(), []string{folder(t, usesFile)}, pipeline.ReadOptions{})
	require.ErrorContains(t, err, "[unreadable]")
	_, err = pipeline.Link(t.Context(), defs)
	assert.ErrorContains(t, err, "[read-in-part]")
}

func TestAnEmptyFolderIsAnError(t *testing.T) {
	_, err := pipeline.Read(t.Context(), []string{t.TempDir()}, pipeline.ReadOptions{})
	assert.ErrorContains(t, err, "[no-definitions]")
}
