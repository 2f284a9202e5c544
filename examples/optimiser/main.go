// Optimiser simplifies an arithmetic expression with four rules.
package main

import (
	"context"
	"fmt"
	"log"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/match"
	"github.com/dagmorph/dagmorph/transform"
)

func optimiser() transform.Template {
	constant, neg, add, mul := match.Class("Const"), match.Class("Neg"), match.Class("Add"), match.Class("Mul")
	constants := match.MustCompile("a >> op[0]; b >> op[1]",
		match.Vars{"a": constant, "b": constant, "op": match.Or(add, mul)}, match.Context("a", "b"))
	timesOne := match.MustCompile("one >> mul[1]",
		match.Vars{"one": match.And(constant, match.Attr("value", dag.Int(1))), "mul": mul}, match.Context("one"))
	twoNegs := match.MustCompile("inner >> outer", match.Vars{"inner": neg, "outer": neg}, match.Context("inner"))
	mulAdd := match.MustCompile("mul >> add[0]; other >> add[1]",
		match.Vars{"mul": mul, "other": match.Any(), "add": add}, match.Context("other"), match.Private("mul"))
	return transform.Template{Values: true, Live: match.Class("Out"), Rules: []transform.Rule{
		{Name: "fold", Pattern: constants, Run: fold, Repeat: true},
		{Name: "times-one", Pattern: timesOne, Run: skipProduct, Repeat: true},
		{Name: "two-negs", Pattern: twoNegs, Run: skipNegs, Repeat: true},
		{Name: "mul-add", Pattern: mulAdd, Run: fuse},
	}}
}

// fold turns 2 + 3 into 5, and 2 * 3 into 6.
func fold(rw *transform.Rewriter, m match.Match) error {
	a, b := m.Node("a").Attrs.Get("value").(dag.Int), m.Node("b").Attrs.Get("value").(dag.Int)
	value := a + b
	if m.Node("op").Class.Is("Mul") {
		value = a * b
	}
	rw.Add(dag.Node{ID: m.Node("op").ID, Class: dag.NewClass("Const"), Attrs: dag.Dict{}.With("value", value)})
	rw.Drop(m.Inputs("op")...)
	return nil
}

// skipProduct turns x * 1 into x.
func skipProduct(rw *transform.Rewriter, m match.Match) error {
	rw.Replace(m.Node("mul").ID, m.Inputs("mul")[0])
	rw.Drop(m.Inputs("mul")[1])
	return nil
}

// skipNegs turns -(-x) into x. The inner negation is swept away unless another node uses it.
func skipNegs(rw *transform.Rewriter, m match.Match) error {
	rw.Replace(m.Node("outer").ID, m.Inputs("inner")[0])
	rw.Drop(m.Inputs("outer")...)
	return nil
}

// fuse turns x * y + z into MulAdd(x, y, z).
func fuse(rw *transform.Rewriter, m match.Match) error {
	fused := dag.Node{ID: m.Node("add").ID, Class: dag.NewClass("MulAdd")}
	rw.Add(fused)
	rw.Feed(fused.ID, m.Inputs("mul")[0], m.Inputs("mul")[1], m.Inputs("add")[1])
	return nil
}

func main() {
	source := sample()
	result, err := transform.Apply(context.Background(), source, optimiser())
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(format(source))
	fmt.Println(format(result.Graph))
	fmt.Println(source.Len(), "nodes became", result.Graph.Len(), "and are", result.Verdict)
}
