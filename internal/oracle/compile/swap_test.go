package compile_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/dagmorph/dagmorph/internal/oracle"
)

// TestFailedJobLeavesItsTable runs a job for two good days and then for a bad one.
func TestFailedJobLeavesItsTable(t *testing.T) {
	oracle.Program(t, "java")
	const driver = "/usr/share/java/sqlite-jdbc.jar"
	if _, err := os.Stat(driver); err != nil {
		oracle.Unavailable(t, "SQLite's JDBC driver (libxerial-sqlite-jdbc-java)")
	}
	dir := t.TempDir()
	compile(t, "testdata/swap.yaml", "-o", dir)
	const script = `
import runpy, sqlite3, sys
from pyspark.sql import SparkSession

driver, path = sys.argv[1:]
sqlite3.connect(path).executescript("""
    CREATE TABLE dm_s__f__a (day TEXT, n INTEGER, dm_partition TEXT);
    INSERT INTO dm_s__f__a VALUES ('d1', 1, 'day=d1'), ('d2', 2, 'day=d2'), ('d3', 0, 'day=d3');
    CREATE VIEW report AS SELECT * FROM dm_s__f__job;
""")
connection = {"conn_type": "sqlite", "host": path, "port": "", "schema": "", "login": "", "url": ""}
for day in ("d1", "d2", "d3"):
    builder = SparkSession.builder.master("local[1]").config("spark.ui.enabled", "false").config("spark.driver.host", "127.0.0.1")
    builder.config("spark.driver.extraClassPath", driver).config("spark.driver.extraJavaOptions", "-XX:TieredStopAtLevel=1").getOrCreate()
    sys.argv[1:] = [f"--filter-0={day}", *(f"--db0-{name}={value}" for name, value in connection.items())]
    runpy.run_path("spark/dm_s__f__job.py", run_name="__main__")
`
	cmd := oracle.Airflow3.Command(t, "-c", script, driver, filepath.Join(dir, "warehouse.db"))
	cmd.Dir = dir
	cmd.Env = append(cmd.Env, "SPARK_LOCAL_IP=127.0.0.1")
	output, err := cmd.CombinedOutput()
	assert.Error(t, err)
	assert.Contains(t, string(output), "a bad row")
	assert.Equal(t, []string{"d2 2 day=d2 good"}, rows(t, dir, "SELECT * FROM report"))
}
