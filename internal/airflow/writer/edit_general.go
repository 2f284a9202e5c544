package writer

import (
	"slices"

	"github.com/dagmorph/dagmorph/dag"
)

// This file writes a call in terms of its variables, so that it serves runs that it has not had.
//
// Runs whose new code and whose inputs differ only in what some holes hold form a family.
// The code of a family stands under a test that the inputs have the family's form. A hole
// is left free only where two runs with different values of it give the same code.

// A generalisation is one attempt at that, with the holes of the levels up to reach.
type generalisation struct {
	*editor
	call   *callSite
	naming *naming
	inputs []input // those that the call names
	near   []hole
	far    []hole // those of the further levels
}

// A family is some runs of a call, by their indexes.
type family struct {
	runs  []int
	free  []hole
	keys  []input         // the other inputs on which its code may depend
	sums  map[int]sum     // by their places among the numbers of that code
	words map[string]bool // of that code
}

// generalise returns the variants that serve all the runs of a call, and any other that
// passes their tests. It returns nil if there are none.
func (e *editor) generalise(c *callSite, n *naming, inputs []input) []*variant {
	isIndirect := slices.ContainsFunc(inputs, func(in input) bool { return in.isIndirect })
	if !e.options.Uniform || len(c.runs) < 2 || isIndirect {
		return nil
	}
	levels := levelsOf(c)
	holes := e.holesOf(levels, inputs)
	for reach := range levels {
		if reach > 0 && !e.canPassDown(levels[reach-1], levels[reach]) {
			break
		}
		end := slices.IndexFunc(append(holes, hole{level: reach + 1}), func(h hole) bool { return h.level > reach })
		g := generalisation{e, c, n, inputs, holes[:end], holes[end:]}
		if families := g.families(); families != nil {
			return g.variants(families, levels)
		}
	}
	return nil
}

// families sorts the runs, and returns nil unless each family has a free hole and a test of its own.
func (g generalisation) families() []*family {
	all := g.newFamily(indexes(len(g.call.runs)))
	if all.free == nil {
		return nil
	}
	var drafts []string
	runs := map[string][]int{}
	for _, run := range all.runs {
		draft, _ := g.draft(all, run)
		if runs[draft] == nil {
			drafts = append(drafts, draft)
		}
		runs[draft] = append(runs[draft], run)
	}
	var families []*family
	tests := map[string]bool{}
	for _, draft := range drafts {
		f := g.newFamily(runs[draft])
		if f.free == nil || g.mayDependOnFar(f) || !g.fit(f) {
			return nil
		}
		v := g.scratch(f, f.runs[0], f.spellNumbers())
		test := v.test(" == ").String()
		f.words = wordsOf(test + "\n" + v.String())
		isAmbiguous := tests[test] || f.keys == nil && len(drafts) > 1
		if isAmbiguous || !slices.ContainsFunc(f.free, func(h hole) bool { return g.matters(h, f) }) {
			return nil
		}
		tests[test] = true
		families = append(families, f)
	}
	if len(families) > maxCases {
		return nil
	}
	return families
}

func indexes(n int) []int {
	list := make([]int, n)
	for i := range list {
		list[i] = i
	}
	return list
}

func (g generalisation) newFamily(runs []int) *family {
	f := &family{runs: runs}
	isFree := map[string]bool{}
	var bound []input
	for _, h := range g.near {
		if h.varies(runs) && !f.explains(h) {
			f.free = append(f.free, h)
			isFree[h.text] = true
		} else if !g.isNamed(h) {
			bound = append(bound, h.input)
		}
	}
	for _, in := range g.inputs {
		if !isFree[in.text] {
			f.keys = append(f.keys, in)
		}
	}
	f.keys = append(f.keys, bound...)
	return f
}

func (g generalisation) isNamed(h hole) bool {
	return slices.ContainsFunc(g.inputs, func(in input) bool { return in.text == h.text })
}

// matters reports whether the old call or a family's code names a hole.
func (g generalisation) matters(h hole, f *family) bool { return g.isNamed(h) || f.words[h.variable] }

// explains reports whether a hole follows one of the free ones.
func (f *family) explains(h hole) bool {
	return slices.ContainsFunc(f.free, func(free hole) bool { return h.follows(free, f.runs) })
}

// mayDependOnFar reports whether a hole that is out of reach may be what a family's code comes from.
func (g generalisation) mayDependOnFar(f *family) bool {
	return slices.ContainsFunc(g.far, func(h hole) bool { return !h.varies(f.runs) || f.explains(h) })
}

// fit finds the sums of a family, and reports whether its runs then have the same code.
func (g generalisation) fit(f *family) bool {
	var common string
	var columns [][]int64
	for i, run := range f.runs {
		draft, numbers := g.draft(f, run)
		if i == 0 {
			common = draft
			columns = make([][]int64, len(numbers))
		}
		if draft != common || len(numbers) != len(columns) {
			return false
		}
		for place, n := range numbers {
			columns[place] = append(columns[place], n)
		}
	}
	f.sums = map[int]sum{}
	for place, numbers := range columns {
		if slices.Min(numbers) == slices.Max(numbers) {
			continue
		}
		s, found := sumFor(numbers, f.runs, f.free)
		if !found {
			return false
		}
		f.sums[place] = s
	}
	return true
}

// spellNumbers returns the function that gives the code for each of a family's numbers in turn.
func (f *family) spellNumbers() func(int64) string {
	place := -1
	return func(int64) string {
		place++
		if s, found := f.sums[place]; found {
			return s.String()
		}
		return ""
	}
}

// draft returns the code and the test of a run without their numbers, and those numbers.
func (g generalisation) draft(f *family, run int) (text string, numbers []int64) {
	v := g.scratch(f, run, func(n int64) string {
		numbers = append(numbers, n)
		return "0"
	})
	return v.test(" == ").String() + "\n" + v.String(), numbers
}

// scratch is variant for code that is only compared, and so is no use of any constant.
func (g generalisation) scratch(f *family, run int, number func(int64) string) *variant {
	defer func(kept constants) { g.constants = kept }(g.constants)
	g.constants = constants{}
	return g.variant(f, run, number)
}

// variant writes a run in terms of its family's free holes.
func (g generalisation) variant(f *family, run int, number func(int64) string) *variant {
	spell := func(v dag.Value) dag.Value { return withWords(replaceNumbers(v, number), f.free, run) }
	v := g.variantOf(g.call, g.call.runs[run], g.naming, spell)
	g.dag = nil // a test names no constant
	for _, in := range f.keys {
		value := in.values[run]
		if g.passesThrough(g.call, in) {
			value = spell(value)
		}
		v.keys = append(v.keys, in)
		v.form = append(v.form, g.value(value, place{argument: in.text}))
	}
	return v
}

// variants writes the families, and has the holes that they use passed down to them.
func (g generalisation) variants(families []*family, levels []*callSite) (variants []*variant) {
	for _, f := range families {
		v := g.variant(f, f.runs[0], f.spellNumbers())
		for _, h := range g.near {
			if f.words[h.variable] {
				g.passDown(h, levels)
			}
		}
		for _, h := range f.free {
			if g.matters(h, f) {
				v.checks = append(v.checks, g.check(h, f.runs, f.sums))
			}
		}
		variants = append(variants, v)
	}
	for _, r := range g.call.runs {
		for _, t := range append(slices.Clip(r.added), r.want) {
			g.general[t] = true
		}
	}
	g.loops[loopOf(levels)] |= hasFreeHoles
	return variants
}

// A loopState says how the calls within one loop, or one helper, have been written.
type loopState int

const (
	hasFreeHoles loopState = 1 << iota
	hasCases
)

// checkLoops gives up where one call takes values unseen and another is written out for
// each case. The cases may come from those values, as a job's size does from its cluster's.
func (e *editor) checkLoops() {
	for _, state := range e.loops {
		if state == hasFreeHoles|hasCases {
			e.giveUp(dag.Pos{File: e.source.Path}, "only some calls of a loop serve values that they have not seen")
		}
	}
}
