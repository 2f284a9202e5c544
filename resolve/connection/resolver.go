package connection

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/dag/pipeline"
	"github.com/dagmorph/dagmorph/internal/message/suggest"
)

// A Resolver resolves connections against templates. It is safe for concurrent use.
type Resolver struct {
	// Templates holds the transformer templates by uid.
	Templates map[string]Template
	// Types adds types to [Kafka] and [MinIO], or replaces those. A type that is in
	// neither place keeps its refs as they are.
	Types map[string]Type
}

// A use is a transformer in a pipeline, whatever that was read from.
type use struct {
	id string
	*pipeline.Transformer
	// at locates a field, such as "inputs", "SOURCE", "ref", or else what holds it.
	at func(path ...string) dag.Pos
}

// An end is one port of a use, with what is connected to it.
type end struct {
	*use
	side, port string // side is "inputs" or "outputs"
	connType   string // as the template declares it
	ref        string
	abstract   bool // it was written as a DATASET
}

func (e end) output() bool { return e.side == "outputs" }

func (e end) connections() map[string]pipeline.Connection {
	if e.output() {
		return e.Outputs
	}
	return e.Inputs
}

func (e end) String() string {
	return fmt.Sprintf("the %s %q of %q", strings.TrimSuffix(e.side, "s"), e.port, e.id)
}

// A resolution is the work on one pipeline.
type resolution struct {
	Resolver
	faults
	ends []end
}

// resolve replaces, in place, each DATASET connection of one pipeline.
func (r Resolver) resolve(ctx context.Context, scope string, uses []use) error {
	s := resolution{Resolver: r}
	for i := range uses {
		if err := ctx.Err(); err != nil {
			return err
		}
		s.check(&uses[i])
	}
	datasets, order := map[string][]end{}, []string(nil)
	for _, e := range s.ends {
		name := r.typeOf(e.connType).name(e.ref)
		datasets[name] = append(datasets[name], e)
		if len(datasets[name]) == 1 {
			order = append(order, name)
		}
	}
	for _, name := range order {
		s.agree(name, datasets[name])
		s.settle(scope, name, datasets[name])
	}
	return s.Err()
}

// check compares a use with its template, and collects its ends.
func (s *resolution) check(u *use) {
	t, ok := s.Templates[u.UID]
	if !ok {
		s.add(dag.Errorf(u.at("uid"), "unknown-transformer", "%q uses the template %q, and no template has that uid", u.id, u.UID).
			WithRemedy("Put the template in the folder that --templates names, or correct the uid."))
		return
	}
	title := cmp.Or(t.Name, u.UID)
	s.checkPorts(end{use: u, side: "inputs"}, title, t.Inputs)
	s.checkPorts(end{use: u, side: "outputs"}, title, t.Outputs)
	for _, port := range slices.Sorted(maps.Keys(t.Inputs)) {
		if _, connected := u.Inputs[port]; !connected && !t.Inputs[port].Optional {
			s.add(dag.Errorf(u.at("inputs"), "missing-input", "%q lacks the input %q, which the template %q requires", u.id, port, title).
				WithRemedy("Connect it to a dataset of the type %s.", t.Inputs[port].ConnType))
		}
	}
	for _, key := range t.Required {
		if v := u.Configuration.Get(key); v == nil || v == (dag.Null{}) {
			s.add(dag.Errorf(u.at("configuration"), "missing-configuration", "%q lacks the configuration %q, which the template %q requires", u.id, key, title).
				WithRemedy("Give it a value under configuration."))
		}
	}
}

func (s *resolution) checkPorts(e end, title string, declared map[string]Port) {
	for _, e.port = range slices.Sorted(maps.Keys(e.connections())) {
		c := e.connections()[e.port]
		port, known := declared[e.port]
		e.connType, e.ref, e.abstract = port.ConnType, c.Ref, sameType(c.ConnType, Dataset)
		switch {
		case !known:
			s.add(dag.Errorf(e.at(e.side, e.port), "unknown-port", "%s is no port of the template %q", e, title).
				WithRemedy("%s", suggest.Remedy(e.port, slices.Sorted(maps.Keys(declared)))))
		case !e.abstract && !sameType(c.ConnType, port.ConnType):
			s.add(dag.Errorf(e.at(e.side, e.port, "conn_type"), "connection-mismatch", "%s has the type %s, and the template %q declares %s", e, c.ConnType, title, port.ConnType).
				WithRemedy("Write DATASET, or %s.", port.ConnType))
		case e.abstract && strings.TrimSpace(s.typeOf(e.connType).name(e.ref)) == "":
			s.add(dag.Errorf(e.at(e.side, e.port, "ref"), "bad-connection", "%s names no dataset", e).WithRemedy("Give its name as the ref."))
		default:
			s.ends = append(s.ends, e)
		}
	}
}

// agree requires one type of the ends that share a dataset's name. A connection
// with a concrete type counts only as the other end of a DATASET, since a table
// and a topic may well have the same name.
func (s *resolution) agree(name string, ends []end) {
	i := slices.IndexFunc(ends, func(e end) bool { return e.abstract })
	if i < 0 {
		return
	}
	// Any DATASET that differs from the first is reported, so one of each side
	// stands for the rest.
	witnesses := []end{ends[i]}
	if k := slices.IndexFunc(ends, func(e end) bool { return e.abstract && e.side != ends[i].side }); k >= 0 {
		witnesses = append(witnesses, ends[k])
	}
	for _, e := range ends {
		for _, w := range witnesses {
			if e.connType != w.connType && (e.abstract || e.side != w.side && e.use != w.use) {
				s.add(dag.Errorf(e.at(e.side, e.port), "connection-mismatch", "the ends of the dataset %q disagree: %s is %s, and %s (%s) is %s",
					name, e, e.connType, w, w.at(w.side, w.port), w.connType).
					WithRemedy("Put a transformer between them that converts the one to the other, or give the two datasets different refs."))
				break
			}
			if e.abstract {
				break
			}
		}
	}
}

// settle gives the DATASET ends of one name their type and ref. Where the pipeline
// has a finished ref for that dataset, as after an earlier resolution, they join it.
func (s *resolution) settle(scope, name string, ends []end) {
	finished := map[string]map[string]bool{} // by type
	for _, e := range ends {
		if !e.abstract || e.ref != name {
			if finished[e.connType] == nil {
				finished[e.connType] = map[string]bool{}
			}
			finished[e.connType][e.ref] = true
		}
	}
	for _, e := range ends {
		switch refs := finished[e.connType]; {
		case refs[e.ref]:
		case len(refs) == 0:
			var err error
			if e.ref, err = s.typeOf(e.connType).complete(scope, e.ref); err != nil {
				s.add(dag.Errorf(e.at(e.side, e.port, "ref"), "bad-connection", "the ref of %s does not suit the type %s: %v", e, e.connType, err).
					WithRemedy("Correct the ref."))
			}
		case len(refs) == 1:
			e.ref = slices.Collect(maps.Keys(refs))[0]
		default:
			s.add(dag.Errorf(e.at(e.side, e.port, "ref"), "bad-connection", "%s names the dataset %q, for which the pipeline has %d different refs", e, name, len(refs)).
				WithRemedy("Write out the ref that it means."))
		}
		e.connections()[e.port] = pipeline.Connection{ConnType: e.connType, Ref: e.ref}
	}
}
