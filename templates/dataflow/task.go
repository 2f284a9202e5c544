package dataflow

import (
	"embed"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/dag/airflow"
	"github.com/dagmorph/dagmorph/dag/pipeline"
)

// runtimeFiles holds the Python that tasks and jobs run. It is copied into the
// output, which so needs nothing installed.
//
//go:embed runtime/*.py
var runtimeFiles embed.FS

const pythonOperator = "airflow.providers.standard.operators.python.PythonOperator"

// componentTask returns the task in which runtime/task.py brings a part up to date.
func (c *compiler) componentTask(p *part, connection string, details dag.Dict) (dag.Node, error) {
	fingerprint := c.system.Fingerprint(p.address)
	spec := dag.Dict{
		{Key: "address", Value: dag.String(p.address)},
		{Key: "kind", Value: dag.String(p.node.Class.Name())},
		{Key: "fingerprint", Value: dag.String(fingerprint)},
		{Key: "connection", Value: dag.String(connection)},
		{Key: "table", Value: dag.String(p.result.table)},
	}
	spec = spec.With("partitioned", flag(p.result.partitioned))
	spec = spec.With("shares_fingerprint", flag(c.sharers[fingerprint] > 1))
	if p.dated && p.result.partitioned {
		spec = spec.With("partitioned_tables", p.flow.partitionedTables())
	}
	spec = append(spec, details...)
	for v := range dag.Walk(spec.Without("code", "parameters")) {
		if text, ok := v.(dag.String); ok && strings.Contains(string(text), "\x00") {
			return dag.Node{}, p.refusef("", "its SQL would hold a NUL character").WithRemedy("Remove it.")
		}
	}
	return operator(p.id, pythonOperator, dag.Dict{
		{Key: "python_callable", Value: p.flow.taskFunction()},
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

// An extra is a function of the run time that a DAG holds only if it uses it.
type extra struct{ module, function string }

func (f *flow) extras() []extra {
	var reads, writes, usesIbis bool
	for _, p := range f.parts {
		switch d := p.definition.(type) {
		case *pipeline.ReadConnector:
			reads = reads || byDuckDB(d.Container)
		case *pipeline.WriteConnector:
			writes = writes || byDuckDB(d.Container)
		}
		usesIbis = usesIbis || p.usesIbis
	}
	var extras []extra
	if reads {
		extras = append(extras, extra{"file_reader", "read_files"})
	}
	if writes {
		extras = append(extras, extra{"file_writer", "write_files"})
	}
	if usesIbis {
		extras = append(extras, extra{"ibis_task", "ibis_query"})
	}
	return extras
}

// taskFunction returns task.py as the body of the one function that the dataflow's tasks share.
func (f *flow) taskFunction() dag.Value {
	if f.function != nil {
		return f.function
	}
	var modules, entries []string
	for _, e := range f.extras() {
		modules = append(modules, e.module)
		entries = append(entries, fmt.Sprintf("%q: %s", e.function, e.function))
	}
	call := fmt.Sprintf("\nreturn main(task_spec, task_context, {%s})\n", strings.Join(entries, ", "))
	var code strings.Builder
	code.WriteString("def run_component(task_spec: dict, **task_context: object) -> dict:\n")
	for line := range strings.Lines(standalone("task", modules...) + call) {
		if line != "\n" {
			code.WriteString("    ")
		}
		code.WriteString(line)
	}
	f.function = airflow.Function(strings.ReplaceAll(code.String(), "\n\n\n", "\n\n"))
	return f.function
}

// standalone returns a module of the run time as one text with the modules that it
// imports, and with the others. They share a namespace, so no two may define the same name.
func standalone(module string, others ...string) string {
	b := bundle{added: map[string]bool{}, imports: map[string][]string{}}
	docstring := b.add(module)
	for _, other := range others {
		b.add(other)
	}
	var plain, from []string
	for _, library := range slices.Sorted(maps.Keys(b.imports)) {
		names := slices.Compact(slices.Sorted(slices.Values(b.imports[library])))
		if names[0] == "" {
			plain = append(plain, "import "+library+"\n")
			names = names[1:]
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

// topImport matches an import at the top level of a module. It captures the library
// of a plain one, or else the library and the names that are taken from it.
var topImport = regexp.MustCompile(`(?m)^(?:import (\S+)|from (\S+) import (\([^)]*\)|.*))\n`)

// add appends a module after those that it imports, and returns its docstring.
func (b *bundle) add(module string) string {
	source, _ := runtimeFiles.ReadFile("runtime/" + module + ".py")
	end := strings.Index(string(source), "\"\"\"\n") + len(`"""`)
	docstring, code := string(source[:end]), string(source[end:])
	for _, match := range topImport.FindAllStringSubmatch(code, -1) {
		switch plain, library, names := match[1], match[2], match[3]; {
		case plain != "":
			b.imports[plain] = append(b.imports[plain], "")
		case !isRuntimeModule(library):
			names = strings.ReplaceAll(strings.Trim(names, "()"), ",", " ")
			b.imports[library] = append(b.imports[library], strings.Fields(names)...)
		case !b.added[library]:
			b.added[library] = true
			b.add(library)
		}
	}
	body := topImport.ReplaceAllString(code, "")
	b.bodies = append(b.bodies, strings.TrimLeft(body, "\n"))
	return docstring
}

func isRuntimeModule(name string) bool {
	_, err := runtimeFiles.ReadFile("runtime/" + name + ".py")
	return err == nil
}
