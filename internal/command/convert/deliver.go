package convert

import (
	"context"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/files/outdir"
)

// deliver writes or checks every output. It returns what it finds of other files.
func (c *conversion) deliver(ctx context.Context) (dag.Diagnostics, error) {
	if err := c.protectSupporting(); err != nil {
		return nil, err
	}
	if c.Diff {
		return nil, c.printPatch()
	}
	if c.Output == "" {
		if f := c.files[0]; f.Status != Refused {
			if _, err := c.Stdout.Write(f.output); err != nil {
				return nil, outdir.Unwritable(err)
			}
		}
		return nil, nil
	}

	dir, toFile := c.Output, c.files[0].destination == c.Output
	if toFile {
		dir = filepath.Dir(c.Output)
	}
	out := outdir.Open(ctx, dir, outdir.Options{Force: c.Force, Shared: toFile})
	defer out.Close()
	files, updates := c.compare(ctx, out)
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	adopted := c.adoptCopies(out, files, updates)
	if i := slices.IndexFunc(updates, isForeign); i >= 0 && c.nested {
		return nil, overwrites(updates[i].Path) // it would be a source, were its folder not the output
	}

	var found dag.Diagnostics
	if c.Check {
		for i, f := range files {
			f.reportIfStale(updates[i])
		}
	} else {
		if err := out.Write(ctx, updates); err != nil {
			return nil, err
		}
		found = adopted
	}
	if !c.alone {
		found = append(found, c.leftovers(out)...)
	}
	return found, nil
}

func isForeign(u outdir.Update) bool { return u.State == outdir.Foreign }

// compare returns the files that have an output, and the update for each.
func (c *conversion) compare(ctx context.Context, out *outdir.Folder) (files []*File, updates []outdir.Update) {
	var compared sync.Map
	c.each(ctx, func(f *File) {
		if f.Status == Refused {
			return
		}
		if u, err := out.Compare(f.content()); err != nil {
			f.report(unreadable(f.source.pos().File, err))
		} else {
			compared.Store(f, u)
		}
	})
	for _, f := range c.files {
		if u, ok := compared.Load(f); ok {
			files = append(files, f)
			updates = append(updates, u.(outdir.Update))
		}
	}
	return files, updates
}

// content returns what belongs at the file's destination.
func (f *File) content() outdir.File {
	file := outdir.Holding(f.destination, f.output)
	if f.output == nil {
		file.Open = func() (io.ReadCloser, error) { return f.source.folder.root.Open(f.source.path) }
	}
	file.Perm = f.source.info.Mode().Perm() | 0o600
	return file
}

// adoptCopies lets a folder be updated that was written before there were records.
// Such a folder has a generated DAG file that no record lists, and the modules and
// data files that were copied beside it have no header. It returns a note for each.
func (c *conversion) adoptCopies(out *outdir.Folder, files []*File, updates []outdir.Update) (notes dag.Diagnostics) {
	if !slices.ContainsFunc(updates, isForeign) {
		return nil
	}
	witnesses := c.files
	if slices.ContainsFunc(files, func(f *File) bool { return out.Lists(f.destination) }) {
		witnesses = files // the old output of a refused source stays unlisted for good
	}
	predatesRecords := func(f *File) bool { return !out.Lists(f.destination) && outdir.PredatesRecords(f.destination) }
	if !slices.ContainsFunc(witnesses, predatesRecords) {
		return nil
	}
	for i, f := range files {
		if isForeign(updates[i]) && len(f.DAGs) == 0 {
			updates[i].State = outdir.Outdated
			notes = append(notes, dag.Notef(dag.Pos{File: f.destination}, "adopted",
				"this file is taken for a copy that an earlier dagmorph made, and is replaced"))
		}
	}
	return notes
}

// reportIfStale leaves the file its status, since the source is sound.
func (f *File) reportIfStale(u outdir.Update) {
	if u.State == outdir.Current {
		return
	}
	d := dag.Errorf(f.source.pos(), "stale", "the output %s is %s", u.Path, u.State).WithRemedy("Run the same command without --check.")
	if u.InTheWay() {
		d.Remedy = u.Refusal().Remedy
	}
	f.Diagnostics = append(f.Diagnostics, d)
}

// leftovers reports the DAG files in the output folder that an earlier run wrote and this one did not.
func (c *conversion) leftovers(out *outdir.Folder) (found dag.Diagnostics) {
	written := map[string]bool{}
	for _, f := range c.files {
		written[f.destination] = f.Status != Refused
	}
	filepath.WalkDir(c.Output+string(filepath.Separator), func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return nil
		}
		fresh, hasSource := written[path]
		if fresh || !isDAGOutput(out, path) {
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

// isDAGOutput reports whether dagmorph generated or copied a file in which Airflow looks for DAGs.
func isDAGOutput(out *outdir.Folder, path string) bool {
	if filepath.Ext(path) != ".py" {
		return false
	}
	if outdir.HasHeader(path) {
		return true
	}
	if !out.Lists(path) {
		return false
	}
	code, err := os.ReadFile(path)
	return err == nil && mentionsDAGs(string(code))
}
