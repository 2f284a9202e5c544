package migrate

import (
	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/python/splice"
	"github.com/dagmorph/dagmorph/internal/python/syntax"
)

// File returns the edits that adapt a whole file, and warns about what they cannot mend.
func File(file *syntax.File, s Setting) ([]splice.Edit, dag.Diagnostics) {
	e := newEditor(file, s)
	e.run()
	return e.splices(), e.diagnostics
}

func (e *editor) splices() []splice.Edit {
	edits := make([]splice.Edit, len(e.edits))
	for i, change := range e.edits {
		edits[i] = splice.Edit{Span: change.Span, Text: change.text}
	}
	return edits
}
