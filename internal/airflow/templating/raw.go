package templating

import (
	"iter"
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/model"
)

// HasTags reports whether text holds anything that Jinja would evaluate.
func HasTags(text string) bool { return strings.Contains(text, "{{") || strings.Contains(text, "{%") }

// Unsplit returns a String or a Concat of Jinja source as one template, in which [Uses]
// and [Rename] find names. Unlike [Split], it changes no byte.
func Unsplit(text dag.Value) dag.Expr {
	parts, several := text.(dag.Concat)
	if !several {
		parts = dag.Concat{text}
	}
	var b exprBuilder
	s := sourceOfParts(parts)
	s.each(span{0, len(s.text)}, b.text, b.hole)
	return b.build(model.JinjaTemplate)
}

// SourceOf is the inverse of [Unsplit].
func SourceOf(template dag.Expr) dag.Value {
	parts := []dag.Value{dag.String(template.Text[0])}
	for i, hole := range template.Holes {
		parts = append(parts, hole, dag.String(template.Text[i+1]))
	}
	return dag.Join(parts...)
}

// Includes yields the literal names of the files that a split value includes, extends or imports.
func Includes(v dag.Value) iter.Seq[string] {
	return func(yield func(string) bool) {
		for e := range codeIn(v, includeKeywords...) {
			for _, tokens := range tagsOf(e) {
				if !slices.Contains(includeKeywords, tokens[0].text) {
					continue
				}
				for i := range tokens {
					if name, ok := stringOf(tokens[i : i+1]); ok && !yield(name) {
						return
					}
				}
			}
		}
	}
}

var includeKeywords = []string{"include", "extends", "import", "from"}
