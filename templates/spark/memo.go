package spark

import (
	"slices"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/text"
)

// This file spares a pass the work on a bucket that it has met before: the many locations
// of a DAG lie in a few.

// A memo holds the results of a function of texts, by their known parts. A nil memo holds nothing.
type memo[T any] map[string]memoEntry[T]

type memoEntry[T any] struct {
	holes  []dag.Value
	result T
}

// of returns what compute gives for t, on which alone that must depend.
func (m memo[T]) of(t text.Text, compute func() T) T {
	if last, ok := m[t.Known]; ok && slices.EqualFunc(last.holes, t.Holes(), dag.Equal) {
		return last.result
	}
	result := compute()
	if m != nil {
		m[t.Known] = memoEntry[T]{t.Holes(), result}
	}
	return result
}

// withMemos returns a copy of s for one pass.
func (s *storage) withMemos() *storage {
	own := *s
	own.places = memo[dag.Value]{}
	own.roots = memo[shownRoot]{}
	return &own
}
