package validate

import (
	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/verdict/sim"
)

// An excuse states which differences a warning covers: those in some aspects, in
// the runs in which what it warns of has happened to its task.
type excuse struct {
	aspects  aspect
	happened func(c *comparison, task dag.Index) bool
}

// outcomes is what can follow once one task or step has ended in another way.
const outcomes = stepRuns | taskEnd | runEnd | deletion

// excuseOf returns the excuse of a warning's code. It reports false for one that
// does not change what runs.
func excuseOf(code string) (excuse, bool) {
	switch code {
	case "emr-terminate-waits":
		return excuse{outcomes, inSource(sim.CutWorkShort)}, true
	case "emr-terminate-races":
		return excuse{outcomes | orphanedJob, onEitherSide(sim.CutWorkShort)}, true
	case "emr-steps-at-run-time":
		return excuse{outcomes, workIsCutShort}, true
	case "emr-steps-overlap":
		return excuse{outcomes | order | orphanedJob, inSource(sim.Queued)}, true
	case "emr-cluster-may-end":
		return excuse{outcomes | orphanedJob, inSource(sim.FoundClusterEnded)}, true
	case "emr-id-missing":
		return excuse{outcomes, inSource(sim.LackedID)}, true
	case "emr-sensor-differs":
		return excuse{outcomes | order | orphanedJob, inSource(sim.SawFailure | sim.LeftEarly | sim.TimedOut | sim.LackedID | sim.AwaitedCluster)}, true
	case "emr-failure-differs":
		return excuse{outcomes | order | orphanedJob, aStepFails}, true
	case "emr-cluster-stays":
		return excuse{leak, aStepFails}, true
	case "waived": // the one waiver of package schedule that the model can see: a child with one_done
		return excuse{outcomes, failsInSource}, true
	case "partial":
		return excuse{outcomes | order | orphanedJob | leak, func(*comparison, dag.Index) bool { return true }}, true

	// These change what runs in ways that the model does not show.
	case "emr-action-assumed", "emr-callback-lost", "emr-cluster-assumed", "emr-cluster-fixed", "emr-cluster-id-used",
		"emr-cluster-undescribed", "emr-retries-differ", "emr-shell-words", "emr-step-option-dropped", "emr-subclass",
		"emr-template-task", "emr-timeout-lost", "s3-key-assumed":
		return excuse{}, true
	}
	return excuse{}, false
}

func inSource(incidents sim.Incident) func(*comparison, dag.Index) bool {
	return func(c *comparison, task dag.Index) bool { return c.source.Had(task, incidents) }
}

func onEitherSide(incidents sim.Incident) func(*comparison, dag.Index) bool {
	return func(c *comparison, task dag.Index) bool {
		twin, ok := c.result.Graph.Index(c.source.Graph.Node(task).ID)
		return c.source.Had(task, incidents) || ok && c.result.Had(twin, incidents)
	}
}

// workIsCutShort reports whether, in the source, a task after this one has ended a
// cluster before the steps there had ended.
func workIsCutShort(c *comparison, task dag.Index) bool {
	for later := task + 1; int(later) < c.source.Graph.Len(); later++ {
		if c.source.Had(later, sim.CutWorkShort) {
			return true
		}
	}
	return false
}

func aStepFails(c *comparison, _ dag.Index) bool { return c.scenario.Failing != sim.None }

func failsInSource(c *comparison, task dag.Index) bool {
	for _, child := range c.source.Graph.Children(task) {
		if c.source.Graph.Node(child).Trigger == dag.OneDone {
			return c.source.State(task) == sim.Failed
		}
	}
	return false
}

// changingWarnings returns the warnings that change what runs.
func changingWarnings(findings dag.Diagnostics) (warnings dag.Diagnostics) {
	for _, d := range findings {
		if _, changes := excuseOf(d.Code); changes && d.Severity == dag.Warning {
			warnings = append(warnings, d)
		}
	}
	return warnings
}

// excuse returns the first of the warnings that excuses a difference of the runs in hand.
func (c *comparison) excuse(d difference, warnings dag.Diagnostics) (dag.Diagnostic, bool) {
	for _, w := range warnings {
		e, _ := excuseOf(w.Code)
		task, known := c.source.Graph.Index(w.Node)
		if e.aspects&d.aspect != 0 && (known || w.Code == "partial") && e.happened(c, task) {
			return w, true
		}
	}
	return dag.Diagnostic{}, false
}
