package outdir

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/files/atomicfile"
)

// Write carries out updates, in their order. It replaces no file until every new
// one is on the disk, and none at all if one is in the way. A file that is current
// is not touched, so that Airflow and build tools do not take it for new.
func (d *Folder) Write(ctx context.Context, updates []Update) error {
	var refusals dag.Diagnostics
	for _, u := range updates {
		if u.InTheWay() && !d.Force {
			refusals = append(refusals, u.Refusal())
		}
	}
	if len(updates) == 0 || len(refusals) > 0 {
		return refusals.Err()
	}
	err := d.write(ctx, updates)
	if err != nil && !errors.Is(err, ctx.Err()) {
		return Unwritable(err)
	}
	return err
}

// Replace writes one file that the caller knows it may replace, and keeps no record.
func Replace(ctx context.Context, path string, content []byte) error {
	d := Open(ctx, filepath.Dir(path), Options{})
	defer d.Close()
	d.sweep(nil, nil)
	if err := atomicfile.Write(path, content, 0o666); err != nil {
		return Unwritable(err)
	}
	return nil
}

// Unwritable returns the finding for an error in writing an output.
func Unwritable(err error) dag.Diagnostic {
	return dag.Errorf(dag.Pos{}, "unwritable", "%v", err).WithRemedy("Check the path, its permissions and the free space.")
}

func (d *Folder) write(ctx context.Context, updates []Update) error {
	if d.lock == nil && os.MkdirAll(d.path, 0o777) == nil { // if it fails, so does staging
		d.lock = lock(ctx, d.path)
	}
	before := readRecord(d.path)
	d.sweep(before, updates)

	var files atomicfile.Batch
	defer files.Discard()
	if err := d.stage(ctx, &files, updates); err != nil {
		return err
	}
	if d.Shared && !slices.ContainsFunc(updates, d.needsRecord) {
		return files.Commit()
	}

	// While files are replaced the record has both their digests, so that a command
	// that is killed midway leaves none that looks edited.
	during, after := d.nextRecords(before, updates)
	if maps.EqualFunc(before, after, slices.Equal) {
		return files.Commit()
	}
	path := filepath.Join(d.path, recordName)
	var last atomicfile.Batch
	defer last.Discard()
	if err := last.Add(path, bytes.NewReader(after.text()), 0o666); err != nil {
		return err
	}
	if err := atomicfile.Write(path, during.text(), 0o666); err != nil {
		return err
	}
	if err := files.Commit(); err != nil {
		return err
	}
	return last.Commit()
}

// needsRecord reports whether a later command could not know the file without one.
func (d *Folder) needsRecord(u Update) bool {
	return !atomicfile.IsStream(u.Path) && (!u.hasHeader || d.Lists(u.Path))
}

// nextRecords returns the record for the time of the updates, and that for
// afterwards. Both keep the outputs of other commands that are still there.
func (d *Folder) nextRecords(before record, updates []Update) (during, after record) {
	during, after = record{}, record{}
	for _, u := range updates {
		after.add(nameWithin(d.path, u.Path), u.digest)
	}
	for name, digests := range before {
		during[name] = slices.Clone(digests)
		if after[name] != nil {
			continue
		}
		if _, err := os.Lstat(filepath.Join(d.path, name)); !errors.Is(err, fs.ErrNotExist) {
			after[name] = digests
		}
	}
	for _, u := range updates {
		name := nameWithin(d.path, u.Path)
		if u.State == Outdated && during[name] == nil { // known by another sign, which may not last
			if old, err := digestAt(u.Path); err == nil {
				during.add(name, old)
			}
		}
		during.add(name, u.digest)
	}
	return during, after
}

// sweep removes the temporary files that a killed command left. Without the lock,
// they may be those of one that is still at work.
func (d *Folder) sweep(r record, updates []Update) {
	if d.lock == nil {
		return
	}
	dirs := map[string]bool{filepath.Clean(d.path): true}
	for name := range r {
		dirs[filepath.Dir(filepath.Join(d.path, name))] = true
	}
	for _, u := range updates {
		dirs[filepath.Dir(u.Path)] = true
	}
	for dir := range dirs {
		atomicfile.Sweep(dir)
	}
}

// stage writes each new content beside its place, on all cores.
func (d *Folder) stage(ctx context.Context, batch *atomicfile.Batch, updates []Update) error {
	staged := make([]atomicfile.Batch, len(updates))
	group, stopped := errgroup.WithContext(ctx)
	workers := runtime.GOMAXPROCS(0)
	for first := range workers {
		group.Go(func() error {
			for i := first; i < len(updates) && stopped.Err() == nil; i += workers {
				if err := d.stageOne(&staged[i], updates[i]); err != nil {
					return err
				}
			}
			return nil
		})
	}
	err := group.Wait()
	for i := range staged {
		batch.Take(&staged[i])
	}
	if err != nil {
		return err
	}
	return ctx.Err()
}

func (d *Folder) stageOne(batch *atomicfile.Batch, u Update) error {
	if u.State == Current {
		return nil
	}
	if d.Confined {
		if err := d.mkdirWithin(filepath.Dir(u.Path)); err != nil {
			return fmt.Errorf("cannot write %s: %w", u.Path, err)
		}
	}
	content, err := u.open()
	if err != nil {
		return err
	}
	defer content.Close()
	return batch.Add(u.Path, content, u.Perm)
}

// mkdirWithin makes a folder, and fails if a link leads to it out of d.
func (d *Folder) mkdirWithin(dir string) error {
	root, err := os.OpenRoot(d.path)
	if err != nil {
		return err
	}
	defer root.Close()
	return root.MkdirAll(nameWithin(d.path, dir), 0o777)
}
