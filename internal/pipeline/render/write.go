package render

import (
	"context"
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"github.com/dagmorph/dagmorph/dag"
)

// Write puts files into a folder, and follows no link that leads out of it. All
// are written under other names before the first is renamed, so an interrupt or
// a full disk leaves what was there.
func Write(ctx context.Context, dir string, files []File) error {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return unwritable(dir, err)
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return unwritable(dir, err)
	}
	defer root.Close()

	var drafts []string
	defer func() {
		for _, draft := range drafts {
			root.Remove(draft)
		}
	}()
	for _, f := range files {
		if err := ctx.Err(); err != nil {
			return err
		}
		draft := path.Join(path.Dir(f.Path), ".dagmorph-"+rand.Text())
		drafts = append(drafts, draft)
		err := root.MkdirAll(path.Dir(f.Path), 0o777)
		if err == nil {
			err = root.WriteFile(draft, []byte(f.Content), 0o666)
		}
		if err != nil {
			return unwritable(filepath.Join(dir, f.Path), err)
		}
	}
	for _, f := range files {
		if err := root.Rename(drafts[0], f.Path); err != nil {
			return unwritable(filepath.Join(dir, f.Path), err)
		}
		drafts = drafts[1:]
	}
	return nil
}

func unwritable(path string, err error) error {
	// The causes name the draft, which would only confuse.
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		err = cause.Err
	} else if cause, ok := errors.AsType[*os.LinkError](err); ok {
		err = cause.Err
	}
	return dag.Errorf(dag.Pos{}, "unwritable", "cannot write %s: %v", path, err).WithRemedy("Make room there, or choose another folder.")
}
