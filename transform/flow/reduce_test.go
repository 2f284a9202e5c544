package flow_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/transform/flow"
)

// numbered joins format, with "#" for each number below n.
func numbered(n int, format, separator string) string {
	parts := make([]string, n)
	for i := range parts {
		parts[i] = strings.ReplaceAll(format, "#", fmt.Sprint(i))
	}
	return strings.Join(parts, separator)
}

func TestLongChainsAndWideBranchesAreChecked(t *testing.T) {
	const long, wide = 5000, 200
	chain := "p >> " + numbered(long, "n#", " >> ") + " >> c"
	merged := func(source ...dag.Node) rewrite {
		return rewrite{sketch(chain, source...), sketch("p >> x >> c"), numbered(long, "n#: x / x", ";"), "x", "", ""}
	}
	branch, join := as("b", dag.Branch), on("j", dag.NoneFailedMinOneSuccess)
	fan := "p >> b;" + numbered(wide, "b >> n# >> j", ";") + "; j >> c"
	fanMembers := func(ends string) string { return "b:" + ends + "; j:" + ends + ";" + numbered(wide, "n#:"+ends, ";") }
	fanNodes := "b j " + numbered(wide, "n#", " ")
	open := func(arm string) *dag.Graph { return sketch("p >> b;"+numbered(wide, arm, ";"), branch) }

	for name, c := range map[string]struct {
		rewrite
		message string // "" if the rewrite is right
	}{
		"a chain is merged":          {merged(), ""},
		"a link tolerated a failure": {merged(on("n2500", dag.AllDone)), "c (all_success) runs in the source"},
		"a chain above one_done": {
			rewrite{sketch(chain, on("c", dag.OneDone)), sketch("p >> x >> c", on("c", dag.OneDone)), numbered(long, "n#: x / x", ";"), "x", "", ""},
			"if n0 fails, c (one_done) ends skipped in the source"},
		"a branch is merged": {rewrite{sketch(fan, branch, join), sketch("p >> x >> c"), fanMembers("x / x"), "x", "", ""}, ""},
		"a branch whose join needs every child": {rewrite{sketch(fan, branch), sketch("p >> x >> c"), fanMembers("x / x"), "x", "", ""},
			"c (all_success) ends skipped in the source"},
		"one child tolerates a failure": {rewrite{sketch(fan, branch, on("j", dag.OneSuccess), on("n150", dag.AllDone)), sketch("p >> x >> c"), fanMembers("x / x"), "x", "", ""},
			"c (all_success) runs in the source"},
		"a task becomes a branch": {rewrite{sketch("p >> a >> c"), sketch(fan, branch, join), "a: b / j", fanNodes, "", ""}, ""},
		"a task goes before a branch": {
			rewrite{sketch(fan, branch, join), sketch(strings.Replace(fan, "p >> b", "p >> x >> b", 1), branch, join), fanMembers("x / j"), "x " + fanNodes, "", ""}, ""},
		"a branch stops choosing": {rewrite{sketch(fan, branch, join), sketch(fan, join), fanMembers("b / j"), fanNodes, "", ""}, "runs only in the target"},
		"each child gets a check": {
			rewrite{open("b >> n# >> c#"), open("b >> n# >> x# >> c#"), "b: b / b;" + numbered(wide, "n#: n# / x#", ";"), "b " + numbered(wide, "n# x#", " "), "", ""}, ""},
	} {
		verdict, found := flow.Check(c.source, c.target, c.certificate())
		if c.message == "" {
			assert.Equal(t, flow.Isomorphic, verdict, "%s: %.300v", name, fmt.Sprint(found))
			continue
		}
		require.Equal(t, flow.Broken, verdict, name)
		_, why, _ := strings.Cut(found[0].Message, ": ")
		assert.Contains(t, why, c.message, name)
	}
}
