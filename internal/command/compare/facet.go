package compare

import (
	"slices"

	"github.com/dagmorph/dagmorph/dag"
)

// A facet is one thing that can differ in a job, a task or a DAG.
type facet struct {
	code   string // of the difference
	name   string // as in "the property spark.executor.memory"
	key    string // the name under which the user writes it, which tells whether it is a secret
	value  dag.Value
	leeway leeway
}

// A leeway is a set of ways in which a facet may differ between two platforms. Such a
// difference is a note.
type leeway uint8

const (
	mayAppear leeway = 1 << iota
	mayVanish
	mayChange
	quietly // without a note
	// staysPut is no leeway: the locations in the value are names, and must not move.
	staysPut

	mayDiffer = mayAppear | mayVanish | mayChange
)

// facets collects those that are set.
type facets []facet

func (fs *facets) add(code, name string, value dag.Value, l leeway) {
	fs.addAs(code, name, "", value, l)
}

func (fs *facets) addAs(code, name, key string, value dag.Value, l leeway) {
	if list, isList := value.(dag.List); value != nil && (!isList || len(list) > 0 || key != "") {
		*fs = append(*fs, facet{code, name, key, value, l})
	}
}

// A mismatch is a facet in which the sides differ. One of them may lack it.
type mismatch both[*facet]

func (m mismatch) either() *facet {
	if m[before] != nil {
		return m[before]
	}
	return m[after]
}

// isAllowed reports whether it lies within the facet's leeway.
func (m mismatch) isAllowed() bool {
	switch {
	case m[before] == nil:
		return m[after].leeway&mayAppear != 0
	case m[after] == nil:
		return m[before].leeway&mayVanish != 0
	}
	return m[before].leeway&m[after].leeway&mayChange != 0
}

// mismatches returns the facets that differ, and where the locations in the others have gone.
func (m *match) mismatches(fs both[[]facet], spell both[speller]) (found []mismatch, moves []move) {
	matched := make([]bool, len(fs[after]))
	places := make(map[string]int, len(fs[after]))
	for i, f := range fs[after] {
		places[f.name] = i
	}
	for i := range fs[before] {
		old := &fs[before][i]
		j, inBoth := places[old.name]
		if !inBoth {
			found = append(found, mismatch{old, nil})
			continue
		}
		matched[j] = true
		was, is := spell[before].exactly(old.value), spell[after].exactly(fs[after][j].value)
		moved, same := m.storage.follow(was, is)
		if old.leeway&staysPut != 0 {
			moved, same = nil, was == is
		}
		if same {
			moves = append(moves, moved...)
		} else {
			found = append(found, mismatch{old, &fs[after][j]})
		}
	}
	for j, isMatched := range matched {
		if !isMatched {
			found = append(found, mismatch{nil, &fs[after][j]})
		}
	}
	return found, slices.Compact(moves)
}
