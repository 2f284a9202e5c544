package servers

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dagmorph/dagmorph/internal/command/cli"
	"github.com/dagmorph/dagmorph/internal/oracle"
)

// TestHDInsight converts a DAG, and runs it in Airflow with real az, Livy and Spark.
func TestHDInsight(t *testing.T) {
	t.Parallel()
	const login, password = "admin", `pa$$ 'w0rd"`
	job, err := os.ReadFile("testdata/hdinsight/total.py")
	require.NoError(t, err)
	lake := writeFiles(t, map[string]string{"total.py": string(job), "sales.csv": "3\n4\n"})
	gateway := startGateway(t, startLivy(t, lake), login, password)
	azure, az, azEnv := startAzure(t)

	var converted, messages bytes.Buffer
	args := []string{"convert", "testdata/hdinsight/sales.py", "--to", "hdinsight", "--config", "testdata/hdinsight/config.yaml"}
	require.Zero(t, cli.Run(t.Context(), args, nil, &converted, &messages), "%s", &messages)
	dags := writeFiles(t, map[string]string{"sales.py": converted.String()})
	programs := writeFiles(t, map[string]string{"sleep": "#!/bin/sh\n"}) // no need to wait for a stand-in
	require.NoError(t, os.Symlink(az, filepath.Join(programs, "az")))

	connection, err := json.Marshal(object{"conn_type": "generic", "host": gateway, "login": login, "password": password})
	require.NoError(t, err)
	result := filepath.Join(t.TempDir(), "result.json")
	airflow := oracle.Airflow3.Command(t, "run_dag.py", filepath.Join(dags, "sales.py"), result)
	airflow.Env = append(airflow.Env, azEnv...)
	airflow.Env = append(airflow.Env, "PATH="+programs+string(os.PathListSeparator)+os.Getenv("PATH"), "AIRFLOW__CORE__DAGS_FOLDER="+dags,
		"AIRFLOW_CONN_HDINSIGHT_LIVY="+string(connection), "AIRFLOW_CONN_HDINSIGHT_SSH="+string(connection))
	log, err := airflow.CombinedOutput()
	defer func() {
		if t.Failed() {
			t.Logf("%s", log)
		}
	}()
	require.NoError(t, err)

	var ends map[string]string
	require.NoError(t, json.Unmarshal([]byte(readFile(t, result)), &ends))
	assert.Subset(t, ends, map[string]string{
		"create": "success on try 2", "add": "success on try 1", "add_missing": "failed on try 1", "end": "success on try 1",
	})
	assert.True(t, bytes.Contains(log, []byte("there are no sales")), "the task's log lacks the job's own")
	assert.JSONEq(t, `{"total": 7, "note": "from the cluster", "words": ["a b", "it's \"$HOME\"", "", "é✓", "--conf", "20240306"]}`,
		readFile(t, filepath.Join(lake, "total.json")))

	azure.mutex.Lock()
	defer azure.mutex.Unlock()
	assert.Equal(t, []string{"PUT", "DELETE", "PUT", "DELETE"}, azure.changes)
	assert.Equal(t, object{"persistOnSuccess": true, "scriptActions": []any{object{
		"name": "bootstrap-1", "uri": "https://account.blob.core.windows.net/lake/setup.sh", "parameters": "-v 'a b'", "roles": []any{"headnode", "workernode"},
	}}}, azure.actions)
	for path, want := range map[string]string{
		"tags/Cost Center":                  "Data Team",
		"properties/clusterDefinition/kind": "spark",
		"properties/clusterDefinition/configurations/gateway/restAuthCredential.password": password,
		"properties/clusterDefinition/configurations/hive-site/hive.note":                 `it's "$x"`,
	} {
		v := azure.created
		for key := range strings.SplitSeq(path, "/") {
			fields, _ := v.(object)
			v = fields[key]
		}
		assert.Equal(t, want, fmt.Sprint(v), path)
	}
}

func readFile(t *testing.T, path string) string {
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(data)
}
