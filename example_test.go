package dagmorph_test

import (
	"context"
	"fmt"
	"log"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/resolve"
	"github.com/dagmorph/dagmorph/transform"
)

// Every upload gets a scan before it. The engine joins the new nodes to their
// surroundings, and the checker confirms that the flow is as it was.
func Example() {
	var b dag.Builder
	b.Add(dag.Node{ID: "compile"})
	b.Add(dag.Node{ID: "publish", Class: dag.NewClass("Upload")})
	b.Add(dag.Node{ID: "announce"})
	b.Chain("compile", "publish", "announce")
	source, err := b.Build()
	if err != nil {
		log.Fatal(err)
	}

	scanFirst := transform.Transformer{Name: "scan-first", Run: func(rw *transform.Rewriter, upload dag.Node) error {
		scan := dag.Node{ID: rw.NewID(upload.ID + "_scan"), Class: dag.NewClass("Scan")}
		rw.Add(scan, upload)
		rw.Chain(scan.ID, upload.ID)
		return nil
	}}
	result, err := transform.Apply(context.Background(), source, transform.Template{
		Resolvers: []transform.Resolver{resolve.Class{"Upload": scanFirst}},
	})
	if err != nil {
		log.Fatal(err)
	}

	for e := range result.Graph.Edges() {
		fmt.Println(e.From, ">>", e.To)
	}
	fmt.Println(result.Verdict)
	// Output:
	// compile >> publish_scan
	// publish_scan >> publish
	// publish >> announce
	// isomorphic
}
