package output

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/dag/airflow"
	"github.com/dagmorph/dagmorph/internal/airflow/writer/writertest"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func (b *batch) write(t *testing.T, g *dag.Graph, major int) (name string) {
	out, _, err := airflow.Write(t.Context(), &airflow.File{DAGs: []*dag.Graph{g}}, airflow.WriteOptions{Airflow: major})
	require.NoError(t, err)
	name = fmt.Sprintf("%s_%d.py", g.Header().Name, major)
	require.NoError(t, os.WriteFile(filepath.Join(b.root, name), out, 0o644))
	return name
}

// anyText requires that text arrives in a running task as it stands in the graph.
func anyText(t *testing.T, b *batch, all checks) {
	const seed, n = 1, 300
	ids := rapid.SliceOfNDistinct(writertest.ID(), n, n, rapid.ID).Example(seed)
	texts := rapid.SliceOfN(writertest.Text(), n, n).Example(seed)
	g, err := writertest.TextGraph(ids, texts)
	require.NoError(t, err)
	for _, major := range []int{2, 3} {
		name := b.write(t, g, major)
		got := b.load(major, b.root, name)
		b.linted[filepath.Join(b.root, name)] = ""
		all[fmt.Sprint("text/", major)] = func(t *testing.T) {
			d := dags(t, got())[0]
			for i, text := range texts {
				task := d.Task(ids[i])
				require.Equal(t, text, task.Rendered["bash_command"])
				require.Equal(t, text, task.Args["doc"])
				require.Equal(t, text, task.Labels["first"])
				require.Equal(t, map[string]any{
					"key" + text: "",
					"around":     text + "xcom(first,return_value)" + text,
					"operand":    text + "2024-03-05",
					"loaded":     text + "C.UTF-8" + text,
				}, task.Rendered["env"])
			}
		}
	}
}

// largeDAG has a chain that CPython could not compile as one expression.
func largeDAG(t *testing.T, b *batch, all checks) {
	builder := dag.Builder{Header: dag.Header{Name: "chain"}}
	for i := range 3500 {
		builder.Add(dag.NewNoop(fmt.Sprint("t", i)))
		if i > 0 {
			builder.Link(dag.Handle(i-1), dag.Handle(i))
		}
	}
	g, err := builder.Build()
	require.NoError(t, err)
	got := b.load(3, b.root, b.write(t, g, 3))
	all["chain"] = func(t *testing.T) { assert.Equal(t, flowOf(g), flowIn(dags(t, got())[0])) }
}
