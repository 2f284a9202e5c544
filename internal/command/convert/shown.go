package convert

import (
	"context"
	"io/fs"
	"math"
	"path"
	"path/filepath"
	"slices"
	"sync"
	"testing/fstest"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/dagfile"
	"github.com/dagmorph/dagmorph/internal/airflow/reader"
	"github.com/dagmorph/dagmorph/internal/command/excerpt"
	"github.com/dagmorph/dagmorph/internal/lang/python/pyfile"
)

// This file reads what the page shows. What that says of an output comes from reading
// the output itself, and so cannot differ from what was written.

// shownFiles holds each version of each file once, for all the targets.
type shownFiles struct {
	mu      sync.Mutex
	files   map[[2]string]*excerpt.File // by name and content
	sources sync.Map                    // the verbatim graphs of each *source
}

func newShownFiles() *shownFiles {
	return &shownFiles{files: map[[2]string]*excerpt.File{}}
}

func (s *shownFiles) file(ctx context.Context, name string, content []byte) *excerpt.File {
	s.mu.Lock()
	defer s.mu.Unlock()
	key := [2]string{name, string(content)}
	if s.files[key] == nil {
		s.files[key] = excerpt.Parse(ctx, name, content)
	}
	return s.files[key]
}

// A shownPair is a file and its modules, as they are and as they are written.
type shownPair struct {
	before, after   []*excerpt.File
	source, written map[string]*dag.Graph // by id
}

func (c *conversion) fill(ctx context.Context, pair *shownPair, f *File, shown *shownFiles) {
	project, _ := f.Project()
	for _, within := range f.shownPaths() {
		name := f.source.folder.display(within)
		content, ok := project.read(name, c.fileSize())
		if !ok {
			continue
		}
		pair.before = append(pair.before, shown.file(ctx, name, content))
		if output := c.outputAt(name); output != nil {
			content = output
		}
		if f.Status != Refused {
			pair.after = append(pair.after, shown.file(ctx, name, content))
		}
	}
	if len(f.rewrites) == 0 {
		return
	}
	options := c.Reading
	options.Airflow, options.SourceAirflow, options.Verbatim = c.Airflow, c.sourceAirflow(f), true
	options.Assume = f.source.folder.respelled(options.Assume)
	graphs, known := shown.sources.Load(f.source)
	if !known {
		graphs = f.source.graphsIn(ctx, project, options, pair.before)
		shown.sources.Store(f.source, graphs)
	}
	pair.source = graphs.(map[string]*dag.Graph)
	if f.Status != Refused {
		project.FS = outputs{project, c}
		pair.written = f.source.graphsIn(ctx, project, pair.forOutput(options), pair.after)
	}
}

// shownPaths returns those of the file, of its modules, and of those that its errors name.
func (f *File) shownPaths() []string {
	if !f.source.isPython() {
		return nil
	}
	paths := []string{f.source.path}
	others := slices.Clone(f.supporting)
	for _, d := range f.Diagnostics {
		if within, err := filepath.Rel(f.source.folder.name, d.Pos.File); err == nil && d.Severity == dag.Error {
			others = append(others, filepath.ToSlash(within))
		}
	}
	for _, other := range others {
		if path.Ext(other) == ".py" && !slices.Contains(paths, other) {
			paths = append(paths, other)
		}
	}
	return paths
}

// forOutput adapts the options by which the source was read.
func (p *shownPair) forOutput(options reader.Options) reader.Options {
	options.SourceAirflow = 0 // an output for Airflow 2 may still have the imports of 1.10
	if options.Airflow == 3 {
		options.SourceAirflow = 3
	}
	// The limits are for what comes from outside, and the output may be larger.
	options.Limits.FileSize = math.MaxInt32
	options.Limits.Tasks = math.MaxInt32
	options.Limits.Steps = math.MaxInt
	assumed := map[dag.Pos]bool{}
	for at, truth := range options.Assume {
		if i := slices.IndexFunc(p.before, func(f *excerpt.File) bool { return f.Path == at.File }); i >= 0 {
			at.Line = excerpt.Follow(excerpt.Changes(p.before[i], p.after[i]), at.Line)
		}
		assumed[at] = truth
	}
	options.Assume = assumed
	return options
}

// graphsIn returns the DAGs that a project has at the source's path, or none if that
// cannot be read. The files are those that the page shows of it.
func (s *source) graphsIn(ctx context.Context, project Project, options reader.Options, files []*excerpt.File) map[string]*dag.Graph {
	_, name := s.project()
	options.Dir = project.Dir
	file, err := dagfile.Read(ctx, project.FS, name, options)
	if err != nil {
		return nil
	}
	// The reader makes up a name for a computed value that several tasks share.
	madeUp := map[string]dag.Value{}
	var spellOut func(v dag.Value) dag.Value
	spellOut = func(v dag.Value) dag.Value {
		symbol, ok := v.(dag.Symbol)
		if !ok || symbol.Module != "" {
			return nil
		}
		if _, known := madeUp[symbol.Name]; !known {
			madeUp[symbol.Name] = nil
			isWritten := slices.ContainsFunc(files, func(f *excerpt.File) bool { return f.HasName(symbol.Name) })
			if value, _ := file.Definition(symbol.Name); value != nil && !isWritten {
				madeUp[symbol.Name] = dag.Replace(value, spellOut)
			}
		}
		return madeUp[symbol.Name]
	}
	graphs := map[string]*dag.Graph{}
	for _, g := range file.DAGs {
		graphs[g.Header().Name] = replaceValues(g, spellOut)
	}
	return graphs
}

// replaceValues returns g after dag.Replace on its arguments and those of its tasks.
func replaceValues(g *dag.Graph, replace func(dag.Value) dag.Value) *dag.Graph {
	b := dag.Builder{Header: g.Header()}
	b.Header.Attrs = dag.Replace(b.Header.Attrs, replace).(dag.Dict)
	for _, n := range g.Nodes() {
		n.Attrs = dag.Replace(n.Attrs, replace).(dag.Dict)
		b.Add(n)
	}
	for e := range g.Edges() {
		b.AddEdge(e)
	}
	replaced, _ := b.Build() // it has the ids and the edges of a graph
	return replaced
}

// outputAt returns what is written for a file, or nil if that is not other than the source.
func (c *conversion) outputAt(name string) []byte {
	if f := c.byName[name]; f != nil {
		return f.output
	}
	return nil
}

// outputs is a project with the outputs of a conversion in the place of their sources.
type outputs struct {
	sources Project
	c       *conversion
}

func (o outputs) at(name string) []byte {
	return o.c.outputAt(filepath.Join(o.sources.Dir, filepath.FromSlash(name)))
}

func (o outputs) Open(name string) (fs.File, error) {
	if output := o.at(name); output != nil {
		return fstest.MapFS{name: {Data: output}}.Open(name)
	}
	return o.sources.Open(name)
}

// Held implements [pyfile.FS].
func (o outputs) Held(name string) *pyfile.File {
	if o.at(name) != nil {
		return nil
	}
	return o.sources.Held(name)
}
