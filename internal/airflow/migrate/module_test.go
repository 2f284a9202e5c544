package migrate

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/templating"
	"github.com/dagmorph/dagmorph/internal/dev/golden"
	"github.com/dagmorph/dagmorph/internal/lang/python/splice"
	"github.com/dagmorph/dagmorph/internal/lang/python/syntax"
)

func TestModule(t *testing.T) {
	golden.Run(t, "testdata", func(t *testing.T, c golden.Case) {
		for _, major := range []int{3, 2} {
			out, findings, err := ModuleFrom(t.Context(), "module.py", c.Files[0].Data, 0, major)
			require.NoError(t, err)
			got := string(out)
			for _, d := range findings {
				got += fmt.Sprintf("# %d: %s [%s]\n", d.Pos.Line, d.Message, d.Code)
			}
			c.Expect(t, fmt.Sprintf("want/airflow%d", major), got)
		}
	})
}

func TestModuleThatDoesNotParse(t *testing.T) {
	source := []byte("import airflow\nprint 'a'\n")
	out, findings, err := ModuleFrom(t.Context(), "old.py", source, 0, 3)
	require.NoError(t, err)
	assert.Equal(t, source, out)
	require.Len(t, findings, 1)
	assert.Equal(t, "module-unread", findings[0].Code)
}

// FuzzModule requires that valid Python stays valid.
func FuzzModule(f *testing.F) {
	for _, c := range golden.Cases(f, "testdata") {
		f.Add(c.Files[0].Data, true)
	}
	f.Fuzz(func(t *testing.T, source []byte, for3 bool) {
		if _, err := syntax.Parse(t.Context(), source, syntax.Limits{}); err != nil {
			return
		}
		major := 2
		if for3 {
			major = 3
		}
		out, _, err := ModuleFrom(t.Context(), "module.py", source, 0, major)
		require.NoError(t, err)
		_, err = syntax.Parse(t.Context(), out, syntax.Limits{})
		require.NoError(t, err, "%s", out)
	})
}

func TestMovedOperatorIsWhatFileMakes(t *testing.T) {
	setting := Setting{Major: 3, Era: 1}
	for source, moves := range map[string]bool{
		"from airflow.operators.python_operator import PythonOperator":               true,
		"from airflow.operators.dummy_operator import (\n    DummyOperator as D,\n)": true,
		"from airflow.providers.standard.operators.bash import BashOperator":         false,
		"from airflow.operators.postgres_operator import PostgresOperator":           false,
		"from airflow.utils.dates import days_ago":                                   false,
	} {
		file, err := syntax.Parse(t.Context(), source+"\n", syntax.Limits{})
		require.NoError(t, err)
		moved := MovedOperator(file.Body[0], setting)
		if assert.Equal(t, moves, moved != "", source) && moves {
			edits, _ := File(file, setting)
			assert.Equal(t, []splice.Edit{{Span: file.Body[0].Extent(), Text: moved}}, edits)
		}
	}
}

func TestAffectsWhatTemplateOrLeftoversFind(t *testing.T) {
	for _, source := range []string{
		"{{ ds }}", "{{ dag.dag_id }}", "{{ next_ds }}", "{{ prev_ds }}", "{{ ti.pool }}", "{{ dag['concurrency'] }}",
		"{{ dag_run.get_task_instances() }}", "{{ f().execution_date }}", "{{ x.xcom_pull() }}",
	} {
		v := templating.Unsplit(dag.String(source))
		_, successors := Template(v, nil)
		finds := len(successors)+len(Leftovers(dag.Pos{}, v, nil)) > 0
		assert.Equal(t, finds, Affects(v), source)
	}
}

// oldOperators returns the names of operators that the catalogue's aliases give, directly or by their modules.
func oldOperators(t *testing.T) (names []string) {
	rows := func(table string) (rows [][]string) {
		data, err := os.ReadFile("../catalog/data/" + table)
		require.NoError(t, err)
		for line := range strings.Lines(string(data)) {
			rows = append(rows, strings.Split(line, "\t"))
		}
		return rows
	}
	operators := rows("operators.tsv")
	for _, alias := range rows("aliases.tsv") {
		old, current := alias[0], alias[1]
		if strings.HasPrefix(old, ".") {
			old = "airflow.providers" + old
		}
		if !IsAirflow(old) {
			continue // a decorator
		}
		for _, operator := range operators {
			rest, found := strings.CutPrefix(operator[0], current)
			if found && (rest == "" || rest[0] == '.') {
				names = append(names, old+rest)
			}
		}
	}
	return names
}

func TestMovingAnOperatorFirstChangesNoResult(t *testing.T) {
	const uses = `
class Own(Op):
    def execute(self, context):
        super().execute(context)
        self.xcom_push(context, "k", context["execution_date"])

shared = {"task_concurrency": 1, "provide_context": True}
a = Op(task_id="a", task_concurrency=2, provide_context=True, xcom_push=True, sla=None, trigger_rule="dummy")
b = Op.partial(task_id="b", task_concurrency=2).expand(x=Op.template_fields)
c = Own(task_id="c", task_concurrency=2, provide_context=True)
d = Op(task_id="d", python_callable=lambda next_ds: next_ds, **shared)
`
	setting := Setting{Major: 3, Era: 1}
	parse := func(source string) *syntax.File {
		file, err := syntax.Parse(t.Context(), source, syntax.Limits{})
		require.NoError(t, err)
		return file
	}
	migrated := func(file *syntax.File) (string, dag.Diagnostics) {
		edits, found := File(file, setting)
		return splice.Text{Content: file.Source}.Apply(file.Source, edits).Content, found
	}
	moves := 0
	for _, name := range oldOperators(t) {
		dot := strings.LastIndexByte(name, '.')
		file := parse("from " + name[:dot] + " import " + name[dot+1:] + " as Op" + uses)
		moved := MovedOperator(file.Body[0], setting)
		if moved == "" {
			continue
		}
		moves++
		want, wantFound := migrated(file)
		got, gotFound := migrated(parse(moved + uses))
		assert.Equal(t, want, got, name)
		assert.Equal(t, wantFound, gotFound, name)
	}
	assert.Greater(t, moves, 200)
}
