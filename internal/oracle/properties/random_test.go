package properties

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"pgregory.net/rapid"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/dag/dagtest"
	"github.com/dagmorph/dagmorph/match"
	"github.com/dagmorph/dagmorph/transform"
)

type dice struct{ *rand.Rand }

func newDice(seed, stream uint64) dice { return dice{rand.New(rand.NewPCG(seed, stream))} }

func (d dice) oneIn(n int) bool { return d.IntN(n) == 0 }

func (d dice) trigger() dag.TriggerRule {
	for {
		if rule := dag.TriggerRule(d.IntN(int(dag.Always) + 1)); rule != dag.AllDoneSetupSuccess {
			return rule
		}
	}
}

// some returns at least one of ids.
func (d dice) some(ids []string) []string {
	chosen := []string{ids[d.IntN(len(ids))]}
	for _, id := range ids {
		if id != chosen[0] && d.oneIn(4) {
			chosen = append(chosen, id)
		}
	}
	return chosen
}

func classes() []dag.Class {
	return []dag.Class{dag.NewClass("A"), dag.NewClass("B"), dag.NewClass("C", "A")}
}

// randomGraph returns a graph that Airflow would accept, with trigger rules,
// no-ops, branches, setups and teardowns. Each node's Payload is its id.
func randomGraph(d dice, nodes int) *dag.Graph {
	shape := dagtest.Random(d.Uint64(), dagtest.Shape{Nodes: nodes, Reach: 4, Classes: classes()})
	unusual, roles := 2+d.IntN(5), d.oneIn(2)
	var b dag.Builder
	afterSetup := make([]bool, nodes)
	for i, n := range shape.Nodes() {
		n.Payload = n.ID
		if d.oneIn(unusual) && !afterSetup[i] {
			n.Trigger = d.trigger()
		}
		switch {
		case !roles:
		case d.oneIn(8):
			n.Role = dag.Noop
		case d.oneIn(6):
			n.Role, n.Code = dag.Branch, &dag.Code{Name: n.ID}
		case d.oneIn(8):
			n.Role = dag.Teardown | dag.FailsRun*dag.Role(d.IntN(2))
			n.Trigger = dag.AllDoneSetupSuccess
		case d.oneIn(8):
			n.Role = dag.Setup
		}
		b.Add(n)
		for _, child := range shape.Children(i) {
			b.Link(dag.Handle(i), dag.Handle(child))
			afterSetup[child] = afterSetup[child] || n.Role.Has(dag.Setup)
		}
	}
	return must(b.Build())
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func drawDice(t *rapid.T) dice {
	return newDice(rapid.Uint64().Draw(t, "seed"), rapid.Uint64().Draw(t, "stream"))
}

// A sketch is a pattern whose parts a test can see. Its variables are v0, v1, ...
type sketch struct {
	classes    []string // by variable: an ancestor that it must have, or ""
	edges      [][2]int
	extraEdges bool
	closed     int // a variable, or -1
}

func randomSketch(d dice, size int) sketch {
	s := sketch{extraEdges: d.oneIn(3), closed: -1}
	if d.oneIn(6) {
		s.closed = d.IntN(size)
	}
	rank := d.Perm(size)
	for v := range size {
		s.classes = append(s.classes, []string{"", "", "A", "B"}[d.IntN(4)])
		joined := d.IntN(max(v, 1))
		for u := range v {
			if u != joined && !d.oneIn(4) {
				continue
			}
			if rank[u] < rank[v] {
				s.edges = append(s.edges, [2]int{u, v})
			} else {
				s.edges = append(s.edges, [2]int{v, u})
			}
		}
	}
	return s
}

func variable(v int) string { return fmt.Sprint("v", v) }

func (s sketch) compile() *match.Pattern {
	var chains []string
	vars := match.Vars{}
	for v, class := range s.classes {
		chains = append(chains, variable(v))
		vars[variable(v)] = match.Any()
		if class != "" {
			vars[variable(v)] = match.Subclass(class)
		}
	}
	for _, e := range s.edges {
		chains = append(chains, variable(e[0])+" >> "+variable(e[1]))
	}
	var options []match.Option
	if s.extraEdges {
		options = append(options, match.ExtraEdges())
	}
	if s.closed >= 0 {
		options = append(options, match.Closed(variable(s.closed)))
	}
	return match.MustCompile(strings.Join(chains, "; "), vars, options...)
}

// A fragment is a replacement that a test can change before a Rewriter gets it.
type fragment struct {
	nodes      []dag.Node
	edges      [][2]string
	in, out    map[string][]string // by replaced node, if it is wired
	background []dag.Node
}

func (f *fragment) ids() (ids []string) {
	for _, n := range f.nodes {
		ids = append(ids, n.ID)
	}
	return ids
}

// randomRule returns a rule whose fragments are often wrong. It rewrites only
// some of its matches, and does the same with a match every time.
func randomRule(d dice, name string) transform.Rule {
	seed := d.Uint64()
	return transform.Rule{Name: name, Pattern: randomSketch(d, 1+d.IntN(3)).compile(), Run: func(rw *transform.Rewriter, m match.Match) error {
		block := slices.Sorted(slices.Values(m.Indexes()))
		d := newDice(seed, uint64(block[0]))
		var f *fragment
		switch d.IntN(3) {
		case 0:
			f = inventedFragment(d, rw, block)
		case 1:
			f = nearCopy(d, rw, block)
		}
		works := func(n dag.Node) bool { return !n.Role.Has(dag.Noop) }
		// That a fragment does its block's work is what the checker takes on trust.
		if f == nil || slices.ContainsFunc(f.nodes, works) != slices.ContainsFunc(block, func(i dag.Index) bool { return works(rw.Source().Node(i)) }) {
			rw.Keep()
			return nil
		}
		f.describeTo(rw, block)
		return nil
	}}
}

func (f *fragment) describeTo(rw *transform.Rewriter, block []dag.Index) {
	rw.Add(f.nodes...)
	rw.Background(f.background...)
	for _, e := range f.edges {
		rw.Chain(e[0], e[1])
	}
	for _, i := range block {
		if id := rw.Source().Node(i).ID; f.in != nil {
			rw.Wire(id, f.in[id], f.out[id])
		}
	}
}

func newNode(d dice, rw *transform.Rewriter) dag.Node {
	n := dag.Node{ID: rw.NewID("x"), Class: classes()[d.IntN(3)]}
	if d.oneIn(5) {
		n.Trigger = d.trigger()
	}
	if d.oneIn(5) {
		n.Role = dag.Noop
	} else if d.oneIn(20) {
		n.Role, n.Trigger = dag.Teardown, dag.AllDoneSetupSuccess
	}
	return n
}

// inventedFragment has any shape, and is sealed or wired at random.
func inventedFragment(d dice, rw *transform.Rewriter, block []dag.Index) *fragment {
	f := &fragment{}
	for i := range 1 + d.IntN(3) {
		f.nodes = append(f.nodes, newNode(d, rw))
		for _, earlier := range f.nodes[:i] {
			if !d.oneIn(3) {
				f.edges = append(f.edges, [2]string{earlier.ID, f.nodes[i].ID})
			}
		}
	}
	if old := rw.Source().Node(block[d.IntN(len(block))]); d.oneIn(2) {
		heir := &f.nodes[d.IntN(len(f.nodes))]
		f.rename(heir.ID, old.ID)
		if d.oneIn(2) {
			*heir = old
		}
	}
	if d.oneIn(3) {
		f.in, f.out = map[string][]string{}, map[string][]string{}
		for _, i := range block {
			id := rw.Source().Node(i).ID
			f.in[id], f.out[id] = d.some(f.ids()), d.some(f.ids())
		}
	}
	if d.oneIn(6) {
		job, end := newNode(d, rw), dag.NewNoop(rw.NewID("end"))
		end.Trigger = []dag.TriggerRule{dag.AllDone, dag.AllDone, d.trigger()}[d.IntN(3)]
		f.background = []dag.Node{job, end}
		f.edges = append(f.edges, [2]string{d.some(f.ids())[0], job.ID}, [2]string{job.ID, end.ID})
	}
	return f
}

// nearCopy is the block itself, wired node by node, with up to two changes.
func nearCopy(d dice, rw *transform.Rewriter, block []dag.Index) *fragment {
	g, f := rw.Source(), &fragment{in: map[string][]string{}, out: map[string][]string{}}
	for _, i := range block {
		n := g.Node(i)
		f.nodes = append(f.nodes, n)
		f.in[n.ID] = []string{n.ID}
		f.out[n.ID] = []string{n.ID}
		for _, j := range block {
			if g.HasEdge(i, j) {
				f.edges = append(f.edges, [2]string{n.ID, g.Node(j).ID})
			}
		}
	}
	for range d.IntN(3) {
		at := d.IntN(len(block))
		n, old, other := &f.nodes[at], g.Node(block[at]).ID, newNode(d, rw)
		switch d.IntN(7) {
		case 0:
			n.Trigger = d.trigger()
		case 1:
			f.rename(n.ID, other.ID)
		case 2:
			n.Role &^= dag.Branch | dag.Setup | dag.Teardown | dag.FailsRun
		case 3:
			if len(f.edges) > 0 {
				f.edges = f.edges[1:]
			}
		case 4:
			f.edges = append(f.edges, [2]string{n.ID, other.ID})
			f.out[old] = []string{other.ID}
			f.nodes = append(f.nodes, other)
		case 5:
			f.edges = append(f.edges, [2]string{other.ID, n.ID})
			f.in[old] = []string{other.ID}
			f.nodes = append(f.nodes, other)
		case 6:
			f.edges = append(f.edges, [2]string{n.ID, other.ID})
			f.nodes = append(f.nodes, other)
		}
	}
	return f
}

func (f *fragment) rename(from, to string) {
	swap := func(id *string) {
		if *id == from {
			*id = to
		}
	}
	for i := range f.nodes {
		swap(&f.nodes[i].ID)
	}
	for i := range f.edges {
		swap(&f.edges[i][0])
		swap(&f.edges[i][1])
	}
	for id := range f.in {
		swap(&f.in[id][0])
		swap(&f.out[id][0])
	}
}
