// Package atomicfile replaces files so that a reader, an interrupt or a full
// disk finds either the old content or the new, never a part of one.
package atomicfile

import (
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Write makes path hold data, and creates its folder if need be.
func Write(path string, data []byte, perm fs.FileMode) error {
	var b Batch
	defer b.Discard()
	if err := b.Add(path, bytes.NewReader(data), perm); err != nil {
		return err
	}
	return b.Commit()
}

// A Batch replaces several files, none before all are written. The zero Batch is
// empty.
type Batch struct {
	pending []replacement
}

type replacement struct{ temporary, path string }

// Add writes the new content of path beside it. A device or a pipe cannot be
// replaced, so it gets its content at once.
func (b *Batch) Add(path string, content io.Reader, perm fs.FileMode) error {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return failure(path, errors.New("it is a folder"))
	} else if err == nil && IsStream(path) {
		return failure(path, fill(path, os.O_APPEND, content, perm))
	}
	dir := filepath.Dir(path)
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return failure(path, err)
	}
	temporary := filepath.Join(dir, temporaryPrefix+rand.Text())
	b.pending = append(b.pending, replacement{temporary, path})
	return failure(path, fill(temporary, os.O_CREATE|os.O_EXCL, content, perm))
}

// Take moves the files of another batch to the end of b.
func (b *Batch) Take(other *Batch) {
	b.pending = append(b.pending, other.pending...)
	other.pending = nil
}

// Commit puts each new file in its place. Every Add must have succeeded.
func (b *Batch) Commit() error {
	for i, r := range b.pending {
		if err := os.Rename(r.temporary, r.path); err != nil {
			b.pending = slices.Delete(b.pending, 0, i)
			return failure(r.path, err)
		}
	}
	b.pending = nil
	return nil
}

// Discard removes whatever has not been put in its place.
func (b *Batch) Discard() {
	for _, r := range b.pending {
		os.Remove(r.temporary)
	}
	b.pending = nil
}

// IsStream reports whether path is a device, a pipe or an open descriptor, which
// is written to and never replaced.
func IsStream(path string) bool {
	info, err := os.Stat(path)
	if err != nil || info.IsDir() {
		return false
	}
	return !info.Mode().IsRegular() || strings.HasPrefix(path, "/dev/std") || strings.HasPrefix(path, "/dev/fd/")
}

const temporaryPrefix = ".dagmorph-"

// IsTemporary reports whether name is one that [Batch.Add] gives to new content.
func IsTemporary(name string) bool {
	const base32, shortest = "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567", 26 // of rand.Text
	random, ok := strings.CutPrefix(name, temporaryPrefix)
	return ok && len(random) >= shortest && strings.Trim(random, base32) == ""
}

// Sweep removes the temporary files in dir. No batch may be at work there.
func Sweep(dir string) {
	entries, _ := os.ReadDir(dir) // what stays does no harm
	for _, e := range entries {
		if e.Type().IsRegular() && IsTemporary(e.Name()) {
			os.Remove(filepath.Join(dir, e.Name()))
		}
	}
}

func fill(path string, flag int, content io.Reader, perm fs.FileMode) error {
	file, err := os.OpenFile(path, os.O_WRONLY|flag, perm)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return errors.Join(err, file.Close())
}

// failure words an error without the temporary name, which would only confuse.
func failure(path string, err error) error {
	if err == nil {
		return nil
	}
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		err = cause.Err
	} else if cause, ok := errors.AsType[*os.LinkError](err); ok {
		err = cause.Err
	}
	return fmt.Errorf("cannot write %s: %w", path, err)
}
