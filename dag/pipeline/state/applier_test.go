package state_test

import (
	"context"
	"encoding/json"
	"errors"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/dag/pipeline"
	"github.com/dagmorph/dagmorph/dag/pipeline/state"
)

func read(t testing.TB, path string) pipeline.Definitions {
	defs, err := pipeline.Read(t.Context(), []string{path}, pipeline.ReadOptions{})
	require.NoError(t, err)
	return defs
}

func everything(t testing.TB) pipeline.Definitions { return read(t, "../testdata/everything.yaml") }

// holding returns an applier on a new store that holds the definitions.
func holding(t testing.TB, defs pipeline.Definitions) state.Applier {
	store, err := state.Open(filepath.Join(t.TempDir(), "state.db"))
	require.NoError(t, err)
	t.Cleanup(func() { store.Close() })
	a := state.Applier{Store: store}
	_, err = a.Apply(t.Context(), defs)
	require.NoError(t, err)
	return a
}

func step(id string, inputs ...string) *pipeline.Transform {
	return &pipeline.Transform{ID: id, InputIDs: inputs, Operator: pipeline.Operator{Python: "pass"}}
}

func flow(id string, components ...pipeline.Component) pipeline.Dataflow {
	return pipeline.Dataflow{ID: id, Components: components}
}

func service(flows ...pipeline.Dataflow) pipeline.Definitions {
	return pipeline.Definitions{DataServices: []pipeline.DataService{{ID: "s", Dataflows: flows}}}
}

// outline returns a plan's actions and addresses, or else the error.
func outline(plan *state.Plan, err error) string {
	if err != nil {
		return err.Error()
	}
	var changes []string
	for _, c := range plan.Changes {
		changes = append(changes, string(c.Action)+" "+c.Address)
	}
	return strings.Join(changes, ", ")
}

func TestCreationFollowsDependenciesAndDeletionReversesThem(t *testing.T) {
	reader := flow("a", step("c", "in"))
	reader.DataFeedConnectors = []pipeline.DataFeedConnector{{ID: "in", InputDataServiceID: "s", InputDataflowID: "b", InputDataFeedID: "out"}}
	source := flow("b", step("x", "y"), step("y"))
	source.DataFeeds = []pipeline.DataFeed{{ID: "out", InputID: "x"}}
	source.Groups = []pipeline.Group{{ID: "g", ComponentIDs: []string{"h"}}, {ID: "h", ComponentIDs: []string{"y"}}}
	a := holding(t, pipeline.Definitions{})
	assert.Equal(t, "create s, create s/a, create s/b, create s/b/y, create s/b/x, create s/b/out, create s/a/in, create s/a/c, create s/b/h, create s/b/g",
		outline(a.Apply(t.Context(), service(reader, source))))
	assert.Equal(t, "delete s/b/g, delete s/b/h, delete s/a/c, delete s/a/in, delete s/b/out, delete s/b/x, delete s/b/y, delete s/b, delete s/a, delete s",
		outline(a.Delete(t.Context(), "s")))
}

func TestEachApplierKeepsToItsScope(t *testing.T) {
	ctx := t.Context()
	a := holding(t, service(flow("f", step("a"), step("b", "a")), flow("g")))
	a.DryRun = true
	assert.Equal(t, "create other", outline(a.ApplyDataService(ctx, pipeline.DataService{ID: "other"})))
	assert.Equal(t, "delete s/f/b, delete s/g", outline(a.Apply(ctx, service(flow("f", step("a"))))))
	assert.Equal(t, "delete s/f/b", outline(a.ApplyDataflow(ctx, "s", flow("f", step("a")))))
	assert.Equal(t, "create s/f/c", outline(a.ApplyComponent(ctx, "s", "f", step("c", "b"))))
	assert.Equal(t, "delete s/g", outline(a.Delete(ctx, "s/g")))

	assert.Contains(t, outline(a.ApplyDataflow(ctx, "t", flow("f"))), `the state has no data service "t" [not-stored]`)
	assert.Contains(t, outline(a.ApplyComponent(ctx, "s", "h", step("c"))), `the state has no dataflow "s/h" [not-stored]`)
	assert.Contains(t, outline(a.ApplyComponent(ctx, "s", "f", step("a", "b"))), "[cycle]")
	assert.Contains(t, outline(a.ApplyComponent(ctx, "s", "f", step("c", "z"))), "[unknown-input]")
	assert.Contains(t, outline(a.ApplyComponent(ctx, "s", "f", nil)), "a component is nil")
	assert.Contains(t, outline(a.Delete(ctx, "s/f/a")), "[bad-address]")

	a.NoDelete = true
	assert.Equal(t, "create s/f/c", outline(a.Apply(ctx, service(flow("f", step("c", "b"))))))
}

func TestAnApplicationIsAppliedAsAWhole(t *testing.T) {
	app := func(members ...string) pipeline.Dataflow {
		f := flow("f")
		for _, id := range members {
			f.Components = append(f.Components, step(id))
		}
		f.Groups = []pipeline.Group{{ID: "app", ApplicationID: "simple", ComponentIDs: members}}
		return f
	}
	before, after := app("app__a", "app__b"), app("app__a")
	before.Components = append(before.Components, step("other"))
	after.Partial = true
	assert.Equal(t, "update s/f/app, delete s/f/app__b", outline(holding(t, service(before)).ApplyDataflow(t.Context(), "s", after)))
}

func TestAFeedInUseIsKept(t *testing.T) {
	a := holding(t, everything(t))
	for verb, edit := range map[string]func(*pipeline.DataService){
		"removed":  func(s *pipeline.DataService) { s.Dataflows[0].DataFeeds = nil },
		"removed:": func(s *pipeline.DataService) { s.Dataflows = nil },
		"hidden":   func(s *pipeline.DataService) { s.Dataflows[0].DataFeeds[0].DataServicesSharedWith = nil },
	} {
		shop := everything(t).DataServices[0]
		edit(&shop)
		_, err := a.ApplyDataService(t.Context(), shop)
		assert.ErrorContains(t, err, "everything.yaml:")
		assert.ErrorContains(t, err, "the feed shop/orders/paid_feed cannot be "+verb)
		assert.ErrorContains(t, err, "used by finance/books/paid_in [feed-in-use]")
	}
	assert.Contains(t, outline(a.Delete(t.Context(), "shop")), "[feed-in-use]")

	both := everything(t)
	both.DataServices[0].Dataflows[0].DataFeeds, both.DataServices[1].Dataflows = nil, nil
	assert.Contains(t, outline(a.Apply(t.Context(), both)), "delete finance/books/paid_in, delete shop/orders/paid_feed")
}

func TestOverridesAreUniqueInTheWholeStore(t *testing.T) {
	copied := step("copy")
	copied.FingerprintOverride = "pairs-v1"
	assert.Contains(t, outline(holding(t, everything(t)).Apply(t.Context(), service(flow("f", copied)))), "shop/orders/pairs")
}

func TestApproval(t *testing.T) {
	ctx, refusal := t.Context(), errors.New("no")
	a := holding(t, service(flow("f", step("a"))))
	other := a

	a.Approve = func(*state.Plan) error { return refusal }
	assert.Equal(t, "create s/f/b", outline(a.ApplyComponent(ctx, "s", "f", step("b"))))
	_, err := a.Apply(ctx, service())
	assert.ErrorIs(t, err, refusal)

	a.Approve = func(*state.Plan) error {
		_, err := other.ApplyComponent(ctx, "s", "f", step("unseen"))
		return err
	}
	_, err = a.Apply(ctx, service())
	assert.ErrorIs(t, err, state.ErrStale)
	assert.Empty(t, outline(other.Plan(ctx, service(flow("f", step("a"), step("b"), step("unseen"))))))
}

func TestHowAPlanReads(t *testing.T) {
	before, after := step("a"), step("a")
	before.Operator.Python, before.Description = "1\n2\n3\n4\n5\n", "old"
	after.Operator.Python, after.Name = "1\n2\n3\n\x1b[2Kfour\n5\n", "A"
	before.Parameters, after.Parameters = dag.Dict{{Key: "n", Value: dag.Int(1)}}, dag.Dict{{Key: "n", Value: dag.Float(1)}}
	renamed := step("c")
	renamed.Name = "C"
	a := holding(t, service(flow("f", before, step("b", "a"), step("c"), step("d"))))
	plan, err := a.Plan(t.Context(), service(flow("f", after, step("b", "a"), renamed, step("e"))))
	require.NoError(t, err)
	assert.Equal(t, `~ update transform s/f/a (recomputes its data)
    + name: "A"
    ~ operator.python:
          2
          3
        - 4
        + "\x1b[2Kfour"
          5
    ~ parameters.n: 1 -> 1.0
    - description: "old"
* recompute transform s/f/b
~ update transform s/f/c
    + name: "C"
+ create transform s/f/e
    + operator.python: "pass"
- delete transform s/f/d

Plan: 1 to create, 2 to update, 1 to delete, 1 to recompute.`, plan.String())

	plan.Changes = plan.Changes[1:3]
	text, err := json.Marshal(plan)
	require.NoError(t, err)
	assert.JSONEq(t, `{"version": 1, "changes": [
		{"action": "recompute", "address": "s/f/b", "kind": "transform"},
		{"action": "update", "address": "s/f/c", "kind": "transform", "recomputes": false, "fields": [{"path": "name", "new": "C"}]}]}`, string(text))
}

func TestDamagedRecordsAreNamed(t *testing.T) {
	for _, r := range []state.Record{
		{Address: "s", Kind: pipeline.KindDataService, Definition: `{"id":`},
		{Address: "s", Kind: pipeline.KindDataService, Definition: `{"id":"t"}`},
		{Address: "s", Kind: pipeline.KindDataService, Definition: `{"id":"s","future":1}`},
		{Address: "s/f/a", Kind: pipeline.KindTransform, Definition: `{"id":"a"}`},
	} {
		_, err := state.Snapshot{Records: []state.Record{r}}.Definitions(t.Context())
		assert.ErrorContains(t, err, `"`+r.Address+`" cannot be read`, r.Definition)
	}
}

func TestCancellation(t *testing.T) {
	a := holding(t, service())
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := a.Apply(ctx, everything(t))
	assert.ErrorIs(t, err, context.Canceled)
}
