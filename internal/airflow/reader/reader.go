package reader

import (
	"cmp"
	"context"
	"io/fs"
	"path"
	"path/filepath"
	"slices"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/model"
	"github.com/dagmorph/dagmorph/internal/lang/python/eval"
	"github.com/dagmorph/dagmorph/internal/lang/python/syntax"
)

// Options is airflow.ReadOptions.
type Options struct {
	Vars, Variables, Environment map[string]string
	VarDefaults                  bool
	Assume                       map[dag.Pos]bool
	Airflow, SourceAirflow       int
	Dir                          string
	Verbatim                     bool
	Limits                       Limits

	// Like, if it is not nil, makes the reading take the inputs that an earlier one took. Such a
	// reading serves to compare graphs and to answer questions, so it does not describe the
	// user's code: its nodes have no Code, its headers no Uses, and its Source no Tasks.
	Like *Premises
	// Suffice, if it is not nil, is shown the skeletons of the DAGs: graphs whose nodes have
	// only ids, trigger rules and positions. If it reports true, the Result has those, with their sites.
	Suffice func(skeletons []*dag.Graph) bool
}

// Limits is airflow.ReadLimits.
type Limits struct{ FileSize, Nesting, Steps, ValueSize, Tasks int }

// Unless a number of steps is set, the budget grows with the file and its tasks.
// So an endless loop is refused quickly, and a large DAG is not. Such a loop may
// make tasks too, so only the first of those that the limit allows add steps.
const (
	baseSteps    = 10_000_000
	stepsPerTask = 2_000
	defaultTasks = 240_000
)

// paidTasks returns how many tasks add to the budget of steps.
func (l Limits) paidTasks() int { return max(l.Tasks, defaultTasks) / 16 }

func (l Limits) orDefaults() Limits {
	return Limits{
		FileSize: cmp.Or(l.FileSize, 64<<20), Nesting: cmp.Or(l.Nesting, 200), Steps: l.Steps,
		ValueSize: cmp.Or(l.ValueSize, 1<<24), Tasks: cmp.Or(l.Tasks, defaultTasks),
	}
}

// A Result is what a file holds.
type Result struct {
	DAGs        []*dag.Graph
	Diagnostics dag.Diagnostics
	Supporting  []string
	Source      *model.Source
	Premises    *Premises
	IsSkeleton  bool // see Options.Suffice
	// OldHandlers holds the blocks that ask for a Variable as the file loads, and catch only Airflow 2's error for one that is not set.
	OldHandlers []dag.Pos

	thread    *eval.Thread
	workflows map[string]*workflow // by id
	builder   *graphBuilder
	relics    []Relic
	fileName  func(path string) string
}

// A reader holds the state of one evaluation of a file.
type reader struct {
	Options
	*Premises
	fsys fs.FS
	t    *eval.Thread
	path string
	name string       // of that file, as positions have it
	main *eval.Module // nil until it has been evaluated

	secret          map[string]bool       // the Variables taken that hold secrets
	consulted       map[input]bool        // the inputs taken that the file has asked for
	optional        map[input]bool        // those without which it goes on, by the first time that it asks
	tried           map[input]bool        // those among them that it asks for within a try
	assumedSuccess  bool                  // of some try statement
	stored          map[string]eval.Clock // when it first sets each Variable
	seeded          map[string]bool       // the Variables that it sets if they are not set
	optionalImports map[string]dag.Pos    // where it tries to import each library that it can do without
	met             map[dag.Pos]bool      // the lines of Assume that hold a condition
	settled         map[string]bool       // those that were needed, in words
	plugins         []pluginFile          // nil until one is looked for
	fromPlugins     map[string]dag.Symbol // as in model.Source
	toldVersion     bool                  // the file has been told the version of Airflow
	era             evidence

	classes     map[string]*class      // the library's, by canonical name
	heirs       map[*eval.Class]*class // the user's
	workflows   []*workflow
	tasks       []*task
	records     []*record
	relics      []Relic
	oldHandlers []dag.Pos            // as in Result
	commented   map[syntax.Stmt]bool // the statements whose comments a task has taken

	// The open with statements, innermost last.
	openWorkflows []*workflow
	openGroups    []*group
	openSetups    []*setupScope
	spans         [][2]eval.Clock // when some DAG was open

	lastEdge      eval.Clock              // when an edge was last made
	bound         map[string]eval.Value   // what the graphs' symbols without a module stand for
	exports       map[eval.Value]export   // how the graphs have each value
	unknowns      map[string][]eval.Value // the unknown ones among those, by that text; nil until asked for
	joinsUnknowns bool                    // one of those is a Concat
	used          map[eval.Value]bool     // what the graphs are computed from
	diagnostics   dag.Diagnostics
	reported      map[dag.Diagnostic]bool
}

// Read reads the file at path in the DAG folder fsys.
//
// It evaluates the file until its [Premises] suffice. An input is taken only once an
// evaluation has stopped without it, and a statement is passed over only if no input helps.
func Read(ctx context.Context, fsys fs.FS, path string, opts Options) (*Result, error) {
	opts.Limits = opts.Limits.orDefaults()
	result, err := settle(ctx, fsys, path, opts, newPremises(opts.Like))
	if err == nil && opts.Like == nil {
		result.checkOwnVersion(ctx, fsys, path, opts)
	}
	return result, err
}

// settle is Read, starting from premises that it adds to.
func settle(ctx context.Context, fsys fs.FS, path string, opts Options, premises *Premises) (*Result, error) {
	var best *Result // it may treat some of the user's modules as libraries
	for round := 1; ; round++ {
		if round%maxSurveys == 0 {
			newReader(opts, path, premises).takeAhead(ctx, fsys)
		}
		r := newReader(opts, path, premises)
		result, refusal := r.read(ctx, fsys, nil)
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		stops := r.stops(refusal)
		if r.takeInputs(stops) || r.tryAirflow3(refusal) {
			continue
		}
		best = cmp.Or(result, best)
		if premises.passOver(stops) {
			continue
		}
		if best != nil {
			best.Diagnostics = r.withoutSecrets(best.Diagnostics)
			return best, nil
		}
		return nil, r.withoutSecrets(r.explainAll(ctx, refusal))
	}
}

func newReader(opts Options, path string, premises *Premises) *reader {
	return &reader{
		Options: opts, Premises: premises, path: path, name: joinName(opts.Dir, path), era: evidence{given: opts.SourceAirflow},
		secret: map[string]bool{}, consulted: map[input]bool{}, optional: map[input]bool{}, tried: map[input]bool{}, stored: map[string]eval.Clock{},
		seeded: map[string]bool{}, optionalImports: map[string]dag.Pos{}, met: map[dag.Pos]bool{}, settled: map[string]bool{},
		classes: map[string]*class{}, heirs: map[*eval.Class]*class{}, tasks: make([]*task, 0, fewTasks),
		commented: map[syntax.Stmt]bool{}, reported: map[dag.Diagnostic]bool{},
	}
}

// read evaluates the file once. Unless guess is nil, that is a survey.
func (r *reader) read(ctx context.Context, fsys fs.FS, guess func(*eval.Refusal) bool) (result *Result, _ *eval.Refusal) {
	l := r.Limits
	r.t = eval.New(ctx, fsys, r, eval.Limits{
		FileSize: l.FileSize, Nesting: l.Nesting, ValueSize: l.ValueSize, Steps: cmp.Or(l.Steps, baseSteps), Elastic: l.Steps == 0,
	})
	defer r.t.Close()
	r.fsys = fsys
	r.t.PassOver = r.mayPassOver
	r.t.Guess = guess
	refusal := r.t.Do(func() {
		r.main = r.t.Run(r.path, importRoots(r.path))
		result = r.result()
	})
	return result, refusal
}

// importRoots returns where the modules that a file imports may lie. Airflow
// looks in the DAG folder, which may be any folder above the file, and in the
// folder of plugins beside that.
func importRoots(file string) []string {
	var roots []string
	for dir := path.Dir(file); dir != "." && dir != "/"; dir = path.Dir(dir) {
		roots = append(roots, dir)
	}
	roots = append(roots, ".")
	slices.Reverse(roots)
	for _, root := range roots {
		roots = append(roots, path.Join(root, "plugins"))
	}
	return roots
}

func (r *reader) result() *Result {
	for _, c := range r.records {
		c.check(r.t)
	}
	workflows, byID := r.discover()
	for _, w := range workflows {
		w.checkTags()
	}
	result := &Result{Premises: r.Premises, thread: r.t, workflows: byID, relics: r.relics, OldHandlers: r.oldHandlers, fileName: r.fileName}
	if r.Suffice != nil {
		if skeletons := r.skeletons(workflows); r.Suffice(skeletons) {
			result.DAGs, result.IsSkeleton = skeletons, true
			return result
		}
	}
	ex := newExporter(r, workflows)
	result.builder = newGraphBuilder(ex)
	for _, w := range workflows {
		result.DAGs = append(result.DAGs, result.builder.graph(w))
	}
	r.used = ex.used
	r.bound = ex.bound
	r.exports = ex.exports
	r.checkLibraryCalls()
	if len(workflows) > 0 {
		ex.keepEffects()
	}
	result.Source = ex.finish()
	result.Diagnostics = r.findings()
	result.Supporting = r.t.Files[1:]
	return result
}

// position returns a place in a module as diagnostics name it.
func (r *reader) position(pos eval.Pos) dag.Pos {
	if pos.Module == nil {
		return dag.Pos{File: r.name}
	}
	at := dag.Pos{File: r.fileName(pos.Module.Path)}
	if pos.Module.File != nil {
		at.Line, at.Column = pos.Module.File.Position(pos.Offset)
	}
	return at
}

// fileName returns how positions name a file in the DAG folder.
func (r *reader) fileName(path string) string {
	if path == r.path {
		return r.name
	}
	return joinName(r.Dir, path)
}

func joinName(dir, path string) string {
	if dir == "" {
		return path
	}
	return filepath.Join(dir, filepath.FromSlash(path))
}

// here returns the place being evaluated.
func (r *reader) here() dag.Pos { return r.position(r.t.Pos()) }

// findings returns the warnings and notes in order of place.
func (r *reader) findings() dag.Diagnostics {
	for _, refusal := range r.t.Unread {
		cause := r.explain(refusal)[0]
		r.report(dag.Notef(cause.Pos, "module-not-read", "this module is treated as a library: %s", cause.Message))
	}
	r.diagnostics = append(r.diagnostics, r.strayAssumptions()...)
	slices.SortStableFunc(r.diagnostics, func(a, b dag.Diagnostic) int {
		return cmp.Or(cmp.Compare(a.Pos.File, b.Pos.File), cmp.Compare(a.Pos.Line, b.Pos.Line))
	})
	return r.diagnostics
}

// report adds a finding, unless it has been made before about any task.
func (r *reader) report(d dag.Diagnostic) {
	key := d
	key.Node = ""
	if !r.reported[key] {
		r.reported[key] = true
		r.diagnostics = append(r.diagnostics, d)
	}
}
