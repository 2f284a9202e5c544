package convert

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"slices"
	"sync"
	"testing/fstest"

	"github.com/dagmorph/dagmorph/internal/lang/python/syntax"
)

// maxKept is the size of the largest module that a snapshot keeps.
const maxKept = 1 << 20

// A snapshot is a folder that remembers its modules, and the paths at which it has
// nothing. Each stage of each file that imports a module asks for it anew.
type snapshot struct {
	root    *os.Root
	entries sync.Map // of *entry, by path
}

// An entry is what a snapshot has found at a path.
type entry struct {
	once    sync.Once
	absence error           // the system's word for it, if there is nothing
	module  *fstest.MapFile // if it is kept
	trees   syntax.Cache    // of that
}

func (s *snapshot) entry(name string) *entry {
	found, known := s.entries.Load(name)
	if !known {
		found, _ = s.entries.LoadOrStore(name, new(entry))
	}
	e := found.(*entry)
	e.once.Do(func() { e.load(s.root, name) })
	return e
}

// load leaves any other error to whoever opens the file.
func (e *entry) load(root *os.Root, name string) {
	info, err := fs.Stat(root.FS(), name)
	if errors.Is(err, fs.ErrNotExist) {
		e.absence = errors.Unwrap(err)
	}
	if err != nil || path.Ext(name) != ".py" || !info.Mode().IsRegular() || info.Size() > maxKept {
		return
	}
	if data, err := root.ReadFile(name); err == nil {
		e.module = &fstest.MapFile{Data: data, Mode: info.Mode(), ModTime: info.ModTime(), Sys: &e.trees}
	}
}

func (s *snapshot) Open(name string) (fs.File, error) {
	switch e := s.entry(name); {
	case e.absence != nil:
		return nil, &fs.PathError{Op: "openat", Path: name, Err: e.absence}
	case e.module != nil:
		return fstest.MapFS{name: e.module}.Open(name)
	}
	return s.root.FS().Open(name)
}

// Stat does not open a file, as [fs.Stat] otherwise would: that may be a pipe.
func (s *snapshot) Stat(name string) (fs.FileInfo, error) {
	switch e := s.entry(name); {
	case e.absence != nil:
		return nil, &fs.PathError{Op: "statat", Path: name, Err: e.absence}
	case e.module != nil:
		return fstest.MapFS{name: e.module}.Stat(name)
	}
	return fs.Stat(s.root.FS(), name)
}

// ReadFile takes any name that the folder has, even one that is not UTF-8.
func (s *snapshot) ReadFile(name string) ([]byte, error) {
	if e := s.entry(name); e.module != nil {
		return slices.Clone(e.module.Data), nil
	}
	return s.root.ReadFile(name)
}

// content is ReadFile for a caller that does not change the result.
func (s *snapshot) content(name string) ([]byte, error) {
	if e := s.entry(name); e.module != nil {
		return slices.Clip(e.module.Data), nil
	}
	return s.root.ReadFile(name)
}

// trees returns the cache of a module's syntax, or nil.
func (s *snapshot) trees(name string) *syntax.Cache {
	if e := s.entry(name); e.module != nil {
		return &e.trees
	}
	return nil
}
