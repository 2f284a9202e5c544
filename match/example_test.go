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

// expression returns y = x*1 + 1*x, with each operand in its slot.
func expression() *dag.Graph {
	var b dag.Builder
	add := func(id, class string, operands ...string) {
		b.Add(dag.Node{ID: id, Class: dag.NewClass(class)})
		for slot, operand := range operands {
			b.AddEdge(dag.Edge{From: operand, To: id, In: "arg", Slot: slot})
		}
	}
	add("x", "Input")
	add("1", "One")
	add("left", "Mul", "x", "1")
	add("right", "Mul", "1", "x")
	add("y", "Add", "left", "right")
	g, err := b.Build()
	if err != nil {
		log.Fatal(err)
	}
	return g
}

func printSelected(p *match.Pattern, g *dag.Graph) {
	selection, err := p.Select(context.Background(), g)
	if err != nil {
		log.Fatal(err)
	}
	for _, m := range selection.Matches {
		fmt.Println(m)
	}
}

// Both products are selected, although they share their operands.
func ExampleContext() {
	p := match.MustCompile("x >> mul[0]; one >> mul[1] | x >> mul[1]; one >> mul[0]",
		match.Vars{"x": match.Any(), "one": match.Class("One"), "mul": match.Class("Mul")},
		match.Context("x", "one"))
	printSelected(p, expression())
	// Output:
	// {x: x, mul: left, one: 1}
	// {x: x, mul: right, one: 1}
}

func ExamplePrivate() {
	p := match.MustCompile("build >> test", match.Vars{"build": match.Class("Build"), "test": match.ID("unit")}, match.Private("build"))
	why, err := p.Explain(context.Background(), jobs(), "unit")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(why)
	// Output:
	// unit is not build: that needs a node that has the class Build
	// unit is not test: {build: build, test: unit} would match, but build is private and build is used by fuzz
}

func ExampleCompare() {
	sameSystem := func(a, b dag.Node) bool { return dag.Equal(a.Attrs.Get("os"), b.Attrs.Get("os")) }
	p := match.MustCompile("build >> [a, b]",
		match.Vars{"build": match.Class("Build"), "a": match.Class("Test"), "b": match.Class("Test")},
		match.Context("build"), match.Compare("both run on one system", "a", "b", sameSystem))
	printSelected(p, jobs())
	// Output: {build: build, a: unit, b: fuzz}
}

func ExampleCompile_chain() {
	g := dagtest.Sketch("fetch >> unit >> fuzz >> e2e >> release; lint >> publish",
		job("unit", "ci.Test", "linux"), job("fuzz", "ci.Test", "linux"), job("e2e", "ci.Test", "mac"),
		job("lint", "ci.Test", "linux"), job("release", "ci.Release", "linux"))
	printSelected(match.MustCompile("tests+ >> release?", match.Vars{"tests": match.Class("Test"), "release": match.Class("Release")}), g)
	// Output:
	// {tests: unit .. e2e, release: release}
	// {tests: lint}
}
