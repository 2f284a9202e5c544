package rulefile_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/rulefile"
)

func parse(text string) (*rulefile.File, error) {
	return rulefile.Parse("rules.yaml", []byte(text), []string{"identity", "dataproc"})
}

const bash = "airflow.operators.bash.BashOperator"

// withValue returns a file in which a new task has the value.
func withValue(value string) string {
	return "operators: [{match: {}, replace: [{copy: task, args: {a: " + value + "}}]}]"
}

// mistakes pairs a file, in which » marks the place, with what is said of it.
var mistakes = [][2]string{
	{"»name: empty", "the file has no rules"},
	{"extends: »dataprok", `there is no built-in template "dataprok"`},
	{"»rule: []", `unknown key "rule"`},
	{"rules: »{match: {}}", "expected a list"},
	{"operators: [»{match: {}}]", `"replace" is missing`},
	{"operators: [{name: a, match: {}, replace: []}, »{name: a, match: {}, replace: []}]", `two rules are called "a"`},

	{"operators: [{match: {»klass: A}, replace: []}]", `unknown key "klass"`},
	{"operators: [{match: {»after: [a]}, replace: []}]", `unknown key "after"`},
	{"operators: [{match: {class: »[]}, replace: []}]", "expected a value, or a list of values"},
	{"operators: [{match: {class: »~}, replace: []}]", "expected a value, or a list of values"},
	{"operators: [{match: {trigger_rule: »all-done}, replace: []}]", `Did you mean "all_done"?`},
	{"operators: [{match: {args: »[a]}, replace: []}]", "expected a mapping"},
	{"rules: [{match: {class: »A}, replace: []}]", `each key of "match" names a task`},
	{"rules: [{match: »{}, replace: []}]", "at least one task"},
	{"rules: [{match: {»a-b: {}}, replace: []}]", `"a-b" cannot name a matched task`},
	{"rules: [{match: {fetch: {}, b: {after: [»fetsh]}}, replace: []}]", `Did you mean "fetch"?`},
	{"rules: [{match: »{a: {}, b: {}}, replace: []}]", "must be connected"},
	{"rules: [{match: »{a: {after: b}, b: {after: a}}, replace: []}]", "cycle: a -> b -> a"},
	{"rules: [{match: »{a: {after: b, optional: true}, b: {after: a, optional: true}}, replace: []}]", "cycle"},
	{"rules: [{match: »{a: {context: true}}, replace: []}]", "nothing to replace"},
	{"rules: [{match: »{a: &o {optional: true}, b: *o, c: *o, d: *o, e: *o}, replace: []}]", "5 tasks are optional"},
	{"rules: [{match: {a: {}, b: {after: a, optional: true}}, replace: [{copy: »b}]}]", `"b" cannot be copied`},
	{"rules: [{match: {a: {context: true}, b: {after: a}}, replace: [{copy: »a}]}]", `"a" cannot be copied`},
	{"rules: [{match: {a: {context: true}, b: {after: a}}, replace: [], outputs: {»a: {k: 1}}}]", `"a" is context`},
	{`rules: [{match: {a: {}, b: {after: a}, c: {after: b, chain: true, args: {»x: "${a.id}${b.id}"}}}, replace: []}]`, "only one other task"},

	{"operators: [{match: {}, replace: [»{id: a}]}]", `needs an "id" and a "class"`},
	{"operators: [{match: {}, replace: [{id: a, class: »CopyOperator}]}]", "the class with its module"},
	{"operators: [{match: {}, replace: [»{id: a, class: BashOperator}]}]", `BashOperator needs the argument "bash_command"`},
	{"operators: [{match: {}, replace: [»{id: a, class: " + bash + "}]}]", `BashOperator needs the argument "bash_command"`},
	{"operators: [{match: {}, replace: [{id: a, class: " + bash + ", args: {»bash_comand: x}}]}]", `Did you mean "bash_command"?`},
	{"operators: [{match: {}, replace: [{copy: task, args: {»task_id: x}}]}]", `"task_id" cannot stand in "args"`},
	{"operators: [{match: {}, replace: [{id: a, class: EmrAddStepsOperator, args: {wait_for_completion: »yes}}]}]", "yes is text here"},
	{"operators: [{match: {self: {dry_run: »Off}}, replace: []}]", "Write false"},
	{"operators: [{match: {}, replace: [{copy: »tusk}]}]", `there is no matched task "tusk"`},
	{"operators: [{match: {}, replace: [{copy: task}, »{copy: task}]}]", `the id "${task.id}" is used twice`},
	{"operators: [{match: {}, replace: [{copy: task, after: »log}]}]", `there is no new task with the id "log"`},
	{"operators: [{match: {}, replace: [»{id: a, copy: task, after: a}]}]", "cycle: a -> a"},

	{`operators: [{match: {}, replace: [{copy: task, id: »"${task.id"}]}]`, "no closing brace"},
	{`operators: [{match: {}, replace: [{copy: task, id: »"${job.id}"}]}]`, `there is no matched task "job"`},
	{`operators: [{match: {}, replace: [{copy: task, id: »"${task.arg.x}"}]}]`, `Did you mean "args"?`},
	{`operators: [{match: {}, replace: [{copy: task, id: »"${task.id.x}"}]}]`, "is text and has no parts"},
	{`operators: [{match: {}, replace: [{copy: task, id: »"${task.args[x]}"}]}]`, "is not a reference"},
	{`operators: [{match: {}, replace: [{copy: task, args: {a: »"cd ${HOME}"}}]}]`, "write $${HOME}."},
	{`operators: [{match: {}, replace: [{copy: task, args: {a: {»"${task.id}": 1}}}]}]`, "holds a reference"},
	{`operators: [{match: {}, replace: [{copy: task, args: {a: {$import: »"os.system('x')"}}}]}]`, "a name with its module"},
	{`operators: [{match: {}, replace: [{copy: task, args: {a: {$call: a.b, »minutes: 1}}}]}]`, `unknown key "minutes"`},

	{"operators: [{match: {}, replace: [], wire: {»job: {}}}]", `there is no matched task "job"`},
	{"operators: [{match: {}, replace: [{id: a, copy: task}], wire: {task: {in: »b}}}]", `no new task with the id "b"`},
	{"operators: [{match: {}, replace: [{id: a, copy: task}], outputs: {task: »b}}]", `no new task with the id "b"`},
	{"operators: [{match: {}, replace: [], waive: »{conditions: [paths]}}]", `"reason" is missing`},
	{"operators: [{match: {}, replace: [], waive: {reason: r, conditions: [»cover]}}]", `no condition to waive called "cover"`},

	{"operators: [{match: {self: »[a]}, replace: []}]", "expected a mapping"},
	{"operators: [{match: {input: {a: »'${task.id}'}}, replace: []}]", "cannot refer to a task"},
	{"operators: [{match: {}, todo: »[]}]", "expected some text"},
	{"operators: [{match: {}, ignore: [»{a: b}], replace: []}]", "expected some text"},
	{withValue(`»"${task.self}"`), "a name must follow self"},
	{withValue(`»"${task.input[0]}"`), "a name must follow input"},
	{withValue(`»"${task.inputs.a}"`), `Did you mean "input"?`},
	{withValue(`»"${item}"`), "is not a reference"},
	{withValue(`»"${task.id | spilt}"`), `Did you mean "split"?`},
	{withValue(`»"${task.id | split(,)}"`), "the filter split has the wrong arguments"},
	{withValue(`»"${task.id | split('')}"`), "the filter split has the wrong arguments"},
	{withValue(`»"${task.id | split(',' }"`), "the filter split has the wrong arguments"},
	{withValue(`»"${task.id | join}"`), "the filter join has the wrong arguments"},
	{withValue(`»"${task.id | default(True)}"`), "neither a constant nor a reference"},
	{withValue(`»"${task.id | default(tusk.id)}"`), `there is no matched task "tusk"`},
	{withValue(`»"${task.id | capture('(')}"`), "missing closing )"},
	{withValue(`»"${task.id | capture('a')}"`), "has 0 groups"},
	{withValue(`»{$if: a, items: [b]}`), "only among the items of a list"},
	{withValue(`[»{$if: a}]`), `"items" is missing`},
	{withValue(`[{$each: [a], »item: [b]}]`), `unknown key "item"`},
	{withValue(`{$evaluate: »"a b"}`), "a name with its module"},
}

func TestEachMistakeIsReportedOnceAndWhereItIs(t *testing.T) {
	for _, m := range mistakes {
		before, after, _ := strings.Cut(m[0], "»")
		_, err := parse("\uFEFF# é\r\n" + before + after + "\r\n")
		found := dag.DiagnosticsOf(err)
		if assert.Len(t, found, 1, m[0]) {
			assert.Equal(t, dag.Pos{File: "rules.yaml", Line: 2, Column: len(before) + 1}, found[0].Pos, m[0])
			assert.ErrorContains(t, err, m[1])
			assert.NotEmpty(t, found[0].Remedy, m[0])
		}
	}
}

func TestAllMistakesAreReportedInOrder(t *testing.T) {
	_, err := parse(`
operators:
  - {match: {trigger_rule: never}, replace: [{copy: job}]}
rules:
  - {match: {a: {after: z}}, replace: []}
`)
	var lines []int
	for _, d := range dag.DiagnosticsOf(err) {
		lines = append(lines, d.Pos.Line)
	}
	require.Equal(t, []int{3, 3, 5}, lines)
}
