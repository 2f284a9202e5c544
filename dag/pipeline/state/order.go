package state

import (
	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/dag/pipeline"
)

// An item is a definition with its address.
type item struct {
	address    string
	kind       pipeline.Kind
	definition any // a pointer
}

// inOrder returns valid definitions with each after all that it needs: the site,
// data services, dataflows, the nodes in the order of their graph, and groups.
func inOrder(defs pipeline.Definitions, g *dag.Graph) []item {
	var outer, groups []item
	if defs.Site != nil {
		outer = append(outer, item{siteAddress, pipeline.KindSite, defs.Site})
	}
	nodes := make([]item, g.Len())
	for i := range defs.DataServices {
		s := &defs.DataServices[i]
		outer = append(outer, item{s.ID, pipeline.KindDataService, s})
		for k := range s.Dataflows {
			f := &s.Dataflows[k]
			prefix := s.ID + "/" + f.ID + "/"
			outer = append(outer, item{s.ID + "/" + f.ID, pipeline.KindDataflow, f})
			node := func(kind pipeline.Kind, id string, definition any) {
				i, _ := g.Index(prefix + id)
				nodes[i] = item{g.Node(i).ID, kind, definition}
			}
			for _, c := range f.Components {
				kind, id := c.Identity()
				node(kind, id, c)
			}
			for i := range f.DataFeeds {
				node(pipeline.KindDataFeed, f.DataFeeds[i].ID, &f.DataFeeds[i])
			}
			for i := range f.DataFeedConnectors {
				node(pipeline.KindDataFeedConnector, f.DataFeedConnectors[i].ID, &f.DataFeedConnectors[i])
			}
			groups = appendGroups(groups, prefix, f.Groups)
		}
	}
	return append(append(outer, nodes...), groups...)
}

// appendGroups appends each group after the groups that it holds.
func appendGroups(items []item, prefix string, groups []pipeline.Group) []item {
	waiting := make(map[string]*pipeline.Group, len(groups))
	for i := range groups {
		waiting[groups[i].ID] = &groups[i]
	}
	var visit func(id string)
	visit = func(id string) {
		if g := waiting[id]; g != nil {
			delete(waiting, id)
			for _, member := range g.ComponentIDs {
				visit(member)
			}
			items = append(items, item{prefix + id, pipeline.KindGroup, g})
		}
	}
	for _, g := range groups {
		visit(g.ID)
	}
	return items
}
