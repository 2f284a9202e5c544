package reader

import (
	"context"
	"io/fs"
	"path"
	"path/filepath"
	"strings"
	"sync"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/lang/python/pyfile"
	"github.com/dagmorph/dagmorph/internal/lang/python/syntax"
	"github.com/dagmorph/dagmorph/internal/verdict/usage"
)

// A Folder surveys the files of a DAG folder without evaluating them, and so serves
// also for those that cannot be read. It parses each file once.
type Folder struct {
	ctx     context.Context
	fsys    fs.FS
	dir     string
	limits  Limits
	sources map[string]*syntax.File
	names   map[string]string        // of the files, as positions have them
	surveys map[string]*usage.Survey // by the folder of the DAG files, which decides where imports are found
}

// NewFolder returns the folder fsys, whose name in positions is dir.
func NewFolder(ctx context.Context, fsys fs.FS, dir string, limits Limits) *Folder {
	return &Folder{ctx, fsys, dir, limits.orDefaults(), map[string]*syntax.File{}, map[string]string{}, map[string]*usage.Survey{}}
}

// Survey returns the one that finds imports as a DAG file does.
func (f *Folder) Survey(file string) *usage.Survey {
	dir := path.Dir(file)
	if f.surveys[dir] == nil {
		roots := importRoots(file)
		f.surveys[dir] = usage.NewSurvey(unevaluated{f, roots, sync.OnceValue(func() []string { return f.pluginsIn(roots) })})
	}
	return f.surveys[dir]
}

// Source returns the module in a file, or nil.
func (f *Folder) Source(path string) *syntax.File {
	file, known := f.sources[path]
	if known {
		return file
	}
	if found := pyfile.Find(f.fsys, path, f.limits.FileSize); found != nil && found.Content() != "" {
		file, _ = found.Parse(f.ctx, syntax.Limits{Size: f.limits.FileSize, Depth: f.limits.Nesting})
	}
	f.sources[path] = file
	return file
}

// Provide makes a tree the module at a path, whatever the folder has there.
func (f *Folder) Provide(path string, module *syntax.File) { f.sources[path] = module }

// Script returns the text of a file, or "".
func (f *Folder) Script(path string) string { return readScript(f.fsys, path, f.limits.FileSize) }

// readScript returns the content of a file, or "" if it cannot be read within a limit.
func readScript(fsys fs.FS, path string, limit int) string {
	if file := pyfile.Find(fsys, path, limit); file != nil {
		return file.Content()
	}
	return ""
}

// pluginsIn returns the modules that may define a plugin, in those of the roots that are for plugins.
func (f *Folder) pluginsIn(roots []string) (paths []string) {
	for _, root := range roots {
		if path.Base(root) != "plugins" {
			continue
		}
		// What cannot be read offers nothing.
		_ = fs.WalkDir(f.fsys, root, func(name string, _ fs.DirEntry, _ error) error {
			if path.Ext(name) == ".py" && strings.Contains(f.Script(name), "AirflowPlugin") {
				paths = append(paths, name)
			}
			return nil
		})
	}
	return paths
}

// unevaluated is a usage.Host that knows no variable's value.
type unevaluated struct {
	*Folder
	roots   []string
	plugins func() []string
}

func (u unevaluated) Plugins() []string { return u.plugins() }

func (u unevaluated) Roots() []string { return u.roots }

func (unevaluated) Global(_, _ string) ([]usage.Definition, bool) { return nil, false }

func (u unevaluated) Position(path string, offset int) dag.Pos {
	if u.names[path] == "" {
		u.names[path] = filepath.Join(u.dir, filepath.FromSlash(path))
	}
	pos := dag.Pos{File: u.names[path]}
	if file := u.Source(path); file != nil {
		pos.Line, pos.Column = file.Position(offset)
	}
	return pos
}
