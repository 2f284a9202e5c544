package validate

import (
	"iter"
	"slices"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/verdict/sim"
)

// A comparison plays a source and a result side by side.
type comparison struct {
	platform       string
	source, result *sim.Run
	scenario       sim.Scenario
	own            []twins // the user's own tasks
	// skipsRace says that a skip and a failure can reach a task at the same moment.
	skipsRace bool

	lastOn []int // scratch, by cluster
	ran    []int // scratch
}

// twins are a task of the source, and the task with its id in the result.
type twins struct{ source, result dag.Index }

// A difference is one between two runs.
type difference struct {
	aspect aspect
	task   dag.Index // of the source: the one concerned
	step   int       // the step concerned, or sim.None
	other  int       // the step that came first, or the cluster
}

// An aspect is a set of the things that are compared.
type aspect uint8

const (
	stepRuns aspect = 1 << iota
	order
	taskEnd
	runEnd
	deletion // a task ends a cluster on one side only
	leak     // a cluster that ended by itself is left running
	orphanedJob
)

func newComparison(platform string, source, result *sim.Program) *comparison {
	c := &comparison{platform: platform, source: sim.NewRun(source), result: sim.NewRun(result), lastOn: make([]int, len(source.Clusters))}
	for i, n := range source.Graph.Nodes() {
		if twin, ok := result.Graph.Index(n.ID); ok && !source.UsesPlatform(i) {
			c.own = append(c.own, twins{i, twin})
		}
	}
	for _, n := range result.Graph.Nodes() {
		skipsOnFailure := n.Trigger == dag.OneDone || n.Trigger == dag.AllSkipped || n.Trigger == dag.AllFailed || n.Trigger == dag.OneFailed
		c.skipsRace = c.skipsRace || skipsOnFailure
	}
	return c
}

// differences plays a scenario, and yields the first difference in each aspect.
// The runs stay as they were played until the next is asked for.
func (c *comparison) differences(s sim.Scenario) iter.Seq[difference] {
	return func(yield func(difference) bool) {
		c.scenario = s
		c.source.Play(s)
		c.result.Play(s)
		if !c.compare(yield) || !c.skipsRace || s.Failing == sim.None {
			return
		}
		// Where a skip wins its race with a failure, the result may do what the
		// source does with either winner.
		s.SkipsFirst = true
		c.result.Play(s)
		if same := c.compare(func(difference) bool { return false }); !same {
			c.source.Play(s)
			c.compare(yield)
		}
	}
}

// compare yields the differences of the runs in hand, and reports whether it came to the end.
func (c *comparison) compare(yield func(difference) bool) bool {
	for _, find := range [...]func() (difference, bool){c.steps, c.taskEnds, c.runEnds, c.queueOrder, c.waits, c.orphans, c.clusters} {
		if d, found := find(); found && !yield(d) {
			return false
		}
	}
	return true
}

func (c *comparison) atStep(a aspect, step, other int) (difference, bool) {
	return difference{a, c.source.Steps[step].Task, step, other}, true
}

// steps finds a step that runs to its end on one side only.
func (c *comparison) steps() (difference, bool) {
	for s := range c.source.Steps {
		if (c.source.StepEnded(s) == 0) != (c.result.StepEnded(s) == 0) {
			return c.atStep(stepRuns, s, 0)
		}
	}
	return difference{}, false
}

// taskEnds finds a task of the user's that ends in another way. To fail and to be
// blocked by a failure are the same.
func (c *comparison) taskEnds() (difference, bool) {
	for _, t := range c.own {
		was, is := c.source.State(t.source), c.result.State(t.result)
		if was != is && !(was.Bad() && is.Bad()) {
			return difference{taskEnd, t.source, sim.None, 0}, true
		}
	}
	return difference{}, false
}

func (c *comparison) runEnds() (difference, bool) {
	d := difference{aspect: runEnd, step: sim.None}
	if c.scenario.Failing != sim.None {
		d.task = c.source.Steps[c.scenario.Failing].Task
	}
	return d, c.source.Failed() != c.result.Failed()
}

// queueOrder finds a step that no longer waits for the one before it, on a cluster
// that ran one at a time.
func (c *comparison) queueOrder() (difference, bool) {
	c.ran = c.ran[:0]
	for s, step := range c.source.Steps {
		if c.source.Clusters[step.Cluster].Slots == 1 && c.source.StepEnded(s) != 0 && c.result.StepEnded(s) != 0 {
			c.ran = append(c.ran, s)
		}
	}
	slices.SortFunc(c.ran, func(a, b int) int { return int(c.source.StepStarted(a) - c.source.StepStarted(b)) })
	for cluster := range c.lastOn {
		c.lastOn[cluster] = sim.None
	}
	for _, s := range c.ran {
		last := &c.lastOn[c.source.Steps[s].Cluster]
		if *last != sim.None && c.result.StepStarted(s) < c.result.StepEnded(*last) {
			return c.atStep(order, s, *last)
		}
		*last = s
	}
	return difference{}, false
}

// waits finds a step or a task of the user's that no longer waits for the failing
// step. That one ends last of all, so whatever started after it has waited for it.
func (c *comparison) waits() (difference, bool) {
	failing := c.scenario.Failing
	if failing == sim.None {
		return difference{}, false
	}
	endedInSource, endedInResult := c.source.StepEnded(failing), c.result.StepEnded(failing)
	outruns := func(inSource, inResult sim.Time) bool {
		return endedInSource != 0 && inSource > endedInSource && inResult != 0 && inResult < endedInResult
	}
	for _, t := range c.own {
		doesWork := !c.source.Graph.Node(t.source).Role.Has(dag.Noop)
		if outruns(c.source.Started(t.source), c.result.Started(t.result)) && doesWork {
			return difference{order, t.source, sim.None, failing}, true
		}
	}
	for s := range c.source.Steps {
		if outruns(c.source.StepStarted(s), c.result.StepStarted(s)) {
			return c.atStep(order, s, failing)
		}
	}
	return difference{}, false
}

// orphans finds a job that lacks its cluster.
func (c *comparison) orphans() (difference, bool) {
	for s := range c.source.Steps {
		cancelledOnBothSides := c.source.StepEnded(s) == 0 && c.result.StepEnded(s) == 0
		if c.result.Orphaned(s) && !cancelledOnBothSides {
			return c.atStep(orphanedJob, s, 0)
		}
	}
	return difference{}, false
}

// clusters finds a cluster that is left running on one side only. After a failure,
// the result may delete one of its own that the source leaves behind.
func (c *comparison) clusters() (difference, bool) {
	for number, cluster := range c.source.Clusters {
		was, is := c.source.IsUp(number), c.result.IsUp(number)
		cleanedUp := was && cluster.Creator != "" && c.scenario.Failing != sim.None
		switch {
		case is && c.source.EndedItself(number):
			return difference{leak, c.firstUser(number), sim.None, number}, true
		case was != is && !cleanedUp:
			return difference{deletion, c.firstUser(number), sim.None, number}, true
		}
	}
	return difference{}, false
}

// firstUser returns a task of the source that works on a cluster.
func (c *comparison) firstUser(cluster int) dag.Index {
	if creator, ok := c.source.Graph.Index(c.source.Clusters[cluster].Creator); ok {
		return creator
	}
	if s := slices.IndexFunc(c.source.Steps, func(s sim.Step) bool { return s.Cluster == cluster }); s >= 0 {
		return c.source.Steps[s].Task
	}
	return 0
}
