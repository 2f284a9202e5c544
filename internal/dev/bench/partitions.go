package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

// partitions compares a run that finds one new day's file with a run from nothing, in
// real Airflow on DuckDB. partitions.py makes the files, and checks the results.
func (b *bench) partitions() {
	folder := filepath.Join(b.scratch, "partitions")
	leastUsage(1, b.dagmorph, "pipeline", "compile", "internal/dev/bench/partitions.yaml", "-o", filepath.Join(folder, "dags"))
	cmd := exec.Command(b.python, "-B", "-m", "internal.dev.bench.partitions", folder)
	cmd.Stderr = os.Stderr
	var full, oneDay duration
	must(fmt.Sscan(string(must(cmd.Output())), &full, &oneDay))
	atLeast(10, "A DAG run with one new day of 365, ten million rows", oneDay, "a run from nothing", full)
}
