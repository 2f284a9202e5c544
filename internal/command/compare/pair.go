package compare

import (
	"regexp"
	"slices"
	"strings"
)

// This file pairs the work of two DAGs.

// pairOf returns a piece of work of one side with its twin.
func pairOf(k *work, side int) (pair both[*work]) {
	pair[side], pair[1-side] = k, k.twin
	return pair
}

// pair gives each piece of work its twin, as far as there is one. It takes the surest signs first.
func (m *match) pair() {
	signatures := map[*work]string{}
	for _, w := range m.sides {
		for _, k := range w.works {
			signatures[k] = m.signature(w, k, func(f facet) bool { return f.leeway&^staysPut == 0 })
		}
	}
	context := func(w *workflow, k *work) string {
		var above []string
		for _, other := range w.nearest(k.task) {
			above = append(above, signatures[other])
		}
		return strings.Join(slices.Sorted(slices.Values(above)), "\n")
	}
	isArgument := func(f facet) bool { return f.code == "argument-differs" }

	m.pairBy(func(_ *workflow, k *work) string { return signatures[k] + k.ID })
	m.pairBy(func(w *workflow, k *work) string { return signatures[k] + context(w, k) })
	m.pairBy(func(_ *workflow, k *work) string { return signatures[k] })
	m.pairBy(func(_ *workflow, k *work) string { return k.program + " " + k.ID })
	m.pairBy(func(_ *workflow, k *work) string { return k.program })
	m.pairBy(func(w *workflow, k *work) string { return m.signature(w, k, isArgument) })
	m.pairBy(func(_ *workflow, k *work) string { return k.ID })
}

var placeOfData = regexp.MustCompile(`\w+://(?:` + unknownPart + `|[^/` + quote + `])*`)

// signature spells some facets of a piece of work, without their buckets.
func (m *match) signature(w *workflow, k *work, include func(facet) bool) string {
	s := speller{workflow: w, node: k.Node, anonymous: true}
	var lines []string
	for _, f := range k.facets {
		if include(f) {
			lines = append(lines, f.name+placeOfData.ReplaceAllString(s.exactly(f.value), "")+"\n")
		}
	}
	slices.Sort(lines)
	return strings.Join(lines, "")
}

// pairBy pairs the work that is left and has the same key, unless that is "". Among
// several it takes the most alike, and of those the first.
func (m *match) pairBy(key func(*workflow, *work) string) {
	type group struct {
		key   string
		isJob bool
	}
	free := map[group][]*work{}
	for _, k := range m.sides[after].works {
		if k.twin == nil {
			g := group{key(m.sides[after], k), k.job != nil}
			free[g] = append(free[g], k)
		}
	}
	for _, k := range m.sides[before].works {
		if k.twin != nil || len(free) == 0 {
			continue
		}
		g := group{key(m.sides[before], k), k.job != nil}
		if candidates := free[g]; g.key != "" && len(candidates) > 0 {
			best := m.mostAlike(k, candidates)
			k.twin, candidates[best].twin = candidates[best], k
			copy(candidates[1:best+1], candidates)
			free[g] = candidates[1:]
		}
	}
}

// mostAlike returns the place of the candidate that differs least from k.
func (m *match) mostAlike(k *work, candidates []*work) (best int) {
	const most = 50 // that are looked at, so that pairing takes linear time
	least := -1
	for i := 0; i < min(len(candidates), most) && len(candidates) > 1 && least != 0; i++ {
		pair := both[*work]{k, candidates[i]}
		spell := m.spellers(pair)
		spell[before].anonymous, spell[after].anonymous = true, true
		found, _ := m.mismatches(both[[]facet]{k.facets, candidates[i].facets}, spell)
		distance := 0
		for _, d := range found {
			if !d.isAllowed() {
				was, is := differingParts(spell[before].shown(d[before]), spell[after].shown(d[after]), 0)
				distance += 1 + len(was) + len(is)
			}
		}
		if least < 0 || distance < least {
			best, least = i, distance
		}
	}
	return best
}

// sharesAProgram reports whether a job of each side runs the same.
func (m *match) sharesAProgram() bool {
	programs := map[string]bool{}
	for _, k := range m.sides[before].works {
		programs[k.program] = k.job != nil
	}
	return slices.ContainsFunc(m.sides[after].works, func(k *work) bool { return programs[k.program] })
}
