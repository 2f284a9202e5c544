package match_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/dag/dagtest"
	"github.com/dagmorph/dagmorph/internal/dev/bench/workload"
	"github.com/dagmorph/dagmorph/match"
)

func selected(t *testing.T, p *match.Pattern, g *dag.Graph) (lines []string) {
	selection, err := p.Select(t.Context(), g)
	require.NoError(t, err)
	for _, m := range selection.Matches {
		lines = append(lines, m.String())
	}
	for _, d := range selection.Declined {
		lines = append(lines, d.String())
	}
	return lines
}

// program reads lines such as "m x d.quot": a node and its operands.
func program(text string) *dag.Graph {
	var b dag.Builder
	for line := range strings.SplitSeq(text, ";") {
		words := strings.Fields(line)
		b.Add(dag.Node{ID: words[0]})
		for slot, operand := range words[1:] {
			from, out, _ := strings.Cut(operand, ".")
			b.AddEdge(dag.Edge{From: from, Out: out, To: words[0], In: "arg", Slot: slot})
		}
	}
	g, err := b.Build()
	if err != nil {
		panic(err)
	}
	return g
}

// lettered compiles a pattern whose variables are the letters a to d that it names.
func lettered(text string, options ...match.Option) *match.Pattern {
	var letters string
	for _, word := range strings.FieldsFunc(text, func(r rune) bool { return r < 'a' || r > 'z' }) {
		if len(word) == 1 {
			letters += word
		}
	}
	return match.MustCompile(text, initials(letters), options...)
}

func TestWhatPatternsSelect(t *testing.T) {
	sketch := dagtest.Sketch
	sameDigit := func(a, b dag.Node) bool { return a.ID[1] == b.ID[1] }
	anyOperands := match.Vars{"x": match.Any(), "y": match.Any(), "m": match.ID("m")}
	for name, c := range map[string]struct {
		pattern *match.Pattern
		graph   *dag.Graph
		want    []string
	}{
		"slot":                       {lettered("a >> b[1]"), program("a1; a2; b a1 a2"), []string{"{a: a2, b: b}"}},
		"ports":                      {lettered(`b:arg << a."rem"`), program("a; b1 a.quot; b2 a.rem"), []string{"{b: b2, a: a}"}},
		"another port":               {lettered("a >> b:left"), program("a; b a"), nil},
		"both slots":                 {lettered("a >> [b[0], b[1]]"), program("a1; a2; b1 a1 a2; b2 a2 a2"), []string{"{a: a2, b: b2}"}},
		"a second edge":              {lettered("a >> b[0]"), program("a; b a a"), nil},
		"a second output":            {lettered("a.quot >> b"), program("a; b a.quot a.rem"), nil},
		"a second edge, allowed":     {lettered("a >> b[0]", match.ExtraEdges()), program("a; b a a"), []string{"{a: a, b: b}"}},
		"a second edge ends a chain": {lettered("a[0]+"), program("x; a1 x x; a2 a1 a1"), []string{"{a: a1}", "{a: a2}"}},
		"shared context":             {lettered("a >> b", match.Context("a")), sketch("a >> [b1, b2]"), []string{"{a: a, b: b1}", "{a: a, b: b2}"}},
		"around context":             {lettered("a >> b", match.Context("a")), sketch("a >> x >> b; a >> b"), []string{"{a: a, b: b}"}},
		"x*x": {match.MustCompile("x >> m[0]; y >> m[1]", anyOperands, match.Context("x", "y")), program("a; m a a"),
			[]string{"{x: a, m: m, y: a}"}},
		"one edge is not two": {match.MustCompile("[x, y] >> m", anyOperands, match.Context("x", "y")), sketch("a >> m"), nil},
		"private":             {lettered("a >> b", match.Private("a")), sketch("x >> a1 >> b1; a2 >> [b2, y]"), []string{"{a: a1, b: b1}"}},
		"optional": {lettered("a >> b? >> c"), sketch("a1 >> b1 >> c1; a2 >> c2"),
			[]string{"{a: a1, b: b1, c: c1}", "{a: a2, c: c2}"}},
		"optional first":        {lettered("a? >> b"), sketch("a >> b"), []string{"{a: a, b: b}"}},
		"optional in a list":    {lettered("a >> [b?, c] >> d"), sketch("a >> c >> d"), []string{"{a: a, c: c, d: d}"}},
		"optional at a turn":    {lettered("a >> b? << c?"), sketch("a >> c"), []string{"{a: a}"}},
		"optional with operand": {lettered("a >> b? >> c; d? >> b"), sketch("[a, d] >> c"), []string{"{a: a, c: c}"}},
		"alternatives": {lettered("a >> b | a >> c"), sketch("a1 >> c1; a2 >> b2"),
			[]string{"{a: a1, c: c1}", "{a: a2, b: b2}"}},
		"a fork ends a chain": {lettered("a+"), sketch("a1 >> a2 >> [a3, x]; a3 >> a4"), []string{"{a: a1 .. a2}", "{a: a3 .. a4}"}},
		"a join ends a chain": {lettered("a+"), sketch("a1 >> a2; [a2, x] >> a3"), []string{"{a: a1 .. a2}", "{a: a3}"}},
		"a chain by its slot": {lettered("a[0]+"), program("x; a1 x x; a2 a1 x; a3 x a2"), []string{"{a: a1 .. a2}", "{a: a3}"}},
		"an empty chain":      {lettered("a >> b* >> c"), sketch("a >> c"), []string{"{a: a, c: c}"}},
		"a chain of like nodes": {lettered("a+", match.Compare("same digit", "a", "a", sameDigit)), sketch("a1 >> a1x >> a2 >> a2x"),
			[]string{"{a: a1 .. a1x}", "{a: a2 .. a2x}"}},
		"a failed comparison": {lettered("a >> b", match.Compare("same digit", "a", "b", sameDigit)), sketch("a1 >> b2"),
			[]string{"the match {a: a1, b: b2} is declined: it fails the guard: same digit"}},
	} {
		assert.Equal(t, c.want, selected(t, c.pattern, c.graph), name)
	}
}

func TestMatchGivesChainsAndAbsentVariables(t *testing.T) {
	selection, err := lettered("a >> b+ >> c?", match.Context("a")).Select(t.Context(), program("a; b1 a; b2 b1"))
	require.NoError(t, err)
	m := selection.Matches[0]
	assert.Equal(t, []dag.Index{1, 2}, m.Indexes())
	assert.Equal(t, "b1", m.Node("b").ID)
	assert.Equal(t, []dag.Edge{{From: "a", To: "b1", In: "arg"}}, m.Inputs("b"))
	assert.False(t, m.Has("c"))
	assert.Empty(t, m.Nodes("c"))
	assert.PanicsWithValue(t, `the match {a: a, b: b1 .. b2} has no node for the variable "c"; ask Has first`, func() { m.Node("c") })
}

func TestSelectFuncPassesOverAMatch(t *testing.T) {
	notFirst := func(m match.Match) bool { return m.Indexes()[0] != 0 }
	pair := match.MustCompile("a >> b", match.Vars{"a": match.Any(), "b": match.Any()})
	selection, err := pair.SelectFunc(t.Context(), dagtest.Sketch("x >> y >> z"), notFirst)
	require.NoError(t, err)
	assert.Equal(t, "[{a: y, b: z}]", fmt.Sprint(selection.Matches))

	selection, err = lettered("a+").SelectFunc(t.Context(), dagtest.Sketch("a1 >> a2 >> x >> a3"), notFirst)
	require.NoError(t, err)
	assert.Equal(t, "[{a: a3}]", fmt.Sprint(selection.Matches))
}

func TestExplainNamesWhatIsMissing(t *testing.T) {
	sketch := dagtest.Sketch
	never := match.Compare("never", "a", "b", func(a, b dag.Node) bool { return false })
	for _, c := range []struct {
		pattern  *match.Pattern
		graph    *dag.Graph
		at, want string
	}{
		{lettered("a.quot >> b:arg[1]"), program("a; b a"), "b", "no edge a -> b that leaves the port quot and enters the port arg and has the slot 1"},
		{lettered("a >> b", match.Context("a")), sketch("a >> b"), "a", "a is context of the match {a: a, b: b}, so it is not replaced"},
		{lettered("a >> b", match.Private("a")), sketch("a >> [b, x]"), "b", "a is private and a is used by x"},
		{lettered("a >> b[0]"), program("a; b a a"), "b", "would match but for the extra edge a -> b"},
		{lettered("a >> b? >> c"), sketch("a >> b >> x"), "a", "for c there is no further node that is a child of b"},
		{lettered("a >> b | a >> c"), sketch("a >> x"), "a", "child of a and starts with b; for c there is no further node"},
		{lettered("a >> b+ >> c"), sketch("a >> b1 >> b2 >> b3 >> c"), "b2", "b2 is in the match {a: a, b: b1 .. b3, c: c}"},
		{lettered("a >> b+ >> c"), sketch("a >> b1 >> b2 >> b3 >> [b4, x]; b4 >> c"), "b2", "a child of b3 (an end of the chain b, which holds no fork or join)"},
		{lettered("a >> b+", never), sketch("a >> b1 >> b2"), "b2", "{a: a, b: b1 .. b2} fails the guard: never"},
		{lettered("a >> b[0]+; a >> c; c >> d"), program("a; c a; d c; b1 a; b2 b1 c"), "a", "a is in the match {a: a, b: b1, c: c, d: d}"},
	} {
		got, err := c.pattern.Explain(t.Context(), c.graph, c.at)
		require.NoError(t, err)
		assert.Contains(t, got, c.want)
	}
}

// The step limit holds each search to a few steps for each node, whether it finds
// the chain or not.
func TestLongChainsTakeLinearSteps(t *testing.T) {
	const n = 100_000
	chain := workload.Labelled{Labels: slices.Repeat([]string{"x"}, n)}
	for i := 1; i < n; i++ {
		chain.Edges = append(chain.Edges, [2]int{i - 1, i})
	}
	g, x := chain.Build(), match.Class("x")
	sameTen := match.Compare("same ten", "a", "b", func(a, b dag.Node) bool { return a.ID[:len(a.ID)-1] == b.ID[:len(b.ID)-1] })
	for _, c := range []struct {
		text           string
		vars           match.Vars
		options        []match.Option
		matches, nodes int
	}{
		{"a+", match.Vars{"a": x}, nil, 1, n},
		{"a >> b+ >> c", match.Vars{"a": x, "b": x, "c": x}, nil, 1, n},
		{"a+ >> b+", match.Vars{"a": x, "b": x}, nil, 1, n},
		{"a >> b+", match.Vars{"a": x, "b": x}, []match.Option{sameTen}, n / 10, n},
		{"a >> b+ >> c >> d", match.Vars{"a": x, "b": x, "c": x, "d": match.ID("absent")}, nil, 0, 0},
		{"a+ >> [b, c]", match.Vars{"a": x, "b": x, "c": x}, nil, 0, 0},
		{"a >> b+ >> c", match.Vars{"a": x, "b": x, "c": match.Not(match.ID("n99999"))}, []match.Option{match.Closed("c")}, 0, 0},
	} {
		selection, err := match.MustCompile(c.text, c.vars, append(c.options, match.StepLimit(10*n))...).Select(t.Context(), g)
		require.NoError(t, err, c.text)
		nodes := 0
		for _, m := range selection.Matches {
			nodes += len(m.Indexes())
		}
		assert.Equal(t, [2]int{c.matches, c.nodes}, [2]int{len(selection.Matches), nodes}, c.text)
	}
}

// Unpruned, each search would try a hundred million ways to choose four children.
func TestComparisonsPrune(t *testing.T) {
	hub := workload.Labelled{Labels: append([]string{"hub"}, slices.Repeat([]string{"x"}, 100)...)}
	for i := 1; i <= 100; i++ {
		hub.Edges = append(hub.Edges, [2]int{0, i})
	}
	x := match.Class("x")
	vars := match.Vars{"hub": match.Class("hub"), "a": x, "b": x, "c": x, "d": x}
	for _, pair := range [][2]string{{"a", "b"}, {"d", "c"}, {"a", "d"}} {
		never := match.Compare("never", pair[0], pair[1], func(a, b dag.Node) bool { return false })
		got := selected(t, match.MustCompile("hub >> [a, b, c, d]", vars, never, match.StepLimit(30_000)), hub.Build())
		require.Len(t, got, 1)
		assert.Contains(t, got[0], "fails the guard: never")
	}
}

// A sample is a random pattern, in a form that brute force can read. Its lines
// are single edges, so an absent variable takes its edges with it.
type sample struct {
	vars         []sampleVar
	alternatives [][]sampleEdge
	extraEdges   bool
	compared     [][2]int
}

type sampleVar struct {
	class                                     string
	chain, optional, context, closed, private bool
	link                                      int // a slot, or -1
}

type sampleEdge struct {
	from, to, slot int
	out            string
}

func varName(v int) string { return string(rune('a' + v)) }

func sameParity(a, b dag.Node) bool { return (a.ID[1]+b.ID[1])%2 == 0 || a.ID < "n2" }

func randomSample(r *rand.Rand) sample {
	one := func(n int) bool { return r.IntN(n) == 0 }
	slots := []int{-1, -1, -1, -1, -1, 0, 1}
	operands := one(4) // these often share a node
	if operands {
		slots = []int{0, 1}
	}
	slot := func() int { return slots[r.IntN(len(slots))] }
	s := sample{extraEdges: one(3)}
	for v := range 1 + r.IntN(4) {
		s.vars = append(s.vars, sampleVar{[]string{"", "", "x"}[r.IntN(3)], one(3), v > 0 && one(5), one(4) || operands && v > 0, one(12), one(6), slot()})
	}
	for range 1 + r.IntN(4)/3 {
		var edges []sampleEdge
		rank := r.Perm(len(s.vars))
		for v := 1; v < len(s.vars); v++ {
			for range 1 + r.IntN(5)/4 {
				e := sampleEdge{r.IntN(v), v, slot(), []string{"", "", "", "", "p"}[r.IntN(5)]}
				if rank[e.from] > rank[e.to] {
					e.from, e.to = e.to, e.from
				}
				edges = append(edges, e)
			}
		}
		s.alternatives = append(s.alternatives, edges)
	}
	if a, b := r.IntN(len(s.vars)), r.IntN(len(s.vars)); one(3) && (a != b || s.vars[a].chain) {
		s.compared = append(s.compared, [2]int{a, b})
	}
	return s
}

func (s sample) compile() (*match.Pattern, error) {
	slot := func(n int) string { return strings.Replace(fmt.Sprintf("[%d]", n), "[-1]", "", 1) }
	vars := match.Vars{}
	var options []match.Option
	var declarations string
	for v, own := range s.vars {
		name := varName(v)
		vars[name] = match.Any()
		if own.class != "" {
			vars[name] = match.Class(own.class)
		}
		declarations += name + ";"
		if own.chain {
			declarations += name + slot(own.link) + "+;"
		}
		if own.optional {
			declarations += name + "?;"
		}
		if own.context {
			options = append(options, match.Context(name))
		}
		if own.closed {
			options = append(options, match.Closed(name))
		}
		if own.private {
			options = append(options, match.Private(name))
		}
	}
	if s.extraEdges {
		options = append(options, match.ExtraEdges())
	}
	for _, pair := range s.compared {
		options = append(options, match.Compare("parity", varName(pair[0]), varName(pair[1]), sameParity))
	}
	var texts []string
	for _, edges := range s.alternatives {
		text := declarations
		for _, e := range edges {
			text += strings.TrimSuffix(varName(e.from)+"."+e.out, ".") + " >> " + varName(e.to) + slot(e.slot) + ";"
		}
		texts = append(texts, text)
	}
	return match.Compile(strings.Join(texts, " | "), vars, options...)
}

// randomProgram returns a small graph with long runs, ports, slots and double edges.
func randomProgram(r *rand.Rand) *dag.Graph {
	var b dag.Builder
	for i := range 3 + r.IntN(5) {
		b.Add(dag.Node{ID: fmt.Sprint("n", i), Class: dag.NewClass([]string{"x", "x", "y"}[r.IntN(3)])})
		for k := range min(2*i, []int{0, 1, 1, 1, 2, 2}[r.IntN(6)]) {
			from := max(i-1-r.IntN(2)*r.IntN(i), 0)
			b.AddEdge(dag.Edge{From: fmt.Sprint("n", from), To: fmt.Sprint("n", i), Out: []string{"", "p"}[r.IntN(2)], In: "arg", Slot: (k + r.IntN(4)/3) % 2})
		}
	}
	g, err := b.Build()
	if err != nil {
		panic(err)
	}
	return g
}

func hasEdge(g *dag.Graph, from, to dag.Index, slot int, out string) bool {
	return slices.ContainsFunc(slices.Collect(g.EdgesBetween(from, to)), func(e dag.Edge) bool { return fitsPorts(e, slot, out) })
}

func fitsPorts(e dag.Edge, slot int, out string) bool {
	return (slot < 0 || e.Slot == slot) && (out == "" || e.Out == out)
}

// choices returns every value of a variable: nil, each node, and each chain.
func (s sample) choices(g *dag.Graph, v int) (all [][]dag.Index) {
	own := s.vars[v]
	if own.optional {
		all = append(all, nil)
	}
	var walk func(path []dag.Index, next dag.Index)
	walk = func(path []dag.Index, node dag.Index) {
		if own.class != "" && !g.Node(node).Class.Is(own.class) {
			return
		}
		path = append(slices.Clip(path), node)
		all = append(all, path)
		if children := g.Children(node); own.chain && len(children) == 1 {
			feeders := slices.DeleteFunc(slices.Clone(g.Parents(children[0])), func(p dag.Index) bool { return !hasEdge(g, p, children[0], own.link, "") })
			alike := !slices.Contains(s.compared, [2]int{v, v}) || sameParity(g.Node(node), g.Node(children[0]))
			offLink := func(e dag.Edge) bool { return own.link >= 0 && e.Slot != own.link }
			free := s.extraEdges || own.context || !slices.ContainsFunc(slices.Collect(g.EdgesBetween(node, children[0])), offLink)
			if slices.Equal(feeders, []dag.Index{node}) && alike && free {
				walk(path, children[0])
			}
		}
	}
	for node := range g.Nodes() {
		walk(nil, node)
	}
	return all
}

// A binding holds the nodes of each variable.
type binding [][]dag.Index

func (s sample) bruteForce(g *dag.Graph) (all []binding) {
	var choices [][][]dag.Index
	for v := range s.vars {
		choices = append(choices, s.choices(g, v))
	}
	var try func(b binding)
	try = func(b binding) {
		if len(b) < len(s.vars) {
			for _, choice := range choices[len(b)] {
				try(append(b, choice))
			}
			return
		}
		for _, edges := range s.alternatives {
			if s.hasEdges(g, b, edges) && s.fits(g, b, edges) {
				all = append(all, slices.Clone(b))
			}
		}
	}
	try(make(binding, 0, len(s.vars)))
	return all
}

// hasEdges reports whether the bound variables have their edges, and are joined by them.
func (s sample) hasEdges(g *dag.Graph, b binding, edges []sampleEdge) bool {
	joined := [4]bool{true}
	for range s.vars {
		for _, e := range edges {
			if b[e.from] == nil || b[e.to] == nil {
				continue
			}
			if !hasEdge(g, slices.Max(b[e.from]), b[e.to][0], e.slot, e.out) {
				return false
			}
			if joined[e.from] || joined[e.to] {
				joined[e.from], joined[e.to] = true, true
			}
		}
	}
	for v := range b {
		if b[v] != nil && !joined[v] {
			return false
		}
	}
	return true
}

func (s sample) fits(g *dag.Graph, b binding, edges []sampleEdge) bool {
	outside := func(node dag.Index) bool { return !slices.Contains(slices.Concat(b...), node) }
	for v, own := range s.vars {
		for _, x := range b[v] {
			if (own.closed || own.private) && slices.ContainsFunc(g.Children(x), outside) || own.closed && slices.ContainsFunc(g.Parents(x), outside) {
				return false
			}
			for w, other := range s.vars {
				free := s.extraEdges || own.context || other.context
				for _, y := range b[w] {
					isExtra := func(e dag.Edge) bool {
						return y != b[w][0] || !slices.ContainsFunc(edges, func(drawn sampleEdge) bool {
							return drawn.from == v && drawn.to == w && fitsPorts(e, drawn.slot, drawn.out)
						})
					}
					hasExtra := slices.ContainsFunc(slices.Collect(g.EdgesBetween(x, y)), isExtra)
					differ := slices.Contains(s.compared, [2]int{v, w}) && !sameParity(g.Node(x), g.Node(y))
					if v != w && (differ || x == y && !s.mayShare(b, edges, v, w) || hasExtra && !free) {
						return false
					}
				}
			}
		}
	}
	replaced, _ := s.split(b)
	return len(replaced) > 0
}

func (s sample) mayShare(b binding, edges []sampleEdge, v, w int) bool {
	for _, e := range edges {
		for _, f := range edges {
			sameChild := e.from == v && f.from == w && e.to == f.to && b[e.to] != nil
			sameParent := e.to == v && f.to == w && e.from == f.from && b[e.from] != nil
			if (sameChild || sameParent) && (e.slot < 0 || f.slot < 0 || e.slot == f.slot) {
				return false
			}
		}
	}
	return s.vars[v].context && s.vars[w].context && !s.vars[v].chain && !s.vars[w].chain
}

func (s sample) split(b binding) (replaced, context []dag.Index) {
	for v, own := range s.vars {
		if own.context {
			context = append(context, b[v]...)
		} else {
			replaced = append(replaced, b[v]...)
		}
	}
	return replaced, context
}

func (s sample) bindingOf(m match.Match) binding {
	b := make(binding, len(s.vars))
	for v := range s.vars {
		for _, n := range m.Nodes(varName(v)) {
			node, _ := m.Graph().Index(n.ID)
			b[v] = append(b[v], node)
		}
	}
	return b
}

// compatible reports whether all the bindings can be rewritten at once.
func (s sample) compatible(g *dag.Graph, bindings []binding) bool {
	var sets [][]dag.Index
	var context []dag.Index
	for _, b := range bindings {
		replaced, own := s.split(b)
		sets = append(sets, replaced)
		context = append(context, own...)
	}
	isContext := func(node dag.Index) bool { return slices.Contains(context, node) }
	return !slices.ContainsFunc(slices.Concat(sets...), isContext) && contracts(g, sets)
}

func TestPatternsEqualBruteForce(t *testing.T) {
	found, chains, shared := 0, 0, 0
	for seed := range uint64(8000) {
		r := rand.New(rand.NewPCG(seed, 1))
		s, g := randomSample(r), randomProgram(r)
		p, err := s.compile()
		if err != nil {
			require.Regexp(t, "must be connected|nothing to replace", err.Error())
			continue
		}
		want := s.bruteForce(g)
		var got, chosen []binding
		require.NoError(t, p.Each(t.Context(), g, func(m match.Match) bool {
			got = append(got, s.bindingOf(m))
			return true
		}))
		order := func(a, b binding) int { return slices.CompareFunc(a, b, slices.Compare) }
		slices.SortFunc(want, order)
		slices.SortFunc(got, order)
		require.Equal(t, want, got, "seed %d: %v", seed, p)

		selection, err := p.Select(t.Context(), g)
		require.NoError(t, err)
		for _, m := range selection.Matches {
			b := s.bindingOf(m)
			replaced, _ := s.split(b)
			require.Equal(t, replaced, m.Indexes())
			require.Contains(t, want, b, "seed %d: %v", seed, p)
			chosen = append(chosen, b)
		}
		require.True(t, s.compatible(g, chosen), "seed %d: %v", seed, p)
		for _, b := range want {
			require.False(t, s.compatible(g, append(slices.Clip(chosen), b)), "seed %d: %v misses %v", seed, p, b)
			if slices.ContainsFunc(b, func(nodes []dag.Index) bool { return len(nodes) > 1 }) {
				chains++
			}
			if all := slices.Sorted(slices.Values(slices.Concat(b...))); len(slices.Compact(slices.Clone(all))) < len(all) {
				shared++
			}
		}
		found += len(want)

		why, err := p.Explain(t.Context(), g, "n1")
		require.NoError(t, err)
		require.NotRegexp(t, `(?m):\s*$|: ;`, why, "seed %d: %v", seed, p)
	}
	assert.Greater(t, found, 10_000)
	assert.Greater(t, chains, 1000)
	assert.Greater(t, shared, 5)
}
