package sim

import "github.com/dagmorph/dagmorph/dag"

// An indexHeap is a binary heap with the least index on top. Package
// container/heap would allocate for each index.
type indexHeap []dag.Index

func (h *indexHeap) push(index dag.Index) {
	items := append(*h, index)
	for i := len(items) - 1; i > 0 && items[i] < items[(i-1)/2]; i = (i - 1) / 2 {
		items[i], items[(i-1)/2] = items[(i-1)/2], items[i]
	}
	*h = items
}

func (h *indexHeap) pop() dag.Index {
	least, last := (*h)[0], len(*h)-1
	(*h)[0] = (*h)[last]
	items := (*h)[:last]
	*h = items
	for i, child := 0, 1; child < last; i, child = child, 2*child+1 {
		if child+1 < last && items[child+1] < items[child] {
			child++
		}
		if items[i] <= items[child] {
			break
		}
		items[i], items[child] = items[child], items[i]
	}
	return least
}
