package emr

import (
	"flag"
	"strings"
	"testing"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/transform"
	"github.com/dagmorph/dagmorph/transform/flow"
)

var pipelines = flag.Int("pipelines", 250, "how many random pipelines of each size the tests try")

// eachPipeline visits that many random DAGs of each size from 2 to 10 tasks.
func eachPipeline(t *testing.T, generate func(uint64, int) *pipeline, count int, visit func(*pipeline, *dag.Graph)) {
	for size := 2; size <= 10; size++ {
		for seed := range uint64(count) {
			p := generate(seed, size)
			source, err := p.Build()
			if err != nil {
				t.Fatal(err)
			}
			visit(p, source)
		}
	}
}

// TestContract converts random DAGs. Each is validated, with or without warnings,
// and none may differ in a way that its warnings do not excuse.
func TestContract(t *testing.T) {
	t.Run("steps", func(t *testing.T) { checkContract(t, randomPipeline) })
	t.Run("job runs", func(t *testing.T) { checkContract(t, randomJobRuns) })
}

func checkContract(t *testing.T, generate func(uint64, int) *pipeline) {
	tried, refused, broken, verdicts := 0, 0, 0, map[flow.Verdict]int{}
	eachPipeline(t, generate, *pipelines, func(p *pipeline, source *dag.Graph) {
		tried++
		result, err := transform.Apply(t.Context(), source, Template(Config{}))
		verdicts[result.Verdict]++
		if err == nil {
			return
		}
		if cannotWork(result.Diagnostics) {
			refused++
			return
		}
		broken++
		if broken <= 6 {
			last := result.Passes[len(result.Passes)-1].Target
			t.Errorf("%s%s\nbecomes\n%s", warningsOf(result), strings.Join(p.lines, "\n"), shape(last, false))
		}
	})
	t.Logf("%d pipelines: %d isomorphic, %d waived, %d that cannot work on EMR, %d wrong", tried, verdicts[flow.Isomorphic], verdicts[flow.Waived], refused, broken)
	if refused > tried/40 || verdicts[flow.Isomorphic] < tried/3 {
		t.Error("that leaves too little to compare")
	}
}

// cannotWork reports whether a DAG is refused for adding steps to a cluster that has ended.
func cannotWork(found dag.Diagnostics) bool {
	for _, d := range found {
		if d.Severity == dag.Error && d.Code != "emr-cluster-gone" {
			return false
		}
	}
	return true
}

func warningsOf(result *transform.Result) (text string) {
	for _, d := range result.Diagnostics {
		switch d.Severity {
		case dag.Error:
			text += d.Message + "\n"
		case dag.Warning:
			text += d.Code + " at " + d.Node + "\n"
		}
	}
	return text
}
