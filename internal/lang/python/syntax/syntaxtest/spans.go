package syntaxtest

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/internal/lang/python/syntax"
	"golang.org/x/text/unicode/norm"
)

// CheckSpans checks what an editor of the source relies on, also for the nodes
// that CPython gives no place: each lies within its parent and apart from its
// siblings, has no white space at its ends, and is spelled as it should be.
func CheckSpans(f *syntax.File) error {
	var nodes []syntax.Node
	for _, s := range f.Body {
		nodes = append(nodes, s)
	}
	return checkSiblings(f, syntax.Span{End: len(f.Source)}, nodes)
}

func checkSiblings(f *syntax.File, within syntax.Span, nodes []syntax.Node) error {
	slices.SortFunc(nodes, func(a, b syntax.Node) int { return a.Extent().Start - b.Extent().Start })
	for _, n := range nodes {
		span := n.Extent()
		if span.Start < within.Start || span.End > within.End || span.Start >= span.End {
			return fmt.Errorf("the %T at %v is not within %v", n, span, within)
		}
		if !isSpelledRight(n, f.Text(n)) {
			return fmt.Errorf("the %T at %v is %.100q", n, span, f.Text(n))
		}
		if err := checkSiblings(f, span, children(n)); err != nil {
			return err
		}
		within.Start = span.End
	}
	return nil
}

func children(n syntax.Node) (nodes []syntax.Node) {
	syntax.Inspect(n, func(inner syntax.Node) bool {
		if inner != n {
			nodes = append(nodes, inner)
		}
		return inner == n
	})
	if text, ok := n.(*syntax.FString); ok {
		// The text of "{x=}" lies within its field.
		return slices.DeleteFunc(nodes, func(part syntax.Node) bool {
			_, isText := part.(*syntax.String)
			return isText && part.Extent().Start >= text.Start && part.Extent().End <= text.End
		})
	}
	return nodes
}

func isSpelledRight(n syntax.Node, text string) bool {
	switch n := n.(type) {
	case *syntax.FString: // a format may end in a space
		return true
	case *syntax.Name:
		return norm.NFKC.String(text) == n.ID
	case *syntax.Case:
		return strings.HasPrefix(text, "case")
	case *syntax.Clause:
		return strings.HasPrefix(text, "for") || strings.HasPrefix(text, "async")
	}
	return text == strings.Trim(text, " \t\f\n")
}
