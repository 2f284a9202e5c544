package resolve_test

import (
	"fmt"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/resolve"
)

func ExampleAncestral() {
	r := resolve.Ancestral{"Job": {Name: "any job"}, "ci.Test": {Name: "any test"}}
	for _, class := range []dag.Class{dag.NewClass("ci.Fuzz", "ci.Test", "ci.Job"), dag.NewClass("ci.Build", "ci.Job")} {
		t, _ := r.Resolve(dag.Node{Class: class})
		fmt.Println(class, "goes to", t.Name)
	}
	// Output:
	// ci.Fuzz goes to any test
	// ci.Build goes to any job
}

func ExampleCall() {
	r := resolve.Call{"acme.alerts.page": {Name: "pager"}}
	t, ok := r.Resolve(dag.Node{Code: &dag.Code{Name: "check_totals", Calls: []string{"len", "acme.alerts.page"}}})
	fmt.Println(t.Name, ok)
	// Output: pager true
}
