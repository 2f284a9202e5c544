package convert

import (
	"context"
	"fmt"
	"io/fs"
	"math"
	"path"
	"path/filepath"
	"slices"
	"sync"
	"testing/fstest"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/dag/airflow"
	"github.com/dagmorph/dagmorph/internal/excerpt"
	"github.com/dagmorph/dagmorph/internal/page"
	"github.com/dagmorph/dagmorph/transform/flow"
)

// This file prepares a conversion for the page. What that shows of an output comes from
// reading the output itself, and so cannot differ from what was written.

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

func (c *conversion) view(ctx context.Context, r *Report, shown *shownFiles) page.View {
	pairs := map[*File]*shownPair{}
	for _, o := range r.Outcomes {
		pairs[o.File] = &shownPair{}
	}
	c.each(ctx, func(f *File) {
		if pair := pairs[f]; pair != nil {
			c.fill(ctx, pair, f, shown)
		}
	})
	view := page.View{Target: c.Template.title, Overview: r.overview()}
	for _, o := range r.Outcomes {
		view.Entries = append(view.Entries, entryOf(o, pairs[o.File]))
	}
	return view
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
		graphs = f.source.graphsIn(ctx, project, options)
		shown.sources.Store(f.source, graphs)
	}
	pair.source = graphs.(map[string]*dag.Graph)
	if f.Status != Refused {
		project.FS = outputs{project, c}
		pair.written = f.source.graphsIn(ctx, project, pair.forOutput(options))
	}
}

// read returns the content of a file, by its name in positions, if that is within a limit.
func (p Project) read(name string, limit int) ([]byte, bool) {
	within, err := filepath.Rel(p.Dir, name)
	if err != nil {
		return nil, false
	}
	within = filepath.ToSlash(within)
	if info, err := fs.Stat(p, within); err != nil || !info.Mode().IsRegular() || info.Size() > int64(limit) {
		return nil, false
	}
	content, err := fs.ReadFile(p, within)
	return content, err == nil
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
func (p *shownPair) forOutput(options airflow.ReadOptions) airflow.ReadOptions {
	options.SourceAirflow = 0 // an output for Airflow 2 may still have the imports of 1.10
	if options.Airflow == 3 {
		options.SourceAirflow = 3
	}
	// The limits are for what comes from outside, and the output may be larger.
	options.Limits.FileSize, options.Limits.Tasks, options.Limits.Steps = math.MaxInt32, math.MaxInt32, math.MaxInt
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

// graphsIn returns the DAGs that a project has at the source's path, or none if that cannot be read.
func (s *source) graphsIn(ctx context.Context, project Project, options airflow.ReadOptions) map[string]*dag.Graph {
	_, name := s.project()
	options.Dir = project.Dir
	graphs := map[string]*dag.Graph{}
	if file, err := airflow.Read(ctx, project.FS, name, options); err == nil {
		for _, g := range file.DAGs {
			graphs[g.Header().Name] = g
		}
	}
	return graphs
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

func (o outputs) Open(name string) (fs.File, error) {
	if output := o.c.outputAt(filepath.Join(o.sources.Dir, filepath.FromSlash(name))); output != nil {
		return fstest.MapFS{name: {Data: output}}.Open(name)
	}
	return o.sources.Open(name)
}

func entryOf(o Outcome, pair *shownPair) page.Entry {
	e := page.Entry{
		Name: o.File.Path, Status: string(o.Status), State: string(o.Status), IsSupport: o.IsSupport(),
		Diagnostics: o.Diagnostics, Inherited: o.Inherited, Needs: o.File.Requires.needs(),
		Before: page.Side{Files: pair.before}, After: page.Side{Files: pair.after},
	}
	if o.Warns() && o.Status != Partial {
		e.State = "warns"
	}
	if o.Source == nil {
		return e
	}
	e.Name, e.Path, e.Result = o.Source.Header().Name, o.File.Path, o.rewrite.result
	e.Before.Graph = pair.source[e.Name]
	if o.Inherited != nil {
		e.Remark = fmt.Sprintf("A file is converted whole, so this DAG is refused for its neighbour %s. Mend that one, or move it to a file of its own.", o.culprit)
	}
	if o.Status == Refused {
		if o.rewrite.verdict == flow.Broken {
			e.Verdict = flow.Broken
		}
		return e
	}
	e.Verdict = o.rewrite.verdict
	if slices.ContainsFunc(o.Diagnostics, inlinesSubDAG) {
		e.Verdict = e.Verdict.And(flow.Waived)
	}
	e.After.Graph = pair.written[o.rewrite.target.Header().Name]
	switch {
	case slices.ContainsFunc(o.File.DAGs, func(d DAG) bool { return d.inlined && d.SourceID == e.Name }):
		e.Remark = "This SubDAG is now a task group of the DAG that ran it, which shows it as it is written."
	case e.After.Graph == nil:
		e.Remark = "The tasks are shown as the template left them, since the output could not be read for this page. Its code is as it is written."
	case o.Status == Unchanged && !slices.Equal(pair.before, pair.after):
		e.Remark = "The template has nothing to change in this DAG, but its code is edited, as for the chosen version of Airflow."
	}
	return e
}

func (r *Report) overview() *page.Overview {
	overview := &page.Overview{Needs: r.Requires.needs(), Diagnostics: r.Diagnostics}
	files, unread := map[*File]bool{}, 0
	for _, o := range r.Outcomes {
		if o.IsSupport() {
			continue
		}
		files[o.File] = true
		if o.Source == nil {
			unread++
		}
	}
	summary := "in " + count(len(files), "file")
	if unread > 0 {
		summary += fmt.Sprintf(", with one DAG counted for each that cannot be read (%d)", unread)
	}
	overview.Summary = []string{summary, r.Versions}
	for _, c := range r.Causes() {
		overview.Causes = append(overview.Causes, page.Cause{Subject: c.Wrapper, Findings: c.Findings, Entries: c.Outcomes})
	}
	return overview
}

func (r *Requirements) needs() []page.Needs {
	return slices.DeleteFunc([]page.Needs{
		{Kind: "Providers", Names: r.providersWithVersions()},
		{Kind: "Connections", Names: r.Connections},
		{Kind: "Variables", Names: r.Variables},
		{Kind: "Variables that have a default", Names: r.OptionalVariables},
	}, func(n page.Needs) bool { return len(n.Names) == 0 })
}
