// Package targettest tests a platform's package against the archives in its
// testdata folder. An archive holds three files:
//
//   - config.yaml, which may be missing, is the platform's configuration.
//   - tasks.yaml maps ids to neutral tasks, each as its type with its fields,
//     beside any of Airflow's own arguments. Text may hold Jinja, and <<NAME>>
//     for what is known when Airflow parses the file. An id that starts with a
//     dot only holds an anchor.
//   - want shows what each task becomes, and what is said about it.
//
// With DAGMORPH_UPDATE=1, the tests rewrite want.
package targettest

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/templating"
	"github.com/dagmorph/dagmorph/internal/dev/golden"
	"github.com/dagmorph/dagmorph/internal/files/yamlfile"
	"github.com/dagmorph/dagmorph/templates/spark"
	"github.com/dagmorph/dagmorph/transform"
)

// Run tests a platform against each archive. It also checks that the sample
// configuration is accepted with all its keys switched on.
func Run[C any](t *testing.T, template func(C) transform.Template, sample string) {
	t.Run("sample", func(t *testing.T) {
		config, err := decode[C](regexp.MustCompile(`(?m)^# `).ReplaceAll([]byte(sample), nil))
		require.NoError(t, err)
		assert.NotZero(t, config)
	})
	golden.Run(t, "testdata", func(t *testing.T, c golden.Case) {
		var got strings.Builder
		if config, err := decode[C](c.File("config.yaml")); err != nil {
			fmt.Fprintln(&got, err)
		} else {
			convert(t, &got, template(config), c.File("tasks.yaml"))
		}
		c.Expect(t, "want", got.String())
	})
}

func decode[C any](data []byte) (config C, err error) {
	n, err := yamlfile.Parse("config.yaml", data)
	if err == nil {
		err = n.Decode(&config)
	}
	return config, err
}

// convert shows each task's result. A task is a graph of its own, so that one
// refusal hides nothing else.
func convert(t *testing.T, out *strings.Builder, template transform.Template, tasks []byte) {
	all, err := yamlfile.Parse("tasks.yaml", tasks)
	require.NoError(t, err)
	said := map[string]bool{}
	for _, e := range all.Entries() {
		if strings.HasPrefix(e.Key, ".") {
			continue
		}
		var b dag.Builder
		b.Add(node(t, e.Key, e.Value.Value()))
		g, err := b.Build()
		require.NoError(t, err)
		result, err := transform.Apply(t.Context(), g, template)
		diagnostics := result.Diagnostics
		if err != nil {
			fmt.Fprintf(out, "%s: refused\n", e.Key)
			diagnostics = dag.DiagnosticsOf(err)
		} else {
			for _, n := range result.Graph.Nodes() {
				fmt.Fprintf(out, "%s: %s\n", n.ID, n.Class.ShortName())
				show(out, "  ", n.Attrs)
			}
		}
		for _, d := range diagnostics {
			if !said[d.Message] {
				said[d.Message] = true
				fmt.Fprintf(out, "  ! %s: %s [%s]\n", d.Severity, d.Message, d.Code)
			}
		}
	}
}

func node(t *testing.T, id string, written dag.Value) dag.Node {
	value, err := templating.Split(dag.Replace(written, symbols), templating.Options{Era: 3})
	require.NoError(t, err)
	task, arguments := value.(dag.Dict)[0], value.(dag.Dict)[1:]
	n := map[string]spark.Task{
		"CreateCluster": spark.CreateCluster{}, "DeleteCluster": spark.DeleteCluster{},
		"Job": spark.Job{}, "WaitForObjects": spark.WaitForObjects{},
	}[task.Key].Node(id)
	n.Attrs[0].Value = task.Value
	require.True(t, dag.Equal(n.Attrs, spark.TaskOf(n).Node(id).Attrs), "task %s has a field that %s lacks", id, task.Key)
	n.Attrs = append(n.Attrs, arguments...)
	return n
}

// symbols turns each <<NAME>> of a text into a constant of the DAG's file.
func symbols(v dag.Value) dag.Value {
	text, _ := v.(dag.String)
	before, rest, found := strings.Cut(string(text), "<<")
	if !found {
		return nil
	}
	name, after, _ := strings.Cut(rest, ">>")
	if before+after == "" {
		return dag.Symbol{Name: name}
	}
	return dag.Join(dag.String(before), dag.Symbol{Name: name}, dag.Replace(dag.String(after), symbols))
}
