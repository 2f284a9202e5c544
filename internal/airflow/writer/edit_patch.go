package writer

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/model"
	"github.com/dagmorph/dagmorph/internal/lang/python/splice"
	"github.com/dagmorph/dagmorph/internal/lang/python/syntax"
)

// A patch changes some arguments of a call, and leaves the call what it is.
type patch struct {
	values  map[syntax.Expr]*code
	names   map[*syntax.Keyword]string // "" removes the argument
	added   []*code
	dropped []syntax.Expr // those whose value the new code no longer takes
}

func newPatch() *patch {
	return &patch{values: map[syntax.Expr]*code{}, names: map[*syntax.Keyword]string{}}
}

func (p *patch) equals(other *patch) bool {
	sameCode := func(a, b *code) bool { return a.String() == b.String() }
	return maps.EqualFunc(p.values, other.values, sameCode) && maps.Equal(p.names, other.names) && slices.EqualFunc(p.added, other.added, sameCode)
}

// change replaces the smallest parts of x, which gives have, that make it give want.
func (e *editor) change(p *patch, x syntax.Expr, have, want dag.Value, at place) {
	if dag.Equal(have, want) {
		return
	}
	if isExpanded(have) && isExpanded(want) {
		have = mappedValues(have)
		want = mappedValues(want)
		at = at.over(want)
	}
	if parts, old, wanted := correspondingParts(x, have, want); parts != nil {
		for i, part := range parts {
			e.change(p, part, old[i], wanted[i], at)
		}
		return
	}
	p.values[x] = e.value(want, at)
	p.dropped = append(p.dropped, x)
}

// correspondingParts takes apart a display of a list or a dict, and two values of its shape.
func correspondingParts(x syntax.Expr, have, want dag.Value) (parts []syntax.Expr, old, wanted []dag.Value) {
	switch x := x.(type) {
	case *syntax.List:
		old, _ := have.(dag.List)
		wanted, _ := want.(dag.List)
		spreads := slices.ContainsFunc(x.Elts, func(item syntax.Expr) bool { _, ok := item.(*syntax.Starred); return ok })
		if !spreads && len(old) == len(x.Elts) && len(wanted) == len(x.Elts) {
			return x.Elts, old, wanted
		}
	case *syntax.Dict:
		before, _ := have.(dag.Dict)
		after, _ := want.(dag.Dict)
		if len(before) != len(x.Keys) || len(after) != len(x.Keys) {
			break
		}
		for i, key := range x.Keys {
			name, ok := key.(*syntax.String)
			if !ok || before[i].Key != name.Value || after.Get(name.Value) == nil {
				return nil, nil, nil
			}
			old = append(old, before[i].Value)
			wanted = append(wanted, after.Get(name.Value))
		}
		return x.Values, old, wanted
	}
	return nil, nil, nil
}

// apply turns a patch into edits.
func (e *editor) apply(p *patch, call *syntax.Call) {
	m := e.module
	for x, c := range p.values {
		if m.endsLine(x.Extent()) {
			m.replaceWith(x.Extent(), c)
		} else {
			m.pending = append(m.pending, func() { m.replace(x.Extent(), c.String()) })
		}
	}
	for k, name := range p.names {
		if name == "" {
			m.edits = append(m.edits, splice.RemoveItem(m.file, k.Span))
		} else {
			m.replace(syntax.Span{Start: k.Start, End: k.Start + len(k.Name)}, name)
		}
	}
	if len(p.added) > 0 {
		m.pending = append(m.pending, func() { m.addArguments(call, p) })
	}
}

// endsLine reports whether at most a comma follows a span on its line.
func (m *module) endsLine(span syntax.Span) bool {
	return strings.Trim(m.file.Source[span.End:splice.LineEnd(m.file, span.End)], " \t,") == ""
}

// addArguments puts new arguments after the last keyword that stays, or else at the end.
func (m *module) addArguments(call *syntax.Call, p *patch) {
	var last *syntax.Keyword
	for _, k := range call.Keywords {
		if name, changes := p.names[k]; !changes || name != "" {
			last = k
		}
	}
	out := newPrinter(splice.Margin(m.file, call.Start))
	switch {
	case call.Span == call.Func.Extent(): // a bare decorator
		out.flat(brackets("(", p.added, ")"))
		m.edits = append(m.edits, splice.Insert(call.End, out.String()))
	case last == nil:
		before := strings.TrimRight(m.file.Source[:call.End-1], " \t\n")
		if len(call.Keywords) == 0 && len(call.Args) > 0 && !strings.HasSuffix(before, ",") {
			out.write(", ")
		}
		out.flat(brackets("", p.added, ""))
		m.edits = append(m.edits, splice.Insert(call.End-1, out.String()))
	default:
		out.margin = splice.Margin(m.file, last.Start)
		end := splice.LineEnd(m.file, last.End)
		rest := strings.TrimSpace(m.file.Source[last.End:end])
		endsLine := strings.HasPrefix(rest, ",") && (rest == "," || strings.TrimSpace(rest[1:])[0] == '#')
		for _, arg := range p.added {
			switch {
			case endsLine:
				out.newline(0)
				out.print(arg, 0, len(","))
				out.write(",")
			case m.file.StartsLine(last.Start):
				out.write(",")
				out.newline(0)
				out.print(arg, 0, len(")"))
			default:
				out.write(", ")
				out.flat(arg)
			}
		}
		if !endsLine {
			end = last.End
		}
		m.edits = append(m.edits, splice.Insert(end, out.String()))
	}
}

// patchTask changes the arguments of a task's call, if one patch serves all its
// runs and any other. It reports whether it did.
func (e *editor) patchTask(c *callSite) bool {
	var first *patch
	for _, r := range c.runs {
		e.visit(r)
		p := e.taskPatch(c, r)
		if p == nil || first != nil && !p.equals(first) || e.readsInputs(c, p.dropped) {
			return false
		}
		first = p
	}
	e.apply(first, cmp.Or(c.partial(), c.call))
	return true
}

// taskPatch returns nil if the call's keywords are not the operator's.
func (e *editor) taskPatch(c *callSite, r *run) *patch {
	p, t := newPatch(), r.want
	if t.operator.decorator != "" {
		return e.inputsPatch(c, r)
	}
	if r.isSuperseded {
		callee := c.call.Func
		if partial := c.partial(); partial != nil {
			callee = partial.Func
		}
		if method, ok := callee.(*syntax.Attribute); ok {
			callee = method.X
		}
		p.values[callee] = atom(e.symbol(symbolOf(t.operator.name)))
	}
	if given, isOwn := r.have.Attrs.Get(model.Constructor).(dag.Dict); isOwn {
		return e.constructorPatch(p, c, r, given)
	}
	written := map[string]bool{}
	for _, k := range c.keywords() {
		if !slices.Contains(r.site.Keywords, k.Name) && r.have.Attrs.Get(k.Name) == nil {
			continue // the user's own constructor takes it
		}
		if name := e.keywordFor(t, r.site.Current(k.Name)); name != k.Name {
			p.names[k] = name
		}
		arg := dag.Entry{Key: r.site.Current(k.Name)}
		arg.Value = t.Attrs.Get(arg.Key)
		written[arg.Key] = true
		have := r.have.Attrs.Get(arg.Key)
		if arg.Key == "trigger_rule" {
			have = dag.String(r.have.Trigger.String())
			arg.Value = dag.String(t.Trigger.String())
		}
		if arg.Value != nil {
			e.change(p, k.Value, have, arg.Value, t.placeOf(arg).under(arg.Key))
		}
	}
	for _, arg := range t.Attrs {
		if written[arg.Key] || r.keeps(arg) || r.plan.inherits(t, arg) && !c.hasOwnDefaults(r) {
			continue
		}
		if slices.Contains(r.site.Keywords, arg.Key) {
			return nil
		}
		p.added = append(p.added, keyword(e.argumentName(t, arg.Key), e.argument(arg.Value, t.placeOf(arg))))
	}
	if t.Trigger != r.have.Trigger && !written["trigger_rule"] {
		p.added = append(p.added, keyword("trigger_rule", text(t.Trigger.String())))
	}
	return p
}

// constructorPatch is taskPatch for a class of the user's that changes the arguments which it is given.
func (e *editor) constructorPatch(p *patch, c *callSite, r *run, given dag.Dict) *patch {
	t := r.want
	wanted, _ := t.Attrs.Get(model.Constructor).(dag.Dict)
	for _, k := range c.keywords() {
		if name := e.keywordFor(t, r.site.Current(k.Name)); name != k.Name && slices.Contains(r.site.Keywords, k.Name) {
			p.names[k] = name
		}
	}
	for _, arg := range wanted {
		have, k := given.Get(arg.Key), c.keyword(arg.Key)
		switch {
		case dag.Equal(have, arg.Value):
		case k == nil:
			return nil
		default:
			e.change(p, k.Value, have, arg.Value, t.placeOf(arg).under(arg.Key))
		}
	}
	if t.Trigger != r.have.Trigger {
		return nil
	}
	return p
}

// keeps reports whether a run's task has an argument already, and not from a class that is gone.
func (r *run) keeps(arg dag.Entry) bool {
	return dag.Equal(arg.Value, r.have.Attrs.Get(arg.Key)) && !slices.Contains(r.site.Implied, arg.Key)
}

// hasOwnDefaults reports whether other default_args than the DAG's apply to a run's tasks.
func (c *callSite) hasOwnDefaults(r *run) bool {
	for g := r.plan.groups[r.have.Group]; g != nil; g = g.parent {
		if g.Attrs.Get("default_args") != nil {
			return true
		}
	}
	return c.keyword("default_args") != nil
}
