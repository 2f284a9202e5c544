package application

import (
	"context"
	"embed"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/dag/pipeline"
	"github.com/dagmorph/dagmorph/internal/message/suggest"
	"github.com/dagmorph/dagmorph/internal/pipeline/codec"
)

// A Kind returns the members of one application. It names them with
// [Instance.Member], and what they read from outside with [Instance.Input].
type Kind func(context.Context, *Instance) ([]pipeline.Component, error)

// An Instance is an application that is being expanded.
type Instance struct {
	pipeline.Application

	expander      Expander
	service, flow string
	subscriptions []pipeline.DataFeedConnector
	warnings      dag.Diagnostics
}

// separator joins an application's id and a member's name.
const separator = "__"

// Member returns the id of the member with a name.
func (in *Instance) Member(name string) string { return in.ID + separator + name }

// Input returns the id under which members read a component or feed of a dataflow.
// The flow is "" for the application's own, an id, or "SERVICE/DATAFLOW". Another
// dataflow is read through a feed connector, which the expansion adds.
func (in *Instance) Input(name, flow string) string {
	service, other, qualified := strings.Cut(flow, "/")
	if !qualified {
		service, other = in.service, flow
	}
	if flow == "" || service == in.service && other == in.flow {
		return name
	}
	id := other + "." + name
	if service != in.service {
		id = service + "." + id
	}
	in.subscriptions = append(in.subscriptions, pipeline.DataFeedConnector{
		ID: id, InputDataServiceID: service, InputDataflowID: other, InputDataFeedID: name,
	})
	return id
}

//go:embed all:shipped
var shipped embed.FS

func (e Expander) kinds() map[string]Kind {
	kinds := map[string]Kind{"simple": simple}
	for _, name := range []string{"filter", "diff"} {
		kinds[name] = func(ctx context.Context, in *Instance) ([]pipeline.Component, error) {
			templates, _ := fs.Sub(shipped, "shipped/"+name) // the path is valid
			return Templates(templates)(ctx, in)
		}
	}
	maps.Copy(kinds, e.Kinds)
	return kinds
}

func (in *Instance) members(ctx context.Context) ([]pipeline.Component, error) {
	kinds := in.expander.kinds()
	kind := kinds[in.ApplicationID]
	if kind == nil {
		return nil, dag.Errorf(in.Origin.Of("application_id"), "unknown-application", "there is no kind of application %q", in.ApplicationID).
			WithRemedy("%s", suggest.Remedy(in.ApplicationID, slices.Sorted(maps.Keys(kinds))))
	}
	if err := in.refuseSecrets(); err != nil {
		return nil, err
	}
	return kind(ctx, in)
}

// refuseSecrets checks the config while it is still apart from the members' code,
// in which nothing could tell a secret from other text.
func (in *Instance) refuseSecrets() error {
	var faults dag.Diagnostics
	for _, fault := range new(codec.Codec).Check(&in.Application) {
		if fault.Code == "inline-secret" {
			fault.Pos = in.Origin.Of(fault.Path)
			faults = append(faults, fault.Diagnostic)
		}
	}
	return faults.Err()
}

func (in *Instance) misconfigured(key, format string, args ...any) dag.Diagnostic {
	return dag.Errorf(in.Origin.Of("config."+key), "application-config", format, args...)
}

// parameters returns those of the config, which may have the other keys beside them.
func (in *Instance) parameters(others ...string) (dag.Dict, error) {
	keys := append(others, "parameters")
	for _, e := range in.Config {
		if !slices.Contains(keys, e.Key) {
			return nil, in.misconfigured(e.Key, "the config of the application %q has no key %q", in.ID, e.Key).
				WithRemedy("%s", suggest.Remedy(e.Key, keys))
		}
	}
	switch parameters := in.Config.Get("parameters").(type) {
	case nil, dag.Null:
		return nil, nil
	case dag.Dict:
		return parameters, nil
	}
	return nil, in.misconfigured("parameters", "the parameters of the application %q are not a mapping", in.ID).
		WithRemedy("Write one NAME: VALUE on each line below parameters.")
}
