package validate

import (
	"fmt"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/verdict/sim"
)

// story tells a difference between the runs in hand, as in "if step b fails,
// publish runs on EMR, and would not here".
func (c *comparison) story(d difference) string {
	was, is := c.contrast(d)
	return fmt.Sprintf("%s, %s on %s, and %s here", c.premise(), was, c.platform, is)
}

// premise tells the scenario.
func (c *comparison) premise() string {
	var parts []string
	for _, task := range c.source.Deciders() {
		id := c.source.Graph.Node(task).ID
		if choice := c.scenario.Choices[id]; choice != 0 || len(c.source.Deciders()) == 1 && c.source.Graph.Node(task).Role.Has(dag.Branch) {
			parts = append(parts, id+" "+c.source.Choices(task)[choice].String())
		}
	}
	if c.scenario.Failing == sim.None {
		parts = append(parts, "nothing fails")
	} else {
		parts = append(parts, c.stepName(c.scenario.Failing)+" fails")
	}
	if c.scenario.Action != "" {
		parts = append(parts, "has "+c.scenario.Action)
	}
	return "if " + strings.Join(parts, " and ")
}

// stepName names a step, with its task if another has the same name.
func (c *comparison) stepName(s int) string {
	step := c.source.Steps[s]
	if step.StandsIn {
		return fmt.Sprintf("the %s step of %s", step.Name, c.source.Graph.Node(step.Task).ID)
	}
	for other, namesake := range c.source.Steps {
		if other != s && namesake.Name == step.Name {
			return fmt.Sprintf("step %d of %s", step.Position+1, c.source.Graph.Node(step.Task).ID)
		}
	}
	return "step " + step.Name
}

// contrast returns what happens in the source, and what would in the result.
func (c *comparison) contrast(d difference) (was, is string) {
	subject := c.source.Graph.Node(d.task).ID
	if d.step != sim.None {
		subject = c.stepName(d.step)
	}
	switch d.aspect {
	case stepRuns:
		if c.source.StepEnded(d.step) != 0 {
			return subject + " runs", "would not"
		}
		return subject + " does not run to its end", "would"
	case order:
		return subject + " waits for " + c.stepName(d.other), "would not"
	case taskEnd:
		twin, _ := c.result.Graph.Index(subject)
		return contrastEnds(subject, c.source.State(d.task), c.result.State(twin))
	case runEnd:
		if c.source.Failed() {
			return "the run fails", "would succeed"
		}
		return "the run succeeds", "would fail"
	case deletion, leak:
		if c.source.IsUp(d.other) {
			return "the cluster of " + subject + " stays", "would be deleted"
		}
		return "the cluster of " + subject + " ends", "would be left running"
	}
	return subject + " has its cluster or is cancelled", "would run without one"
}

func contrastEnds(task string, was, is sim.State) (_, _ string) {
	switch {
	case was == sim.Success:
		return task + " runs", "would not"
	case is == sim.Success:
		return task + " does not run", "would"
	case was == sim.Skipped:
		return task + " is skipped", "would be blocked by a failure"
	}
	return task + " is blocked by a failure", "would be skipped"
}
