package release

import (
	"flag"
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/exp/apidiff"

	"github.com/dagmorph/dagmorph/internal/oracle"
)

const baseline = "testdata/api.txt"

var released = flag.String("release", "", "rewrite the baseline from the checkout of a release in this `folder`")

func TestTheReleasedAPIStillHolds(t *testing.T) {
	if *released != "" {
		require.NoError(t, os.WriteFile(baseline, []byte(load(t, *released).outline), 0o666))
	}
	old, err := os.ReadFile(baseline)
	require.NoError(t, err)
	for _, message := range load(t, "../../..").breaks(t, string(old)) {
		t.Error(message)
	}
}

// TestBreaksAreFound changes a small module in one way at a time.
func TestBreaksAreFound(t *testing.T) {
	const (
		job = `
type Base struct{ ID string }
type Job struct {
	Base
	Retries int
	name    string
}
func (Job) Run() error { return nil }
func (Job) task() {}
type Task interface{ task() }
`
		rest = `
const Limit = 10
const Sample = "# size: small"
type Store interface{ Load() }
func Start[T Task](t T, j *Job) {}
`
		aliases = `import "m/internal/b"; type (Base = b.Base; Job = b.Work; Task = b.Task)`
	)
	moved := strings.ReplaceAll(job, "Job", "Work")
	edit := func(text, old, new string) string {
		require.Contains(t, text, old)
		return strings.Replace(text, old, new, 1)
	}
	module := func(t *testing.T, public, internal string) api {
		dir := t.TempDir()
		for name, text := range map[string]string{"go.mod": "module m\ngo 1.26", "a/a.go": "package a\n" + public, "internal/b/b.go": "package b\n" + internal} {
			require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o777))
			require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666))
		}
		return load(t, dir)
	}
	old := module(t, job+rest, "").outline
	for name, c := range map[string]struct{ public, internal, want string }{
		"additions":                {edit(job, "Retries int", "Retries, More int") + rest + "func Stop() {}", "", ""},
		"a move behind aliases":    {aliases + rest, moved, ""},
		"a field lost in a move":   {aliases + rest, edit(moved, "Retries int", ""), "Retries: removed"},
		"a method lost in a move":  {aliases + rest, edit(moved, "Run()", "run()"), "Run: removed"},
		"a promoted field lost":    {edit(job, "\tBase\n", "\tBase Base\n") + rest, "", "A_Job.ID: removed"},
		"a function removed":       {job + edit(rest, "Start", "Begin"), "", "A_Start: removed"},
		"a parameter changed":      {job + edit(rest, "*Job", "Job"), "", "A_Start: changed"},
		"a constant changed":       {job + edit(rest, "10", "11"), "", "A_Limit: value changed"},
		"a sample reworded":        {job + edit(rest, "small", "large"), "", ""},
		"a sample removed":         {job + edit(rest, "Sample", "sample"), "", "A_Sample: removed"},
		"an interface widened":     {job + edit(rest, "Load()", "Load(); Save()"), "", "A_Store.Save: added"},
		"an interface left":        {edit(job, "func (Job) task() {}", "") + rest, "", "no longer implements"},
		"a receiver changed":       {edit(job, "(Job) Run", "(*Job) Run") + rest, "", "Run: removed"},
		"a type made incomparable": {edit(job, "name    string", "name []string") + rest, "", "comparable"},
	} {
		t.Run(name, func(t *testing.T) {
			found := module(t, c.public, c.internal).breaks(t, old)
			if c.want == "" {
				assert.Empty(t, found)
			} else {
				assert.Contains(t, strings.Join(found, "\n"), c.want)
			}
		})
	}
}

// An api is the outline of a module, with the means to import what that refers to.
type api struct {
	outline  string
	files    *token.FileSet
	importer types.Importer
}

// load reads a module through the export data of the Go that runs the test, so
// that nothing which is kept depends on Go's version.
func load(t *testing.T, dir string) api {
	list := func(args ...string) string {
		cmd := exec.CommandContext(t.Context(), "go", append([]string{"list"}, args...)...)
		cmd.Dir = dir
		return string(oracle.Output(t, cmd))
	}
	module := strings.TrimSpace(list("-m"))
	var paths []string
	for path := range strings.FieldsSeq(list("-f", `{{if and .GoFiles (ne .Name "main")}}{{.ImportPath}}{{end}}`, "./...")) {
		if !isInternal(path) {
			paths = append(paths, path)
		}
	}
	// go test reuses a result unless the test itself has looked at what changed.
	for folder := range strings.Lines(list("-f", "{{.Dir}}", "./...")) {
		_, err := os.ReadDir(strings.TrimSpace(folder))
		require.NoError(t, err)
	}
	exports := map[string]string{}
	for line := range strings.Lines(list(append([]string{"-export", "-deps", "-f", "{{.ImportPath}} {{.Export}}"}, paths...)...)) {
		path, file, _ := strings.Cut(strings.TrimSpace(line), " ")
		exports[path] = file
	}

	a := api{files: token.NewFileSet()}
	a.importer = importer.ForCompiler(a.files, "gc", func(path string) (io.ReadCloser, error) { return os.Open(exports[path]) })
	var public []*types.Package
	for _, path := range paths {
		p, err := a.importer.Import(path)
		require.NoError(t, err)
		public = append(public, p)
	}
	a.outline = outlineOf(module, public)
	return a
}

// breaks returns the changes since an older outline that could break a program.
func (a api) breaks(t *testing.T, old string) (messages []string) {
	check := func(outline string) *types.Package {
		file, err := parser.ParseFile(a.files, "api.txt", outline, parser.SkipObjectResolution)
		require.NoError(t, err)
		config := types.Config{Importer: a.importer, IgnoreFuncBodies: true}
		p, err := config.Check("api", a.files, []*ast.File{file}, nil)
		require.NoError(t, err)
		return p
	}
	for _, change := range apidiff.Changes(check(old), check(a.outline)).Changes {
		if !change.Compatible {
			messages = append(messages, change.Message)
		}
	}
	return messages
}
