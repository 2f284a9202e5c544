package state

import (
	"maps"
	"reflect"
	"slices"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/dag/pipeline"
	"github.com/dagmorph/dagmorph/internal/message/suggest"
)

// merge returns all that is to exist once wanted is applied to stored. With
// keep, that includes what wanted leaves out. It changes neither argument, and
// leaves repeated ids for validation to find.
func merge(stored, wanted pipeline.Definitions, keep bool) (pipeline.Definitions, error) {
	m := merger{keep: keep}
	merged := pipeline.Definitions{Site: wanted.Site, Complete: true}
	if merged.Site == nil {
		merged.Site = stored.Site
	}
	old := index(stored.DataServices, serviceID)
	for _, s := range wanted.DataServices {
		if before, ok := old[s.ID]; ok || !s.Partial {
			merged.DataServices = append(merged.DataServices, m.service(before, s))
		} else {
			m.missing(s.Origin.Pos, "data service", "", s.ID, slices.Sorted(maps.Keys(old)))
		}
	}
	merged.DataServices = append(merged.DataServices, unlisted(stored.DataServices, index(wanted.DataServices, serviceID), serviceID)...)
	return merged, m.faults.Err()
}

type merger struct {
	keep   bool
	faults dag.Diagnostics
}

func (m *merger) missing(pos dag.Pos, what, prefix, id string, known []string) {
	m.faults = append(m.faults, notStored(pos, what, prefix, id, known))
}

func notStored(pos dag.Pos, what, prefix, id string, known []string) dag.Diagnostic {
	fault := dag.Errorf(pos, "not-stored", "the state has no %s %q", what, prefix+id)
	if near, ok := suggest.Closest(id, known); ok {
		return fault.WithRemedy("Did you mean %q?", prefix+near)
	}
	return fault.WithRemedy("Apply its definition first, or check that this is the right state.")
}

func (m *merger) service(stored, wanted pipeline.DataService) pipeline.DataService {
	merged := wanted
	if wanted.Partial {
		merged = stored
	}
	merged.Dataflows = nil
	old := index(stored.Dataflows, flowID)
	for _, f := range wanted.Dataflows {
		if before, ok := old[f.ID]; ok || !f.Partial {
			merged.Dataflows = append(merged.Dataflows, m.dataflow(before, f))
		} else {
			m.missing(f.Origin.Pos, "dataflow", wanted.ID+"/", f.ID, slices.Sorted(maps.Keys(old)))
		}
	}
	if m.keep || wanted.Partial {
		merged.Dataflows = append(merged.Dataflows, unlisted(stored.Dataflows, index(wanted.Dataflows, flowID), flowID)...)
	}
	return merged
}

func (m *merger) dataflow(stored, wanted pipeline.Dataflow) pipeline.Dataflow {
	if !m.keep && !wanted.Partial {
		return wanted
	}
	merged := wanted
	if wanted.Partial {
		merged = stored
	}
	// All four lists share their ids, so an id may pass from one to another.
	replaced := map[string]bool{}
	mark(replaced, wanted.Components, componentID)
	mark(replaced, wanted.DataFeeds, feedID)
	mark(replaced, wanted.DataFeedConnectors, connectorID)
	mark(replaced, wanted.Groups, groupID)
	if !m.keep {
		// An application is applied as a whole: what it no longer makes goes.
		groups := index(wanted.Groups, groupID)
		for _, g := range stored.Groups {
			if g.ApplicationID != "" && groups[g.ID].ApplicationID != "" {
				mark(replaced, g.ComponentIDs, func(id string) string { return id })
			}
		}
	}
	merged.Components = slices.Concat(wanted.Components, unlisted(stored.Components, replaced, componentID))
	merged.DataFeeds = slices.Concat(wanted.DataFeeds, unlisted(stored.DataFeeds, replaced, feedID))
	merged.DataFeedConnectors = slices.Concat(wanted.DataFeedConnectors, unlisted(stored.DataFeedConnectors, replaced, connectorID))
	merged.Groups = slices.Concat(wanted.Groups, unlisted(stored.Groups, replaced, groupID))
	return merged
}

func serviceID(s pipeline.DataService) string         { return s.ID }
func flowID(f pipeline.Dataflow) string               { return f.ID }
func feedID(f pipeline.DataFeed) string               { return f.ID }
func connectorID(c pipeline.DataFeedConnector) string { return c.ID }
func groupID(g pipeline.Group) string                 { return g.ID }

func componentID(c pipeline.Component) string {
	if c == nil || reflect.ValueOf(c).IsNil() {
		return "" // validation reports it
	}
	_, id := c.Identity()
	return id
}

func index[T any](list []T, id func(T) string) map[string]T {
	byID := make(map[string]T, len(list))
	for _, item := range list {
		byID[id(item)] = item
	}
	return byID
}

func mark[T any](set map[string]bool, list []T, id func(T) string) {
	for _, item := range list {
		set[id(item)] = true
	}
}

// unlisted returns the items whose id is no key of listed.
func unlisted[T, V any](list []T, listed map[string]V, id func(T) string) []T {
	return slices.DeleteFunc(slices.Clone(list), func(item T) bool {
		_, ok := listed[id(item)]
		return ok
	})
}
