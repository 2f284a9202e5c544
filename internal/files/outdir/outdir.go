// Package outdir updates a folder of outputs without losing anything of the user's.
//
// A file is dagmorph's to replace if the folder's record has its digest or, where
// no record lists it, if it opens with dagmorph's header. Every command that
// writes files does so through a [Folder].
package outdir

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/files/atomicfile"
)

// Options says how a folder is written.
type Options struct {
	// Force replaces files that dagmorph did not write, or that were edited since.
	Force bool
	// Confined follows no link that leads out of the folder.
	Confined bool
	// Shared is for a folder that the user did not name as the output, such as that
	// of a single file. It gets no record unless nothing else would tell its files.
	Shared bool
}

// A Folder is a folder of outputs, which need not exist yet. Other commands wait
// for it until it is closed.
type Folder struct {
	Options
	path string
	lock *os.File // nil if the folder is not locked

	mu      sync.Mutex
	records map[string]record // by the absolute path of their folder
}

// Open returns the folder at a path.
func Open(ctx context.Context, path string, o Options) *Folder {
	return &Folder{Options: o, path: path, lock: lock(ctx, path), records: map[string]record{}}
}

// Close lets other commands have the folder.
func (d *Folder) Close() {
	if d.lock != nil {
		d.lock.Close()
	}
}

// A File is what belongs at a path within a folder.
type File struct {
	Path string // as the user would write it, with the folder's own
	Perm fs.FileMode
	// Open gives a content that is not in memory.
	Open func() (io.ReadCloser, error)

	content []byte // if Open is nil
}

// Holding returns a file whose content is in memory.
func Holding(path string, content []byte) File {
	return File{Path: path, Perm: 0o666, content: content}
}

func (f File) open() (io.ReadCloser, error) {
	if f.Open != nil {
		return f.Open()
	}
	return io.NopCloser(bytes.NewReader(f.content)), nil
}

// A State says how what is at a path compares with what belongs there.
type State string

// The states.
const (
	Missing  State = "missing"
	Current  State = "current"
	Outdated State = "out of date"             // and as dagmorph wrote it
	Edited   State = "edited"                  // since dagmorph wrote it
	Foreign  State = "not written by dagmorph" // as far as a record or a header tells
)

// An Update is a file, and the state of its place. A caller that knows an earlier
// output by other signs changes the state from Foreign to Outdated.
type Update struct {
	File
	State State

	digest    string
	hasHeader bool
}

// Compare looks at the place of a file. Its error is that of the file's content.
// It may be called from many goroutines.
func (d *Folder) Compare(f File) (Update, error) {
	digest, hasHeader, err := f.examine()
	if err != nil {
		return Update{}, err
	}
	return Update{File: f, State: d.state(f.Path, digest), digest: digest, hasHeader: hasHeader}, nil
}

// examine returns the digest of the content, and whether that opens with dagmorph's header.
func (f File) examine() (digest string, hasHeader bool, err error) {
	if f.Open == nil {
		digest, err = digestOf(bytes.NewReader(f.content))
		return digest, opensWithHeader(f.content[:min(len(f.content), headSize)]), err
	}
	content, err := f.Open()
	if err != nil {
		return "", false, err
	}
	defer content.Close()
	buffered := bufio.NewReaderSize(content, headSize)
	start, err := buffered.Peek(headSize)
	if err != nil && !errors.Is(err, io.EOF) {
		return "", false, err
	}
	hasHeader = opensWithHeader(start)
	digest, err = digestOf(buffered)
	return digest, hasHeader, err
}

func (d *Folder) state(path, wanted string) State {
	if _, err := os.Lstat(path); err != nil || atomicfile.IsStream(path) {
		return Missing
	}
	info, err := os.Stat(path)
	if err != nil { // a link that leads nowhere
		return Foreign
	}
	if info.IsDir() { // writing fails, and says so
		return Missing
	}
	found, err := digestAt(path)
	if err != nil {
		return Foreign
	}
	written := d.recorded(path)
	switch {
	case found == wanted:
		return Current
	case info.Size() == 0: // as mktemp makes it
		return Outdated
	case isAmong(written, path, found):
		return Outdated
	case len(written) > 0:
		return Edited
	case HasHeader(path):
		return Outdated
	}
	return Foreign
}

// Lists reports whether a record says that dagmorph wrote a file at the path.
func (d *Folder) Lists(path string) bool { return len(d.recorded(path)) > 0 }

// recorded returns the digests of what dagmorph wrote at a path. It asks the
// record of each folder above, since one output folder may lie within another.
func (d *Folder) recorded(path string) (digests []string) {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return nil
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	for below := absolute; below != filepath.Dir(below); below = filepath.Dir(below) {
		dir := filepath.Dir(below)
		if d.records[dir] == nil {
			d.records[dir] = readRecord(dir)
		}
		if r := d.records[dir]; len(r) > 0 {
			digests = append(digests, r[nameWithin(dir, absolute)]...)
		}
	}
	return digests
}

// InTheWay reports whether the update would replace something of the user's.
func (u Update) InTheWay() bool { return u.State == Edited || u.State == Foreign }

// Refusal returns the error for an update that is in the way.
func (u Update) Refusal() dag.Diagnostic {
	at := dag.Pos{File: u.Path}
	if u.State == Edited {
		return dag.Errorf(at, "in-the-way", "this output was edited after dagmorph wrote it").
			WithRemedy("Move the edits to its source, then replace it with --force.")
	}
	return dag.Errorf(at, "in-the-way", "this file is in the way, and dagmorph did not write it").
		WithRemedy("Move it, write to another place, or replace it with --force.")
}

// IsBookkeeping reports whether a file of this name is a record or a temporary
// file, and so is never a source.
func IsBookkeeping(name string) bool { return name == recordName || atomicfile.IsTemporary(name) }
