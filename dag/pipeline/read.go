package pipeline

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/files/textfile"
	"github.com/dagmorph/dagmorph/internal/files/yamlfile"
	"github.com/dagmorph/dagmorph/internal/pipeline/codec"
)

// ReadOptions are the options of [Read]. The zero value has the defaults.
type ReadOptions struct {
	// Root is the folder outside which a definition may name no file. The default
	// is the working directory if the path that is read lies within it, and
	// otherwise that path's own folder.
	Root string
	// MaxSize bounds the bytes of all definitions and their code together,
	// counting each use of a file or an alias. The default is 64 MiB.
	MaxSize int64
}

const defaultMaxSize = 64 << 20

// Read reads definitions from YAML files, and from the .yaml and .yml files
// below folders. A dataflow or component in a file of its own joins its data
// service or dataflow if that is read too, and a Partial one otherwise.
//
// Read checks only the form of the files; [Link] does the rest. If the error is
// a [dag.Diagnostics], the definitions hold what could be read, so that Link can
// add its findings. They must not be applied.
func Read(ctx context.Context, paths []string, options ReadOptions) (Definitions, error) {
	r := newReader(ctx, options)
	for _, path := range paths {
		r.root = realPath(cmp.Or(options.Root, defaultRoot(path)))
		r.readPath(path, true)
	}
	if err := ctx.Err(); err != nil {
		return Definitions{}, err
	}
	r.join()
	if len(r.Faults) == 0 && r.defs.Site == nil && len(r.defs.DataServices) == 0 {
		r.fault(dag.Errorf(dag.Pos{File: strings.Join(paths, ", ")}, "no-definitions", "there is no definition here").
			WithRemedy("Name a .yaml file that starts with \"version: 1\", or a folder of them."))
	}
	return r.defs, r.Faults.Err()
}

// ReadApplication reads a file that holds one application, under the keys
// "component" and "application". Its id is the file's name, less the extension.
func ReadApplication(ctx context.Context, path string, options ReadOptions) (*Application, error) {
	r := newReader(ctx, options)
	app := r.applicationFile(path, dag.Pos{File: path})
	if err := cmp.Or(ctx.Err(), r.Faults.Err()); err != nil {
		return nil, err
	}
	return app, nil
}

type reader struct {
	codec.Decoder
	ctx           context.Context
	root          string
	size, maxSize int64
	seen          map[string]bool // files and folders, by real path

	defs       Definitions
	dataflows  []DataService // each holds one dataflow from a file of its own
	components []DataService // likewise, one component
	unplaced   []dag.Pos     // applications that name no dataflow
	included   map[string]bool
}

func newReader(ctx context.Context, options ReadOptions) *reader {
	r := &reader{ctx: ctx, maxSize: cmp.Or(options.MaxSize, defaultMaxSize), seen: map[string]bool{}, included: map[string]bool{}}
	r.ReadCode = r.readCode
	return r
}

func (r *reader) fault(d dag.Diagnostic) { r.Faults = append(r.Faults, d) }

func (r *reader) stopped() bool { return r.size > r.maxSize || r.ctx.Err() != nil }

// realPath returns the absolute path without links, as far as the file exists.
func realPath(path string) string {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	if real, err := filepath.EvalSymlinks(path); err == nil {
		return real
	}
	return filepath.Join(realDir(path), filepath.Base(path))
}

func realDir(path string) string {
	if dir := filepath.Dir(path); dir != path {
		return realPath(dir)
	}
	return path
}

// within reports whether path, with its links followed, lies in a real folder.
func within(root, path string) bool {
	relative, err := filepath.Rel(root, realPath(path))
	return err == nil && filepath.IsLocal(relative)
}

func defaultRoot(path string) string {
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		path = filepath.Dir(path)
	}
	if within(realPath("."), path) {
		return "."
	}
	return path
}

// readPath reads a file or folder, once. It follows links, since a definition
// that was passed over would be deleted by the next apply.
func (r *reader) readPath(path string, named bool) {
	info, err := os.Stat(path)
	isDir := err == nil && info.IsDir()
	if extension := strings.ToLower(filepath.Ext(path)); !named && !isDir && extension != ".yaml" && extension != ".yml" {
		return
	}
	real := realPath(path)
	if r.seen[real] || r.stopped() {
		return
	}
	r.seen[real] = true
	if !isDir {
		for _, document := range r.parse(path, dag.Pos{File: path}) {
			r.document(document)
		}
		return
	}
	entries, err := os.ReadDir(path)
	if err != nil {
		r.fault(unreadable(dag.Pos{File: path}, path, err))
	}
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), ".") {
			r.readPath(filepath.Join(path, entry.Name()), false)
		}
	}
}

func unreadable(at dag.Pos, path string, err error) dag.Diagnostic {
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		err = cause.Err
	}
	return dag.Errorf(at, "unreadable", "cannot read %s: %v", printable(path), err)
}

func (r *reader) readFile(path string, at dag.Pos) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, unreadable(at, path, err)
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, max(r.maxSize-r.size+1, r.maxSize-r.size)))
	if err != nil {
		return nil, unreadable(at, path, err)
	}
	return data, r.charge(int64(len(data)), at)
}

func (r *reader) charge(bytes int64, at dag.Pos) error {
	r.size += bytes
	if r.size > r.maxSize {
		return dag.Errorf(at, "definition-size", "the definitions and their code exceed the limit of %d bytes", r.maxSize).
			WithRemedy("Apply fewer at a time, or raise the limit definition-size.")
	}
	return nil
}

// parse returns the documents of a file that was named at the given position.
func (r *reader) parse(path string, at dag.Pos) []codec.Input {
	data, err := r.readFile(path, at)
	var nodes []yamlfile.Node
	if err == nil {
		nodes, err = yamlfile.ParseAll(path, data)
	}
	var documents []codec.Input
	fromAliases := -int64(len(data))
	for _, n := range nodes {
		documents = append(documents, codec.YAMLInput(n))
		fromAliases += textSize(n)
	}
	if err == nil {
		err = r.charge(max(0, fromAliases), at)
	}
	r.Faults = append(r.Faults, dag.DiagnosticsOf(err)...)
	if r.stopped() || dag.DiagnosticsOf(err).Has(dag.Error) && !onlyRepeatedKeys(err) {
		return nil
	}
	return documents
}

// onlyRepeatedKeys reports whether a file is whole despite the error.
func onlyRepeatedKeys(err error) bool {
	for _, d := range dag.DiagnosticsOf(err) {
		if d.Code != "duplicate-key" {
			return false
		}
	}
	return true
}

func textSize(n yamlfile.Node) int64 {
	size := int64(len(n.Text()))
	for _, item := range n.Items() {
		size += textSize(item)
	}
	for _, e := range n.Entries() {
		size += int64(len(e.Key)) + textSize(e.Value)
	}
	return size
}

// locate returns the path of a file that a definition names, which must be a
// regular file within the root.
func (r *reader) locate(name string, at dag.Pos) (string, error) {
	path := filepath.FromSlash(strings.ReplaceAll(name, `\`, "/"))
	if !filepath.IsAbs(path) {
		path = filepath.Join(filepath.Dir(at.File), path)
	}
	if !within(r.root, path) {
		return "", dag.Errorf(at, "outside-root", "the file %q lies outside the project's folder, %s", name, r.root).
			WithRemedy("Move it there, or name a folder that holds both with --root.")
	}
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return "", unreadable(at, path, errors.New("it is not a regular file"))
	}
	return path, nil
}

// readCode returns the code in a file. Unless verbatim, it is the same whether
// or not an editor has added a byte order mark or changed the line endings.
func (r *reader) readCode(name string, verbatim bool, at dag.Pos) (string, error) {
	path, err := r.locate(name, at)
	if err != nil {
		return "", err
	}
	data, err := r.readFile(path, at)
	if err != nil || verbatim {
		return string(data), err
	}
	text, err := textfile.Decode(data)
	if err != nil || !utf8.ValidString(text) {
		return "", unreadable(at, path, errors.New("it is not UTF-8")).
			WithRemedy("Save it as UTF-8, or add \"verbatim: true\" to take its bytes as they are.")
	}
	return text, nil
}
