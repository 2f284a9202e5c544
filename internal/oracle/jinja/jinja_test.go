// Package jinja_test compares dagmorph's rendering with that of real Jinja2.
package jinja_test

import (
	"bytes"
	"encoding/json"
	"flag"
	"io/fs"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/files/yamlfile"
	"github.com/dagmorph/dagmorph/internal/lang/jinja"
	"github.com/dagmorph/dagmorph/internal/oracle"
)

var (
	count = flag.Int("templates", 8_000, "how many random templates to make")
	seed  = flag.Uint64("seed", 1, "the seed of the random templates")
)

const parameters = `{"n": 3, "rate": 0.001, "yes": true, "no": false, "nothing": null, "word": "héllo",
 "names": ["beta", "Gamma", "alpha"], "numbers": [3, 1, 2, 5], "table": {"zeta": 1, "alpha": 2},
 "rows": [{"name": "x", "kind": "b", "size": 2}, {"name": "y", "kind": "a", "size": 3}, {"name": "w", "kind": "b", "size": 4}]}`

func files() map[string]string {
	return map[string]string{
		"part":   "{{ x | default('-') }}{{ n }}{% set leaked = 1 %}\n",
		"macros": "{% set limit = 9 %}{% macro wrap(x) %}({{ x }}){% endmacro %}{% macro sees() %}{{ n | default('-') }}{% endmacro %}",
	}
}

// A result is a text or an error.
type result struct{ Text, Error string }

func theirs(t *testing.T, templates []string) (results []result) {
	request, err := json.Marshal(map[string]any{"templates": templates, "files": files(), "parameters": parameters})
	require.NoError(t, err)
	cmd := oracle.Airflow3.Command(t, "render.py")
	cmd.Stdin = bytes.NewReader(request)
	require.NoError(t, json.Unmarshal(oracle.Output(t, cmd), &results))
	require.Len(t, results, len(templates))
	return results
}

func ours(t *testing.T) func(template string) result {
	node, err := yamlfile.Parse("parameters", []byte(parameters))
	require.NoError(t, err)
	vars := node.Value().(dag.Dict)
	env := jinja.Environment{Limits: jinja.Limits{Steps: 100_000}, Load: func(name string) (jinja.Source, error) {
		if text, ok := files()[name]; ok {
			return jinja.Source{Text: text}, nil
		}
		return jinja.Source{}, fs.ErrNotExist
	}}
	return func(template string) result {
		text, err := env.Render(t.Context(), jinja.Source{Text: template}, vars)
		if err != nil {
			return result{Error: err.Error()}
		}
		return result{Text: text}
	}
}

func cases(t *testing.T, name string) (templates []string) {
	data, err := os.ReadFile("testdata/" + name)
	require.NoError(t, err)
	for line := range strings.SplitSeq(string(data), "\n") {
		if line != "" && line[0] != '#' {
			templates = append(templates, strings.ReplaceAll(line, "⏎", "\n"))
		}
	}
	return templates
}

func TestWrittenTemplatesAgree(t *testing.T) {
	templates, render := cases(t, "agreed.txt"), ours(t)
	for i, want := range theirs(t, templates) {
		assert.Empty(t, want.Error, templates[i])
		assert.Equal(t, want, render(templates[i]), templates[i])
	}
}

func TestKnownDifferencesAreRefused(t *testing.T) {
	templates, render := cases(t, "refused.txt"), ours(t)
	for i, want := range theirs(t, templates) {
		assert.Empty(t, want.Error, templates[i])
		assert.Regexp(t, `\[template-(unsupported|undefined)\]`, render(templates[i]).Error, templates[i])
	}
}

// Whatever dagmorph renders, Jinja2 must render alike.
func TestRandomTemplatesAgree(t *testing.T) {
	g, render := newGenerator(*seed), ours(t)
	var templates []string
	var got []result
	seen := map[string]bool{}
	for range *count {
		template := g.template()
		if r := render(template); r.Error == "" && !seen[template] {
			seen[template] = true
			templates = append(templates, template)
			got = append(got, r)
		}
	}
	require.Greater(t, len(templates), *count/5, "too few templates render for the comparison to mean much")
	differences := 0
	for i, want := range theirs(t, templates) {
		if want != got[i] {
			differences++
			if differences <= 25 {
				t.Errorf("%q\n  Jinja2:   %q\n  dagmorph: %q", templates[i], want, got[i].Text)
			}
		}
	}
	t.Logf("%d different templates compared, %d differences", len(templates), differences)
}

func TestQuotedTextSurvivesJinja2(t *testing.T) {
	g := newGenerator(*seed)
	var texts, templates []string
	for range 1000 {
		a, b := g.soup(), g.soup()
		texts = append(texts, a+"3"+b)
		templates = append(templates, jinja.Quote(a)+"{{ n }}"+jinja.Quote(b))
	}
	for i, got := range theirs(t, templates) {
		assert.Equal(t, result{Text: texts[i]}, got)
	}
}
