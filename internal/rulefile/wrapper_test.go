package rulefile_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/dag/airflow"
	"github.com/dagmorph/dagmorph/internal/rulefile"
	"github.com/dagmorph/dagmorph/transform"
)

// deployment supplies the Variables and the environment of testdata/wrappers.
func deployment(stage string) airflow.ReadOptions {
	return airflow.ReadOptions{
		Environment: map[string]string{"STAGE": stage, "BUCKET": "lake"},
		Variables:   map[string]string{"db_password": "hunter2hunter2"},
		VarDefaults: true,
	}
}

// apply runs rules on testdata/wrappers/dag.py.
func apply(t *testing.T, options airflow.ReadOptions, rules string) (*transform.Result, error) {
	t.Helper()
	file, err := airflow.Read(t.Context(), os.DirFS("testdata/wrappers"), "dag.py", options)
	require.NoError(t, err)
	f, err := parse(rules)
	require.NoError(t, err)
	return transform.Apply(t.Context(), file.DAGs[0], f.Template(rulefile.Platform{}))
}

// probe is a rule that puts a value, for one task, where Airflow renders it.
func probe(task, value string) string {
	const rule = `{match: {id: %s}, replace: [{id: "${task.id}", class: EmrAddStepsOperator, args: {job_flow_id: j, steps: %s}}]}`
	return "operators: [" + fmt.Sprintf(rule, task, value) + "]"
}

func probed(t *testing.T, options airflow.ReadOptions, task, value string) string {
	t.Helper()
	result, err := apply(t, options, probe(task, value))
	if err != nil {
		return "error: " + err.Error()
	}
	n, _ := result.Graph.Lookup(task)
	return fmt.Sprint(n.Attrs.Get("steps"))
}

func TestValues(t *testing.T) {
	for _, c := range []struct{ task, value, want string }{
		// Attributes.
		{"plain", `["${task.self.command}", "${task.self.size}", "${task.self.folder}", "${task.self.label}"]`, `["a.py", 2, "private", "plain"]`},
		{"full", `["${task.self.size}", "${task.self.folder}", "${task.self.conf.y}", "${task.self.files[-1]}"]`, `[9, "public", "z", "g"]`},
		{"full", `["${task.self.slug}", "${task.self.cores}", "${task.self.retries}", "${task.self.task_id}"]`, `["acme", 8, 2, "full"]`},
		{"full", `["${task.self.note}", "${task.self.queue_name?}", "${task.self.other?}"]`, `["{{ as it is }}"]`},
		{"full", `"${task.self.command}"`, `"b.py --day " + jinja(ds) + " --title 'a b' --to " + python(os.environ["BUCKET"]) + "/" + jinja("acme" | upper)`},
		{"plain", `"${task.self.loud}"`, `"A.PY"`},
		{"big", `"${task.self.size}"`, `10`},
		{"bash", `"${task.self.cwd}"`, `"/srv"`},

		// Inputs.
		{"plain", `["${task.input.script}", "${task.input.size}", "${task.input.public}", "${task.input.conf?}"]`, `["a.py", 2, false]`},
		{"big", `["${task.input.nodes}", "${task.input.size}", "${task.input.note}"]`, `[5, 10, ""]`},
		{"named", `["${task.input.name}", "${task.input.size}", "${task.input.region}", "${task.input.extra}"]`, `["n-" + jinja(ds), acme.emr.Size.LARGE, "north", 1]`},
		{"positional", `["${task.input.name}", "${task.input.more}"]`, `["p", [7, 8]]`},
		{"partial", `["${task.input.name}", "${task.input.size}", "${task.input.region}"]`, `["q", acme.emr.Size.LARGE, "south"]`},
		{"own", `["${task.input.cluster}", "${task.input.workers}"]`, `["o", 6]`},
		{"launch", `["${task.input.name}", "${task.input.workers}"]`, `["t", 3]`},

		// Filters.
		{"plain", `["${task.self.queue_name | default('q')}", "${task.args.size | default(3)}", "${task.self.x | default(task.name)}"]`, `["q", 3, "plain"]`},
		{"plain", `["${task.self.size | default(3)}", "${task.self.x | default([])}", "${task.self.x | default(null)}"]`, `[2, [], null]`},
		{"bash", `"${task.args.bash_command | split}"`, `["run", "--class", "a.Main", "x.jar"]`},
		{"bash", `"${task.args.bash_command | split('.') | join('|}')}"`, `"run --class a|}Main x|}jar"`},
		{"full", `["${task.self.size | list}", "${task.self.x | default([1, 2]) | list}"]`, `[[9], [1, 2]]`},
		{"full", `["${task.self.x | default({})}", '${task.self.x | default({"a": ["}", 2], "b": 1})}']`, `[{}, {a: ["}", 2], b: 1}]`},
		{"bash", `"${task.args.env | join(' ', '=')}"`, `"A=1 B=2"`},
		{"bash", `'${task.args.bash_command | capture("--class (\S{1,9})")}'`, `"a.Main"`},
		{"bash", `['${task.args.cwd | capture("(\d)")?}', '${task.args.cwd | capture("(\d)") | default(0)}']`, `[0]`},
		{"full", `"${task.self.command | words}"`, `["b.py", "--day", jinja(ds), "--title", "a b", "--to", python(os.environ["BUCKET"]) + "/" + jinja("acme" | upper)]`},
		{"later", `["${task.self.note | split(';')}", "${task.self.files | join('+')}"]`, `[python(Variable.get("note").split(";")), python("+".join(map(str, python(Variable.get("files").split(",")))))]`},

		// Lists.
		{"full", `[a, {$each: "${task.self.files}"}, {$each: "${task.self.queue_name}"}, b]`, `["a", "f", "g", "b"]`},
		{"full", `[{$each: "${task.self.conf}", items: [-c, "${key}=${item}"]}]`, `["-c", "x=1", "-c", "y=z"]`},
		{"full", `[{$each: [{n: a}, {n: b, m: 1}], items: [{Name: "${item.n}${key}", M: "${item.m?}"}]}]`, `[{Name: "a0"}, {Name: "b1", M: 1}]`},
		{"plain", `[{$each: "${task.self.files}"}, {$if: "${task.self.note}", items: [a]}, {$if: "${task.self.size}", items: [b, c]}]`, `["b", "c"]`},
		{"later", `[a, {$each: "${task.self.files}"}, b]`, `python(python(["a"] + list(python(Variable.get("files").split(",")))) + ["b"])`},

		// Constants within text, as Python's str spells them.
		{"plain", `[{$each: {a: true, b: 0.8, c: 2.0, d: null, e: [x, {k: false}]}, items: ["${key}=${item}"]}]`, `["a=True", "b=0.8", "c=2.0", "d=None", "e=['x', {'k': False}]"]`},
		{"full", `"-f=${task.self.files}"`, `"-f=('f', 'g')"`},
		{"plain", `["-p=${task.input.public}", "${task.self.x | default([true]) | join(',')}"]`, `["-p=False", "True"]`},

		// The user's own functions and constants.
		{"named", `{$evaluate: acme.emr.describe, args: ["${task.input.name}"], kwargs: {size: "${task.input.size}"}}`, `{Name: "acme-n-" + jinja(ds), Count: 8, Keep: false}`},
		{"named", `[{$evaluate: acme.emr.tagged, args: [a]}, {$evaluate: acme.emr.tagged, args: [b]}]`, `[{Tags: ["a"]}, {Tags: ["b"]}]`},
		{"named", `[{$evaluate: LIMITS}, {$evaluate: acme.emr.BASE}]`, `[{cores: 4}, {Tags: []}]`},
	} {
		assert.Equal(t, c.want, probed(t, deployment("prod"), c.task, c.value), "%s of %s", c.value, c.task)
	}
}

func TestValuesThatCannotBeTold(t *testing.T) {
	for _, c := range []struct{ task, value, want string }{
		{"plain", `"${task.self.comand}"`, `Did you mean "command"?`},
		{"plain", `"${task.self.token}"`, "it holds uuid.uuid4(), which only running that code would tell"},
		{"full", `"${task.self.loud}"`, "it is computed from command once Airflow has rendered that"},
		{"mapped", `"${task.self.size}"`, "the task is mapped"},
		{"mapped", `"${task.input.size?}"`, "the task is mapped"},
		{"mapped", `[{Name: "${task.input.script}"}]`, "would be only a part of the argument"},
		{"later", `["{% raw %}{{ a }}{% endraw %}", {$each: "${task.self.files}"}]`, "would be rendered"},
		{"later", `[a, {$each: "${task.output}"}]`, "known only when the task runs"},
		{"named", `"${task.input.regoin}"`, `Did you mean "region"?`},
		{"named", `"${task.input.ds}"`, "Write {{ ds }}."},
		{"opaque", `"${task.input.region?}"`, "its op_kwargs are"},
		{"bash", `'${task.args.cwd | capture("(\d)")}'`, "finds nothing"},
		{"bash", `"${task.args.env | join(' ')}"`, "needs the text between key and value"},
		{"bash", `"${task.args.env | split}"`, "split needs text"},
		{"bash", `[{$each: "${task.args.cwd}"}]`, "with the filter split or words"},
		{"bash", `[{$each: "${task.args.env}"}]`, `has no "items"`},
		{"later", `[{$each: "${task.self.files}", items: [a]}]`, "are not known before the DAG runs"},
		{"later", `[{$if: "${task.self.note}", items: [a]}]`, "is set is not known"},
		{"named", `{$evaluate: acme.emr.shouted, args: ["${task.input.name}"]}`, "from what is known only when the task runs"},
		{"named", `{$evaluate: acme.emr.random_name}`, "only running that code would tell"},
		{"named", `{$evaluate: acme.emr.describe}`, "it would raise TypeError"},
		{"named", `{$evaluate: acme.emr.login}`, "it would hold a secret"},
		{"named", `{$evaluate: acme.emr.missing}`, "no module with such a member"},
		{"bash", `{$evaluate: acme.emr.BASE}`, "needs a task that runs code of yours"},
	} {
		got := probed(t, deployment("prod"), c.task, c.value)
		assert.Contains(t, got, c.want, "%s of %s", c.value, c.task)
		assert.Contains(t, got, "the rule at rules.yaml:1:")
		assert.NotContains(t, got, "hunter2")
	}
}

func TestAttributesFollowTheDeployment(t *testing.T) {
	const value = `["${task.self.size}", "${task.self.label}", "${task.self.bucket}"]`
	assert.Equal(t, `[1, "dev-full", python(os.environ["BUCKET"])]`, probed(t, deployment("dev"), "full", value))
	byName := airflow.ReadOptions{Vars: map[string]string{"STAGE": "prod", "BUCKET": "lake"}}
	assert.Equal(t, `[9, "full", "lake"]`, probed(t, byName, "full", value))
	assert.Contains(t, probed(t, airflow.ReadOptions{}, "full", value), "Give its value with --var STAGE=VALUE")
}

func TestConditionsOnWrappers(t *testing.T) {
	for _, c := range []struct{ match, want string }{
		{`{id: [plain, full, big], self: {folder: private}}`, "plain big"},
		{`{id: [plain, full, bash], self: {conf: {x: 1}, files: [f, g]}}`, "full"},
		{`{id: [plain, full, big], not: {self: {size: 2}}}`, "full big"},
		{`{id: [plain, big, launch], input: {nodes: null}}`, "plain launch"},
		{`{id: [named, positional, partial], input: {region: north, size: {$import: "acme.emr:Size.LARGE"}}}`, "named positional"},
		{`{id: [named, partial], input: {size: {$import: "acme.emr:Size.SMALL"}}}`, ""},
		{`{id: later, self: {note: a}}`, "cannot be told"},
		{`{id: later, not: {self: {note: a}}}`, "cannot be told"},
		{`{id: mixed, self: {conf: {a: {$import: "acme.emr:Size.LARGE"}, b: x}}}`, "cannot be told"},
		{`{id: named, input: {name: n-2024}}`, "cannot be told"},
	} {
		result, err := apply(t, deployment("prod"), "operators: [{match: "+c.match+", replace: []}]")
		if err != nil {
			assert.Contains(t, err.Error(), "cannot be told", c.match)
			assert.Equal(t, "cannot be told", c.want, c.match)
			continue
		}
		var matched []string
		for _, n := range result.Graph.Nodes() {
			if n.Role.Has(dag.Noop) {
				matched = append(matched, n.ID)
			}
		}
		assert.ElementsMatch(t, strings.Fields(c.want), matched, c.match)
	}
}

// found returns the end of the message of each finding with a code.
func found(result *transform.Result, code string) (ends []string) {
	for _, d := range result.Diagnostics {
		if d.Code == code {
			parts := strings.Split(d.Message, ": ")
			ends = append(ends, parts[len(parts)-1])
		}
	}
	return ends
}

func TestArgumentsLeftBehind(t *testing.T) {
	for _, c := range []struct{ task, value, want string }{
		{"full", `[]`, "script, options, size, conf, files, note, public"},
		{"full", `["${task.self.command}", "${task.self.folder}", "${task.self.cores}", "${task.input.size}"]`, "files, note"},
		{"big", `["${task.self.command}"]`, ""},
		{"step", `"${task.args.steps}"`, ""},
		{"step", `[]`, "script"},
		{"own", `[]`, "cluster"},
		{"own", `"${task.args.op_kwargs.name}"`, ""},
		{"bash", `["${task.args.bash_command}", "${task.args.env.A}"]`, "env.B, cwd"},
		{"bash", `"${task.args}"`, ""},
		{"named", `["${task.input.name}", "${task.args.op_kwargs.size}"]`, "extra"},
		{"named", `"${task.args.op_kwargs}"`, ""},
		{"positional", `["${task.args.op_args[0]}", "${task.input.more[0]}"]`, "size, more[1]"},
		{"opaque", `[]`, "op_kwargs"},
	} {
		result, err := apply(t, deployment("prod"), probe(c.task, c.value))
		require.NoError(t, err)
		assert.Equal(t, c.want, strings.Join(found(result, "rule-argument-lost"), "; "), "%s of %s", c.value, c.task)
	}

	result, err := apply(t, deployment("prod"), `operators:
  - match: {id: full, input: {size: 9}, self: {folder: public}, args: {conf: {x: 1}}, not: {args: {files: null}}}
    ignore: [script, options]
    replace: [{id: a, class: acme.Other, args: {note: new}}]`)
	require.NoError(t, err)
	assert.Equal(t, []string{"conf.y, files"}, found(result, "rule-argument-lost"))
}

func TestCuttingTextThatIsKnownInPart(t *testing.T) {
	result, err := apply(t, deployment("prod"), probe("later", `"${task.self.command | words}"`))
	require.NoError(t, err)
	assert.Len(t, found(result, "rule-text-assumed"), 1)

	result, err = apply(t, deployment("prod"), probe("named", `"${task.input.name | split}"`))
	require.NoError(t, err)
	assert.Empty(t, found(result, "rule-text-assumed"), "a date has no blanks")
}

func TestTagsInAnAttributeThatIsNotRendered(t *testing.T) {
	for value, notes := range map[string]int{`"${task.self.note}"`: 1, `"${task.self.command}"`: 0} {
		result, err := apply(t, deployment("prod"), probe("full", value))
		require.NoError(t, err)
		assert.Len(t, found(result, "rule-template-assumed"), notes, value)
	}
}

func TestAttributesAfterAnotherRule(t *testing.T) {
	const first = "rules: [{match: {job: {id: plain}}, replace: [{copy: job, args: {%s: 5}}]}]\n"
	second := probe("plain", `"${task.self.size}"`)
	_, err := apply(t, deployment("prod"), fmt.Sprintf(first, "retries")+second)
	assert.NoError(t, err)
	_, err = apply(t, deployment("prod"), fmt.Sprintf(first, "size")+second)
	assert.ErrorContains(t, err, "an earlier rule has changed the task's arguments")
}
