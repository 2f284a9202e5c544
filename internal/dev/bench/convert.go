package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// file times the conversion of one ordinary file, as a whole process. The peer
// only imports the file, which is less than Airflow's DagBag does.
func (b *bench) file() {
	const path = "examples/dags/sales_report.py"
	must(0, os.Setenv("AIRFLOW_HOME", b.scratch))
	atLeast(100, "Convert one file, whole process", leastUsage(30, b.dagmorph, "convert", path, "--to", "hdinsight").wall,
		"Python loading it in Airflow", leastUsage(4, b.python, path).wall)
}

// folder times the conversion of 1,000 files: the examples in turn, each under a
// DAG id of its own.
func (b *bench) folder() {
	const files, runs = 1000, 3
	source, examples := filepath.Join(b.scratch, "folder"), must(filepath.Glob("examples/dags/*.py"))
	must(0, os.Mkdir(source, 0o755))
	for i := range files {
		example := examples[i%len(examples)]
		id := strings.TrimSuffix(filepath.Base(example), ".py")
		text := strings.ReplaceAll(string(must(os.ReadFile(example))), `"`+id+`"`, fmt.Sprintf(`"%s_%d"`, id, i))
		must(0, os.WriteFile(filepath.Join(source, fmt.Sprintf("%s_%d.py", id, i)), []byte(text), 0o644))
	}
	convert := func(cores string) usage {
		// Each run writes to an empty folder, so that none finds its work done.
		const script = `exec taskset -c "$1" "$2" convert "$3" --to hdinsight -o "$3-$$"`
		return leastUsage(runs, "sh", "-c", script, "sh", cores, b.dagmorph, source)
	}
	one, two := convert("0"), convert("0,1")
	// Ruff parses each file, resolves its names and applies its rules for Airflow.
	const peer = "ruff check --select AIR"
	ruff := filepath.Join(filepath.Dir(must(exec.LookPath(b.python))), "ruff")
	linting := leastUsage(runs, ruff, "check", "--select", "AIR", "--isolated", "--no-cache", "--exit-zero", source)
	atMost(10, "Convert 1,000 files on one core: CPU", one.cpu, peer, linting.cpu)
	atMost(10, "Convert 1,000 files on two cores: CPU", two.cpu, peer, linting.cpu)
	atLeast(1.7, "Convert 1,000 files on two cores: time", two.wall, "one core", one.wall)
}
