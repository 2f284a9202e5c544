package application

import (
	"cmp"
	"context"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/dag/pipeline"
)

// Templates returns a kind that works as "simple" does, on the templates at the
// top of fsys. Its config holds only the parameters.
func Templates(fsys fs.FS) Kind {
	return func(ctx context.Context, in *Instance) ([]pipeline.Component, error) {
		parameters, err := in.parameters()
		if err != nil {
			return nil, err
		}
		f := folder{Instance: in, files: fsys, shownAs: "<" + in.ApplicationID + ">", dir: ".", values: parameters}
		return f.components(ctx)
	}
}

// simple expands the folder of the project that template_path names.
func simple(ctx context.Context, in *Instance) ([]pipeline.Component, error) {
	const key = "template_path"
	parameters, err := in.parameters(key)
	if err != nil {
		return nil, err
	}
	name, _ := in.Config.Get(key).(dag.String)
	if name == "" {
		return nil, in.misconfigured(key, "the application %q has no template_path", in.ID).
			WithRemedy("Name the folder of its templates, from the project's root.")
	}
	rootPath := cmp.Or(in.expander.Root, defaultRoot(in.Origin.Pos.File))
	root, err := os.OpenRoot(rootPath) // which no link and no ".." can leave
	if err != nil {
		return nil, in.misconfigured(key, "cannot open the project's folder: %v", err).WithRemedy("Name it with --root.")
	}
	defer root.Close()
	for _, base := range bases(rootPath, in.Origin.Pos.File) {
		dir := join(base, string(name))
		if info, err := fs.Stat(root.FS(), dir); err == nil && info.IsDir() {
			f := folder{Instance: in, files: root.FS(), shownAs: rootPath, dir: dir, values: parameters}
			return f.components(ctx)
		}
	}
	shown, _ := filepath.Abs(rootPath)
	return nil, in.misconfigured(key, "the template_path %q is no folder within the project, %s", string(name), shown).
		WithRemedy("Correct it, or name the project's folder with --root. Neither .. nor a link may lead out of that folder.")
}

// join returns the path that a user's name stands for in a folder. An absolute
// name stays so, which makes it invalid in any fs.FS.
func join(dir, name string) string {
	name = strings.ReplaceAll(name, `\`, "/")
	if path.IsAbs(name) {
		return name
	}
	return path.Join(dir, name)
}

// defaultRoot returns the working directory if the file lies within it, and
// otherwise the file's folder.
func defaultRoot(file string) string {
	if _, ok := folderWithin(".", file); ok {
		return "."
	}
	return filepath.Dir(file)
}

// bases returns the folders from which a template_path may start: the root, then
// the one that holds the application's file, and those between, nearest first.
func bases(root, file string) []string {
	dirs := []string{"."}
	if dir, ok := folderWithin(root, file); ok {
		for ; dir != "."; dir = path.Dir(dir) {
			dirs = append(dirs, dir)
		}
	}
	return dirs
}

func folderWithin(root, file string) (string, bool) {
	root, _ = filepath.Abs(root)
	dir, _ := filepath.Abs(filepath.Dir(file))
	relative, err := filepath.Rel(root, dir)
	return filepath.ToSlash(relative), err == nil && filepath.IsLocal(relative)
}
