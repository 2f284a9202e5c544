// Package assess is the work behind `dagmorph assess`: it tells what a repository runs
// on which platform, and what stands in the way of each target.
//
// All that it says of a target comes from a trial of the conversion itself.
package assess

import (
	"context"
	"iter"
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/command/convert"
	"github.com/dagmorph/dagmorph/internal/platform/passes"
	"github.com/dagmorph/dagmorph/templates"
)

// Options describes an assessment.
type Options struct {
	// Options says what to read and how, as for [convert.Try]. Its Report is the page, if any.
	convert.Options
	Rules string // the path of the rule file to write, or ""
	// From names the sources to try. Without it they are EMR's or, if no DAG is on those, all that are found.
	From []string
}

// A Result is what a conversion to one target makes of a DAG.
type Result string

// The results.
const (
	Converts Result = "converts"
	Warns    Result = "warns"
	Refused  Result = "refused"
)

// An Assessment is what is known of a repository.
type Assessment struct {
	options   Options
	sources   []string // those that are tried
	targets   []string
	reports   []*convert.Report // by target
	subjects  []*subject
	causes    []*cause
	wrappers  []*wrapper
	inventory inventory
	tests     int // the files of tests, which are left out
}

// A subject is a DAG, or a file that cannot be read.
type subject struct {
	convert.Outcome          // for the first target
	sources         []string // those that are tried
	tasks           []task
	// ways holds how it reaches each of its platforms.
	ways    map[string][]way
	results map[string]Result // by target
	blocks  []string          // the codes of the errors that it has for some target
}

func (s *subject) name() string {
	if s.Source == nil {
		return s.File.Path
	}
	return s.Source.Header().Name
}

// nodes yields its tasks, and those of its SubDAGs, each with its id in the whole.
func (s *subject) nodes() iter.Seq2[string, dag.Node] {
	return func(yield func(string, dag.Node) bool) {
		for _, g := range s.Graphs() {
			for _, n := range g.Nodes() {
				if !yield(s.idOf(g, n), n) {
					return
				}
			}
		}
	}
}

// idOf puts the name of a SubDAG, without that of its parent, before the id of its task.
func (s *subject) idOf(g *dag.Graph, n dag.Node) string {
	if g == s.Source {
		return n.ID
	}
	return strings.TrimPrefix(g.Header().Name, s.name()+".") + "." + n.ID
}

// A subjectKey is the same for a subject's outcome in each report.
type subjectKey struct {
	dir, path string
	graph     *dag.Graph
}

func keyOf(o convert.Outcome) subjectKey {
	project, path := o.File.Project()
	return subjectKey{project.Dir, path, o.Source}
}

// Run assesses the files, and writes nothing.
func Run(ctx context.Context, o Options) (*Assessment, error) {
	a, err := try(ctx, o)
	if err != nil || o.From != nil || len(a.dags(isOnSource)) > 0 {
		return a, err
	}
	o.From = a.untried()
	if o.From == nil {
		return a, nil
	}
	return try(ctx, o)
}

// untried returns the sources that some DAG reaches, and that are not tried.
func (a *Assessment) untried() (names []string) {
	for _, p := range a.platforms() {
		if !slices.Contains(a.sources, p.Name) && slices.Contains(passes.SourceNames(), p.Name) {
			names = append(names, p.Name)
		}
	}
	return names
}

func try(ctx context.Context, o Options) (*Assessment, error) {
	a := &Assessment{options: o, inventory: inventory{}}
	sources, err := passes.From(passes.Config{}, o.From, "")
	if err != nil {
		return nil, err
	}
	for _, s := range sources {
		a.sources = append(a.sources, s.Name)
	}
	var tried []*convert.Template
	for _, builtin := range templates.All() {
		others := slices.DeleteFunc(slices.Clone(a.sources), func(name string) bool { return name == builtin.Name })
		if builtin.Name == templates.Identity || len(others) == 0 {
			continue
		}
		template, err := convert.LoadTemplate(builtin.Name, "", convert.TemplateOptions{From: others})
		if err != nil {
			return nil, err
		}
		a.targets = append(a.targets, builtin.Name)
		tried = append(tried, template)
	}
	trial, err := convert.Try(ctx, o.Options, tried)
	if err != nil {
		return nil, err
	}
	defer trial.Close()
	if err := trial.Protect(o.Rules); err != nil {
		return nil, err
	}
	a.reports, a.tests = trial.Reports, trial.Tests
	subjects := a.gatherSubjects()
	a.gatherCauses(subjects)
	a.survey(ctx)
	return a, ctx.Err()
}

// gatherSubjects lists the DAGs, the DAG files that are not read, and any other file that is refused.
func (a *Assessment) gatherSubjects() map[subjectKey]*subject {
	subjects := map[subjectKey]*subject{}
	for i, report := range a.reports {
		for _, o := range report.Outcomes {
			key := keyOf(o)
			if subjects[key] == nil {
				if o.IsSupport() && o.Status != convert.Refused {
					continue
				}
				subjects[key] = a.newSubject(o)
			}
			subjects[key].note(a.targets[i], o)
		}
	}
	return subjects
}

func (a *Assessment) newSubject(o convert.Outcome) *subject {
	s := &subject{Outcome: o, sources: a.sources, tasks: []task{}, ways: map[string][]way{}, results: map[string]Result{}, blocks: []string{}}
	for _, target := range a.targets {
		s.results[target] = Refused // a conversion lists no DAG that comes after a fault of ours in its file
	}
	a.subjects = append(a.subjects, s)
	return s
}

func (s *subject) note(target string, o convert.Outcome) {
	switch {
	case o.Status == convert.Refused:
		s.results[target] = Refused
	case o.Warns():
		s.results[target] = Warns
	default:
		s.results[target] = Converts
	}
	for _, d := range slices.Concat(o.Diagnostics, o.Inherited) {
		if d.Severity == dag.Error && !slices.Contains(s.blocks, d.Code) {
			s.blocks = append(s.blocks, d.Code)
		}
	}
}

// dags returns the subjects that are DAGs or DAG files, and pass a test.
func (a *Assessment) dags(test func(*subject) bool) []*subject {
	return slices.DeleteFunc(slices.Clone(a.subjects), func(s *subject) bool { return s.IsSupport() || !test(s) })
}

func isUnread(s *subject) bool { return s.Source == nil }
