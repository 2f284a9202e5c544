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
	entries sync.Map // of func() entry, by path
}

// An entry is what a snapshot has found at a path.
type entry struct {
	absence error        // the system's word for it, if there is nothing
	module  fstest.MapFS // with that one file, if it is kept
}

func (s *snapshot) entry(name string) entry {
	load, known := s.entries.Load(name)
	if !known {
		load, _ = s.entries.LoadOrStore(name, sync.OnceValue(func() entry { return s.load(name) }))
	}
	return load.(func() entry)()
}

// load leaves any other error to whoever opens the file.
func (s *snapshot) load(name string) entry {
	info, err := fs.Stat(s.root.FS(), name)
	if errors.Is(err, fs.ErrNotExist) {
		return entry{absence: errors.Unwrap(err)}
	}
	if err != nil || path.Ext(name) != ".py" || !info.Mode().IsRegular() || info.Size() > maxKept {
		return entry{}
	}
	data, err := s.root.ReadFile(name)
	if err != nil {
		return entry{}
	}
	return entry{module: fstest.MapFS{name: {Data: data, Mode: info.Mode(), ModTime: info.ModTime(), Sys: new(syntax.Cache)}}}
}

func (s *snapshot) Open(name string) (fs.File, error) {
	switch e := s.entry(name); {
	case e.absence != nil:
		return nil, &fs.PathError{Op: "openat", Path: name, Err: e.absence}
	case e.module != nil:
		return e.module.Open(name)
	}
	return s.root.FS().Open(name)
}

// Stat does not open a file, as [fs.Stat] otherwise would: that may be a pipe.
func (s *snapshot) Stat(name string) (fs.FileInfo, error) {
	switch e := s.entry(name); {
	case e.absence != nil:
		return nil, &fs.PathError{Op: "statat", Path: name, Err: e.absence}
	case e.module != nil:
		return e.module.Stat(name)
	}
	return fs.Stat(s.root.FS(), name)
}

// ReadFile takes any name that the folder has, even one that is not UTF-8.
func (s *snapshot) ReadFile(name string) ([]byte, error) {
	if e := s.entry(name); e.module != nil {
		return slices.Clone(e.module[name].Data), nil
	}
	return s.root.ReadFile(name)
}
