package draw

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/message/caption"
)

// DOT returns g in Graphviz's language. An open group is a cluster. A node is
// named by its id if that is only letters, digits, "_", "-" and ".".
func DOT(g *dag.Graph, options Options) string {
	s := newScene(g, options)
	direction := "LR"
	if options.TopDown {
		direction = "TB"
	}
	var b strings.Builder
	fmt.Fprintf(&b, `digraph %s {
  graph [rankdir=%s, fontname="Helvetica", fontsize=11, style=rounded, color="#94a3b8"];
  node [shape=box, style="rounded,filled", fontname="Helvetica", fontsize=11, color="#64748b", fillcolor="#f1f5f9"];
  edge [fontname="Helvetica", fontsize=9, color="#64748b", arrowsize=0.7];
`, dotString(caption.Visible(g.Header().Name)), direction)
	s.root.writeDOT(&b, "  ")
	for _, a := range s.arrows {
		fmt.Fprintf(&b, "  %s -> %s", a.from.dotName(), a.to.dotName())
		if a.label != "" {
			fmt.Fprintf(&b, " [label=%s]", dotString(a.label))
		}
		b.WriteString(";\n")
	}
	b.WriteString("}\n")
	return b.String()
}

func (f *frame) writeDOT(b *strings.Builder, indent string) {
	for _, box := range f.boxes {
		fmt.Fprintf(b, "%s%s [label=%s%s];\n", indent, box.dotName(), dotString(strings.Join(box.lines, "\n")), box.dotStyle())
	}
	for _, inner := range f.frames {
		fmt.Fprintf(b, "%[1]ssubgraph cluster_%[2]d {\n%[1]s  label=%[3]s;\n", indent, inner.number, dotString(inner.label))
		inner.writeDOT(b, indent+"  ")
		b.WriteString(indent + "}\n")
	}
}

func (b *box) dotName() string {
	unusual := func(r rune) bool { return !isAlphanumeric(r) && !strings.ContainsRune("_-.", r) }
	if b.id == "" || len(b.id) > caption.Longest || strings.ContainsFunc(b.id, unusual) {
		return fmt.Sprintf(`"#%d"`, b.number)
	}
	return `"` + b.id + `"`
}

func (b *box) dotStyle() string {
	switch {
	case b.nodes > 0:
		return `, shape=box3d, style=filled, fillcolor="#e0e7ff"`
	case b.role.Has(dag.Branch):
		return `, shape=hexagon, style=filled, fillcolor="#fef3c7"`
	case b.role.Has(dag.Noop):
		return `, style="rounded,dashed"`
	}
	return ""
}

// dotString quotes text for a label, where Graphviz would otherwise expand both
// backslash sequences and HTML entities.
func dotString(text string) string {
	for _, escape := range [][2]string{{`\`, `\\`}, {`"`, `\"`}, {"\n", `\n`}, {"&", "&amp;"}} {
		text = strings.ReplaceAll(text, escape[0], escape[1])
	}
	return `"` + text + `"`
}

func isAlphanumeric(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }
