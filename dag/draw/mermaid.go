package draw

import (
	"fmt"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
)

// Mermaid returns g as a Mermaid flowchart. An open group is a subgraph.
func Mermaid(g *dag.Graph, options Options) string {
	s := newScene(g, options)
	var b strings.Builder
	if options.TopDown {
		b.WriteString("flowchart TB\n")
	} else {
		b.WriteString("flowchart LR\n")
	}
	s.root.writeMermaid(&b, "  ")
	for _, a := range s.arrows {
		label := ""
		if a.label != "" {
			label = `|"` + mermaidText(a.label) + `"|`
		}
		fmt.Fprintf(&b, "  n%d -->%s n%d\n", a.from.number, label, a.to.number)
	}
	return b.String()
}

func (f *frame) writeMermaid(b *strings.Builder, indent string) {
	for _, box := range f.boxes {
		lines := make([]string, len(box.lines))
		for i, line := range box.lines {
			lines[i] = mermaidText(line)
		}
		opening, closing := box.mermaidShape()
		fmt.Fprintf(b, "%sn%d%s\"%s\"%s\n", indent, box.number, opening, strings.Join(lines, "<br>"), closing)
	}
	for _, inner := range f.frames {
		fmt.Fprintf(b, "%ssubgraph g%d[\"%s\"]\n", indent, inner.number, mermaidText(inner.label))
		inner.writeMermaid(b, indent+"  ")
		b.WriteString(indent + "end\n")
	}
}

func (b *box) mermaidShape() (opening, closing string) {
	switch {
	case b.nodes > 0:
		return "[[", "]]"
	case b.role.Has(dag.Branch):
		return "{{", "}}"
	case b.role.Has(dag.Noop):
		return "([", "])"
	}
	return "[", "]"
}

// mermaidText escapes text for a quoted label. Mermaid looks there for HTML,
// Markdown, icons, formulas and even the statement "direction TB", so all
// punctuation becomes an entity, except the harmless kinds between two words.
func mermaidText(text string) string {
	var b strings.Builder
	runes := []rune(text)
	for i, r := range runes {
		joinsWords := strings.ContainsRune("_-. ", r) && 0 < i && i+1 < len(runes) &&
			isAlphanumeric(runes[i-1]) && isAlphanumeric(runes[i+1]) && !strings.HasSuffix(b.String(), "direction")
		if isAlphanumeric(r) || joinsWords {
			b.WriteRune(r)
		} else {
			fmt.Fprintf(&b, "#%d;", r)
		}
	}
	return b.String()
}
