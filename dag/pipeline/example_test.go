package pipeline_test

import (
	"context"
	"fmt"
	"log"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/dag/pipeline"
	"github.com/dagmorph/dagmorph/match"
	"github.com/dagmorph/dagmorph/transform"
)

func orders() pipeline.Dataflow {
	return pipeline.Dataflow{ID: "orders", Components: []pipeline.Component{
		&pipeline.ReadConnector{ID: "raw", Container: pipeline.Container{Connection: "warehouse", Table: "raw_orders"}},
		&pipeline.Transform{ID: "paid", InputIDs: []string{"raw"},
			Operator: pipeline.Operator{SQL: "SELECT * FROM {{ ref('raw') }} WHERE paid"}},
		&pipeline.Transform{ID: "total", InputIDs: []string{"paid"}, AssignedPriority: new(10),
			Operator: pipeline.Operator{SQL: "SELECT SUM(amount) FROM {{ ref('paid') }}"}},
	}}
}

func ExampleLink() {
	system, err := pipeline.Link(context.Background(), pipeline.Definitions{
		DataServices: []pipeline.DataService{{ID: "sales", Dataflows: []pipeline.Dataflow{orders()}}},
	})
	if err != nil {
		log.Fatal(err)
	}
	for _, n := range system.Graph().Nodes() {
		fmt.Println(n.ID, system.Priority(n.ID), system.Fingerprint(n.ID)[:8])
	}
	// Output:
	// sales/orders/raw 10 b9d46165
	// sales/orders/paid 10 16c4a430
	// sales/orders/total 10 1779425c
}

// A rule makes a query that has one reader a subquery of that reader.
func ExampleFromGraph() {
	query := match.Func("is SQL on one plain input", func(n dag.Node) bool {
		c, _ := pipeline.ComponentOf(n)
		t, ok := c.(*pipeline.Transform)
		return ok && t.Operator.SQL != "" && len(t.InputIDs) == 1 && len(t.InputConfiguration) == 0
	})
	transformOf := func(n dag.Node) *pipeline.Transform {
		c, _ := pipeline.ComponentOf(n)
		return c.(*pipeline.Transform)
	}
	inline := transform.Rule{
		Name: "inline",
		Pattern: match.MustCompile("inner >> outer", match.Vars{"inner": query, "outer": query}, match.Where("inner has one reader",
			func(m match.Match) bool { return len(m.Graph().Children(m.Index("inner"))) == 1 })),
		Run: func(rw *transform.Rewriter, m match.Match) error {
			inner, outer := transformOf(m.Node("inner")), transformOf(m.Node("outer"))
			outer.InputIDs = inner.InputIDs
			outer.Operator.SQL = pipeline.Code(strings.ReplaceAll(string(outer.Operator.SQL),
				"{{ ref('"+inner.ID+"') }}", "("+string(inner.Operator.SQL)+") AS "+inner.ID))
			rw.Add(pipeline.Node(outer))
			return nil
		},
	}

	g, err := orders().Graph()
	if err != nil {
		log.Fatal(err)
	}
	result, err := transform.Apply(context.Background(), g, transform.Template{Rules: []transform.Rule{inline}})
	if err != nil {
		log.Fatal(err)
	}
	flow, err := pipeline.FromGraph(result.Graph)
	if err != nil {
		log.Fatal(err)
	}
	total := flow.Components[1].(*pipeline.Transform)
	fmt.Println(result.Verdict, len(flow.Components), total.InputIDs)
	fmt.Println(total.Operator.SQL)
	// Output:
	// isomorphic 2 [raw]
	// SELECT SUM(amount) FROM (SELECT * FROM {{ ref('raw') }} WHERE paid) AS paid
}
