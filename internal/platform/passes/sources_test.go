package passes

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/dag/airflow"
	"github.com/dagmorph/dagmorph/internal/airflow/model"
	"github.com/dagmorph/dagmorph/internal/dev/golden"
	"github.com/dagmorph/dagmorph/transform"
)

// TestSources converts each NAME.py of an archive from the source after which that is
// named, and compares the neutral tasks with the section NAME. The archive's comment
// holds the imports of all.
func TestSources(t *testing.T) {
	golden.Run(t, "testdata", func(t *testing.T, c golden.Case) {
		sources, err := From(Config{}, []string{c.Name}, "")
		require.NoError(t, err)
		template := New(Config{}.Options, sources).Template()
		for _, f := range slices.Clone(c.Files) {
			name, isCase := strings.CutSuffix(f.Name, ".py")
			if !isCase {
				continue
			}
			folder := c.Folder()
			body := strings.ReplaceAll(string(f.Data), "\n", "\n    ")
			folder[f.Name] = &fstest.MapFile{Data: fmt.Appendf(nil, "%swith DAG('case') as dag:\n    %s", c.Comment, body)}
			file, err := airflow.Read(t.Context(), folder, f.Name, airflow.ReadOptions{})
			require.NoError(t, err)
			result, _ := transform.Apply(t.Context(), file.DAGs[len(file.DAGs)-1], template)
			c.Expect(t, name, describe(result))
		}
	})
}

func describe(r *transform.Result) string {
	var b strings.Builder
	if g := r.Graph; g != nil {
		for i, n := range g.Nodes() {
			fmt.Fprintf(&b, "%s: %s", n.ID, n.Class.ShortName())
			if n.Trigger != dag.AllSuccess {
				fmt.Fprintf(&b, ", %v", n.Trigger)
			}
			for _, parent := range g.Parents(i) {
				fmt.Fprintf(&b, ", after %s", g.Node(parent).ID)
			}
			b.WriteString("\n")
			for _, e := range details(n) {
				fmt.Fprintf(&b, "  %s: %v\n", e.Key, e.Value)
			}
		}
		fmt.Fprintf(&b, "verdict: %v\n", r.Verdict)
	}
	for _, d := range r.Diagnostics {
		if d.Code != "source-defaults-unseen" { // every case has it
			fmt.Fprintf(&b, "%s: %s [%s]\n", d.Severity, d.Message, d.Code)
		}
	}
	return b.String()
}

// details returns the fields of a neutral task, and its settings.
func details(n dag.Node) (all dag.Dict) {
	fields, isNeutral := n.Attrs.Get("spark").(dag.Dict)
	if !isNeutral {
		return nil
	}
	for _, e := range fields {
		switch inner, _ := e.Value.(dag.Dict); e.Key {
		case "Spark":
			all = append(all, inner...)
		case "Cluster":
			all = all.With("on", inner.Get("ID"))
			if n.Class.ShortName() == "CreateCluster" || inner.Get("PerJob") != nil {
				all = append(all, inner.Without("ID", "Name", "Existing", "PerJob", "Disk")...)
			}
		default:
			all = append(all, e)
		}
	}
	return append(all, n.Attrs.Without("spark", model.Origin)...)
}
