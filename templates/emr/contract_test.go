package emr

import (
	flags "flag"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/emrsim"
	"github.com/dagmorph/dagmorph/transform"
)

var pipelines = flags.Int("pipelines", 250, "how many random pipelines of each size TestContract tries")

// TestContract runs random DAGs and what they are lowered to, with no failure and
// with each step failing. They may differ only after a warning.
func TestContract(t *testing.T) {
	tried, clean, broken, codes := 0, 0, 0, map[string]int{}
	for size := 2; size <= 10; size++ {
		for seed := range uint64(*pipelines) {
			p := randomPipeline(seed, size)
			source, err := p.Build()
			if err != nil {
				t.Fatal(err)
			}
			result, _ := transform.Apply(t.Context(), source, Template(Config{Partial: true}))
			problem, excused := "", false
			for _, d := range result.Diagnostics {
				if d.Severity == dag.Error {
					problem = d.Error()
				}
				if d.Severity != dag.Note {
					excused = true
					codes[d.Code]++
				}
			}
			if tried++; !excused {
				clean++
				problem = p.compare(source, result.Graph)
			}
			if problem == "" || !excused && emrFails(source) {
				continue
			}
			if broken++; broken <= 6 {
				t.Errorf("%s\n%s\nbecomes\n%s", problem, strings.Join(p.lines, "\n"), shape(result.Graph, false))
			}
		}
	}
	t.Logf("%d pipelines, %d without a warning, %d wrong; warnings and errors: %v", tried, clean, broken, codes)
	if clean < tried/3 {
		t.Errorf("only %d of %d pipelines convert without a warning, which leaves too little to compare", clean, tried)
	}
}

// compare returns the first difference between the runs of two graphs, or "".
func (p *pipeline) compare(source, target *dag.Graph) string {
	durations := map[string]int{}
	for _, name := range p.steps {
		durations[name] = 1 + p.IntN(3)
	}
	for _, failing := range append([]string{""}, p.steps...) {
		scenario := emrsim.Scenario{Failing: failing, Durations: maps.Clone(durations), SkipsFirst: p.IntN(2) == 0}
		got := emrsim.Run(target, scenario)
		problem := p.difference(emrsim.Run(source, scenario), got, failing == "")
		if problem == "" {
			continue
		}
		// On EMR too, the outcome may hang on a race.
		scenario.Durations[failing] = 100
		if p.difference(emrsim.Run(source, scenario), emrsim.Run(target, scenario), failing == "") != "" {
			return fmt.Sprintf("with %q failing, %s", failing, problem)
		}
	}
	return ""
}

func (p *pipeline) difference(want, got emrsim.Outcome, sound bool) string {
	ordered := len(p.clusters) == 1 && !p.clusters[0].concurrent
	for _, c := range p.clusters {
		if c.concurrent {
			slices.Sort(want.Steps[c.creator])
			slices.Sort(got.Steps[c.creator])
		}
	}
	if !maps.EqualFunc(want.Steps, got.Steps, func(a, b []string) bool { return slices.Equal(a, b) }) {
		return fmt.Sprintf("the steps are %v, not %v", got.Steps, want.Steps)
	}
	for _, id := range p.ids {
		was, is := want.States[id], got.States[id]
		if !strings.HasPrefix(id, "user") {
			continue
		}
		if was != is && !(was.Bad() && is.Bad()) {
			return fmt.Sprintf("%s ends %s, not %s", id, is, was)
		}
		if ordered && len(got.Seen[id]) < len(want.Seen[id]) {
			return fmt.Sprintf("%s runs after %v, not %v", id, got.Seen[id], want.Seen[id])
		}
	}
	switch {
	case want.Failed != got.Failed:
		return fmt.Sprintf("the run's failure is %v, not %v", got.Failed, want.Failed)
	case slices.ContainsFunc(got.Running, func(id string) bool { return !slices.Contains(want.Running, id) }), sound && len(got.Running) < len(want.Running):
		return fmt.Sprintf("the clusters left are %v, not %v", got.Running, want.Running)
	case len(got.Lost) > 0:
		return fmt.Sprintf("%v have no cluster", got.Lost)
	}
	return ""
}

// emrFails reports whether a task of g fails although no step does.
func emrFails(g *dag.Graph) bool {
	return slices.Contains(slices.Collect(maps.Values(emrsim.Run(g, emrsim.Scenario{}).States)), emrsim.Failed)
}
