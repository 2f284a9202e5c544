package transform_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/transform"
)

func output(id string, path ...dag.Value) dag.Ref { return dag.Ref{Node: id, Path: path} }

func TestOutputsAreSubstitutedOnce(t *testing.T) {
	// The target's "a" is not the source's, so its Ref must not be replaced again.
	template := at("a", func(rw *transform.Rewriter, _ dag.Node) error {
		rw.Add(dag.Node{ID: "a", Class: dag.NewClass("New")})
		rw.Provide(output("a"), dag.List{dag.Ref{Node: "a", Target: true}, dag.String("second"), output("p")})
		rw.Provide(output("a", dag.Int(1)), dag.String("nearer"))
		return nil
	})
	for _, c := range []struct {
		use  dag.Value
		want string
	}{
		{output("a", dag.Int(0)), "a.output"},
		{output("a", dag.Int(0), dag.String("k")), `a.output["k"]`},
		{dag.Concat{dag.String("id "), output("a", dag.Int(1))}, `"id nearer"`},
		{output("a", dag.Int(-1)), "p.output"},
		{output("typo"), "typo.output"},
	} {
		n, _ := apply(t, sketch("p >> a >> c", with("c", "in", c.use)), template).Graph.Lookup("c")
		assert.Equal(t, c.want, n.Attrs.Get("in").String())
	}
	for _, c := range []struct {
		use  dag.Ref
		want string
	}{
		{output("a", dag.Int(3)), "c uses a.output[3], but the index 3 is out of range for a list of 3"},
		{dag.Ref{Node: "a", Key: "log"}, `c uses a.output("log"), but at-a replaces a with something that has no such output`},
	} {
		_, err := transform.Apply(t.Context(), sketch("p >> a >> c", with("c", "in", c.use)), template)
		assert.ErrorContains(t, err, c.want)
	}
}

func TestAMergedNodeCannotUseItsOwnOutput(t *testing.T) {
	merged := op("a", "A")
	merged.Attrs = merged.Attrs.With("in", output("a"))
	merge := transform.Template{Rules: []transform.Rule{rule("A >> B", adding(merged))}}
	_, err := transform.Apply(t.Context(), sketch("a >> b", op("a", "A"), op("b", "B")), merge)
	assert.ErrorContains(t, err, "a uses the output of a, which does not run before it [flow-values]")

	apply(t, sketch("a >> b", merged, op("b", "B")), merge) // it did so in the source too
}

func TestOutputsFollowANodeThatSealingRenames(t *testing.T) {
	source := sketch("p >> a >> c", dag.Node{ID: "p", Role: dag.Branch}, with("c", "in", output("a")))
	n, _ := apply(t, source, at("a", into(sketch("x >> a")))).Graph.Lookup("c")
	assert.Equal(t, output("a_run"), n.Attrs.Get("in"))
}

func TestAnOutputDefinedByItselfIsAnError(t *testing.T) {
	_, err := transform.Apply(t.Context(), sketch("a >> c", with("c", "in", output("a"))), at("a", func(rw *transform.Rewriter, _ dag.Node) error {
		rw.Provide(output("a"), dag.List{output("a"), output("a")})
		return nil
	}))
	assert.ErrorContains(t, err, "defined in terms of itself")
}

func TestCodeThatFetchesAMovedOutputIsReported(t *testing.T) {
	source := sketch("a >> b >> c", dag.Node{ID: "c", Code: &dag.Code{Reads: []dag.Ref{output("a"), output("b")}}})
	result := apply(t, source, at("a", func(rw *transform.Rewriter, _ dag.Node) error {
		rw.Add(dag.Node{ID: "x"})
		rw.Forward("a", "x")
		return nil
	}))
	require.Len(t, result.Diagnostics, 1)
	assert.Equal(t, "output-read-in-code", result.Diagnostics[0].Code)
	assert.Equal(t, "c", result.Diagnostics[0].Node)
}

func TestATransformerSeesWhatItsAncestorsBecame(t *testing.T) {
	var parents, upstream []string
	var value dag.Value
	template := at("a", func(rw *transform.Rewriter, n dag.Node) error {
		rw.Forward("a", "x")
		return into(sketch("a >> x"))(rw, n)
	}).Extend(at("c", func(rw *transform.Rewriter, _ dag.Node) (err error) {
		rw.Keep()
		for f := range rw.Parents() {
			parents = append(parents, f.Source...)
		}
		for f := range rw.Upstream() {
			upstream = append(upstream, f.Nodes[len(f.Nodes)-1].ID)
		}
		_, later := rw.Became("d")
		assert.False(t, later)
		value, err = rw.Output(output("a"))
		return err
	}))
	apply(t, sketch("a >> [b1, b2] >> c >> d"), template)
	assert.Equal(t, []string{"b1", "b2"}, parents)
	assert.Equal(t, []string{"b1", "b2", "x"}, upstream)
	assert.Equal(t, dag.Ref{Node: "x", Target: true}, value)
}

func TestAFactFlowsFromTheNearestSetter(t *testing.T) {
	cluster := &transform.Fact[string]{Name: "cluster"}
	got := map[string]string{}
	template := at("east west", func(rw *transform.Rewriter, n dag.Node) error {
		cluster.Set(rw, n.ID)
		return nil
	}).Extend(at("none one nearest both", func(rw *transform.Rewriter, n dag.Node) error {
		value, _, err := cluster.Get(rw)
		got[n.ID] = value
		return err
	}))
	_, err := transform.Apply(t.Context(), sketch("none >> east >> [x, y] >> one; east >> west >> nearest; [x, nearest] >> both"), template)
	assert.ErrorContains(t, err, "both could take its cluster from east or from west")
	assert.Equal(t, map[string]string{"none": "", "one": "east", "nearest": "west", "both": ""}, got)
}
