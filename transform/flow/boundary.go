package flow

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/dagmorph/dagmorph/dag"
)

// An input stands for all the outside parents that feed the same members of a
// block, or for a branch's choice of one member.
type input struct {
	members []int // places in Block.Source
	setup   bool
	parent  dag.Index // one of them, to name in messages
	options []states
	option  int
}

func (in *input) now() states { return in.options[in.option] }

// An observer stands for all the outside children that have the same rule and
// follow the same members.
type observer struct {
	members []int
	rule    dag.TriggerRule
	child   dag.Index // one of them, to name in messages
}

// A neighbour is a node outside a block, and the members that it has edges with.
type neighbour struct {
	node    dag.Index
	members []int
}

func (c *checker) neighbours(b blockID, of func(dag.Index) []dag.Index) []neighbour {
	var all []neighbour
	for k, m := range c.Blocks[b].Source {
		for _, node := range of(m.Node) {
			if c.source.block[node] != b {
				all = append(all, neighbour{node, []int{k}})
			}
		}
	}
	slices.SortStableFunc(all, func(a, b neighbour) int { return cmp.Compare(a.node, b.node) })
	merged := all[:0]
	for _, n := range all {
		if last := len(merged) - 1; last >= 0 && merged[last].node == n.node {
			merged[last].members = append(merged[last].members, n.members...)
		} else {
			merged = append(merged, n)
		}
	}
	return merged
}

// inputs returns those of a block, or more than maxInputs of them.
func (c *checker) inputs(b blockID) []input {
	var (
		inputs []input
		sizes  []int // how many states each input can hold at once
		chosen []int // the members below a branch
	)
	for _, n := range c.neighbours(b, c.source.Parents) {
		role := c.source.role[n.node]
		k := slices.IndexFunc(inputs, func(in input) bool {
			return slices.Equal(in.members, n.members) && in.setup == role.Has(dag.Setup)
		})
		if k < 0 {
			k = len(inputs)
			inputs = append(inputs, input{members: n.members, setup: role.Has(dag.Setup), parent: n.node})
			sizes = append(sizes, 0)
		}
		sizes[k] += max(1, len(c.out(n.node)))
		if role.Has(dag.Branch) {
			chosen = append(chosen, n.members...)
		}
		if len(inputs) > maxInputs {
			return inputs
		}
	}
	for k := range inputs {
		in := &inputs[k]
		in.options = make([]states, 0, anyState)
		for set := success; set <= anyState; set++ {
			if bits.OnesCount16(uint16(set)) <= sizes[k] {
				in.options = append(in.options, set.asParent(c.source.role[in.parent]))
			}
		}
	}
	slices.Sort(chosen)
	for _, k := range slices.Compact(chosen) {
		inputs = append(inputs, input{members: []int{k}, options: []states{0, notChosen}})
	}
	return inputs
}

// observers returns those of a block, or more than maxObservers of them.
func (c *checker) observers(b blockID) []observer {
	var observers []observer
	for _, n := range c.neighbours(b, c.source.Children) {
		rule := c.source.rule[n.node]
		if !slices.ContainsFunc(observers, func(o observer) bool { return slices.Equal(o.members, n.members) && o.rule == rule }) {
			observers = append(observers, observer{n.members, rule, n.node})
		}
		if len(observers) > maxObservers {
			break
		}
	}
	return observers
}

// nextScenario steps through the inputs' states as an odometer does, and reports
// false when it is back at the start.
func nextScenario(inputs []input) bool {
	for k := range inputs {
		in := &inputs[k]
		in.option++
		if in.option < len(in.options) {
			return true
		}
		in.option = 0
	}
	return false
}
