package rulefile_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dagmorph/dagmorph/dag/airflow"
	"github.com/dagmorph/dagmorph/internal/rulefile"
	"github.com/dagmorph/dagmorph/transform"
)

func TestCodeBesideTheWork(t *testing.T) {
	const (
		runs   = `replace: [{id: "${task.id}", class: BashOperator, args: {bash_command: "${task.self.command} ${task.self.cores}"}}]`
		drops  = `replace: []`
		waives = `replace: [], waive: {reason: always there, conditions: [branches]}`
	)
	file, err := airflow.Read(t.Context(), os.DirFS("testdata/wrappers"), "extras.py", deployment("prod"))
	require.NoError(t, err)
	for _, c := range []struct{ task, match, does, want, says string }{
		{"Runner", "class: Runner", runs, "", ""},
		{"Daily", "class: Runner", runs, "error rule-subclass", "another execute, from the class Daily"},
		{"Daily", "class: Runner", drops, "error rule-subclass", "another execute"},
		{"Daily", "class: [Runner, Daily]", runs, "", ""},
		{"Daily", "class: Runner", "replace: [{copy: task, args: {retries: 1}}]", "", ""},
		{"Nightly", "class: Runner", runs, "error rule-subclass", "from the class Daily"},
		{"Nightly", "class: Daily", runs, "", ""},
		{"Mixed", "class: Runner", runs, "error rule-subclass", "another pre_execute, from the class Prepares"},
		{"Worded", "class: Runner", runs, "error rule-subclass", "another words"},
		{"OtherTool", "class: Runner", runs, "error rule-subclass", "another tool"},
		{"OtherTool", "class: Runner, self: {tool: flink}", runs, "", ""},
		{"Idle", "class: Runner", runs, "error rule-subclass", "another execute"},
		{"Loud", "class: Runner", runs, "warning waived", "as a plain Runner, without Loud.execute"},
		{"Preset", "class: Runner", runs, "", ""},
		{"Twice", "callable: find", drops, "error rule-subclass", "describes PythonOperator"},

		{"sets", "class: Runner", runs, "error rule-hook", "changes command"},
		{"sets", "class: Runner", strings.Replace(runs, "class:", "without: [pre_execute], class:", 1), "", ""},
		{"sets_in_a_helper", "class: Runner", runs, "error rule-hook", "changes conf"},
		{"sets_by_name", "class: Runner", runs, "error rule-hook", "changes any attribute"},
		{"sets_what_all_have", "class: Runner", runs, "", ""},
		{"sets_what_all_have", "class: Runner", strings.Replace(runs, "self.cores", "self.label", 1), "error rule-hook", "changes label"},
		{"sets_unread", "class: Runner", runs, "warning rule-hook", "uses note"},
		{"sets_too_late", "class: Runner", runs, "warning rule-hook", "uses command"},
		{"reads", "class: Runner", runs, "warning rule-hook", "uses command of its operator, which the new one may lack"},
		{"reads_what_all_have", "class: Runner", runs, "", ""},
		{"own_state", "class: Runner", runs, "", ""},
		{"unseen", "class: Runner", runs, "warning rule-hook", "house.prepare"},

		{"late", "class: Runner", runs, "warning rule-argument-lost", `"late": note`},
		{"late", "class: Runner", "ignore: [note], " + runs, "", ""},

		{"circuit", "callable: find", drops, "error rule-skip-lost", "may skip the tasks below it"},
		{"decorated", "callable: find", drops, "error rule-skip-lost", "may skip the tasks below it"},
		{"branch", "callable: find", drops, "error flow-branches", "branch"},
		{"circuit", "callable: find", waives, "warning waived", "always there"},
		{"circuit", "callable: find", "replace: [{copy: task, args: {retries: 1}}]", "", ""},
		{"last", "callable: find", drops, "", ""},
		{"raises", "callable: find_unless_paused", drops, "warning rule-skip-lost", "AirflowSkipException"},

		{"Runner", "self: {size: 2}", strings.Replace(runs, "self.cores", "self.comand | default(1)", 1), "note rule-name-absent", `Did you mean "command"?`},
		{"Runner", "self: {size: 2}", strings.Replace(runs, "self.cores", "input.sise | default(1)", 1), "note rule-name-absent", `Did you mean "size"?`},
		{"Runner", "self: {size: 2}", strings.Replace(runs, "self.cores", "self.started | default(1)", 1), "", ""},
		{"Runner", "self: {size: 2}", strings.Replace(runs, "args: {", "args: {env: {A: no, B: 'no'}, ", 1), "warning rule-flag-is-text", "rules.yaml:1:"},
	} {
		rule := fmt.Sprintf("operators: [{match: {id: %s, %s}, %s}]", c.task, c.match, c.does)
		f, err := parse(rule)
		require.NoError(t, err, rule)
		result, _ := transform.Apply(t.Context(), file.DAGs[0], f.Template(rulefile.Platform{}))
		var codes []string
		for _, d := range result.Diagnostics {
			codes = append(codes, fmt.Sprint(d.Severity, " ", d.Code))
			assert.Contains(t, d.Error(), c.says, rule)
		}
		assert.Equal(t, c.want, strings.Join(codes, ", "), rule)
	}
}
