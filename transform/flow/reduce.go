package flow

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/dagmorph/dagmorph/dag"
)

// This file makes machines small, in linear time and with the same outcomes. A
// chain becomes one cell. If block and fragment are then the same machine, there
// is nothing to enumerate. Otherwise a few cells stand for all that are like them.

// contract makes one cell of each chain.
func (m *machine) contract() {
	places := make([]int32, len(m.cells))
	cells := m.cells[:0]
	for i, c := range m.cells {
		for k, parent := range c.parents {
			c.parents[k] = places[parent]
		}
		slices.Sort(c.parents)
		if len(c.parents) == 1 && cells[c.parents[0]].runsInto(&c) {
			places[i] = c.parents[0]
			cells[places[i]].absorb(&c)
		} else {
			places[i] = int32(len(cells))
			cells = append(cells, c)
		}
		m.side.mark[c.node] = places[i]
	}
	m.cells = cells
}

// runsInto reports whether c can run as one with a child that has no other parent.
// That child ends as c does, but that it is blocked where c fails, and only the
// rule one_done tells those apart.
func (c *cell) runsInto(next *cell) bool {
	hidden := c.children == 1 && !c.watched && !c.leaf && c.reports == next.reports
	follows := next.rule == dag.AllSuccess && !next.entered && !next.beforeOneDone
	return hidden && follows && (c.role|next.role)&(dag.Branch|dag.Setup) == 0
}

func (c *cell) absorb(next *cell) {
	if c.role.Has(dag.Noop) && !next.role.Has(dag.Noop) {
		c.role &^= dag.Noop
		c.worker = next.worker
	}
	c.children = next.children
	c.watched = next.watched
	c.leaf = next.leaf
}

func (m *machine) belowBranch(c *cell) bool {
	return slices.ContainsFunc(c.parents, func(parent int32) bool { return m.cells[parent].role.Has(dag.Branch) })
}

// A tie joins a cell of the block to one of the fragment with which it shares an id.
type tie struct {
	before, after int32
	node          dag.Index // in the source: one with such an id
	likeness
}

type likeness struct {
	kept                    bool // whether that node does work, and is unchanged
	leadsBefore, leadsAfter bool // whether a cell begins with such an id, which a branch may choose
}

// findTies returns one tie for each pair of cells that has any.
func (c *checker) findTies(b blockID, machines *comparison) []tie {
	s, t := &c.source, &c.target
	var ties []tie
	for _, m := range c.Blocks[b].Source {
		n := s.Node(m.Node)
		twin, ok := t.Index(n.ID)
		if !ok || !c.inFront(b, twin) {
			continue
		}
		ties = append(ties, tie{s.mark[m.Node], t.mark[twin], m.Node, likeness{
			kept:        !n.Role.Has(dag.Noop) && same(n, t.Node(twin)),
			leadsBefore: machines.before.cell(m.Node).node == m.Node,
			leadsAfter:  machines.after.cell(twin).node == twin,
		}})
	}
	slices.SortStableFunc(ties, func(a, b tie) int { return cmp.Or(cmp.Compare(a.before, b.before), cmp.Compare(a.after, b.after)) })
	merged := ties[:0]
	for _, next := range ties {
		if len(merged) == 0 || merged[len(merged)-1].before != next.before || merged[len(merged)-1].after != next.after {
			merged = append(merged, next)
			continue
		}
		last := &merged[len(merged)-1]
		if next.kept && !last.kept {
			last.kept, last.node = true, next.node
		}
		last.leadsBefore = last.leadsBefore || next.leadsBefore
		last.leadsAfter = last.leadsAfter || next.leadsAfter
	}
	return merged
}

// mirrors reports whether a block and its fragment are the same machine, attached
// in the same places. They then have the same paths and the same outcomes.
func (c *checker) mirrors(b blockID, cmp *comparison) bool {
	if len(cmp.before.cells) != len(cmp.after.cells) {
		return false
	}
	s, t, images := &c.source, &c.target, cmp.guessImages()
	for i := range cmp.before.cells {
		if !cmp.alike(&cmp.before.cells[i], &cmp.after.cells[images[i]], images) {
			return false
		}
	}
	if slices.ContainsFunc(cmp.ties, func(t tie) bool { return images[t.before] != t.after }) {
		return false
	}
	for _, m := range c.Blocks[b].Source {
		isImage := func(nodes []dag.Index) bool { return len(nodes) == 1 && t.mark[nodes[0]] == images[s.mark[m.Node]] }
		if s.hasOutside(m.Node, s.Parents(m.Node)) && !isImage(m.In) || s.hasOutside(m.Node, s.Children(m.Node)) && !isImage(m.Out) {
			return false
		}
	}
	return true
}

// guessImages pairs the cells of two machines of one size: by their ties, and the
// others in order.
func (cmp *comparison) guessImages() []int32 {
	const unpaired = -1
	images := slices.Repeat([]int32{unpaired}, len(cmp.before.cells))
	taken := make([]bool, len(images))
	for _, t := range cmp.ties {
		if images[t.before] == unpaired && !taken[t.after] {
			images[t.before], taken[t.after] = t.after, true
		}
	}
	free := int32(0)
	for i := range images {
		if images[i] != unpaired {
			continue
		}
		for taken[free] {
			free++
		}
		images[i], taken[free] = free, true
	}
	return images
}

// alike reports whether two cells behave the same, given that their parents do.
func (cmp *comparison) alike(old, now *cell, images []int32) bool {
	const steering = dag.Noop | dag.Branch | dag.Setup
	sameRunState := (!old.leaf || now.reports) && (!now.leaf || old.reports)
	if old.rule != now.rule || old.role&steering != now.role&steering || !sameRunState || len(old.parents) != len(now.parents) {
		return false
	}
	for _, parent := range old.parents {
		if _, ok := slices.BinarySearch(now.parents, images[parent]); !ok {
			return false
		}
	}
	s, t := cmp.before.side, cmp.after.side
	if cmp.before.belowBranch(old) && s.id(old.node) != t.id(now.node) {
		return false
	}
	if !old.role.Has(dag.Branch) {
		return true
	}
	oldChoices, _ := returnedIDs(s.Graph, old.node)
	newChoices, _ := returnedIDs(t.Graph, now.node)
	return old.open == now.open && slices.EqualFunc(oldChoices, newChoices, slices.Equal)
}

// twinsNeeded is how many cells stand for any number that are like them: one may
// succeed, one be skipped and one fail, and no trigger rule counts its parents.
const twinsNeeded = 3

// trimTwins drops all but a few of the cells that have the same place in their
// machine. A cell that is tied goes only with the other, so that the same ids stay
// on both sides.
func (cmp *comparison) trimTwins() {
	if len(cmp.before.cells) <= twinsNeeded && len(cmp.after.cells) <= twinsNeeded {
		return
	}
	before, after := cmp.before.newTrimming(), cmp.after.newTrimming()
	for _, t := range cmp.ties {
		before.ties[t.before]++
		after.ties[t.after]++
	}
	type pair struct {
		before, after string
		likeness
	}
	pairs := map[pair]int{}
	for _, t := range cmp.ties {
		key := pair{before.kinds[t.before], after.kinds[t.after], t.likeness}
		if key.before == "" || key.after == "" || before.ties[t.before] > 1 || after.ties[t.after] > 1 {
			continue
		}
		pairs[key]++
		if pairs[key] > twinsNeeded {
			before.dropped[t.before], after.dropped[t.after] = true, true
		}
	}
	oldPlaces, newPlaces := cmp.before.trim(before), cmp.after.trim(after)
	cmp.ties = slices.DeleteFunc(cmp.ties, func(t tie) bool { return before.dropped[t.before] })
	for i, t := range cmp.ties {
		cmp.ties[i].before, cmp.ties[i].after = oldPlaces[t.before], newPlaces[t.after]
	}
}

// A trimming holds what trimTwins knows of each cell of one machine.
type trimming struct {
	kinds   []string // equal for twins; "" for a cell that can have none
	ties    []int
	dropped []bool
}

func (m *machine) newTrimming() trimming {
	n := len(m.cells)
	children := make([][]int32, n)
	choosesFreely := make([]bool, n)
	for i, c := range m.cells {
		for _, parent := range c.parents {
			children[parent] = append(children[parent], int32(i))
		}
		if c.role.Has(dag.Branch) {
			_, known := returnedIDs(m.side.Graph, c.node)
			choosesFreely[i] = !known
		}
	}
	kinds := make([]string, n)
	for i, c := range m.cells {
		toldApartByID := m.belowBranch(&c) && (len(c.parents) > 1 || !choosesFreely[c.parents[0]])
		if !c.role.Has(dag.Branch) && !toldApartByID {
			kinds[i] = fmt.Sprint(c.rule, c.role, c.inputs, c.outputs, c.leaf, c.reports, c.parents, children[i])
		}
	}
	return trimming{kinds, make([]int, n), make([]bool, n)}
}

// trim removes the cells that are dropped, and the spare twins among those with no
// tie. It returns the new place of each other cell.
func (m *machine) trim(t trimming) (places []int32) {
	places = make([]int32, len(m.cells))
	untied := map[string]int{}
	cells := m.cells[:0]
	for i, c := range m.cells {
		if t.kinds[i] != "" && t.ties[i] == 0 {
			untied[t.kinds[i]]++
			t.dropped[i] = untied[t.kinds[i]] > twinsNeeded
		}
		if t.dropped[i] {
			continue
		}
		c.parents = slices.DeleteFunc(c.parents, func(parent int32) bool { return t.dropped[parent] })
		for k, parent := range c.parents {
			c.parents[k] = places[parent]
		}
		places[i] = int32(len(cells))
		cells = append(cells, c)
	}
	m.cells = cells
	return places
}
