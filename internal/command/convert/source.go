package convert

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/era"
	"github.com/dagmorph/dagmorph/internal/airflow/migrate"
	"github.com/dagmorph/dagmorph/internal/lang/python/pyfile"
	"github.com/dagmorph/dagmorph/internal/lang/python/syntax"
)

// A folder is a DAG folder. Nothing outside it and its plugins can be read through it.
type folder struct {
	root    *os.Root
	files   *snapshot // of root
	plugins *snapshot // or nil
	name    string    // as the user would write it
	census  census    // taken when it is first needed

	programOnce sync.Once
	program     *migrate.Program
}

// A source is one file to convert or to carry along.
type source struct {
	folder *folder
	path   string // within the folder, with slashes
	name   string // in the report
	target string // within the output folder
	info   fs.FileInfo

	named   bool // on the command line, rather than found in a folder
	ignored bool // by .airflowignore
	exposed bool // ignored by Airflow 2, and not by Airflow 3

	problems dag.Diagnostics // met while finding it
	tree     *syntax.File    // held from findSigns until its reading, which would otherwise parse it again
	signs    era.Signs       // of its version of Airflow
	reading  *reading        // while it is being rewritten
}

func (s *source) isPython() bool { return s.named || path.Ext(s.path) == ".py" }

// mayBeDAGFile reports whether Airflow looks into the file for DAGs.
func (s *source) mayBeDAGFile() bool { return s.isPython() && !s.ignored }

// file loads the source, which is about to be parsed and so is held to a limit.
func (s *source) file(limit int) (*pyfile.File, error) {
	if s.info.Size() > int64(limit) {
		return nil, tooLarge(s.pos().File, limit)
	}
	file, err := s.folder.files.file(s.path)
	if err != nil {
		return nil, unreadable(s.pos().File, err)
	}
	return file, nil
}

// read returns a copy of the source's content, within a limit.
func (s *source) read(limit int) ([]byte, error) {
	file, err := s.file(limit)
	if err != nil {
		return nil, err
	}
	return []byte(file.Content()), nil
}

// size returns the source's length in bytes, or 0 if it was not found.
func (s *source) size() int64 {
	if s.info == nil {
		return 0
	}
	return s.info.Size()
}

func (s *source) pos() dag.Pos { return dag.Pos{File: s.folder.display(s.path)} }

func (f *folder) display(path string) string { return filepath.Join(f.name, filepath.FromSlash(path)) }

// A finder lists the sources that paths name.
type finder struct {
	dagFolder string      // or "" to work it out for each path
	airflow   int         // the target's major version
	output    fs.FileInfo // a folder to leave out, or nil

	folders map[string]*folder
	sources []*source
	nested  bool // the output lies within a folder of sources
}

func (f *finder) close() {
	for _, folder := range f.folders {
		folder.root.Close()
		if folder.plugins != nil {
			folder.plugins.root.Close()
		}
	}
}

func (f *finder) addAll(paths []string) error {
	for _, path := range paths {
		if err := f.add(path, len(paths) == 1); err != nil {
			return err
		}
	}
	return nil
}

// add finds the sources at a path. With others beside it, a folder keeps its
// name in the output, as with cp.
func (f *finder) add(given string, alone bool) error {
	info, err := os.Stat(given)
	if err != nil {
		return unreadable(given, err)
	}
	if !info.IsDir() && !info.Mode().IsRegular() {
		return unreadable(given, errors.New("it is neither a file nor a folder"))
	}
	in, within, err := f.locate(given, info.IsDir())
	if err != nil {
		return err
	}
	if !info.IsDir() {
		f.sources = append(f.sources, &source{
			folder: in, path: within, name: filepath.ToSlash(given), target: filepath.Base(given),
			info: info, named: true,
		})
		return nil
	}
	prefix := ""
	if absolute, err := filepath.Abs(given); err == nil && !alone {
		prefix = filepath.Base(absolute)
	}
	var ig ignorer
	if dir := "."; within != dir {
		for name := range strings.SplitSeq(within, "/") {
			ig, _ = ig.enter(in, dir, f.airflow)
			dir = path.Join(dir, name)
			ig = ig.at(dir, true)
		}
	}
	ig.ignored, ig.inAirflow2.ignored = false, false // it was asked for by name
	f.walk(in, within, prefix, ig, []fs.FileInfo{info})
	return nil
}

// locate returns the DAG folder of a path, and the path within it.
func (f *finder) locate(given string, isDir bool) (*folder, string, error) {
	if link, err := os.Lstat(given); err == nil && link.Mode()&fs.ModeSymlink != 0 && !isDir && f.dagFolder == "" {
		if given, err = filepath.EvalSymlinks(given); err != nil {
			return nil, "", unreadable(given, err)
		}
	}
	name := f.dagFolder
	if name == "" && isDir {
		name = dagFolderAround(given)
	} else if name == "" {
		name = dagFolderAround(filepath.Dir(given))
	}
	from, err1 := filepath.Abs(name)
	to, err2 := filepath.Abs(given)
	within, err3 := filepath.Rel(from, to)
	if errors.Join(err1, err2, err3) != nil || !filepath.IsLocal(within) {
		return nil, "", UsageError(given + " does not lie within --dag-folder " + name)
	}
	if f.folders[name] == nil {
		root, err := os.OpenRoot(name)
		if err != nil {
			return nil, "", unreadable(name, err)
		}
		if f.folders == nil {
			f.folders = map[string]*folder{}
		}
		in := &folder{root: root, files: &snapshot{root: root}, plugins: openPlugins(name), name: name}
		if in.plugins != nil {
			in.name = filepath.Join(name, "..", "dags") // as the reader will spell it
		}
		f.folders[name] = in
	}
	return f.folders[name], filepath.ToSlash(within), nil
}

// dagFolderAround returns the nearest folder named "dags" that holds dir, or else dir.
func dagFolderAround(dir string) string {
	absolute, _ := filepath.Abs(dir)
	for up := filepath.Clean(dir); absolute != filepath.Dir(absolute); up = filepath.Join(up, "..") {
		if filepath.Base(absolute) == "dags" {
			return up
		}
		absolute = filepath.Dir(absolute)
	}
	return dir
}

// walk adds the files below dir in order of name. It follows links that stay
// within the DAG folder; above holds the folders on the way, to see a loop.
func (f *finder) walk(in *folder, dir, target string, ig ignorer, above []fs.FileInfo) {
	entries, err := fs.ReadDir(in.root.FS(), dir)
	if err != nil {
		f.sources = append(f.sources, &source{folder: in, path: dir, name: path.Clean(target), problems: dag.Diagnostics{unreadable(in.display(dir), err)}})
		return
	}
	ig, ruleProblems := ig.enter(in, dir, f.airflow)
	for _, entry := range entries {
		s := &source{folder: in, path: path.Join(dir, entry.Name()), target: path.Join(target, entry.Name())}
		s.name = s.target
		s.info, err = in.root.Stat(s.path)
		switch {
		case err != nil && (ig.at(s.path, true).ignored || strings.HasPrefix(entry.Name(), ".#")):
			continue // such as the link by which Emacs locks a file
		case err != nil && entry.Type()&fs.ModeSymlink == 0:
			s.problems = dag.Diagnostics{unreadable(s.pos().File, err)}
		case err != nil:
			s.problems = dag.Diagnostics{dag.Errorf(s.pos(), "bad-link", "the link is absolute, or leads nowhere or out of the DAG folder").
				WithRemedy("Put the file itself here, list the link in .airflowignore, or name a folder that holds both with --dag-folder.")}
		case !s.info.IsDir():
			if !s.info.Mode().IsRegular() || path.Ext(s.path) == ".pyc" {
				continue
			}
			here := ig.at(s.path, false)
			s.ignored, s.exposed = here.ignored, here.inAirflow2.ignored && !here.ignored
			if entry.Name() == ignoreFile {
				s.problems = ruleProblems
			}
		case f.output != nil && os.SameFile(s.info, f.output):
			f.nested = true
			continue
		default:
			if !isLitter(in, s.path) && !slices.ContainsFunc(above, func(dir fs.FileInfo) bool { return os.SameFile(dir, s.info) }) {
				f.walk(in, s.path, s.target, ig.at(s.path, true), append(slices.Clip(above), s.info))
			}
			continue
		}
		f.sources = append(f.sources, s)
	}
}

// isLitter reports whether a folder is a tool's rather than the user's.
func isLitter(in *folder, dir string) bool {
	if name := path.Base(dir); strings.HasPrefix(name, ".") || name == "__pycache__" {
		return true
	}
	_, err := in.root.Stat(path.Join(dir, "pyvenv.cfg"))
	return err == nil
}

func unreadable(path string, err error) dag.Diagnostic {
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		err = cause.Err
	}
	return dag.Errorf(dag.Pos{File: path}, "unreadable", "cannot read it: %v", err).
		WithRemedy("Check the path and its permissions.")
}

// defaultFileSize is the reader's, which holds for the other files that we parse too.
const defaultFileSize = 64 << 20

func tooLarge(path string, limit int) dag.Diagnostic {
	return dag.Errorf(dag.Pos{File: path}, "limit", "the file is larger than the limit of %d bytes", limit).
		WithRemedy("Raise it with --limit file-size=N.")
}
