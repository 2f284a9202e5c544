package transform

import "slices"

// This file lets many small slices share an array, and one pass take over the memory of another.

// An arena hands out small slices from a few large arrays.
type arena[T any] struct{ chunks [][]T }

// empty takes back all that the arena has handed out, and keeps its last array.
func (a *arena[T]) empty() {
	if last := len(a.chunks) - 1; last >= 0 {
		a.chunks[0] = a.chunks[last][:0]
		a.chunks = slices.Delete(a.chunks, 1, last+1)
	}
}

// forget drops from chunks all that the arena has handed out, which stays its holders'.
func (a *arena[T]) forget() {
	if last := len(a.chunks) - 1; last >= 0 {
		a.chunks[0] = a.chunks[last][len(a.chunks[last]):]
		a.chunks = slices.Delete(a.chunks, 1, last+1)
	}
}

// hold returns a copy of items that lies in the arena.
func (a *arena[T]) hold(items ...T) []T {
	const smallest, doublings = 8, 2
	if len(items) == 0 {
		return nil
	}
	last := len(a.chunks) - 1
	if last < 0 || cap(a.chunks[last])-len(a.chunks[last]) < len(items) {
		last++
		a.chunks = append(a.chunks, make([]T, 0, max(len(items), smallest<<min(last, doublings))))
	}
	a.chunks[last] = append(a.chunks[last], items...)
	return slices.Clip(a.chunks[last][len(a.chunks[last])-len(items):])
}

// withRoom returns an empty slice with room for n items, in the memory of old if that will do.
func withRoom[T any](old []T, n int) []T {
	const usualNodes = 12
	if cap(old) >= n {
		return old[:0]
	}
	return make([]T, 0, max(n, usualNodes))
}

// zeros is withRoom for a slice of n zeros.
func zeros[T any](old []T, n int) []T {
	items := withRoom(old, n)[:n]
	clear(items)
	return items
}

// emptyMap returns old if that is empty. To clear it would cost its largest size in every later pass.
func emptyMap[V any](old map[string]V) map[string]V {
	if old != nil && len(old) == 0 {
		return old
	}
	return map[string]V{}
}
