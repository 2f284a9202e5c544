package state

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/dag/pipeline"
	"github.com/dagmorph/dagmorph/internal/pipeline/codec"
)

const siteAddress = "/"

// checkEvery is how many records are handled between two looks at the context.
const checkEvery = 1024

// Definitions builds the definitions that the records describe, each list in the
// order of its ids. Applying them to the same store changes nothing.
func (s Snapshot) Definitions(ctx context.Context) (pipeline.Definitions, error) {
	return s.definitions(ctx, pipeline.Origin{})
}

// definitions builds the definitions, each with the given origin.
func (s Snapshot) definitions(ctx context.Context, origin pipeline.Origin) (pipeline.Definitions, error) {
	records := slices.Clone(s.Records)
	slices.SortFunc(records, func(a, b Record) int { return cmp.Compare(a.Address, b.Address) }) // parents first
	b := treeBuilder{origin: origin, services: map[string]int{}, flows: map[string][2]int{}}
	for i, r := range records {
		if i%checkEvery == 0 && ctx.Err() != nil {
			return pipeline.Definitions{}, ctx.Err()
		}
		if err := b.add(r); err != nil {
			return pipeline.Definitions{}, damaged(r, err)
		}
	}
	return b.defs, nil
}

func load(ctx context.Context, store Store) (Snapshot, pipeline.Definitions, error) {
	snapshot, err := store.Load(ctx)
	if err != nil {
		return snapshot, pipeline.Definitions{}, err
	}
	defs, err := snapshot.definitions(ctx, pipeline.Origin{Stored: true})
	return snapshot, defs, err
}

func damaged(r Record, err error) error {
	return dag.Errorf(dag.Pos{}, "state-damaged", "the stored record %q cannot be read: %s", r.Address, dag.DiagnosticsOf(err)[0].Message).
		WithRemedy("If a newer dagmorph wrote it, upgrade. Otherwise restore the state from a backup.")
}

type treeBuilder struct {
	origin   pipeline.Origin
	defs     pipeline.Definitions
	services map[string]int
	flows    map[string][2]int // places of the service and of the dataflow in it
	decoder  codec.Decoder
}

func (b *treeBuilder) add(r Record) error {
	fields, err := codec.ParseJSON([]byte(r.Definition))
	if err != nil {
		return err
	}
	if r.Kind == pipeline.KindSite && r.Address == siteAddress {
		b.defs.Site = &pipeline.Site{Origin: b.origin}
		return b.decoder.DecodeValue(fields, dag.Pos{}, b.defs.Site)
	}
	parent, id := split(r.Address)
	if fields.Get("id") != dag.String(id) {
		return errors.New("its id is not that of its address")
	}
	definition, err := b.place(r, parent)
	if err != nil {
		return err
	}
	reflect.ValueOf(definition).Elem().FieldByName("Origin").Set(reflect.ValueOf(b.origin))
	return b.decoder.DecodeValue(fields, dag.Pos{}, definition)
}

func split(address string) (parent, id string) {
	i := strings.LastIndexByte(address, '/')
	return address[:max(0, i)], address[i+1:]
}

// place adds an empty definition of the record's kind to its parent.
func (b *treeBuilder) place(r Record, parent string) (any, error) {
	if r.Kind == pipeline.KindDataService && !strings.Contains(r.Address, "/") {
		b.services[r.Address] = len(b.defs.DataServices)
		return grow(&b.defs.DataServices), nil
	}
	if i, ok := b.services[parent]; ok && r.Kind == pipeline.KindDataflow {
		b.flows[r.Address] = [2]int{i, len(b.defs.DataServices[i].Dataflows)}
		return grow(&b.defs.DataServices[i].Dataflows), nil
	}
	at, ok := b.flows[parent]
	if !ok {
		return nil, errors.New("what holds it is missing")
	}
	f := &b.defs.DataServices[at[0]].Dataflows[at[1]]
	var c pipeline.Component
	switch r.Kind {
	case pipeline.KindDataFeed:
		return grow(&f.DataFeeds), nil
	case pipeline.KindDataFeedConnector:
		return grow(&f.DataFeedConnectors), nil
	case pipeline.KindGroup:
		return grow(&f.Groups), nil
	case pipeline.KindReadConnector:
		c = &pipeline.ReadConnector{}
	case pipeline.KindTransform:
		c = &pipeline.Transform{}
	case pipeline.KindWriteConnector:
		c = &pipeline.WriteConnector{}
	default:
		return nil, fmt.Errorf("a dataflow holds nothing of the kind %q", r.Kind)
	}
	f.Components = append(f.Components, c)
	return c, nil
}

func grow[T any](list *[]T) *T {
	*list = append(*list, *new(T))
	return &(*list)[len(*list)-1]
}
