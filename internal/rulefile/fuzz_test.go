package rulefile_test

import (
	"os"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/dag/airflow"
	"github.com/dagmorph/dagmorph/internal/rulefile"
	"github.com/dagmorph/dagmorph/transform"
)

// Whatever the file holds, it is refused at a place, or applies to a DAG without
// a panic; and what it makes is written, or refused with a cause.
func FuzzRules(f *testing.F) {
	example, err := os.ReadFile("../../examples/rules/rules.yaml")
	require.NoError(f, err)
	source, err := os.ReadFile("../../examples/rules/ingest.py")
	require.NoError(f, err)
	file, err := airflow.Read(f.Context(), fstest.MapFS{"d.py": {Data: source}}, "d.py", airflow.ReadOptions{})
	require.NoError(f, err)

	f.Add(string(example))
	f.Add(`rules: [{match: {a: {id: "*"}, b: {after: a, not: {args: {path: "${a.args.url?}"}}}}, extra_edges: true,
  replace: [{copy: a}, {copy: b, after: "${a.id}", without: retries}], wire: {a: {in: "${a.id}", out: "${a.id}"}},
  outputs: {a: {k: "${b.output[0]}"}}, waive: {reason: r, conditions: paths}}]`)
	f.Add(`operators: [{match: {like: {url: "s?tp*"}}, replace: [{id: "${task.name}x", class: ` + bash + `, trigger_rule: all_success,
  args: {bash_command: "$${A} {{ ds }} ${task.args['url']}", env: {a: [{$import: a.b}, {$call: "a:b.c", args: [1.5, ~]}]}}}]}]`)
	for _, m := range mistakes {
		f.Add(strings.Replace(m[0], "»", "", 1))
	}
	f.Fuzz(func(t *testing.T, text string) {
		rules, err := parse(text)
		for _, d := range dag.DiagnosticsOf(err) {
			require.Equal(t, "rules.yaml", d.Pos.File, d)
		}
		if err != nil {
			return
		}
		_, _ = rules.Explain(t.Context(), file.DAGs[0], "alarm")
		result, err := transform.Apply(t.Context(), file.DAGs[0], rules.Template(rulefile.Platform{}))
		if err == nil {
			rewritten := *file
			rewritten.DAGs = []*dag.Graph{result.Graph}
			_, _, err = airflow.Write(t.Context(), &rewritten, airflow.WriteOptions{})
		}
		for _, d := range dag.DiagnosticsOf(err) {
			require.NotContains(t, []string{"panic", "failed", "output-differs"}, d.Code, d)
		}
	})
}
