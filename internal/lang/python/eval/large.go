package eval

// This file remembers the large lists and dicts that hold nothing but literals, so
// that giving one to each of many tasks does not cost a pass over it each time.

const (
	minLarge  = 32     // items in a list or a dict, from which it is remembered
	maxCopied = 50_000 // values in its copies, from which those are shared
)

// A largeData is what is known of those. A change to any of their parts voids it all.
type largeData struct {
	sizes  map[Value]int // the values within each; 0 if one is no literal
	copied map[Value]int
	copies map[Value]Value
	parts  map[*stamp]bool
	shared map[*stamp]bool // the parts of the copies, which stand for several and so must not change
}

func newLargeData(shared map[*stamp]bool) largeData {
	return largeData{map[Value]int{}, map[Value]int{}, map[Value]Value{}, map[*stamp]bool{}, shared}
}

// IsLargeData reports whether v is such a list or dict.
func (t *Thread) IsLargeData(v Value) bool {
	if _, items := stampOf(v); items < minLarge {
		return false
	}
	if t.large.sizes == nil {
		t.large = newLargeData(map[*stamp]bool{})
	}
	l := &t.large
	if _, known := l.sizes[v]; !known {
		l.sizes[v] = t.markData(v, l.parts)
	}
	return l.sizes[v] > 0
}

func stampOf(v Value) (_ *stamp, items int) {
	switch v := v.(type) {
	case *List:
		return &v.stamp, len(v.Items)
	case *Dict:
		return &v.stamp, v.Len()
	}
	return nil, 0
}

// markData adds the lists and dicts within v to parts. It returns how many values v holds, or 0 if one is no literal.
func (t *Thread) markData(v Value, parts map[*stamp]bool) (size int) {
	t.Spend(1)
	switch v := Current(v).(type) {
	case NoneType, Bool, Int, Float, Str:
		return 1
	case *List, *Dict, *Tuple:
		if list, ok := v.(*List); ok && list.view != nil {
			return 0 // it changes with its dict
		}
		if s, _ := stampOf(v); s != nil {
			parts[s] = true
		}
		defer t.Descend()()
		for inner := range Contents(v) {
			n := t.markData(inner, parts)
			if n == 0 {
				return 0
			}
			size += n
		}
		return size + 1
	}
	return 0
}

// CopyShared is Copy for a dict of which many copies are made, and seldom changed. The later ones share its large data.
func (t *Thread) CopyShared(v Value) Value {
	if shared := t.sharedCopy(v); shared != nil {
		return shared
	}
	d, ok := Current(v).(*Dict)
	if !ok {
		return t.Copy(v)
	}
	other := t.CopyDict(d)
	for i, e := range other.entries {
		other.entries[i].value = t.sharedCopy(e.value)
		if other.entries[i].value == nil {
			other.entries[i].value = t.Copy(e.value)
		}
	}
	return other
}

// sharedCopy returns nil unless v is large data that has been copied often.
func (t *Thread) sharedCopy(v Value) Value {
	if !t.IsLargeData(v) {
		return nil
	}
	l := &t.large
	l.copied[v] += l.sizes[v]
	if l.copied[v] <= maxCopied {
		return nil
	}
	if l.copies[v] == nil {
		l.copies[v] = t.Copy(v)
		t.markData(l.copies[v], l.shared)
	}
	return l.copies[v]
}

// noteChange deals with a change to a list or a dict.
func (t *Thread) noteChange(s *stamp) {
	if t.large.shared[s] {
		t.Unsupported("changing a large list or dict within the params of one task")
	}
	if t.large.parts[s] {
		t.large = newLargeData(t.large.shared)
	}
}
