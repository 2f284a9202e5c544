package dataflow_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/dag/pipeline"
	"github.com/dagmorph/dagmorph/templates/dataflow"
)

func definitions(flows ...pipeline.Dataflow) pipeline.Definitions {
	return pipeline.Definitions{DataServices: []pipeline.DataService{{ID: "s", Dataflows: flows}}}
}

func TestWorkingTablesNeverClash(t *testing.T) {
	var flows []pipeline.Dataflow
	long := strings.Repeat("x", 80)
	for _, id := range []string{"a", "a_", "a__b", "a-b", "a_b", "é"} {
		flow := pipeline.Dataflow{ID: id}
		for _, component := range []string{"c", "_c", "b__c", "C", "c.d", "c_d", "c-d", long + "1", long + "2"} {
			flow.Components = append(flow.Components, &pipeline.ReadConnector{ID: component, Container: pipeline.Container{Connection: "db", Table: "t"}})
		}
		flows = append(flows, flow)
	}
	dags, _, err := dataflow.Compile(t.Context(), definitions(flows...), dataflow.Options{})
	require.NoError(t, err)
	seen := map[dag.Value]bool{}
	for _, d := range dags {
		for _, n := range d.Graph.Nodes() {
			table := n.Attrs.Get("op_args").(dag.List)[0].(dag.Dict).Get("table")
			assert.Regexp(t, `^[a-z0-9_]{1,63}$`, string(table.(dag.String)))
			seen[table] = true
		}
	}
	assert.Len(t, seen, 6*9)
}

// runtimeNames counts the names that the run time defines in the DAG of some components.
func runtimeNames(t *testing.T, components ...pipeline.Component) map[string]int {
	dags, _, err := dataflow.Compile(t.Context(), definitions(pipeline.Dataflow{ID: "f", Components: components}), dataflow.Options{})
	require.NoError(t, err)
	code := dags[0].Graph.Node(0).Attrs.Get("python_callable").(dag.Expr).Text[0]
	counts := map[string]int{}
	for _, match := range regexp.MustCompile(`(?m)^    (?:def (\w+)|class (\w+)|(\w+) =)`).FindAllStringSubmatch(code, -1) {
		counts[strings.Join(match[1:], "")]++
	}
	return counts
}

// The modules of the run time share one namespace in a DAG.
func TestRuntimeDefinesNoNameTwice(t *testing.T) {
	const code = "import ibis\nfrom dagmorph import transform\n@transform\ndef f(r): return r\n"
	counts := runtimeNames(t,
		&pipeline.ReadConnector{ID: "r", Container: pipeline.Container{Connection: "db", Engine: "duckdb", Location: "in"}, Bytes: &pipeline.FromBytes{Format: "json"}},
		&pipeline.Transform{ID: "t", InputIDs: []string{"r"}, Operator: pipeline.Operator{Python: code}},
		&pipeline.WriteConnector{ID: "w", InputID: "t", Container: pipeline.Container{Engine: "duckdb", Location: "out"}, Bytes: &pipeline.ToBytes{Format: "json"}},
	)
	for name, count := range counts {
		assert.Equal(t, 1, count, name)
	}
	assert.Subset(t, counts, map[string]int{"Ledger": 1, "read_files": 1, "write_files": 1, "ibis_query": 1})
}

func TestRuntimeLacksWhatIsNotUsed(t *testing.T) {
	counts := runtimeNames(t, &pipeline.ReadConnector{ID: "r", Container: pipeline.Container{Connection: "db", Table: "t"}})
	assert.Contains(t, counts, "Ledger")
	for _, name := range []string{"read_files", "write_files", "ibis_query"} {
		assert.NotContains(t, counts, name)
	}
}
