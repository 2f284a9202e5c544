package properties

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"pgregory.net/rapid"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/dev/seeded"
	"github.com/dagmorph/dagmorph/match"
	"github.com/dagmorph/dagmorph/resolve"
	"github.com/dagmorph/dagmorph/transform"
	"github.com/dagmorph/dagmorph/transform/flow"
)

// A side is the source or the target of a pass, as an observer sees it.
type side struct {
	*simulator
	outside    []dag.Index   // the tasks that are in no block, in the source's order
	blocks     [][]dag.Index // the tasks of each block that do work
	background [][]dag.Index
}

func sidesOf(source, target *dag.Graph, cert flow.Certificate) (before, after side) {
	before.simulator, after.simulator = newSimulator(source), newSimulator(target)
	working := func(g *dag.Graph, tasks []dag.Index) []dag.Index {
		return slices.DeleteFunc(slices.Clone(tasks), func(i dag.Index) bool { return g.Node(i).Role.Has(dag.Noop) })
	}
	var replaced []dag.Index
	for _, b := range cert.Blocks {
		first := len(replaced)
		for _, m := range b.Source {
			replaced = append(replaced, m.Node)
		}
		before.blocks, after.blocks = append(before.blocks, working(source, replaced[first:])), append(after.blocks, working(target, b.Target))
		before.background, after.background = append(before.background, nil), append(after.background, working(target, b.Background))
	}
	for i, n := range source.Nodes() {
		if j, _ := target.Index(n.ID); !slices.Contains(replaced, i) {
			before.outside, after.outside = append(before.outside, i), append(after.outside, j)
		}
	}
	return before, after
}

const race = "either way"

// observe says what can be seen of a run from outside the blocks.
func (s side) observe(r run) string {
	if r.raced {
		return race
	}
	var seen strings.Builder
	for _, i := range s.outside {
		seen.WriteString(s.g.Node(i).ID + "=" + r.states[i].String() + " ")
	}
	for _, block := range s.blocks {
		switch {
		case slices.ContainsFunc(block, func(i dag.Index) bool { return r.states[i] == failed }):
			seen.WriteString("block=failed ")
		case slices.ContainsFunc(block, func(i dag.Index) bool { return r.ran[i] }):
			seen.WriteString("block=ran ")
		default:
			seen.WriteString("block=idle ")
		}
	}
	if r.failed {
		return seen.String() + "run=failed"
	}
	return seen.String() + "run=success"
}

// outcomes returns all that may be observed under any of the scenarios.
func (s side) outcomes(scenarios []map[string]fate) map[string]bool {
	seen := map[string]bool{}
	for _, given := range scenarios {
		s.explore(given, seen)
	}
	return seen
}

// explore adds to seen all that may be observed when the outside tasks and the
// branches have the given fates, and at most one task of each block fails.
func (s side) explore(given map[string]fate, seen map[string]bool) {
	fates := make([]fate, s.g.Len())
	for i, n := range s.g.Nodes() {
		if id, ok := n.Payload.(string); ok {
			fates[i].follows = given[id].follows
		}
	}
	for _, i := range s.outside {
		fates[i] = given[s.g.Node(i).ID]
	}
	var inject func(block int)
	inject = func(block int) {
		if block == len(s.blocks) {
			seen[s.observe(s.run(fates))] = true
			return
		}
		inject(block + 1)
		for _, i := range slices.Concat(s.blocks[block], s.background[block]) {
			fates[i].ends = failed
			inject(block + 1)
			fates[i].ends = success
		}
	}
	inject(0)
}

// innerChoices returns fates once for each way in which the branches that lie
// within a block, with all their children, can choose some children. That choice is a
// part of the block's work, which no observer sees.
func innerChoices(fates map[string]fate, g *dag.Graph, cert flow.Certificate) []map[string]fate {
	scenarios := []map[string]fate{fates}
	for _, b := range cert.Blocks {
		outside := func(i dag.Index) bool {
			return !slices.ContainsFunc(b.Source, func(m flow.Member) bool { return m.Node == i })
		}
		for _, m := range b.Source {
			n, children := g.Node(m.Node), g.Children(m.Node)
			if !n.Role.Has(dag.Branch) || len(children) == 0 || slices.ContainsFunc(children, outside) {
				continue
			}
			var next []map[string]fate
			for _, scenario := range scenarios {
				for chosen := 1; chosen < 1<<len(children); chosen++ {
					var f fate
					for k, child := range children {
						if chosen&(1<<k) != 0 {
							f.follows = append(f.follows, g.Node(child).ID)
						}
					}
					next = append(next, maps.Clone(scenario))
					next[len(next)-1][n.ID] = f
				}
			}
			scenarios = next
		}
	}
	return scenarios
}

// randomFates decides every task of g. Calm is the odds against a mishap.
func randomFates(d dice, g *dag.Graph, calm int) map[string]fate {
	fates := map[string]fate{}
	for i, n := range g.Nodes() {
		var f fate
		if d.oneIn(calm) {
			f.ends = []state{failed, failed, skipped}[d.IntN(3)]
		}
		for _, child := range g.Children(i) {
			if n.Role.Has(dag.Branch) && d.oneIn(2) {
				f.follows = append(f.follows, g.Node(child).ID)
			}
		}
		fates[n.ID] = f
	}
	return fates
}

// newRuleBelowSetup reports whether a fragment has what package flow says it
// does not judge: a trigger rule that its block lacked, below a setup.
func newRuleBelowSetup(source *dag.Graph, after side, cert flow.Certificate) bool {
	for _, b := range cert.Blocks {
		for _, i := range b.Target {
			rule := after.g.Node(i).Trigger
			if rule == dag.AllSuccess || slices.ContainsFunc(b.Source, func(m flow.Member) bool { return source.Node(m.Node).Trigger == rule }) {
				continue
			}
			for j, n := range after.g.Nodes() {
				if n.Role.Has(dag.Setup) && after.below[j][i] {
					return true
				}
			}
		}
	}
	return false
}

// difference returns a way in which the two graphs run differently, or "".
func difference(d dice, source, target *dag.Graph, cert flow.Certificate) string {
	before, after := sidesOf(source, target, cert)
	for a, i := range before.outside {
		for b, j := range before.outside {
			if before.below[i][j] && !after.below[after.outside[a]][after.outside[b]] {
				return fmt.Sprintf("%s no longer precedes %s", source.Node(i).ID, source.Node(j).ID)
			}
		}
	}
	if newRuleBelowSetup(source, after, cert) {
		return ""
	}
	for trial := range 24 {
		fates := randomFates(d, source, []int{1000, 6, 3, 2}[trial%4])
		scenarios := innerChoices(fates, source, cert)
		if was, is := before.outcomes(scenarios), after.outcomes(scenarios); !was[race] && !is[race] && !maps.Equal(was, is) {
			return fmt.Sprintf("with the fates %v\nthe source may end\n  %s\nand the target\n  %s", fates,
				strings.Join(slices.Sorted(maps.Keys(was)), "\n  "), strings.Join(slices.Sorted(maps.Keys(is)), "\n  "))
		}
	}
	return ""
}

func describe(g *dag.Graph, marks map[dag.Index]string) string {
	var text strings.Builder
	for i, n := range g.Nodes() {
		fmt.Fprintf(&text, "  %-8s %-10s %s", cmp.Or(marks[i], "-"), n.ID, n.Trigger)
		for bit, role := range []string{"noop", "branch", "setup", "teardown", "fails-run"} {
			if n.Role.Has(1 << bit) {
				text.WriteString(" " + role)
			}
		}
		for _, child := range g.Children(i) {
			text.WriteString(" >" + g.Node(child).ID)
		}
		text.WriteString("\n")
	}
	return text.String()
}

func describePass(source, target *dag.Graph, cert flow.Certificate) string {
	before, after := map[dag.Index]string{}, map[dag.Index]string{}
	for number, b := range cert.Blocks {
		for _, m := range b.Source {
			before[m.Node] = fmt.Sprint("block ", number)
		}
		for _, i := range b.Target {
			after[i] = fmt.Sprint("block ", number)
		}
		for _, i := range b.Background {
			after[i] = fmt.Sprint("behind ", number)
		}
	}
	return "source:\n" + describe(source, before) + "target:\n" + describe(target, after)
}

// drawPass returns a pass of a random rule, or false if it changed nothing or
// the engine refused it.
func drawPass(t *rapid.T, d dice) (transform.Pass, bool) {
	g := randomGraph(d, rapid.IntRange(1, 7).Draw(t, "nodes"))
	result, _ := transform.Apply(t.Context(), g, transform.Template{Rules: []transform.Rule{randomRule(d, "random")}})
	if len(result.Passes) == 0 || len(result.Passes[0].Certificate.Blocks) == 0 {
		return transform.Pass{}, false
	}
	return result.Passes[0], true
}

func TestIsomorphicRewritesRunAlike(t *testing.T) {
	var accepted, caught, cautious int
	seeded.Check(t, 20_000, func(t *rapid.T) {
		d := drawDice(t)
		p, ok := drawPass(t, d)
		if !ok {
			return
		}
		switch how := difference(d, p.Source, p.Target, p.Certificate); {
		case p.Verdict == flow.Isomorphic && how != "":
			t.Fatalf("called isomorphic, but %s\n%s", how, describePass(p.Source, p.Target, p.Certificate))
		case p.Verdict == flow.Isomorphic:
			accepted++
		case how != "":
			caught++
		default:
			cautious++
		}
	})
	t.Logf("%d accepted, %d rightly refused, %d refused where the simulation saw no difference", accepted, caught, cautious)
	assert.Greater(t, accepted, 1000, "enough rewrites are right for the test to mean something")
	assert.Greater(t, caught, 1000, "and enough are wrong")
}

// The checker must not lean on the engine, so here it gets targets that no
// Rewriter would make: one edge or one trigger rule is changed afterwards.
func TestIsomorphicTamperingRunsAlike(t *testing.T) {
	caught := 0
	seeded.Check(t, 10_000, func(t *rapid.T) {
		d := drawDice(t)
		p, ok := drawPass(t, d)
		if !ok || p.Verdict != flow.Isomorphic {
			return
		}
		u, v := dag.Index(d.IntN(p.Target.Len())), dag.Index(d.IntN(p.Target.Len()))
		if slices.ContainsFunc(p.Certificate.Blocks, func(b flow.Block) bool { return slices.Contains(b.Background, u) }) {
			return // who waits for background work is taken on trust
		}
		var b dag.Builder
		for j, n := range p.Target.Nodes() {
			if j == v && u >= v {
				n.Trigger = d.trigger()
			}
			b.Add(n)
			for i := range j {
				if p.Target.HasEdge(i, j) != (i == u && j == v) {
					b.Link(dag.Handle(i), dag.Handle(j))
				}
			}
		}
		target := must(b.Build())
		if how := difference(d, p.Source, target, p.Certificate); how != "" {
			if verdict, _ := flow.Check(p.Source, target, p.Certificate); verdict == flow.Isomorphic {
				t.Fatalf("called isomorphic, but %s\n%s", how, describePass(p.Source, target, p.Certificate))
			}
			caught++
		}
	})
	assert.Greater(t, caught, 200)
}

func TestTakingOutNoopsRunsAlike(t *testing.T) {
	var removed, kept int
	seeded.Check(t, 5000, func(t *rapid.T) {
		d := drawDice(t)
		g := randomGraph(d, rapid.IntRange(1, 7).Draw(t, "nodes"))
		remove := transform.Transformer{Run: func(rw *transform.Rewriter, _ dag.Node) error {
			if d.oneIn(2) {
				rw.Keep()
			} else {
				rw.Remove()
			}
			return nil
		}}
		result, err := transform.Apply(t.Context(), g, transform.Template{Resolvers: []transform.Resolver{resolve.When(match.Any(), remove)}})
		if err != nil {
			return // a branch, say, cannot become a no-op
		}
		kept += len(result.Diagnostics)
		for _, p := range result.Passes[1:] {
			if how := difference(d, p.Source, p.Target, p.Certificate); how != "" {
				t.Fatalf("called isomorphic, but %s\n%s", how, describePass(p.Source, p.Target, p.Certificate))
			}
			removed += len(p.Certificate.Blocks)
		}
	})
	t.Logf("%d no-ops taken out, %d kept", removed, kept)
	assert.Greater(t, removed, 1000)
	assert.Greater(t, kept, 1000)
}
