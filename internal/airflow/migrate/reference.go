package migrate

import (
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/catalog"
	"github.com/dagmorph/dagmorph/internal/lang/python/splice"
	"github.com/dagmorph/dagmorph/internal/lang/python/syntax"
)

// This file follows the names in code to their imports from Airflow, and mends those that have moved.

// resolve returns the import that a name refers to, or nil.
func (e *editor) resolve(name *syntax.Name) *binding {
	mayBeImported := e.top[name.ID] != nil || e.nested[name.ID] != nil || e.Imports[name.ID] != "" || len(e.stars) > 0
	if !mayBeImported {
		return nil
	}
	if !e.isFree(name) {
		return e.nested[name.ID]
	}
	if e.top[name.ID] == nil && e.Imports[name.ID] != "" {
		e.top[name.ID] = &binding{qualified: e.Imports[name.ID]}
	}
	for _, s := range e.stars {
		if e.top[name.ID] == nil && !e.inner()[name.ID] && Known(s.prefix+name.ID) {
			e.top[name.ID] = &binding{qualified: s.prefix + name.ID, statement: s}
		}
	}
	return e.top[name.ID]
}

// A step is one prefix of a dotted name such as airflow.utils.dates.days_ago.
type step struct {
	syntax.Span
	qualified string
}

// steps returns the prefixes of x, shortest first, if x is a dotted name that
// starts with an import from Airflow.
func (e *editor) steps(x syntax.Expr) (*binding, []step) {
	switch x := x.(type) {
	case *syntax.Name:
		if b := e.resolve(x); b != nil {
			return b, []step{{x.Span, b.qualified}}
		}
	case *syntax.Attribute:
		if b, steps := e.steps(x.X); b != nil {
			return b, append(steps, step{x.Span, steps[len(steps)-1].qualified + "." + x.Name})
		}
	}
	return nil, nil
}

// qualified returns the whole of a dotted name that starts with an import from Airflow, or "".
func (e *editor) qualified(x syntax.Expr) string {
	if b, steps := e.steps(x); b != nil {
		return steps[len(steps)-1].qualified
	}
	return ""
}

// canonical returns the catalogue's name for x, or "".
func (e *editor) canonical(x syntax.Expr) string { return catalog.Canonical(e.qualified(x)) }

func (e *editor) visit(n syntax.Node) bool {
	switch n := n.(type) {
	case *syntax.FuncDef:
		return e.dropApplyDefaults(n)
	case *syntax.Call:
		e.adaptCall(n)
	case *syntax.Try, *syntax.With:
		e.keepCatching(n)
	case *syntax.Name:
		return e.visitDotted(n)
	case *syntax.Attribute:
		return e.visitDotted(n)
	}
	return true
}

// visitDotted adapts x if it starts with an import from Airflow. Otherwise it reports that its parts are still to be visited.
func (e *editor) visitDotted(x syntax.Expr) bool {
	b, steps := e.steps(x)
	if b != nil {
		e.adaptUse(x, b, steps)
	}
	return b == nil
}

// dropApplyDefaults removes the decorator whose work BaseOperator has done
// since Airflow 2.1. It reports whether f is still to be visited.
func (e *editor) dropApplyDefaults(f *syntax.FuncDef) bool {
	i := slices.IndexFunc(f.Decorators, func(d syntax.Expr) bool { return e.canonical(d) == applyDefaults })
	if i < 0 || e.Major < 3 {
		return true
	}
	b, _ := e.steps(f.Decorators[i])
	b.replaced = true
	span := f.Decorators[i].Extent()
	e.replace(syntax.Span{Start: splice.LineStart(e.file, span.Start), End: span.End + 1 + strings.IndexByte(e.file.Source[span.End:], '\n')}, "")
	rest := *f
	rest.Decorators = slices.Delete(slices.Clone(f.Decorators), i, i+1)
	syntax.Inspect(&rest, e.visit)
	return false
}

// adaptUse mends a use that reaches a moved name through its module. If the
// name itself is what was imported, mending the import is enough.
func (e *editor) adaptUse(n syntax.Node, b *binding, steps []step) {
	whole := steps[len(steps)-1].qualified
	if e.Major >= 3 && usesDatabase(whole) {
		e.report(dag.Warningf(e.posOf(n), "database-access", "%s uses Airflow's database, which tasks cannot reach in Airflow 3", whole).
			WithRemedy("Use the task's context or Airflow's REST API instead."))
	}
	if len(steps) == 1 {
		b.read = true
		return
	}
	i := slices.IndexFunc(steps, func(s step) bool { return Known(s.qualified) })
	if i == 0 && e.lostMember(steps[0].qualified, steps[1].qualified) {
		e.reportMissing(n, steps[1].qualified)
	}
	if i <= 0 {
		b.read = true
		return
	}
	qualified := steps[i].qualified
	home, found := Home(qualified, e.Major)
	switch {
	case found && home.String() == qualified:
		b.read = true
	case !found && Shim(qualified, "_") == "":
		b.read = true
		e.reportMissing(n, qualified)
	default:
		b.replaced = true
		e.replace(steps[i].Span, e.importAnew(b, qualified))
	}
}

// lostMember reports whether the chosen Airflow has a module, but not one of its former members.
func (e *editor) lostMember(module, member string) bool {
	_, hasModule := Home(module, e.Major)
	_, hasMember := Home(member, e.Major)
	return hasModule && !hasMember
}

// importAnew returns how to write a name that was reached through b.
func (e *editor) importAnew(b *binding, qualified string) string {
	if b.statement == nil {
		return e.Import(qualified, func(name string) bool { return e.inner()[name] })
	}
	local, ok := b.statement.added[qualified]
	if !ok {
		local = qualified[strings.LastIndexByte(qualified, '.')+1:]
		for e.inner()[local] || e.Imports[local] != "" {
			local += "_"
		}
		e.inner()[local] = true
		if b.statement.added == nil {
			b.statement.added = map[string]string{}
		}
		b.statement.added[qualified] = local
	}
	return local
}
