package reading

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/dagmorph/dagmorph/dag/airflow"
	"github.com/dagmorph/dagmorph/internal/oracle"
	"github.com/dagmorph/dagmorph/internal/oracle/dagbag"
)

// TestAirflow has each Airflow load the example DAGs that come with it and its
// providers, and our own cases. Whatever we read must be what Airflow has.
func TestAirflow(t *testing.T) {
	for _, env := range []oracle.Env{oracle.Airflow3, oracle.Airflow2} {
		t.Run(string(env), func(t *testing.T) {
			t.Parallel()
			examples, cases := installedExamples(t, env), ownCases(t, env)
			files := dagbag.Load(t, env, dagbag.Request{Files: append(examples, cases...), Foreign: true})

			loaded, identical := 0, 0
			for i, path := range examples {
				if len(files[i].DAGs) == 0 {
					continue
				}
				loaded++
				if err := compare(t, env, path, files[i]); err != nil {
					t.Logf("refused: %v", err)
				} else {
					identical++
				}
			}
			t.Logf("read %d of the %d example files in which Airflow finds DAGs", identical, loaded)
			if loaded < 50 || identical*10 < loaded*9 {
				t.Errorf("read only %d of %d example files", identical, loaded)
			}
			for i, path := range cases {
				if file := files[len(examples)+i]; file.Error != "" {
					t.Errorf("Airflow refuses %s: %s", path.Name, file.Error)
				} else if err := compare(t, env, path, file); err != nil {
					t.Errorf("refused: %v", err)
				}
			}
		})
	}
}

// compare fails the test if we misread a file, and returns the error if we refuse it.
func compare(t *testing.T, env oracle.Env, path dagbag.Path, theirs dagbag.File) error {
	t.Helper()
	options := airflow.ReadOptions{Verbatim: true, Airflow: 3}
	if env == oracle.Airflow2 {
		options.Airflow = 2
	}
	ours, err := airflow.Read(t.Context(), os.DirFS(path.Folder), path.Name, options)
	if err != nil {
		return err
	}
	if found := differences(ours.DAGs, theirs.DAGs); found != nil {
		t.Errorf("%s is misread:\n%s", filepath.Join(path.Folder, path.Name), strings.Join(found[:min(len(found), 5)], "\n"))
	}
	return nil
}

func installedExamples(t *testing.T, env oracle.Env) (paths []dagbag.Path) {
	roots, _ := filepath.Glob(filepath.Join(env.Bin(t), "..", "lib", "*", "site-packages", "airflow"))
	for _, root := range roots {
		err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
			if folder := filepath.Dir(path); filepath.Base(folder) == "example_dags" && strings.HasSuffix(path, ".py") {
				paths = append(paths, dagbag.Path{Folder: folder, Name: entry.Name()})
			}
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	return paths
}

// ownCases returns the files in testdata/dags, less those named for the other Airflow.
func ownCases(t *testing.T, env oracle.Env) (paths []dagbag.Path) {
	folder, err := filepath.Abs(filepath.Join("testdata", "dags"))
	if err != nil {
		t.Fatal(err)
	}
	names, _ := fs.Glob(os.DirFS(folder), "*.py")
	for _, name := range names {
		if !strings.HasPrefix(name, "airflow") || strings.HasPrefix(name, string(env)) {
			paths = append(paths, dagbag.Path{Folder: folder, Name: name})
		}
	}
	return paths
}
