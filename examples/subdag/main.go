// Subdag fuses each download and the upload that follows it into one copy.
package main

import (
	"context"
	"fmt"
	"log"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/dag/dagtest"
	"github.com/dagmorph/dagmorph/match"
	"github.com/dagmorph/dagmorph/transform"
)

func main() {
	step := func(id, class, url string) dag.Node {
		return dag.Node{ID: id, Class: dag.NewClass(class), Attrs: dag.Dict{}.With("url", dag.String(url))}
	}
	// The second pair cannot be fused, because scan runs between its two steps.
	source := dagtest.Sketch("get_a >> put_a >> report; get_b >> put_b >> report; get_b >> scan >> put_b",
		step("get_a", "Download", "ftp://a"), step("put_a", "Upload", "s3://a"),
		step("get_b", "Download", "ftp://b"), step("put_b", "Upload", "s3://b"))

	fuse := transform.Rule{
		Name:    "fuse",
		Pattern: match.MustCompile("get >> put", match.Vars{"get": match.Class("Download"), "put": match.Class("Upload")}),
		Run: func(rw *transform.Rewriter, m match.Match) error {
			get, put := m.Node("get"), m.Node("put")
			attrs := dag.Dict{}.With("from", get.Attrs.Get("url")).With("to", put.Attrs.Get("url"))
			rw.Add(dag.Node{ID: get.ID, Class: dag.NewClass("Copy"), Attrs: attrs})
			return nil
		},
	}
	result, err := transform.Apply(context.Background(), source, transform.Template{Rules: []transform.Rule{fuse}})
	if err != nil {
		log.Fatal(err)
	}
	for _, n := range result.Graph.Nodes() {
		origins, _ := result.Origin(n.ID)
		fmt.Println(n.ID, n.Attrs, "from", origins)
	}
	fmt.Println(result.Diagnostics)
	fmt.Println(result.Verdict)
}
