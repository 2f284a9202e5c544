package dagtest_test

import (
	"fmt"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/dag/dagtest"
)

func ExampleDiff() {
	want := dagtest.Sketch("fetch >> store >> notify")
	got := dagtest.Sketch("fetch >> [store, notify]")

	// A test prints the whole diff. Its layout is go-cmp's, and may change.
	for line := range strings.Lines(dagtest.Diff(want, got)) {
		if line[0] == '-' || line[0] == '+' {
			fmt.Println(strings.Join(strings.Fields(line), " "))
		}
	}
	// Output:
	// + "fetch >> notify": {},
	// - "store >> notify": {},
}

func ExampleRandom() {
	shape := dagtest.Shape{Nodes: 50, Classes: []dag.Class{dag.NewClass("Fetch"), dag.NewClass("Store")}}
	for seed := range uint64(3) {
		g := dagtest.Random(seed, shape)
		fmt.Println(g.Len(), "nodes of", len(g.Classes()), "classes")
	}
	// Output:
	// 50 nodes of 2 classes
	// 50 nodes of 2 classes
	// 50 nodes of 2 classes
}
