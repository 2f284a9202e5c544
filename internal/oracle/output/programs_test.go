package output

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/oracle/dagbag"
)

const programStart = `import json
import os
from datetime import datetime

from airflow import DAG
from airflow.models import Variable
from airflow.operators.bash import BashOperator
from airflow.providers.amazon.aws.operators.emr import EmrAddStepsOperator
from airflow.utils.task_group import TaskGroup

os.environ["STAGE"] = "first"
a, b, c = "one", "two", "three"
conf = {"k": "v", "secret": "s"}
job = json.loads('{"from": "%s"}' % Variable.get("origin"))
calls = 0


def count():
    global calls
    calls += 1
    return str(calls)


def step(name, *args):
    command = ["spark-submit", "s3://lake/job.py", name, *args]
    return {"Name": name, "ActionOnFailure": "CANCEL_AND_WAIT", "HadoopJarStep": {"Jar": "command-runner.jar", "Args": command}}


def submit(name, value):
    return EmrAddStepsOperator(task_id=name, job_flow_id="j-1", wait_for_completion=True, steps=[step(name, value)])


with DAG("d", start_date=datetime(2024, 1, 1), schedule=None):
    last = BashOperator(task_id="start", bash_command="true")
`

// The pieces of a program. $V and $W are variables, $N is the piece's number, and $E starts an EMR task.
var (
	computations = []string{
		`$V = "w$N"`,
		`$V = $W + "x$N"`,
		`$V = Variable.get("v$N")`,
		`$V = os.environ.get("STAGE", "none")`,
		`$V = count()`,
		`$V = conf.pop("secret", "gone")`,
		`$V = json.dumps(job)`,
		`$V = job["from"]`,
		`conf["k"] = $V`,
		`job["from"] = "j$N"`,
		`os.environ["STAGE"] = "s$N"`,
		"if os.environ.get(\"PATH\"):\n    $V = \"set$N\"",
		"if os.environ.get(\"UNSET_$N\"):\n    $V = \"unset$N\"",
		"try:\n    $V = os.environ[\"UNSET_$N\"]\nexcept KeyError:\n    pass",
		"for part in [\"p\", \"q\"]:\n    $V += part",
	}
	tasks = []string{
		`last = last >> BashOperator(task_id="b$N", bash_command=f"echo {$V} {conf['k']}")`,
		"t$N = $E\"e$N\", steps=[step(\"s$N\", $V, conf[\"k\"])])\nlast >> t$N\nlast = t$N",
		"steps = [step(\"s$N\", $V)]\n$V = \"late$N\"\nlast >> $E\"e$N\", steps=steps)",
		"steps = [step(\"s$N\", os.environ.get(\"STAGE\"), job[\"from\"])]\nos.environ[\"STAGE\"] = job[\"from\"] = \"late$N\"\nlast >> $E\"e$N\", steps=steps)",
		"t$N = $E\"e$N\", steps=[step(\"s$N\", $V), step(\"z$N\", $W)])\nb$N = BashOperator(task_id=\"b$N\", bash_command=\"true\")\nlast >> t$N >> b$N\nlast = b$N",
		"for table in [\"orders\", \"stock\"]:\n    conf[\"k\"] = table\n    t = $Ef\"e$N_{table}\", steps=[step(table + \"$N\", $V, conf[\"k\"])])\n    last >> t\n    last = t",
		"with TaskGroup(\"g$N\") as g$N:\n    $E\"e\", steps=[step(\"s$N\", $V), step(\"z$N\")])\nlast >> g$N\nlast = g$N",
		"for table in [\"orders\", \"stock\"]:\n    t = $E\"e$N_%s\" % table, steps=[step(\"s$N\", table)])\n    last >> t\n    last = t",
		"shared = dict(job_flow_id=\"j-2\", wait_for_completion=True)\nlast >> EmrAddStepsOperator(task_id=\"e$N\", steps=[step(\"s$N\", $V)], **shared)",
		`last = last >> submit("h$N", $V)`,
		`last >> [$Ename, steps=[step(name, $V)]) for name in ["x$N", "y$N"]]`,
	}
)

func randomProgram(r *rand.Rand) string {
	program := programStart
	for n := range 10 {
		pieces := computations
		if n%3 == 2 || n == 9 {
			pieces = tasks
		}
		variable := func() string { return string(rune('a' + r.IntN(3))) }
		piece := strings.NewReplacer("$V", variable(), "$W", variable(), "$N", fmt.Sprint(n),
			"$E", `EmrAddStepsOperator(job_flow_id="j-1", wait_for_completion=True, task_id=`).Replace(pieces[r.IntN(len(pieces))])
		program += "    " + strings.ReplaceAll(piece, "\n", "\n    ") + "\n"
	}
	return program
}

// randomPrograms requires that each program's conversion gives its jobs the
// arguments that its steps had, and leaves its other tasks what they were.
func randomPrograms(t *testing.T, b *batch, all checks) {
	const programs = 60
	refused, anew := 0, 0
	for seed := range uint64(programs) {
		program := randomProgram(rand.New(rand.NewPCG(seed, 13)))
		source := filepath.Join(b.root, fmt.Sprint("program", seed))
		require.NoError(t, os.Mkdir(source, 0o777))
		require.NoError(t, os.WriteFile(filepath.Join(source, "dag.py"), []byte(program), 0o666))
		major := 2 + int(seed%2)
		folder, report := b.convert(t, source, "dataproc", major)
		if report.Failed() {
			refused++
			t.Log(seed, report.Files[0].Diagnostics.Err())
			continue
		}
		if i := slices.IndexFunc(report.Files[0].Diagnostics, func(d dag.Diagnostic) bool { return d.Code == "written-anew" }); i >= 0 {
			anew++
			t.Log(seed, report.Files[0].Diagnostics[i])
		}
		want, got := b.load(2, source, "dag.py"), b.load(major, folder, "dag.py")
		all[fmt.Sprint("program/", seed)] = func(t *testing.T) {
			output, _ := os.ReadFile(filepath.Join(folder, "dag.py"))
			assert.Equal(t, work(dags(t, want())[0]), work(dags(t, got())[0]), "%s\n%s", program, output)
		}
	}
	assert.LessOrEqual(t, refused, programs/10, "programs that are refused")
	assert.LessOrEqual(t, anew, programs/10, "programs that are not edited")
}

// work returns the commands of a DAG, and the arguments of its Spark jobs, in order of their text.
func work(d dagbag.DAG) (list []string) {
	at := func(v any, keys ...string) any {
		for _, key := range keys {
			v = v.(map[string]any)[key]
		}
		return v
	}
	for _, task := range d.Tasks {
		switch {
		case strings.HasSuffix(task.Class, "BashOperator"):
			list = append(list, fmt.Sprint(task.ID, task.Rendered["bash_command"]))
		case strings.HasSuffix(task.Class, "DataprocSubmitJobOperator"):
			list = append(list, fmt.Sprint(at(task.Rendered["job"], "pyspark_job", "args")))
		case strings.HasSuffix(task.Class, "EmrAddStepsOperator"):
			for _, step := range task.Rendered["steps"].([]any) {
				list = append(list, fmt.Sprint(at(step, "HadoopJarStep", "Args").([]any)[2:]))
			}
		}
	}
	slices.Sort(list)
	return list
}
