package syntax

// slabs hold the kinds of node and of list that are common, so that each does not take an allocation.
type slabs struct {
	names      slab[Name]
	strings    slab[String]
	attributes slab[Attribute]
	calls      slab[Call]
	keywords   slab[Keyword]
	assigns    slab[Assign]
	aliases    slab[Alias]

	exprLists    slab[Expr]
	keywordLists slab[*Keyword]
}

// A slab is a block of memory that is handed out in parts. Its length is that of the parts so far.
type slab[T any] []T

// add returns a pointer to a copy of node.
func (s *slab[T]) add(node T) *T {
	if len(*s) == cap(*s) {
		*s = make([]T, 0, 8)
	}
	*s = append(*s, node)
	return &(*s)[len(*s)-1]
}

// clone returns a copy of list that has no room to grow, or nil if it is empty.
func (s *slab[T]) clone(list ...T) []T {
	if len(list) == 0 {
		return nil
	}
	if len(list) > cap(*s)-len(*s) {
		*s = make([]T, 0, max(len(list), 32))
	}
	start := len(*s)
	*s = append(*s, list...)
	return (*s)[start:len(*s):len(*s)]
}

// short is the room with which a list starts while it is parsed. Up to that it stays on the stack.
const short = 8
