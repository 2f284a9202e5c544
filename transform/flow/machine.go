package flow

import (
	"slices"

	"github.com/dagmorph/dagmorph/dag"
)

// A machine is a block or a fragment, cut out of its graph so that it can be run
// under any states of its parents.
type machine struct {
	side  *side
	cells []cell // in topological order
	works bool   // whether any of them can fail
}

// A cell is one node of a machine, or a chain of them that runs as one.
type cell struct {
	node    dag.Index // the first
	worker  dag.Index // the one to name when it fails
	rule    dag.TriggerRule
	role    dag.Role
	parents []int32 // places in cells, in ascending order

	children      int  // how many cells it is a parent of
	open          bool // whether it has other children too
	leaf, reports bool // as in its side
	// These say whether the block's outside parents lead to it, whether its outside
	// children follow it, and whether any child has the rule one_done.
	entered, watched, beforeOneDone bool

	inputs  uint64 // the inputs that it sees
	outputs uint64 // the observers that see it
	kept    uint64 // if the node is on both sides, a bit that names it
	named   uint64 // if its id is on both sides, a bit that names it
	// choices holds, for a branch, the cells that each possible choice skips.
	choices [][]int32

	choice  int
	skipped bool // by a branch
	state   states
	held    bool // whether it or an ancestor is a setup that has failed
	tainted bool // whether it or an ancestor is the cell that was made to fail
}

// An outcome is what can be seen of one run of a machine from outside.
type outcome struct {
	children      [maxObservers]states // how each observer fares
	kept          uint64               // the nodes on both sides that ran
	passedOver    uint64               // those skipped by a branch whose choice is seen outside
	worked        bool                 // whether anything but no-ops ran
	recovered     bool                 // whether work other than a teardown ran below the failing node
	leaf, reports bool                 // whether such a node ended badly
	failing       dag.Index            // the node that was made to fail, or -1
}

const maxObservers = 16

func newMachine(s *side, nodes []dag.Index, within func(dag.Index) bool) *machine {
	m := &machine{side: s, cells: make([]cell, len(nodes))}
	slices.Sort(nodes)
	for i, node := range nodes {
		s.mark[node] = int32(i)
		c := &m.cells[i]
		*c = cell{node: node, worker: node, rule: s.rule[node], role: s.role[node], leaf: s.leaf[node], reports: s.reports[node]}
		for _, parent := range s.Parents(node) {
			if within(parent) {
				c.parents = append(c.parents, s.mark[parent])
			}
		}
		for _, child := range s.Children(node) {
			if within(child) {
				c.children++
				c.beforeOneDone = c.beforeOneDone || s.rule[child] == dag.OneDone
			}
		}
		c.open = c.children < len(s.Children(node))
		m.works = m.works || !c.role.Has(dag.Noop)
	}
	return m
}

func (m *machine) cell(node dag.Index) *cell { return &m.cells[m.side.mark[node]] }

// run runs the machine with one cell failing, or none if failing is -1. It
// reports false if that cell does not get to run.
func (m *machine) run(inputs []input, observers []observer, failing int) (outcome, bool) {
	o := outcome{failing: -1}
	for i := range m.cells {
		m.cells[i].skipped = false
	}
	for i := range m.cells {
		c := &m.cells[i]
		role := c.role
		c.state = decide(c.rule, m.seenBy(c, inputs))
		belowFailure := slices.ContainsFunc(c.parents, func(parent int32) bool { return m.cells[parent].tainted })
		c.tainted = belowFailure || i == failing
		if c.state == success {
			o.worked = o.worked || !role.Has(dag.Noop)
			o.recovered = o.recovered || belowFailure && role&(dag.Noop|dag.Teardown) == 0
			o.kept |= c.kept
			if i == failing {
				c.state, o.failing = failed, c.worker
			} else if c.choices != nil {
				for _, child := range c.choices[c.choice] {
					m.cells[child].skipped = true
					if c.outputs != 0 {
						o.passedOver |= m.cells[child].named
					}
				}
			}
		}
		c.held = role.Has(dag.Setup) && c.state&bad != 0 || slices.ContainsFunc(c.parents, func(parent int32) bool { return m.cells[parent].held })
		o.leaf = o.leaf || c.state&bad != 0 && c.leaf
		o.reports = o.reports || c.state&bad != 0 && c.reports
		for k := range observers {
			if c.outputs&(1<<k) != 0 {
				o.children[k] |= c.state.asParent(role)
				if role.Has(dag.Branch) && c.state == success {
					o.children[k] |= notChosen // as it may be
				}
				if c.held && observers[k].rule != dag.AllSuccess && observers[k].rule != dag.AllDoneSetupSuccess {
					o.children[k] |= heldBack
				}
			}
		}
	}
	// Under every rule, parents that decide alike also do so beside any others.
	// The one exception is a teardown, which minds whether it has setups at all.
	for k, ob := range observers {
		seen := o.children[k] &^ (notChosen | heldBack)
		fares := decide(ob.rule, seen)
		if ob.rule == dag.AllDoneSetupSuccess && seen>>setupShift != 0 {
			fares = fares.asParent(dag.Setup)
		}
		o.children[k] = fares | o.children[k]&(notChosen|heldBack)
	}
	return o, failing < 0 || o.failing >= 0
}

func (m *machine) seenBy(c *cell, inputs []input) (seen states) {
	if c.skipped {
		return notChosen
	}
	for _, parent := range c.parents {
		seen |= m.cells[parent].state.asParent(m.cells[parent].role)
	}
	for k := range inputs {
		if c.inputs&(1<<k) != 0 {
			seen |= inputs[k].now()
		}
	}
	return seen
}

// outcomes appends the distinct outcomes of every choice of the branches, with
// nothing failing or with each cell failing in turn. Where the machine has only
// no-ops, those stand for the work that replaces them.
func (m *machine) outcomes(all []outcome, inputs []input, observers []observer, failures bool) []outcome {
	add := func(failing int) {
		o, ok := m.run(inputs, observers, failing)
		if failures {
			o.kept = 0 // which work comes before a failure is the rewrite's business
		}
		if ok && !slices.ContainsFunc(all, func(seen outcome) bool { seen.failing = o.failing; return seen == o }) {
			all = append(all, o)
		}
	}
	for more := true; more; more = m.nextChoice() {
		if !failures {
			add(-1)
			continue
		}
		for i := range m.cells {
			if !m.works || !m.cells[i].role.Has(dag.Noop) {
				add(i)
			}
		}
	}
	return all
}

// nextChoice steps through the branches' choices as an odometer does, and
// reports false when it is back at the start.
func (m *machine) nextChoice() bool {
	for i := range m.cells {
		c := &m.cells[i]
		c.choice++
		if c.choice < len(c.choices) {
			return true
		}
		c.choice = 0
	}
	return false
}

// cost returns how many cells one round of outcomes visits.
func (m *machine) cost() float64 {
	cost := float64(len(m.cells)) * float64(len(m.cells)+1)
	for _, c := range m.cells {
		cost *= float64(max(1, len(c.choices)))
	}
	return cost
}
