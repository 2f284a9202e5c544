package spark

import "github.com/dagmorph/dagmorph/dag"

// This file spares a pass the work on a bucket that it has met before: the many locations
// of a DAG lie in a few.

// A memo holds what one pass knows of its buckets.
type memo struct {
	places map[dag.String]dag.Value // the default ones, by the bucket's name
	shown  map[string]shownPlace    // by the known text that the place replaces

	hasCutover bool // the pass has recorded it
}

type shownPlace struct {
	place dag.Value
	text  string
}

// withMemo returns a copy of s for one pass.
func (s *storage) withMemo() *storage {
	own := *s
	own.memo = &memo{places: map[dag.String]dag.Value{}, shown: map[string]shownPlace{}}
	return &own
}

// place returns the default place that bucket gives a name. The memo may be nil.
func (m *memo) place(name dag.Value, bucket func(dag.Value) dag.Value) dag.Value {
	known, isKnown := name.(dag.String)
	if m == nil || !isKnown {
		return bucket(name)
	}
	if m.places[known] == nil {
		m.places[known] = bucket(name)
	}
	return m.places[known]
}

// show is [shown] for the place that replaces a text. The memo may be nil.
func (m *memo) show(place dag.Value, replaced string) string {
	if m == nil {
		return shown(place)
	}
	last := m.shown[replaced]
	if !dag.Equal(last.place, place) {
		last = shownPlace{place, shown(place)}
		m.shown[replaced] = last
	}
	return last.text
}
