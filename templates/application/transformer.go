package application

import (
	"slices"
	"strconv"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/dag/pipeline"
	"github.com/dagmorph/dagmorph/transform"
)

// Transformer returns the transformer that replaces an application, in the graph
// of a dataflow of the given data service, with a group of its members. Each ref
// becomes an edge. In a template with Values set, each reader of a member gets its
// edge from that member. In another, the engine seals the fragment, and refuses a
// reader of any member but the last. To get definitions, use [Expander.Expand].
func (e Expander) Transformer(dataServiceID string) transform.Transformer {
	return e.transformer(dataServiceID, true)
}

// transformer leaves out the edges from outside an application unless wired is set.
func (e Expander) transformer(service string, wired bool) transform.Transformer {
	return transform.Transformer{Name: "application", Run: func(rw *transform.Rewriter, n dag.Node) error {
		component, err := pipeline.ComponentOf(n)
		app, ok := component.(*pipeline.Application)
		if !ok {
			rw.Keep()
			return err
		}
		in := &Instance{Application: *app, expander: e, service: service, flow: rw.Source().Header().Name}
		members, err := in.members(rw.Context())
		if err != nil {
			return err
		}
		own, err := in.addMembers(rw, members)
		if err != nil {
			return err
		}
		if err := refuseCycles(members, own); err != nil {
			return err
		}
		in.addConnectors(rw, own)
		in.addGroup(rw, n.Group)
		for _, member := range members {
			for _, edge := range inputEdges(member) {
				if own[edge.From] {
					rw.AddEdge(edge)
				} else if wired {
					rw.Depend(edge, "a template names it")
				}
			}
		}
		for _, warning := range in.warnings {
			rw.Report(warning)
		}
		return nil
	}}
}

// addMembers adds the members' nodes, and returns their ids.
func (in *Instance) addMembers(rw *transform.Rewriter, members []pipeline.Component) (map[string]bool, error) {
	own := map[string]bool{}
	for _, member := range members {
		n := pipeline.Node(member)
		if !strings.HasPrefix(n.ID, in.Member("")) || n.Class.Is(string(pipeline.KindApplication)) {
			return nil, dag.Errorf(in.Origin.Pos, "bad-member", "the kind %q makes %q, which cannot be a member of %q", in.ApplicationID, n.ID, in.ID).
				WithRemedy("Return connectors and transforms whose ids come from Instance.Member.")
		}
		n.Group, own[n.ID] = in.ID, true
		rw.Add(n)
		rw.Provide(dag.Ref{Node: in.ID, Key: strings.TrimPrefix(n.ID, in.Member(""))}, dag.Ref{Node: n.ID, Target: true})
	}
	if len(own) == 0 {
		return nil, dag.Errorf(in.Origin.Pos, "bad-member", "the kind %q makes no member for %q", in.ApplicationID, in.ID).
			WithRemedy("Return at least one component.")
	}
	return own, nil
}

// refuseCycles names the members that read each other, which the engine would not.
func refuseCycles(members []pipeline.Component, own map[string]bool) error {
	var b dag.Builder
	for _, member := range members {
		b.Add(pipeline.Node(member))
		for _, edge := range inputEdges(member) {
			if own[edge.From] {
				b.AddEdge(edge)
			}
		}
	}
	_, err := b.Build()
	return err
}

// connected holds the feed connectors that a pass has added, which applications share.
var connected = transform.Analysis[map[string]bool]{Run: func(*dag.Graph) map[string]bool { return map[string]bool{} }}

// addConnectors adds the feed connectors that the graph lacks, also to own.
func (in *Instance) addConnectors(rw *transform.Rewriter, own map[string]bool) {
	added := connected.Of(rw)
	for _, c := range in.subscriptions {
		if _, inSource := rw.Source().Index(c.ID); !inSource && !added[c.ID] {
			added[c.ID], own[c.ID] = true, true
			rw.Add(dag.Node{ID: c.ID, Class: pipeline.KindDataFeedConnector.Class(), Attrs: dag.Dict{
				{Key: "input_data_service_id", Value: dag.String(c.InputDataServiceID)},
				{Key: "input_dataflow_id", Value: dag.String(c.InputDataflowID)},
				{Key: "input_data_feed_id", Value: dag.String(c.InputDataFeedID)},
			}})
		}
	}
}

// connectorOf undoes what addConnectors does.
func connectorOf(n dag.Node) pipeline.DataFeedConnector {
	text := func(key string) string { return string(n.Attrs.Get(key).(dag.String)) }
	return pipeline.DataFeedConnector{
		ID: n.ID, InputDataServiceID: text("input_data_service_id"), InputDataflowID: text("input_dataflow_id"),
		InputDataFeedID: text("input_data_feed_id"), Origin: pipeline.Origin{Pos: n.Pos},
	}
}

func (in *Instance) addGroup(rw *transform.Rewriter, parent string) {
	group := dag.Group{ID: in.ID, Parent: parent, Attrs: dag.Dict{{Key: "application_id", Value: dag.String(in.ApplicationID)}}}
	rw.EditHeader(func(h dag.Header) dag.Header {
		if len(h.Groups) == len(rw.Source().Header().Groups) {
			h.Groups = slices.Clip(h.Groups) // still the source's
		}
		h.Groups = append(h.Groups, group)
		return h
	})
}

// inputEdges returns the edges into a member, as [pipeline.Dataflow.Graph] has them.
func inputEdges(member pipeline.Component) (edges []dag.Edge) {
	switch m := member.(type) {
	case *pipeline.WriteConnector:
		edges = append(edges, dag.Edge{From: m.InputID, To: m.ID, In: "input"})
	case *pipeline.Transform:
		for slot, id := range m.InputIDs {
			edges = append(edges, dag.Edge{From: id, To: m.ID, In: "input", Slot: slot})
			for i, other := range m.InputConfiguration[id].UnionAll {
				edges = append(edges, dag.Edge{From: other, To: m.ID, In: "union_all." + strconv.Itoa(slot), Slot: i})
			}
		}
	}
	return edges
}
