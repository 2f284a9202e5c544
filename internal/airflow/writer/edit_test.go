package writer_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/dagfile"
	"github.com/dagmorph/dagmorph/internal/airflow/reader"
	"github.com/dagmorph/dagmorph/internal/airflow/writer"
)

func readFolder(t *testing.T, files map[string]string) *dagfile.File {
	folder := fstest.MapFS{}
	for path, source := range files {
		folder[path] = &fstest.MapFile{Data: []byte(source)}
	}
	f, err := dagfile.Read(t.Context(), folder, "d.py", reader.Options{})
	require.NoError(t, err)
	return f
}

// writeEdited returns the output for a file whose one DAG is now what b builds.
func writeEdited(t *testing.T, f *dagfile.File, b *dag.Builder) string {
	g, err := b.Build()
	require.NoError(t, err)
	f.DAGs[0] = g
	out, err := f.Write(t.Context(), writer.Options{MayEdit: func(string) bool { return true }})
	require.NoError(t, err)
	assert.Empty(t, out.Diagnostics)
	return string(out.Source)
}

func TestVariableForANewEdgeSparesThoseOfTheUser(t *testing.T) {
	const source = `from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.providers.standard.operators.python import PythonOperator
from airflow.sdk import DAG
from helper import make_last

load_task = "nightly"
fetch_task = "hourly"

def report():
    print(load_task)

with DAG("d"):
    first = PythonOperator(task_id="first", python_callable=report)
    EmptyOperator(task_id="load")
    EmptyOperator(task_id="fetch")
    make_last()
`
	const helper = `from airflow.providers.standard.operators.empty import EmptyOperator

def make_last():
    EmptyOperator(task_id="last", retries=1)
`
	for name, retries := range map[string]dag.Int{"after no edit": 1, "after an edit of another module": 2} {
		t.Run(name, func(t *testing.T) {
			f := readFolder(t, map[string]string{"d.py": source, "helper.py": helper})
			b := &dag.Builder{Header: f.DAGs[0].Header()}
			for _, n := range f.DAGs[0].Nodes() {
				if n.ID == "last" {
					n.Attrs = n.Attrs.With("retries", retries)
				}
				b.Add(n)
			}
			b.AddEdge(dag.Edge{From: "first", To: "load"})
			b.AddEdge(dag.Edge{From: "first", To: "fetch"})
			out := writeEdited(t, f, b)
			assert.Contains(t, out, `load_task_2 = EmptyOperator(task_id="load")`)
			assert.Contains(t, out, `fetch_task_2 = EmptyOperator(task_id="fetch")`)
		})
	}
}

func TestRemovedTasksTakeTheirEdgesAlong(t *testing.T) {
	const kept = `from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.sdk import DAG

with DAG('d'):
    first = EmptyOperator(task_id='first')
`
	var source strings.Builder
	source.WriteString(kept)
	for i := range 1000 {
		fmt.Fprintf(&source, "    t%[1]d = EmptyOperator(task_id='t%[1]d')\n    first >> t%[1]d\n", i)
	}
	f := readFolder(t, map[string]string{"d.py": source.String()})
	b := &dag.Builder{Header: f.DAGs[0].Header()}
	first, _ := f.DAGs[0].Lookup("first")
	b.Add(first)
	_, code, _ := strings.Cut(writeEdited(t, f, b), "\n\n") // below the header
	assert.Equal(t, kept, code)
}

func TestEditPastALimitIsReportedAtItsLineInTheSource(t *testing.T) {
	const source = `from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.sdk import DAG

with DAG("d"):
    first = EmptyOperator(
        task_id="first",
    )
    last = EmptyOperator(task_id="last")
`
	folder := fstest.MapFS{"d.py": {Data: []byte(source)}}
	f, err := dagfile.Read(t.Context(), folder, "d.py", reader.Options{Limits: reader.Limits{Nesting: 6}})
	require.NoError(t, err)
	// The edit adds a line above the fault.
	b := &dag.Builder{Header: f.DAGs[0].Header()}
	first, _ := f.DAGs[0].Lookup("first")
	first.Attrs = first.Attrs.With("retries", dag.Int(1))
	b.Add(first)
	last, _ := f.DAGs[0].Lookup("last")
	var deep dag.Value = dag.Int(1)
	for range 6 {
		deep = dag.Dict{{Key: "k", Value: deep}}
	}
	last.Attrs = last.Attrs.With("executor_config", deep)
	b.Add(last)
	f.DAGs[0], err = b.Build()
	require.NoError(t, err)

	_, err = f.Write(t.Context(), writer.Options{})
	found, _ := errors.AsType[dag.Diagnostics](err)
	require.NotEmpty(t, found)
	assert.Equal(t, "written-anew", found[0].Code)
	assert.Equal(t, 8, found[0].Pos.Line)
	assert.Contains(t, found[0].Message, "after the edit, brackets are nested deeper than the limit of 6")
}

func TestDefinitionsGoOnlyWithTheirLastUse(t *testing.T) {
	const source = `from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.sdk import DAG

SHARED = 1
INNER = 2
QUOTED = 3

def count():
    both = INNER + SHARED
    return both + QUOTED

with DAG("d"):
    EmptyOperator(task_id="a", retries=count())
    EmptyOperator(task_id="b", retries=SHARED, doc="QUOTED")
`
	f := readFolder(t, map[string]string{"d.py": source})
	b := &dag.Builder{Header: f.DAGs[0].Header()}
	kept, _ := f.DAGs[0].Lookup("b")
	b.Add(kept)
	out := writeEdited(t, f, b)
	assert.Contains(t, out, "SHARED = 1\nQUOTED = 3\n")
	assert.NotContains(t, out, "count")
}
