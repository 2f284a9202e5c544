package draw_test

import (
	"html"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/dag/dagtest"
	"github.com/dagmorph/dagmorph/dag/draw"
	"github.com/dagmorph/dagmorph/internal/dev/seeded"
)

func nested() *dag.Graph {
	return dagtest.Sketch("start >> [a, b] >> c >> end",
		dag.Node{ID: "start", Role: dag.Branch}, dag.Node{ID: "a", Group: "inner"}, dag.Node{ID: "b", Group: "inner"},
		dag.Node{ID: "c", Group: "outer"}, dag.Node{ID: "end", Role: dag.Noop},
	).WithHeader(dag.Header{Groups: []dag.Group{{ID: "inner", Parent: "outer"}}})
}

func closing(id string) draw.Options {
	return draw.Options{Closed: func(g dag.Group) bool { return g.ID == id }, TopDown: true}
}

func TestGroupsOpenAndClosed(t *testing.T) {
	assert.Equal(t, `flowchart TB
  n0{{"start"}}
  n3(["end"])
  subgraph g2["outer"]
    n1[["inner<br>group of 2"]]
    n2["c"]
  end
  n0 --> n1
  n1 --> n2
  n2 --> n3
`, draw.Mermaid(nested(), closing("inner")))

	assert.Equal(t, `flowchart TB
  n0{{"start"}}
  n1[["outer<br>group of 3"]]
  n2(["end"])
  n0 --> n1
  n1 --> n2
`, draw.Mermaid(nested(), closing("outer")))

	assert.Contains(t, draw.DOT(nested(), draw.Options{}), `
  subgraph cluster_2 {
    label="outer";
    "c" [label="c"];
    subgraph cluster_1 {
      label="inner";
      "a" [label="a"];
      "b" [label="b"];
    }
  }
`)
}

func TestGroupsThatHoldEachOther(t *testing.T) {
	g := nested().WithHeader(dag.Header{Groups: []dag.Group{{ID: "inner", Parent: "outer"}, {ID: "outer", Parent: "inner"}}})
	assert.Equal(t, 2, strings.Count(draw.Mermaid(g, draw.Options{}), "subgraph"))
}

func TestPortsAndLabels(t *testing.T) {
	var b dag.Builder
	b.Add(dag.Node{ID: "a"})
	b.Add(dag.Node{ID: "b"})
	b.AddEdge(dag.Edge{From: "a", To: "b", Out: "rows", In: "left", Slot: 1, Label: "daily"})
	b.AddEdge(dag.Edge{From: "a", To: "b", In: "right"})
	g, err := b.Build()
	require.NoError(t, err)
	assert.Contains(t, draw.DOT(g, draw.Options{}), `
  "a" -> "b" [label="daily: rows → left[1]"];
  "a" -> "b" [label="right"];
`)
	assert.Contains(t, draw.Mermaid(g, draw.Options{}), `n0 -->|"right"| n1`)
}

func TestUnprintableAndLongText(t *testing.T) {
	g := dagtest.Sketch("", dag.Node{ID: "a\x00\n\xff\u202e"}, dag.Node{ID: strings.Repeat("é", 5000) + "end"})
	picture := draw.DOT(g, draw.Options{})
	assert.Contains(t, picture, "\"#0\" [label=\"a␀␊\ufffd\ufffd\"]")
	assert.Contains(t, picture, `"#1" [label="`+strings.Repeat("é", 100)+"…"+strings.Repeat("é", 96)+`end"]`)
}

func TestMermaidTextStaysText(t *testing.T) {
	label := regexp.MustCompile(`^flowchart LR\n  n0\["((?:[\pL\p{Nd}_. -]|#\d+;)+)"\]\n$`)
	pieces := rapid.OneOf(
		rapid.StringMatching(`[\pL\pN\pP\pS ]{1,4}`),
		rapid.SampledFrom([]string{`"]`, "direction TB", "#quot;", "<b>", "%%", "`", "$$", "fa:fa-user", "__", "1. "}))
	seeded.Check(t, 200, func(t *rapid.T) {
		id := strings.Join(rapid.SliceOfN(pieces, 1, 8).Draw(t, "id"), "")
		found := label.FindStringSubmatch(draw.Mermaid(dagtest.Sketch("", dag.Node{ID: id}), draw.Options{}))
		require.NotNil(t, found)
		assert.NotRegexp(t, `direction\s|__|\. `, found[1])
		assert.Equal(t, id, html.UnescapeString(strings.ReplaceAll(found[1], "#", "&#")))
	})
}

func TestSVGWithoutGraphviz(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	_, err := draw.SVG(t.Context(), nested(), draw.Options{})
	assert.ErrorContains(t, err, `"dot" is not on PATH [graphviz-missing]`)
	assert.ErrorContains(t, err, "Install Graphviz")
}
