package transform

import "slices"

// A set is searched in order while it is small, as nearly all are here. That is
// several times as fast as hashing an edge's five strings. The zero set is empty.
type set[T comparable] struct {
	items []T
	index map[T]bool // nil while it is small
}

func (s *set[T]) add(item T) {
	const small = 16
	s.items = append(s.items, item)
	if len(s.items) <= small {
		return
	}
	if s.index == nil {
		s.index = map[T]bool{}
		for _, earlier := range s.items {
			s.index[earlier] = true
		}
	}
	s.index[item] = true
}

func (s *set[T]) has(item T) bool {
	if s.index != nil {
		return s.index[item]
	}
	return slices.Contains(s.items, item)
}

// emptied returns an empty set that takes over the memory of s.
func (s *set[T]) emptied() set[T] { return set[T]{items: s.items[:0]} }
