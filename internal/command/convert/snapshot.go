package convert

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"sync"
	"testing/fstest"

	"github.com/dagmorph/dagmorph/internal/lang/python/pyfile"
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
	absence error        // the system's word for it, if there is nothing
	info    fs.FileInfo  // of module
	module  *pyfile.File // if it is kept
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
		e.info = info
		e.module = pyfile.New(string(data))
	}
}

func (s *snapshot) Open(name string) (fs.File, error) {
	switch e := s.entry(name); {
	case e.absence != nil:
		return nil, &fs.PathError{Op: "openat", Path: name, Err: e.absence}
	case e.module != nil:
		kept := &fstest.MapFile{Data: []byte(e.module.Content()), Mode: e.info.Mode(), ModTime: e.info.ModTime()}
		return fstest.MapFS{name: kept}.Open(name)
	}
	return s.root.FS().Open(name)
}

// Stat does not open a file, as [fs.Stat] otherwise would: that may be a pipe.
func (s *snapshot) Stat(name string) (fs.FileInfo, error) {
	switch e := s.entry(name); {
	case e.absence != nil:
		return nil, &fs.PathError{Op: "statat", Path: name, Err: e.absence}
	case e.module != nil:
		return e.info, nil
	}
	return fs.Stat(s.root.FS(), name)
}

// ReadFile takes any name that the folder has, even one that is not UTF-8.
func (s *snapshot) ReadFile(name string) ([]byte, error) {
	if e := s.entry(name); e.module != nil {
		return []byte(e.module.Content()), nil
	}
	return s.root.ReadFile(name)
}

// Held implements [pyfile.FS].
func (s *snapshot) Held(name string) *pyfile.File { return s.entry(name).module }

// file is ReadFile, without a copy of a module that is kept.
func (s *snapshot) file(name string) (*pyfile.File, error) {
	if kept := s.Held(name); kept != nil {
		return kept, nil
	}
	data, err := s.root.ReadFile(name)
	return pyfile.New(string(data)), err
}
