package jinja_test

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/lang/jinja"
)

// Agreement with Jinja2 is tested in internal/oracle/jinja.

func render(ctx context.Context, text string, limits jinja.Limits) (string, error) {
	env := jinja.Environment{Limits: limits, Load: func(name string) (jinja.Source, error) {
		if name != "self" {
			return jinja.Source{}, fs.ErrNotExist
		}
		return jinja.Source{Text: text}, nil
	}}
	return env.Render(ctx, jinja.Source{Text: text, Pos: dag.Pos{File: "t.sql"}}, dag.Dict{
		{Key: "n", Value: dag.Int(3)},
		{Key: "word", Value: dag.String("héllo")},
		{Key: "names", Value: dag.List{dag.String("b"), dag.String("a")}},
		{Key: "table", Value: dag.Dict{{Key: "zeta", Value: dag.Float(1.5)}}},
	})
}

func TestErrorsAreLocated(t *testing.T) {
	for text, want := range map[string]string{
		"a\n\n  {{ limit }}":       `^t.sql:3:6: .*the parameter "limit" is missing`,
		"\n{{ table.nope }}":       `^t.sql:2:.*has no .*nope`,
		"\n{{ 1 % 0 }}":            `^t.sql:2:.*template-error`,
		"\n{% if n %}":             `^t.sql:2:.*template-syntax`,
		"{% include 'absent' %}":   `^t.sql:1:.*absent`,
		"{{ [] | sql_value }}":     `no empty list`,
		"{{ '\\0' | sql_value }}":  `NUL`,
		"{{ table | sql_value }}":  `not an SQL value`,
		"{{ '' | sql_identifier}}": `cannot be empty`,
	} {
		_, err := render(t.Context(), text, jinja.Limits{})
		assert.Regexp(t, want, fmt.Sprint(err), text)
	}
}

func TestSQLFilters(t *testing.T) {
	text, err := render(t.Context(),
		`{{ ["it's", -2, 1e3, none, true] | sql_value }} {{ 'a\\' | sql_value(backslash=true) }} {{ ['a"b', 'c'] | sql_identifier }} {{ 'x' | sql_identifier('`+"`') }}", jinja.Limits{})
	require.NoError(t, err)
	assert.Equal(t, `('it''s', (-2), 1000.0, NULL, TRUE) 'a\\' "a""b"."c" `+"`x`", text)
}

func TestRunawayTemplatesAreRefused(t *testing.T) {
	for text, limit := range map[string]string{
		"{% for i in range(10**15) %}{% endfor %}": "steps",
		"{{ range(10**15) | list }}":               "steps",
		"{{ [1] * 10**12 }}":                       "steps",
		"{% macro m(k) %}{% if k %}{{ m(k-1) }}{{ m(k-1) }}{% endif %}{% endmacro %}{{ m(30) }}": "steps",
		"{{ 'x' * 10**12 }}":           "output",
		"{{ 'x' | center(10**12) }}":   "output",
		"{{ '%999999999999s' % 'x' }}": "output",
		"{% set s = namespace(v='x') %}{% for i in range(99) %}{% set s.v = s.v ~ s.v %}{% endfor %}": "output",
		"{% macro m() %}{{ m() }}{% endmacro %}{{ m() }}":                                             "depth",
		"{% include 'self' %}":                    "depth",
		"{% do names.append(names) %}{{ names }}": "depth",
		"{{ " + strings.Repeat("(", 100_000):      "depth",
	} {
		_, err := render(t.Context(), text, jinja.Limits{Steps: 200_000, Output: 1 << 17})
		assert.ErrorContains(t, err, "the limit template-"+limit, "%.80s", text)
	}
}

func TestContextEndsRendering(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := render(ctx, "{% for i in range(10**15) %}{% endfor %}", jinja.Limits{Steps: 1 << 60})
	assert.ErrorIs(t, err, context.Canceled)
}

func FuzzRender(f *testing.F) {
	seeds, err := os.ReadFile("../../oracle/jinja/testdata/agreed.txt")
	require.NoError(f, err)
	for line := range strings.Lines(string(seeds)) {
		f.Add(line)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if _, err := render(t.Context(), text, jinja.Limits{Steps: 20_000, Output: 1 << 16}); err != nil {
			require.IsType(t, dag.Diagnostic{}, err)
		}
		if utf8.ValidString(text) {
			for _, source := range []string{jinja.Quote(text), "{{ " + jinja.Literal(text) + " }}"} {
				got, err := render(t.Context(), source, jinja.Limits{})
				require.NoError(t, err)
				require.Equal(t, text, got)
			}
		}
	})
}
