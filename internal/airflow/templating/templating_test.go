package templating

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dagmorph/dagmorph/dag"
)

// text makes a string in which each "§" is the symbolic part X.
func text(template string) dag.Value {
	var parts []dag.Value
	for i, known := range strings.Split(template, "§") {
		if i > 0 {
			parts = append(parts, dag.Symbol{Name: "X"})
		}
		parts = append(parts, dag.String(known))
	}
	return dag.Join(parts...)
}

func mustSplit(t *testing.T, template string) dag.Value {
	t.Helper()
	v, err := Split(text(template), Options{DAG: "own", Era: 3, Keep: func(task string) bool { return task == "gone" }})
	require.NoError(t, err, template)
	return v
}

var splits = map[string]string{
	"plain } { text\n":            `"plain } { text\n"`,
	"a\r\nb":                      `"a\nb"`,
	"s3://b/{{ds}}/x":             `"s3://b/" + jinja(ds) + "/x"`,
	"a \n{{- ds -}}\n b":          `"a" + jinja(ds) + "b"`,
	"{{ ds -}}\n":                 `jinja(ds) + "\n"`,
	"a {# {{ note }} -#} b":       `"a b"`,
	"{% raw %}{{ a }}{%endraw%}!": `"{{ a }}!"`,
	`{{ '{{' }}{{ "\x41\n" }}`:    `"{{A\n\n"`,
	`{{ {'a': {'b': '}}'}} }}`:    `jinja({'a': {'b': '}}'}})`,

	"{{ ti.xcom_pull('a') }}": `a.output`,
	"{{ task_instance.xcom_pull(task_ids='a', key='return_value')[0] }}":    `a.output[0]`,
	`{{ti.xcom_pull(key="k",task_ids="g.a",)[ -1 ]['x']}}`:                  `g.a.output("k")[-1]["x"]`,
	"{{ ti.xcom_pull('a', None, 'k') }}":                                    `a.output("k")`,
	"{{ task_instance.xcom_pull(task_ids='a', dag_id='own', key='k') }}":    `a.output("k")`,
	"{{ (ti.xcom_pull('a'))[1] }}":                                          `a.output[1]`,
	"{{ ti.xcom_pull(task_ids=['a', 'b'])[-1][0] }}":                        `b.output[0]`,
	"{{ ti.xcom_pull(task_ids=('a', 'b')) | join(',') }}":                   `jinja([a.output, b.output] | join(','))`,
	"{{ ti.xcom_pull('a')[0].id | default(ti.xcom_pull('b')[1:]) }}":        `jinja(a.output[0].id | default(b.output[1:]))`,
	"{{ \"ti.xcom_pull('a')\" ~ x.ti.xcom_pull('a') }}":                     `jinja("ti.xcom_pull('a')" ~ x.ti.xcom_pull('a'))`,
	"{{ ti.xcom_pull(key='k') }}":                                           `jinja(ti.xcom_pull(key='k'))`,
	"{{ ti.xcom_pull('a', key=None) }}":                                     `jinja(ti.xcom_pull('a', key=None))`,
	"{{ ti.xcom_pull('a', 'other') }}":                                      `jinja(ti.xcom_pull('a', 'other'))`,
	"{{ ti.xcom_pull('a', default=1) }}":                                    `jinja(ti.xcom_pull('a', default=1))`,
	"{{ ti.xcom_pull('a', include_prior_dates=True) }}":                     `jinja(ti.xcom_pull('a', include_prior_dates=True))`,
	"{{ ti.xcom_pull('gone') }}":                                            `jinja(ti.xcom_pull('gone'))`,
	"a {%- for x in ti.xcom_pull('a') -%} {{ x }} {% endfor -%} b {{ ds }}": `"a" + jinja-template({%  for x in a.output -%} {{ x }} {% endfor  %}) + "b " + jinja(ds)`,
	"{% if a %}{% if b %}1{% endif %}{% else %}2{% endif %}{{ ds }}":        `jinja-template({% if a %}{% if b %}1{% endif %}{% else %}2{% endif %}) + jinja(ds)`,
	"a{% set d = ds %}b{{ d }}c":                                            `"a" + jinja-template({% set d = ds %}b{{ d }}c)`,

	"s3://§/{{ ds }}":                  `"s3://" + X + "/" + jinja(ds)`,
	"{{ var.value.§ }}":                `jinja(var.value.splice(X))`,
	"{{ ti.xcom_pull('a')[§] }}":       `jinja(a.output[splice(X)])`,
	"{{ ti.xcom_pull('step_§') }}":     `jinja(ti.xcom_pull('step_splice(X)'))`,
	"{{ '§' }}":                        `jinja('splice(X)')`,
	"§ {{- ds }}":                      `jinja-template(splice(X) {{- ds }})`,
	"{% raw %}§{% endraw %}":           `jinja-template({% raw %}splice(X){% endraw %})`,
	"{% if a %}§{% endif %}{# § #}.sh": `jinja-template({% if a %}splice(X){% endif %}) + ".sh"`,
}

func TestSplit(t *testing.T) {
	for template, want := range splits {
		assert.Equal(t, want, mustSplit(t, template).String(), template)
	}
}

func TestSplitEntersCollectionsOnly(t *testing.T) {
	template := dag.String("{{ ds }}")
	call := dag.Call{Func: dag.Symbol{Name: "f"}, Args: []dag.Value{template}}
	v, err := Split(dag.Dict{{Key: "k", Value: dag.List{template, call, dag.Int(1)}}}, Options{})
	require.NoError(t, err)
	assert.Equal(t, `{k: [jinja(ds), f("{{ ds }}"), 1]}`, v.String())
}

func TestAirflow2LeavesOutMissingValues(t *testing.T) {
	v, err := Split(text("{{ ti.xcom_pull(['a', 'b'])[0] }}{{ ti.xcom_pull(['a'])[0] }}"), Options{Era: 2})
	require.NoError(t, err)
	assert.Equal(t, `jinja(([a.output, b.output] | reject('none') | list)[0]) + a.output`, v.String())
}

func TestBadTemplateStaysVerbatim(t *testing.T) {
	for template, want := range map[string]string{
		"{{ ds }":        "has an unmatched }",
		"{{ ds":          "has no closing }}",
		"{{ 'ds }}":      `has a stray '\''`,
		"{{ $x }}":       "has a stray '$'",
		"{{ }}":          "is empty",
		"echo ${#a[@]}":  "opens a comment that has no end",
		"{% raw %}":      "has no {% endraw %}",
		"{% if a %}":     "has no {% endif %}",
		"a {% endfor %}": "ends nothing",
	} {
		v, err := Split(text(template), Options{})
		assert.ErrorContains(t, err, want)
		assert.Equal(t, "jinja-template("+template+")", v.String())
	}
}

func TestSoleLookUps(t *testing.T) {
	for template, want := range map[string]string{
		"{{ params.x }}":                   "param x",
		"{{params['x y']}}":                "param x y",
		"{{ var.value.get('a.b') }}":       "variable a.b",
		"{{ conn.db.host }}":               "connection db host",
		"{{ var.value.get('a', 'b') }}":    "",
		"{{ params.x | lower }}":           "",
		"{{ params.x.y }}{{ params.z }}":   "",
		"{{ var.json.x }}":                 "",
		"{{ var.value.get('a').lower() }}": "",
	} {
		v, got := mustSplit(t, template), ""
		if name, ok := Param(v); ok {
			got = "param " + name
		} else if name, ok := Variable(v); ok {
			got = "variable " + name
		} else if id, field, ok := Connection(v); ok {
			got = "connection " + id + " " + field
		}
		assert.Equal(t, want, got, template)
	}
}

func TestUses(t *testing.T) {
	v := mustSplit(t, "{% for x in var.json.list if x is odd %}{{ x.y | f(n=macros.ds_add(ds, 1)) }}{% endfor %}"+
		"{{ var.value.get('a', 'ds') ~ var.value.b_§ }}")
	assert.Equal(t, []Use{
		{Path: []string{"var", "json", "list"}}, {Path: []string{"macros"}, Method: "ds_add"}, {Path: []string{"ds"}},
		{Path: []string{"var", "value", "a"}, Optional: true, Tolerant: true}, {Path: []string{"var", "value"}},
	}, slices.Collect(Uses(v)))
}

func TestRename(t *testing.T) {
	v := mustSplit(t, "old {{ old.old ~ 'old' ~ f(old=old) ~ ti.xcom_pull('a') }}{% set old = old %}{{ old }}")
	assert.Equal(t, `"old " + jinja(new.old ~ 'old' ~ f(old=new) ~ a.output) + jinja-template({% set old = new %}{{ old }})`,
		Rename(v, map[string]string{"old": "new"}).String())
}

func TestPulls(t *testing.T) {
	v := mustSplit(t, "{{ ti.xcom_pull('a') ~ ti.xcom_pull(key='k') ~ ti.xcom_pull(['b'], dag_id='d') ~ ti.xcom_pull(x) }}")
	assert.Equal(t, []Pull{{NoTask: true}, {Tasks: []string{"b"}, OtherDAG: true, DAG: "d"}, {}}, slices.Collect(Pulls(v)))
}

func FuzzSplit(f *testing.F) {
	for template := range splits {
		f.Add(template)
	}
	f.Fuzz(func(t *testing.T, template string) {
		v, _ := Split(text(template), Options{Era: 2 + len(template)%2})
		symbols := 0
		for part := range dag.Walk(v) {
			switch part := part.(type) {
			case dag.Expr:
				require.Len(t, part.Text, len(part.Holes)+1)
			case dag.Symbol:
				symbols++
			}
		}
		if !strings.Contains(template, "{#") {
			require.Equal(t, strings.Count(template, "§"), symbols, "a symbolic part is lost")
		}
		for use := range Uses(v) {
			require.NotEmpty(t, use.Path)
		}
		for pull := range Pulls(v) {
			require.False(t, pull.NoTask && pull.Tasks != nil)
		}
		Param(v)
		require.True(t, dag.Equal(v, Rename(v, map[string]string{"ds": "ds"})))
	})
}

func TestMentionsGoesByWholeWords(t *testing.T) {
	v := mustSplit(t, "ti {{ time ~ anti.x ~ dag_run.id }}")
	assert.False(t, Mentions(v, "ti", "dag"))
	assert.True(t, Mentions(v, "ti", "time"))
	assert.True(t, Mentions(v, "id"))

	short := Unsplit(dag.String("a ~ ab ~ b"))
	for _, word := range []string{"a", "ab", "b"} {
		assert.True(t, Mentions(short, word, "other"), word)
	}
	assert.False(t, Mentions(short, "A", "ba", ""))
}
