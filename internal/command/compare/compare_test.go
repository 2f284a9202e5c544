package compare

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dagmorph/dagmorph/internal/dev/golden"
)

// TestEdits compares the folders old and new of each case, which must be the same, and again
// after each edit in the case's file "edits":
//
//	same: a title          or "differs: a title"
//	@ new/dag.py           the file of the lines below
//	- text                 which that file must hold; \n is a line break
//	+ its replacement
//
// The differences, and the notes that an edit adds, are in want/findings.
func TestEdits(t *testing.T) {
	golden.Run(t, "testdata", func(t *testing.T, c golden.Case) {
		t.Parallel()
		same, usual := compareFolders(t, c.Folder())
		require.True(t, same, strings.Join(usual, ""))
		told := "# unedited\n" + strings.Join(usual, "")
		for edit := range strings.SplitSeq(strings.TrimSpace(string(c.File("edits"))), "\n\n") {
			title, changes, _ := strings.Cut(edit, "\n")
			same, findings := compareFolders(t, edited(t, c.Folder(), changes))
			assert.Equal(t, strings.HasPrefix(title, "same: "), same, title)
			findings = slices.DeleteFunc(findings, func(f string) bool { return slices.Contains(usual, f) })
			told += "\n# " + title + "\n" + strings.Join(findings, "")
		}
		c.Expect(t, "want/findings", told)
	})
}

func edited(t *testing.T, files fstest.MapFS, changes string) fstest.MapFS {
	var path string
	var old []byte
	for line := range strings.SplitSeq(changes, "\n") {
		text := strings.ReplaceAll(strings.TrimPrefix(line[1:], " "), `\n`, "\n")
		switch line[0] {
		case '@':
			path, old = text, nil
		case '-':
			old = []byte(text)
			require.Contains(t, string(files[path].Data), text)
		case '+':
			if files[path] == nil {
				files[path] = &fstest.MapFile{}
			}
			files[path].Data = bytes.Replace(files[path].Data, old, []byte(text), 1)
		}
	}
	return files
}

func compareFolders(t *testing.T, files fstest.MapFS) (same bool, findings []string) {
	folder := t.TempDir()
	require.NoError(t, os.CopyFS(folder, files))
	o := Options{Old: filepath.Join(folder, "old"), New: filepath.Join(folder, "new")}
	if files["config.yaml"] != nil {
		o.Config = filepath.Join(folder, "config.yaml")
	}
	report, err := Run(t.Context(), o)
	require.NoError(t, err)
	for _, f := range report.Findings {
		findings = append(findings, filepath.ToSlash(strings.ReplaceAll(f.text(), folder+string(filepath.Separator), "")))
	}
	var distinct []string // the DAGs of a factory have the same findings
	for _, f := range findings {
		if !slices.Contains(distinct, f) {
			distinct = append(distinct, f)
		}
	}
	return report.Same(), distinct
}

func TestHowFilesAreSavedMakesNoDifference(t *testing.T) {
	for _, c := range golden.Cases(t, "testdata") {
		for name, save := range map[string]func(string) string{
			"CRLF": func(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") },
			"BOM":  func(text string) string { return "\uFEFF" + text },
		} {
			t.Run(fmt.Sprint(c.Name, " with ", name), func(t *testing.T) {
				files := c.Folder()
				for path, f := range files {
					if !strings.HasPrefix(path, "old/") {
						f.Data = []byte(save(string(f.Data)))
					}
				}
				same, findings := compareFolders(t, files)
				assert.True(t, same, findings)
			})
		}
	}
}
