package convert

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// However a source is saved, its output is the plain one saved in the same way.
func TestOutputIsSavedAsItsSource(t *testing.T) {
	template, err := LoadTemplate("dataproc", "", TemplateOptions{})
	require.NoError(t, err)
	convert := func(source string) string {
		path := filepath.Join(t.TempDir(), "dag.py")
		require.NoError(t, os.WriteFile(path, []byte(source), 0o666))
		var out bytes.Buffer
		report, err := Run(t.Context(), Options{Paths: []string{path}, Stdout: &out, Template: template, Airflow: 3})
		require.NoError(t, err)
		require.False(t, report.Failed())
		return out.String()
	}
	examples, err := filepath.Glob("../../../examples/dags/*.py")
	require.NoError(t, err)
	require.NotEmpty(t, examples)
	for _, example := range examples {
		source, err := os.ReadFile(example)
		require.NoError(t, err)
		for name, save := range map[string]func(string) string{
			"CRLF":    func(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") },
			"BOM":     func(text string) string { return "\uFEFF" + text },
			"shebang": func(text string) string { return "#!/usr/bin/env python\n# coding: utf-8\n" + text },
			"accents": strings.NewReplacer("from datetime", "# Été à Zürich\nfrom datetime").Replace,
		} {
			assert.Equal(t, save(convert(string(source))), convert(save(string(source))), "%s with %s", example, name)
		}
	}
}
