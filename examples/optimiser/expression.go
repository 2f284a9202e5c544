package main

import (
	"fmt"
	"log"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
)

// An expression builds a graph of values. Its methods return the id of the new node.
type expression struct {
	builder dag.Builder
	size    int
}

func (e *expression) node(class string, value dag.Value, operands ...string) string {
	e.size++
	id := fmt.Sprint("n", e.size)
	e.builder.Add(dag.Node{ID: id, Class: dag.NewClass(class), Attrs: dag.Dict{}.With("value", value)})
	for slot, operand := range operands {
		e.builder.AddEdge(dag.Edge{From: operand, To: id, In: "arg", Slot: slot})
	}
	return id
}

func (e *expression) variable(name string) string { return e.node("Var", dag.String(name)) }
func (e *expression) constant(value int) string   { return e.node("Const", dag.Int(value)) }

func (e *expression) op(class string, operands ...string) string {
	return e.node(class, nil, operands...)
}

// sample returns -(-x) * (3 + -2) * y + 2 * 3.
func sample() *dag.Graph {
	var e expression
	x := e.op("Neg", e.op("Neg", e.variable("x")))
	one := e.op("Add", e.constant(3), e.constant(-2))
	product := e.op("Mul", e.op("Mul", x, one), e.variable("y"))
	e.op("Out", e.op("Add", product, e.op("Mul", e.constant(2), e.constant(3))))
	g, err := e.builder.Build()
	if err != nil {
		log.Fatal(err)
	}
	return g
}

// format returns the last node of a graph as nested calls.
func format(g *dag.Graph) (last string) {
	texts := map[string]string{}
	for i, n := range g.Nodes() {
		var operands []string
		for _, e := range g.Inputs(i) {
			operands = append(operands, texts[e.From])
		}
		last = fmt.Sprintf("%s(%s)", n.Class, strings.Join(operands, ", "))
		if value := n.Attrs.Get("value"); value != nil {
			last = strings.Trim(value.String(), `"`)
		}
		texts[n.ID] = last
	}
	return last
}
