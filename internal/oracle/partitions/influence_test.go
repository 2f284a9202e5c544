//go:build unix

package partitions_test

import (
	"encoding/json"
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dagmorph/dagmorph/internal/oracle"
)

// TestOutsideInfluence gives what else than the input a decides the rows of each
// query. A task that misses it keeps stale rows.
func TestOutsideInfluence(t *testing.T) {
	want := map[string]string{
		`SELECT * FROM a AS x JOIN "A" AS y USING (k), unnest(x.list)`:             "",
		`SELECT extract(year FROM day), trim(' ' FROM s), position(s IN t) FROM a`: "",
		`SELECT "from", t.table, "current_date", strftime('%Y', day) FROM a AS t`:  "",
		`SELECT k IN (1, 2), 'FROM rates', $$ now() $$ FROM a /* , rates */`:       "",
		`WITH total AS (SELECT k, total FROM a) SELECT * FROM total ORDER BY k, n`: "",
		`WITH RECURSIVE r AS (SELECT 1 UNION ALL SELECT 1 FROM r) SELECT * FROM r`: "",
		`SELECT * FROM (VALUES (1), (2)) AS v (k), LATERAL (SELECT k, n FROM a) b`: "",
		`SELECT * FROM a AS "order", rates`:                                        "rates",
		`SELECT * FROM a JOIN a AS b ON b.order = 1, rates`:                        "rates",
		`SELECT * FROM a WHERE k IN ((SELECT 1) UNION SELECT k FROM rates)`:        "rates",
		`SELECT * FROM a WHERE k IN rates`:                                         "rates",
		`SELECT * FROM a UNION ALL TABLE rates`:                                    "rates",
		`SELECT coalesce((TABLE rates), 1) FROM a`:                                 "rates",
		`WITH rates AS (SELECT * FROM a, rates) SELECT * FROM rates`:               "rates",
		`WITH x AS (SELECT * FROM rates), rates AS (SELECT 1) SELECT * FROM x`:     "rates",
		`SELECT * FROM (WITH rates AS (SELECT 1) SELECT * FROM rates) AS x, rates`: "rates",
		`PIVOT rates ON k`:                      "rates",
		`SELECT * FROM a.rates`:                 "a.rates",
		`FROM 'rates.csv'`:                      "'rates.csv'",
		`SELECT * FROM read_csv('rates.csv')`:   "read_csv",
		`SELECT ago(INTERVAL 1 DAY) FROM a`:     "the clock",
		`SELECT strftime('%Y') FROM a`:          "the clock",
		`SELECT date('NOW', '-1 day') FROM a`:   "the clock",
		`SELECT * FROM a WHERE t < datetime( )`: "the clock",
	}
	const program = `import json, sys
from sqlscan import outside_influence
print(json.dumps({query: outside_influence(query, ["a"]) for query in sys.argv[1:]}))`
	cmd := oracle.Airflow3.Command(t, slices.Concat([]string{"-B", "-c", program}, slices.Collect(maps.Keys(want)))...)
	cmd.Dir = runtimeFolder
	var got map[string]string
	require.NoError(t, json.Unmarshal(oracle.Output(t, cmd), &got))
	assert.Equal(t, want, got)
}
