package yamlfile

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dagmorph/dagmorph/dag"
)

type shared struct {
	Storage map[string]string `yaml:"storage"`
}

type pool struct {
	Name string `yaml:"name,required"`
	Size *int   `yaml:"size"`
	Pos  dag.Pos
}

func (p pool) Validate() error {
	if p.Size != nil && *p.Size < 0 {
		return errors.New("size is negative")
	}
	return nil
}

type settings struct {
	shared
	Version string   `yaml:"version"`
	Wait    bool     `yaml:"wait"`
	Share   float64  `yaml:"share"`
	Pools   []pool   `yaml:"pools"`
	Args    dag.Dict `yaml:"args"`
	Raw     Node     `yaml:"raw"`
}

func load(text string) (s settings, err error) {
	n, err := Parse("c.yaml", []byte(text))
	if err == nil {
		err = n.Decode(&s)
	}
	return s, err
}

const sample = `version: 1.10
wait: Yes
share: 2
storage: {"s3://café": keep}
pools:
  - &p {name: a, size: 0x10}
  - {<<: *p, name: b}
args: {day: 2025-03-01, month: 07, id: 123456789012345678901, n: -3, f: 1e3, none: ~, t: True, l: [no]}
`

func TestDecode(t *testing.T) {
	got, err := load(sample)
	require.NoError(t, err)
	assert.Equal(t, settings{
		shared: shared{map[string]string{"s3://café": "keep"}}, Version: "1.10", Wait: true, Share: 2,
		Pools: []pool{{"a", new(16), dag.Pos{File: "c.yaml", Line: 6, Column: 5}}, {"b", new(16), dag.Pos{File: "c.yaml", Line: 7, Column: 5}}},
		Args:  got.Args,
	}, got)
	assert.Equal(t, `{day: "2025-03-01", month: "07", id: "123456789012345678901", n: -3, f: 1000, none: null, t: true, l: ["no"]}`, got.Args.String())

	saved, err := load("\ufeff" + strings.ReplaceAll(sample, "\n", "\r\n"))
	require.NoError(t, err)
	assert.Equal(t, got, saved)

	empty, err := load("# nothing\n---\n")
	require.NoError(t, err)
	assert.Zero(t, empty)
}

func TestErrors(t *testing.T) {
	bomb := "raw:\n- &a0 [x, x]\n"
	for i := range 40 {
		bomb += fmt.Sprintf("- &a%d [*a%d, *a%[2]d]\n", i+1, i)
	}
	repeated := "raw:\n- &a " + strings.Repeat("x", 50_000) + "\n- [" + strings.Repeat("*a, ", 10_000) + "]"
	for text, want := range map[string]string{
		repeated:                       "c.yaml:2:3: error: the file's aliases stand for over 16 MiB of text [yaml-limit]",
		"verison: 1":                   "c.yaml:1:1: error: unknown key \"verison\" [unknown-key]\n  Did you mean \"version\"?",
		"pools: [{size: 1}]":           `c.yaml:1:9: error: "name" is missing [missing-key]`,
		"pools: [{name: a, size: -1}]": "c.yaml:1:9: error: size is negative [invalid-value]",
		"pools: [{name: a, size: x}]":  `c.yaml:1:25: error: expected a whole number, but found "x" [wrong-type]`,
		"pools: {}":                    "c.yaml:1:8: error: expected a list, but found a mapping",
		"wait: 1\nshare: x":            "c.yaml:2:8: error: expected a number",
		"wait: no\nwait: no":           `c.yaml:2:1: error: the key "wait" is given twice, first on line 1`,
		"version: {{ ds }}":            "Put a value that starts with {{ in quotes",
		"version: !env X":              "c.yaml:1:10: error: unknown tag !env",
		"args:\n\ta: 1":                "Indent with spaces",
		"wait: no\n---\nwait: no":      "c.yaml:3:1: error: a second document",
		"wait: no\nversion: caf\xe9":   "c.yaml:2:13: error: the file is not UTF-8",
		"version:\u00a01\nwait: no":    "no-break space",
		"raw: &a [*a]":                 "[yaml-",
		bomb:                           "[yaml-",
	} {
		_, err := load(text)
		assert.ErrorContains(t, err, want)
	}
}

func FuzzParse(f *testing.F) {
	f.Add(sample)
	f.Fuzz(func(t *testing.T, text string) {
		_, err := load(text)
		for _, d := range dag.DiagnosticsOf(err) {
			assert.Equal(t, "c.yaml", d.Pos.File, d)
		}
	})
}
