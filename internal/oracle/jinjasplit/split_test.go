// Package jinjasplit checks with Jinja2 that splitting a template keeps its meaning.
package jinjasplit

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/model"
	"github.com/dagmorph/dagmorph/internal/airflow/templating"
	"github.com/dagmorph/dagmorph/internal/oracle"
)

type generator struct{ *rand.Rand }

func (g generator) oneOf(choices ...string) string { return choices[g.IntN(len(choices))] }

func (g generator) tag(opener, body, closer string) string {
	return opener + g.oneOf(" ", "", "- ", "+ ", "-\n") + body + g.oneOf(" ", " ", "\n", " -") + closer
}

func (g generator) expression() string {
	pull := g.oneOf("ti", "task_instance") + ".xcom_pull(" + g.oneOf(
		"'a'", `task_ids="a"`, "'a', key='k'", "key='k', task_ids='b',", "'a', None, 'k'", "'a', 'own'", "'a', 'other'",
		"['a', 'b']", "task_ids=('b',)", "('a')", "key='k'", "'a', default=1", "'a§'",
	) + ")" + g.oneOf("", "", "[0]", "[-1]", "[1]['k']", "[ 0 ][1]", "[:1]", "[0][2:]", ".0")
	return g.oneOf(pull, pull, "("+pull+")[0]", pull+" | string | upper", "ds ~ "+pull, "ds", "'§' ~ ds",
		`'{{ \'\n'`, `"\x41\u00e9" 'é'`, `'\q\é'`, "{'a': {'b': '}}'}}", "1 - 2", "7 % 2")
}

// template returns a random template, in which "§" is a symbolic part.
func (g generator) template(depth int) (text string) {
	for range g.IntN(5) {
		switch kind := g.IntN(14); {
		case kind < 4:
			text += g.tag("{{", g.expression(), "}}")
		case kind == 4:
			text += g.tag("{#", g.oneOf("note", "{{ x", "§"), "#}")
		case kind == 5:
			text += g.tag("{%", "raw", "%}") + g.oneOf(" {{ x }} ", "{% if", "\n", " § ") + g.tag("{%", "endraw", "%}")
		case kind == 6 && depth < 2:
			text += g.tag("{%", "if "+g.expression(), "%}") + g.template(depth+1) + g.tag("{%", "endif", "%}")
		case kind == 7 && depth < 2:
			text += g.tag("{%", "for ds in 'xy'", "%}") + g.template(depth+1) + g.tag("{%", "endfor", "%}")
		case kind == 8:
			text += g.tag("{%", "set ds = 'set'", "%}")
		default:
			text += g.oneOf("a", " b ", "\n", "\r\n", " \t\u00a0", "}}", "{ ", "{", "%}", "'", "§", " §", "c§d")
		}
	}
	return text
}

// symbolText is what the symbolic part turns out to be.
const symbolText = " s "

// source writes a split value as a template again, spelling all text outside tags as literals.
func source(v dag.Value, inTag bool) string {
	var b strings.Builder
	switch v := v.(type) {
	case dag.Concat:
		for _, part := range v {
			b.WriteString(source(part, false))
		}
		return b.String()
	case dag.Symbol:
		return symbolText
	case dag.String:
		fmt.Fprintf(&b, "%+q", string(v))
	case dag.Ref:
		fmt.Fprintf(&b, "ti.xcom_pull(%q", v.Node)
		if v.Key != "" {
			fmt.Fprintf(&b, ", key=%q", v.Key)
		}
		b.WriteString(")")
		for _, index := range v.Path {
			fmt.Fprintf(&b, "[%s]", index)
		}
	case dag.Expr:
		for i, hole := range v.Holes {
			b.WriteString(v.Text[i] + source(hole, true))
		}
		b.WriteString(v.Text[len(v.Holes)])
		inTag = v.Lang != model.Jinja
	}
	if inTag {
		return b.String()
	}
	return "{{ " + b.String() + " }}"
}

// withoutFinalNewline does to a split value what Jinja does to a template.
func withoutFinalNewline(v dag.Value) dag.Value {
	switch v := v.(type) {
	case dag.String:
		return dag.String(strings.TrimSuffix(string(v), "\n"))
	case dag.Concat:
		last := len(v) - 1
		return append(v[:last:last], withoutFinalNewline(v[last]))
	}
	return v
}

func TestSplitKeepsWhatJinjaRenders(t *testing.T) {
	const cases = 3000
	g := generator{rand.New(rand.NewPCG(1, 2))}
	var templates []string // each original, then its split form
	refused := make([]bool, cases)
	for i := range cases {
		var parts []dag.Value
		template := g.template(0)
		for known := range strings.SplitSeq(template, "§") {
			parts = append(parts, dag.Symbol{Name: "X"}, dag.String(known))
		}
		v, err := templating.Split(dag.Join(parts[1:]...), templating.Options{DAG: "own", Era: 3})
		refused[i] = err != nil
		templates = append(templates, strings.ReplaceAll(template, "§", symbolText), source(withoutFinalNewline(v), false)+"\n")
	}

	input, err := json.Marshal(templates)
	require.NoError(t, err)
	cmd := oracle.Airflow3.Command(t, "render.py")
	cmd.Stdin = bytes.NewReader(input)
	var rendered []*string
	require.NoError(t, json.Unmarshal(oracle.Output(t, cmd), &rendered))

	valid := 0
	for i := range cases {
		require.Equal(t, rendered[2*i], rendered[2*i+1], "%q became %q", templates[2*i], templates[2*i+1])
		if rendered[2*i] != nil {
			valid++
			assert.False(t, refused[i], "%q is valid", templates[2*i])
		}
	}
	assert.Greater(t, valid, cases*3/4)
}
