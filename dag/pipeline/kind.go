package pipeline

import "github.com/dagmorph/dagmorph/dag"

// A Kind is a type of definition, as files, plans and stores spell it.
type Kind string

// The kinds.
const (
	KindSite              Kind = "site"
	KindDataService       Kind = "data_service"
	KindDataflow          Kind = "dataflow"
	KindReadConnector     Kind = "read_connector"
	KindTransform         Kind = "transform"
	KindWriteConnector    Kind = "write_connector"
	KindApplication       Kind = "application"
	KindDataFeed          Kind = "data_feed"
	KindDataFeedConnector Kind = "data_feed_connector"
	KindGroup             Kind = "group"
)

// componentClass is the ancestor of the class of every component.
const componentClass = "component"

// Class returns the class of the graph nodes of this kind. It has the kind's
// name and, for a component, the ancestor "component".
func (k Kind) Class() dag.Class {
	switch k {
	case KindReadConnector, KindTransform, KindWriteConnector, KindApplication:
		return dag.NewClass(string(k), componentClass)
	}
	return dag.NewClass(string(k))
}
