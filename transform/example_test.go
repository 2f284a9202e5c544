package transform_test

import (
	"context"
	"fmt"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/dag/dagtest"
	"github.com/dagmorph/dagmorph/match"
	"github.com/dagmorph/dagmorph/resolve"
	"github.com/dagmorph/dagmorph/transform"
	"github.com/dagmorph/dagmorph/transform/flow"
)

// forID returns a template that has one transformer, for the node with that id.
func forID(id string, run func(*transform.Rewriter, dag.Node) error) transform.Template {
	return transform.Template{Resolvers: []transform.Resolver{resolve.When(match.ID(id), transform.Transformer{Name: "my-rule", Run: run})}}
}

// show applies t, and prints each edge and the verdict, or else the first error.
func show(g *dag.Graph, t transform.Template) *transform.Result {
	result, err := transform.Apply(context.Background(), g, t)
	if err != nil {
		fmt.Println(dag.DiagnosticsOf(err)[0].Message)
		return result
	}
	for e := range result.Graph.Edges() {
		fmt.Println(e.From, "->", e.To)
	}
	fmt.Println(result.Verdict)
	return result
}

// A node becomes two that run side by side. The engine adds an entry, which
// keeps the id and the trigger rule, and an exit.
func Example() {
	notify := transform.Transformer{Name: "notify", Run: func(rw *transform.Rewriter, n dag.Node) error {
		rw.Add(dag.Node{ID: n.ID + "_mail"}, dag.Node{ID: n.ID + "_chat"})
		return nil
	}}
	source := dagtest.Sketch("build >> alert", dag.Node{ID: "alert", Class: dag.NewClass("ci.Alert"), Trigger: dag.OneFailed})
	result, err := transform.Apply(context.Background(), source, transform.Template{
		Resolvers: []transform.Resolver{resolve.Class{"Alert": notify}},
	})
	if err != nil {
		fmt.Println(err)
		return
	}
	for _, n := range result.Graph.Nodes() {
		fmt.Println(n.ID, n.Trigger)
	}
	fmt.Println(result.Verdict)
	// Output:
	// build all_success
	// alert one_failed
	// alert_mail all_success
	// alert_chat all_success
	// alert_done all_success
	// isomorphic
}

func ExampleRule() {
	show(dagtest.Sketch("build >> pack >> push >> deploy"), transform.Template{Rules: []transform.Rule{{
		Name:    "publish",
		Pattern: match.MustCompile("a >> b", match.Vars{"a": match.ID("pack"), "b": match.ID("push")}),
		Run: func(rw *transform.Rewriter, m match.Match) error {
			rw.Add(dag.Node{ID: m.Node("a").ID + "_and_" + m.Node("b").ID})
			return nil
		},
	}}})
	// Output:
	// build -> pack_and_push
	// pack_and_push -> deploy
	// isomorphic
}

// Without its wires, lint would come to wait for all of the fragment.
func ExampleRewriter_Wire() {
	show(dagtest.Sketch("fetch >> [build, lint]; build >> test"), transform.Template{Rules: []transform.Rule{{
		Name:    "cache",
		Pattern: match.MustCompile("fetch >> build", match.Vars{"fetch": match.ID("fetch"), "build": match.ID("build")}),
		Run: func(rw *transform.Rewriter, m match.Match) error {
			rw.Add(m.Node("fetch"), dag.Node{ID: "restore"}, m.Node("build"))
			rw.Chain("fetch", "restore", "build")
			rw.Wire("fetch", []string{"fetch"}, []string{"fetch"})
			rw.Wire("build", []string{"restore"}, []string{"build"})
			return nil
		},
	}}})
	// Output:
	// fetch -> restore
	// fetch -> lint
	// restore -> build
	// build -> test
	// isomorphic
}

func ExampleRewriter_Waive() {
	tolerant := func(rw *transform.Rewriter, n dag.Node) error {
		n.Trigger = dag.AllDone
		rw.Add(n)
		return nil
	}
	source := dagtest.Sketch("lint >> test")
	show(source, forID("test", tolerant))
	show(source, forID("test", func(rw *transform.Rewriter, n dag.Node) error {
		rw.Waive("lint is advice", flow.TriggerRules, flow.RunState)
		return tolerant(rw, n)
	}))
	// Output:
	// my-rule rewrites test: if lint ends failed, work is done only in the target
	// lint -> test
	// waived
}

func ExampleRewriter_Provide() {
	deploy := dag.Node{ID: "deploy", Attrs: dag.Dict{}.With("host", dag.Ref{Node: "provision"})}
	result := show(dagtest.Sketch("provision >> deploy", deploy), forID("provision", func(rw *transform.Rewriter, n dag.Node) error {
		rw.Provide(dag.Ref{Node: n.ID}, dag.String("localhost"))
		return nil // a fragment without nodes becomes a no-op
	}))
	deploy, _ = result.Graph.Lookup("deploy")
	fmt.Println(deploy.Attrs)
	// Output:
	// provision -> deploy
	// isomorphic
	// {host: "localhost"}
}

func ExampleRewriter_Upstream() {
	show(dagtest.Sketch("fetch >> build >> test"), forID("test", func(rw *transform.Rewriter, _ dag.Node) error {
		for fragment := range rw.Upstream() {
			fmt.Println(fragment.Source, "became", len(fragment.Nodes), "node")
		}
		rw.Keep()
		return nil
	}))
	// Output:
	// [build] became 1 node
	// [fetch] became 1 node
	// fetch -> build
	// build -> test
	// isomorphic
}

func ExampleFact() {
	image := &transform.Fact[string]{Name: "image"}
	build := transform.Transformer{Name: "build", Run: func(rw *transform.Rewriter, n dag.Node) error {
		image.Set(rw, "registry/"+n.ID)
		rw.Keep()
		return nil
	}}
	deploy := transform.Transformer{Name: "deploy", Run: func(rw *transform.Rewriter, n dag.Node) error {
		name, ok, err := image.Get(rw)
		if ok {
			fmt.Println(n.ID, "uses", name)
		}
		rw.Keep()
		return err
	}}
	template := transform.Template{Resolvers: []transform.Resolver{
		resolve.When(match.Or(match.ID("api"), match.ID("web")), build), resolve.When(match.ID("deploy"), deploy),
	}}
	for _, chains := range []string{"api >> test >> deploy", "[api, web] >> deploy"} {
		if _, err := transform.Apply(context.Background(), dagtest.Sketch(chains), template); err != nil {
			fmt.Println(err)
		}
	}
	// Output:
	// deploy uses registry/api
	// error: deploy could take its image from api or from web [ambiguous-fact]
	//   Have it name the one that is meant.
}

func ExampleTemplate_Then() {
	rename := func(from, to string) transform.Template {
		t := forID(from, func(rw *transform.Rewriter, _ dag.Node) error {
			rw.Add(dag.Node{ID: to})
			return nil
		})
		t.Name = "to " + to
		return t
	}
	result := show(dagtest.Sketch("make"), rename("make", "neutral").Then(rename("neutral", "bazel")))
	for _, pass := range result.Passes {
		fmt.Printf("%s: %s became %s\n", pass.Name, pass.Source.Node(0).ID, pass.Target.Node(0).ID)
	}
	// Output:
	// isomorphic
	// to neutral: make became neutral
	// to bazel: neutral became bazel
}

// x - y becomes x + -y.
func ExampleRewriter_Feed() {
	var b dag.Builder
	for _, id := range []string{"x", "y", "sub"} {
		b.Add(dag.Node{ID: id})
	}
	b.AddEdge(dag.Edge{From: "x", To: "sub", In: "arg", Slot: 0})
	b.AddEdge(dag.Edge{From: "y", To: "sub", In: "arg", Slot: 1})
	source, err := b.Build()
	if err != nil {
		fmt.Println(err)
		return
	}
	show(source, transform.Template{Values: true, Rules: []transform.Rule{{
		Pattern: match.MustCompile("sub", match.Vars{"sub": match.ID("sub")}),
		Run: func(rw *transform.Rewriter, m match.Match) error {
			operands := m.Inputs("sub")
			rw.Add(dag.Node{ID: "neg"}, dag.Node{ID: "add"})
			rw.Feed("neg", operands[1])
			rw.Feed("add", operands[0], dag.Edge{From: "neg", In: "arg"})
			return nil
		},
	}}})
	// Output:
	// x -> add
	// y -> neg
	// neg -> add
	// isomorphic
}

func ExampleRewriter_Remove() {
	show(dagtest.Sketch("[build, lint] >> approve >> deploy"), forID("approve", func(rw *transform.Rewriter, _ dag.Node) error {
		rw.Remove()
		return nil
	}))
	// Output:
	// build -> deploy
	// lint -> deploy
	// isomorphic
}
