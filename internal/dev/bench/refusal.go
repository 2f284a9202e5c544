package main

import (
	"os"
	"path/filepath"
	"strings"
	"time"
)

// refusals times files that are past a limit, from the start of the command to its refusal.
func (b *bench) refusals() {
	const imports = "import itertools, re\nfrom airflow import DAG\nfrom airflow.operators.bash import BashOperator\n"
	endless := func(work string) string {
		return "kept = []\nwith DAG('d'):\n    for i in itertools.count():\n        " + work +
			"\n        BashOperator(task_id=f't{i}', bash_command='true')\n"
	}
	for _, c := range []struct{ name, source string }{
		{"a list of 20 MB", "x = [" + strings.Repeat("1,", 10<<20) + "]\n"},
		{"a pattern that backtracks", "re.findall('a*b|a', 'a' * 300000)\n"},
		{"an endless loop", "while True: pass\n"},
		{"endless tasks", endless("pass")},
		{"endless tasks, with a sum for each", endless("sum(j * j for j in range(200))")},
		{"endless tasks, with objects for each", endless("kept.append([range(j) for j in range(200)])")},
	} {
		path := filepath.Join(b.scratch, "refused.py")
		must(0, os.WriteFile(path, []byte(imports+c.source), 0o644))
		const script = `"$1" convert "$2" --to local 2>&1 | grep -q '\[limit\]'`
		refusal := leastUsage(2, "sh", "-c", script, "sh", b.dagmorph, path)
		atMost(1, "Refuse "+c.name+": time", refusal.wall, "the goal", duration(2*time.Second))
		atMost(1, "Refuse "+c.name+": memory", refusal.memory, "the goal", size(1<<30))
	}
}
