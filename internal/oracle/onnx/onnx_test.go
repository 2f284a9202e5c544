package onnx

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/oracle"
	"github.com/dagmorph/dagmorph/resolve"
	"github.com/dagmorph/dagmorph/transform"
	"github.com/dagmorph/dagmorph/transform/flow"
)

func python[T any](t testing.TB, args ...string) (answer T) {
	out := oracle.Output(t, oracle.ONNX.Command(t, append([]string{"-c", Script}, args...)...))
	require.NoError(t, json.Unmarshal(out, &answer))
	return answer
}

// rewritten returns the result for each network.
func rewritten(t testing.TB) map[string]*transform.Result {
	folder, results := t.TempDir(), map[string]*transform.Result{}
	for _, name := range python[[]string](t, "export", folder) {
		g, err := Read(folder, name)
		require.NoError(t, err)
		results[name], err = transform.Apply(t.Context(), g, Template())
		require.NoError(t, err, name)
		require.Equal(t, flow.Isomorphic, results[name].Verdict, name)
	}
	require.Len(t, results, 9)
	return results
}

func TestRulesFireAsOftenAsInONNXScript(t *testing.T) {
	ours, totals := map[string]map[string]int{}, map[string]int{}
	for name, result := range rewritten(t) {
		ours[name] = Fired(result)
		for rule, times := range ours[name] {
			totals[rule] += times
		}
	}
	assert.Equal(t, python[map[string]map[string]int](t, "count"), ours)
	assert.Len(t, totals, len(Template().Rules), "each rule fires somewhere")
	t.Log(totals)
}

func TestONNXRuntimeGivesTheSameOutputs(t *testing.T) {
	const tolerance, planted = 1e-4, "inception_v2_planted"
	folder, results := t.TempDir(), rewritten(t)
	write := func(name string, g *dag.Graph) {
		data, err := json.Marshal(g)
		require.NoError(t, err)
		require.NoError(t, os.WriteFile(filepath.Join(folder, name+".json"), data, 0o644))
	}
	for name, result := range results {
		write(name, result.Graph)
	}
	write(planted, withTwoOperandsSwapped(t, results["inception_v2"].Graph))

	errors := python[map[string]float64](t, "compare", folder)
	t.Log(errors)
	require.Len(t, errors, len(results)+1)
	for name := range results {
		assert.Less(t, errors[name], tolerance, name)
	}
	assert.Greater(t, errors[planted], 100*tolerance, "the comparison sees a mix-up of operands")
}

// withTwoOperandsSwapped exchanges the factor and the addend of each MulAdd.
func withTwoOperandsSwapped(t *testing.T, g *dag.Graph) *dag.Graph {
	swap := transform.Transformer{Run: func(rw *transform.Rewriter, n dag.Node) error {
		i, _ := g.Index(n.ID)
		in := g.Inputs(i)
		rw.Add(n)
		rw.Feed(n.ID, in[0], in[2], in[1])
		return nil
	}}
	result, err := transform.Apply(t.Context(), g, transform.Template{Values: true, Resolvers: []transform.Resolver{resolve.Class{"fused.MulAdd": swap}}})
	require.NoError(t, err)
	return result.Graph
}

func BenchmarkNetworks(b *testing.B) {
	results, template := rewritten(b), Template()
	for b.Loop() {
		for _, result := range results {
			_, err := transform.Apply(b.Context(), result.Source, template)
			require.NoError(b, err)
		}
	}
}
