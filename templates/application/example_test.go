package application_test

import (
	"context"
	"fmt"
	"log"
	"testing/fstest"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/dag/pipeline"
	"github.com/dagmorph/dagmorph/templates/application"
)

func show(expander application.Expander, app *pipeline.Application) {
	flow := pipeline.Dataflow{ID: "orders", Components: []pipeline.Component{app}}
	defs, _, err := expander.Expand(context.Background(), pipeline.Definitions{
		DataServices: []pipeline.DataService{{ID: "shop", Dataflows: []pipeline.Dataflow{flow}}},
	})
	if err != nil {
		log.Fatal(err)
	}
	for _, c := range defs.DataServices[0].Dataflows[0].Components {
		t := c.(*pipeline.Transform)
		fmt.Println(t.ID, t.InputIDs, t.Operator.SQL)
	}
}

func ExampleKind() {
	count := func(_ context.Context, in *application.Instance) ([]pipeline.Component, error) {
		table, ok := in.Config.Get("table").(dag.String)
		if !ok {
			return nil, fmt.Errorf("the config names no table")
		}
		input := in.Input(string(table), "")
		return []pipeline.Component{&pipeline.Transform{
			ID: in.Member("rows"), InputIDs: []string{input},
			Operator: pipeline.Operator{SQL: pipeline.Code("SELECT COUNT(*) FROM {{ ref('" + input + "') }}")},
		}}, nil
	}
	show(application.Expander{Kinds: map[string]application.Kind{"count": count}},
		&pipeline.Application{ID: "size", ApplicationID: "count", Config: dag.Dict{{Key: "table", Value: dag.String("raw")}}})
	// Output: size__rows [raw] SELECT COUNT(*) FROM {{ ref('raw') }}
}

func ExampleTemplates() {
	templates := fstest.MapFS{"once.sql": {Data: []byte("SELECT DISTINCT * FROM {{ ref(table) }}")}}
	parameters := dag.Dict{{Key: "table", Value: dag.String("raw")}}
	show(application.Expander{Kinds: map[string]application.Kind{"distinct": application.Templates(templates)}},
		&pipeline.Application{ID: "clean", ApplicationID: "distinct", Config: dag.Dict{{Key: "parameters", Value: parameters}}})
	// Output: clean__once [raw] SELECT DISTINCT * FROM {{ ref('raw') }}
}
