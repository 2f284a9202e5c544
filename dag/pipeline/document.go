package pipeline

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/pipeline/codec"
)

// formatVersion is the version of the YAML format.
const formatVersion = "1"

// keys holds what to do with the keys of a mapping that are not plain fields.
type keys = map[string]func(codec.Input)

func ignore(codec.Input) {}

// A placement says where the dataflow or component of a document belongs.
type placement struct {
	DataServiceID string `yaml:"data_service_id"`
	DataflowID    string `yaml:"dataflow_id"`
}

func (r *reader) document(in codec.Input) {
	if !r.Expect(in, "a definition file", codec.Mapping) {
		return
	}
	version, component := codec.Get(in, "version"), codec.Get(in, "component")
	if component != nil && codec.Get(component, "application") != nil && codec.Get(in, "dataflow_id") == nil {
		r.unplaced = append(r.unplaced, in.Pos())
		return
	}
	if version != nil && (version.Form() != codec.Scalar || strings.TrimSuffix(version.Text(), ".0") != formatVersion) {
		r.fault(dag.Errorf(version.Pos(), "unknown-version", "the format has the version %s, and this dagmorph reads version 1", version.Value()).
			WithRemedy("If the file is a pipeline definition, correct its version or use a newer dagmorph."))
		return
	}
	top := keys{"version": ignore, "$schema": ignore, "site": ignore, "data_service": ignore, "dataflow": ignore, "component": ignore}
	for _, e := range in.Entries() {
		if strings.HasPrefix(e.Key, "x-") { // room for anchors
			top[e.Key] = ignore
		}
	}
	var at placement
	r.Places = map[string]dag.Pos{}
	before := len(r.Faults)
	r.Decode(in, "a definition file", &at, top)
	if version == nil {
		r.fault(dag.Errorf(in.Pos(), "missing-key", "the file has no version").
			WithRemedy("Start it with \"version: 1\". Keep YAML files that are not definitions out of this folder."))
	}
	if !r.contents(in, at, r.Places) && len(r.Faults) == before {
		r.fault(dag.Errorf(in.Pos(), "missing-key", "the file defines nothing").
			WithRemedy("Add a site, data_service, dataflow or component."))
	}
}

// contents reads the definitions of a document, and reports whether it has any.
func (r *reader) contents(in codec.Input, at placement, places map[string]dag.Pos) (found bool) {
	// around returns a data service that stands for the one which a key names.
	around := func(key codec.Entry, f Dataflow, needs ...string) []DataService {
		for _, need := range needs {
			if _, ok := places[need]; !ok {
				r.fault(dag.Errorf(key.Pos, "missing-key", "the file does not say where its %s belongs", key.Key).
					WithRemedy("Add %s at the top of the file.", strings.Join(needs, " and ")))
				return nil
			}
		}
		return []DataService{{ID: at.DataServiceID, Dataflows: []Dataflow{f}, Partial: true, Origin: Origin{Pos: places["data_service_id"]}}}
	}
	for _, e := range in.Entries() {
		switch e.Key {
		case "site":
			r.site(e)
		case "data_service":
			r.defs.DataServices = append(r.defs.DataServices, r.dataService(e.Value))
		case "dataflow":
			r.dataflows = append(r.dataflows, around(e, r.dataflow(e.Value), "data_service_id")...)
		case "component":
			f := Dataflow{ID: at.DataflowID, Partial: true, Origin: Origin{Pos: places["dataflow_id"]}}
			r.component(e.Value, &f)
			r.components = append(r.components, around(e, f, "data_service_id", "dataflow_id")...)
		default:
			continue
		}
		found = true
	}
	return found
}

// fill decodes a definition, and records where each of its fields stands. What
// it holds is read afterwards, so that those faults do not count as its own.
func (r *reader) fill(in codec.Input, definition any, others keys) {
	p := partOf(definition)
	what := "this " + p.kind.noun()
	var later []func()
	for key, read := range others {
		others[key] = func(value codec.Input) { later = append(later, func() { read(value) }) }
	}
	before := len(r.Faults)
	r.Places, r.Doubts = map[string]dag.Pos{}, nil
	r.Decode(in, what, definition, others)
	*p.origin = Origin{Pos: in.Pos(), fields: r.Places, doubts: r.Doubts, damaged: len(r.Faults) > before}
	for _, read := range later {
		read()
	}
}

// each returns a function that reads the items of a list.
func (r *reader) each(what string, read func(codec.Input)) func(codec.Input) {
	return func(list codec.Input) {
		if !r.Expect(list, what, codec.List) {
			return
		}
		for _, item := range list.Items() {
			if !r.stopped() && r.Expect(item, "each of the "+what, codec.Mapping) {
				read(item)
			}
		}
	}
}

func appending[T any](r *reader, list *[]T) func(codec.Input) {
	return func(in codec.Input) {
		var definition T
		r.fill(in, &definition, nil)
		*list = append(*list, definition)
	}
}

func (r *reader) site(e codec.Entry) {
	if first := r.defs.Site; first != nil {
		r.fault(dag.Errorf(e.Pos, "duplicate-id", "the site is already defined at %s", first.Origin.Pos).WithRemedy("Keep one."))
		return
	}
	r.defs.Site = &Site{}
	r.fill(e.Value, r.defs.Site, nil)
}

func (r *reader) dataService(in codec.Input) (s DataService) {
	r.fill(in, &s, keys{
		"dataflows": r.each("dataflows", func(in codec.Input) { s.Dataflows = append(s.Dataflows, r.dataflow(in)) }),
	})
	return s
}

func (r *reader) dataflow(in codec.Input) (f Dataflow) {
	r.fill(in, &f, keys{
		"components":           r.each("components", func(in codec.Input) { r.component(in, &f) }),
		"data_feeds":           r.each("data_feeds", appending(r, &f.DataFeeds)),
		"data_feed_connectors": r.each("data_feed_connectors", appending(r, &f.DataFeedConnectors)),
		"groups":               r.each("groups", appending(r, &f.Groups)),
	})
	return f
}

// component adds a component to f.
func (r *reader) component(in codec.Input, f *Dataflow) {
	if !r.Expect(in, "a component", codec.Mapping) {
		return
	}
	if codec.Get(in, "application") != nil {
		f.Components = append(f.Components, r.wrappedApplication(in))
		return
	}
	kinds := []string{string(KindReadConnector), string(KindTransform), string(KindWriteConnector), string(KindApplication)}
	spelt, kind, ok := codec.Get(in, "kind"), "", false
	if spelt == nil {
		r.fault(dag.Errorf(in.Pos(), "missing-key", "this component has no kind").WithRemedy("Add one of: %s.", strings.Join(kinds, ", ")))
	} else if kind, ok = codec.Choose(spelt.Text(), kinds); !ok {
		r.fault(dag.Errorf(spelt.Pos(), "invalid-value", "a component cannot have the kind %q", kind).WithRemedy("%s", codec.Advise(kind, kinds)))
	}
	switch {
	case !ok:
		// A stand-in keeps the users of its id from being reported too.
		if id := codec.Get(in, "id"); id != nil {
			f.Components = append(f.Components, &ReadConnector{ID: id.Text(), Origin: Origin{Pos: in.Pos(), damaged: true}})
		}
	case Kind(kind) == KindApplication && codec.Get(in, "file") != nil:
		if app := r.includedApplication(in); app != nil {
			f.Components = append(f.Components, app)
		}
	default:
		c, _ := newPart(Kind(kind))
		r.fill(in, c, keys{"kind": ignore})
		f.Components = append(f.Components, c.(Component))
	}
}

// wrappedApplication reads {application: {...}}, which is named by its file.
func (r *reader) wrappedApplication(in codec.Input) *Application {
	name := filepath.Base(in.Pos().File)
	app := &Application{ID: strings.TrimSuffix(name, filepath.Ext(name))}
	r.Decode(in, "this component", &struct{}{}, keys{"application": func(in codec.Input) { r.fill(in, app, nil) }})
	return app
}

// includedApplication reads {kind: application, file: PATH}.
func (r *reader) includedApplication(in codec.Input) *Application {
	var include struct {
		ID   string `yaml:"id"`
		File string `yaml:"file"`
	}
	r.Places = nil
	r.Decode(in, "an application with a file", &include, keys{"kind": ignore})
	at := codec.Get(in, "file").Pos()
	path, err := r.locate(include.File, at)
	if err != nil {
		r.Faults = append(r.Faults, dag.DiagnosticsOf(err)...)
		return nil
	}
	r.included[realPath(path)] = true
	app := r.applicationFile(path, at)
	if app != nil && include.ID != "" {
		app.ID = include.ID
	}
	return app
}

func (r *reader) applicationFile(path string, at dag.Pos) (app *Application) {
	before := len(r.Faults)
	if documents := r.parse(path, at); len(documents) == 1 {
		if c := codec.Get(documents[0], "component"); c != nil && codec.Get(c, "application") != nil {
			r.Places = nil
			r.Decode(documents[0], "an application's file", &placement{}, keys{"version": ignore, "component": ignore})
			return r.wrappedApplication(c)
		}
	}
	if len(r.Faults) == before {
		r.fault(dag.Errorf(at, "missing-key", "%s does not hold one application", path).
			WithRemedy("Write it as component: {application: {application_id: simple, config: ...}}."))
	}
	return nil
}

// join moves each dataflow and component that has a file of its own into place.
func (r *reader) join() {
	services, flows := map[string]int{}, map[[2]string]int{}
	for i, s := range slices.Backward(r.defs.DataServices) {
		services[s.ID] = i
		for k, f := range s.Dataflows {
			flows[[2]string{s.ID, f.ID}] = k
		}
	}
	for _, loose := range slices.Concat(r.dataflows, r.components) {
		f := loose.Dataflows[0]
		i, ok := services[loose.ID]
		if !ok {
			i = len(r.defs.DataServices)
			loose.Dataflows = nil
			services[loose.ID] = i
			r.defs.DataServices = append(r.defs.DataServices, loose)
		}
		s, address := &r.defs.DataServices[i], [2]string{loose.ID, f.ID}
		if k, ok := flows[address]; ok && f.Partial && k < len(s.Dataflows) {
			s.Dataflows[k].Components = append(s.Dataflows[k].Components, f.Components...)
		} else {
			flows[address] = len(s.Dataflows)
			s.Dataflows = append(s.Dataflows, f)
		}
	}
	for _, pos := range r.unplaced {
		if !r.included[realPath(pos.File)] && !r.stopped() {
			r.fault(dag.Errorf(pos, "missing-key", "this application belongs to no dataflow").
				WithRemedy("List it among a dataflow's components as {kind: application, file: PATH}, or add version, data_service_id and dataflow_id here."))
		}
	}
}
