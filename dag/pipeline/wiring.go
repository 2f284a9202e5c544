package pipeline

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/pipeline/codec"
)

// A wiring is a dataflow with its ids resolved.
type wiring struct {
	flow    *Dataflow
	prefix  string // makes an address of an id
	parts   []part // the nodes
	index   map[string]int
	wires   []wire
	groups  map[string]*Group
	groupOf map[string]string
	found   *findings
}

// A wire is an edge between two places in a list of parts.
type wire struct {
	from, to       int
	out, in, label string
	slot           int
}

// wireUp resolves the ids within a dataflow, and reports those that it cannot.
func wireUp(flow *Dataflow, prefix string, found *findings) *wiring {
	parts, nils := flow.nodes()
	if nils > 0 {
		found.add(strings.TrimSuffix(prefix, flow.ID+"/"), partOf(flow), "", dag.Errorf(nowhere, "invalid-value", "a component is nil"))
	}
	w := &wiring{flow: flow, prefix: prefix, parts: parts, index: make(map[string]int, len(parts)), found: found}
	for i, p := range parts {
		if first, taken := w.index[p.id]; !taken {
			w.index[p.id] = i
		} else if p.id != "" {
			found.repeated(prefix, p, parts[first])
		}
	}
	w.indexGroups()
	for i, p := range parts {
		for _, in := range p.inputs() {
			w.connect(i, in)
		}
	}
	w.connectDatasets()
	w.fillGroups()
	return w
}

// source returns the node that has the id or, for a member of an application
// that is not expanded yet, that application and the member's name.
func (w *wiring) source(id string) (node int, member string, ok bool) {
	if node, ok = w.index[id]; ok {
		return node, "", true
	}
	for end := len(id); ; {
		end = strings.LastIndex(id[:end], applicationSeparator)
		if end < 0 {
			return 0, "", false
		}
		if node, ok = w.index[id[:end]]; ok && w.parts[node].kind == KindApplication {
			return node, id[end+len(applicationSeparator):], true
		}
	}
}

func (w *wiring) connect(to int, in input) {
	p := w.parts[to]
	from, member, ok := w.source(in.id)
	var fault dag.Diagnostic
	switch {
	case ok && w.parts[from].kind == KindWriteConnector:
		fault = dag.Errorf(nowhere, "bad-input", "the input %q is a write connector, which has no result", in.id).
			WithRemedy("Use that connector's own input.")
	case ok && w.parts[from].kind == KindDataFeed:
		fault = dag.Errorf(nowhere, "bad-input", "the input %q is a data feed, which only a feed connector can read", in.id).
			WithRemedy("Use the feed's own input.")
	case ok:
		w.wires = append(w.wires, wire{from: from, to: to, out: member, in: in.port, slot: in.slot})
		return
	case in.id == "" && (p.kind != KindTransform || p.origin.damaged):
		return // reported as a missing or unreadable field
	case w.groups[in.id] != nil:
		fault = dag.Errorf(nowhere, "bad-input", "the input %q is a group", in.id).
			WithRemedy("Use one of its members: %s.", abridge(w.groups[in.id].ComponentIDs, ", "))
	case w.flow.Partial:
		fault = dag.Warningf(nowhere, "unchecked", "the input %q is not among these definitions", in.id).WithRemedy(checkedByPlan)
	default:
		others := func(yield func(string) bool) {
			for _, other := range w.parts {
				if other.id != p.id && other.kind != KindWriteConnector && other.kind != KindDataFeed && !yield(other.id) {
					return
				}
			}
		}
		fault = w.found.advise(dag.Errorf(nowhere, "unknown-input", "the input %q is not in this dataflow", in.id),
			in.id, others, "Add it or correct the id. Data from another dataflow comes through a feed and a feed connector.")
	}
	w.found.add(w.prefix, p, p.pathOf(in), fault)
}

const checkedByPlan = "Add its file to check it now. A plan checks it against the stored state."

// connectDatasets joins each output of a transformer to the inputs that read it.
func (w *wiring) connectDatasets() {
	transformerOf := func(p part) *Transformer {
		if t, ok := p.fields.(*Transform); ok {
			return t.Operator.Transformer
		}
		return nil
	}
	producers := map[Connection][]wire{}
	for i, p := range w.parts {
		if t := transformerOf(p); t != nil {
			for _, port := range sortedKeys(t.Outputs) {
				dataset := t.Outputs[port]
				producers[dataset] = append(producers[dataset], wire{from: i, out: port, label: dataset.ConnType})
			}
		}
	}
	delete(producers, Connection{})
	for i, p := range w.parts {
		if t := transformerOf(p); t != nil {
			for _, port := range sortedKeys(t.Inputs) {
				for _, edge := range producers[t.Inputs[port]] {
					edge.to, edge.in = i, port
					w.wires = append(w.wires, edge)
				}
			}
		}
	}
}

func (w *wiring) indexGroups() {
	w.groups = make(map[string]*Group, len(w.flow.Groups))
	for i := range w.flow.Groups {
		g := &w.flow.Groups[i]
		if node, taken := w.index[g.ID]; taken && g.ID != "" {
			w.found.repeated(w.prefix, partOf(g), w.parts[node])
		} else if first := w.groups[g.ID]; first != nil && g.ID != "" {
			w.found.repeated(w.prefix, partOf(g), partOf(first))
		} else {
			w.groups[g.ID] = g
		}
	}
}

// fillGroups finds the group of each member, and checks that groups form a forest.
func (w *wiring) fillGroups() {
	w.groupOf = map[string]string{}
	for i := range w.flow.Groups {
		g := &w.flow.Groups[i]
		for place, id := range g.ComponentIDs {
			_, known := w.index[id]
			var fault dag.Diagnostic
			switch other, taken := w.groupOf[id]; {
			case taken && other == g.ID:
				fault = dag.Errorf(nowhere, "bad-group", "%q is listed twice", id).WithRemedy("List it once.")
			case taken:
				fault = dag.Errorf(nowhere, "bad-group", "%q already belongs to the group %q", id, other).
					WithRemedy("Keep it in one of the two. A group may hold another group.")
			case known || w.groups[id] != nil:
				w.groupOf[id] = g.ID
				continue
			case w.flow.Partial:
				fault = dag.Warningf(nowhere, "unchecked", "the member %q is not among these definitions", id).WithRemedy(checkedByPlan)
			default:
				fault = w.found.advise(dag.Errorf(nowhere, "bad-group", "the member %q is not in this dataflow", id),
					id, maps.Keys(w.index), "Add it, or take it out of the group.")
			}
			w.found.add(w.prefix, partOf(g), "component_ids."+strconv.Itoa(place), fault)
		}
	}
	// A walk towards the outermost group ends at the first group that any walk
	// has seen. If that was this very walk, it has gone round.
	walkOf := map[string]int{}
	for i, g := range w.flow.Groups {
		id := g.ID
		for ; id != "" && walkOf[id] == 0; id = w.groupOf[id] {
			walkOf[id] = i + 1
		}
		if walkOf[id] == i+1 {
			w.found.add(w.prefix, partOf(w.groups[id]), "component_ids",
				dag.Errorf(nowhere, "bad-group", "it lies within itself, through the group %q", w.groupOf[id]).
					WithRemedy("Take it out of that group."))
		}
	}
}

// addTo adds the nodes, edges and groups of the dataflow to b. What belongs to
// no group of the dataflow goes into the group outer.
func (w *wiring) addTo(b *dag.Builder, c *codec.Codec, outer string) {
	groupOf := func(id string) string {
		if group, ok := w.groupOf[id]; ok {
			return w.prefix + group
		}
		return outer
	}
	ids := make([]string, len(w.parts))
	for i, p := range w.parts {
		n := p.node(c)
		n.ID, n.Group = w.prefix+p.id, groupOf(p.id)
		ids[i] = n.ID
		b.Add(n)
	}
	for _, e := range w.wires {
		b.AddEdge(dag.Edge{From: ids[e.from], To: ids[e.to], Out: e.out, In: e.in, Slot: e.slot, Label: e.label})
	}
	for i := range w.flow.Groups {
		g := &w.flow.Groups[i]
		b.Header.Groups = append(b.Header.Groups, dag.Group{ID: w.prefix + g.ID, Parent: groupOf(g.ID), Attrs: attrs(c, g)})
	}
}

// abridge joins words, leaving out the middle of a long list.
func abridge(words []string, separator string) string {
	const shownAtEachEnd = 10
	if len(words) > 2*shownAtEachEnd+1 {
		words = slices.Concat(words[:shownAtEachEnd], []string{"..."}, words[len(words)-shownAtEachEnd:])
	}
	return strings.Join(words, separator)
}
