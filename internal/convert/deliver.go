package convert

import (
	"bytes"
	"context"
	"crypto/sha256"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/atomicfile"
)

// deliver writes or checks every output. It returns what it finds of other files.
func (c *conversion) deliver(ctx context.Context) (dag.Diagnostics, error) {
	if err := c.protectUnlisted(); err != nil {
		return nil, err
	}
	if c.Output == "" {
		if f := c.files[0]; f.Status != Refused {
			if _, err := c.Stdout.Write(f.output); err != nil {
				return nil, unwritable(err)
			}
		}
		return nil, nil
	}
	if err := c.replaceOutputs(ctx); err != nil || c.alone {
		return nil, err
	}
	return c.leftovers(), nil
}

// replaceOutputs replaces no file until every new one is on the disk. So an
// interrupt or a full disk leaves a folder whose files still belong together.
func (c *conversion) replaceOutputs(ctx context.Context) error {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	var batch atomicfile.Batch
	defer batch.Discard()
	c.each(ctx, func(f *File) {
		if f.Status == Refused {
			return
		}
		switch state, err := f.compare(); {
		case err != nil:
			f.report(unreadable(f.source.pos().File, err))
		case state == current: // left untouched, so that Airflow and build tools do not take it for new
		case c.Check: // the source is sound, so the file keeps its status
			f.Diagnostics = append(f.Diagnostics, dag.Errorf(f.source.pos(), "stale", "the output %s is %s", f.destination, state).
				WithRemedy("Run the same command without --check."))
		default:
			if err := f.stage(&batch); err != nil {
				stop(unwritable(err))
			}
		}
	})
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if err := batch.Commit(); err != nil {
		return unwritable(err)
	}
	return nil
}

// open returns what belongs at the file's destination, and its size.
func (f *File) open() (io.ReadCloser, int64, error) {
	if f.output != nil {
		return io.NopCloser(bytes.NewReader(f.output)), int64(len(f.output)), nil
	}
	file, err := f.source.folder.root.Open(f.source.path)
	return file, f.source.info.Size(), err
}

func (f *File) stage(batch *atomicfile.Batch) error {
	content, _, err := f.open()
	if err != nil {
		return err
	}
	defer content.Close()
	return batch.Add(f.destination, content, f.source.info.Mode().Perm()|0o600)
}

// An outputState says how a destination compares with what belongs there.
type outputState string

const (
	missing   outputState = "missing"
	outOfDate outputState = "out of date"
	current   outputState = "current"
)

// compare returns the state of the destination. Its error is the source's.
func (f *File) compare() (outputState, error) {
	content, size, err := f.open()
	if err != nil {
		return missing, err
	}
	defer content.Close()
	info, err := os.Stat(f.destination)
	if err != nil || !info.Mode().IsRegular() {
		return missing, nil
	}
	old, err := os.Open(f.destination)
	if err != nil {
		return outOfDate, nil
	}
	defer old.Close()
	if info.Size() != size || !bytes.Equal(digest(old), digest(content)) {
		return outOfDate, nil
	}
	return current, nil
}

// digest lets large files be compared without holding them. Content that cannot
// be read to its end differs from the whole.
func digest(r io.Reader) []byte {
	hash := sha256.New()
	io.Copy(hash, r)
	return hash.Sum(nil)
}

func unwritable(err error) dag.Diagnostic {
	return dag.Errorf(dag.Pos{}, "unwritable", "%v", err).WithRemedy("Check the path, its permissions and the free space.")
}

// leftovers reports the DAG files in the output folder that an earlier run wrote and this one did not.
func (c *conversion) leftovers() (found dag.Diagnostics) {
	written := map[string]bool{}
	for _, f := range c.files {
		written[f.destination] = f.Status != Refused
	}
	filepath.WalkDir(c.Output+string(filepath.Separator), func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return nil
		}
		fresh, hasSource := written[path]
		if fresh || !isGenerated(path) {
			return nil
		}
		d := dag.Warningf(dag.Pos{File: path}, "leftover", "this output of an earlier run has no source among those converted").
			WithRemedy("Delete it, or Airflow will go on running it.")
		if hasSource {
			d = dag.Warningf(d.Pos, "leftover", "this output of an earlier run stays as it was, since its source is refused").
				WithRemedy("Mend the source before you deploy.")
		}
		if c.Check && !slices.Contains(c.Allow, d.Code) || c.forbids(d) {
			d.Severity = dag.Error
		}
		found = append(found, d)
		return nil
	})
	return found
}
