package pictures

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/dag/dagtest"
	"github.com/dagmorph/dagmorph/dag/draw"
	"github.com/dagmorph/dagmorph/match"
	"github.com/dagmorph/dagmorph/transform"
)

const (
	before = `[aria-label="Before"] `
	after  = `[aria-label="After"] `
)

func node(id, class string) dag.Node { return dag.Node{ID: id, Class: dag.NewClass(class)} }

// rewrite fuses each Fetch and its Store into a Copy, and then has each Copy verified.
func rewrite(t *testing.T, g *dag.Graph) *transform.Result {
	result, err := transform.Apply(t.Context(), g, transform.Template{Rules: []transform.Rule{{
		Name:    "fuse",
		Pattern: match.MustCompile("fetch >> store", match.Vars{"fetch": match.Class("Fetch"), "store": match.Class("Store")}),
		Run: func(rw *transform.Rewriter, m match.Match) error {
			rw.Add(dag.Node{ID: m.Node("fetch").ID, Class: dag.NewClass("acme.Copy"), Attrs: m.Node("fetch").Attrs})
			return nil
		},
	}, {
		Name:    "verify",
		Pattern: match.MustCompile("copy", match.Vars{"copy": match.Class("Copy")}),
		Run: func(rw *transform.Rewriter, m match.Match) error {
			n := m.Node("copy")
			rw.Add(n, node(n.ID+"_check", "acme.Verify"))
			rw.Chain(n.ID, n.ID+"_check")
			if n.ID == "get_north" {
				rw.Waive("the copy is read a second time")
			}
			return nil
		},
	}}})
	require.NoError(t, err)
	return result
}

func sales(t *testing.T) draw.File {
	north := node("get_north", "acme.Fetch")
	north.Attrs = dag.Dict{}.With("url", dag.String("s3://sales/north"))
	north.Pos = dag.Pos{File: "sales.py", Line: 12, Column: 5}
	g := dagtest.Sketch("start >> get_north >> put_north >> report; start >> get_south >> put_south >> report; start >> report >> alert",
		dag.NewNoop("start"), north, node("put_north", "acme.Store"), node("get_south", "acme.Fetch"), node("put_south", "acme.Store"),
		node("report", "acme.Report"), dag.Node{ID: "alert", Class: dag.NewClass("acme.Page"), Trigger: dag.OneFailed})
	return draw.File{Path: "sales.py", Status: "converted", Results: []*transform.Result{rewrite(t, g.WithHeader(dag.Header{Name: "sales"}))}}
}

func TestPage(t *testing.T) {
	b := startBrowser(t)
	for _, test := range []struct {
		name string
		run  func(*testing.T, *browser)
	}{
		{"mouse", choosingLightsWhatATaskBecame}, {"keyboard", keyboardIsEnough}, {"files", severalFiles},
		{"large", fiveHundredTasks}, {"text", textStaysText}, {"example", theExampleOnHDInsight},
		{"overview", overviewAgreesWithTheReport}, {"written", afterIsWhatWasWritten}, {"refused", refusedOpensOnItsCause},
		{"whole", nothingIsCutButSecrets}, {"markup", codeStaysText}, {"assess", assessmentAgreesWithItsJSON},
	} {
		t.Run(test.name, func(t *testing.T) { test.run(t, b) })
	}
}

func choosingLightsWhatATaskBecame(t *testing.T, b *browser) {
	b.open(t, "house style", sales(t))
	assert.Equal(t, []string{"converted", "waived"}, b.texts(t, "h2 ~ .badge"))
	assert.Equal(t, []string{"fuse", "verify"}, b.texts(t, ".passes code"))
	assert.ElementsMatch(t, []string{"get_north", "put_north", "get_south", "put_south"}, b.texts(t, before+".changed b"))

	b.click(t, before+`[title="put_north"]`)
	assert.Equal(t, []string{"get_north", "put_north"}, b.texts(t, before+".lit b"))
	assert.Equal(t, []string{"get_north", "get_north_check"}, b.texts(t, after+".lit b"))
	assert.Equal(t, []string{"put_north, with get_north, became get_north, get_north_check by the rules fuse, verify."}, b.texts(t, ".story"))
	assert.Contains(t, b.texts(t, ".details dd"), `"s3://sales/north"`)
	b.screenshot(t, "chosen")

	b.click(t, after+`[title="report"]`)
	assert.Equal(t, []string{"report is unchanged."}, b.texts(t, ".story"))
	assert.Equal(t, []string{"report"}, b.texts(t, before+".lit b"))

	b.click(t, `[data-pass="1"]`)
	assert.NotContains(t, b.texts(t, before+".task b"), "put_south")
	b.click(t, after+`[title="get_south_check"]`)
	assert.Equal(t, []string{"get_south_check, with get_south, came from get_south by the rule verify."}, b.texts(t, ".story"))

	assert.Contains(t, b.texts(t, ".diagnostics")[0], "the copy is read a second time")
	b.click(t, ".diagnostics button")
	assert.Equal(t, []string{"get_north"}, b.texts(t, `.task[aria-pressed="true"] b`))
}

func keyboardIsEnough(t *testing.T, b *browser) {
	b.open(t, "house style", sales(t))
	focused := func() string {
		return eval[string](t, b, `document.activeElement.closest(".pane")?.ariaLabel + " " + document.activeElement.title`)
	}
	// Three passes, the search field and three zoom buttons come first.
	b.press(t, "Tab", "Tab", "Tab", "Tab", "Tab", "Tab", "Tab", "Tab", "Enter")
	assert.Equal(t, "Before start", focused())
	assert.Equal(t, []string{"start"}, b.texts(t, after+".lit b"))
	b.press(t, "ArrowRight", "ArrowRight", "ArrowDown")
	assert.Equal(t, "Before put_south", focused())
	b.press(t, "Tab", "Tab", "Tab", "Tab")
	assert.Equal(t, "After get_south", focused())
	b.press(t, "End", "ArrowUp")
	assert.Equal(t, "After report", focused())
	b.press(t, "Escape")
	assert.Empty(t, b.texts(t, ".task.lit"))
}

func severalFiles(t *testing.T, b *browser) {
	refusal := dag.Errorf(dag.Pos{File: "old.py", Line: 3, Column: 1}, "cycle", "the dependencies form a cycle").WithRemedy("Remove one.")
	two := sales(t)
	two.Results = append(two.Results, rewrite(t, dagtest.Sketch("").WithHeader(dag.Header{Name: "empty"})))
	b.open(t, "dags/ to house style", two, draw.File{Path: "old.py", Status: "refused", Diagnostics: dag.Diagnostics{refusal}})
	assert.Equal(t, []string{"waived", "isomorphic", "refused"}, b.texts(t, "nav .badge"))
	assert.Equal(t, []string{"sales"}, b.texts(t, "h2"))
	call[any](t, b, "Emulation.setEmulatedMedia", object{"features": []object{{"name": "prefers-color-scheme", "value": "dark"}}})
	b.screenshot(t, "dark")
	call[any](t, b, "Emulation.setEmulatedMedia", object{})

	for i, name := range []string{"empty", "old.py"} {
		b.follow(t, fmt.Sprintf("nav a:nth-child(%d)", i+2))
		assert.Equal(t, []string{name}, b.texts(t, "h2"))
	}
	assert.Contains(t, b.texts(t, ".cause code"), "old.py:3:1")
	b.screenshot(t, "refused")
}

func fiveHundredTasks(t *testing.T, b *browser) {
	g := dagtest.Random(3, dagtest.Shape{Nodes: 500, Reach: 25, MaxParents: 2, Classes: []dag.Class{
		dag.NewClass("acme.Fetch"), dag.NewClass("acme.Copy"), dag.NewClass("acme.Report"),
	}})
	result := rewrite(t, g)
	b.open(t, "large", draw.File{Path: "large.py", Results: []*transform.Result{result}})
	assert.Len(t, b.texts(t, before+".task"), 500)
	assert.Len(t, b.texts(t, after+".task"), result.Graph.Len())

	var last string
	for _, n := range g.Nodes() {
		if n.Class.ShortName() == "Copy" && len(n.ID) == len("n499") {
			last = n.ID
		}
	}
	b.click(t, ".find")
	b.press(t, strings.Split(last, "")...)
	became, _ := result.Became(last)
	assert.Equal(t, became, b.texts(t, after+".lit b"))
	assert.Equal(t, []bool{true, true, true}, eval[[]bool](t, b, all(".task.lit")+`.map((task) => {
		const box = task.getBoundingClientRect();
		return box.height > 30 && task.contains(document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2));
	})`), "each lit task is in view, at a legible size")
	b.screenshot(t, "large")

	b.click(t, after+".fit")
	assert.True(t, eval[bool](t, b, `{ const v = `+all(after+".viewport")+`[0]; v.scrollHeight <= v.clientHeight && v.scrollWidth <= v.clientWidth }`))
	b.screenshot(t, "fitted")

	// Many ids start with this one.
	b.enter(t, ".find", "n4")
	assert.Equal(t, []string{"n4"}, b.texts(t, `.task[aria-pressed="true"] b`))
	assert.Greater(t, eval[float64](t, b, all(after+".lit.task")+`[0].getBoundingClientRect().height`), 30.0, "a search undoes Fit")
}

func textStaysText(t *testing.T, b *browser) {
	texts := awkwardTexts(60)
	var nodes []dag.Node
	var file draw.File
	for _, text := range texts {
		nodes = append(nodes, dag.Node{ID: text, Attrs: dag.Dict{}.With(text, dag.Null{})})
		file.Diagnostics = append(file.Diagnostics, dag.Diagnostic{Severity: dag.Severity(text), Node: text, Remedy: text})
	}
	const name = `"></title></script><img src=x onerror=alert(1)><!--<script>`
	file.Path, file.Status = name, name
	file.Results = []*transform.Result{rewrite(t, dagtest.Sketch("", nodes...).WithHeader(dag.Header{Name: name}))}
	b.open(t, name, file)
	assert.Equal(t, name, eval[string](t, b, "document.title"))
	assert.Equal(t, []string{name}, b.texts(t, "h2"))
	assert.Equal(t, texts, b.texts(t, after+".task b"))
	assert.Equal(t, texts, b.texts(t, ".diagnostics button"))
	assert.Equal(t, texts, b.texts(t, ".diagnostics p.muted"))
	assert.Equal(t, texts, eval[[]string](t, b, all(before+".task")+`.map((task) => (task.click(), document.querySelector(".details dt:last-of-type").textContent))`))
	assert.Empty(t, b.texts(t, "img"))
}
