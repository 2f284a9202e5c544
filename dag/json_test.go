package dag_test

import (
	"bytes"
	"encoding/json"
	"math"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/dag/dagtest"
	"github.com/dagmorph/dagmorph/internal/dev/seeded"
)

type owner struct{ Team string }

// everything returns the graph of testdata/version1.json, which must stay
// readable in every release.
func everything(t testing.TB) *dag.Graph {
	ref := dag.Ref{Node: "fetch", Key: "rows", Path: []dag.Value{dag.Int(-1), dag.String("id")}, Target: true}
	b := dag.Builder{Header: dag.Header{
		Name:   "sales",
		Attrs:  dag.Dict{{"schedule", dag.Null{}}},
		Groups: []dag.Group{{ID: "etl.load", Parent: "etl", Attrs: dag.Dict{{"tooltip", dag.String("é")}}}},
		Pos:    dag.Pos{File: "sales.py", Line: 1},
	}}
	b.Add(dag.Node{ID: "fetch"})
	b.Add(dag.Node{
		ID:    "store",
		Class: dag.NewClass("acme.Store", "acme.Base"),
		Attrs: dag.Dict{
			{"literals", dag.List{dag.Bool(false), dag.Int(math.MinInt64), dag.Float(2), dag.Float(1e21), dag.Float(math.Inf(-1))}},
			{"$ref", dag.Dict(nil)},
			{"path", dag.Join(dag.String("s3://"), ref)},
			{"hook", dag.Symbol{Module: "acme", Name: "page"}},
			{"delay", dag.Call{
				Func: dag.Symbol{Module: "datetime", Name: "timedelta"},
				Args: []dag.Value{dag.Int(1)}, Kwargs: dag.Dict{{"hours", dag.Int(2)}},
			}},
			{"name", dag.Expr{Lang: "jinja", Text: []string{"", " | lower"}, Holes: []dag.Value{dag.Ref{Node: "fetch"}}}},
		},
		Trigger: dag.AllDone,
		Role:    dag.Teardown | dag.FailsRun,
		Group:   "etl.load",
		Code:    &dag.Code{Name: "store", Calls: []string{"acme.put"}, Reads: []dag.Ref{{Node: "fetch"}}, Returns: []dag.Value{dag.Null{}}},
		Pos:     dag.Pos{File: "sales.py", Line: 7, Column: 5},
		Payload: owner{"data"},
	})
	b.AddEdge(dag.Edge{From: "fetch", To: "store", Out: "rows", In: "left", Slot: 1, Label: "daily"})
	b.AddEdge(dag.Edge{From: "fetch", To: "store", In: "right"})
	g, err := b.Build()
	require.NoError(t, err)
	return g
}

func TestJSONVersion1(t *testing.T) {
	want := everything(t)
	sample, err := os.ReadFile("testdata/version1.json")
	require.NoError(t, err)
	written, err := json.MarshalIndent(want, "", "  ")
	require.NoError(t, err)
	assert.Equal(t, string(sample), string(written)+"\n")

	windows := slices.Concat([]byte("\uFEFF"), bytes.ReplaceAll(sample, []byte("\n"), []byte("\r\n")))
	for _, data := range [][]byte{sample, windows} {
		got, err := dag.ParseJSON[owner]("version1.json", data)
		require.NoError(t, err)
		assert.Empty(t, dagtest.Diff(want, got))
		assert.Equal(t, want.Node(1), got.Node(1))
		assert.Equal(t, want.Header(), got.Header())
	}
}

func withUses(g *dag.Graph) *dag.Graph {
	h := g.Header()
	h.Uses = map[string][]dag.Use{"load": {{Kind: "emr", Name: "run_job_flow", Sure: true, Pos: h.Pos}, {Kind: "aws"}}, "": {{Name: "a"}}}
	return g.WithHeader(h)
}

func TestJSONKeepsUses(t *testing.T) {
	want := withUses(everything(t))
	data, err := want.MarshalJSON()
	require.NoError(t, err)
	got, err := dag.ParseJSON[owner]("", data)
	require.NoError(t, err)
	assert.Equal(t, want.Header(), got.Header())
}

// A field that the sample leaves out is one that the JSON form may be losing.
func TestJSONSampleSetsEveryField(t *testing.T) {
	g := everything(t)
	n := g.Node(1)
	for _, v := range []any{
		n, *n.Code, n.Pos, withUses(g).Header(), withUses(g).Header().Uses["load"][0], g.Header().Groups[0], g.Inputs(1)[0],
		n.Attrs.Get("path").(dag.Concat)[1], n.Attrs.Get("hook"), n.Attrs.Get("delay"), n.Attrs.Get("name"),
	} {
		for field, value := range reflect.ValueOf(v).Fields() {
			assert.Equal(t, field.Name == "Origin", value.IsZero(), "%T.%s", v, field.Name)
		}
	}
}

func TestJSONWithinAnotherDocument(t *testing.T) {
	type document struct{ Graph *dag.Graph }
	first, err := json.Marshal(document{everything(t)})
	require.NoError(t, err)
	var read document
	require.NoError(t, json.Unmarshal(first, &read))
	second, err := json.Marshal(read)
	require.NoError(t, err)
	assert.Equal(t, string(first), string(second))
}

func drawValue(t *rapid.T, depth int) dag.Value {
	text := func() string {
		return rapid.OneOf(rapid.String(), rapid.SampledFrom([]string{"$", "$$", "$ref", `"`, "{", ":"})).Draw(t, "text")
	}
	values := func() (list dag.List) {
		for range rapid.IntRange(0, 3).Draw(t, "length") {
			list = append(list, drawValue(t, depth-1))
		}
		return list
	}
	dict := func() (d dag.Dict) {
		for _, v := range values() {
			d = d.With(text(), v)
		}
		return d
	}
	kinds := []func() dag.Value{
		func() dag.Value { return dag.Null{} },
		func() dag.Value { return dag.Int(rapid.Int64().Draw(t, "int")) },
		func() dag.Value { return dag.Float(math.Float64frombits(rapid.Uint64().Draw(t, "bits"))) },
		func() dag.Value { return dag.Float(rapid.Int32().Draw(t, "whole")) },
		func() dag.Value { return dag.String(text()) },
		func() dag.Value { return dag.Ref{Node: text(), Key: text()} },
		func() dag.Value { return dag.Symbol{Module: text(), Name: text()} },
	}
	if depth > 0 {
		kinds = append(kinds,
			func() dag.Value { return values() },
			func() dag.Value { return dict() },
			func() dag.Value { return dag.Join(values()...) },
			func() dag.Value { return dag.Call{Func: dag.Symbol{Name: text()}, Args: values(), Kwargs: dict()} },
			func() dag.Value {
				holes := values()
				return dag.Expr{Lang: text(), Text: slices.Repeat([]string{text()}, len(holes)+1), Holes: holes}
			})
	}
	return kinds[rapid.IntRange(0, len(kinds)-1).Draw(t, "kind")]()
}

func TestJSONReadsBackEqual(t *testing.T) {
	seeded.Check(t, 200, func(t *rapid.T) {
		shape := dagtest.Shape{Nodes: rapid.IntRange(0, 12).Draw(t, "nodes"), Triggers: []dag.TriggerRule{dag.AllSuccess, dag.Always}}
		want := dagtest.Random(rapid.Uint64().Draw(t, "seed"), shape)
		for range 5 {
			want = want.WithHeader(dag.Header{Attrs: want.Header().Attrs.With(rapid.String().Draw(t, "key"), drawValue(t, 3))})
		}
		data, err := want.MarshalJSON()
		require.NoError(t, err)
		got, err := dag.ParseJSON[any]("", data)
		require.NoError(t, err)
		assert.Empty(t, dagtest.Diff(want, got))
		again, err := got.MarshalJSON()
		require.NoError(t, err)
		assert.Equal(t, string(data), string(again))
	})
}

func TestJSONErrorsAreLocated(t *testing.T) {
	const start = `{"version": 1,` + "\n"
	attr := func(value string) string { return start + `"attrs": {"é": ` + value + `}}` }
	for doc, want := range map[string]string{
		``:                                 `1:1: error: unexpected end`,
		`[]`:                               `1:1: error: this release reads only`,
		`{"version": 2, "hyperedges": []}`: `1:13: error: this release reads only`,
		"\xff\xfe{":                        `1:1: error: the document is not UTF-8`,
		start + `}`:                        `2:1: error: invalid character '}'`,
		start + `"name": ""} x`:            `2:13: error: invalid character 'x'`,
		start + `"node": []}`:              `2:9: error: unknown key "node"`,
		start + `"version": 1}`:            `2:1: error: the key "version" is used twice`,
		start + `"nodes": [{"id": 7}]}`:    `2:18: error: expected a string, found 7`,
		start + `"nodes": [{}]}`:           `2:11: error: a node of class "" has no id`,
		start + `"nodes": [{"id": "a"}, {"id": "a"}]}`:                         `2:24: error: the id "a" is used twice`,
		start + `"nodes": [{"id": "a", "trigger": "some"}]}`:                   `2:34: error: unknown trigger rule`,
		start + `"nodes": [{"id": "a", "roles": ["boss"]}]}`:                   `2:33: error: expected one of the roles`,
		start + `"nodes": [{"id": "a", "payload": 1}]}`:                        `2:34: error: the payload cannot be read`,
		start + `"edges": [{"from": "a", "to": "b"}]}`:                         `2:11: error: the edge a -> b names "a"`,
		start + `"nodes": [{"id": "a"}], "edges": [{"from": "a", "to": "a"}]}`: `2:11: error: the dependencies form a cycle`,
		attr(`9223372036854775808`):                                            `2:16: error: expected a whole number of at most 64 bits`,
		attr(`1e999`):                                                          `2:16: error: expected a floating-point number`,
		attr(`{"$set": 1}`):                                                    `2:25: error: unknown kind of value "$set"`,
		attr(`{"$expr": "jinja"}`):                                             `2:16: error: expected one more piece of text than holes`,
		attr(strings.Repeat("[", 2000) + strings.Repeat("]", 2000)):            `2:1014: error: the document is nested more than 1000 levels`,
	} {
		_, err := dag.ParseJSON[owner]("g.json", []byte(doc))
		assert.ErrorContains(t, err, "g.json:"+want)
	}
}

func TestJSONRefusesWhatWouldNotReadBack(t *testing.T) {
	var deep dag.Value = dag.Null{}
	for range 1000 {
		deep = dag.List{deep}
	}
	for want, n := range map[string]dag.Node{
		"not UTF-8":    {Group: "\xff"},
		"nil Value":    {Attrs: dag.Dict{{"k", nil}}},
		"levels deep":  {Attrs: dag.Dict{{"k", deep}}},
		"0 holes":      {Attrs: dag.Dict{{"k", dag.Expr{}}}},
		"its payload":  {Payload: func() {}},
		"trigger rule": {Trigger: 99},
	} {
		n.ID = "a"
		_, err := dagtest.Sketch("", n).MarshalJSON()
		assert.ErrorContains(t, err, `the node "a" has no JSON form`)
		assert.ErrorContains(t, err, want)
	}
}

func FuzzParseJSON(f *testing.F) {
	sample, err := everything(f).MarshalJSON()
	require.NoError(f, err)
	f.Add(sample)
	f.Add([]byte(`{"version":1,"nodes":[{"id":"a"},{"id":"b"}],"edges":[{"from":"b","to":"a"}]}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		g, err := dag.ParseJSON[any]("g.json", data)
		if err != nil {
			require.Positive(t, dag.DiagnosticsOf(err)[0].Pos.Line, "%v", err)
			return
		}
		written, err := g.MarshalJSON()
		require.NoError(t, err)
		again, err := dag.ParseJSON[any]("g.json", written)
		require.NoError(t, err)
		require.Empty(t, dagtest.Diff(g, again))
	})
}
