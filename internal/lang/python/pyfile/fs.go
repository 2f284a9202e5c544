package pyfile

import (
	"errors"
	"io"
	"io/fs"
	"math"
	"testing/fstest"
)

// An FS is a file system that holds some of its files in memory.
type FS interface {
	fs.FS
	// Held returns the file at a path if that is one of them, and otherwise nil.
	Held(name string) *File
}

// Held returns the file at a path if fsys is an [FS] that holds it, and otherwise nil.
func Held(fsys fs.FS, name string) *File {
	if holder, ok := fsys.(FS); ok {
		return holder.Held(name)
	}
	return nil
}

// ErrTooLarge is the error for a file of more bytes than a limit allows.
var ErrTooLarge = errors.New("the file is too large")

// Read returns the file at a path, unless it has more bytes than a limit.
func Read(fsys fs.FS, name string, limit int) (*File, error) {
	f := Held(fsys, name)
	if f == nil {
		content, err := readAtMost(fsys, name, int64(min(limit, math.MaxInt-1))+1)
		if err != nil {
			return nil, err
		}
		f = New(content)
	}
	if len(f.content) > limit {
		return nil, ErrTooLarge
	}
	return f, nil
}

func readAtMost(fsys fs.FS, name string, size int64) (string, error) {
	file, err := fsys.Open(name)
	if err != nil {
		return "", err
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(file, size))
	return string(content), err
}

// Find is [Read] for a file that may well not be there. It returns nil for whatever is no
// regular file within the limit, or cannot be read.
func Find(fsys fs.FS, name string, limit int) *File {
	if Held(fsys, name) == nil {
		info, err := fs.Stat(fsys, name)
		if err != nil || !info.Mode().IsRegular() || info.Size() > int64(limit) {
			return nil
		}
	}
	f, _ := Read(fsys, name, limit)
	return f
}

// An Overlay is an [FS] in which some files take the place of those of another.
type Overlay struct {
	Files map[string]*File
	Below fs.FS // or nil
}

// Held implements [FS].
func (o Overlay) Held(name string) *File {
	if f := o.Files[name]; f != nil {
		return f
	}
	return Held(o.Below, name)
}

// Open implements [fs.FS].
func (o Overlay) Open(name string) (fs.File, error) {
	if o.Files[name] == nil && o.Below != nil {
		return o.Below.Open(name)
	}
	files := fstest.MapFS{}
	for path, f := range o.Files {
		files[path] = &fstest.MapFile{Data: []byte(f.content)}
	}
	return files.Open(name)
}
