package eval

import (
	"github.com/dagmorph/dagmorph/internal/lang/python/pyfile"
	"github.com/dagmorph/dagmorph/internal/lang/python/syntax"
)

// This file lets others look at the user's modules without running them.

// Roots returns the folders in which imports are looked for.
func (t *Thread) Roots() []string { return t.roots }

// Loaded returns the module in a file if it has been imported, and otherwise nil.
func (t *Thread) Loaded(path string) *Module { return t.modules[path] }

// Source returns the syntax of a file, or nil if that is no module within the limits.
func (t *Thread) Source(path string) *syntax.File {
	if m := t.modules[path]; m != nil {
		return m.File
	}
	file := pyfile.Find(t.fsys, path, t.limits.FileSize)
	if file == nil {
		return nil
	}
	tree, _ := file.Parse(t.ctx, t.syntaxLimits())
	return tree
}
