package writer

import (
	"slices"
	"sort"

	"github.com/dagmorph/dagmorph/internal/lang/python/splice"
	"github.com/dagmorph/dagmorph/internal/lang/python/syntax"
)

// cuts holds the spans that some edits take out of a text, in order and apart.
type cuts []syntax.Span

func cutsOf(edits []splice.Edit) cuts {
	spans := make([]syntax.Span, 0, len(edits))
	for _, e := range edits {
		if e.Start < e.End {
			spans = append(spans, e.Span)
		}
	}
	slices.SortFunc(spans, compareSpans)
	joined := spans[:0]
	for _, span := range spans {
		if last := len(joined) - 1; last >= 0 && span.Start < joined[last].End {
			joined[last].End = max(joined[last].End, span.End)
		} else {
			joined = append(joined, span)
		}
	}
	return joined
}

func (c cuts) overlap(span syntax.Span) bool {
	i := sort.Search(len(c), func(i int) bool { return c[i].End > span.Start })
	return i < len(c) && c[i].Start < span.End
}

// touch reports whether the cuts take out any of n.
func (c cuts) touch(n syntax.Node) bool { return c.overlap(n.Extent()) }

// takeStart reports whether the cuts take out the first byte of s.
func (c cuts) takeStart(s syntax.Stmt) bool {
	start := s.Extent().Start
	return c.overlap(syntax.Span{Start: start, End: start + 1})
}
