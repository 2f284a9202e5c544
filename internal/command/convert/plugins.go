package convert

import (
	"context"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/dagfile"
	"github.com/dagmorph/dagmorph/internal/airflow/reader"
	"github.com/dagmorph/dagmorph/internal/lang/python/pyfile"
)

// openPlugins opens the folder "plugins" beside a DAG folder named "dags", from which
// Airflow imports too. It returns nil if there is none.
func openPlugins(dagFolder string) *snapshot {
	if absolute, _ := filepath.Abs(dagFolder); filepath.Base(absolute) != "dags" {
		return nil
	}
	root, err := os.OpenRoot(filepath.Join(dagFolder, "..", "plugins"))
	if err != nil {
		return nil
	}
	return &snapshot{root: root}
}

// withPlugins shows a DAG folder and the plugins beside it, and nothing else of the folder that holds both.
type withPlugins struct{ *folder }

// locate returns the folder of the two that has a path, or nil, and the path within it.
func (p withPlugins) locate(name string) (*snapshot, string) {
	top, rest, _ := strings.Cut(name, "/")
	switch top {
	case "dags":
		return p.files, path.Clean(rest)
	case "plugins":
		return p.plugins, path.Clean(rest)
	}
	return nil, ""
}

func (p withPlugins) Open(name string) (fs.File, error) {
	switch in, within := p.locate(name); {
	case !fs.ValidPath(name):
		return nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrInvalid}
	case in != nil:
		return in.Open(within)
	}
	return nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrNotExist}
}

// Held implements [pyfile.FS].
func (p withPlugins) Held(name string) *pyfile.File {
	if in, within := p.locate(name); in != nil && fs.ValidPath(name) {
		return in.Held(within)
	}
	return nil
}

// A Project is a DAG folder, with the plugins beside it if it has any.
type Project struct {
	fs.FS
	Dir string // its name in positions
}

// Held implements [pyfile.FS].
func (p Project) Held(name string) *pyfile.File { return pyfile.Held(p.FS, name) }

// read returns the content of a file, by its name in positions, if that is within a limit.
func (p Project) read(name string, limit int) ([]byte, bool) {
	within, err := filepath.Rel(p.Dir, name)
	if err != nil {
		return nil, false
	}
	file := pyfile.Find(p, filepath.ToSlash(within), limit)
	if file == nil {
		return nil, false
	}
	return []byte(file.Content()), true
}

// Project returns the project that holds a file, and the file's path there.
func (f *File) Project() (Project, string) { return f.source.project() }

func (s *source) project() (Project, string) {
	in := s.folder
	if in.plugins == nil {
		return Project{in.files, in.name}, s.path
	}
	return Project{withPlugins{in}, filepath.Join(in.name, "..")}, path.Join("dags", s.path)
}

// A reading is the DAGs of a source, or why it is refused.
type reading struct {
	file    *dagfile.File
	refusal dag.Diagnostics
}

// readDAGs reads a source, or returns a copy of the reading that it has. The paths of
// its supporting files start from the DAG folder, so those of plugins lead out of it.
func (s *source) readDAGs(ctx context.Context, options reader.Options) (*dagfile.File, error) {
	if s.reading == nil {
		project, name := s.project()
		options.Dir, options.Assume = project.Dir, s.folder.respelled(options.Assume)
		file, err := dagfile.Read(ctx, project.FS, name, options)
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		s.reading = &reading{file, dag.DiagnosticsOf(err)}
	}
	if s.reading.file == nil {
		return nil, slices.Clone(s.reading.refusal)
	}
	file := *s.reading.file
	file.DAGs, file.Diagnostics, file.Supporting = slices.Clone(file.DAGs), slices.Clone(file.Diagnostics), slices.Clone(file.Supporting)
	for i, name := range file.Supporting {
		file.Supporting[i] = s.folder.within(name)
	}
	return &file, nil
}

// within returns the path from the DAG folder to a file, as a reading names it.
func (f *folder) within(name string) string {
	if f.plugins == nil {
		return name
	}
	if inside, ok := strings.CutPrefix(name, "dags/"); ok {
		return inside
	}
	return "../" + name
}

// respelled returns assumptions with their files named as the folder's diagnostics name them.
func (f *folder) respelled(assumptions map[dag.Pos]bool) map[dag.Pos]bool {
	respelled := make(map[dag.Pos]bool, len(assumptions))
	for at, truth := range assumptions {
		from, _ := filepath.Abs(f.name)
		to, _ := filepath.Abs(at.File)
		if within, err := filepath.Rel(from, to); err == nil {
			at.File = f.display(within)
			respelled[at] = truth
		}
	}
	return respelled
}
