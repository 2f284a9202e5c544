package state

import (
	"bytes"
	"cmp"
	"context"
	"slices"
	"strconv"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/dag/pipeline"
	"github.com/dagmorph/dagmorph/internal/pipeline/codec"
)

// A Plan is the difference between what is stored and what is wanted. Its
// exported fields describe it; changing them does not change what is committed.
type Plan struct {
	// Changes lists what is created, updated or recomputed, each after what it
	// depends on, and then what is deleted, each before what it depended on.
	Changes  []Change
	Warnings dag.Diagnostics

	revision string
	put      []Record
	remove   []string
}

// A Change is what happens to one definition.
type Change struct {
	Action  Action
	Address string
	Kind    pipeline.Kind
	// Fields lists what a creation sets, or what an update alters.
	Fields []FieldChange
	// Recomputes tells that a stored component gets a new fingerprint.
	Recomputes bool
}

// An Action is a kind of change.
type Action string

// The actions.
const (
	Create    Action = "create"
	Update    Action = "update"
	Delete    Action = "delete"
	Recompute Action = "recompute" // the component is as it was, but its inputs are not
)

// A FieldChange is the change of one field.
type FieldChange struct {
	Path     string    // YAML names and list indexes, joined by dots
	Old, New dag.Value // nil where the field is not set
}

// Count returns the number of changes with the given action.
func (p *Plan) Count(action Action) (count int) {
	for _, c := range p.Changes {
		if c.Action == action {
			count++
		}
	}
	return count
}

// newPlan returns the plan that leads from a snapshot, which holds the stored
// definitions, to the merged ones.
func newPlan(ctx context.Context, snapshot Snapshot, stored, merged pipeline.Definitions) (*Plan, error) {
	system, err := pipeline.Link(ctx, merged)
	if err != nil {
		return nil, explainFeedsInUse(err, stored, merged)
	}
	p := planner{Plan: &Plan{revision: snapshot.Revision}, system: system}
	places := make(map[string]int, len(snapshot.Records))
	for i, r := range snapshot.Records {
		places[r.Address] = i
	}
	for i, it := range inOrder(merged, system.Graph()) {
		if i%checkEvery == 0 && ctx.Err() != nil {
			return nil, ctx.Err()
		}
		var old *Record
		if place, ok := places[it.address]; ok {
			old = &snapshot.Records[place]
			delete(places, it.address)
		}
		if err := p.compare(old, it); err != nil {
			return nil, err
		}
	}
	var doomed []Record
	for _, place := range places {
		doomed = append(doomed, snapshot.Records[place])
	}
	p.delete(ctx, doomed, stored)
	p.warn()
	return p.Plan, ctx.Err()
}

type planner struct {
	*Plan
	system *pipeline.System
	codec  codec.Codec
	text   []byte
}

func (p *planner) compare(old *Record, wanted item) error {
	fields := p.codec.Canonical(wanted.definition)
	p.text = codec.AppendJSON(p.text[:0], fields)
	record := Record{Address: wanted.address, Kind: wanted.kind}
	if _, ok := wanted.definition.(pipeline.Component); ok {
		record.Fingerprint = p.system.Fingerprint(wanted.address)
	}
	change := Change{Address: wanted.address, Kind: wanted.kind}
	switch {
	case old == nil:
		change.Fields = diff(nil, "", dag.Dict{}, fields.Without("id"))
	case old.Kind != record.Kind || old.Definition != string(p.text):
		before, err := codec.ParseJSON([]byte(old.Definition))
		if err != nil {
			return damaged(*old, err)
		}
		change.Fields = diff(diff(nil, "kind", dag.String(old.Kind), dag.String(record.Kind)), "", before, fields)
		change.Fields = append(change.Fields, reordered(before, fields)...)
	}
	change.Recomputes = old != nil && record.Fingerprint != "" && record.Fingerprint != old.Fingerprint
	switch {
	case old == nil:
		change.Action = Create
	case len(change.Fields) > 0:
		change.Action = Update
	case change.Recomputes:
		change.Action = Recompute
	default:
		return nil
	}
	record.Definition = string(p.text)
	p.Changes = append(p.Changes, change)
	p.put = append(p.put, record)
	return nil
}

// diff appends the differences between two values, as deep down as both are
// mappings, or lists of equally many mappings.
func diff(changes []FieldChange, path string, before, after dag.Value) []FieldChange {
	if dag.Equal(before, after) {
		return changes
	}
	oldDict, wasDict := before.(dag.Dict)
	newDict, isDict := after.(dag.Dict)
	// A new mapping is opened too, so that code within it is shown as code.
	if isDict && (wasDict || before == nil && len(newDict) > 0) {
		olds := make(map[string]dag.Value, len(oldDict))
		for _, e := range oldDict {
			olds[e.Key] = e.Value
		}
		for _, e := range newDict {
			changes = diff(changes, codec.Join(path, e.Key), olds[e.Key], e.Value)
			delete(olds, e.Key)
		}
		for _, e := range oldDict {
			if _, gone := olds[e.Key]; gone {
				changes = append(changes, FieldChange{codec.Join(path, e.Key), e.Value, nil})
			}
		}
		return changes
	}
	oldList, _ := before.(dag.List)
	if newList, _ := after.(dag.List); len(newList) > 0 && len(newList) == len(oldList) {
		if _, ofDicts := newList[0].(dag.Dict); ofDicts {
			for i := range newList {
				changes = diff(changes, codec.Join(path, strconv.Itoa(i)), oldList[i], newList[i])
			}
			return changes
		}
	}
	return append(changes, FieldChange{path, before, after})
}

// reordered returns the parameters that differ only in the order of their keys.
// That is no difference to diff, and is one to code that loops over them.
func reordered(before, after dag.Dict) (changes []FieldChange) {
	const field = "parameters"
	oldParameters, _ := before.Get(field).(dag.Dict)
	olds := index(oldParameters, func(e dag.Entry) string { return e.Key })
	parameters, _ := after.Get(field).(dag.Dict)
	for _, e := range parameters {
		if old := olds[e.Key].Value; dag.Equal(old, e.Value) && !bytes.Equal(codec.AppendJSON(nil, old), codec.AppendJSON(nil, e.Value)) {
			changes = append(changes, FieldChange{codec.Join(field, e.Key), old, e.Value})
		}
	}
	return changes
}

// delete adds the deletions, in the reverse of the order of creation.
func (p *planner) delete(ctx context.Context, doomed []Record, stored pipeline.Definitions) {
	if len(doomed) == 0 {
		return
	}
	// Stored definitions that this release finds fault with must still be
	// removable. They go by address, which puts parents last.
	rank := map[string]int{}
	if system, err := pipeline.Link(ctx, stored); err == nil {
		for i, it := range inOrder(stored, system.Graph()) {
			rank[it.address] = i
		}
	}
	slices.SortFunc(doomed, func(a, b Record) int {
		return cmp.Or(cmp.Compare(rank[b.Address], rank[a.Address]), cmp.Compare(b.Address, a.Address))
	})
	for _, r := range doomed {
		p.Changes = append(p.Changes, Change{Action: Delete, Address: r.Address, Kind: r.Kind})
		p.remove = append(p.remove, r.Address)
	}
}

// warn adds the warnings about the files that were given and about what changes,
// and leaves out those about the rest of the store.
func (p *planner) warn() {
	if len(p.system.Warnings()) == 0 {
		return
	}
	changed := map[string]bool{}
	mark(changed, p.Changes, func(c Change) string { return c.Address })
	for _, w := range p.system.Warnings() {
		if w.Pos != (dag.Pos{}) || changed[w.Node] {
			p.Warnings = append(p.Warnings, w)
		}
	}
}
