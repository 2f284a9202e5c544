package pictures

import (
	"bytes"
	"context"
	"encoding/xml"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/dag/dagtest"
	"github.com/dagmorph/dagmorph/dag/draw"
	"github.com/dagmorph/dagmorph/internal/oracle"
)

// awkwardTexts returns different printable texts, rich in what DOT, XML, HTML
// and JavaScript give a meaning.
func awkwardTexts(n int) (texts []string) {
	pieces := rapid.SliceOfN(rapid.OneOf(
		rapid.StringMatching(`[!-~éß語🙂]{1,3}`),
		rapid.SampledFrom([]string{
			`"`, `\`, `\N`, `\G`, `\l`, `\n`, `\"`, "&amp;", "&#65;", "&nope;", "<b>", "]]>", "-->", "<!--", "</script>",
			"${x}", "`", "{{.}}", "a -> b", "];", "}", "//", "/*", "%0", "#0", "node",
		})), 1, 6)
	for seed := range n {
		texts = append(texts, fmt.Sprint(strings.Join(pieces.Example(seed), ""), "~", seed, pieces.Example(seed + n)[0]))
	}
	return texts
}

func needGraphviz(t *testing.T) {
	oracle.Program(t, "dot")
}

// shown returns the texts of a picture, by the class of the element around them.
func shown(t *testing.T, g *dag.Graph, options draw.Options) map[string][]string {
	picture, err := draw.SVG(t.Context(), g, options)
	require.NoError(t, err)
	texts, class := map[string][]string{}, ""
	for decoder := xml.NewDecoder(bytes.NewReader(picture)); ; {
		token, err := decoder.Token()
		if err == io.EOF {
			return texts
		}
		require.NoError(t, err)
		start, _ := token.(xml.StartElement)
		for _, attr := range start.Attr {
			if attr.Name.Local == "class" {
				class = attr.Value
			}
		}
		if start.Name.Local == "text" {
			var text string
			require.NoError(t, decoder.DecodeElement(&text, &start))
			texts[class] = append(texts[class], text)
		}
	}
}

func TestTextSurvivesGraphviz(t *testing.T) {
	needGraphviz(t)
	texts := awkwardTexts(300)
	b := dag.Builder{Header: dag.Header{Name: `&nope;"\`}}
	for i, text := range texts {
		b.Add(dag.Node{ID: text, Group: text})
		if i > 0 {
			b.AddEdge(dag.Edge{From: texts[i-1], To: text, Label: text})
		}
	}
	g, err := b.Build()
	require.NoError(t, err)
	got := shown(t, g, draw.Options{})
	assert.ElementsMatch(t, texts, got["node"])
	assert.ElementsMatch(t, texts, got["cluster"])
	assert.ElementsMatch(t, texts[1:], got["edge"])
	assert.Empty(t, shown(t, g, draw.Options{Closed: func(dag.Group) bool { return true }})["cluster"])
}

func TestAnyBytesGiveAPicture(t *testing.T) {
	needGraphviz(t)
	nodes := []dag.Node{{ID: strings.Repeat("long", 50_000)}, {ID: "\uffff"}, {ID: "graph"}, {ID: "-1.5"}}
	for b := range 256 {
		nodes = append(nodes, dag.Node{ID: string([]byte{'x', byte(b)})})
	}
	assert.Len(t, shown(t, dagtest.Sketch("", nodes...), draw.Options{})["node"], len(nodes))
}

func TestSVGHonoursItsContext(t *testing.T) {
	needGraphviz(t)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := draw.SVG(ctx, dagtest.Sketch("a"), draw.Options{})
	assert.ErrorIs(t, err, context.Canceled)
}
