package transform_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/match"
	"github.com/dagmorph/dagmorph/resolve"
	"github.com/dagmorph/dagmorph/transform"
	"github.com/dagmorph/dagmorph/transform/flow"
)

func op(id, class string) dag.Node { return dag.Node{ID: id, Class: dag.NewClass(class)} }

// program returns a graph of values. Each part of text is an id, a class and the
// operands, which may name an output: "d DivMod x y; q Out d.quot".
func program(text string) *dag.Graph { return programAt("arg", text) }

func programAt(port, text string) *dag.Graph {
	var b dag.Builder
	for part := range strings.SplitSeq(text, ";") {
		words := strings.Fields(part)
		b.Add(op(words[0], words[1]))
		for slot, operand := range words[2:] {
			from, out, _ := strings.Cut(operand, ".")
			b.AddEdge(dag.Edge{From: from, Out: out, To: words[0], In: port, Slot: slot})
		}
	}
	g, err := b.Build()
	if err != nil {
		panic(err)
	}
	return g
}

// listing undoes program, with the parts sorted. An operand that is not in the
// next slot shows its own.
func listing(g *dag.Graph) string {
	var parts []string
	for i, n := range g.Nodes() {
		words := []string{n.ID, n.Class.ShortName()}
		for slot, e := range g.Inputs(i) {
			operand := strings.TrimSuffix(e.From+"."+e.Out, ".")
			if e.Slot != slot {
				operand += fmt.Sprintf("@%d", e.Slot)
			}
			words = append(words, operand)
		}
		parts = append(parts, strings.Join(words, " "))
	}
	slices.Sort(parts)
	return strings.Join(parts, "; ")
}

// rule returns a rule whose variables are named for their classes.
func rule(pattern string, run func(*transform.Rewriter, match.Match), options ...match.Option) transform.Rule {
	vars := match.Vars{}
	for _, name := range strings.FieldsFunc(pattern, func(r rune) bool { return strings.ContainsRune(" >;[],", r) }) {
		vars[name] = match.Class(strings.TrimRight(name, "12"))
	}
	return transform.Rule{Name: "r", Pattern: match.MustCompile(pattern, vars, options...), Run: func(rw *transform.Rewriter, m match.Match) error {
		run(rw, m)
		return nil
	}}
}

func adding(nodes ...dag.Node) func(*transform.Rewriter, match.Match) {
	return func(rw *transform.Rewriter, _ match.Match) { rw.Add(nodes...) }
}

func from(id string) dag.Edge { return dag.Edge{From: id, In: "arg"} }

func splitDivMod(rw *transform.Rewriter, _ match.Match) {
	rw.Add(op("div", "Div"), op("mod", "Mod"))
	rw.Provide(dag.Ref{Node: "d", Key: "quot"}, dag.Ref{Node: "div", Target: true})
	rw.Provide(dag.Ref{Node: "d", Key: "rem"}, dag.Ref{Node: "mod", Target: true})
}

func divideByOne(rw *transform.Rewriter, m match.Match) {
	rw.Add(op("zero", "K"))
	rw.Provide(dag.Ref{Node: "d", Key: "quot"}, dag.Ref{Node: "x"})
	rw.Provide(dag.Ref{Node: "d", Key: "rem"}, dag.Ref{Node: "zero", Target: true})
	rw.Drop(m.Inputs("DivMod")[1])
}

const divMod = "x In; y In; d DivMod x y; q Out d.quot; r Out d.rem"

func TestOperandsAreSafeInAnyTemplate(t *testing.T) {
	for name, c := range map[string]struct {
		source string
		rule   transform.Rule
		want   string
	}{
		"a use of an inner value": {"x In; c Conv x; r Relu c; s Add r c", rule("Conv >> Relu", adding(op("r", "ConvRelu"))),
			"the operand arg[1] of s (from c) would be bound to the new r"},
		"one value in two places": {"x In; w In; m MatMul x w; a Add m w", rule("MatMul >> Add", adding(op("a", "Gemm"))),
			"the operand arg[1] of m (from w) and the operand arg[1] of a (from w) would both be arg[1] of a"},
		"two values in one place": {"x In; w In; b In; m MatMul x w; a Add m b", rule("MatMul >> Add", adding(op("a", "Gemm"))),
			"the operand arg[1] of a (from b) would both be"},
		"siblings": {"x In; y In; s S x y; a A s; b B s; o Out a; p Out b", rule("S >> [A, B]", adding(op("s", "AB"))),
			"the operand arg[0] of o (from a) would be bound to the new s, which stands for the old b"},
		"outputs that are provided": {divMod, rule("DivMod", splitDivMod), "r provides div for the operand arg[0] of q (from d.quot)"},
		"a joining no-op": {"x In; d D x; q Out d", rule("D", adding(op("a", "A"), op("b", "B"))),
			"the operand arg[0] of q (from d) would be bound to the no-op d_done"},
		"a removal": {"x In; y In; a Add x y; o Out a", rule("Add", adding()), "the no-op a cannot pass on both"},
		"a node put in front": {"x In; y In; a Add x y", rule("Add", func(rw *transform.Rewriter, m match.Match) {
			rw.Add(op("c", "Cast"), m.Node("Add"))
			rw.Chain("c", "a")
		}), "would lack the operand arg[1] of a (from y)"},
		"a wire to nothing": {"x In; a A x", rule("A", func(rw *transform.Rewriter, _ match.Match) {
			rw.Add(op("a", "B"))
			rw.Wire("a", nil, nil)
		}), "the operand arg[0] of a (from x) would be dropped"},
		"routing": {"x In; a A x", rule("A", func(rw *transform.Rewriter, m match.Match) { rw.Drop(m.Inputs("A")...) }), "need a template with Values"},
	} {
		t.Run(name, func(t *testing.T) {
			waiving := c.rule
			waiving.Run = func(rw *transform.Rewriter, m match.Match) error {
				rw.Waive("values have no flow", flow.Edges, flow.Paths, flow.TriggerRules, flow.Values, flow.RunState)
				return c.rule.Run(rw, m)
			}
			_, err := transform.Apply(t.Context(), program(c.source), transform.Template{Rules: []transform.Rule{waiving}})
			assert.ErrorContains(t, err, c.want)
		})
	}
	fuse := transform.Template{Rules: []transform.Rule{rule("Conv >> Relu", adding(op("r", "ConvRelu")))}}
	assert.Equal(t, "o Out r; r ConvRelu x w; w In; x In", listing(apply(t, program("x In; w In; c Conv x w; r Relu c; o Out r"), fuse).Graph))
	_, err := transform.Apply(t.Context(), programAt("", "x In; c Conv x; r Relu c; s Add c r"), fuse)
	assert.ErrorContains(t, err, "the operand [0] of s (from c)", "slot 0 of the unnamed port is an operand too")
}

func TestRewritesOfValues(t *testing.T) {
	gemm := rule("MatMul >> Add", adding(op("a", "Gemm")))
	for name, c := range map[string]struct {
		source string
		rule   transform.Rule
		want   string
	}{
		"a fusion":                {"x In; w In; b In; m MatMul x w; a Add m b; o Out a", gemm, "x In; w In; b In; a Gemm x w b; o Out a"},
		"one value in two places": {"x In; w In; m MatMul x w; a Add m w", gemm, "x In; w In; a Gemm x w w"},
		"operands in another order": {"x In; w In; b In; m MatMul x w; a Add b m", rule("MatMul >> Add", func(rw *transform.Rewriter, m match.Match) {
			rw.Feed("g", append(m.Inputs("MatMul"), m.Inputs("Add")[0])...)
			rw.Add(op("g", "Gemm"))
		}), "x In; w In; b In; g Gemm x w b"},
		"one to one, with its outputs": {divMod, rule("DivMod", adding(op("e", "Fast"))), "x In; y In; e Fast x y; q Out e.quot; r Out e.rem"},
		"a split": {divMod, rule("DivMod", func(rw *transform.Rewriter, m match.Match) {
			splitDivMod(rw, m)
			rw.Feed("div", m.Inputs("DivMod")...)
			rw.Feed("mod", m.Inputs("DivMod")...)
		}), "x In; y In; div Div x y; mod Mod x y; q Out div; r Out mod"},
		"a lowering": {"x In; y In; s Sub x y; o Out s s", rule("Sub", func(rw *transform.Rewriter, m match.Match) {
			rw.Add(op("n", "Neg"), op("s", "Add"))
			rw.Feed("n", from("y"))
			rw.Feed("s", m.Inputs("Sub")[0], from("n"))
		}), "x In; y In; n Neg y; s Add x n; o Out s s"},
		"an inner value that stays": {"x In; c Conv x; r Relu c; s Add r c", rule("Conv >> Relu", func(rw *transform.Rewriter, m match.Match) {
			rw.Add(m.Node("Conv"), op("r", "ConvRelu"))
			rw.Feed("r", m.Inputs("Conv")...)
		}), "x In; c Conv x; r ConvRelu x; s Add r c"},
		"a node put behind": {"x In; y In; a Add x y; o Out a", rule("Add", func(rw *transform.Rewriter, m match.Match) {
			rw.Add(m.Node("Add"), op("c", "Cast"))
			rw.Feed("c", from("a"))
			rw.Replace("a", from("c"))
		}), "x In; y In; a Add x y; c Cast a; o Out c"},
		"each operand and each use": {"x In; k K x; a Out k; b Out x k", rule("K", func(rw *transform.Rewriter, m match.Match) {
			rw.Add(m.Node("K"), op("l", "K"))
			rw.Route(m.Inputs("K")[0], dag.Edge{To: "l", In: "arg", Slot: 2})
			rw.Route(dag.Edge{From: "k", To: "b", In: "arg", Slot: 1}, dag.Edge{From: "l", Out: "copy"})
		}), "x In; k K x; l K x@2; a Out k; b Out x l.copy"},
		"a fold": {"j K; k K; a Add j k; o Out a", rule("Add", func(rw *transform.Rewriter, m match.Match) {
			rw.Add(op("a", "K"))
			rw.Drop(m.Inputs("Add")...)
		}), "j K; k K; a K; o Out a"},
		"a twin that stays": {"x In; a A x; b B x; o Out a b", rule("In >> [A, B]", func(rw *transform.Rewriter, m match.Match) {
			rw.Add(m.Node("A"))
			rw.Replace("b", from("a"))
			rw.Drop(m.Inputs("B")...)
		}, match.Context("In")), "x In; a A x; o Out a a"},
		"a node behind one output": {divMod, rule("DivMod", func(rw *transform.Rewriter, m match.Match) {
			rw.Add(m.Node("DivMod"), op("c", "Cast"))
			rw.Feed("c", dag.Edge{From: "d", Out: "rem"})
			rw.Provide(dag.Ref{Node: "d", Key: "rem"}, dag.Ref{Node: "c", Target: true})
		}), "x In; y In; d DivMod x y; c Cast d.rem; q Out d.quot; r Out c"},
		"an operand and a constant for two outputs": {divMod, rule("DivMod", func(rw *transform.Rewriter, m match.Match) {
			divideByOne(rw, m)
			rw.Feed("zero")
		}), "x In; y In; zero K; q Out x; r Out zero"},
		"the last operand dropped": {"x In; y In; a Add x y", rule("Add", func(rw *transform.Rewriter, m match.Match) {
			rw.Add(op("a", "Inc"))
			rw.Drop(m.Inputs("Add")[1])
		}), "x In; y In; a Inc x"},
		"a link taken out of a chain": {"x In; w In; p Pad x; c Conv p w", rule("Pad >> Conv", adding(op("c", "Conv"))), "x In; w In; c Conv x w"},
		"a chain of one class":        {"x In; y In; a Cat x y; b Cat a x", rule("Cat1 >> Cat2", adding(op("b", "Cat"))), "x In; y In; b Cat x y x"},
		"the end of a chain removed":  {"x In; d Dropout x; i Id d.mask; o Out i", rule("Dropout >> Id", adding(op("d", "Dropout"))), "x In; d Dropout x; o Out d.mask"},
		"a run of removals":           {"d D; a Id d.rem; b Id a; c Id b; o Out c b", rule("Id", adding()), "d D; o Out d.rem d.rem"},
		"a shared operand": {"x In; one K; a Mul x one; b Mul a one; o Out b x", rule("K >> Mul", func(rw *transform.Rewriter, m match.Match) {
			rw.Replace(m.Node("Mul").ID, m.Inputs("Mul")[0])
			rw.Drop(m.Inputs("Mul")[1])
		}, match.Context("K")), "x In; one K; o Out x x"},
		"a value from further up": {"x In; a Neg x; b Neg a; o Out a b", rule("Neg1 >> Neg2", func(rw *transform.Rewriter, m match.Match) {
			rw.Replace("b", m.Inputs("Neg1")[0])
			rw.Drop(m.Inputs("Neg2")...)
		}, match.Context("Neg1")), "x In; a Neg x; o Out a x"},
		"a sibling's value": {"x In; a Old x; o Out a; b New x", rule("Old", func(rw *transform.Rewriter, m match.Match) {
			rw.Forward("a", "b")
			rw.Drop(m.Inputs("Old")...)
		}), "x In; b New x; o Out b"},
	} {
		for _, port := range []string{"arg", ""} {
			if port == "" && slices.Contains([]string{"a lowering", "a node put behind", "each operand and each use"}, name) {
				continue // these rules name the port
			}
			t.Run(name+" at "+port, func(t *testing.T) {
				result := apply(t, programAt(port, c.source), transform.Template{Values: true, Rules: []transform.Rule{c.rule}})
				want := strings.Split(c.want, "; ")
				slices.Sort(want)
				assert.Equal(t, strings.Join(want, "; "), listing(result.Graph))
				assert.Equal(t, flow.Isomorphic, result.Verdict)
				assert.Empty(t, result.Diagnostics)
			})
		}
	}
}

func TestMistakesWithValues(t *testing.T) {
	const sum = "x In; y In; a Add x y; o Out a"
	onAdd := func(run func(rw *transform.Rewriter, in []dag.Edge)) transform.Rule {
		return rule("Add", func(rw *transform.Rewriter, m match.Match) { run(rw, m.Inputs("Add")) })
	}
	for want, c := range map[string]struct {
		source string
		rule   transform.Rule
	}{
		"r replaces c, and leaves no value for the operand arg[1] of s (from c) [missing-output]": {
			"x In; c Conv x; r Relu c; s Add r c", rule("Conv >> Relu", adding(op("r", "ConvRelu")))},
		"no value for the operand arg[0] of s (from c)": {"x In; c Conv x; r Relu c; s Out c", rule("Conv >> Relu", func(rw *transform.Rewriter, m match.Match) {
			conv := m.Node("Conv")
			conv.Attrs = conv.Attrs.With("activation", dag.String("relu"))
			rw.Add(conv)
		})},
		"no value for the operand arg[0] of p (from r)": {"x In; r Relu x; m Pool r; o Out m; p Out r", rule("Relu >> Pool", func(rw *transform.Rewriter, m match.Match) {
			rw.Add(m.Node("Relu"), m.Node("Pool"))
			rw.Feed("m", m.Inputs("Relu")...)
			rw.Feed("r", from("m"))
			rw.Replace("m", from("r"))
		})},
		"no value for the operand arg[0] of r (from d.rem)": {divMod, rule("DivMod", func(rw *transform.Rewriter, m match.Match) {
			rw.Add(op("d", "Div"), op("mod", "Mod"))
			rw.Feed("d", m.Inputs("DivMod")...)
		})},
		"no value for the operand arg[0] of o (from a)": {"a Old; b Old; o Out a b", rule("Old", func(rw *transform.Rewriter, m match.Match) {
			other := map[string]string{"a": "b", "b": "a"}
			rw.Replace(m.Node("Old").ID, from(other[m.Node("Old").ID]))
		})},
		"what becomes of the operand arg[1] of s (from c) [lost-operand]": {"a In; b In; c Cast a; s Sub b c", rule("Cast >> Sub", adding(op("s", "Sub")))},
		"what becomes of the operand arg[0] of d (from x)":                {divMod, rule("DivMod", splitDivMod)},
		"what becomes of the operand arg[1] of a (from y)":                {sum, onAdd(func(rw *transform.Rewriter, in []dag.Edge) { rw.Replace("a", in[0]) })},
		"what becomes of the operand arg[1] of a (from x)": {"x In; a Add x x", onAdd(func(rw *transform.Rewriter, in []dag.Edge) {
			rw.Add(op("a", "Twice"))
			rw.Feed("a", in[0])
		})},
		"the operand arg[0] of a (from x) is also given from y [flow-operands]": {sum, onAdd(func(rw *transform.Rewriter, in []dag.Edge) {
			rw.Add(op("a", "B"))
			rw.Route(in[0], dag.Edge{To: "a", In: "arg"})
			rw.Route(in[1], dag.Edge{To: "a", In: "arg"})
		})},
		"does not say whether zero reads it too":     {divMod, rule("DivMod", divideByOne)},
		"passes on the operand arg[0] of d (from x)": {"x In; y In; d DivMod x y; r Out d.rem", rule("DivMod", divideByOne)},
		"drops the operand arg[0] of a (from x), and does not say which slots of b": {sum, onAdd(func(rw *transform.Rewriter, in []dag.Edge) {
			rw.Add(op("b", "Neg"))
			rw.Drop(in[0])
		})},
		"drops the operand arg[0] of a (from x), and does not say which slots of a": {sum, onAdd(func(rw *transform.Rewriter, in []dag.Edge) {
			rw.Add(op("a", "Add"), op("k", "K"))
			rw.Drop(in[0])
		})},
		"drops the operand arg[1] of m (from w), and": {"x In; w In; m Mul x w; a Add m x", rule("Mul >> Add", func(rw *transform.Rewriter, m match.Match) {
			rw.Add(op("a", "Add"))
			rw.Drop(m.Inputs("Mul")[1])
		})},
		"what becomes of the operand arg[1] of c (from w)": {"x In; k K; w In; p Pad x k; c Conv p w", rule("Pad >> Conv", adding(op("c", "Conv")))},
		"what becomes of the operand arg[0] of j (from f)": {"s In; t In; f Filter s; j Join f t", rule("Filter >> Join", func(rw *transform.Rewriter, m match.Match) {
			rw.Add(m.Node("Filter"), m.Node("Join"))
			rw.Route(m.Inputs("Join")[1], dag.Edge{To: "j", In: "build"})
		})},
		"routes some uses of k, and leaves no value for the operand arg[0] of b": {"k K; a Out k; b Out k", rule("K", func(rw *transform.Rewriter, _ match.Match) {
			rw.Add(op("low", "L"), op("high", "L"))
			rw.Route(dag.Edge{From: "k", To: "a", In: "arg"}, dag.Edge{From: "low"})
		})},
		"no value for the operand arg[0] of o (from d.mask)": {"x In; d Dropout x; o Out d.mask", rule("Dropout", adding())},
		"need not be its output mask": {"x In; d Dropout x; o Out d.mask", rule("Dropout", func(rw *transform.Rewriter, m match.Match) {
			rw.Replace("d", m.Inputs("Dropout")[0])
		})},
		"several of its outputs are used": {divMod, rule("DivMod", func(rw *transform.Rewriter, _ match.Match) { rw.Replace("d", from("x")) })},
		"form a cycle": {sum, onAdd(func(rw *transform.Rewriter, in []dag.Edge) {
			rw.Add(op("a", "B"))
			rw.Feed("a", append(in, from("o"))...)
		})},
		`the fragment has no node "z"`:  {sum, onAdd(func(rw *transform.Rewriter, in []dag.Edge) { rw.Feed("z", in...) })},
		`o cannot read "a"`:             {sum, onAdd(func(rw *transform.Rewriter, _ []dag.Edge) { rw.Replace("a", from("a")) })},
		"which the replaced nodes lack": {sum, onAdd(func(rw *transform.Rewriter, _ []dag.Edge) { rw.Drop(from("x")) })},
		"it must move one end":          {sum, onAdd(func(rw *transform.Rewriter, in []dag.Edge) { rw.Route(in[0], from("y")) })},
		"no use for Wire":               {sum, onAdd(func(rw *transform.Rewriter, _ []dag.Edge) { rw.Wire("a", nil, nil) })},
	} {
		result, err := transform.Apply(t.Context(), program(c.source), transform.Template{Values: true, Rules: []transform.Rule{c.rule}})
		assert.ErrorContains(t, err, want)
		assert.Nil(t, result.Graph, want)
	}
}

// One transformer puts a Cast before some uses of x, while another passes x on.
func TestAValueThatIsPassedOnIsTheOneThatWasRead(t *testing.T) {
	castBefore := func(consumer string, slot int) transform.Transformer {
		return transform.Transformer{Run: func(rw *transform.Rewriter, n dag.Node) error {
			rw.Add(n, op("c", "Cast"))
			rw.Feed("c", from("x"))
			rw.Route(dag.Edge{From: "x", To: consumer, In: "arg", Slot: slot}, dag.Edge{From: "c"})
			return nil
		}}
	}
	template := func(cast transform.Transformer) transform.Template {
		return transform.Template{Values: true, Resolvers: []transform.Resolver{resolve.Class{
			"In": cast,
			"Id": {Run: func(*transform.Rewriter, dag.Node) error { return nil }},
			"Max": {Run: func(rw *transform.Rewriter, n dag.Node) error {
				rw.Replace(n.ID, from("x"))
				return nil
			}},
			"Neg": {Run: func(rw *transform.Rewriter, n dag.Node) error {
				rw.Add(op(n.ID, "Minus"))
				rw.Feed(n.ID, dag.Edge{From: "x", In: "value"})
				return nil
			}},
		}}}
	}
	source := program("x In; p Print x; i Id x; j Id i; n Neg x; o Out j i n")
	for consumer, want := range map[string]string{
		"p": "c Cast x; n Minus x; o Out x x n; p Print c; x In",
		"i": "c Cast x; n Minus x; o Out c c n; p Print x; x In",
		"n": "c Cast x; n Minus c; o Out x x n; p Print x; x In",
	} {
		assert.Equal(t, want, listing(apply(t, source, template(castBefore(consumer, 0))).Graph), consumer)
	}
	_, err := transform.Apply(t.Context(), program("x In; m Max x x; o Out m"), template(castBefore("m", 1)))
	assert.ErrorContains(t, err, "leaves no value for the operand arg[0] of o (from m)", "m has read two values")
}

func TestALiveInnerNodeKeepsItsValue(t *testing.T) {
	source := program("x In; c Conv x; r Relu c")
	template := func(run func(*transform.Rewriter, match.Match)) transform.Template {
		return transform.Template{Values: true, Live: match.Or(match.ID("c"), match.ID("r")), Rules: []transform.Rule{rule("Conv >> Relu", run)}}
	}
	for _, id := range []string{"c", "r"} {
		_, err := transform.Apply(t.Context(), source, template(adding(op(id, "ConvRelu"))))
		assert.ErrorContains(t, err, "c is live, and its value is lost")
	}
	result := apply(t, source, template(func(rw *transform.Rewriter, m match.Match) {
		rw.Add(m.Node("Conv"), op("r", "ConvRelu"))
		rw.Feed("r", m.Inputs("Conv")...)
	}))
	assert.Equal(t, "c Conv x; r ConvRelu x; x In", listing(result.Graph))
}

func TestProductsThatShareAConstantGoInOnePass(t *testing.T) {
	const products = 800
	parts := []string{"one K", "m0 In"}
	for i := range products {
		parts = append(parts, fmt.Sprintf("a%d Add m%d one; m%d Mul a%d one", i, i, i+1, i))
	}
	timesOne := rule("K >> Mul", func(rw *transform.Rewriter, m match.Match) { rw.Drop(m.Inputs("Mul")[1]) }, match.Context("K"))
	result := apply(t, program(strings.Join(parts, ";")), transform.Template{Values: true, Rules: []transform.Rule{timesOne}})
	assert.Len(t, result.Passes, 1)
	assert.NotContains(t, listing(result.Graph), "Mul")
	assert.Contains(t, listing(result.Graph), "a799 Add a798 one")
}

func TestANodeWithManyOperands(t *testing.T) {
	operands := strings.Repeat(" x y", 50)
	source := program("x In; y In; s Sum" + operands + "; o Out s")
	feeding := func(count int) transform.Template {
		return transform.Template{Values: true, Rules: []transform.Rule{rule("Sum", func(rw *transform.Rewriter, m match.Match) {
			rw.Add(op("s", "Total"))
			rw.Feed("s", m.Inputs("Sum")[:count]...)
		})}}
	}
	assert.Equal(t, "o Out s; s Total"+operands+"; x In; y In", listing(apply(t, source, feeding(100)).Graph))
	_, err := transform.Apply(t.Context(), source, feeding(99))
	require.Len(t, dag.DiagnosticsOf(err), 1)
	assert.ErrorContains(t, err, "the operand arg[99] of s (from y)")
}

func TestPlainOperandsAreNotMerged(t *testing.T) {
	source := sketch("x >> [a, b] >> sum", op("a", "Id"), op("b", "Id"))
	_, err := transform.Apply(t.Context(), source, transform.Template{Values: true, Rules: []transform.Rule{rule("Id", adding())}})
	assert.ErrorContains(t, err, "the operand [0] of sum (from x) stands for two operands")
}

func TestRefsFollowAReplacedNode(t *testing.T) {
	source := sketch("x >> a >> o", op("a", "Id"), with("o", "of", dag.Ref{Node: "a"}))
	result := apply(t, source, transform.Template{Values: true, Rules: []transform.Rule{
		rule("Id", func(rw *transform.Rewriter, m match.Match) { rw.Replace("a", m.Inputs("Id")[0]) }),
	}})
	o, _ := result.Graph.Lookup("o")
	assert.Equal(t, dag.Ref{Node: "x"}, o.Attrs.Get("of"))
	ids, rules := result.Became("a")
	assert.Empty(t, ids)
	assert.Equal(t, []string{"r"}, rules)
}

func TestTheCheckerSeesEveryTamperedOperand(t *testing.T) {
	source := program("x In; w In; b In; m MatMul x w; a Add m b; o Out a x; p Out w b")
	p := apply(t, source, transform.Template{Values: true, Rules: []transform.Rule{rule("MatMul >> Add", adding(op("a", "Gemm")))}}).Passes[0]
	edges := slices.Collect(p.Target.Edges())
	for i := range edges {
		for name, tamper := range map[string]func(dag.Edge) []dag.Edge{
			"dropped":    func(dag.Edge) []dag.Edge { return nil },
			"moved":      func(e dag.Edge) []dag.Edge { e.Slot++; return []dag.Edge{e} },
			"other port": func(e dag.Edge) []dag.Edge { e.Out = "z"; return []dag.Edge{e} },
			"doubled":    func(e dag.Edge) []dag.Edge { return []dag.Edge{e, {From: e.From, To: e.To, In: "z"}} },
			"rebound": func(e dag.Edge) []dag.Edge {
				e.From = map[string]string{"x": "w", "w": "b", "b": "x", "a": "w"}[e.From]
				return []dag.Edge{e}
			},
		} {
			var b dag.Builder
			for _, n := range p.Target.Nodes() {
				b.Add(n)
			}
			for _, e := range slices.Concat(edges[:i], tamper(edges[i]), edges[i+1:]) {
				b.AddEdge(e)
			}
			target, err := b.Build()
			require.NoError(t, err)
			verdict, found := flow.Check(source, target, p.Certificate)
			require.Equal(t, flow.Broken, verdict, "%v %s", edges[i], name)
			assert.Equal(t, "flow-operands", found[0].Code)
		}
	}
	routes := p.Certificate.Blocks[0].Routes
	for i := range routes {
		p.Certificate.Blocks[0].Routes = slices.Delete(slices.Clone(routes), i, i+1)
		_, found := flow.Check(source, p.Target, p.Certificate)
		require.NotEmpty(t, found, routes[i])
		assert.Regexp(t, "is lost|has no producer", found[0].Message)
	}
}
