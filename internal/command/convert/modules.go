package convert

import (
	"bytes"
	"context"
	"slices"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/dagfile"
)

// This file settles the edits of the modules in which several files may make their tasks.

// A sharedEdit is what a file's output asks of other modules, with what it takes to write it again.
type sharedEdit struct {
	file        *dagfile.File
	modules     map[string][]byte // by their paths in the DAG folder
	diagnostics dag.Diagnostics   // those that the file had before it was written
}

// module returns the file of the conversion that the reading of f knows by a path, or nil.
func (c *conversion) module(f *File, path string) *File {
	return c.byName[f.source.folder.display(f.source.folder.within(path))]
}

func (c *conversion) mayEdit(f *File, path string) bool {
	m := c.module(f, path)
	return m != nil && !c.disputed[m]
}

// settleModules gives each module the content that all its users ask for. Where they
// differ, the module stays, and they are written again without changing it.
func (c *conversion) settleModules(ctx context.Context) {
	asked := c.askedOfModules()
	for ; c.findDisputes(asked); asked = c.askedOfModules() {
		c.each(ctx, func(f *File) {
			if f.edit != nil && c.changesDisputed(f) {
				f.read = f.edit.file
				f.Diagnostics = f.edit.diagnostics
				f.edit = nil
				f.guard(func() error { return c.write(ctx, f) })
			}
		})
	}
	for m, contents := range asked {
		if !c.disputed[m] && c.differsFromSource(m, contents[0]) {
			m.guard(func() error { return c.adoptEdit(ctx, m, contents[0]) })
		}
	}
	for _, f := range c.files {
		f.edit = nil
	}
}

// adoptEdit makes content a module's output, and takes back the warnings about names that it no longer has.
func (c *conversion) adoptEdit(ctx context.Context, m *File, content []byte) error {
	if m.imports == nil { // it has been left alone so far
		if err := c.adaptSource(ctx, m); err != nil {
			return err
		}
	}
	// The edit is made without a view of the folder, which may show more of the functions' callers.
	content, left, err := c.migrateModule(ctx, m, content)
	if err != nil {
		return err
	}
	m.output = content
	m.Status = Converted
	m.Requires = Requirements{}
	m.imports = importedWords(string(content))
	m.Requires.addCode(string(content))
	m.Diagnostics = slices.DeleteFunc(m.Diagnostics, func(d dag.Diagnostic) bool {
		isLeft := slices.ContainsFunc(left, func(other dag.Diagnostic) bool { return other.Message == d.Message })
		return d.Code == "context-removed" && !isLeft
	})
	return nil
}

// askedOfModules returns the different contents that the outputs need of each module.
func (c *conversion) askedOfModules() map[*File][][]byte {
	asked := map[*File][][]byte{}
	for _, f := range c.files {
		if f.edit == nil || f.Status == Refused {
			continue
		}
		for path, content := range f.edit.modules {
			m := c.module(f, path)
			if m != nil && !slices.ContainsFunc(asked[m], func(other []byte) bool { return bytes.Equal(other, content) }) {
				asked[m] = append(asked[m], content)
			}
		}
	}
	return asked
}

// findDisputes marks the modules that cannot be edited, and reports whether any is new.
func (c *conversion) findDisputes(asked map[*File][][]byte) (found bool) {
	for m, contents := range asked {
		if c.disputed[m] {
			continue
		}
		isAdaptedAnyway := len(contents) == 1 && bytes.Equal(contents[0], m.output)
		hasRefusedUser := slices.ContainsFunc(c.files, func(f *File) bool { return f.Status == Refused && c.mayUse(f, m) })
		if len(contents) > 1 || m.isDAGFile || m.Status == Refused || hasRefusedUser && !isAdaptedAnyway {
			c.disputed[m], found = true, true
		}
	}
	return found
}

func (c *conversion) mayUse(f, m *File) bool {
	return f.imports.has(moduleName(m.source.path)) || c.hasRead(f, m)
}

// hasRead reports whether the reading of f opened m.
func (c *conversion) hasRead(f, m *File) bool {
	return slices.ContainsFunc(f.supporting, func(path string) bool { return c.byName[f.source.folder.display(path)] == m })
}

func (c *conversion) changesDisputed(f *File) bool {
	for path, content := range f.edit.modules {
		if m := c.module(f, path); c.disputed[m] && c.differsFromSource(m, content) {
			return true
		}
	}
	return false
}

func (c *conversion) differsFromSource(m *File, content []byte) bool {
	source, err := m.source.read(c.fileSize())
	return err != nil || !bytes.Equal(source, content)
}
