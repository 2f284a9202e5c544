// Package compile_test has real Airflow load and run what `pipeline compile` writes.
package compile_test

import (
	"bytes"
	"context"
	"database/sql"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	_ "modernc.org/sqlite"

	"github.com/dagmorph/dagmorph/internal/command/cli"
	"github.com/dagmorph/dagmorph/internal/oracle"
)

const example = "../../../examples/pipeline/"

// TestMain makes this program the command too, for the example's script.
func TestMain(m *testing.M) {
	if filepath.Base(os.Args[0]) == "dagmorph" {
		os.Exit(cli.Run(context.Background(), os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
	}
	os.Exit(m.Run())
}

func compile(t *testing.T, args ...string) {
	t.Helper()
	var output bytes.Buffer
	require.Zero(t, cli.Run(t.Context(), append([]string{"pipeline", "compile"}, args...), nil, &output, &output), "%s", &output)
}

// run runs cmd, and shows the end of Airflow's log in dir if it fails.
func run(t *testing.T, cmd *exec.Cmd, dir string) string {
	t.Helper()
	output, err := cmd.CombinedOutput()
	log, _ := os.ReadFile(filepath.Join(dir, "airflow.log"))
	require.NoError(t, err, "%s\n%s", output, log[max(0, len(log)-20_000):])
	return string(output)
}

// createWarehouse runs a script on the warehouse in dir, and returns the variable that tells Airflow of it.
func createWarehouse(t *testing.T, dir, script string) string {
	t.Helper()
	statements, err := os.ReadFile(script)
	require.NoError(t, err)
	path := filepath.Join(dir, "warehouse.db")
	db, err := sql.Open("sqlite", path)
	require.NoError(t, err)
	defer db.Close()
	_, err = db.Exec(string(statements))
	require.NoError(t, err)
	return fmt.Sprintf(`AIRFLOW_CONN_WAREHOUSE={"conn_type": "sqlite", "host": %q}`, path)
}

// rows returns the result of a query on the warehouse in dir, a line for each row.
func rows(t *testing.T, dir, query string) (lines []string) {
	t.Helper()
	db, err := sql.Open("sqlite", filepath.Join(dir, "warehouse.db"))
	require.NoError(t, err)
	defer db.Close()
	result, err := db.Query(query)
	require.NoError(t, err)
	columns, _ := result.Columns()
	for result.Next() {
		values, pointers := make([]any, len(columns)), make([]any, len(columns))
		for i := range values {
			pointers[i] = &values[i]
		}
		require.NoError(t, result.Scan(pointers...))
		lines = append(lines, strings.TrimSpace(fmt.Sprintln(values...)))
	}
	require.NoError(t, result.Err())
	return lines
}

func TestExample(t *testing.T) {
	bin, dir := t.TempDir(), filepath.Join(t.TempDir(), "work")
	self, err := os.Executable()
	require.NoError(t, err)
	require.NoError(t, os.Symlink(self, filepath.Join(bin, "dagmorph")))
	cmd := exec.CommandContext(t.Context(), example+"run.sh", dir)
	cmd.Env = append(oracle.Airflow3.Command(t).Env, "PATH="+bin+":"+oracle.Airflow3.Bin(t)+":"+os.Getenv("PATH"))

	output := run(t, cmd, dir)
	first, second, _ := strings.Cut(output, "arrive.\n")
	assert.Contains(t, first, "paid: computed 3, kept 0\n")
	assert.Contains(t, first, "shop__audit: success\n", "the feed triggers its subscriber")
	assert.Contains(t, second, "web: computed 1, kept 2\n")
	assert.Contains(t, second, "paid: computed 1, kept 3\n")
	// North agrees, once its test order is left out. East is within 1%, with the last day's order.
	assert.Contains(t, strings.Join(regexp.MustCompile(`[\w.]+`).FindAllString(second, -1), " "),
		"islands 1.0 orders NULL 30 south 0.4 NULL 300 200 west 1.0 ledger 40 NULL")
	assert.NotRegexp(t, "north|east", second)
}

// TestSparkAndDiff shares one start of Airflow between two dataflows.
func TestSparkAndDiff(t *testing.T) {
	oracle.Program(t, "java")
	const driver = "/usr/share/java/sqlite-jdbc.jar"
	if _, err := os.Stat(driver); err != nil {
		oracle.Unavailable(t, "SQLite's JDBC driver (libxerial-sqlite-jdbc-java)")
	}
	dir := t.TempDir()
	config := fmt.Sprintf("root: %s\nspark_conf: {spark.driver.extraClassPath: %s, spark.ui.enabled: 'false', spark.log.level: WARN,\n"+
		"  spark.driver.extraJavaOptions: '-XX:TieredStopAtLevel=1 -XX:+UseSerialGC'}\n", dir, driver)
	for name, content := range map[string]string{
		"local.yaml":            config,
		"lake/visits/day-1.csv": "who,pages\n\"O'Neil, \"\"Jo\"\"\",3\nAnn,4\nAnn,0\n",
		"lake/visits/other.csv": "who,pages\nAnn,100\n",
	} {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o777))
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o666))
	}
	compile(t, "testdata/run.yaml", "-o", filepath.Join(dir, "dags"), "--to", "local", "--config", filepath.Join(dir, "local.yaml"))
	here, err := os.Getwd()
	require.NoError(t, err)
	cmd := oracle.Airflow3.Command(t, filepath.Join(here, example, "run_dags.py"), dir, "s__spark")
	cmd.Env = append(cmd.Env, createWarehouse(t, dir, "testdata/warehouse.sql"))
	cmd.Dir = dir // where Spark may leave folders of its own
	cmd.Env = append(cmd.Env, `AIRFLOW_CONN_VAULT={"conn_type": "generic", "password": "open sesame"}`)
	run(t, cmd, dir)

	assert.Equal(t, []string{
		"Ann 4 files {{ ds }} open sesame 1",
		"Ann 6 archive {{ ds }} open sesame 1",
		`O'Neil, "Jo" 3 files {{ ds }} open sesame 1`,
	}, rows(t, dir, "SELECT who, pages, component_id, label, secret, run_id LIKE 'manual%' FROM totals ORDER BY 1, 2"))

	assert.Equal(t, []string{
		"1 0 <nil>", // a number within value_threshold
		"2 1 <nil> it's",
		"3 1 <nil> amount", // NULL on one side
		"4 1 <nil> amount", // twice on one side
		"5 2 <nil> amount", // opposite signs
		"6 0 <nil>",        // zero on both
		"<nil> 0 <nil>",
	}, rows(t, dir, `SELECT "order", diff_score, missing_from, diff_columns FROM dm_s__sql__check__diff ORDER BY 1 NULLS LAST`))
	assert.Equal(t, []string{"kept <nil> <nil>", "<nil> 2 1", "<nil> 3 1", "<nil> 4 1", "<nil> 5 1"},
		rows(t, dir, `SELECT note, "order", run_id LIKE 'manual%' FROM log ORDER BY 2`))
}

// Dataproc and HDInsight cannot hide a job's environment, so the job asks Hadoop.
func TestCredentialFromHadoop(t *testing.T) {
	dir := t.TempDir()
	for _, platform := range []string{"hdinsight", "dataproc"} {
		compile(t, "testdata/credential.yaml", "-o", dir, "--to", platform)
	}
	oracle.Program(t, "java")
	const script = `
import runpy, sys
from pyspark.sql import SparkSession

builder = SparkSession.builder.master("local[1]").config("spark.ui.enabled", "false").config("spark.driver.host", "127.0.0.1")
context = builder.config("spark.hadoop.hadoop.security.credential.provider.path", sys.argv[1]).getOrCreate().sparkContext
store = context._jvm.org.apache.hadoop.security.alias.CredentialProviderFactory.getProviders(context._jsc.hadoopConfiguration())[0]
secret = context._gateway.new_array(context._jvm.char, 6)
for i, letter in enumerate("sesame"):
    secret[i] = letter
store.createCredentialEntry("vault", secret)
store.flush()
runpy.run_path("spark/dm_s__f__job.py", run_name="__main__")
`
	cmd := oracle.Airflow3.Command(t, "-c", script, "localjceks://file"+filepath.Join(dir, "store.jceks"))
	cmd.Dir = dir
	cmd.Env = append(cmd.Env, "SPARK_LOCAL_IP=127.0.0.1")
	assert.Contains(t, run(t, cmd, dir), "the job sees {'vault': 'sesame'}")
}
