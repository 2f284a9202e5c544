package dagtest

import (
	"fmt"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
)

// Sketch returns the graph that chains describes, such as
//
//	"a >> [b, c] >> d; b >> e; alone"
//
// Chains end at a semicolon or a line's end. A node has nothing but its id,
// unless it is among nodes; those that chains does not mention are added too.
// Sketch panics if the description is malformed or has a cycle.
func Sketch(chains string, nodes ...dag.Node) *dag.Graph {
	var b dag.Builder
	added := map[string]bool{}
	for _, n := range nodes {
		b.Add(n)
		added[n.ID] = true
	}
	for chain := range strings.FieldsFuncSeq(chains, func(r rune) bool { return r == ';' || r == '\n' }) {
		if strings.TrimSpace(chain) == "" {
			continue
		}
		var previous []string
		for stage := range strings.SplitSeq(chain, ">>") {
			ids := stageIDs(stage)
			for _, id := range ids {
				if id == "" || strings.ContainsAny(id, "[]<>, \t") {
					panic(fmt.Sprintf("dagtest: %q in %q is not an id or a list of ids", stage, chain))
				}
				if !added[id] {
					b.Add(dag.Node{ID: id})
					added[id] = true
				}
				for _, from := range previous {
					b.Chain(from, id)
				}
			}
			previous = ids
		}
	}
	return mustBuild(&b)
}

// stageIDs returns the ids of "a" or of "[a, b]".
func stageIDs(stage string) []string {
	stage = strings.TrimSpace(stage)
	if !strings.HasPrefix(stage, "[") || !strings.HasSuffix(stage, "]") {
		return []string{stage}
	}
	ids := strings.Split(stage[1:len(stage)-1], ",")
	for i, id := range ids {
		ids[i] = strings.TrimSpace(id)
	}
	return ids
}

func mustBuild(b *dag.Builder) *dag.Graph {
	g, err := b.Build()
	if err != nil {
		panic("dagtest: " + err.Error())
	}
	return g
}
