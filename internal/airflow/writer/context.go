package writer

import (
	"maps"
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/migrate"
	"github.com/dagmorph/dagmorph/internal/airflow/model"
	"github.com/dagmorph/dagmorph/internal/airflow/templating"
)

// This file deals with the templates that use what Airflow 3 removed from the context.

// upgrades reports whether the source is for an Airflow before 3, and the output is not.
func (w *writer) upgrades() bool { return w.major >= 3 && w.source.Era < 3 }

// macros returns the names that the current DAG gives its templates.
func (w *writer) macros() dag.Dict {
	macros, _ := w.dag.graph.Header().Attrs.Get("user_defined_macros").(dag.Dict)
	return macros
}

// renameContext replaces, in a split template, what has a successor, and warns about the rest.
func (w *writer) renameContext(v dag.Value) dag.Value {
	if migrate.Affects(v) {
		var successors map[string]string
		v, successors = migrate.Template(v, w.macros())
		w.noteRenamed(successors)
		w.report(migrate.Leftovers(w.pos, v, w.macros())...)
	}
	if len(w.source.Included) == 0 {
		return v
	}
	return dag.Replace(v, func(v dag.Value) dag.Value {
		if e, ok := v.(dag.Expr); ok && e.Lang == model.JinjaTemplate {
			return w.serveIncluded(e)
		}
		return nil
	})
}

func (w *writer) noteRenamed(successors map[string]string) {
	if len(successors) == 0 {
		return
	}
	maps.Copy(w.successors, successors)
	for _, name := range slices.Sorted(maps.Keys(successors)) {
		w.report(dag.Notef(w.dag.graph.Header().Pos, "context-renamed", "Airflow 3 has no %s in templates, so it is written as %s", name, successors[name]))
	}
}

// serveIncluded makes a template set the removed names that the files which it includes use.
func (w *writer) serveIncluded(template dag.Expr) dag.Expr {
	needed, seen := map[string]string{}, map[string]bool{}
	for queue := slices.Collect(templating.Includes(template)); len(queue) > 0; queue = queue[1:] {
		file, found := w.source.Included[[2]string{w.dag.sourceID(), queue[0]}]
		if !found || seen[file.Path] {
			continue
		}
		seen[file.Path] = true
		keys, leftovers := migrate.Included(file.Path, file.Content, w.macros())
		maps.Copy(needed, keys)
		w.report(leftovers...)
		queue = slices.AppendSeq(queue, templating.Includes(templating.Unsplit(dag.String(file.Content))))
	}
	w.noteRenamed(needed)
	template.Text = slices.Clone(template.Text)
	for _, name := range slices.Sorted(maps.Keys(needed)) {
		template.Text[0] = "{% set " + name + " = " + needed[name] + " %}" + template.Text[0]
	}
	return template
}

// checkPrintedDates warns of the templates of a source for Airflow 1.10 that print a date
// whole. Since Airflow 2.8.1, Pendulum puts a blank between the day and the time.
func (w *writer) checkPrintedDates(p *plan) {
	if w.source.Era != 1 || p.original == nil {
		return
	}
	for _, n := range p.original.Nodes() {
		for v := range dag.Walk(n.Attrs) {
			_, isCode := v.(dag.Expr)
			if holdsTags(v) {
				w.warnOfPrintedDates(n.Pos, templating.Unsplit(v))
			} else if isCode {
				w.warnOfPrintedDates(n.Pos, v)
			}
		}
	}
}

var printedDates = []string{"execution_date", "next_execution_date", "prev_execution_date"}

func (w *writer) warnOfPrintedDates(pos dag.Pos, template dag.Value) {
	for name := range templating.Printed(template, printedDates...) {
		w.report(dag.Warningf(pos, "date-printed", "{{ %s }} gives 2024-03-05T00:00:00+00:00 in Airflow 1.10, and now has a blank in place of the T", name).
			WithRemedy("If what reads it needs the T, write {{ %s.isoformat() }} in the source.", name))
	}
}

// sourceID returns the id that the DAG has in the source.
func (p *plan) sourceID() string {
	if p.original == nil {
		return p.graph.Header().Name
	}
	return p.original.Header().Name
}

// mayRender reports whether an operator that the catalogue lacks may render an argument
// that is not known as a templated field: it may keep it under another name, or put it in one.
func (t *task) mayRender(argument string) bool {
	op := t.operator
	_, ofBase := op.base.Arg(argument)
	hasOwnFields := !op.complete || !slices.Equal(op.Fields, op.base.Templated)
	makesFields := t.Attrs.Get(model.Constructor) != nil
	return !op.known && !ofBase && (hasOwnFields || makesFields) && argument != "default_args"
}

// renameInText is renameContext for the strings that the reader has left whole.
func (w *writer) renameInText(v dag.Value) dag.Value {
	return replaceText(v, func(text dag.Value) dag.Value {
		if isRunTime(text) {
			return w.renameContext(text)
		}
		if !slices.ContainsFunc(partsOf(text), holdsTags) {
			return text
		}
		return templating.SourceOf(w.renameContext(templating.Unsplit(text)).(dag.Expr))
	})
}

func holdsTags(v dag.Value) bool {
	text, _ := v.(dag.String)
	return templating.HasTags(string(text))
}

// renameInConstructor adapts the arguments with which the user's own operator is made.
func (w *writer) renameInConstructor(t *task, given dag.Dict) dag.Dict {
	given = slices.Clone(given)
	for i, arg := range given {
		if slices.Contains(t.operator.Fields, arg.Key) || t.mayRender(arg.Key) {
			given[i].Value = w.renameInText(arg.Value)
		}
	}
	return given
}

// renameInLambda adapts an argument that Airflow calls with the context, if it is a lambda.
func (w *writer) renameInLambda(t *task, v dag.Value) dag.Value {
	const head, tail, hole = "called = (", ")", "dagmorph_hole"
	e, ok := v.(dag.Expr)
	if !ok || e.Lang != model.Python || !strings.HasPrefix(e.Text[0], "lambda") {
		return v
	}
	supplied := map[string]bool{}
	passed, _ := t.Attrs.Get("op_kwargs").(dag.Dict)
	for _, arg := range passed {
		supplied[arg.Key] = true
	}
	setting := migrate.Setting{Major: w.major, Era: w.source.Era, Pos: w.pos, Supplied: supplied, Callable: t.Attrs.Get("op_args") == nil}
	adapted, err := migrate.Statement(w.ctx, head+strings.Join(e.Text, hole)+tail, nil, setting)
	if err != nil {
		w.unwritable("this lambda cannot be read: %v", err)
		return v
	}
	w.report(adapted.Diagnostics...)
	e.Text = strings.Split(adapted.Code[len(head):len(adapted.Code)-len(tail)], hole)
	return e
}

// checkOpaque warns about templates that pass through Python before Airflow
// sees them, and so cannot be adapted.
func (w *writer) checkOpaque(v dag.Value) {
	if !w.upgrades() {
		return
	}
	dag.Replace(v, func(v dag.Value) dag.Value {
		if !isLoadTime(v) {
			return nil
		}
		for inner := range dag.Walk(v) {
			if known, ok := inner.(dag.String); ok {
				w.report(migrate.LeftoversInText(w.pos, string(known), nil)...)
			}
		}
		return v
	})
}

// reportInSource adds a finding about the text of the source. It takes the place of the same
// finding about the task that starts nearest above, since it has the very line.
func (w *writer) reportInSource(d dag.Diagnostic) {
	nearest := -1
	for i, earlier := range w.diagnostics {
		same := earlier.Node != "" && earlier.Code == d.Code && earlier.Message == d.Message && earlier.Pos.File == d.Pos.File
		if same && earlier.Pos.Line <= d.Pos.Line && (nearest < 0 || earlier.Pos.Line > w.diagnostics[nearest].Pos.Line) {
			nearest = i
		}
	}
	if nearest >= 0 {
		w.diagnostics = slices.Delete(w.diagnostics, nearest, nearest+1)
	}
	w.report(d)
}

// checkUndefined warns of a template that Airflow 1.10 rendered although a key was missing.
func (w *writer) checkUndefined(v dag.Value) {
	if w.source.Era != 1 || w.dag.graph.Header().Attrs.Get("template_undefined") != nil {
		return
	}
	for use := range templating.Uses(v, "dag_run") {
		if len(use.Path) > 2 && use.Path[1] == "conf" && !use.Tolerant {
			w.report(dag.Warningf(w.pos, "undefined-fails", "in a run without %s, Airflow 1.10 renders it as nothing, and Airflow %d fails", strings.Join(use.Path[:3], "."), w.major).
				WithRemedy("Add | default('') in the source, or give the DAG template_undefined=jinja2.Undefined."))
		}
	}
}
