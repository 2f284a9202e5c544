package dag

import (
	"hash/maphash"
	"math/bits"
	"slices"
)

// An idTable finds a node by id. It is an open-addressing hash table that holds
// indexes in place of the ids, so it takes a third of a map's memory and gives
// the collector nothing to scan. For a few nodes it has no slots, and compares each id.
type idTable struct {
	seed  maphash.Seed
	slots []idSlot
}

type idSlot struct {
	hash  uint32
	place Index // the node's index plus one; 0 marks a free slot
}

func newIDTable(nodes int) idTable {
	const longestScan = 12
	if nodes <= longestScan {
		return idTable{}
	}
	return idTable{maphash.MakeSeed(), make([]idSlot, 1<<bits.Len(uint(nodes+nodes/2)))}
}

// slot returns the slot that holds id, or else the free one that would.
func (t idTable) slot(nodes []*Node, id string) (*idSlot, uint32) {
	hash := uint32(maphash.String(t.seed, id))
	for at := hash; ; at++ {
		s := &t.slots[at&uint32(len(t.slots)-1)]
		if s.place == 0 || s.hash == hash && nodes[s.place-1].ID == id {
			return s, hash
		}
	}
}

func (t idTable) find(nodes []*Node, id string) (Index, bool) {
	if t.slots == nil {
		i := scan(nodes, id)
		return i, i >= 0
	}
	s, _ := t.slot(nodes, id)
	return s.place - 1, s.place != 0
}

// insert adds nodes[i], and returns the first node with its id.
func (t idTable) insert(nodes []*Node, i Index) Index {
	if t.slots == nil {
		return scan(nodes, nodes[i].ID)
	}
	s, hash := t.slot(nodes, nodes[i].ID)
	if s.place == 0 {
		*s = idSlot{hash, i + 1}
	}
	return s.place - 1
}

func scan(nodes []*Node, id string) Index {
	return Index(slices.IndexFunc(nodes, func(n *Node) bool { return n.ID == id }))
}

// renumber moves each node i to rank[i].
func (t idTable) renumber(rank []Index) {
	for i, s := range t.slots {
		if s.place != 0 {
			t.slots[i].place = rank[s.place-1] + 1
		}
	}
}
