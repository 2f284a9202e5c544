package reader

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/model"
	"github.com/dagmorph/dagmorph/internal/lang/python/eval"
	"github.com/dagmorph/dagmorph/internal/lang/python/syntax"
)

// An excerpt is a piece of the user's code on its way to the top level of the output.
type excerpt struct {
	ex     *exporter
	module *eval.Module
	node   syntax.Node
	start  int // where its text starts
	usage  *syntax.Usage
	reads  []string                  // the outer names that it reads
	byName map[string][]*syntax.Name // nil until an occurrence is asked for
	edits  []edit
	uses   []string // the top-level names that it reads once edited
}

// An edit replaces a span of source.
type edit struct {
	syntax.Span
	text string
}

func (ex *exporter) newExcerpt(m *eval.Module, n syntax.Node) *excerpt {
	return ex.excerptOf(m, n, new(syntax.Uses(n)))
}

// excerptOf returns the excerpt of a node whose usage of names is already known.
func (ex *exporter) excerptOf(m *eval.Module, n syntax.Node, usage *syntax.Usage) *excerpt {
	span := n.Extent()
	ex.t.Spend((span.End - span.Start) / 4)
	return &excerpt{ex: ex, module: m, node: n, start: span.Start, usage: usage, reads: eval.Distinct(usage.Reads)}
}

// occurrences returns where the excerpt reads an outer name.
func (e *excerpt) occurrences(name string) []*syntax.Name {
	if e.byName == nil {
		e.byName = map[string][]*syntax.Name{}
		for _, read := range e.usage.Reads {
			e.byName[read.ID] = append(e.byName[read.ID], read)
		}
	}
	return e.byName[name]
}

// link makes a name mean in the output what the variable, which may be nil, holds.
func (e *excerpt) link(name string, v *eval.Var) {
	k := e.ex
	defer k.t.Descend()()
	if v == nil || v.Value == nil {
		e.linkImplicit(name)
		return
	}
	if v.Imports == nil && e.linkStructure(name, v.Value) {
		return
	}
	_, decorated := v.Value.(*taskDecorator)
	global := k.r.main.Variable(name)
	switch {
	case k.bound[name] == v.Value:
	case global != nil && global.Value == v.Value && !decorated:
		k.provide(global)
	case !k.isFree(name) || decorated && v.Imports == nil:
		e.rename(name, e.unshadowed(v.Value, name))
		return
	case v.Imports != nil:
		k.addImports(v)
	default:
		k.define(name, v.Value, v.Changed)
	}
	e.uses = append(e.uses, name)
}

// unshadowed returns a top-level name for v that the excerpt has no other use for.
func (e *excerpt) unshadowed(v eval.Value, like string) string {
	source := e.module.File.Text(e.node)
	if name := e.ex.names[v]; name != "" && !strings.Contains(source, name) {
		return name
	}
	name := e.ex.fresh(like)
	for strings.Contains(source, name) {
		name = e.ex.fresh(name + "_")
	}
	e.ex.define(name, v, 0)
	return name
}

func (e *excerpt) rename(name, to string) {
	for _, at := range e.occurrences(name) {
		e.edits = append(e.edits, edit{at.Span, to})
	}
	e.uses = append(e.uses, to)
}

// linkImplicit deals with a name that no variable has: a builtin, one that an
// import of * binds, or one that only type checkers see.
func (e *excerpt) linkImplicit(name string) {
	k := e.ex
	if name == "__file__" && e.module != k.r.main {
		e.rename(name, k.bind(k.t.Attr(e.module, name), "MODULE_FILE"))
	}
	if syntax.IsBuiltin(name) {
		return
	}
	for _, s := range e.module.File.Body {
		if only, ok := s.(*syntax.If); ok && shortName(dottedName(only.Cond)) == "TYPE_CHECKING" && slices.Contains(syntax.Binds(s), name) {
			if k.isFree(name) {
				k.keepForTypeCheckers(e.module, only)
			}
			e.uses = append(e.uses, name)
			return
		}
	}
	if v := k.t.Implicit(e.module, name); v != nil {
		if symbol, ok := k.value(v).(dag.Symbol); ok && k.isFree(name) {
			k.addImports(&eval.Var{Name: name, Value: v, Imports: []eval.Import{{As: name, Module: symbol.Module, Member: symbol.Name}}})
		}
		e.uses = append(e.uses, name)
	}
}

func (ex *exporter) keepForTypeCheckers(m *eval.Module, s *syntax.If) {
	e := ex.newExcerpt(m, s)
	d := model.Definition{Pos: ex.r.position(eval.Pos{Module: m, Offset: s.Start})}
	for _, name := range syntax.Binds(s) {
		if ex.isFree(name) {
			d.Binds = append(d.Binds, name)
			ex.bound[name] = eval.None
		}
	}
	for _, name := range eval.Reads(s.Cond) {
		e.link(name, m.Variable(name))
	}
	d.Code = e.text("")
	d.Uses = e.uses
	ex.add(d, 0)
}

// linkStructure deals with a name for a DAG, a task or a group, and reports
// whether it is one. The output makes those after all definitions, and may make
// others in their place, so ids are written out and all else is looked up late.
func (e *excerpt) linkStructure(name string, v eval.Value) bool {
	var (
		w          *workflow
		id, lookup string
		idPath     string // the attributes that give the id
	)
	switch v := eval.Native(v).(type) {
	case *workflow:
		if to := e.ex.workflowVariable(v); to != name {
			e.rename(name, to)
		} else {
			e.uses = append(e.uses, name)
		}
		return true
	case *task:
		w = v.workflow
		id = v.id
		idPath = ".task_id"
		lookup = ".get_task(%)"
	case *output:
		if v.task == nil || v.key != "" {
			return false
		}
		w = v.task.workflow
		id = v.task.id
		idPath = ".operator.task_id"
		lookup = ".get_task(%).output"
	case *group:
		w = v.workflow
		id = v.id
		idPath = ".group_id"
		lookup = ".task_group_dict[%]"
	default:
		return false
	}
	for _, at := range e.occurrences(name) {
		// Within an f-string, older Pythons allow no quotation mark that is in use.
		literal := strconv.Quote(id)
		if e.inFormatted(at.Start) {
			constant := e.unshadowed(eval.Str(id), strings.ToUpper(name)+"_ID")
			literal = constant
			e.uses = append(e.uses, constant)
		}
		rest, isID := strings.CutPrefix(e.module.File.Source[at.End:], idPath)
		if isID && (rest == "" || !syntax.IsIdentifier("_"+rest[:1])) {
			e.edits = append(e.edits, edit{syntax.Span{Start: at.Start, End: at.End + len(idPath)}, literal})
			continue
		}
		if w == nil {
			e.ex.t.Unsupported("a use of task %q, which is in no DAG,", id)
		}
		variable := e.ex.workflowVariable(w)
		e.edits = append(e.edits, edit{at.Span, variable + strings.Replace(lookup, "%", literal, 1)})
		e.uses = append(e.uses, variable)
		e.ex.r.report(dag.Warningf(e.ex.r.position(eval.Pos{Module: e.module, Offset: at.Start}), "task-as-value",
			"this code uses %q itself, and gets whatever has that id in the output", id).WithRemedy("Use only its id, if that is enough."))
	}
	return true
}

func (e *excerpt) inFormatted(offset int) (inside bool) {
	syntax.Inspect(e.node, func(n syntax.Node) bool {
		_, formatted := n.(*syntax.FString)
		holds := n.Extent().Start <= offset && offset < n.Extent().End
		inside = inside || holds && formatted
		return holds
	})
	return inside
}

// text returns the edited source, with each line of a statement moved to the given margin.
func (e *excerpt) text(margin string) string {
	source, end := e.module.File.Source, e.node.Extent().End
	edits := slices.Clone(e.edits)
	if _, statement := e.node.(syntax.Stmt); statement {
		edits = append(edits, e.reindent(margin)...)
	}
	if len(edits) == 0 {
		return margin + source[e.start:end]
	}
	slices.SortStableFunc(edits, func(a, b edit) int { return cmp.Compare(a.Start, b.Start) })
	var b strings.Builder
	b.WriteString(margin)
	at := e.start
	for _, change := range edits {
		if change.Start >= at {
			b.WriteString(source[at:change.Start] + change.text)
			at = change.End
		}
	}
	return b.String() + source[at:end]
}

// reindent returns the edits that give the lines after the first a new margin.
func (e *excerpt) reindent(margin string) (edits []edit) {
	source := e.module.File.Source
	line := source[strings.LastIndexByte(source[:e.start], '\n')+1 : e.start]
	old := line[:len(line)-len(strings.TrimLeft(line, " \t"))]
	if old == margin {
		return nil
	}
	var literals []syntax.Span
	syntax.Inspect(e.node, func(n syntax.Node) bool {
		switch n.(type) {
		case *syntax.String, *syntax.FString:
			literals = append(literals, n.Extent())
			return false
		}
		return true
	})
	slices.SortFunc(literals, func(a, b syntax.Span) int { return cmp.Compare(a.Start, b.Start) })
	at := e.start
	for line := range strings.Lines(source[e.start:e.node.Extent().End]) {
		for len(literals) > 0 && literals[0].End <= at {
			literals = literals[1:]
		}
		if quoted := len(literals) > 0 && literals[0].Start < at; at > e.start && !quoted && strings.TrimSpace(line) != "" {
			blank := min(len(old), len(line)-len(strings.TrimLeft(line, " \t")))
			edits = append(edits, edit{syntax.Span{Start: at, End: at + blank}, margin})
		}
		at += len(line)
	}
	return edits
}

// withComments returns code below the comments that stand above the excerpt.
func (e *excerpt) withComments(code string) string {
	s, ok := e.node.(syntax.Stmt)
	if !ok {
		return code
	}
	return strings.Join(append(e.module.File.CommentsAbove(s), code), "\n")
}
