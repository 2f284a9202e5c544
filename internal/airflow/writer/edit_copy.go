package writer

import (
	"cmp"
	"iter"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/reader"
	"github.com/dagmorph/dagmorph/internal/lang/python/splice"
	"github.com/dagmorph/dagmorph/internal/lang/python/syntax"
)

// This file gives a DAG file its own copy of the functions that make its tasks, where their
// module may not change. The copies take all else from that module, so no statement is lost.

// A helper is a top-level function or class of another module, with the edits of its copy.
type helper struct {
	site  *reader.Site // any within it
	def   syntax.Stmt
	own   *syntax.Name // in def
	name  string       // of the copy
	edits []splice.Edit
}

// A copier works out the copies.
type copier struct {
	*editor
	main    *module
	helpers []*helper
	byDef   map[syntax.Stmt]*helper
	called  map[*syntax.Call]bool
	first   syntax.Span       // the main file's first call of a helper
	spelled map[string]string // how the copies write each name of their modules, by its qualified name
}

// copyHelpers copies the functions through which a module that may not change makes a part of a DAG.
func (e *editor) copyHelpers() {
	if !e.copies {
		return
	}
	main := e.findModule(e.origin.Path)
	c := &copier{editor: e, main: main, byDef: map[syntax.Stmt]*helper{}, called: map[*syntax.Call]bool{}, spelled: map[string]string{}}
	var stacks [][]*reader.Site
	for site := range e.allSites() {
		if stack := stackOf(site); slices.ContainsFunc(stack, c.isFixed) {
			stacks = append(stacks, stack)
			c.note(stack)
		}
	}
	if e.obstacle != nil || stacks == nil {
		return
	}
	// A class must follow its base.
	slices.SortStableFunc(c.helpers, func(a, b *helper) int {
		return cmp.Or(cmp.Compare(a.site.Path(), b.site.Path()), a.own.Start-b.own.Start)
	})
	e.enter(main, c.first)
	for _, h := range c.helpers {
		c.name(h)
	}
	for _, stack := range stacks {
		c.redirect(stack)
	}
	var modules []string
	for _, h := range c.helpers {
		e.definitions.functions = append(e.definitions.functions, section{c.copyOf(h), 2})
		modules = append(modules, h.site.Module())
	}
	slices.Sort(modules)
	e.node = ""
	e.report(dag.Notef(dag.Pos{File: main.name}, "helper-copied", "the output has its own, converted copy of the code of %s that makes its tasks", strings.Join(slices.Compact(modules), ", ")).
		WithRemedy("A module is edited in place only if it is converted too, and all the files that use it need the same edit."))
	e.leave()
}

// preferCopy has the next attempt copy the functions of the current module, in place of editing them.
func (e *editor) preferCopy() {
	if !e.module.isMain {
		e.isBlocked = true
		e.unfit = append(e.unfit, e.module.path)
	}
}

// allSites yields the site of each DAG, task and edge.
func (e *editor) allSites() iter.Seq[*reader.Site] {
	return func(yield func(*reader.Site) bool) {
		for _, p := range e.plans {
			g, sites := e.current(p)
			list := []*reader.Site{sites.DAG()}
			for _, n := range g.Nodes() {
				list = append(list, sites.Task(n.ID))
			}
			for _, site := range sites.Edges() {
				list = append(list, site)
			}
			for _, site := range list {
				if !yield(site) {
					return
				}
			}
		}
	}
}

// stackOf returns a site, and those of the calls that led to it.
func stackOf(site *reader.Site) (stack []*reader.Site) {
	for ; site != nil; site = site.Caller() {
		stack = append(stack, site)
	}
	return stack
}

func (c *copier) isFixed(site *reader.Site) bool { return !c.mayEdit(site.Path()) }

// note records the helpers on a stack.
func (c *copier) note(stack []*reader.Site) {
	for _, site := range stack {
		if site.Path() == c.main.path {
			if c.first.End == 0 || site.Span().Start < c.first.Start {
				c.first = site.Span()
			}
			continue
		}
		def := definitionAround(site)
		if nameOf(def) == nil || site.Caller() == nil {
			c.giveUp(site.Pos(), "this module would have to change, and the code here is in no function or class that can be copied")
			return
		}
		c.add(site, def)
	}
}

// add records a helper, and the functions of one expression that it calls to build its arguments.
func (c *copier) add(site *reader.Site, def syntax.Stmt) {
	if c.byDef[def] != nil {
		return
	}
	c.byDef[def] = &helper{site: site, def: def, own: nameOf(def)}
	syntax.Inspect(def, func(n syntax.Node) bool {
		if call, ok := n.(*syntax.Call); ok {
			name, _ := call.Func.(*syntax.Name)
			if builder, _ := formulaNamed(site.File(), name); builder != nil && !isRebound(site, name.ID) {
				c.add(site, builder)
			}
		}
		return true
	})
	c.helpers = append(c.helpers, c.byDef[def])
}

// isRebound reports whether a variable of a site's module may have more than one value.
func isRebound(site *reader.Site, name string) bool {
	_, rebound := site.Global(name)
	setsIt := func(s syntax.Stmt) bool { return slices.Contains(syntax.Uses(s).Outer, name) }
	return rebound || slices.ContainsFunc(site.File().Body, setsIt)
}

// definitionAround returns the top-level statement that holds a site.
func definitionAround(site *reader.Site) syntax.Stmt {
	return splice.Path(site.File(), site.Span())[0].(syntax.Stmt)
}

// nameOf returns that of the function or the class that a statement defines, or nil.
func nameOf(def syntax.Stmt) *syntax.Name {
	switch def := def.(type) {
	case *syntax.FuncDef:
		return def.Name
	case *syntax.ClassDef:
		return def.Name
	}
	return nil
}

// name names a copy. It takes the place of the main file's import of the function, if there is one.
func (c *copier) name(h *helper) {
	own, file := h.own.ID, c.main.file
	for _, s := range file.Body {
		for _, imp := range importsOf(s) {
			isIt := imp.qualified == h.site.Module()+"."+own && imp.Binds() == own
			if isIt && c.main.index().bindings(own) == 1 && splice.StandsAlone(file, s) {
				h.name = own
				c.main.superseded = append(c.main.superseded, own)
			}
		}
	}
	if h.name == "" {
		h.name = c.names.fresh(own)
	}
	c.spelled[h.site.Module()+"."+own] = h.name
	if !c.onlyDefines(h.site.Module()) {
		c.main.addImport(importLine{module: h.site.Module()}, &c.names)
	}
	c.borrowed[h.site.Module()] = true
}

// redirect makes the calls on a stack call the copies.
func (c *copier) redirect(stack []*reader.Site) {
	for i, caller := range stack[1:] {
		callee, call := c.byDef[stack[i].Function()], callAt(caller)
		if callee == nil || call == nil || c.called[call] {
			continue
		}
		c.called[call] = true
		file := caller.File()
		if !namesFunction(file, call.Func, callee.own.ID) {
			continue // the next reading shows whether it is the copy
		}
		edit := splice.Edit{Span: call.Func.Extent(), Text: callee.name}
		if caller.Path() == c.main.path {
			c.main.edits = append(c.main.edits, edit)
		} else {
			h := c.byDef[definitionAround(caller)]
			h.edits = append(h.edits, edit)
		}
	}
}

// namesFunction reports whether x is a function's name, its module's attribute, or what it is imported as.
func namesFunction(file *syntax.File, x syntax.Expr, name string) bool {
	text, suffix := file.Text(x), "."+name
	isAlias := func(imp importedName) bool { return imp.spelled == text && strings.HasSuffix(imp.qualified, suffix) }
	importsIt := func(s syntax.Stmt) bool { return slices.ContainsFunc(importsOf(s), isAlias) }
	return rootOf(x) != "" && (strings.HasSuffix("."+text, suffix) || slices.ContainsFunc(file.Body, importsIt))
}

// copyOf returns the text of a copy, and imports what that needs.
func (c *copier) copyOf(h *helper) string {
	uses, file := syntax.Uses(h.def), h.site.File()
	if len(uses.Outer) > 0 {
		c.giveUp(h.site.Pos(), "this module would have to change, and %s cannot be copied, since it sets variables outside itself", h.own.ID)
	}
	redirected := slices.Clone(h.edits)
	for _, name := range uses.Reads {
		if !slices.ContainsFunc(redirected, func(e splice.Edit) bool { return splice.Holds(e.Span, name.Span) }) {
			h.edits = append(h.edits, splice.Edit{Span: name.Span, Text: c.global(h, name.ID)})
		}
	}
	h.edits = append(h.edits, absoluteImports(h)...)
	lines := splice.Lines(file, h.def.Extent())
	h.edits = append(h.edits,
		splice.Edit{Span: h.own.Span, Text: h.name},
		splice.Edit{Span: syntax.Span{End: lines.Start}},
		splice.Edit{Span: syntax.Span{Start: lines.End, End: len(file.Source)}})
	return splice.Text{Content: file.Source}.Apply(file.Source, h.edits).Content
}

// absoluteImports returns the edits by which the relative imports within a helper work outside its package.
func absoluteImports(h *helper) (edits []splice.Edit) {
	parts := strings.Split(h.site.Module(), ".")
	if path.Base(h.site.Path()) == "__init__.py" {
		parts = append(parts, "__init__")
	}
	syntax.Inspect(h.def, func(n syntax.Node) bool {
		if s, ok := n.(*syntax.ImportFrom); ok && s.Level > 0 {
			parent := strings.Join(parts[:max(len(parts)-s.Level, 0)], ".")
			module := strings.Trim(parent+"."+s.Module, ".")
			head := importHead.FindString(h.site.File().Text(s))
			edits = append(edits, splice.Edit{Span: syntax.Span{Start: s.Start, End: s.Start + len(head)}, Text: "from " + module + " import"})
		}
		return true
	})
	return edits
}

var importHead = regexp.MustCompile(`(?s)^from.*?\bimport\b`)

// global returns how a copy writes a name that its function takes from its module.
func (c *copier) global(h *helper, name string) string {
	qualified := h.site.Module() + "." + name
	if c.spelled[qualified] == "" {
		c.spelled[qualified] = c.borrow(h, name)
	}
	return c.spelled[qualified]
}

func (c *copier) borrow(h *helper, name string) string {
	module, file := h.site.Module(), h.site.File()
	exists, _ := h.site.Global(name)
	switch isBuiltin := syntax.IsBuiltin(name) && !exists; {
	case isBuiltin && (name == "globals" || c.main.index().bindings(name) > 0):
		c.giveUp(h.site.Pos(), "this module would have to change, and %s would mean something else in a copy of %s", name, h.own.ID)
		return name
	case strings.HasPrefix(name, "__") || isRebound(h.site, name):
		return c.main.addImport(importLine{module: module}, &c.names) + "." + name
	case isBuiltin:
		return name
	}
	line := importLine{module: module, name: name}
	for _, s := range file.Body {
		for _, imp := range importsOf(s) {
			if imp.spelled != name || strings.HasPrefix(imp.qualified, ".") {
				continue
			}
			if own := c.main.usersName(imp.qualified); own != "" && !slices.Contains(c.main.superseded, own) {
				return own
			}
			if !isHarmless(imp) {
				continue
			}
			if from, ok := s.(*syntax.ImportFrom); ok {
				line = importLine{module: from.Module, name: imp.Name}
			} else {
				line = importLine{module: imp.Name}
			}
		}
	}
	return c.main.addImport(line, &c.names)
}
