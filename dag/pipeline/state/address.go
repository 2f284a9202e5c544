package state

import (
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/dag/pipeline"
)

// A place is a stored definition with those that hold it. All nil is the site.
type place struct {
	service   *pipeline.DataService
	flow      *pipeline.Dataflow
	component pipeline.Component
}

func find(defs pipeline.Definitions, address string) (at place, err error) {
	if address == siteAddress {
		if defs.Site == nil {
			return at, notStored(dag.Pos{}, "site", "", address, nil)
		}
		return at, nil
	}
	ids := strings.Split(strings.TrimSuffix(address, "/"), "/")
	if len(ids) > 3 || slices.Contains(ids, "") {
		return at, dag.Errorf(dag.Pos{}, "bad-address", "an address has one to three ids, joined by /").
			WithRemedy("Give SERVICE, SERVICE/DATAFLOW or SERVICE/DATAFLOW/COMPONENT.")
	}
	if at.service, err = pick(defs.DataServices, serviceID, "data service", "", ids[0]); err != nil || len(ids) == 1 {
		return at, err
	}
	if at.flow, err = pick(at.service.Dataflows, flowID, "dataflow", ids[0]+"/", ids[1]); err != nil || len(ids) == 2 {
		return at, err
	}
	component, err := pick(at.flow.Components, componentID, "component", ids[0]+"/"+ids[1]+"/", ids[2])
	if err == nil {
		at.component = *component
	}
	return at, err
}

func pick[T any](list []T, idOf func(T) string, what, prefix, id string) (*T, error) {
	known := make([]string, len(list))
	for i := range list {
		known[i] = idOf(list[i])
		if known[i] == id {
			return &list[i], nil
		}
	}
	return nil, notStored(dag.Pos{}, what, prefix, id, known)
}
