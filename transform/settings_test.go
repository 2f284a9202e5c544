package transform_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/match"
	"github.com/dagmorph/dagmorph/transform"
)

func placed() map[string]transform.Place {
	return map[string]transform.Place{"entry": transform.Entry, "exit": transform.Exit, "each": transform.Each, "output": transform.Output}
}

func withSettings(id string, value dag.Int) dag.Node {
	return dag.Node{ID: id, Class: dag.NewClass("Work"), Attrs: dag.Dict{}.With("entry", value).With("exit", value).With("each", value).With("output", value)}
}

func attrsByID(g *dag.Graph) map[string]string {
	attrs := map[string]string{}
	for _, n := range g.Nodes() {
		attrs[n.ID] = n.Attrs.String()
	}
	return attrs
}

func TestInsertingLeavesEachSettingOnce(t *testing.T) {
	const all = "{entry: 1, exit: 1, each: 1, output: 1}"
	for name, c := range map[string]struct {
		insert func(*transform.Rewriter, *dag.Node)
		a, x   string
	}{
		"before": {func(rw *transform.Rewriter, _ *dag.Node) { rw.Chain("x", "a") }, all, "{each: 1}"},
		"after":  {func(rw *transform.Rewriter, _ *dag.Node) { rw.Chain("a", "x") }, "{entry: 1, each: 1, output: 1}", "{exit: 1, each: 1}"},
		"after, kept on the copy": {func(rw *transform.Rewriter, _ *dag.Node) {
			rw.Chain("a", "x")
			rw.Omit("a", "exit")
		}, all, "{each: 1}"},
		"after, refused by the exit": {func(rw *transform.Rewriter, _ *dag.Node) {
			rw.Chain("a", "x")
			rw.Omit("x", "exit")
		}, all, "{each: 1}"},
		"after, with a new value": {func(rw *transform.Rewriter, n *dag.Node) {
			rw.Chain("a", "x")
			n.Attrs = n.Attrs.With("exit", dag.Int(2))
		}, "{entry: 1, exit: 2, each: 1, output: 1}", "{each: 1}"},
	} {
		template := at("a", func(rw *transform.Rewriter, n dag.Node) error {
			c.insert(rw, &n)
			rw.Add(n, dag.Node{ID: "x"})
			return nil
		})
		template.Settings = placed()
		result := apply(t, sketch("a", withSettings("a", 1)), template)
		assert.Equal(t, map[string]string{"a": c.a, "x": c.x}, attrsByID(result.Graph), name)
	}
}

// Whatever a merge makes, each value is on some node or in a warning.
func TestMergingLosesNothingInSilence(t *testing.T) {
	pair := match.MustCompile("a >> b", match.Vars{"a": match.ID("a"), "b": match.ID("b")})
	for _, setting := range []string{"entry", "exit", "each", "output"} {
		for _, values := range []map[string]dag.Value{{"a": dag.Int(1)}, {"b": dag.Int(2)}, {"a": dag.Int(1), "b": dag.Int(2)}} {
			for _, ids := range [][]string{{"a"}, {"b"}, {"x"}, {"x", "y"}, {"a", "x"}, {"x", "a"}, {"b", "x"}, {"x", "b"}, {"a", "b"}} {
				source := sketch("a >> b", dag.Node{ID: "a", Attrs: dag.Dict{}.With(setting, values["a"])}, dag.Node{ID: "b", Attrs: dag.Dict{}.With(setting, values["b"])})
				merge := func(rw *transform.Rewriter, _ match.Match) error {
					for _, id := range ids {
						n, _ := source.Lookup(id)
						n.ID = id
						rw.Add(n)
					}
					rw.Chain(ids...)
					return nil
				}
				result := apply(t, source, transform.Template{Settings: placed(), Rules: []transform.Rule{{Pattern: pair, Run: merge}}})
				for id, value := range values {
					kept, reported := false, false
					for _, n := range result.Graph.Nodes() {
						kept = kept || dag.Equal(n.Attrs.Get(setting), value)
					}
					for _, d := range result.Diagnostics {
						reported = reported || d.Code == "setting-conflict" && d.Node == id
					}
					assert.NotEqual(t, kept, reported, "%s of %s among %v, merged into %v", setting, id, values, ids)
				}
			}
		}
	}
}

func TestMergingReportsASettingThatSpreads(t *testing.T) {
	pair := match.MustCompile("a >> b", match.Vars{"a": match.ID("a"), "b": match.ID("b")})
	a := withSettings("a", 1)
	merged := a
	merged.Attrs = a.Attrs.With("work", dag.String("a and b"))
	spread := []string{"merge joins nodes that differ in each: 1 now holds for the work of b too"}
	for name, c := range map[string]struct {
		made    dag.Node
		omitted []string
		want    []string
	}{
		"into a copy":     {merged, nil, spread},
		"into a new node": {dag.Node{ID: "x"}, nil, spread},
		"on purpose":      {merged, []string{"each"}, nil},
		"b is dropped":    {a, nil, nil},
	} {
		merge := func(rw *transform.Rewriter, _ match.Match) error {
			rw.Add(c.made)
			rw.Omit(c.made.ID, c.omitted...)
			return nil
		}
		result := apply(t, sketch("a >> b", a), transform.Template{Settings: placed(), Rules: []transform.Rule{{Name: "merge", Pattern: pair, Run: merge}}})
		var got []string
		for _, d := range result.Diagnostics {
			got = append(got, d.Message)
		}
		assert.Equal(t, c.want, got, name)
	}
}
