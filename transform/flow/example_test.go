package flow_test

import (
	"fmt"

	"github.com/dagmorph/dagmorph/dag/dagtest"
	"github.com/dagmorph/dagmorph/transform/flow"
)

// Package transform makes the certificate and calls Check after every pass. An
// empty certificate claims that nothing has changed.
func ExampleCheck() {
	verdict, found := flow.Check(dagtest.Sketch("a >> b >> c"), dagtest.Sketch("a >> [b, c]"), flow.Certificate{})
	fmt.Println(verdict)
	fmt.Println(found[0])
	// Output:
	// broken
	// error: the edge b -> c is missing [flow-edges]
}
