package dataflow_test

import (
	"database/sql"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	_ "modernc.org/sqlite"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/dag/pipeline"
	"github.com/dagmorph/dagmorph/templates/application"
	"github.com/dagmorph/dagmorph/templates/dataflow"
)

func definitions(flows ...pipeline.Dataflow) pipeline.Definitions {
	return pipeline.Definitions{DataServices: []pipeline.DataService{{ID: "s", Dataflows: flows}}}
}

// awkward returns text made of what means something to SQL, Jinja or a driver.
func awkward(random *rand.Rand) string {
	pieces := []string{"'", `"`, "`", `\`, ";", "--", "/*", "*/", "{{", "}}", "{%", "{#", "{", "%s", "?", ":x", "$1", "[", "]", ")",
		" ", "\n", "\r", "\t", "é", "😀", "\u2028", "a", "order", "null", "1", "' OR 1=1 --", "{{ ref('raw') }}"}
	var text strings.Builder
	for range 1 + random.IntN(5) {
		text.WriteString(pieces[random.IntN(len(pieces))])
	}
	return text.String()
}

// Any text, as a table's name, a column's name or a value, reaches a real database
// as that text: through an application's parameters, two renderings and a filter.
func TestTextSurvivesIntoSQL(t *testing.T) {
	db, err := sql.Open("sqlite", ":memory:")
	require.NoError(t, err)
	defer db.Close()
	db.SetMaxOpenConns(1)
	exec := func(statement string, args ...any) {
		t.Helper()
		_, err := db.Exec(statement, args...)
		require.NoError(t, err, statement)
	}
	quote := func(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }
	random := rand.New(rand.NewPCG(7, 7))
	for range 300 {
		table, column, value := awkward(random), awkward(random), awkward(random)
		if strings.ContainsAny(table[:1], "\"`[") || column[0] == '"' {
			table, column = "x"+table, "x"+column // a name in quotes is the user's own quoting
		}
		exec("CREATE TABLE " + quote(table) + " (" + quote(column) + " TEXT)")
		exec("INSERT INTO "+quote(table)+" VALUES (?), (?)", value, value+"x")

		records := []pipeline.Column{{Name: column}}
		defs, _, err := application.Expander{}.Expand(t.Context(), definitions(pipeline.Dataflow{ID: "f", Components: []pipeline.Component{
			&pipeline.ReadConnector{ID: "raw", Container: pipeline.Container{Connection: "db", Table: table}, Records: &pipeline.FromRecords{Schema: records}},
			&pipeline.Application{ID: "app", ApplicationID: "filter", Config: dag.Dict{{Key: "parameters", Value: dag.Dict{
				{Key: "input_table", Value: dag.String("raw")}, {Key: "filter_operator", Value: dag.String("=")},
				{Key: "filter_column", Value: dag.String(column)}, {Key: "filter_value", Value: dag.String(value)},
			}}}},
			&pipeline.Transform{
				ID: "both", InputIDs: []string{"raw", "app__filter"},
				Operator: pipeline.Operator{SQL: "SELECT * FROM {{ ref('raw') }} UNION ALL SELECT * FROM {{ ref('app__filter') }}"},
				InputConfiguration: map[string]pipeline.InputConfiguration{
					"raw": {PartitionFilters: []pipeline.PartitionFilter{{Column: column, Operator: "in", Value: dag.List{dag.String(value)}}}},
				},
			},
			&pipeline.WriteConnector{ID: "out", InputID: "both", Container: pipeline.Container{Connection: "db", Table: table}, Records: &pipeline.ToRecords{Schema: records}},
		}}))
		require.NoError(t, err)
		dags, _, err := dataflow.Compile(t.Context(), defs, dataflow.Options{})
		require.NoError(t, err)
		for _, n := range dags[0].Graph.Nodes() {
			for _, statement := range n.Attrs.Get("sql").(dag.List) {
				exec(string(statement.(dag.String)))
			}
		}

		var all, equal int
		require.NoError(t, db.QueryRow("SELECT COUNT(*), SUM(t."+quote(column)+" = ?) FROM "+quote(table)+" AS t", value).Scan(&all, &equal))
		require.Equal(t, [2]int{2, 2}, [2]int{all, equal}, "%q %q %q", table, column, value)
		exec("DROP TABLE " + quote(table))
	}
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
			drop := n.Attrs.Get("sql").(dag.List)[0]
			assert.Regexp(t, `^DROP TABLE IF EXISTS [a-z0-9_]{1,63}$`, string(drop.(dag.String)))
			seen[drop] = true
		}
	}
	assert.Len(t, seen, 6*9)
}

func TestMetadataNeverHidesBehindAColumnOfItsName(t *testing.T) {
	tagged := func(id, input string) *pipeline.Transform {
		return &pipeline.Transform{
			ID: id, InputIDs: []string{input}, Operator: pipeline.Operator{SQL: pipeline.Code("SELECT * FROM {{ ref('" + input + "') }}")},
			InputConfiguration: map[string]pipeline.InputConfiguration{input: {Metadata: []string{"component_id", "dataflow_id"}}},
		}
	}
	dags, _, err := dataflow.Compile(t.Context(), definitions(pipeline.Dataflow{ID: "f", Components: []pipeline.Component{
		&pipeline.ReadConnector{ID: "raw", Container: pipeline.Container{Connection: "db", Query: "SELECT 7 AS n"}},
		tagged("once", "raw"), tagged("twice", "once"),
	}}), dataflow.Options{})
	require.NoError(t, err)
	db, err := sql.Open("sqlite", ":memory:")
	require.NoError(t, err)
	defer db.Close()
	db.SetMaxOpenConns(1)
	failures := map[string]error{}
	for _, n := range dags[0].Graph.Nodes() {
		for _, statement := range n.Attrs.Get("sql").(dag.List) {
			if failures[n.ID] == nil {
				_, failures[n.ID] = db.Exec(string(statement.(dag.String)))
			}
		}
	}
	var row [3]string
	require.NoError(t, db.QueryRow("SELECT * FROM dm_s__f__once").Scan(&row[0], &row[1], &row[2]))
	assert.Equal(t, [3]string{"7", "raw", "f"}, row)
	assert.ErrorContains(t, failures["twice"], "ambiguous column name: component_id")
}
