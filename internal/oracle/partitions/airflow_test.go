//go:build unix

package partitions_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dagmorph/dagmorph/internal/command/cli"
	"github.com/dagmorph/dagmorph/internal/oracle"
	"github.com/dagmorph/dagmorph/internal/oracle/postgres"
)

// datedComponents loads a day on the connection KIND. A run by hand has the interval
// that ends at its date.
const datedComponents = `
   - kind: read_connector
     id: raw_KIND
     container:
       connection: KIND
       query: "SELECT '{{ ds }}' AS day, '{{ data_interval_start | ds }} {{ macros.ds_add(ds, 1) }} 5%' AS note"
     partition_by: {column: day}
     records: {schema: [{name: day, type: date}, note]}
     update_periodical: "0 0 * * *"
   - {kind: write_connector, id: out_KIND, input_id: raw_KIND, container: {connection: KIND, table: out}, records: {mode: replace_partitions}}`

// TestInAirflow has the DAG's own code take dates from Airflow, and connections from its providers.
func TestInAirflow(t *testing.T) {
	w := startWorker(t)
	for _, c := range []struct {
		env     oracle.Env
		version string
		kinds   []string
	}{
		{oracle.Airflow3, "3", []string{"sqlite", "duckdb", "postgres"}},
		{oracle.Airflow2, "2", []string{"sqlite", "postgres"}},
	} {
		t.Run(c.version, func(t *testing.T) {
			dir := t.TempDir()
			dags := filepath.Join(dir, "dags")
			cmd := c.env.Command(t, "-B", "airflow_runs.py", filepath.Join(dags, "s__f.py"), "2020-03-01", "2020-02-28", "2020-03-01")
			cmd.Env = append(cmd.Env, "AIRFLOW__CORE__DAGS_FOLDER="+dags)
			definition := "version: 1\ndata_service:\n id: s\n dataflows:\n - id: f\n   components:"
			var databases []database
			for _, kind := range c.kinds {
				place := filepath.Join(dir, kind+".db")
				connection := fmt.Sprintf(`{"conn_type": %q, "host": %q}`, kind, place)
				if kind == "postgres" {
					place = postgres.Start(t)
					connection = place
				}
				databases = append(databases, database{w, request{Kind: kind, Place: place, Alone: true}})
				cmd.Env = append(cmd.Env, "AIRFLOW_CONN_"+strings.ToUpper(kind)+"="+connection)
				definition += strings.ReplaceAll(datedComponents, "KIND", kind)
			}
			path := filepath.Join(dir, "flow.yaml")
			require.NoError(t, os.WriteFile(path, []byte(definition), 0o666))
			var messages bytes.Buffer
			status := cli.Run(t.Context(), []string{"pipeline", "compile", path, "-o", dags, "--airflow", c.version}, nil, &messages, &messages)
			require.Zero(t, status, "%s", &messages)

			log, err := cmd.CombinedOutput()
			require.NoError(t, err, "%s", log[max(0, len(log)-20_000):])
			for _, db := range databases {
				rows, err := db.query("SELECT day, note FROM out")
				require.NoError(t, err)
				assert.Equal(t, []string{"2020-02-28 2020-02-27 2020-02-29 5%", "2020-03-01 2020-02-29 2020-03-02 5%"}, rows, db.Kind)
				assert.True(t, bytes.Contains(log, []byte("s/f/out_"+db.Kind+": computed 0, removed 0, kept 2")), "the third run computes nothing on %s", db.Kind)
			}
		})
	}
}
