package dataflow

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/dag/pipeline"
	"github.com/dagmorph/dagmorph/internal/airflow/key"
	"github.com/dagmorph/dagmorph/internal/airflow/templating"
	"github.com/dagmorph/dagmorph/templates/application"
	"github.com/dagmorph/dagmorph/transform"
)

// Options adjusts [Compile]. The zero value is ready for use.
type Options struct {
	// CodeLocation is the path or URL at which Spark finds the Files of the DAGs.
	// WorkLocation is the one below which it keeps results that go to no database.
	// Both may hold Airflow's Jinja. By default they come from the Airflow Variables
	// dagmorph_code_location and dagmorph_work_location.
	CodeLocation, WorkLocation string
	// HadoopCredentials makes each job look its credentials up in Hadoop's credential
	// providers, for platforms that cannot put a secret into a job's environment.
	HadoopCredentials bool
	// Limits bound the rendering of each component's SQL.
	Limits application.Limits
}

// A DAG is a compiled dataflow.
type DAG struct {
	// Address is the dataflow's, as "SERVICE/DATAFLOW".
	Address string
	// Graph has the name "SERVICE__DATAFLOW", and a task with the id of each
	// component, feed and feed connector.
	Graph *dag.Graph
	// Files holds the programs of its Spark jobs, by path below the code location.
	Files map[string][]byte
}

// Compile returns a DAG for each dataflow, with the warnings and notes. The
// definitions must be expanded and whole: each feed that they read is among them.
// The error is that of the context, or else a [dag.Diagnostics] with every fault.
func Compile(ctx context.Context, defs pipeline.Definitions, options Options) ([]DAG, dag.Diagnostics, error) {
	defs.Complete = true
	if err := requireWhole(defs); err != nil {
		return nil, nil, err
	}
	system, err := pipeline.Link(ctx, defs)
	if err != nil {
		return nil, nil, err
	}
	c := &compiler{options: options, system: system, found: system.Warnings(), noted: map[string]bool{}, sharers: map[string]int{}}
	c.index(defs)
	c.place(ctx)
	c.refuseEndlessTriggers()
	var dags []DAG
	for _, f := range c.flows {
		if err := ctx.Err(); err != nil {
			return nil, nil, err
		}
		dags = append(dags, DAG{f.address, c.lower(ctx, f), f.files})
	}
	if err := cmp.Or(ctx.Err(), c.found.Err()); err != nil {
		return nil, nil, err
	}
	return dags, c.found, nil
}

func requireWhole(defs pipeline.Definitions) error {
	var faults dag.Diagnostics
	for _, s := range defs.DataServices {
		for _, f := range s.Dataflows {
			if f.Partial {
				faults = append(faults, dag.Errorf(f.Origin.Pos, "not-compilable", "only a part of the dataflow %s/%s is among the definitions", s.ID, f.ID).
					WithRemedy("Add the file that defines it."))
			}
		}
	}
	return faults.Err()
}

// A compiler holds the state of one call of Compile.
type compiler struct {
	options Options
	system  *pipeline.System
	flows   []*flow
	parts   []*part // by index in the system's graph
	found   dag.Diagnostics
	noted   map[string]bool
	sharers map[string]int // the number of components with each fingerprint
}

// A flow is a dataflow that is being compiled.
type flow struct {
	*pipeline.Dataflow
	service, address, dagID string
	parts                   []*part // in topological order
	files                   map[string][]byte
	readers                 map[string]string    // read connectors, by each folder that holds their files
	tableReaders            map[[2]string]string // read connectors, by tableKey
	function                dag.Value            // that its tasks share, once one needs it
	partial                 bool                 // its data service is defined elsewhere
	dated                   bool                 // a part uses the run's date
	intervalUser            *part                // the first that uses its interval
}

// A part is a component, a feed or a feed connector.
type part struct {
	flow        *flow
	id, address string
	node        dag.Node // in the system's graph
	definition  any      // a pointer to it
	origin      pipeline.Origin
	parents     []*part
	result      result
	usesIbis    bool // its Python code does
	dated       bool // it uses the run's date
	refused     bool // it, or something that it reads, cannot be compiled
}

func (c *compiler) report(ds ...dag.Diagnostic) { c.found = append(c.found, ds...) }

// noteOnce reports what the deployment needs, however many parts need it.
func (c *compiler) noteOnce(d dag.Diagnostic) {
	if !c.noted[d.Message] {
		c.noted[d.Message] = true
		c.report(d)
	}
}

// refusef returns the error for a field of p that cannot be compiled.
func (p *part) refusef(field, format string, args ...any) dag.Diagnostic {
	d := dag.Errorf(p.origin.Of(field), "not-compilable", format, args...)
	d.Node, d.Message = p.id, "cannot compile "+p.address+": "+d.Message
	return d
}

func (c *compiler) part(address string) *part {
	i, _ := c.system.Graph().Index(address)
	return c.parts[i]
}

func (c *compiler) input(p *part, id string) *part { return c.part(p.flow.address + "/" + id) }

func (c *compiler) index(defs pipeline.Definitions) {
	g, byDAGID := c.system.Graph(), map[string]*flow{}
	c.parts = make([]*part, g.Len())
	for _, s := range defs.DataServices {
		for i := range s.Dataflows {
			d := &s.Dataflows[i]
			f := &flow{Dataflow: d, service: s.ID, address: s.ID + "/" + d.ID, dagID: s.ID + "__" + d.ID, partial: s.Partial}
			f.files = map[string][]byte{}
			f.readers = map[string]string{}
			f.tableReaders = map[[2]string]string{}
			c.flows = append(c.flows, f)
			c.requireKey(d.Origin.Pos, key.DAG, f.dagID)
			// Some file systems do not tell letter case apart.
			if other := byDAGID[strings.ToLower(f.dagID)]; other != nil {
				c.report(dag.Errorf(d.Origin.Pos, "not-compilable", "%s and %s would share the file %s.py", other.address, f.address, f.dagID).
					WithRemedy("Rename one of the two."))
			}
			byDAGID[strings.ToLower(f.dagID)] = f
			c.indexParts(f)
		}
	}
	for i, p := range c.parts {
		p.flow.parts = append(p.flow.parts, p)
		if _, ok := p.definition.(pipeline.Component); ok {
			c.sharers[c.system.Fingerprint(p.address)]++
		}
		for _, parent := range g.Parents(dag.Index(i)) {
			p.parents = append(p.parents, c.parts[parent])
		}
	}
}

func (c *compiler) indexParts(f *flow) {
	add := func(id string, origin pipeline.Origin, definition any) {
		i, _ := c.system.Graph().Index(f.address + "/" + id)
		n := c.system.Graph().Node(i)
		c.parts[i] = &part{flow: f, id: id, address: n.ID, node: n, definition: definition, origin: origin}
		c.requireKey(origin.Pos, key.Task, id)
	}
	for _, component := range f.Components {
		switch d := component.(type) {
		case *pipeline.ReadConnector:
			add(d.ID, d.Origin, d)
			f.tableReaders[tableKey(d.Container)] = d.ID
			for folder := d.Container.Location; folder != ""; folder = folder[:max(0, strings.LastIndexByte(folder, '/'))] {
				f.readers[folder] = d.ID
			}
		case *pipeline.Transform:
			add(d.ID, d.Origin, d)
		case *pipeline.WriteConnector:
			add(d.ID, d.Origin, d)
		}
	}
	for _, d := range f.DataFeeds {
		add(d.ID, d.Origin, &d)
	}
	for _, d := range f.DataFeedConnectors {
		add(d.ID, d.Origin, &d)
	}
	for _, g := range f.Groups {
		c.requireKey(g.Origin.Pos, key.Group, g.ID)
	}
}

// requireKey applies Airflow's rules for ids, which are narrower than a definition's.
func (c *compiler) requireKey(pos dag.Pos, kind key.Kind, id string) {
	if !kind.Accepts(id) {
		c.report(dag.Errorf(pos, "not-compilable", "Airflow does not take %q as the id of a %s", id, kind).
			WithRemedy("Use %s, with no accent as a character of its own.", kind.Rule()))
	}
}

// lower returns the tasks of a dataflow, or nil after reporting why there are none.
func (c *compiler) lower(ctx context.Context, f *flow) *dag.Graph {
	b := dag.Builder{Header: c.header(f)}
	for _, p := range f.parts {
		b.Add(dag.Node{ID: p.id, Class: p.node.Class, Attrs: p.node.Attrs, Group: f.local(p.node.Group), Pos: p.node.Pos})
		for _, parent := range p.parents {
			if parent.flow == f { // Airflow's edges have no ports, and assets join its DAGs
				b.Chain(parent.id, p.id)
			}
		}
	}
	source, err := b.Build()
	if err != nil {
		c.report(dag.DiagnosticsOf(err)...)
		return nil
	}
	result, _ := transform.Apply(ctx, source, c.template(f))
	c.report(result.Diagnostics...)
	timing := c.timing(f) // which has faults of its own to report
	if result.Graph == nil {
		return nil
	}
	header := result.Graph.Header()
	header.Attrs = slices.Concat(header.Attrs, timing)
	return result.Graph.WithHeader(header)
}

// local returns the id of a group of the dataflow, given its address.
func (f *flow) local(address string) string {
	return strings.TrimPrefix(strings.TrimPrefix(address, f.address), "/")
}

// location returns the value of an option that names a folder, or else of its Variable.
func (c *compiler) location(p *part, option, variable, remedy string) (dag.Value, error) {
	if option == "" {
		option = "{{ var.value." + variable + " }}"
		c.noteOnce(dag.Notef(p.origin.Pos, "compile-needs", "the Spark jobs need the Airflow Variable %s", variable).WithRemedy("%s", remedy))
	}
	return templating.Split(dag.String(strings.TrimRight(option, "/")), templating.Options{})
}
