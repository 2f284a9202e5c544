package pipeline

import (
	"cmp"
	"slices"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/pipeline/codec"
)

// FromGraph returns the dataflow that a graph stands for. It undoes
// [Dataflow.Graph], also after a rewrite: the edges decide what a node's inputs
// are, and [dag.Node.Group] decides its group. Where another node has taken an
// input's place, the input's configuration and each {{ ref('id') }} follow. A
// no-op with one input, which a rule leaves where it removes a node, passes that
// input on.
func FromGraph(g *dag.Graph) (Dataflow, error) {
	var (
		flow   Dataflow
		d      codec.Decoder
		header = g.Header()
	)
	fields := header.Attrs.Without(orderAttr, partialAttr).With("id", dag.String(header.Name))
	faults := dag.DiagnosticsOf(d.DecodeValue(fields, header.Pos, &flow))
	flow.Origin.Pos, flow.Partial = header.Pos, header.Attrs.Get(partialAttr) == dag.Bool(true)
	members, passed := map[string][]string{}, passedOn(g)
	for _, i := range listedOrder(g) {
		n := g.Node(i)
		if _, ok := passed[n.ID]; ok {
			continue
		}
		definition, err := definitionOf(n, &d)
		if err == nil {
			err = setInputs(partOf(definition), inputEdges(g, i, passed))
		}
		faults = append(faults, dag.DiagnosticsOf(err)...)
		switch definition := definition.(type) {
		case *DataFeed:
			flow.DataFeeds = append(flow.DataFeeds, *definition)
		case *DataFeedConnector:
			flow.DataFeedConnectors = append(flow.DataFeedConnectors, *definition)
		case Component:
			flow.Components = append(flow.Components, definition)
		}
		members[n.Group] = append(members[n.Group], n.ID)
	}
	groups, err := groupsOf(header, members, &d)
	flow.Groups = groups
	faults = append(faults, dag.DiagnosticsOf(err)...)
	if len(faults) > 0 {
		return Dataflow{}, faults
	}
	return flow, nil
}

// listedOrder returns the nodes in the order in which the dataflow listed them.
// A new node follows the one before it in the graph.
func listedOrder(g *dag.Graph) []dag.Index {
	listed, _ := g.Header().Attrs.Get(orderAttr).(dag.List)
	rank := make([]int, g.Len())
	for place, id := range listed {
		name, _ := id.(dag.String)
		if i, ok := g.Index(string(name)); ok {
			rank[i] = place + 1
		}
	}
	order := make([]dag.Index, g.Len())
	for i := range order {
		order[i] = dag.Index(i)
		if rank[i] == 0 && i > 0 {
			rank[i] = rank[i-1]
		}
	}
	slices.SortStableFunc(order, func(a, b dag.Index) int { return cmp.Compare(rank[a], rank[b]) })
	return order
}

// passedOn returns the input of each no-op that has exactly one.
func passedOn(g *dag.Graph) map[string]string {
	passed := map[string]string{}
	for i, n := range g.Nodes() {
		if n.Role.Has(dag.Noop) && len(g.Parents(i)) == 1 {
			if edges := inputEdges(g, i, passed); len(edges) > 0 {
				passed[n.ID] = edges[0].From
			}
		}
	}
	return passed
}

// inputEdges returns the edges into i that stand for inputs, each from the id
// that a definition would use.
func inputEdges(g *dag.Graph, i dag.Index, passed map[string]string) []dag.Edge {
	edges := slices.DeleteFunc(g.Inputs(i), func(e dag.Edge) bool { return e.Label != "" })
	for k, e := range edges {
		if source, ok := passed[e.From]; ok {
			edges[k].From = source
		} else if from, _ := g.Lookup(e.From); e.Out != "" && from.Class.Is(string(KindApplication)) {
			edges[k].From += applicationSeparator + e.Out
		}
	}
	return edges
}

func setInputs(p part, edges []dag.Edge) error {
	var only *string
	switch d := p.fields.(type) {
	case *Transform:
		d.setInputs(edges)
		return nil
	case *WriteConnector:
		only = &d.InputID
	case *DataFeed:
		only = &d.InputID
	}
	switch {
	case only != nil && len(edges) == 1:
		*only = edges[0].From
	case only != nil:
		return dag.Errorf(p.origin.Pos, "bad-node", "the %s %q takes one input, and has %d", p.kind.noun(), p.id, len(edges))
	case len(edges) > 0 && p.kind != KindApplication: // whose inputs are in its templates
		return dag.Errorf(p.origin.Pos, "bad-node", "the %s %q takes no input, and has %d", p.kind.noun(), p.id, len(edges))
	}
	return nil
}

// setInputs makes the transform's inputs agree with the edges. Each input that
// it declares becomes the lone edge at its port and slot; or else stays, if some
// edge comes from it; or else goes. The edges left over become further inputs.
func (t *Transform) setInputs(edges []dag.Edge) {
	type socket struct {
		port string
		slot int
	}
	sources, at := map[string]bool{}, map[socket][]string{}
	for _, e := range edges {
		sources[e.From] = true
		at[socket{e.In, e.Slot}] = append(at[socket{e.In, e.Slot}], e.From)
	}
	used, renamed := map[string]bool{}, map[string]string{}
	resolve := func(id string, s socket) (string, bool) {
		if from := at[s]; len(from) == 1 {
			if !sources[id] {
				renamed[id] = from[0]
			}
			id = from[0]
		}
		used[id] = true
		return id, sources[id]
	}
	declared, configuration := t.InputIDs, t.InputConfiguration
	t.InputIDs, t.InputConfiguration = nil, nil
	for slot, old := range declared {
		id, ok := resolve(old, socket{inputPort, slot})
		if !ok {
			continue
		}
		t.InputIDs = append(t.InputIDs, id)
		if sources[old] {
			old = id // the inputs only changed places
		}
		if c, ok := configuration[old]; ok {
			members := c.UnionAll
			c.UnionAll = nil
			for i, member := range members {
				if member, ok := resolve(member, socket{unionPort(slot), i}); ok {
					c.UnionAll = append(c.UnionAll, member)
				}
			}
			t.configure(id, c)
		}
	}
	for _, e := range edges {
		if !used[e.From] {
			t.InputIDs = append(t.InputIDs, e.From)
		}
	}
	for id, c := range configuration {
		if !slices.Contains(declared, id) {
			t.configure(id, c) // for a new input, or for Link to report
		}
	}
	if len(renamed) > 0 {
		t.Operator.SQL = Code(sqlRef().ReplaceAllStringFunc(string(t.Operator.SQL), func(ref string) string {
			m := sqlRef().FindStringSubmatch(ref)
			return m[1] + cmp.Or(renamed[m[2]], m[2]) + m[3]
		}))
	}
}

func (t *Transform) configure(id string, c InputConfiguration) {
	if t.InputConfiguration == nil {
		t.InputConfiguration = map[string]InputConfiguration{}
	}
	t.InputConfiguration[id] = c
}

// groupsOf returns the groups that have members, which keep their listed order.
func groupsOf(header dag.Header, members map[string][]string, d *codec.Decoder) ([]Group, error) {
	all, parentOf := slices.Clone(header.Groups), map[string]string{}
	for _, g := range all {
		parentOf[g.ID] = g.Parent
	}
	inhabited := map[string]bool{"": true}
	for _, id := range sortedKeys(members) {
		for ; !inhabited[id]; id = parentOf[id] {
			if _, listed := parentOf[id]; !listed {
				all = append(all, dag.Group{ID: id})
			}
			inhabited[id] = true
			members[parentOf[id]] = append(members[parentOf[id]], id)
		}
	}
	var groups []Group
	for _, g := range all {
		if !inhabited[g.ID] {
			continue
		}
		group := Group{ID: g.ID, Origin: Origin{Pos: header.Pos}}
		if err := d.DecodeValue(g.Attrs, header.Pos, &group); err != nil {
			return nil, err
		}
		rank := map[string]int{} // negative, so that new members come last
		for i, id := range group.ComponentIDs {
			rank[id] = i - len(group.ComponentIDs)
		}
		group.ComponentIDs = members[g.ID]
		slices.SortStableFunc(group.ComponentIDs, func(a, b string) int { return cmp.Compare(rank[a], rank[b]) })
		groups = append(groups, group)
	}
	return groups, nil
}
