package eval

import (
	"io/fs"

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
	info, err := fs.Stat(t.fsys, path)
	if err != nil || !info.Mode().IsRegular() || info.Size() > int64(t.limits.FileSize) {
		return nil
	}
	data, err := fs.ReadFile(t.fsys, path)
	if err != nil {
		return nil
	}
	file, _ := syntax.CacheOf(info).Parse(t.ctx, data, syntax.Limits{Size: t.limits.FileSize, Depth: t.limits.Nesting})
	return file
}
