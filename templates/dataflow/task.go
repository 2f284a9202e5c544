package dataflow

import (
	"embed"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/dag/airflow"
)

// runtimeFiles holds the Python that tasks and jobs run. It is copied into the
// output, which so needs nothing installed.
//
//go:embed runtime/*.py
var runtimeFiles embed.FS

const pythonOperator = "airflow.providers.standard.operators.python.PythonOperator"

// componentTask returns the task in which runtime/task.py brings a part up to date.
func (c *compiler) componentTask(p *part, connection string, details dag.Dict) (dag.Node, error) {
	spec := append(dag.Dict{
		{Key: "address", Value: dag.String(p.address)},
		{Key: "kind", Value: dag.String(p.node.Class.Name())},
		{Key: "fingerprint", Value: dag.String(c.system.Fingerprint(p.address))},
		{Key: "connection", Value: dag.String(connection)},
		{Key: "table", Value: dag.String(p.result.table)},
	}.With("partitioned", flag(p.result.partitioned)), details...)
	for v := range dag.Walk(spec.Without("code", "parameters")) {
		if text, ok := v.(dag.String); ok && strings.Contains(string(text), "\x00") {
			return dag.Node{}, p.refusef("", "its SQL would hold a NUL character").WithRemedy("Remove it.")
		}
	}
	return operator(p.id, pythonOperator, dag.Dict{
		{Key: "python_callable", Value: taskFunction()},
		{Key: "op_args", Value: dag.List{spec}},
	}), nil
}

// flag returns the value of a key that a spec leaves out unless it is true.
func flag(set bool) dag.Value {
	if !set {
		return nil
	}
	return dag.Bool(true)
}

// taskFunction returns task.py as the body of one function.
var taskFunction = sync.OnceValue(func() dag.Value {
	var code strings.Builder
	code.WriteString("def run_component(task_spec: dict, **task_context: object) -> dict:\n")
	for line := range strings.Lines(standalone("task") + "\nreturn main(task_spec, task_context)\n") {
		if line != "\n" {
			code.WriteString("    ")
		}
		code.WriteString(line)
	}
	return airflow.Function(strings.ReplaceAll(code.String(), "\n\n\n", "\n\n"))
})

// standalone returns a module of the run time as one text with the modules that it
// imports. They share a namespace, so no two may define the same name.
func standalone(module string) string {
	b := bundle{added: map[string]bool{}, imports: map[string][]string{}}
	docstring := b.add(module)
	var plain, from []string
	for _, library := range slices.Sorted(maps.Keys(b.imports)) {
		names := slices.Compact(slices.Sorted(slices.Values(b.imports[library])))
		if names[0] == "" {
			plain, names = append(plain, "import "+library+"\n"), names[1:]
		}
		if len(names) > 0 {
			from = append(from, "from "+library+" import "+strings.Join(names, ", ")+"\n")
		}
	}
	return docstring + "\n\n" + strings.Join(append(plain, from...), "") + "\n" + strings.Join(b.bodies, "\n\n")
}

type bundle struct {
	added   map[string]bool
	imports map[string][]string // the names that are taken from each library; "" for itself
	bodies  []string
}

// add appends a module after those that it imports, and returns its docstring.
// Each import at the top of a module has one line.
func (b *bundle) add(module string) string {
	source, _ := runtimeFiles.ReadFile("runtime/" + module + ".py")
	end := strings.Index(string(source), "\"\"\"\n") + len(`"""`)
	var body strings.Builder
	for line := range strings.Lines(string(source[end:])) {
		switch words := strings.Fields(strings.ReplaceAll(line, ",", " ")); {
		case strings.HasPrefix(line, "import "):
			b.imports[words[1]] = append(b.imports[words[1]], "")
		case !strings.HasPrefix(line, "from "):
			body.WriteString(line)
		case !isRuntimeModule(words[1]):
			b.imports[words[1]] = append(b.imports[words[1]], words[3:]...)
		case !b.added[words[1]]:
			b.added[words[1]] = true
			b.add(words[1])
		}
	}
	b.bodies = append(b.bodies, strings.TrimLeft(body.String(), "\n"))
	return string(source[:end])
}

func isRuntimeModule(name string) bool {
	_, err := runtimeFiles.ReadFile("runtime/" + name + ".py")
	return err == nil
}
