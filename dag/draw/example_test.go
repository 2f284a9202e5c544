package draw_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/dag/dagtest"
	"github.com/dagmorph/dagmorph/dag/draw"
	"github.com/dagmorph/dagmorph/transform"
)

func ExampleMermaid() {
	g := dagtest.Sketch("build >> [unit, lint] >> notify",
		dag.Node{ID: "unit", Group: "checks"},
		dag.Node{ID: "lint", Group: "checks"},
		dag.Node{ID: "notify", Class: dag.NewClass("ci.Mail"), Trigger: dag.OneFailed})
	fmt.Print(draw.Mermaid(g, draw.Options{Closed: func(dag.Group) bool { return true }}))
	// Output:
	// flowchart LR
	//   n0["build"]
	//   n1[["checks<br>group of 2"]]
	//   n2["notify<br>Mail<br>one_failed"]
	//   n0 --> n1
	//   n1 --> n2
}

func ExamplePage() {
	var template transform.Template // the rules to show at work
	result, _ := transform.Apply(context.Background(), dagtest.Sketch("build >> test"), template)

	// A rewrite that failed is worth a page too: it shows how far it came, and why.
	if err := draw.Page(os.Stdout, "CI", draw.File{Path: "ci.yaml", Results: []*transform.Result{result}}); err != nil {
		log.Fatal(err)
	}
}
