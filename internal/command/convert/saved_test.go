package convert

import (
	"bytes"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// converted returns what a template makes of a source.
func converted(t *testing.T, name, source string) string {
	t.Helper()
	template, err := LoadTemplate(name, "", TemplateOptions{})
	require.NoError(t, err)
	path := filepath.Join(t.TempDir(), "dag.py")
	require.NoError(t, os.WriteFile(path, []byte(source), 0o666))
	var out bytes.Buffer
	report, err := Run(t.Context(), Options{Paths: []string{path}, Stdout: &out, Template: template, Airflow: 3})
	require.NoError(t, err)
	require.False(t, report.Failed())
	return out.String()
}

// exampleSources returns the text of each example, by its path.
func exampleSources(t *testing.T) map[string]string {
	t.Helper()
	paths, err := filepath.Glob("../../../examples/dags/*.py")
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	sources := map[string]string{}
	for _, path := range paths {
		source, err := os.ReadFile(path)
		require.NoError(t, err)
		sources[path] = string(source)
	}
	return sources
}

// However a source is saved, its output is the plain one saved in the same way.
func TestOutputIsSavedAsItsSource(t *testing.T) {
	for example, source := range exampleSources(t) {
		plain := converted(t, "dataproc", source)
		for name, save := range map[string]func(string) string{
			"CRLF":    func(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") },
			"BOM":     func(text string) string { return "\uFEFF" + text },
			"shebang": func(text string) string { return "#!/usr/bin/env python\n# coding: utf-8\n" + text },
			"accents": strings.NewReplacer("from datetime", "# Été à Zürich\nfrom datetime").Replace,
		} {
			assert.Equal(t, save(plain), converted(t, "dataproc", save(source)), "%s with %s", example, name)
		}
	}
}

func TestBlanksAtTheEndsOfLinesChangeNothingElse(t *testing.T) {
	trailing := regexp.MustCompile(`(?m)[ \t]+$`)
	for example, source := range exampleSources(t) {
		for _, template := range []string{"dataproc", "hdinsight", "local"} {
			plain := converted(t, template, source)
			for _, blank := range []string{" ", "\t"} {
				padded := converted(t, template, strings.ReplaceAll(source, "\n", blank+"\n"))
				assert.Equal(t, plain, trailing.ReplaceAllString(padded, ""), "%s to %s with %q", example, template, blank)
			}
		}
	}
}
