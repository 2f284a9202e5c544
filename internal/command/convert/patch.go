package convert

import (
	"bytes"
	"os"
	"path/filepath"

	"github.com/rogpeppe/go-internal/diff"

	"github.com/dagmorph/dagmorph/internal/files/outdir"
)

// printPatch prints how each output differs from its source, in the form that git apply takes.
func (c *conversion) printPatch() error {
	var patch bytes.Buffer
	for _, f := range c.files {
		if f.Status == Refused || f.output == nil {
			continue
		}
		source, err := f.source.read(c.fileSize())
		if err != nil {
			return err
		}
		name := patchName(f.source.pos().File)
		// The first line names the command, which is not git.
		_, hunks, _ := bytes.Cut(diff.Diff("a/"+name, source, "b/"+name, f.output), []byte("\n"))
		patch.Write(hunks)
	}
	if _, err := c.Stdout.Write(patch.Bytes()); err != nil {
		return outdir.Unwritable(err)
	}
	return nil
}

// patchName returns a path from the working directory, where it has one.
func patchName(path string) string {
	if dir, err := os.Getwd(); err == nil && filepath.IsAbs(path) {
		if relative, err := filepath.Rel(dir, path); err == nil {
			path = relative
		}
	}
	return filepath.ToSlash(filepath.Clean(path))
}
