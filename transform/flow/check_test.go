package flow_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/dag/dagtest"
	"github.com/dagmorph/dagmorph/transform/flow"
)

// A rewrite is two graphs and one block, written with ids.
type rewrite struct {
	source, target *dag.Graph
	members        string // "a: in, in / out, out; b: ..."
	fragment, back string
	added          string // "from to"
}

func (r rewrite) certificate(waivers ...flow.Waiver) (cert flow.Certificate) {
	places := func(g *dag.Graph, ids string) (nodes []dag.Index) {
		for _, id := range strings.Fields(strings.ReplaceAll(ids, ",", " ")) {
			node, ok := g.Index(id)
			if !ok {
				panic("no node " + id)
			}
			nodes = append(nodes, node)
		}
		return nodes
	}
	if ends := places(r.target, r.added); ends != nil {
		cert.Added = []flow.Dependency{{From: ends[0], To: ends[1], Reason: "a queue"}}
	}
	if r.members == "" {
		return cert
	}
	block := flow.Block{Rule: "test", Target: places(r.target, r.fragment), Background: places(r.target, r.back), Waivers: waivers}
	for member := range strings.SplitSeq(r.members, ";") {
		id, ends, _ := strings.Cut(member, ":")
		in, out, _ := strings.Cut(ends, "/")
		block.Source = append(block.Source, flow.Member{Node: places(r.source, id)[0], In: places(r.target, in), Out: places(r.target, out)})
	}
	cert.Blocks = []flow.Block{block}
	return cert
}

var sketch = dagtest.Sketch

func on(id string, rule dag.TriggerRule) dag.Node { return dag.Node{ID: id, Trigger: rule} }
func as(id string, role dag.Role) dag.Node        { return dag.Node{ID: id, Role: role} }
func noop(id string, rule dag.TriggerRule) dag.Node {
	return dag.Node{ID: id, Trigger: rule, Role: dag.Noop}
}

func using(id, producer string) dag.Node {
	return dag.Node{ID: id, Attrs: dag.Dict{{Key: "in", Value: dag.Ref{Node: producer}}}}
}

func slotted(slot int) *dag.Graph {
	var b dag.Builder
	b.Add(dag.Node{ID: "a"})
	b.Add(dag.Node{ID: "b"})
	b.AddEdge(dag.Edge{From: "a", To: "b", Slot: slot})
	g, _ := b.Build()
	return g
}

func TestEachConditionCatchesAWrongRewrite(t *testing.T) {
	for name, c := range map[string]struct {
		rewrite
		want    flow.Condition
		message string
	}{
		"a node is lost":    {rewrite{source: sketch("a >> b"), target: sketch("a")}, flow.Cover, "b is gone"},
		"a node appears":    {rewrite{source: sketch("a"), target: sketch("a; b")}, flow.Cover, "b is new"},
		"a node changes":    {rewrite{source: sketch("a"), target: sketch("a", on("a", dag.AllDone))}, flow.Cover, "a has changed"},
		"fragments overlap": {rewrite{sketch("a"), sketch("a"), "a: a / a", "a", "a", ""}, flow.Cover, "missing or taken"},

		"an edge is lost":   {rewrite{source: sketch("a >> b >> c; a >> c"), target: sketch("a >> b >> c")}, flow.Edges, "a -> c is missing"},
		"an edge appears":   {rewrite{source: sketch("a; b"), target: sketch("a >> b")}, flow.Edges, "a -> b is new"},
		"a slot is changed": {rewrite{source: slotted(1), target: slotted(2)}, flow.Edges, "other ports, slots or labels"},

		"order is lost": {rewrite{sketch("p >> a >> c"), sketch("p >> x; y >> c"), "a: x / y", "x y", "", ""},
			flow.Paths, "no longer waits for the parents of a"},
		"order is added": {rewrite{sketch("a >> [b, c]; p >> b"), sketch("p >> x >> c"), "a: x / x; b: x / x", "x", "", ""},
			flow.Paths, "the children of a now wait for the parents of b"},

		"a rule is dropped": {rewrite{sketch("p >> a", on("a", dag.OneFailed)), sketch("p >> a"), "a: a / a", "a", "", ""},
			flow.TriggerRules, "with no failure, work is done only in the target"},
		"a rule is copied inward": {
			rewrite{sketch("p >> a >> c", on("a", dag.AllDone)), sketch("p >> a >> x >> c", on("a", dag.AllDone), on("x", dag.AllDone)), "a: a / x", "a x", "", ""},
			flow.TriggerRules, "if a fails, c (all_success) ends upstream_failed in the source but runs in the target"},
		"two exits above one_success": {
			rewrite{sketch("a >> c", on("c", dag.OneSuccess)), sketch("a >> [x, y] >> c", on("c", dag.OneSuccess)), "a: a / x, y", "a x y", "", ""},
			flow.TriggerRules, "if x fails, c (one_success)"},
		"a chain above one_done": {
			rewrite{sketch("a >> c", on("c", dag.OneDone)), sketch("a >> x >> c", on("c", dag.OneDone)), "a: a / x", "a x", "", ""},
			flow.TriggerRules, "c has the rule one_done"},
		"a fused node tolerated a failure": {
			rewrite{sketch("a >> b >> c", on("b", dag.AllDone)), sketch("x >> c"), "a: x / x; b: x / x", "x", "", ""},
			flow.TriggerRules, "if a fails, c (all_success) runs in the source"},
		"a dependency can start its end": {
			rewrite{source: sketch("p >> a; q", on("a", dag.OneSuccess)), target: sketch("[p, q] >> a", on("a", dag.OneSuccess)), added: "q a"},
			flow.TriggerRules, "its new parent q"},
		"background work runs regardless": {
			rewrite{sketch("a >> c"), sketch("a >> [job, c]; job >> c", on("job", dag.AllDone)), "a: a / a", "a", "job", "job c"},
			flow.TriggerRules, "may run although the block has not"},

		"a branch comes to run after a failure": {
			rewrite{sketch("a >> b >> c", as("b", dag.Branch)), sketch("a >> b >> c", dag.Node{ID: "b", Role: dag.Branch, Trigger: dag.AllDone}), "a: a / a; b: b / b", "a b", "", ""},
			flow.TriggerRules, "unless a branch skips it"},
		"a setup becomes ordinary work": {
			rewrite{sketch("a >> b >> c", as("a", dag.Setup), on("c", dag.AllDone)), sketch("a >> b >> c", on("c", dag.AllDone)), "a: a / a", "a", "", ""},
			flow.TriggerRules, "so c may run after it has failed"},
		"a task that always ran comes to need a setup": {
			rewrite{sketch("s >> p >> a", as("s", dag.Setup), on("a", dag.Always)), sketch("s >> p >> a >> x", as("s", dag.Setup), on("a", dag.Always)), "a: a / x", "a x", "", ""},
			flow.TriggerRules, "a did not depend on the setup s above it, and x does"},

		"a branch's child is renamed": {
			rewrite{sketch("b >> [x, y]", as("b", dag.Branch)), sketch("b >> [z, y]", as("b", dag.Branch)), "x: z / z", "z", "", ""},
			flow.Branches, "no longer has the child x"},
		"a branch is not the exit": {
			rewrite{sketch("b >> [x, y]", as("b", dag.Branch)), sketch("b >> z >> [x, y]", as("b", dag.Branch)), "b: b / z", "b z", "", ""},
			flow.Branches, "no longer a branch at its fragment's one exit"},
		"a task becomes a branch": {rewrite{sketch("a >> c"), sketch("a >> c", as("a", dag.Branch)), "a: a / a", "a", "", ""},
			flow.Branches, "the new branch a"},

		"a Ref dangles": {rewrite{sketch("a >> c", using("c", "a")), sketch("x >> c", using("c", "a")), "a: x / x", "x", "", ""},
			flow.Values, "c uses a.output, but there is no such node"},
		"a Ref comes too early": {rewrite{sketch("a >> c"), sketch("a >> c", using("a", "c")), "a: a / a", "a", "", ""},
			flow.Values, "a uses the output of c, which does not run before it"},

		"clean-up turns a failed run green": {
			rewrite{sketch("a"), sketch("a >> delete", on("delete", dag.AllDone)), "a: a / delete", "a delete", "", ""},
			flow.RunState, "if a fails, the run is sure to fail only in the source"},
		"a leaf becomes a teardown": {rewrite{sketch("p >> a"), sketch("p >> a", as("a", dag.Teardown)), "a: a / a", "a", "", ""},
			flow.RunState, "now the run may succeed"},
		"a lone teardown decided the run": {
			rewrite{sketch("a", as("a", dag.Teardown)), sketch("a >> x", as("a", dag.Teardown), on("x", dag.AllDone)), "a: a / x", "a x", "", ""},
			flow.RunState, "the run is sure to fail only in the source"},
		"background work fails the run": {rewrite{sketch("a >> c"), sketch("a >> [job, c]"), "a: a / a", "a", "job", ""},
			flow.RunState, "the background node job is a leaf"},
	} {
		t.Run(name, func(t *testing.T) {
			verdict, found := flow.Check(c.source, c.target, c.certificate())
			assert.Equal(t, flow.Broken, verdict)
			isWanted := func(d dag.Diagnostic) bool { return d.Code == "flow-"+string(c.want) }
			at := slices.IndexFunc(found, isWanted)
			require.GreaterOrEqual(t, at, 0, found)
			assert.Contains(t, found[at].Message, c.message)

			if c.members != "" && c.want != flow.Cover && name != "a Ref dangles" {
				verdict, found = flow.Check(c.source, c.target, c.certificate(flow.Waiver{Reason: "meant", Conditions: []flow.Condition{c.want}}))
				assert.NotEqual(t, flow.Isomorphic, verdict)
				assert.False(t, slices.ContainsFunc(found, isWanted), found)
			}
		})
	}
}

func TestRightRewritesPass(t *testing.T) {
	check := dag.Node{ID: "check", Role: dag.Branch, Code: &dag.Code{Returns: []dag.Value{dag.String("create"), dag.String("exists")}}}
	for name, r := range map[string]rewrite{
		"nothing changes": {source: sketch("a >> b", using("a", "b"), using("b", "typo")), target: sketch("a >> b", using("a", "b"), using("b", "typo"))},
		"a sealed fork": {sketch("p >> a >> c", on("a", dag.OneFailed), on("c", dag.AllFailed)),
			sketch("p >> a >> [x, y] >> j >> c", noop("a", dag.OneFailed), on("c", dag.AllFailed)), "a: a / j", "a x y j", "", ""},
		"an open fork between all_success": {sketch("p >> a >> c"), sketch("p >> [x, y] >> c"), "a: x, y / x, y", "x y", "", ""},
		"a fused chain":                    {sketch("p >> a >> b >> c"), sketch("p >> x >> c"), "a: x / x; b: x / x", "x", "", ""},
		"a branch that joins again": {
			sketch("p >> check >> [create, exists] >> get >> c", check, noop("exists", dag.AllSuccess), on("get", dag.NoneFailedMinOneSuccess)),
			sketch("p >> x >> c"), "check: x / x; create: x / x; exists: x / x; get: x / x", "x", "", ""},
		"clean-up as a teardown": {sketch("a"), sketch("a >> delete", dag.Node{ID: "delete", Role: dag.Teardown, Trigger: dag.AllDone}),
			"a: a / a", "a", "delete", ""},
		"a queue that a later node waits for": {sketch("a >> c"), sketch("a >> c; a >> one >> two >> c", on("two", dag.OneDone)),
			"a: a / a", "a", "one two", "two c"},
		"a Ref to a distant ancestor": {sketch("p >> q >> a; o >> a; p >> r"), sketch("p >> q >> a; o >> a; p >> r", using("a", "p")), "a: a / a", "a", "", ""},
	} {
		verdict, found := flow.Check(r.source, r.target, r.certificate())
		assert.Equal(t, flow.Isomorphic, verdict, "%s: %v", name, found)
	}
}
