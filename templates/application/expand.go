package application

import (
	"context"
	"slices"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/dag/pipeline"
	"github.com/dagmorph/dagmorph/resolve"
	"github.com/dagmorph/dagmorph/transform"
)

// An Expander expands applications. The zero value is ready for use, and any is
// safe for concurrent use if its kinds are.
type Expander struct {
	// Root is the project's folder, outside which no template can read. The default
	// is the working directory if the application's file lies within it, and
	// otherwise that file's folder.
	Root string
	// Kinds adds kinds to the built-in ones by application_id, or replaces those.
	Kinds  map[string]Kind
	Limits Limits
}

// Limits bound the rendering of one template. A zero field has the default that
// its comment gives.
type Limits struct {
	Output int // bytes of a template, of its output and of any one text; 16 MiB
	Steps  int // expressions evaluated, items visited and text copied; 10,000,000
	Depth  int // nesting of syntax, values, macro calls and includes; 200
}

// Expand returns defs with a group of members in place of each application, and
// the warnings. It leaves defs as they are.
//
// A ref to another dataflow adds a feed connector. If it names a component that no
// feed publishes, and both dataflows belong to one data service, it adds that feed
// too. The error is that of the context, or else a [dag.Diagnostics] with every
// fault and the warnings.
func (e Expander) Expand(ctx context.Context, defs pipeline.Definitions) (pipeline.Definitions, dag.Diagnostics, error) {
	var (
		found      dag.Diagnostics
		feeds      = feedFinder{}
		subscribed []subscription
	)
	defs.DataServices = slices.Clone(defs.DataServices)
	for i := range defs.DataServices {
		service := &defs.DataServices[i]
		service.Dataflows = slices.Clone(service.Dataflows)
		for k := range service.Dataflows {
			flow := &service.Dataflows[k]
			connectors, diagnostics := e.expandDataflow(ctx, service.ID, flow)
			if err := ctx.Err(); err != nil {
				return pipeline.Definitions{}, nil, err
			}
			found = append(found, diagnostics...)
			feeds[[2]string{service.ID, flow.ID}] = &host{flow: flow}
			subscribed = append(subscribed, subscription{service.ID, flow, connectors})
		}
	}
	if err := found.Err(); err != nil {
		return pipeline.Definitions{}, nil, err
	}
	for _, s := range subscribed {
		found = append(found, feeds.subscribe(s)...)
	}
	if err := found.Err(); err != nil {
		return pipeline.Definitions{}, nil, err
	}
	return defs, found, nil
}

// expandDataflow replaces the applications of a dataflow, and returns the feed
// connectors that they need.
//
// The engine sees the applications alone. The rest of the dataflow may have faults,
// or lie in a store, and [pipeline.Link] joins the members to it by their ids.
func (e Expander) expandDataflow(ctx context.Context, service string, flow *pipeline.Dataflow) (connectors []pipeline.DataFeedConnector, _ dag.Diagnostics) {
	b := dag.Builder{Header: dag.Header{Name: flow.ID}}
	for _, c := range flow.Components {
		if app, _ := c.(*pipeline.Application); app != nil {
			b.Add(pipeline.Node(app))
		}
	}
	g, err := b.Build()
	if err != nil || g.Len() == 0 {
		return nil, dag.DiagnosticsOf(err)
	}
	result, err := transform.Apply(ctx, g, transform.Template{
		Name:      "application",
		Resolvers: []transform.Resolver{resolve.Class{string(pipeline.KindApplication): e.transformer(service, false)}},
	})
	if err != nil {
		return nil, result.Diagnostics
	}
	found, members := result.Diagnostics, map[string][]pipeline.Component{}
	for _, n := range result.Graph.Nodes() {
		if n.Class.Is(string(pipeline.KindDataFeedConnector)) {
			connectors = append(connectors, connectorOf(n))
		} else if !n.Role.Has(dag.Noop) {
			member, err := pipeline.ComponentOf(n)
			members[n.Group], found = append(members[n.Group], member), append(found, dag.DiagnosticsOf(err)...)
		}
	}
	if !found.Has(dag.Error) {
		substitute(flow, members)
	}
	return connectors, found
}

// substitute puts each application's members in its place, and adds their group.
func substitute(flow *pipeline.Dataflow, members map[string][]pipeline.Component) {
	components := flow.Components
	flow.Components, flow.Groups = nil, slices.Clip(flow.Groups)
	for _, c := range components {
		app, _ := c.(*pipeline.Application)
		if app == nil {
			flow.Components = append(flow.Components, c)
			continue
		}
		group := pipeline.Group{ID: app.ID, Name: app.Name, Description: app.Description, ApplicationID: app.ApplicationID, Origin: app.Origin}
		for _, member := range members[app.ID] {
			_, id := member.Identity()
			flow.Components = append(flow.Components, member)
			group.ComponentIDs = append(group.ComponentIDs, id)
		}
		flow.Groups = append(flow.Groups, group)
	}
}
