package match_test

import (
	"context"
	"fmt"
	"log"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/dag/dagtest"
	"github.com/dagmorph/dagmorph/match"
)

func job(id, class, os string) dag.Node {
	return dag.Node{ID: id, Class: dag.NewClass(class, "ci.Job"), Attrs: dag.Dict{}.With("os", dag.String(os))}
}

func jobs() *dag.Graph {
	return dagtest.Sketch("build >> [unit, fuzz, e2e] >> release",
		job("build", "ci.Build", "linux"), job("release", "ci.Release", "linux"),
		job("unit", "ci.Test", "linux"), job("fuzz", "ci.Test", "linux"), job("e2e", "ci.Test", "mac"))
}

func Example() {
	p := match.MustCompile("build >> test",
		match.Vars{"build": match.Class("Build"), "test": match.Class("Test")},
		match.Where("both run on one system", func(m match.Match) bool {
			return dag.Equal(m.Node("build").Attrs.Get("os"), m.Node("test").Attrs.Get("os"))
		}))
	err := p.Each(context.Background(), jobs(), func(m match.Match) bool {
		fmt.Println(m)
		return true
	})
	if err != nil {
		log.Fatal(err)
	}
	// Output:
	// {build: build, test: unit}
	// {build: build, test: fuzz}
}

func ExampleMatcher() {
	portable := match.And(match.Subclass("ci.Job"), match.Not(match.Attr("os", dag.String("mac"))))
	fmt.Println(portable.Matches(job("unit", "ci.Test", "linux")), portable.Matches(job("e2e", "ci.Test", "mac")))
	// Output: true false
}

func ExamplePattern_Select() {
	p := match.MustCompile("test >> release", match.Vars{"test": match.Attr("os", dag.String("linux")), "release": match.Class("Release")})
	selection, err := p.Select(context.Background(), jobs())
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(selection.Matches)
	fmt.Println(selection.Declined[0])
	// Output:
	// [{test: unit, release: release}]
	// the match {test: fuzz, release: release} is declined: it shares release with the earlier match {test: unit, release: release}
}

func ExamplePattern_Explain() {
	p := match.MustCompile("first >> second", match.Vars{"first": match.Class("Build"), "second": match.Class("Test")}, match.Closed("first"))
	why, err := p.Explain(context.Background(), jobs(), "build")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(why)
	// Output:
	// build is not first: {first: build, second: unit} would match, but first is closed and build has an edge with fuzz
	// build is not second: that needs a node that has the class Test
}
