package pipeline

import (
	"context"
	"maps"
	"slices"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/pipeline/codec"
)

// Link validates definitions and joins their dataflows through their feeds, in
// time linear in their size. Its error is that of the context, or else a
// [dag.Diagnostics] with every fault.
func Link(ctx context.Context, defs Definitions) (*System, error) {
	l := linker{defs: defs, services: map[string]*linkedService{}, overrides: map[string]placedPart{}}
	if defs.Site != nil {
		l.check("", partOf(defs.Site))
	}
	for i := range defs.DataServices {
		if err := l.addService(ctx, &defs.DataServices[i]); err != nil {
			return nil, err
		}
	}
	for _, flow := range l.flows {
		for i := range flow.flow.DataFeedConnectors {
			l.subscribe(flow, i)
		}
	}
	l.findCycles()
	if p := l.damaged; p != nil && !l.found.list.Has(dag.Error) {
		l.found.add(p.prefix, p.part, "", dag.Errorf(nowhere, "read-in-part", "it was read only in part").WithRemedy("Mend the faults that reading it reported."))
	}
	if err := l.found.sorted().Err(); err != nil {
		return nil, err
	}
	return l.system(ctx)
}

type linker struct {
	defs      Definitions
	codec     codec.Codec
	found     findings
	services  map[string]*linkedService
	flows     []*linkedFlow
	nodes     int    // of all flows together
	feeds     []wire // from feeds to their connectors, by places among all nodes
	overrides map[string]placedPart
	damaged   *placedPart // one with a field that could not be read
}

type linkedService struct {
	*DataService
	flows map[string]*linkedFlow
}

type linkedFlow struct {
	*wiring
	service *DataService
	offset  int // the place of its first node among all nodes
}

type placedPart struct {
	prefix string
	part
}

// checkEvery is how many nodes are handled between two looks at the context.
const checkEvery = 1024

func (l *linker) addService(ctx context.Context, s *DataService) error {
	l.check("", partOf(s))
	service := &linkedService{s, map[string]*linkedFlow{}}
	if first := l.services[s.ID]; first == nil {
		l.services[s.ID] = service
	} else if s.ID != "" {
		l.found.repeated("", partOf(s), partOf(first.DataService))
	}
	prefix := s.ID + "/"
	for i := range s.Dataflows {
		f := &s.Dataflows[i]
		l.check(prefix, partOf(f))
		flow := &linkedFlow{wireUp(f, prefix+f.ID+"/", &l.found), s, l.nodes}
		l.flows = append(l.flows, flow)
		l.nodes += len(flow.parts)
		if first := service.flows[f.ID]; first == nil {
			service.flows[f.ID] = flow
		} else if f.ID != "" {
			l.found.repeated(prefix, partOf(f), partOf(first.flow))
		}
		for i, p := range flow.parts {
			if i%checkEvery == 0 && ctx.Err() != nil {
				return ctx.Err()
			}
			l.check(flow.prefix, p)
		}
		for i := range f.Groups {
			l.check(flow.prefix, partOf(&f.Groups[i]))
		}
	}
	return ctx.Err()
}

// subscribe joins a flow's feed connector to its feed, if the feed allows that.
func (l *linker) subscribe(flow *linkedFlow, i int) {
	c, p := &flow.flow.DataFeedConnectors[i], flow.parts[i]
	if c.InputDataServiceID == "" || c.InputDataflowID == "" || c.InputDataFeedID == "" {
		return // reported as a missing field
	}
	missing := func(path, what, id string, mayExist bool, known func(func(string) bool)) {
		fault := dag.Errorf(nowhere, "unknown-feed", "there is no feed %s, for lack of the %s %q", c.feedAddress(), what, id)
		remedy := "Define it, or correct the id."
		if mayExist {
			fault = dag.Warningf(nowhere, "unchecked", "the feed %s is not among these definitions", c.feedAddress())
			remedy = checkedByPlan
		}
		l.found.add(flow.prefix, p, path, l.found.advise(fault, id, known, remedy))
	}
	service := l.services[c.InputDataServiceID]
	if service == nil {
		missing("input_data_service_id", "data service", c.InputDataServiceID, !l.defs.Complete, maps.Keys(l.services))
		return
	}
	host := service.flows[c.InputDataflowID]
	if host == nil {
		missing("input_dataflow_id", "dataflow", c.InputDataflowID, service.Partial, maps.Keys(service.flows))
		return
	}
	node, ok := host.index[c.InputDataFeedID]
	if !ok || host.parts[node].kind != KindDataFeed {
		missing("input_data_feed_id", "data feed", c.InputDataFeedID, host.flow.Partial, func(yield func(string) bool) {
			for _, feed := range host.flow.DataFeeds {
				if !yield(feed.ID) {
					return
				}
			}
		})
		return
	}
	l.feeds = append(l.feeds, wire{from: host.offset + node, to: flow.offset + i})
	switch feed, own := host.parts[node].fields.(*DataFeed), service.ID == flow.service.ID; {
	case feed.SharedWithAll:
	case own && feed.HiddenFromHostDataService:
		l.found.add(flow.prefix, p, "input_data_feed_id",
			dag.Errorf(nowhere, "feed-not-shared", "the feed %s is hidden from its own data service", c.feedAddress()).
				WithRemedy("Remove hidden_from_host_data_service from the feed, or set shared_with_all."))
	case !own && !slices.Contains(feed.DataServicesSharedWith, flow.service.ID):
		l.found.add(flow.prefix, p, "input_data_feed_id",
			dag.Errorf(nowhere, "feed-not-shared", "the feed %s is not shared with the data service %q", c.feedAddress(), flow.service.ID).
				WithRemedy("Add %q to the feed's data_services_shared_with, or set shared_with_all.", flow.service.ID))
	}
}

func (c *DataFeedConnector) feedAddress() string {
	return printable(c.InputDataServiceID + "/" + c.InputDataflowID + "/" + c.InputDataFeedID)
}

// flowOf returns the flow that holds a node, given its place among all nodes.
func (l *linker) flowOf(node int) *linkedFlow {
	i, _ := slices.BinarySearchFunc(l.flows, node, func(f *linkedFlow, node int) int {
		if f.offset+len(f.parts) <= node {
			return -1
		}
		return 1
	})
	return l.flows[i]
}

func (l *linker) findCycles() {
	count := len(l.feeds)
	for _, flow := range l.flows {
		count += len(flow.wires)
	}
	parts, wires := make([]part, 0, l.nodes), append(make([]wire, 0, count), l.feeds...)
	for _, flow := range l.flows {
		parts = append(parts, flow.parts...)
		for _, w := range flow.wires {
			wires = append(wires, wire{from: flow.offset + w.from, to: flow.offset + w.to})
		}
	}
	l.found.reportCycles(parts, wires, func(node int) string { return l.flowOf(node).prefix })
}
