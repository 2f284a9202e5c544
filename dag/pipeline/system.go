package pipeline

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"math"
	"slices"

	"github.com/dagmorph/dagmorph/dag"
)

// A System is a set of valid definitions, joined into one graph. [Link] makes
// one. It is immutable, and safe for concurrent use.
//
// Its methods take the address of a component, feed or feed connector, and
// return the zero value for any other. They know only what was linked: a
// subscriber or a default that is defined elsewhere has no effect on them.
type System struct {
	graph    *dag.Graph
	nodes    []linkedNode // by index in graph
	warnings dag.Diagnostics
}

type linkedNode struct {
	fingerprint [sha256.Size]byte
	priority    int
	runtime     Runtime
}

// Graph returns the graphs of all dataflows as one, with an edge from each feed
// to its connectors. Ids are addresses, and each dataflow is a group.
func (s *System) Graph() *dag.Graph { return s.graph }

// Warnings returns what validation found short of an error.
func (s *System) Warnings() dag.Diagnostics { return s.warnings }

// Fingerprint returns a SHA-256, in hexadecimal, that changes whenever the data
// at the address may. It covers the code, or its override; the settings that
// affect data; and the fingerprints of the inputs, in order. It leaves out names,
// descriptions, priorities, schedules, credentials and the [Runtime].
func (s *System) Fingerprint(address string) string {
	i, ok := s.graph.Index(address)
	if !ok {
		return ""
	}
	return hex.EncodeToString(s.nodes[i].fingerprint[:])
}

// Priority returns the effective priority: the highest of the component's own,
// which is 0 unless assigned, and those assigned to anything downstream.
func (s *System) Priority(address string) int { return s.node(address).priority }

// Runtime returns a transform's or connector's effective runtime. Each setting
// comes from the first of the transform, its data service and the site that has
// it. An image's label is replaced by the image that it names.
func (s *System) Runtime(address string) Runtime {
	r := s.node(address).runtime
	if r.ContainerImage != nil {
		r.ContainerImage = new(*r.ContainerImage)
	}
	return r
}

func (s *System) node(address string) linkedNode {
	if i, ok := s.graph.Index(address); ok {
		return s.nodes[i]
	}
	return linkedNode{}
}

// system builds the graph of definitions that have no fault.
func (l *linker) system(ctx context.Context) (*System, error) {
	g, err := l.graph(ctx)
	if err != nil {
		return nil, err
	}
	s := &System{g, make([]linkedNode, g.Len()), l.found.sorted()}
	parts := make([]placedPart, g.Len())
	for _, flow := range l.flows {
		for _, p := range flow.parts {
			i, _ := g.Index(flow.prefix + p.id)
			parts[i] = placedPart{flow.prefix, p}
			if _, ok := p.fields.(Component); ok {
				s.nodes[i].runtime = l.runtime(flow.service, p)
			}
		}
	}
	h := hasher{codec: &l.codec, system: s}
	for i, p := range parts {
		if i%checkEvery == 0 && ctx.Err() != nil {
			return nil, ctx.Err()
		}
		s.nodes[i].fingerprint = h.fingerprint(dag.Index(i), p)
	}
	s.liftPriorities(parts)
	return s, nil
}

func (l *linker) graph(ctx context.Context) (*dag.Graph, error) {
	var b dag.Builder
	b.Grow(l.nodes, len(l.feeds))
	for _, flow := range l.flows {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		address := flow.service.ID + "/" + flow.flow.ID
		b.Header.Groups = append(b.Header.Groups, dag.Group{ID: address, Attrs: attrs(&l.codec, flow.flow)})
		flow.addTo(&b, &l.codec, address)
	}
	for _, w := range l.feeds {
		b.Link(dag.Handle(w.from), dag.Handle(w.to))
	}
	return b.Build()
}

func (l *linker) runtime(service *DataService, p part) Runtime {
	var r Runtime
	if t, ok := p.fields.(*Transform); ok {
		r = t.Runtime
	}
	r = r.or(service.Runtime)
	if site := l.defs.Site; site != nil {
		r = r.or(site.Runtime)
		if r.ContainerImage != nil && r.ContainerImage.Label != "" {
			image := site.Images[r.ContainerImage.Label]
			image.Runtime = cmp.Or(r.ContainerImage.Runtime, image.Runtime)
			r.ContainerImage = &image
		}
	}
	return r
}

func (r Runtime) or(fallback Runtime) Runtime {
	return Runtime{
		ContainerImage:    cmp.Or(r.ContainerImage, fallback.ContainerImage),
		DriverSize:        cmp.Or(r.DriverSize, fallback.DriverSize),
		ExecutorSize:      cmp.Or(r.ExecutorSize, fallback.ExecutorSize),
		NumberOfExecutors: cmp.Or(r.NumberOfExecutors, fallback.NumberOfExecutors),
	}
}

// liftPriorities passes assigned priorities upstream. The default of 0 is not
// passed on: it would cancel a negative priority everywhere but on a leaf.
func (s *System) liftPriorities(parts []placedPart) {
	highest := make([]int, len(parts)) // assigned to the node or below it
	for i, p := range slices.Backward(parts) {
		highest[i] = math.MinInt
		for _, child := range s.graph.Children(dag.Index(i)) {
			highest[i] = max(highest[i], highest[child])
		}
		own := 0
		if assigned := p.assignedPriority(); assigned != nil {
			own = *assigned
			highest[i] = max(highest[i], *assigned)
		}
		s.nodes[i].priority = max(own, highest[i])
	}
}

func (p part) assignedPriority() *int {
	switch d := p.fields.(type) {
	case *ReadConnector:
		return d.AssignedPriority
	case *Transform:
		return d.AssignedPriority
	case *WriteConnector:
		return d.AssignedPriority
	}
	return nil
}
