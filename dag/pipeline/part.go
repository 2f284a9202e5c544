package pipeline

import (
	"fmt"
	"reflect"
	"regexp"
	"strconv"
	"strings"
	"sync"
)

// A part is any one definition, seen alike whatever its kind.
type part struct {
	kind   Kind
	id     string
	fields any // a pointer to the definition
	origin *Origin
}

// newPart returns an empty definition of a kind that is a node, or false.
func newPart(kind Kind) (any, bool) {
	switch kind {
	case KindReadConnector:
		return &ReadConnector{}, true
	case KindTransform:
		return &Transform{}, true
	case KindWriteConnector:
		return &WriteConnector{}, true
	case KindApplication:
		return &Application{}, true
	case KindDataFeed:
		return &DataFeed{}, true
	case KindDataFeedConnector:
		return &DataFeedConnector{}, true
	}
	return nil, false
}

func partOf(definition any) part {
	switch d := definition.(type) {
	case *Site:
		return part{KindSite, "", d, &d.Origin}
	case *DataService:
		return part{KindDataService, d.ID, d, &d.Origin}
	case *Dataflow:
		return part{KindDataflow, d.ID, d, &d.Origin}
	case *DataFeed:
		return part{KindDataFeed, d.ID, d, &d.Origin}
	case *DataFeedConnector:
		return part{KindDataFeedConnector, d.ID, d, &d.Origin}
	case *Group:
		return part{KindGroup, d.ID, d, &d.Origin}
	}
	c := definition.(Component)
	kind, id := c.Identity()
	return part{kind, id, c, c.origin()}
}

// nodes returns the parts of f that are nodes of its graph, and how many of its
// components are nil.
func (f *Dataflow) nodes() (parts []part, nils int) {
	parts = make([]part, 0, len(f.DataFeedConnectors)+len(f.Components)+len(f.DataFeeds))
	for i := range f.DataFeedConnectors {
		parts = append(parts, partOf(&f.DataFeedConnectors[i]))
	}
	for _, c := range f.Components {
		if c == nil || reflect.ValueOf(c).IsNil() {
			nils++
			continue
		}
		parts = append(parts, partOf(c))
	}
	for i := range f.DataFeeds {
		parts = append(parts, partOf(&f.DataFeeds[i]))
	}
	return parts, nils
}

// noun returns the kind as a message names it.
func (k Kind) noun() string { return strings.ReplaceAll(string(k), "_", " ") }

const (
	inputPort = "input"
	// applicationSeparator joins an application's id and a member's name.
	applicationSeparator = "__"
)

// unionPort names the port of what is joined to the input at slot.
func unionPort(slot int) string { return "union_all." + strconv.Itoa(slot) }

// An input is one use of another node by its id.
type input struct {
	id      string
	port    string
	slot    int
	joining string // for a member of a union, the id of the input that it follows
}

func (p part) inputs() []input {
	switch d := p.fields.(type) {
	case *WriteConnector:
		return []input{{id: d.InputID, port: inputPort}}
	case *DataFeed:
		return []input{{id: d.InputID, port: inputPort}}
	case *Transform:
		inputs := make([]input, 0, len(d.InputIDs))
		for slot, id := range d.InputIDs {
			inputs = append(inputs, input{id: id, port: inputPort, slot: slot})
			for i, member := range d.InputConfiguration[id].UnionAll {
				inputs = append(inputs, input{member, unionPort(slot), i, id})
			}
		}
		return inputs
	}
	return nil
}

// pathOf returns the field in which the input is written.
func (p part) pathOf(in input) string {
	switch {
	case p.kind != KindTransform:
		return "input_id"
	case in.port == inputPort:
		return fmt.Sprintf("input_ids.%d", in.slot)
	}
	return fmt.Sprintf("input_configuration.%s.union_all.%d", in.joining, in.slot)
}

// sqlRef matches {{ ref('id') }}. Its groups are the text before the id, the
// id, and the text after it.
var sqlRef = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(\{\{-?\s*ref\(\s*['"])([^'"]*)(['"]\s*\)\s*-?\}\})`)
})
