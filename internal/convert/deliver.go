package convert

import (
	"bytes"
	"context"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/atomicfile"
)

// route gives each file its destination, and makes sure that none is a source.
func (c *conversion) route() error {
	info, err := os.Stat(c.Output)
	toFolder := !c.alone || err == nil && info.IsDir() || strings.HasSuffix(filepath.ToSlash(c.Output), "/")
	switch {
	case c.Output == "" && c.Check:
		return UsageError("--check needs -o, to know what to compare with")
	case c.Output == "" && !c.alone:
		return UsageError("a folder or several files need -o FOLDER")
	case toFolder && err == nil && !info.IsDir():
		return UsageError("-o " + c.Output + " is a file, but the output is a folder")
	}

	// The report of an earlier run may lie among the sources.
	report, _ := os.Stat(c.Report)
	c.files = slices.DeleteFunc(c.files, func(f *File) bool { return os.SameFile(report, f.source.info) && isReport(c.Report) })
	inputs := fileSet{}
	for _, path := range c.Template.files {
		info, _ := os.Stat(path)
		inputs.add(info)
	}
	for _, f := range c.files {
		inputs.add(f.source.info)
	}
	taken := map[string]*File{}
	for _, f := range c.files {
		if f.destination = c.Output; toFolder {
			f.destination = filepath.Join(c.Output, filepath.FromSlash(f.source.target))
		}
		if other := taken[f.destination]; other != nil {
			return UsageError(other.source.pos().File + " and " + f.source.pos().File + " would both be written to " + f.destination)
		}
		if inputs.has(f.destination) {
			return overwrites(f.destination)
		}
		taken[f.destination] = f
	}
	if inputs.has(c.Report) {
		return overwrites(c.Report)
	}
	if c.Report != "" && (taken[filepath.Clean(c.Report)] != nil || taken[c.Report] != nil) {
		return UsageError("--report " + c.Report + " is also an output")
	}
	return nil
}

func overwrites(path string) error {
	return dag.Errorf(dag.Pos{File: path}, "overwrites-source", "this is a source, and is never overwritten").
		WithRemedy("Write to another place.")
}

// A fileSet knows a file under any of its names.
type fileSet map[[2]int64][]fs.FileInfo

func (s fileSet) key(info fs.FileInfo) [2]int64 { return [2]int64{info.Size(), info.ModTime().UnixNano()} }

func (s fileSet) add(info fs.FileInfo) {
	if info != nil {
		s[s.key(info)] = append(s[s.key(info)], info)
	}
}

func (s fileSet) has(path string) bool {
	info, err := os.Stat(path)
	return err == nil && slices.ContainsFunc(s[s.key(info)], func(known fs.FileInfo) bool { return os.SameFile(known, info) })
}

// deliver writes or checks every output. It returns what it finds of other files.
func (c *conversion) deliver(ctx context.Context) (dag.Diagnostics, error) {
	if c.Output == "" {
		if f := c.files[0]; f.Status != Refused {
			if _, err := c.Stdout.Write(f.output); err != nil {
				f.report(unwritable(err))
			}
		}
		return nil, nil
	}
	if err := c.protectUnlisted(); err != nil {
		return nil, err
	}
	c.each(ctx, func(f *File) { f.guard(func() error { return c.deliverFile(f) }) })
	if c.alone {
		return nil, nil
	}
	return c.leftovers(), nil
}

// protectUnlisted refuses to overwrite the sources that route cannot know of:
// what the DAGs were found to read, and the user's own files in an output folder
// that lies among the sources.
func (c *conversion) protectUnlisted() error {
	read := fileSet{}
	for _, f := range c.files {
		for _, path := range f.supporting {
			info, _ := f.source.folder.root.Stat(path)
			read.add(info)
		}
	}
	if read.has(c.Report) {
		return overwrites(c.Report)
	}
	foreign := c.nested && !slices.ContainsFunc(c.files, func(f *File) bool { return isGenerated(f.destination) })
	for _, f := range c.files {
		if len(read) > 0 && read.has(f.destination) {
			return overwrites(f.destination)
		}
		if !foreign || f.Status == Refused {
			continue
		}
		if old, err := os.ReadFile(f.destination); err == nil {
			if content, _ := f.content(); !bytes.Equal(old, content) {
				return overwrites(f.destination)
			}
		}
	}
	return nil
}

func (f *File) content() ([]byte, error) {
	if f.output != nil {
		return f.output, nil
	}
	data, err := f.source.folder.root.ReadFile(f.source.path)
	if err != nil {
		return nil, unreadable(f.source.pos().File, err)
	}
	return data, nil
}

// deliverFile leaves an output that is already right untouched, so that Airflow
// and build tools do not take it for new.
func (c *conversion) deliverFile(f *File) error {
	content, err := f.content()
	if err != nil {
		return err
	}
	state := "missing"
	if info, err := os.Stat(f.destination); err == nil && info.Mode().IsRegular() {
		if old, err := os.ReadFile(f.destination); err == nil && bytes.Equal(old, content) {
			return nil
		}
		state = "out of date"
	}
	if c.Check {
		// The source is sound, so the file keeps its status.
		f.Diagnostics = append(f.Diagnostics, dag.Errorf(f.source.pos(), "stale", "the output %s is %s", f.destination, state).
			WithRemedy("Run the same command without --check."))
		return nil
	}
	return writeFile(f.destination, content, f.source.info.Mode().Perm()|0o600)
}

// writeFile replaces a file as a whole, or else writes to a device or a pipe.
func writeFile(path string, content []byte, perm fs.FileMode) error {
	write := atomicfile.Write
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() || strings.HasPrefix(path, "/dev/std") {
		write = os.WriteFile
	}
	if err := write(path, content, perm); err != nil {
		return unwritable(err)
	}
	return nil
}

func unwritable(err error) dag.Diagnostic {
	return dag.Errorf(dag.Pos{}, "unwritable", "%v", err).WithRemedy("Check the path, its permissions and the free space.")
}

// leftovers reports the DAG files in the output folder that an earlier run wrote and this one did not.
func (c *conversion) leftovers() (found dag.Diagnostics) {
	current := map[string]bool{}
	for _, f := range c.files {
		current[f.destination] = f.Status != Refused
	}
	filepath.WalkDir(filepath.Clean(c.Output), func(path string, _ fs.DirEntry, _ error) error {
		written, hasSource := current[path]
		if written || !isGenerated(path) {
			return nil
		}
		d := dag.Warningf(dag.Pos{File: path}, "leftover", "this output of an earlier run has no source among those converted").
			WithRemedy("Delete it, or Airflow will go on running it.")
		if hasSource {
			d = dag.Warningf(d.Pos, "leftover", "this output of an earlier run stays as it was, since its source is refused").
				WithRemedy("Mend the source before you deploy.")
		}
		if c.Check || c.Strict {
			d.Severity = dag.Error
		}
		found = append(found, d)
		return nil
	})
	return found
}

// isGenerated reports whether a file is a DAG file that dagmorph wrote.
func isGenerated(path string) bool {
	return filepath.Ext(path) == ".py" && bytes.Contains(head(path), []byte("# Generated by dagmorph"))
}

// isReport reports whether a file is a report that dagmorph wrote.
func isReport(path string) bool {
	start := head(path)
	return bytes.HasPrefix(start, []byte("{\n  \"version\": 1,\n  \"files\":")) ||
		isPage(path) && bytes.Contains(start, []byte("<title>"+pageTitle))
}

// head returns the start of a regular file, or nothing.
func head(path string) []byte {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer file.Close()
	start, _ := io.ReadAll(io.LimitReader(file, 4096))
	return start
}
