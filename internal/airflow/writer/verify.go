package writer

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/catalog"
	"github.com/dagmorph/dagmorph/internal/airflow/migrate"
	"github.com/dagmorph/dagmorph/internal/airflow/model"
	"github.com/dagmorph/dagmorph/internal/airflow/reader"
	"github.com/dagmorph/dagmorph/internal/airflow/templating"
	"github.com/dagmorph/dagmorph/internal/lang/python/pyfile"
	"github.com/dagmorph/dagmorph/internal/lang/python/syntax"
)

// readAgain reads the source's path with some files of the DAG folder replaced.
// For suffice, which may be nil, see [reader.Options].
func (w *writer) readAgain(files map[string]*pyfile.File, assumed map[dag.Pos]bool, suffice func([]*dag.Graph) bool) (*reader.Result, error) {
	origin := w.originOrNone()
	// The limits are for what comes from outside, and the output may be larger.
	limits := &origin.Options.Limits
	limits.FileSize = syntax.AnySize
	limits.Tasks = math.MaxInt32
	limits.Steps = math.MaxInt
	origin.Options.Like = origin.Premises
	origin.Options.Airflow = w.major
	origin.Options.Assume = assumed
	// An output for Airflow 2 may still import modules for 1.10, which its signs then tell.
	origin.Options.SourceAirflow = 0
	if w.major == 3 {
		origin.Options.SourceAirflow = 3
	}
	origin.Options.Suffice = suffice
	return reader.Read(w.ctx, pyfile.Overlay{Files: files, Below: origin.Folder}, origin.Path, origin.Options)
}

func (w *writer) originOrNone() Origin {
	if w.origin == nil {
		return Origin{Path: "dag.py"}
	}
	return *w.origin
}

func firstError(err error) dag.Diagnostic {
	found := dag.DiagnosticsOf(err)
	return found[max(0, slices.IndexFunc(found, func(d dag.Diagnostic) bool { return d.Severity == dag.Error }))]
}

// verify reads a new file, and reports the first way in which each DAG differs
// from its plan. It returns the file's tree, or nil if the file cannot be read.
func (w *writer) verify(out []byte, plans []*plan) *syntax.File {
	origin := w.originOrNone()
	// The lines of the source are not those of the output.
	assumed := maps.Clone(origin.Options.Assume)
	maps.DeleteFunc(assumed, func(at dag.Pos, _ bool) bool { return at.File == w.source.Path })
	again, err := w.readAgain(map[string]*pyfile.File{origin.Path: pyfile.New(string(out))}, assumed, nil)

	w.node, w.pos = "", dag.Pos{File: w.source.Path}
	switch {
	case err != nil:
		first := firstError(err)
		lines := bytes.Split(out, []byte("\n"))
		w.differs(plans, "it cannot be read: %s, at %q", first.Message, bytes.TrimSpace(lines[min(max(first.Pos.Line, 1), len(lines))-1]))
		return nil
	case len(again.DAGs) != len(plans):
		w.differs(plans, "it has %d DAGs, not %d", len(again.DAGs), len(plans))
	default:
		for i, p := range plans {
			w.dag, w.node, w.pos = p, "", p.graph.Header().Pos
			if difference := w.compare(w.newComparison(p, again), p, again.DAGs[i]); difference != "" {
				w.differs(plans, "%s", difference)
			}
		}
	}
	return again.File(origin.Path)
}

// differs reports a difference, or else the fault of the plans that explains it.
func (w *writer) differs(plans []*plan, format string, args ...any) {
	if t := w.dag.lookup(w.node); t != nil && t.computed != nil {
		w.reportComputed(t)
		return
	}
	if n, found := withoutOperator(plans); found {
		w.report(dag.Errorf(n.Pos, "not-an-operator", "task %q has the class %s, which does not look like an operator", n.ID, n.Class.Name()).
			WithRemedy("Name an operator's class with its module, such as airflow.providers.standard.operators.bash.BashOperator."))
		return
	}
	w.report(dag.Errorf(w.pos, "output-differs", "the file that would be written is not the intended one: "+format, args...).
		WithRemedy("This is a fault of dagmorph. Please report it; spelling this part of the source more plainly may avoid it."))
}

// withoutOperator returns a task whose class the reader would not take for an operator.
func withoutOperator(plans []*plan) (dag.Node, bool) {
	for _, p := range plans {
		for _, n := range p.graph.Nodes() {
			nearest, _ := catalog.Of(n.Class)
			isKnown := nearest.Name != "" && nearest.Name != catalog.BaseOperator
			if !isKnown && !catalog.MayBeOperator(n.Class.Name()) {
				return n, true
			}
		}
	}
	return dag.Node{}, false
}

// compare returns the first difference between a plan and a graph, or "".
func (w *writer) compare(c *comparison, p *plan, g *dag.Graph) string {
	if name := g.Header().Name; name != p.graph.Header().Name {
		return fmt.Sprintf("the DAG's id is %q", name)
	}
	if difference := c.arguments(p.args.Without("default_args"), g.Header().Attrs, "default_args", "params"); difference != "" {
		return "the DAG " + difference
	}
	if g.Len() != len(p.tasks) {
		return fmt.Sprintf("it has %d tasks, not %d", g.Len(), len(p.tasks))
	}
	// A task that is read may have these arguments although its plan lacks them.
	derived := []string{"default_args", model.Constructor}
	for _, e := range p.defaults {
		if migrate.Argument(catalog.BaseOperator, e.Key, w.major) == "" { // the chosen Airflow passes over this default
			derived = append(derived, e.Key)
		}
	}
	if w.editor != nil && w.major >= 3 {
		derived = append(derived, "sla") // as an attribute it does nothing; staleKeyword looks for the argument
	}
	places := make([]dag.Index, len(p.tasks))
	for i := range p.tasks {
		t := &p.tasks[i]
		w.focus(t)
		at, found := g.Index(t.ID)
		if !found {
			return fmt.Sprintf("task %q is missing", t.ID)
		}
		places[i] = at
		if difference := c.task(t, g.Node(at), derived); difference != "" {
			return fmt.Sprintf("task %q %s", t.ID, difference)
		}
		parents := p.graph.Parents(dag.Index(i))
		if len(parents) != len(g.Parents(at)) || slices.ContainsFunc(parents, func(from dag.Index) bool {
			return !g.HasEdge(places[from], at) || labelOf(g, places[from], at) != labelOf(p.graph, from, dag.Index(i))
		}) {
			return fmt.Sprintf("task %q has other edges", t.ID)
		}
	}
	return ""
}

// A comparison matches what was meant with what was read. The options are those
// with which the reader took the templates apart.
type comparison struct {
	templating.Options
	ctx       context.Context
	templates templates
	splits    map[dag.String]dag.Value // what split has found, since tasks share many templates
}

func (w *writer) newComparison(p *plan, again *reader.Result) *comparison {
	options := templating.Options{DAG: p.graph.Header().Name, Era: again.Source.Era, Keep: func(id string) bool { return p.lookup(id) == nil }}
	return &comparison{Options: options, ctx: w.ctx, templates: w.templates, splits: map[dag.String]dag.Value{}}
}

func (c *comparison) task(want *task, got dag.Node, derived []string) string {
	const written = dag.Setup | dag.Teardown | dag.FailsRun // the other roles follow from the class
	switch {
	case got.Class.Name() != want.operator.name:
		return "has the class " + got.Class.Name()
	case got.Trigger != want.Trigger:
		return "has the trigger rule " + got.Trigger.String()
	case got.Role&written != want.Role&written:
		return "has another part in setup and teardown"
	case got.Group != want.Group:
		return fmt.Sprintf("is in the group %q", got.Group)
	}
	if want.operator.decorator != "" {
		derived = append(slices.Clip(derived), "op_args", "op_kwargs", "multiple_outputs", "doc_md")
	}
	return c.arguments(want.Attrs.Without("default_args", model.Constructor), got.Attrs, derived...)
}

// arguments compares two sets of arguments, of which got may have the derived ones besides.
func (c *comparison) arguments(want, got dag.Dict, derived ...string) string {
	for _, arg := range want {
		if v := got.Get(arg.Key); v == nil {
			return "lacks " + arg.Key
		} else if !c.same(arg.Value, v) && !c.same(folded(c.ctx, arg.Value), v) {
			return fmt.Sprintf("has %s=%.200s, not %.200s", arg.Key, v, arg.Value)
		}
	}
	for _, arg := range got {
		if want.Get(arg.Key) == nil && !slices.Contains(derived, arg.Key) {
			return "also has " + arg.Key
		}
	}
	return ""
}

// same reports whether got is how the reader sees want. What Python computes
// when the file loads has no one form, since the reader names and inlines such
// values as it sees fit. So it is enough that one stands where one was meant,
// unless both are imported names, or calls of the same one.
func (c *comparison) same(want, got dag.Value) bool {
	switch want := want.(type) {
	case dag.List:
		got, ok := got.(dag.List)
		return ok && slices.EqualFunc(want, got, c.same)
	case dag.Dict:
		got, ok := got.(dag.Dict)
		return ok && c.sameEntries(want, got)
	}
	if dag.Equal(want, got) {
		return true
	}
	if _, isJoined := want.(dag.Concat); isJoined {
		return c.sameText(want, got)
	}
	switch want := want.(type) {
	case dag.Symbol:
		if got, ok := got.(dag.Symbol); ok && want.Module != "" && got.Module != "" {
			return sameName(want, got)
		}
	case dag.Call:
		if got, ok := got.(dag.Call); ok && want.Func.Module != "" && got.Func.Module != "" && !migrate.IsAirflow(want.Func.Module) {
			return sameName(want.Func, got.Func) && c.same(dag.List(want.Args), dag.List(got.Args)) && c.same(want.Kwargs, got.Kwargs)
		}
	case dag.Float:
		return (math.IsNaN(float64(want)) || math.IsInf(float64(want), 0)) && isLoadTime(got)
	case dag.Expr:
		e, ok := got.(dag.Expr)
		switch want.Lang {
		case model.Jinja, model.JinjaTemplate:
			return c.sameCode(want, got) || c.sameText(dag.Concat{want}, got)
		case model.TemplateFile:
			return ok && e.Lang == want.Lang && c.same(want.Holes[0], e.Holes[0]) || c.same(want.Holes[0], got)
		case model.Python, model.Function:
		default:
			return c.sameCode(want, got)
		}
	}
	return isLoadTime(want) && isLoadTime(got)
}

// sameEntries reports whether two dicts have the same entries, in any order.
func (c *comparison) sameEntries(want, got dag.Dict) bool {
	if slices.EqualFunc(want, got, func(a, b dag.Entry) bool { return a.Key == b.Key && c.same(a.Value, b.Value) }) {
		return true
	}
	return len(want) == len(got) && (dag.Equal(want, got) || c.arguments(want, got) == "")
}

// sameName compares the last parts of two names, since a module may pass a name on.
func sameName(a, b dag.Symbol) bool {
	return symbolOf(catalog.Canonical(a.String())).Name == symbolOf(catalog.Canonical(b.String())).Name
}

func (c *comparison) sameCode(want dag.Expr, got dag.Value) bool {
	e, ok := got.(dag.Expr)
	return ok && e.Lang == want.Lang && slices.Equal(e.Text, want.Text) && slices.EqualFunc(want.Holes, e.Holes, c.same)
}

func (c *comparison) sameText(text, got dag.Value) bool {
	want := partsOf(text)
	samePart := func(want, got dag.Value) bool {
		if e, ok := want.(dag.Expr); ok && isRunTime(e) {
			return c.sameCode(e, got)
		}
		return c.same(want, got)
	}
	sameParts := func(want dag.Value) bool { return slices.EqualFunc(partsOf(want), partsOf(got), samePart) }
	if sameParts(dag.Join(text)) {
		return true
	}
	// Operands come back as the code that they were written as.
	isCode := func(part dag.Value) bool {
		_, isPull := part.(dag.Ref)
		return !isPull && holdsRunTime(part)
	}
	if slices.ContainsFunc(want, isCode) && sameParts(c.split(c.templates.of(text))) {
		return true
	}
	// Where nothing is rendered, the reader leaves the Jinja source as it is.
	return isRunTime(text) && sameParts(templateOf(want, false))
}

// split takes a template apart as the reader does.
func (c *comparison) split(template dag.Value) dag.Value {
	source, isKnown := template.(dag.String)
	if parts := c.splits[source]; isKnown && parts != nil {
		return parts
	}
	parts, _ := templating.Split(template, c.Options) // the reader has the same result for bad Jinja
	if isKnown {
		c.splits[source] = parts
	}
	return parts
}

func partsOf(text dag.Value) []dag.Value {
	if parts, ok := text.(dag.Concat); ok {
		return parts
	}
	return []dag.Value{text}
}
