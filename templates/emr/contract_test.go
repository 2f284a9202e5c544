package emr

import (
	"flag"
	"strings"
	"testing"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/dag/airflow"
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

// TestContractAtRunTime is TestContract with lists of steps that only the run tells.
func TestContractAtRunTime(t *testing.T) {
	converted, broken := 0, 0
	eachPipeline(t, randomPipeline, *pipelines/2, func(p *pipeline, _ *dag.Graph) {
		source, hidden := hideSteps(t, p)
		if len(hidden) == 0 {
			return
		}
		result, err := transform.Apply(t.Context(), source, Template(Config{}))
		switch {
		case err == nil:
			converted++
		case !cannotWork(result.Diagnostics):
			broken++
			if broken <= 6 {
				last := result.Passes[len(result.Passes)-1].Target
				t.Errorf("%s%s\nwith the steps of %v hidden becomes\n%s", warningsOf(result), strings.Join(p.lines, "\n"), hidden, shape(last, false))
			}
		}
	})
	t.Logf("%d pipelines are converted, and %d wrong", converted, broken)
	if converted < *pipelines {
		t.Error("that leaves too little to compare")
	}
}

// hideSteps returns the DAG with most of its lists of steps taken from a Variable,
// and the ids of the tasks that have those.
func hideSteps(t *testing.T, p *pipeline) (_ *dag.Graph, hidden []string) {
	source, err := p.Build()
	if err != nil {
		t.Fatal(err)
	}
	var b dag.Builder
	variable := dag.Join(airflow.Jinja("var.value.steps"))
	for i, n := range source.Nodes() {
		request, _ := n.Attrs.Get("job_flow_overrides").(dag.Dict)
		own, _ := request.Get("Steps").(dag.List)
		switch {
		case p.IntN(4) == 0:
		case n.Class.Is(addClass):
			n.Attrs = n.Attrs.With("steps", variable)
			hidden = append(hidden, n.ID)
		case len(own) > 0:
			n.Attrs = n.Attrs.With("job_flow_overrides", request.With("Steps", variable))
			hidden = append(hidden, n.ID)
		}
		b.Add(n)
		for _, parent := range source.Parents(i) {
			b.Chain(source.Node(parent).ID, n.ID)
		}
	}
	if source, err = b.Build(); err != nil {
		t.Fatal(err)
	}
	return source, hidden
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
