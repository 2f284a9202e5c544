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

// The modules of the run time share one namespace in a DAG.
func TestRuntimeDefinesNoNameTwice(t *testing.T) {
	dags, _, err := dataflow.Compile(t.Context(), definitions(pipeline.Dataflow{ID: "f", Components: []pipeline.Component{
		&pipeline.ReadConnector{ID: "r", Container: pipeline.Container{Connection: "db", Table: "t"}},
	}}), dataflow.Options{})
	require.NoError(t, err)
	code := dags[0].Graph.Node(0).Attrs.Get("python_callable").(dag.Expr).Text[0]
	seen := map[string]bool{}
	for _, match := range regexp.MustCompile(`(?m)^    (?:def (\w+)|class (\w+)|(\w+) =)`).FindAllStringSubmatch(code, -1) {
		name := strings.Join(match[1:], "")
		assert.False(t, seen[name], name)
		seen[name] = true
	}
	assert.True(t, seen["Ledger"])
}
