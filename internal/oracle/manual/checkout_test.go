package manual

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const root = "../../.."

// commitAll makes a repository of the current folder.
const commitAll = "git init -q && git add -A && git -c user.name=test -c user.email=test@example.com commit -qm test"

// files returns the checkout's files with a suffix, as paths from its root. It
// leaves out hidden folders and those of build products.
func files(t *testing.T, suffix string) []string {
	t.Helper()
	var paths []string
	err := fs.WalkDir(os.DirFS(root), ".", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && path != "." && (path[0] == '.' || slices.Contains([]string{"build", "dist"}, path)):
			return fs.SkipDir
		case !entry.IsDir() && path != ".git" && strings.HasSuffix(path, suffix):
			paths = append(paths, path)
		}
		return nil
	})
	if err != nil || len(paths) == 0 {
		t.Fatalf("found no %q files: %v", suffix, err)
	}
	return paths
}

func read(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(root, path))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// clone returns a copy of the checkout in which commands may write.
func clone(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	for _, path := range files(t, "") {
		info, err := os.Stat(filepath.Join(root, path))
		if err == nil {
			err = os.MkdirAll(filepath.Join(dir, filepath.Dir(path)), 0o755)
		}
		if err == nil {
			err = os.WriteFile(filepath.Join(dir, path), []byte(read(t, path)), info.Mode())
		}
		if err == nil {
			// make must not take the copy for newer than what it has installed.
			err = os.Chtimes(filepath.Join(dir, path), info.ModTime(), info.ModTime())
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

// shell runs a script in dir, with bin first on the path, and returns all that
// it prints. Any command that fails fails the test.
func shell(t *testing.T, dir, bin, script string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "bash", "-euo", "pipefail", "-c", script)
	cmd.Dir = dir
	cmd.Env = append(os.Environ(), "PATH="+bin+string(os.PathListSeparator)+os.Getenv("PATH"), "GOBIN="+bin)
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s\n%v\n%s", script, err, out)
	}
	return string(out)
}
