// Package convert is the work behind `dagmorph convert`: it finds the files,
// rewrites them on all cores, links them to each other, and delivers the result.
// Nothing is written until every file has been converted or refused.
package convert

import (
	"cmp"
	"context"
	"io"
	"iter"
	"os"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/dagfile"
	"github.com/dagmorph/dagmorph/internal/airflow/era"
	"github.com/dagmorph/dagmorph/internal/airflow/reader"
	"github.com/dagmorph/dagmorph/internal/airflow/writer"
)

// Options describes a conversion.
type Options struct {
	Paths     []string // files and folders
	DAGFolder string   // or "" to work it out for each path
	Output    string   // a file or a folder, or "" for Stdout
	Stdout    io.Writer
	Report    string // a path that the caller will write, and that must be no source

	Template *Template
	Airflow  int // the major version to write for
	Reading  reader.Options

	Strict bool     // refuse a file that has a warning
	Allow  []string // the codes of the warnings that Strict lets pass
	Check  bool     // compare with the output instead of writing it
	Diff   bool     // print a patch of the sources to Stdout instead
	Force  bool     // replace outputs, and a report, that dagmorph did not write
	// Progress, if not nil, is called after each file, from any goroutine.
	Progress func(total int)
}

// A UsageError is a mistake in the [Options] rather than in the files.
type UsageError string

func (e UsageError) Error() string { return string(e) }

// A conversion is one call of Run.
type conversion struct {
	Options
	alone     bool // the one source is a file
	isTrial   bool // nothing is delivered
	hasPage   bool
	nested    bool // the output lies within a folder of sources
	files     []*File
	byName    map[string]*File // by the name in positions
	disputed  map[*File]bool   // the modules whose users need different edits
	signs     era.Signs        // of all of them
	waiting   atomic.Int64     // the bytes of the sources that wait for sumSigns
	functions writer.Functions
}

func (c *conversion) fileSize() int { return cmp.Or(c.Reading.Limits.FileSize, defaultFileSize) }

// Run converts the files. What goes wrong with one of them is in the report; the
// error is for what stops the whole, and then nothing has been written.
func Run(ctx context.Context, o Options) (*Report, error) {
	c := &conversion{Options: o, hasPage: IsPage(o.Report)}
	sources := finder{dagFolder: o.DAGFolder, airflow: o.Airflow}
	defer sources.close()
	if info, err := os.Stat(c.Output); err == nil && info.IsDir() {
		sources.output = info
	}
	if err := sources.addAll(c.Paths); err != nil {
		return nil, err
	}
	if err := c.plan(&sources); err != nil {
		return nil, err
	}
	convertAll(ctx, []*conversion{c})
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	others, err := c.deliver(ctx)
	if err != nil {
		return nil, err
	}
	if rules := o.Template.Rules; rules != nil {
		others = append(others, rules.Unused()...)
	}
	// The outputs are written, so it is too late to stop.
	return c.newReport(context.WithoutCancel(ctx), others, newShownFiles()), nil
}

// convertAll carries out conversions of the same sources, up to their delivery.
func convertAll(ctx context.Context, conversions []*conversion) {
	first := conversions[0]
	// A file leaves little but garbage, so the collector would run every few files.
	// Memory that is never touched costs nothing, and spaces its runs out.
	defer runtime.KeepAlive(make([]byte, min(len(first.files)/8, 64)<<20))
	rewriteAll(ctx, conversions)
	for _, c := range conversions {
		c.finish(ctx)
	}
}

// finish does what needs all the files to have been rewritten.
func (c *conversion) finish(ctx context.Context) {
	c.warnOfNamesakes()
	dags := indexDAGs(c.files, c.Template)
	c.each(ctx, func(f *File) {
		if f.read != nil {
			f.guard(func() error { return dags.link(ctx, f) })
			f.guard(func() error { return c.write(ctx, f) })
		}
	})
	c.checkJobs(ctx)
	c.enforceStrict()
	c.settleModules(ctx)
	c.adaptImported(ctx)
	c.checkUncopied(ctx)
	c.enforceStrict()
	c.checkNeeds(ctx)
	c.enforceStrict()
	c.each(ctx, func(f *File) { f.guard(func() error { return c.traceNames(ctx, f) }) })
}

// warnOfNamesakes warns each DAG file that holds or imports one of several functions
// which a rule has taken for one.
func (c *conversion) warnOfNamesakes() {
	if c.Template.Rules == nil {
		return
	}
	byFile := map[string]dag.Diagnostics{}
	for _, d := range c.Template.Rules.Ambiguous() {
		byFile[d.Pos.File] = append(byFile[d.Pos.File], d)
	}
	for _, f := range c.files {
		if len(f.DAGs) == 0 {
			continue
		}
		for _, path := range append([]string{f.source.path}, f.supporting...) {
			found := byFile[f.source.folder.display(path)]
			f.report(found...)
			if f.edit != nil { // it may be written again
				f.edit.diagnostics = append(f.edit.diagnostics, found...)
			}
		}
	}
}

// plan makes a file of each source, and gives it its destination.
func (c *conversion) plan(sources *finder) error {
	c.alone = len(c.Paths) == 1 && len(sources.sources) == 1 && sources.sources[0].named
	c.nested = sources.nested
	for _, s := range sources.sources {
		f := &File{Path: s.name, Status: Unchanged, source: s}
		f.report(s.problems...)
		c.files = append(c.files, f)
	}
	if err := c.route(); err != nil {
		return err
	}
	c.byName, c.disputed = map[string]*File{}, map[*File]bool{}
	for _, f := range c.files {
		c.byName[f.source.pos().File] = f
	}
	if !slices.ContainsFunc(sources.sources, func(s *source) bool { return s.isPython() || s.problems != nil }) {
		return dag.Errorf(dag.Pos{File: c.Paths[0]}, "no-dag", "the folder holds no Python file").WithRemedy("Name the folder of your DAG files.")
	}
	return nil
}

// each calls do for every file, on all cores, until ctx ends.
func (c *conversion) each(ctx context.Context, do func(*File)) {
	share(ctx, c.files, func(files iter.Seq[*File]) {
		for f := range files {
			do(f)
		}
	})
}

// share runs work on each core. Each item goes to the first that asks for one, until ctx ends.
func share[T any](ctx context.Context, items []T, work func(iter.Seq[T])) {
	var (
		next    atomic.Int64
		workers sync.WaitGroup
	)
	untaken := func(yield func(T) bool) {
		for i := next.Add(1) - 1; i < int64(len(items)) && ctx.Err() == nil; i = next.Add(1) - 1 {
			if !yield(items[i]) {
				return
			}
		}
	}
	for range min(runtime.GOMAXPROCS(0), len(items)) {
		workers.Go(func() { work(untaken) })
	}
	workers.Wait()
}

// enforceStrict refuses, if asked to, each file that has a warning. A waiver is one.
func (c *conversion) enforceStrict() {
	for _, f := range c.files {
		if i := slices.IndexFunc(f.Diagnostics, c.forbids); i >= 0 && f.Status != Refused {
			f.report(dag.Errorf(dag.Pos{}, "strict", "--strict refuses a file that has a warning").
				WithRemedy("Follow each warning's remedy, or accept its code, as with --allow %s.", f.Diagnostics[i].Code))
		}
	}
}

func (c *conversion) forbids(d dag.Diagnostic) bool {
	return c.Strict && d.Severity == dag.Warning && !slices.Contains(c.Allow, d.Code)
}

// Read reads one DAG file as a conversion would.
func Read(ctx context.Context, path, dagFolder string, options reader.Options) (*dagfile.File, error) {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return nil, UsageError(path + " is a folder; name one DAG file")
	}
	sources := finder{dagFolder: dagFolder}
	defer sources.close()
	if err := sources.add(path, true); err != nil {
		return nil, err
	}
	s := sources.sources[0]
	file, err := s.readDAGs(ctx, options)
	if err == nil && len(file.DAGs) == 0 {
		return nil, append(file.Diagnostics, noDAG(s))
	}
	return file, err
}
