package application

import (
	"maps"
	"slices"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/dag/pipeline"
	"github.com/dagmorph/dagmorph/internal/message/suggest"
)

// A subscription holds the connectors that the applications of a dataflow need.
// In place of a feed, each names what its ref named.
type subscription struct {
	service    string
	flow       *pipeline.Dataflow
	connectors []pipeline.DataFeedConnector
}

// A feedFinder holds the expanded dataflows, by data service and id.
type feedFinder map[[2]string]*host

// A host is a dataflow that a ref may lead into.
type host struct {
	flow *pipeline.Dataflow
	// feedOf maps each feed to itself, and each component to a feed that publishes
	// it or to "". It is made on first use.
	feedOf map[string]string
}

func (h *host) index() map[string]string {
	if h.feedOf != nil {
		return h.feedOf
	}
	h.feedOf, h.flow.DataFeeds = map[string]string{}, slices.Clip(h.flow.DataFeeds)
	for _, c := range h.flow.Components {
		if c != nil {
			_, id := c.Identity()
			h.feedOf[id] = ""
		}
	}
	for _, feed := range slices.Backward(h.flow.DataFeeds) {
		h.feedOf[feed.InputID], h.feedOf[feed.ID] = feed.ID, feed.ID
	}
	return h.feedOf
}

// subscribe adds the connectors to their dataflow, each with the feed that it means.
// What is not among the definitions is taken for a feed, which a plan checks.
func (f feedFinder) subscribe(s subscription) (faults dag.Diagnostics) {
	for i := range s.connectors {
		c := &s.connectors[i]
		h, name := f[[2]string{c.InputDataServiceID, c.InputDataflowID}], c.InputDataFeedID
		if h == nil {
			continue
		}
		switch feed, known := h.index()[name]; {
		case feed != "":
			c.InputDataFeedID = feed
		case known && c.InputDataServiceID == s.service:
			c.InputDataFeedID = name + separator + "feed"
			h.flow.DataFeeds = append(h.flow.DataFeeds, pipeline.DataFeed{ID: c.InputDataFeedID, InputID: name, Origin: c.Origin})
			h.feedOf[name] = c.InputDataFeedID
		case known:
			faults = append(faults, dag.Errorf(c.Origin.Pos, "bad-ref", "no feed publishes %s/%s/%s", c.InputDataServiceID, c.InputDataflowID, name).
				WithRemedy("Add one there, and share it with %q.", s.service))
		case !h.flow.Partial:
			fault := dag.Errorf(c.Origin.Pos, "bad-ref", "the dataflow %q has no component or feed %q", c.InputDataflowID, name).WithRemedy("Correct the name.")
			if near, ok := suggest.Closest(name, slices.Sorted(maps.Keys(h.feedOf))); ok {
				fault = fault.WithRemedy("Did you mean %q?", near)
			}
			faults = append(faults, fault)
		}
	}
	s.flow.DataFeedConnectors = slices.Concat(s.flow.DataFeedConnectors, s.connectors)
	return faults
}
