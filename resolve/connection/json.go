package connection

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/dag/pipeline"
	"github.com/dagmorph/dagmorph/internal/files/jsonfile"
)

// transformersKey holds the transformers of a pipeline.
const transformersKey = "latest"

// A Resolved is a pipeline in which no connection is a DATASET.
type Resolved struct {
	// JSON is the pipeline as standard JSON, with every other field as it was.
	JSON []byte
	// Graph has a node for each transformer, whose class is the template's uid. A
	// dataset is an edge from port to port, with its type as the label.
	Graph *dag.Graph
}

// JSON resolves a pipeline in JSON, which may have comments and trailing commas.
// Its scope is its "uid", or else its "id", or else its "name". The path only
// names it in messages. The error is that of the context, or else a
// [dag.Diagnostics] with every fault.
func (r Resolver) JSON(ctx context.Context, path string, data []byte) (Resolved, error) {
	root, err := jsonfile.Parse(path, data)
	if err != nil {
		return Resolved{}, err
	}
	var f faults
	list := root.Get(transformersKey)
	if !f.expect(root, "a pipeline", jsonfile.Object) || !f.expect(list, `"`+transformersKey+`"`, jsonfile.Array) {
		return Resolved{}, f.Diagnostics
	}
	nodes := list.Items()
	uses, taken := make([]use, len(nodes)), map[string]bool{}
	for i, n := range nodes {
		u := f.use(n)
		for taken[u.id] { // names need not differ
			u.id = fmt.Sprintf("%s #%d", u.id, i+1)
		}
		uses[i], taken[u.id] = u, true
	}
	if err := f.Err(); err != nil {
		return Resolved{}, err
	}
	name := root.Get("name").Text()
	if err := r.resolve(ctx, cmp.Or(root.Get("uid").Text(), root.Get("id").Text(), name), uses); err != nil {
		return Resolved{}, err
	}
	g, err := graphOf(name, uses)
	if err != nil {
		return Resolved{}, err
	}
	for i, u := range uses {
		store(nodes[i].Get("inputs"), u.Inputs)
		store(nodes[i].Get("outputs"), u.Outputs)
	}
	return Resolved{root.JSON(), g}, nil
}

func (f *faults) use(n jsonfile.Node) use {
	if !f.expect(n, "a transformer", jsonfile.Object) {
		return use{}
	}
	t := &pipeline.Transformer{UID: f.text(n, "uid"), Inputs: f.connections(n, "inputs"), Outputs: f.connections(n, "outputs")}
	for _, m := range f.members(n, "configuration") {
		if m.Value.Kind() != jsonfile.Null { // only its presence matters
			t.Configuration = append(t.Configuration, dag.Entry{Key: m.Key, Value: dag.String(m.Value.Text())})
		}
	}
	return use{cmp.Or(n.Get("name").Text(), t.UID), t, func(path ...string) dag.Pos {
		field := n
		for _, key := range path {
			field = field.Get(key)
		}
		return field.Pos()
	}}
}

func (f *faults) connections(transformer jsonfile.Node, side string) map[string]pipeline.Connection {
	connections := map[string]pipeline.Connection{}
	for _, m := range f.members(transformer, side) {
		if f.expect(m.Value, "the connection of "+m.Key, jsonfile.Object) {
			connections[m.Key] = pipeline.Connection{ConnType: f.text(m.Value, "conn_type"), Ref: f.text(m.Value, "ref")}
		}
	}
	return connections
}

func store(side jsonfile.Node, connections map[string]pipeline.Connection) {
	for _, m := range side.Members() {
		m.Value.Get("conn_type").SetText(connections[m.Key].ConnType)
		m.Value.Get("ref").SetText(connections[m.Key].Ref)
	}
}

// graphOf joins each output to the inputs that have its type and ref.
func graphOf(name string, uses []use) (*dag.Graph, error) {
	b := dag.Builder{Header: dag.Header{Name: name}}
	producers := map[pipeline.Connection][]dag.Edge{}
	for _, u := range uses {
		b.Add(dag.Node{ID: u.id, Class: dag.NewClass(u.UID), Pos: u.at()})
		for _, port := range slices.Sorted(maps.Keys(u.Outputs)) {
			c := u.Outputs[port]
			producers[c] = append(producers[c], dag.Edge{From: u.id, Out: port, Label: c.ConnType})
		}
	}
	for _, u := range uses {
		for _, port := range slices.Sorted(maps.Keys(u.Inputs)) {
			for _, e := range producers[u.Inputs[port]] {
				e.To, e.In = u.id, port
				b.AddEdge(e)
			}
		}
	}
	return b.Build()
}
