package convert

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/files/atomicfile"
	"github.com/dagmorph/dagmorph/internal/files/outdir"
)

// route gives each file its destination, and makes sure that none is a source.
func (c *conversion) route() error {
	info, err := os.Stat(c.Output)
	toFolder := !c.alone || err == nil && info.IsDir() || strings.HasSuffix(filepath.ToSlash(c.Output), "/")
	switch {
	case c.Output == "" && c.Check:
		return UsageError("--check needs -o, to know what to compare with")
	case c.Output == "" && !c.alone && !c.Diff && !c.isTrial:
		return UsageError("a folder or several files need -o FOLDER")
	case toFolder && err == nil && !info.IsDir():
		return UsageError("-o " + c.Output + " is a file, but the output is a folder")
	}

	if info, err := os.Stat(c.Report); err == nil && info.IsDir() {
		return UsageError("--report " + c.Report + " is a folder; name a file")
	}

	// The report and the record of an earlier run may lie among the sources.
	report, _ := os.Stat(c.Report)
	c.files = slices.DeleteFunc(c.files, func(f *File) bool {
		if !f.source.named && outdir.IsBookkeeping(filepath.Base(f.source.path)) {
			return true
		}
		return os.SameFile(report, f.source.info) && isReport(c.Report)
	})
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
		f.destination = c.Output
		if toFolder {
			f.destination = filepath.Join(c.Output, filepath.FromSlash(f.source.target))
		}
		if c.Diff || c.isTrial {
			f.destination = ""
			continue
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
	if c.Report != "" && slices.ContainsFunc(c.files, func(f *File) bool { return isSamePath(f.destination, c.Report) }) {
		return UsageError("--report " + c.Report + " is also an output")
	}
	holdsContent := report != nil && report.Size() > 0 && !atomicfile.IsStream(c.Report)
	if holdsContent && !c.Force && !isReport(c.Report) {
		return outdir.Update{File: outdir.File{Path: c.Report}, State: outdir.Foreign}.Refusal()
	}
	return nil
}

func isSamePath(a, b string) bool {
	if filepath.Base(a) != filepath.Base(b) {
		return false
	}
	a, _ = filepath.Abs(a)
	b, _ = filepath.Abs(b)
	return a == b
}

func overwrites(path string) error {
	return dag.Errorf(dag.Pos{File: path}, "overwrites-source", "this is a source, and is never overwritten").
		WithRemedy("Write to another place.")
}

// protectSupporting refuses to overwrite the sources that route cannot know of:
// what the DAGs were found to read.
func (c *conversion) protectSupporting() error {
	read := c.supportingFiles()
	if read.has(c.Report) {
		return overwrites(c.Report)
	}
	for _, f := range c.files {
		if len(read) > 0 && read.has(f.destination) {
			return overwrites(f.destination)
		}
	}
	return nil
}

func (c *conversion) supportingFiles() fileSet {
	read := fileSet{}
	for _, f := range c.files {
		for _, path := range f.supporting {
			info, _ := os.Stat(f.source.folder.display(path))
			read.add(info)
		}
	}
	return read
}

// A fileSet knows a file under any of its names.
type fileSet map[[2]int64][]fs.FileInfo

func (s fileSet) key(info fs.FileInfo) [2]int64 {
	return [2]int64{info.Size(), info.ModTime().UnixNano()}
}

func (s fileSet) add(info fs.FileInfo) {
	if info != nil {
		s[s.key(info)] = append(s[s.key(info)], info)
	}
}

func (s fileSet) has(path string) bool {
	info, err := os.Stat(path)
	return err == nil && slices.ContainsFunc(s[s.key(info)], func(known fs.FileInfo) bool { return os.SameFile(known, info) })
}

// isReport reports whether a file is a report that dagmorph wrote.
func isReport(path string) bool {
	start := bytes.ReplaceAll(outdir.Head(path), []byte("\r"), nil)
	return bytes.HasPrefix(start, []byte("{\n  \"version\": 1,\n  \"files\":")) ||
		IsPage(path) && bytes.Contains(start, []byte("<title>"+titlePrefix))
}
