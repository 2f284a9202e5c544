// Package runner holds the Python that a converted DAG runs where its steps, or a
// job's arguments, are known only when it loads or runs. That code does in the task
// what the passes otherwise do during the conversion, and the suite in
// internal/oracle/emr holds the two to the same results.
//
// The Python is plain modules, which import each other by their paths in this
// repository. [Function] makes one function of them, so that a DAG file needs no other.
package runner

import (
	"embed"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/dag/airflow"
)

//go:embed *.py
var modules embed.FS

// Operator is the class of the tasks that run steps, and of those that check them.
const Operator = "airflow.providers.standard.operators.python.PythonOperator"

// Outcomes is the key of the XCom in which a task tells how its steps have ended.
const Outcomes = "steps"

var (
	moduleDoc = regexp.MustCompile(`(?s)\A""".*?"""\n`)
	ownImport = regexp.MustCompile(`(?m)^from internal\.runner\.(\w+) import (\([^)]*\)|.*)\n`)
)

// Function returns the last function of a module, with the rest of the module and
// all that it imports of this package within its body. The function must have a
// docstring, and only builtins in its signature.
func Function(module string) dag.Value {
	function, known := functions.Load(module)
	if !known {
		function, _ = functions.LoadOrStore(module, bundled(module))
	}
	return function.(dag.Value)
}

// functions caches [Function]. The modules are embedded, and each task asks for its own.
var functions sync.Map

func bundled(module string) dag.Value {
	start := strings.LastIndex(module, "\ndef ") + 1
	entry := strings.SplitAfterN(module[start:], `"""`, 3)
	head, body := entry[0]+entry[1]+"\n", strings.TrimPrefix(entry[2], "\n")

	var b bundle
	b.add(module[:start])
	slices.Sort(b.imports)
	slices.Sort(b.fromImports)
	imports := strings.Join(slices.Compact(slices.Concat(b.imports, b.fromImports)), "")

	var code strings.Builder
	for line := range strings.Lines(imports + b.code.String()) {
		if line != "\n" {
			code.WriteString("    ")
		}
		code.WriteString(line)
	}
	if code.Len() > 0 {
		code.WriteString("\n")
	}
	return airflow.Function(head + code.String() + body)
}

// A bundle is modules that share one scope, each after those that it imports.
type bundle struct {
	added                []string
	imports, fromImports []string // lines that import from outside this package
	code                 strings.Builder
}

func (b *bundle) add(module string) {
	for _, match := range ownImport.FindAllStringSubmatch(module, -1) {
		if name := match[1]; !slices.Contains(b.added, name) {
			b.added = append(b.added, name)
			b.add(source(name))
		}
	}
	var own strings.Builder
	for line := range strings.Lines(ownImport.ReplaceAllString(moduleDoc.ReplaceAllString(module, ""), "")) {
		switch {
		case strings.HasPrefix(line, "import "):
			b.imports = append(b.imports, line)
		case strings.HasPrefix(line, "from "):
			b.fromImports = append(b.fromImports, line)
		default:
			own.WriteString(line)
		}
	}
	if code := strings.TrimSpace(own.String()); code != "" {
		b.code.WriteString("\n" + strings.ReplaceAll(code, "\n\n\n", "\n\n") + "\n")
	}
}

// source returns a module of this package.
func source(name string) string {
	data, err := modules.ReadFile(name + ".py")
	if err != nil {
		panic(err) // the modules are embedded, and so are those that name them
	}
	return string(data)
}
