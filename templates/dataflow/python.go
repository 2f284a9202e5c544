package dataflow

import (
	"cmp"
	_ "embed"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/dag/airflow"
	"github.com/dagmorph/dagmorph/dag/pipeline"
)

// The Python that runs users' transforms. It is copied into the output, which so
// needs nothing installed.
var (
	//go:embed runtime/entry.py
	entrySource string
	//go:embed runtime/query_task.py
	queryTaskSource string
	//go:embed runtime/spark_job.py
	sparkJobSource string
)

// runtimeModule is what transforms import their decorators from.
const runtimeModule = "dagmorph"

const pythonOperator = "airflow.providers.standard.operators.python.PythonOperator"

// standalone returns a file of the runtime with entry.py in place of its import,
// less the docstring of that and the imports that the file has itself.
func standalone(source string) string {
	head, tail, _ := strings.Cut(source, "\nfrom entry import call, load\n")
	_, entry, _ := strings.Cut(entrySource, "\n\n")
	for line := range strings.Lines(head) {
		if strings.Contains(line, "import ") {
			entry = strings.Replace(entry, line, "", 1)
		}
	}
	return head + entry + tail
}

// queryFunction returns query_task.py as the body of one function.
func queryFunction() dag.Value {
	var code strings.Builder
	code.WriteString("def run_python_transform(task_spec: dict) -> None:\n")
	for line := range strings.Lines(standalone(queryTaskSource) + "\nmain(**task_spec)\n") {
		if line != "\n" {
			code.WriteString("    ")
		}
		code.WriteString(line)
	}
	return airflow.Function(strings.ReplaceAll(code.String(), "\n\n\n", "\n\n"))
}

// pythonTransform returns a task in which the user's function looks at its inputs'
// columns and returns a query, which the database then runs.
func (c *compiler) pythonTransform(p *part, t *pipeline.Transform) (dag.Node, error) {
	in, err := c.prepare(p, t)
	if err != nil {
		return dag.Node{}, err
	}
	inputs := dag.List{}
	for _, id := range t.InputIDs {
		inputs = append(inputs, dag.List{dag.String(cmp.Or(t.InputConfiguration[id].Alias, id)), dag.String(in.tables[id])})
	}
	return operator(p.id, pythonOperator, dag.Dict{
		{Key: "python_callable", Value: queryFunction()},
		{Key: "op_args", Value: dag.List{dag.Dict{
			{Key: "conn_id", Value: dag.String(p.result.connection)},
			{Key: "table", Value: dag.String(p.result.table)},
			{Key: "inputs", Value: inputs},
			{Key: "before", Value: in.before},
			{Key: "after", Value: in.after},
			{Key: "parameters", Value: t.Parameters},
			{Key: "address", Value: dag.String(p.address)},
			{Key: "code", Value: dag.String(t.Operator.Python)},
		}}},
	}), nil
}
