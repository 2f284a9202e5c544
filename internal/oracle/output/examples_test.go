package output

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/dag/airflow"
	"github.com/dagmorph/dagmorph/internal/oracle"
	"github.com/dagmorph/dagmorph/internal/oracle/dagbag"
	"github.com/dagmorph/dagmorph/templates"
	"github.com/dagmorph/dagmorph/transform"
	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// ourExamples converts each example for each platform. Airflow must see the
// graph that the template made.
func ourExamples(t *testing.T, b *batch, all checks) {
	for _, folder := range []string{"dags", "serverless"} {
		examplesIn(t, b, all, filepath.Join("../../../examples", folder))
	}
}

func examplesIn(t *testing.T, b *batch, all checks, examples string) {
	names, err := fs.Glob(os.DirFS(examples), "*.py")
	require.NoError(t, err)
	require.NotEmpty(t, names)
	for _, platform := range templates.All() {
		template, err := platform.New(templates.Options{})
		require.NoError(t, err)
		converted := 0
		for _, name := range names {
			f, err := airflow.Read(t.Context(), os.DirFS(examples), name, airflow.ReadOptions{})
			require.NoError(t, err)
			intended, err := transform.Apply(t.Context(), f.DAGs[0], template)
			if err != nil {
				// On some platforms, jobs cannot pass files through the cluster.
				require.ErrorContains(t, err, "[cluster-files]")
				continue
			}
			converted++
			for _, major := range []int{2, 3} {
				folder, report := b.convert(t, filepath.Join(examples, name), platform.Name, major)
				got := b.load(major, folder, name)
				b.linted[filepath.Join(folder, name)] = absolute(t, filepath.Join(examples, name))
				all[fmt.Sprintf("example/%s/%s/%d", name, platform.Name, major)] = func(t *testing.T) {
					requireConverted(t, report)
					assert.Equal(t, flowOf(intended.Graph), flowIn(dags(t, got())[0]))
				}
			}
		}
		require.Greater(t, 2*converted, len(names), platform.Name)
	}
}

// flowOf gives each task's trigger rule and parents.
func flowOf(g *dag.Graph) map[string]string {
	flow := map[string]string{}
	for i, n := range g.Nodes() {
		var parents []string
		for _, parent := range g.Parents(i) {
			parents = append(parents, g.Node(parent).ID)
		}
		slices.Sort(parents)
		flow[n.ID] = fmt.Sprint(n.Trigger, parents, n.Role.Has(dag.Teardown))
	}
	return flow
}

func flowIn(d dagbag.DAG) map[string]string {
	flow := map[string]string{}
	for _, task := range d.Tasks {
		flow[task.ID] = task.TriggerRule + " " + fmt.Sprint(task.Upstream, task.Teardown)
	}
	return flow
}

// airflowsExamples writes each example that is installed with Airflow 3 and its
// providers again. Airflow must make the same of the output as of the source.
func airflowsExamples(t *testing.T, b *batch, all checks) {
	roots, err := filepath.Glob(filepath.Join(oracle.Airflow3.Bin(t), "../lib/*/site-packages/airflow"))
	require.NoError(t, err)
	type pair struct {
		name      string
		want, got func() dagbag.File
		err       error
	}
	var pairs []pair
	require.NoError(t, filepath.WalkDir(roots[0], func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.Name() != "example_dags" {
			return err
		}
		copied, err := os.MkdirTemp(b.root, "example_dags")
		require.NoError(t, err)
		require.NoError(t, os.CopyFS(copied, os.DirFS(path)))
		names, err := fs.Glob(os.DirFS(path), "[a-z]*.py")
		for _, name := range names {
			p := pair{name: name, want: b.load(3, path, name), got: b.load(3, copied, name)}
			var out []byte
			f, err := airflow.Read(t.Context(), os.DirFS(path), name, airflow.ReadOptions{})
			p.err = err
			if err == nil {
				out, _, p.err = airflow.Write(t.Context(), f, airflow.WriteOptions{})
			}
			require.NoError(t, os.WriteFile(filepath.Join(copied, name), out, 0o644))
			b.linted[filepath.Join(copied, name)] = filepath.Join(path, name)
			pairs = append(pairs, p)
		}
		return err
	}))

	all["installed"] = func(t *testing.T) {
		var total, written int
		for _, p := range pairs {
			if len(p.want().DAGs) == 0 {
				continue
			}
			total++
			if p.err != nil {
				t.Logf("%s is refused: %v", p.name, p.err)
				assert.NotContains(t, p.err.Error(), "output-differs")
				continue
			}
			written++
			assert.Empty(t, cmp.Diff(p.want(), p.got(), alike...), p.name)
		}
		t.Logf("%d of %d examples are written", written, total)
		assert.Greater(t, total, 50)
		assert.GreaterOrEqual(t, 10*written, 9*total)
	}
}

// alike ignores the time of loading, and the arguments that other fields of a
// Task show better: a template has many spellings, but renders in one way.
var alike = cmp.Options{
	cmpopts.IgnoreMapEntries(func(key string, v any) bool {
		text, _ := v.(string)
		return key == "trigger_rule" || key == "$" && now.MatchString(text) ||
			strings.Contains(text, "{{") || strings.Contains(text, "{%")
	}),
	// Functions of one name are numbered.
	cmp.FilterValues(func(x, y string) bool { return strings.HasPrefix(x, "callable ") && strings.HasPrefix(y, "callable ") },
		cmp.Comparer(func(x, y string) bool {
			return strings.TrimRight(x, "_0123456789") == strings.TrimRight(y, "_0123456789")
		})),
	cmp.FilterPath(func(path cmp.Path) bool {
		return strings.HasSuffix(path.GoString(), `.Args["doc_md"]`)
	}, cmp.Ignore()),
}

var now = regexp.MustCompile(`:\d\d\.\d{6}`)

func absolute(t *testing.T, path string) string {
	path, err := filepath.Abs(path)
	require.NoError(t, err)
	return path
}
