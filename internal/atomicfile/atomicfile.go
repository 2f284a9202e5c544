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
	"sync"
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
// empty, and [Batch.Add] may be called from many goroutines.
type Batch struct {
	mu      sync.Mutex
	pending []replacement
}

type replacement struct{ temporary, path string }

// Add writes the new content of path beside it. A device or a pipe cannot be
// replaced, so it gets its content at once.
func (b *Batch) Add(path string, content io.Reader, perm fs.FileMode) error {
	if info, err := os.Stat(path); err == nil && (!info.Mode().IsRegular() || strings.HasPrefix(path, "/dev/std")) {
		return failure(path, fill(path, os.O_APPEND, content, perm))
	}
	dir := filepath.Dir(path)
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return failure(path, err)
	}
	temporary := filepath.Join(dir, ".dagmorph-"+rand.Text())
	b.mu.Lock()
	b.pending = append(b.pending, replacement{temporary, path})
	b.mu.Unlock()
	return failure(path, fill(temporary, os.O_CREATE|os.O_EXCL, content, perm))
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
