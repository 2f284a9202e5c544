package state_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/dagmorph/dagmorph/dag/pipeline"
	"github.com/dagmorph/dagmorph/dag/pipeline/state"
)

func ExampleApplier() {
	dir, _ := os.MkdirTemp("", "example")
	defer os.RemoveAll(dir)
	store, err := state.Open(filepath.Join(dir, "state.db"))
	if err != nil {
		log.Fatal(err)
	}
	defer store.Close()

	raw := &pipeline.ReadConnector{ID: "raw", Container: pipeline.Container{Connection: "warehouse", Table: "orders"}}
	total := &pipeline.Transform{ID: "total", InputIDs: []string{"raw"},
		Operator: pipeline.Operator{SQL: "SELECT SUM(amount) FROM {{ ref('raw') }}"}}
	sales := pipeline.DataService{ID: "sales", Dataflows: []pipeline.Dataflow{{ID: "orders", Components: []pipeline.Component{raw, total}}}}

	ctx, applier := context.Background(), state.Applier{Store: store}
	if _, err := applier.ApplyDataService(ctx, sales); err != nil {
		log.Fatal(err)
	}
	raw.Container.Table = "orders_2025"
	plan, err := applier.ApplyComponent(ctx, "sales", "orders", raw)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(plan)
	// Output:
	// ~ update read connector sales/orders/raw (recomputes its data)
	//     ~ container.table: "orders" -> "orders_2025"
	// * recompute transform sales/orders/total
	//
	// Plan: 0 to create, 1 to update, 0 to delete, 1 to recompute.
}
