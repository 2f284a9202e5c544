package pipeline

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"reflect"
	"slices"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/pipeline/codec"
)

// A hasher computes fingerprints, parents first.
//
// Stores hold fingerprints, so the bytes that are hashed must never change: a
// release that changed them would recompute everyone's data. They are the JSON
// of [kind, settings], then that of [port, slot, source port, fingerprint] for
// each input. A field that is not set adds nothing, so new fields can be added.
type hasher struct {
	codec  *codec.Codec
	system *System
	text   []byte
}

func (h *hasher) fingerprint(i dag.Index, p placedPart) [sha256.Size]byte {
	g := h.system.graph
	settings := h.settings(g.Node(i), p)
	if _, isComponent := p.fields.(Component); !isComponent {
		if parents := g.Parents(i); len(parents) > 0 {
			return h.system.nodes[parents[0]].fingerprint // feeds pass data on as it is
		}
		settings = g.Node(i).Attrs.Without("name", "description") // the source is not known
	}
	h.text = codec.AppendSortedJSON(h.text[:0], dag.List{dag.String(p.kind), settings})

	type source struct {
		dag.Edge
		fingerprint []byte
	}
	var sources []source
	for _, parent := range g.Parents(i) {
		for e := range g.EdgesBetween(parent, i) {
			sources = append(sources, source{e, h.system.nodes[parent].fingerprint[:]})
		}
	}
	slices.SortFunc(sources, func(a, b source) int {
		return cmp.Or(cmp.Compare(a.In, b.In), cmp.Compare(a.Slot, b.Slot), cmp.Compare(a.Out, b.Out), bytes.Compare(a.fingerprint, b.fingerprint))
	})
	for _, s := range sources {
		h.text = codec.AppendJSON(h.text,
			dag.List{dag.String(s.In), dag.Int(s.Slot), dag.String(s.Out), dag.String(hex.EncodeToString(s.fingerprint))})
	}
	return sha256.Sum256(h.text)
}

// settings returns what decides a node's data, apart from its inputs.
func (h *hasher) settings(n dag.Node, p placedPart) dag.Dict {
	settings := make(dag.Dict, 0, 4)
	add := func(key string, v dag.Value) {
		if v != nil {
			settings = append(settings, dag.Entry{Key: key, Value: v})
		}
	}
	for _, f := range h.codec.Fields(reflect.TypeOf(p.fields).Elem()) {
		if f.Is(codec.Data) {
			add(f.Name, n.Attrs.Get(f.Name))
		}
	}
	t, ok := p.fields.(*Transform)
	if !ok {
		return settings
	}
	add("parameter_order", keyOrders(t.Parameters))
	operator := n.Attrs.Get("operator").(dag.Dict)
	if t.FingerprintOverride == "" {
		add("operator", operator)
		if t.Operator.SQL != "" {
			add("input_ids", n.Attrs.Get("input_ids")) // SQL tells its inputs apart by id
		}
	} else {
		add("override", dag.String(t.FingerprintOverride))
		add("transformer", operator.Get("transformer")) // connections and configuration are no code
	}
	if configurations := h.configurations(p.prefix, t); len(configurations) > 0 {
		add("input_configuration", configurations)
	}
	return settings
}

// keyOrders returns the JSON of each parameter whose keys sorting would move. Code
// sees their order when it loops over a mapping.
func keyOrders(parameters dag.Dict) dag.Value {
	var orders dag.Dict
	for _, e := range parameters {
		if text := codec.AppendJSON(nil, e.Value); !bytes.Equal(text, codec.AppendSortedJSON(nil, e.Value)) {
			orders = append(orders, dag.Entry{Key: e.Key, Value: dag.String(text)})
		}
	}
	if orders == nil {
		return nil
	}
	return orders
}

// configurations returns [slot, configuration] for each input that has one. Ids
// count only where metadata may put them into the data.
func (h *hasher) configurations(prefix string, t *Transform) (list dag.List) {
	for slot, id := range t.InputIDs {
		c, ok := t.InputConfiguration[id]
		if !ok {
			continue
		}
		encoded := h.codec.Encode(&c).Without("union_all")
		if len(c.Metadata) > 0 {
			addresses := dag.List{dag.String(prefix + id)}
			for _, member := range c.UnionAll {
				addresses = append(addresses, dag.String(prefix+member))
			}
			encoded = encoded.With("addresses", addresses)
		}
		if len(encoded) > 0 {
			list = append(list, dag.List{dag.Int(slot), encoded})
		}
	}
	return list
}
