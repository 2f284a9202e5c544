package convert

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/catalog"
	"github.com/dagmorph/dagmorph/internal/airflow/migrate"
	"github.com/dagmorph/dagmorph/internal/airflow/model"
	"github.com/dagmorph/dagmorph/internal/airflow/writer"
	"github.com/dagmorph/dagmorph/internal/lockstep"
	"github.com/dagmorph/dagmorph/internal/platform/capacity"
	"github.com/dagmorph/dagmorph/internal/verdict/leftover"
	"github.com/dagmorph/dagmorph/match"
	"github.com/dagmorph/dagmorph/templates"
	"github.com/dagmorph/dagmorph/transform"
	"github.com/dagmorph/dagmorph/transform/flow"
)

// skippedFileSteps is the budget spent on a file that Airflow by default skips, such as a
// Spark job, in case it makes DAGs for an Airflow that is set not to.
const skippedFileSteps = 500_000

// readSource reads the DAGs of a source, or carries it along if it makes none.
func (c *conversion) readSource(ctx context.Context, f *File) error {
	s := f.source
	if !s.mayBeDAGFile() {
		f.report(inspectArchive(s)...)
		return nil
	}
	stored, err := s.file(c.fileSize())
	if err != nil {
		return err
	}
	code := stored.Content()
	options, skipped := c.Reading, !mentionsDAGs(code)
	options.Airflow, options.SourceAirflow = c.Airflow, c.sourceAirflow(f)
	if skipped && !s.named {
		options.Limits.Steps = cmp.Or(options.Limits.Steps, skippedFileSteps)
	}
	file, err := s.readDAGs(ctx, options)
	if err == nil {
		f.isDAGFile = len(file.DAGs) > 0
	} else {
		f.isDAGFile = !skipped || s.named
	}
	switch {
	case err != nil && skipped && !s.named:
		return c.carryUnread(ctx, f, []byte(code), err)
	case err != nil:
		f.imports = importedWords(code)
		if c.copyUnread(ctx, f, []byte(code), err) {
			return nil
		}
		return err
	case len(file.DAGs) == 0 && c.alone:
		return append(file.Diagnostics, noDAG(s))
	case len(file.DAGs) == 0:
		return c.carryModule(ctx, f, []byte(code))
	}
	f.read = file
	f.supporting = file.Supporting
	f.Verdict = flow.Isomorphic
	f.report(file.Diagnostics...)
	c.noteVersion(f, file)
	f.report(s.warnIfHidden(skipped)...)
	return nil
}

// rewrite takes a file that has been read as far as it can go without the others.
func (c *conversion) rewrite(ctx context.Context, f *File) error {
	file := f.read
	if file == nil {
		return nil
	}
	sources := slices.Clone(file.DAGs)
	for i, g := range sources {
		file.DAGs[i] = c.apply(ctx, f, g)
	}
	f.Diagnostics = slices.DeleteFunc(f.Diagnostics, func(d dag.Diagnostic) bool {
		// What replaces an operator of the user's has seen its attributes, and tells what it loses.
		return d.Code == "attribute-dropped" && replacesOwnClass(sources, file.DAGs, d.Node)
	})
	if f.Status == Refused || slices.ContainsFunc(file.DAGs, refersToOtherDAGs) {
		return nil
	}
	return c.write(ctx, f)
}

// replacesOwnClass reports whether there is a task with an id, and each such was of a
// class of the user's that it no longer has.
func replacesOwnClass(sources, results []*dag.Graph, id string) (replaces bool) {
	for i, g := range sources {
		was, found := g.Lookup(id)
		if !found {
			continue
		}
		if results[i] == nil || catalog.Known(was.Class.Name()) || slices.Contains(results[i].Classes(), was.Class) {
			return false
		}
		replaces = true
	}
	return replaces
}

// warnIfHidden warns of a DAG file that Airflow may never have loaded, and whose output it will.
func (s *source) warnIfHidden(skipped bool) dag.Diagnostics {
	if s.exposed {
		return dag.Diagnostics{dag.Warningf(s.pos(), "hidden-dag", "Airflow 2 ignores this file by default, but Airflow 3 reads %s as globs and will load its output", ignoreFile).
			WithRemedy("If it is to stay ignored, add its whole name to %s.", ignoreFile)}
	}
	if skipped {
		return dag.Diagnostics{dag.Warningf(s.pos(), "hidden-dag", `by default Airflow skips this file, which lacks the word "airflow" or "dag", but it will load its output`).
			WithRemedy("Put both words in a comment or, if its DAGs are not to run, list it in %s.", ignoreFile)}
	}
	return nil
}

func noDAG(s *source) dag.Diagnostic {
	return dag.Errorf(s.pos(), "no-dag", "the file makes no DAG").
		WithRemedy("Name a file that makes one when Airflow imports it. If a function makes the DAG, the file must call it.")
}

// apply rewrites one DAG of a file, and returns nil if the file is refused.
func (c *conversion) apply(ctx context.Context, f *File, g *dag.Graph) *dag.Graph {
	result, err := transform.Apply(ctx, g, c.Template.template)
	lockstep.Pause(ctx)
	if isBroken(result) {
		f.Verdict = flow.Broken
	}
	if result.Graph != nil {
		result.Diagnostics = append(result.Diagnostics, leftover.Renamed(g, result.Graph, f.sourceAirflow)...)
	}
	f.report(result.Diagnostics...)
	if errors.Is(err, match.ErrStepLimit) {
		f.report(dag.Errorf(g.Header().Pos, "limit", "%v", err).WithRemedy("Narrow the rule's pattern, or raise the limit with --limit search-steps=N."))
	} else if err != nil && f.Status != Refused {
		f.report(dag.DiagnosticsOf(err)...)
	}
	c.record(f, result)
	if f.Status == Refused {
		return nil
	}

	from, to := g.Header(), result.Graph.Header()
	switch {
	case f.Status == Partial || slices.ContainsFunc(result.Diagnostics, isPartial):
		f.Status = Partial
	case c.changes(result):
		f.Status = Converted
	}
	written := DAG{ID: to.Name, SourceID: from.Name, Moved: movedTasks(result), pos: from.Pos, file: f.source.pos().File}
	written.emptied = emptiedTasks(result, written.Moved)
	written.groups = groupsOf(result)
	written.cutover = leftover.CutoverOf(result)
	written.Clusters = capacity.Of(result)
	for _, v := range result.Validations {
		written.Scenarios.Run += v.Scenarios
		written.Scenarios.Possible += v.Possible
	}
	f.DAGs = append(f.DAGs, written)
	f.Verdict = f.Verdict.And(result.Verdict)
	return result.Graph
}

// changes reports whether the template has finished, and had something to change.
func (c *conversion) changes(result *transform.Result) bool {
	if result.Graph == nil {
		return false
	}
	from, to := result.Source.Header(), result.Graph.Header()
	return rewroteTasks(result) || from.Name != to.Name || !dag.Equal(from.Attrs, to.Attrs) || c.Template.title == templates.Identity
}

// isBroken reports whether a judge has found the result wrong. The result's own
// verdict is also broken where a task is refused.
func isBroken(result *transform.Result) bool {
	return slices.ContainsFunc(result.Passes, func(p transform.Pass) bool { return p.Verdict == flow.Broken }) ||
		slices.ContainsFunc(result.Validations, func(v transform.Validation) bool { return v.Verdict == flow.Broken })
}

func rewroteTasks(result *transform.Result) bool {
	return slices.ContainsFunc(result.Passes, func(p transform.Pass) bool { return len(p.Certificate.Blocks) > 0 })
}

func isPartial(d dag.Diagnostic) bool { return d.Code == "partial" }

// warnIfRenamed warns of an output that gets another file name, from which a DAG may take its id.
func (f *File) warnIfRenamed(output []byte) dag.Diagnostics {
	name := path.Base(f.source.path)
	isNamedAfterFile := func(d DAG) bool { return strings.Contains(d.SourceID, strings.TrimSuffix(name, ".py")) }
	if f.destination == "" || filepath.Base(f.destination) == name || !bytes.Contains(output, []byte("__file__")) || !slices.ContainsFunc(f.DAGs, isNamedAfterFile) {
		return nil
	}
	return dag.Diagnostics{dag.Warningf(f.source.pos(), "file-renamed", "a DAG may take its id from __file__, and the output has another name").
		WithRemedy("Deploy the output as %s.", name)}
}

func saysWrittenAnew(d dag.Diagnostic) bool { return d.Code == "written-anew" }

// concernsNewFile reports whether a finding of the reader is about code that only a new file lacks.
func concernsNewFile(d dag.Diagnostic) bool {
	return d.Code == "code-left-out" || d.Code == "attribute-dropped" || d.Code == "task-as-value"
}

// write turns a file's rewritten DAGs into its output.
func (c *conversion) write(ctx context.Context, f *File) error {
	file := f.read
	f.read = nil
	written, err := file.Write(ctx, writer.Options{
		Airflow:    c.Airflow,
		From:       path.Base(f.source.path),
		Template:   c.Template.title,
		MayEdit:    func(path string) bool { return c.mayEdit(f, path) },
		Replaces:   c.Template.replaces,
		Bare:       c.Diff,
		Uniform:    c.Template.isUniform,
		Particular: c.Template.particular,
		Functions:  &c.functions,
	})
	if err != nil {
		return err
	}
	lockstep.Pause(ctx)
	output, found := written.Source, written.Diagnostics
	f.edit = nil
	if len(written.Modules) > 0 {
		f.edit = &sharedEdit{file, written.Modules, slices.Clone(f.Diagnostics)}
	}
	if !slices.ContainsFunc(found, saysWrittenAnew) {
		f.Diagnostics = slices.DeleteFunc(f.Diagnostics, concernsNewFile)
	}
	f.Requires = Requirements{}
	f.report(f.warnIfRenamed(output)...)
	tree, code := usersCode(written.Tree, file.DAGs)
	f.output, f.imports = output, importedWords(code)
	f.Requires.addCode(code)
	c.addOwnNames(ctx, f, tree, code)
	for _, g := range file.DAGs {
		f.Requires.addGraph(g, c.Airflow)
	}
	f.report(found...)
	if slices.ContainsFunc(found, inlinesSubDAG) {
		f.Verdict = f.Verdict.And(flow.Waived)
		markInlined(f.DAGs, file.DAGs)
	}
	return nil
}

func inlinesSubDAG(d dag.Diagnostic) bool { return d.Code == migrate.SubDAGCode }

// markInlined marks the DAGs that a task of the graphs runs as its SubDAG.
func markInlined(dags []DAG, graphs []*dag.Graph) {
	nested := map[string]bool{}
	for _, g := range graphs {
		for _, n := range g.Nodes() {
			if id, ok := model.SubDAGOf(n); ok {
				nested[id] = true
			}
		}
	}
	for i := range dags {
		dags[i].inlined = nested[dags[i].SourceID]
	}
}
