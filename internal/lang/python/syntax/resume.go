package syntax

import (
	"slices"
	"sort"
	"strings"
)

// resume takes over the start of an earlier tree, up to the last top-level statement whose first line
// is unchanged, as is all above it. That line still ends what is above, so no later text can bear on that.
func (p *parser) resume(earlier *File) {
	unchanged := sort.Search(len(earlier.Body), func(i int) bool {
		start := earlier.Body[i].Extent().Start
		length := strings.IndexByte(earlier.Source[start:], '\n')
		return length < 0 || !strings.HasPrefix(p.src, earlier.Source[:start+length+1])
	})
	for i := unchanged - 1; i > 0; i-- {
		start := earlier.Body[i].Extent().Start
		if startsLogicalLine(earlier.Source, start) {
			comments := sort.Search(len(earlier.Comments), func(i int) bool { return earlier.Comments[i].Start > start })
			p.file.Body = slices.Clip(earlier.Body[:i])
			p.comments = append(p.comments, earlier.Comments[:comments]...)
			p.at = start
			return
		}
	}
}

// startsLogicalLine reports whether a statement surely stands at the start of a line that continues no other.
func startsLogicalLine(source string, offset int) bool {
	above := source[:offset]
	return strings.HasSuffix(above, "\n") && !strings.HasSuffix(above, "\\\n")
}
