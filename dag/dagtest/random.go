package dagtest

import (
	"math/rand/v2"
	"strconv"

	"github.com/dagmorph/dagmorph/dag"
)

// A Shape says what kind of graph [Random] makes.
type Shape struct {
	// Nodes is the number of nodes. Their ids are n0, n1 and so on.
	Nodes int
	// MaxParents is the most parents that a node has; 0 means 3.
	MaxParents int
	// Reach, if not 0, is how many of the nodes before it a node chooses its
	// parents from. A small Reach makes a deep, narrow graph.
	Reach int
	// Classes and Triggers are drawn from evenly; list one twice to favour it.
	Classes  []dag.Class
	Triggers []dag.TriggerRule
}

// Random returns a graph of the given shape. The same seed gives the same
// graph. The numbers in its ids say nothing of the nodes' order, so code that
// depends on them shows its fault.
func Random(seed uint64, shape Shape) *dag.Graph {
	rng := rand.New(rand.NewPCG(seed, seed))
	if shape.MaxParents == 0 {
		shape.MaxParents = 3
	}
	var b dag.Builder
	for i := range shape.Nodes {
		b.Add(dag.Node{ID: "n" + strconv.Itoa(i), Class: pick(rng, shape.Classes), Trigger: pick(rng, shape.Triggers)})
	}
	order := rng.Perm(shape.Nodes)
	for i := 1; i < len(order); i++ {
		earlier := order[:i]
		if 0 < shape.Reach && shape.Reach < i {
			earlier = earlier[i-shape.Reach:]
		}
		for range rng.IntN(shape.MaxParents + 1) {
			b.Link(dag.Handle(pick(rng, earlier)), dag.Handle(order[i]))
		}
	}
	return mustBuild(&b)
}

// pick returns one of choices, or the zero value if there is none.
func pick[T any](rng *rand.Rand, choices []T) (choice T) {
	if len(choices) > 0 {
		choice = choices[rng.IntN(len(choices))]
	}
	return choice
}
