//go:build unix

package partitions_test

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/dagmorph/dagmorph/dag/pipeline"
	"github.com/dagmorph/dagmorph/dag/pipeline/state"
)

var seeds = flag.Int("seeds", 2, "how many sequences to run on each database")

// editableFlow has a blank for each thing that an edit may change.
const editableFlow = `- {kind: read_connector, id: a, container: {connection: db, table: a}, partition_by: {column: <key>}<refresh>}
- {kind: read_connector, id: b, container: {connection: db, query: "SELECT n, day FROM b<where>"}<b>}
- {kind: read_connector, id: rates, container: {connection: db, table: rates}<label>}
- kind: transform
  id: scaled
  input_ids: [a, rates]
  partitioning: map
  input_configuration: {a: {union_all: [<union>], partition_filters: [<filter>]}}
  operator: {sql: "SELECT day, <value> AS n FROM {{ ref('a') }} AS x, {{ ref('rates') }} AS r"}
- {kind: transform, id: summed, input_ids: [scaled], <summed>}
- {kind: transform, id: total, input_ids: [summed, b], operator: {sql: "SELECT <total>(n) AS n, (SELECT COUNT(*) FROM {{ ref('b') }}) AS m FROM {{ ref('summed') }}"}}
- {kind: write_connector, id: rows, input_id: scaled, container: {connection: db, table: all_rows}, records: {mode: <mode>}}
- {kind: write_connector, id: typed, input_id: scaled, container: {connection: db, table: typed}, records: {mode: replace_partitions, schema: [{name: n, type: double}]}}
- {kind: write_connector, id: last, input_id: total, container: {connection: db, table: last}}
`

var choices = map[string][]string{
	"<key>":     {"day", "n"},
	"<refresh>": {"", ", last_manual_refresh_time: 2024-05-01T00:00:00Z"},
	"<where>":   {"", " WHERE n <> 2"},
	"<b>":       {", partition_by: {column: day}", "", ", records: {schema: [day, {name: n, type: double}]}"},
	"<label>":   {"", ", description: Rates", ", assigned_priority: 3, update_periodical: 1h"},
	"<union>":   {"b", "", "b, b"},
	"<filter>":  {"", "{column: day, operator: '>', value: d1}", "{column: n, operator: '<', value: 3}"},
	"<value>":   {"n * factor", "n + 0.5", "factor AS more, n"},
	"<summed>": {
		`partitioning: map, operator: {sql: "SELECT SUM(n) AS n FROM {{ ref('scaled') }}"}`,
		`operator: {sql: "SELECT SUM(n) AS n FROM {{ ref('scaled') }}"}`,
		`partitioning: map, operator: {sql: "SELECT day, n FROM {{ ref('scaled') }} WHERE n > 2"}`,
		`partitioning: map, operator: {python: "from dagmorph import transform\n@transform\ndef f(scaled):\n  return f'SELECT MAX(n) AS n FROM {scaled}'"}`,
	},
	"<total>": {"SUM", "MAX"},
	"<mode>":  {"replace_partitions", "replace"},
}

// A version of editableFlow has the number of a choice for each blank.
type version map[string]int

func (v version) definitions(t *testing.T) pipeline.Definitions {
	text := editableFlow
	for blank, options := range choices {
		text = strings.Replace(text, blank, options[v[blank]], 1)
	}
	defs, err := readFlow(filepath.Join(t.TempDir(), "flow.yaml"), text)
	require.NoError(t, err)
	return defs
}

func (v version) tasks(t *testing.T) []task {
	tasks, _, err := compile(t.Context(), v.definitions(t))
	require.NoError(t, err)
	return tasks
}

// advance fills a blank with its next choice.
func (v version) advance(blank string) { v[blank] = (v[blank] + 1) % len(choices[blank]) }

// firstData makes the sources of editableFlow.
var firstData = []string{
	"CREATE TABLE a (day TEXT, n INTEGER)", "INSERT INTO a VALUES ('d1', 1), ('d2', 2), ('d2', 4)",
	"CREATE TABLE b (day TEXT, n INTEGER)", "INSERT INTO b VALUES ('d2', 2), ('d3', 3)",
	"CREATE TABLE rates (factor INTEGER)", "INSERT INTO rates VALUES (2)",
}

func randomChange(r *rand.Rand) string {
	table := []string{"a", "b"}[r.IntN(2)]
	days := []string{"'d1'", "'d2'", "'d3'", "'it''s'", "''", "NULL"}
	day, n := days[r.IntN(len(days))], r.IntN(5)
	switch r.IntN(12) {
	case 0:
		return "DELETE FROM " + table
	case 1:
		return fmt.Sprintf("UPDATE rates SET factor = %d", n)
	case 2, 3:
		return fmt.Sprintf("DELETE FROM %s WHERE day = %s OR n = %d", table, day, n)
	case 4, 5:
		return fmt.Sprintf("UPDATE %s SET day = %s WHERE n = %d", table, day, n)
	case 6:
		return fmt.Sprintf("UPDATE %s SET n = NULLIF(n + 1, 4) WHERE day = %s", table, day)
	default:
		return fmt.Sprintf("INSERT INTO %s VALUES (%s, %d)", table, day, n)
	}
}

// contents returns the columns and rows of each task's table.
func (db database) contents(t *testing.T, tasks []task) map[string][]string {
	found := map[string][]string{}
	for _, each := range tasks {
		db.SQL = "SELECT * FROM " + each.table
		a, err := db.ask(db.request)
		require.NoError(t, err)
		found[each.id] = append(a.Columns, a.Rows...)
	}
	return found
}

func (db database) mustRun(t *testing.T, tasks []task) (did []string) {
	t.Helper()
	did, _, err := db.run(tasks, "2024-01-01")
	require.NoError(t, err)
	return did
}

// requireAsFromNothing compares the tables with those of a first run on the same data.
func requireAsFromNothing(t *testing.T, db, empty database, tasks []task, data []string) {
	t.Helper()
	empty.must(t, data...)
	empty.mustRun(t, tasks)
	require.Equal(t, empty.contents(t, tasks), db.contents(t, tasks))
}

// TestSequences mixes edits, new data and runs that fail at any statement.
func TestSequences(t *testing.T) {
	blanks := slices.Sorted(maps.Keys(choices))
	onEach(t, func(t *testing.T, kind string, create func() database) {
		for seed := range *seeds {
			t.Run(fmt.Sprint(seed), func(t *testing.T) {
				r := rand.New(rand.NewPCG(uint64(seed), uint64(kind[0])))
				db, v, data := create(), version{}, slices.Clone(firstData)
				db.must(t, data...)
				db.mustRun(t, v.tasks(t))
				for range 8 {
					for range 1 + r.IntN(5) {
						switch r.IntN(4) {
						case 0:
							v.advance(blanks[r.IntN(len(blanks))])
							t.Log("edit:", v)
						case 1:
							failRun(t, db, v.tasks(t), r)
						default:
							change := randomChange(r)
							t.Log(change)
							db.must(t, change)
							data = append(data, change)
						}
					}
					tasks := v.tasks(t)
					t.Log("run:", db.mustRun(t, tasks))
					requireAsFromNothing(t, db, create(), tasks, data)
				}
				require.Empty(t, db.mustRun(t, v.tasks(t)), "a second run computes nothing")
			})
		}
	})
}

// failRun runs the tasks up to one that fails, which must leave its table as it was.
func failRun(t *testing.T, db database, tasks []task, r *rand.Rand) {
	i := r.IntN(len(tasks))
	failing := tasks[i : i+1]
	db.mustRun(t, tasks[:i])
	before := db.contents(t, failing)
	db.FailAfter = 1 + r.IntN(50)
	t.Log(failing[0].id, "fails at statement", db.FailAfter)
	_, _, err := db.run(failing, "2024-01-01")
	require.ErrorContains(t, err, "the planned fault")
	require.Equal(t, before, db.contents(t, failing))
}

// TestEditRecomputesWhatThePlanLists tries each choice of each blank.
func TestEditRecomputesWhatThePlanLists(t *testing.T) {
	onEach(t, func(t *testing.T, _ string, create func() database) {
		store, err := state.Open(filepath.Join(t.TempDir(), "state.db"))
		require.NoError(t, err)
		defer store.Close()
		db, v := create(), version{}
		db.must(t, firstData...)
		deploy := func() {
			plan, err := state.Applier{Store: store}.Apply(t.Context(), v.definitions(t))
			require.NoError(t, err)
			require.NotEmpty(t, plan.Changes)
			var listed, computed []string
			for _, change := range plan.Changes {
				id, isComponent := strings.CutPrefix(change.Address, "s/f/")
				if isComponent && (change.Recomputes || change.Action == state.Create) {
					listed = append(listed, id)
				}
			}
			for _, done := range db.mustRun(t, v.tasks(t)) {
				id, _, _ := strings.Cut(done, "=")
				computed = append(computed, id)
			}
			require.ElementsMatch(t, listed, computed, "%v", v)
		}
		deploy()
		for _, blank := range slices.Sorted(maps.Keys(choices)) {
			for range choices[blank][1:] {
				v.advance(blank)
				deploy()
			}
		}
	})
}
