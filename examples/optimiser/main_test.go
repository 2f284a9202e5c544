package main

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/transform"
	"github.com/dagmorph/dagmorph/transform/flow"
)

func Example() {
	main()
	// Output:
	// Out(Add(Mul(Mul(Neg(Neg(x)), Add(3, -2)), y), Mul(2, 3)))
	// Out(MulAdd(x, y, 6))
	// 14 nodes became 5 and are isomorphic
}

// randomExpression has shared and repeated operands, unused nodes and several
// outputs. Its Sub, which no rule knows, shows a change in the order of operands.
func randomExpression(r *rand.Rand) (*dag.Graph, error) {
	var e expression
	ids := []string{e.variable("x"), e.variable("y"), e.constant(1)}
	recent := func() string { return ids[len(ids)-1-r.IntN(min(len(ids), 4))] }
	for range r.IntN(40) {
		switch class := []string{"Const", "Var", "Neg", "Neg", "Add", "Add", "Mul", "Mul", "Sub", "Out"}[r.IntN(10)]; class {
		case "Const":
			ids = append(ids, e.constant(r.IntN(3)))
		case "Var":
			ids = append(ids, ids[r.IntN(3)])
		case "Neg":
			ids = append(ids, e.op(class, recent()))
		case "Out":
			e.op(class, recent())
		default:
			ids = append(ids, e.op(class, recent(), recent()))
		}
	}
	e.op("Out", ids[len(ids)-1])
	return e.builder.Build()
}

// evaluate returns the value of each output. Integers wrap round, so every rule is exact.
func evaluate(t *testing.T, g *dag.Graph, variables map[dag.Value]dag.Int) map[string]dag.Int {
	arities := map[string]int{"Neg": 1, "Out": 1, "Add": 2, "Sub": 2, "Mul": 2, "MulAdd": 3}
	values, outputs := map[string]dag.Int{}, map[string]dag.Int{}
	for i, n := range g.Nodes() {
		var args []dag.Int
		for slot, e := range g.Inputs(i) {
			require.Equal(t, dag.Edge{From: e.From, To: n.ID, In: "arg", Slot: slot}, e)
			args = append(args, values[e.From])
		}
		require.Len(t, args, arities[n.Class.Name()], n.ID)
		switch n.Class.Name() {
		case "Var":
			values[n.ID] = variables[n.Attrs.Get("value")]
		case "Const":
			values[n.ID] = n.Attrs.Get("value").(dag.Int)
		case "Neg":
			values[n.ID] = -args[0]
		case "Add":
			values[n.ID] = args[0] + args[1]
		case "Sub":
			values[n.ID] = args[0] - args[1]
		case "Mul":
			values[n.ID] = args[0] * args[1]
		case "MulAdd":
			values[n.ID] = args[0]*args[1] + args[2]
		case "Out":
			outputs[n.ID] = args[0]
		default:
			t.Fatalf("%s is a %s", n.ID, n.Class)
		}
	}
	return outputs
}

func TestRandomExpressionsKeepTheirValues(t *testing.T) {
	template, fired := optimiser(), map[string]int{}
	for seed := range uint64(2000) {
		r := rand.New(rand.NewPCG(seed, 0))
		source, err := randomExpression(r)
		require.NoError(t, err)
		result, err := transform.Apply(t.Context(), source, template)
		require.NoError(t, err, "seed %d", seed)
		require.Equal(t, flow.Isomorphic, result.Verdict)

		variables := map[dag.Value]dag.Int{dag.String("x"): dag.Int(r.Int64()), dag.String("y"): dag.Int(r.Int64())}
		require.Equal(t, evaluate(t, source, variables), evaluate(t, result.Graph, variables), "seed %d", seed)
		for i, n := range result.Graph.Nodes() {
			require.True(t, n.Class.Is("Out") || len(result.Graph.Children(i)) > 0, "seed %d: nothing uses %s", seed, n.ID)
		}
		for _, pass := range result.Passes {
			fired[pass.Name] += len(pass.Certificate.Blocks)
		}

		again, err := transform.Apply(t.Context(), result.Graph, transform.Template{Values: true, Rules: template.Rules[:3]})
		require.NoError(t, err)
		require.False(t, again.Changed(), "seed %d: the repeating rules left work undone", seed)
	}
	for _, rule := range template.Rules {
		assert.Greater(t, fired[rule.Name], 100, rule.Name)
	}
}
