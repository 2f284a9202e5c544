// Package airflowignore compares our reading of .airflowignore files with Airflow's.
package airflowignore

import (
	"maps"
	"math/rand/v2"
	"os"
	"path"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dagmorph/dagmorph/internal/command/convert"
	"github.com/dagmorph/dagmorph/internal/oracle"
)

func TestIgnoresWhatAirflowIgnores(t *testing.T) {
	sources := strings.Fields("a.py old.py old_a.py a_test.py old/a.py old/keep.py team/a.py team/old/b.py team/x/y/a.py tenant_1/b.py")
	patterns := map[string][]string{
		"glob": {
			"old", "old/", "/old", "old*", "*_test.py", "a.py", "/a.py", "team/a.py", "team/**/a.py", "**/old", "old/*", "x/**",
			"tenant_[0-9]", "[!a].py", "?.py", "!a.py", "!old/keep.py", "!old/", "old  # why", "# a.py", "",
		},
		"regexp": {
			"old", "old/", "^old", "old$", `_test\.py$`, `^a\.py`, "team/.*/a", `tenant_[\d]`, "(old|team)/a", ".*_test.*", "^x/", "old  # why", "",
		},
	}
	majors := map[string]int{"glob": 3, "regexp": 2}
	template, err := convert.LoadTemplate("identity", "", convert.TemplateOptions{})
	require.NoError(t, err)

	random := rand.New(rand.NewPCG(1, 2))
	args := []string{"found.py"}
	var ours, cases []string
	for _, syntax := range slices.Sorted(maps.Keys(patterns)) {
		for range 100 {
			files, dir, shown := fstest.MapFS{}, t.TempDir(), syntax
			for _, name := range sources {
				files[name] = &fstest.MapFile{}
			}
			for _, folder := range []string{".", "team"} {
				var text string
				for range random.IntN(4) {
					text += patterns[syntax][random.IntN(len(patterns[syntax]))] + "\n"
				}
				files[path.Join(folder, ".airflowignore")] = &fstest.MapFile{Data: []byte(text)}
				shown += "\n" + folder + ":\n" + text
			}
			require.NoError(t, os.CopyFS(dir, files))
			report, err := convert.Run(t.Context(), convert.Options{
				Paths: []string{dir}, Output: t.TempDir(), Template: template, Airflow: majors[syntax],
			})
			require.NoError(t, err)
			var found []string
			for _, f := range report.Files {
				if path.Ext(f.Path) == ".py" {
					found = append(found, f.Path)
				}
			}
			slices.Sort(found)
			args = append(args, syntax+"="+dir)
			ours = append(ours, strings.Join(found, " ")+"\n")
			cases = append(cases, shown)
		}
	}
	theirs := slices.Collect(strings.Lines(string(oracle.Output(t, oracle.Airflow3.Command(t, args...)))))
	require.Len(t, theirs, len(ours))
	for i := range ours {
		assert.Equal(t, theirs[i], ours[i], cases[i])
	}
}
