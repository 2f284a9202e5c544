package state_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/dag/pipeline"
)

// A world is a random set of valid definitions, and its graph as the generator
// knows it. Worlds draw on the same few ids, so any two overlap.
type world struct {
	*rand.Rand
	pipeline.Definitions
	components map[string]pipeline.Component // by address
	children   map[string][]string
}

func newWorld(seed uint64) *world {
	w := &world{Rand: rand.New(rand.NewPCG(seed, 0)), components: map[string]pipeline.Component{}, children: map[string][]string{}}
	var feeds []pipeline.DataFeedConnector
	for _, id := range []string{"sales", "007"} {
		s := pipeline.DataService{ID: id, Name: w.text()}
		for _, flowID := range w.some("orders", "Orders", "sales.yaml", "main.go", "nul") {
			f := w.dataflow(id+"/"+flowID+"/", feeds)
			f.ID = flowID
			s.Dataflows = append(s.Dataflows, f)
			for _, feed := range f.DataFeeds {
				feeds = append(feeds, pipeline.DataFeedConnector{ID: "in", InputDataServiceID: id, InputDataflowID: flowID, InputDataFeedID: feed.ID})
			}
		}
		w.DataServices = append(w.DataServices, s)
	}
	return w
}

func oneOf[T any](w *world, choices ...T) T { return choices[w.IntN(len(choices))] }

// some returns at least one of the ids, in any order.
func (w *world) some(ids ...string) []string {
	w.Shuffle(len(ids), func(i, k int) { ids[i], ids[k] = ids[k], ids[i] })
	return ids[:1+w.IntN(len(ids))]
}

// text returns text that is hard on YAML, JSON, Go, SQL and templates.
func (w *world) text() string {
	var b strings.Builder
	for range w.IntN(4) {
		b.WriteString(oneOf(w, "a", "é", " ", "\n", "\r\n", "\t", "\x00", "\x7f", "\u0085", "\u00a0", "\u2028", "\ufeff", "\uffff", "😀",
			`"`, "'", "`", `\`, "#", ": ", "- ", "---", "<<", "{{ x }}", "*", "&", "!", "%s", "$1", "~", "null", "No", "1e3", "0x1", "2025-03-01",
			strings.Repeat("long ", 300)))
	}
	return b.String()
}

func (w *world) code() pipeline.Code {
	return pipeline.Code(oneOf(w, "\xff\xfe", "\xe9", "x", "x", "x") + w.text())
}

func (w *world) value(depth int) dag.Value {
	if depth > 0 && w.IntN(2) == 0 {
		return oneOf[dag.Value](w, dag.List{w.value(depth - 1), w.value(depth - 1)}, dag.Dict{{Key: w.text(), Value: w.value(depth - 1)}})
	}
	return oneOf[dag.Value](w, dag.String(w.text()), dag.String(w.text()), dag.Null{}, dag.Bool(false), dag.Int(math.MinInt64),
		dag.Float(1), dag.Float(1e21), dag.Float(-5e-324), dag.List{}, dag.Dict{})
}

func (w *world) dataflow(prefix string, feeds []pipeline.DataFeedConnector) pipeline.Dataflow {
	f := pipeline.Dataflow{Description: w.text()}
	var sources []string
	input := func(of string) string {
		id := oneOf(w, sources...)
		w.children[prefix+id] = append(w.children[prefix+id], prefix+of)
		return id
	}
	if len(feeds) > 0 && w.IntN(4) > 0 {
		c := oneOf(w, feeds...)
		feed := c.InputDataServiceID + "/" + c.InputDataflowID + "/" + c.InputDataFeedID
		f.DataFeedConnectors = append(f.DataFeedConnectors, c)
		sources = append(sources, c.ID)
		w.children[feed] = append(w.children[feed], prefix+c.ID)
	}
	ids := w.some("a", "A", "a-2", "a.parser", "true", "1.10", "é", "e\u0301", "-", "_b", "CON", "main", "x_test", "数据")
	for _, id := range ids {
		var c pipeline.Component
		switch kind := w.IntN(6); {
		case kind == 0 || len(sources) == 0:
			c = &pipeline.ReadConnector{ID: id, Name: w.text(), Bytes: &pipeline.FromBytes{Parser: w.code()},
				Container: pipeline.Container{Python: w.code(), Options: map[string]string{w.text(): w.text()}}}
		case kind == 1:
			c = &pipeline.WriteConnector{ID: id, InputID: input(id), Container: pipeline.Container{Table: "t" + w.text()}, Records: &pipeline.ToRecords{}}
		default:
			t := &pipeline.Transform{ID: id, Description: w.text(), AssignedPriority: oneOf(w, nil, new(0), new(-2)),
				Operator:   oneOf(w, pipeline.Operator{SQL: w.code()}, pipeline.Operator{PySpark: w.code()}),
				Parameters: dag.Dict{{Key: w.text(), Value: w.value(3)}}}
			for range 1 + w.IntN(3) {
				t.InputIDs = append(t.InputIDs, input(id))
			}
			if kind == 2 {
				t.InputConfiguration = map[string]pipeline.InputConfiguration{t.InputIDs[0]: {UnionAll: []string{input(id), input(id)}}}
			}
			c = t
		}
		f.Components = append(f.Components, c)
		w.components[prefix+id] = c
		if _, writes := c.(*pipeline.WriteConnector); !writes {
			sources = append(sources, id)
		}
	}
	w.Shuffle(len(f.Components), func(i, k int) { f.Components[i], f.Components[k] = f.Components[k], f.Components[i] })
	for i := range w.IntN(3) {
		id := fmt.Sprint("feed", i)
		f.DataFeeds = append(f.DataFeeds, pipeline.DataFeed{ID: id, InputID: input(id), SharedWithAll: true})
	}
	if w.IntN(2) == 0 {
		f.Groups = []pipeline.Group{{ID: "outer", ComponentIDs: []string{"inner"}}, {ID: "inner", Name: w.text(), ComponentIDs: w.some(ids...)}}
	}
	return f
}

// descendants adds the components below an address to a set.
func (w *world) descendants(address string, found map[string]bool) map[string]bool {
	for _, child := range w.children[address] {
		if !found[child] {
			if w.components[child] != nil {
				found[child] = true
			}
			w.descendants(child, found)
		}
	}
	return found
}
